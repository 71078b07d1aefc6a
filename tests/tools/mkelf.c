/* Writes the ELF file that the recipe on stdin describes. */
#include <stdio.h>

#include "tests/support/elf_builder.h"
#include "tests/support/recipe.h"

int main(int argc, char **argv)
{
	auto_blob struct blob file = { 0 };
	struct elf_builder *builder;

	if (argc != 2) {
		fputs("usage: mkelf OUTPUT|- <RECIPE\n", stderr);
		return 2;
	}
	builder = elf_builder_create();
	elf_builder_add_file(builder, "-");
	file = elf_builder_finish(builder);
	elf_builder_destroy(builder);
	write_file(argv[1], file.bytes);
	return 0;
}
