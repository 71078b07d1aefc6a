/* A perf-PID.map. */
#include "analyzer/image/derived/jit_map.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct image *image;

	if (succeeded(image_from_jit_map((struct bytes){ data, size }, "map", NULL, NULL, &image)))
		image_destroy(image);
	return 0;
}
