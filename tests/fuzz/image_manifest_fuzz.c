/* The manifests of a container's image. The input is every file that is asked for. */
#include "formats/archive/image_manifest.h"
#include "tests/fuzz/fuzz.h"

static struct pp_error *give_input(void *input, const char *path, struct bytes *out)
{
	(void)path;
	*out = *(struct bytes *)input;
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct image_manifests manifests = { give_input, &(struct bytes){ data, size } };

	error_free(image_manifests_read(&manifests));
	image_manifests_deinit(&manifests);
	return 0;
}
