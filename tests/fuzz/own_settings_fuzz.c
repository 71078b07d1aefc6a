/* What the user's own machine gives: the words of POSTPERF_OPTIONS, and the index of --cache. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/cli/shell_words.h"
#include "analyzer/locate/roots/unpack_cache.h"
#include "formats/archive/checksum.h"
#include "tests/fuzz/fuzz.h"

#define VARIABLE "POSTPERF_FUZZED_WORDS"

/* setenv() would keep every value that it was ever given. */
static void split_words(struct bytes input)
{
	cleanup(arena_deinit) struct arena arena = { 0 };
	auto_buffer struct buffer setting = { 0 };
	auto_vector string_vector words = { 0 };

	buffer_puts(&setting, VARIABLE "=");
	buffer_put(&setting, input.data, input.size);
	if (putenv((char *)buffer_string(&setting)))
		abort();
	if (succeeded(shell_words_of(VARIABLE, &arena, &words)) && *vector_last(&words))
		abort();
	unsetenv(VARIABLE);
}

/* With the right checksum, or the contents would never be read. */
static void store(int directory, const char *name, struct bytes contents)
{
	auto_close int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	uint8_t trailer[sizeof(uint64_t)];
	uint64_t checksum;

	if (!succeeded(blob_checksum(&(struct blob){ contents, .is_borrowed = true }, &checksum)))
		abort();
	store_u64(trailer, false, checksum);
	if (write_fully(fd, contents.data, contents.size) ||
	    write_fully(fd, trailer, sizeof(trailer)))
		abort();
}

static void load_cache(struct bytes input)
{
	static const char *const names[] = { "index", "0", "1" };
	cleanup(unpack_cache_close) struct unpack_cache cache = { -1 };
	cleanup(unpacked_deinit) struct unpacked unpacked = { 0 };
	auto_free char *path = NULL;

	if (asprintf(&path, "%s/cache-XXXXXX", getenv("TMPDIR") ?: "/tmp") < 0 || !mkdtemp(path))
		abort();
	cache.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		store(cache.fd, names[i], input);
	if (unpack_cache_load(&cache, &(struct wants){ .is_declared = input.size & 1 },
			      &unpacked)) {
		vector_for_each(member, &unpacked.members) {
			if (strlen(member->summary.path) >= input.size)
				abort();
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unlinkat(cache.fd, names[i], 0);
	rmdir(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	split_words((struct bytes){ data, size });
	load_cache((struct bytes){ data, size });
	return 0;
}
