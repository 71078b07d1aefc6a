/* Makes a long capture of a short one, by repeating its samples at later times. */
#include <stdio.h>
#include <unistd.h>

#include "formats/io/blob.h"
#include "formats/perf/perf_sample.h"

/* Offsets in the file's header, and in an attribute. */
enum {
	ATTRS_AT = 24,
	DATA_AT = 40,
	DATA_SIZE_AT = 48,
	FEATURES_AT = 72,
	SAMPLE_TYPE_AT = 24
};

static void put(const uint8_t *data, uint64_t size)
{
	if (write_fully(STDOUT_FILENO, data, (size_t)size))
		exit(1);
}

static void add_to(uint8_t *number, uint64_t more)
{
	store_uint(number, 8, false, load_u64(number, false) + more);
}

/* Adds @shift to each sample's time, and returns how long they last. */
static uint64_t shift_samples(struct buffer *records, size_t time_at, uint64_t shift)
{
	uint8_t *at = (uint8_t *)records->data, *end = at + records->size;
	uint64_t first = UINT64_MAX, last = 0;

	for (; at < end; at += load_u16(at + 6, false)) {
		add_to(at + time_at, shift);
		first = MIN(first, load_u64(at + time_at, false));
		last = MAX(last, load_u64(at + time_at, false));
	}
	return last - first + 1;
}

static void stretch(uint8_t *file, size_t size, uint64_t wanted)
{
	uint64_t fields = load_u64(file + load_u64(file + ATTRS_AT, false) + SAMPLE_TYPE_AT, false);
	size_t time_at = 8 + 8 * (size_t)__builtin_popcountll(
					 fields & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID));
	uint8_t *data = file + load_u64(file + DATA_AT, false);
	uint8_t *table = data + load_u64(file + DATA_SIZE_AT, false);
	auto_buffer struct buffer samples = { 0 };
	uint64_t copies, span;

	for (uint8_t *at = data; at < table; at += load_u16(at + 6, false)) {
		if (load_u32(at, false) == RECORD_SAMPLE)
			buffer_put(&samples, at, load_u16(at + 6, false));
	}
	copies = samples.size && wanted > size ? (wanted - size) / samples.size + 1 : 0;
	span = shift_samples(&samples, time_at, 0);
	add_to(file + DATA_SIZE_AT, copies * samples.size);
	for (int i = __builtin_popcountll(load_u64(file + FEATURES_AT, false)); i--;)
		add_to(table + (size_t)16 * (size_t)i, copies * samples.size);
	put(file, (uint64_t)(table - file));
	while (copies--) {
		shift_samples(&samples, time_at, span);
		put((uint8_t *)samples.data, samples.size);
	}
	put(table, (uint64_t)(file + size - table));
}

int main(int argc, char **argv)
{
	auto_blob struct blob input = { 0 };
	auto_buffer struct buffer copy = { 0 };

	if (argc != 3 || !succeeded(blob_map_path(argv[1], &input))) {
		fputs("usage: stretch LITTLE_ENDIAN_CAPTURE MEGABYTES >OUTPUT\n", stderr);
		return 2;
	}
	buffer_put(&copy, input.bytes.data, input.bytes.size);
	stretch((uint8_t *)copy.data, copy.size, strtoull(argv[2], NULL, 10) * 1000000);
	return 0;
}
