/* A saved kallsyms, module list or section list. */
#include "formats/kernel/saved_text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum saved_format format = FORMAT_KALLSYMS; format <= FORMAT_SECTIONS; format++) {
		struct saved_text saved;
		uint64_t addr;

		if (succeeded(
			    saved_text_parse((struct bytes){ data, size }, format, "file", &saved)))
			saved_text_symbol(&saved, "_stext", &addr);
		saved_text_deinit(&saved);
	}
	return 0;
}
