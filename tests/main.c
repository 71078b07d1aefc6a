/*
 * usage: c_tests TEST_FILE [SEED...]
 * Runs the cases of one unit test, or stands in for libFuzzer and gives a fuzz target each seed.
 */
#include <stdio.h>

#include "formats/io/blob.h"
#include "tests/support/registry.h"

static struct test_file *files;

void register_test_file(struct test_file *file)
{
	file->next = files;
	files = file;
}

/* On the heap and of the exact size, so that ASan sees a read past the end. */
static struct pp_error *replay(const struct test_file *target, const char *path)
{
	auto_blob struct blob seed = { 0 };
	auto_free uint8_t *copy = NULL;

	TRY(blob_map_path(path, &seed));
	copy = malloc(seed.bytes.size ?: 1);
	if (!copy)
		return error_no_memory();
	if (seed.bytes.size)
		memcpy(copy, seed.bytes.data, seed.bytes.size);
	target->take_input(copy, seed.bytes.size);
	return NULL;
}

int main(int argc, char **argv)
{
	const struct test_file *file = argc > 1 ? files : NULL;

	while (file && strcmp(file->path, argv[1]) != 0)
		file = file->next;
	if (!file) {
		fputs("usage: c_tests TEST_FILE [SEED...], for a file that make last linked in\n",
		      stderr);
		return 2;
	}
	if (file->run_cases)
		return file->run_cases();
	for (int i = 2; i < argc; i++) {
		struct pp_error *error;

		fprintf(stderr, "%s\n", argv[i]);
		error = replay(file, argv[i]);
		if (error) {
			fprintf(stderr, "%s\n", error->message);
			error_free(error);
			return 1;
		}
	}
	return 0;
}
