/* A saved kallsyms, module list, section list or JIT map. */
#include "formats/kernel/saved_text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum saved_format format = FORMAT_KALLSYMS; format <= FORMAT_JIT_MAP; format++) {
		auto_buffer struct buffer again = { 0 };
		struct saved_text saved;

		if (succeeded(
			    saved_text_parse((struct bytes){ data, size }, format, "file", &saved)))
			saved_text_put(&saved, format, &again);
		saved_text_deinit(&saved);
	}
	return 0;
}
