/* The end of a .deb's payload, reached through xz's index. */
#include "formats/archive/deb_end.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char sum[] = "0cc175b9c0f1b6a831c399e269772661";
	auto_buffer struct buffer end = { 0 };

	if (succeeded(deb_expand_end((struct bytes){ data, size }, &end)))
		deb_find_in_end(end.size ? buffer_bytes(&end) : (struct bytes){ data, size },
				"vdso64.so", sum);
	return 0;
}
