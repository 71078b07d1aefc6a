/* Writes the capture that the recipe on stdin describes. */
#include <stdio.h>

#include "tests/support/capture_builder.h"

int main(int argc, char **argv)
{
	auto_buffer struct buffer form = { 0 };
	struct capture_builder *builder;

	if (argc < 2) {
		fputs("usage: mkcapture OUTPUT|- [FORMAT_FIELD]... <RECIPE\n", stderr);
		return 2;
	}
	for (int i = 2; i < argc; i++)
		buffer_printf(&form, " %s", argv[i]);
	builder = capture_builder_create(buffer_string(&form));
	capture_builder_add_file(builder, "-");
	capture_builder_write(builder, argv[1]);
	capture_builder_destroy(builder);
	return 0;
}
