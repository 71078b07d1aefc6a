/* Stands in for libFuzzer in the ordinary tests: gives the target each file that is named. */
#include <stdio.h>

#include "formats/io/blob.h"
#include "tests/fuzz/fuzz.h"

/* On the heap and of the exact size, so that ASan sees a read past the end. */
static struct pp_error *replay(const char *path)
{
	auto_blob struct blob seed = { 0 };
	auto_free uint8_t *copy = NULL;

	TRY(blob_map_path(path, &seed));
	copy = malloc(seed.bytes.size ?: 1);
	if (!copy)
		return error_no_memory();
	if (seed.bytes.size)
		memcpy(copy, seed.bytes.data, seed.bytes.size);
	LLVMFuzzerTestOneInput(copy, seed.bytes.size);
	return NULL;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct pp_error *error;

		fprintf(stderr, "%s\n", argv[i]);
		error = replay(argv[i]);
		if (error) {
			fprintf(stderr, "%s\n", error->message);
			error_free(error);
			return 1;
		}
	}
	return 0;
}
