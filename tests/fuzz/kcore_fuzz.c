/* A kcore's header, and that every range it gives lies in the file. */
#include "formats/kernel/kcore.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kcore kcore;

	if (succeeded(kcore_parse((struct bytes){ data, size }, "kcore", &kcore))) {
		vector_for_each(range, &kcore.ranges) {
			struct bytes found = kcore_bytes(&kcore, range->addr);

			if (!found.size || !bytes_hold((struct bytes){ data, size },
						       (uint64_t)(found.data - data), found.size))
				abort();
		}
	}
	kcore_deinit(&kcore);
	return 0;
}
