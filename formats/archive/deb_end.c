#include "formats/archive/deb_end.h"

#include <lzma.h>

#include "formats/archive/archive_headers.h"
#include "formats/archive/member_check.h"

#define AR_MAGIC "!<arch>\n"
#define AR_HEADER_SIZE 60
#define AR_SIZE_AT 48
#define TAR_BLOCK 512
#define TAR_NAME_SIZE 100
#define TAR_SIZE_AT 124
#define SIZE_DIGITS 10
#define LEAST_EXPANDED (UINT64_C(4) << 20)
#define MOST_EXPANDED (UINT64_C(256) << 20)
#define MOST_INDEX_MEMORY (UINT64_C(16) << 20)
#define MOST_DICTIONARY (UINT32_C(64) << 20)

static struct bytes find_payload(struct bytes deb)
{
	if (!bytes_start_with(deb, AR_MAGIC, strlen(AR_MAGIC)))
		return (struct bytes){ 0 };
	for (deb = bytes_from(deb, strlen(AR_MAGIC)); deb.size >= AR_HEADER_SIZE;) {
		uint64_t size = archive_number_at(deb, AR_SIZE_AT, SIZE_DIGITS, 10);

		if (bytes_start_with(deb, "data.tar.xz", strlen("data.tar.xz")))
			return bytes_slice(deb, AR_HEADER_SIZE, size);
		deb = bytes_from(bytes_from(deb, AR_HEADER_SIZE), align_up(size, 2));
	}
	return (struct bytes){ 0 };
}

/* NULL unless @xz is one whole stream. */
static lzma_index *read_index(struct bytes xz, lzma_stream_flags *flags)
{
	size_t end = xz.size - LZMA_STREAM_HEADER_SIZE, at;
	lzma_index *index = NULL;

	if (xz.size < LZMA_STREAM_HEADER_SIZE ||
	    lzma_stream_footer_decode(flags, xz.data + end) != LZMA_OK ||
	    flags->backward_size > end)
		return NULL;
	at = end - (size_t)flags->backward_size;
	if (lzma_index_buffer_decode(&index, &(uint64_t){ MOST_INDEX_MEMORY }, NULL, xz.data, &at,
				     end) != LZMA_OK)
		return NULL;
	if (lzma_index_file_size(index) == xz.size)
		return index;
	lzma_index_end(index, NULL);
	return NULL;
}

/* Appends to @out, which has the room. */
static bool expand_block(struct bytes from, lzma_check check, struct buffer *out)
{
	lzma_filter filters[LZMA_FILTERS_MAX + 1];
	lzma_block block = { .check = check, .filters = filters };
	size_t at;
	bool is_good;

	if (!from.size)
		return false;
	at = block.header_size = lzma_block_header_size_decode(from.data[0]);
	if (at > from.size || lzma_block_header_decode(&block, NULL, from.data) != LZMA_OK)
		return false;
	is_good = lzma_raw_decoder_memusage(filters) < 2 * MOST_DICTIONARY &&
		  lzma_block_buffer_decode(&block, NULL, from.data, &at, from.size,
					   (uint8_t *)out->data, &out->size,
					   out->capacity - 1) == LZMA_OK;
	for (size_t i = 0; filters[i].id != LZMA_VLI_UNKNOWN; i++)
		free(filters[i].options);
	return is_good;
}

static void expand_last_blocks(struct bytes xz, const lzma_index *index, lzma_check check,
			       struct buffer *out)
{
	uint64_t size = lzma_index_uncompressed_size(index), start;
	lzma_index_iter place;
	bool is_good;

	lzma_index_iter_init(&place, index);
	if (lzma_index_iter_locate(&place, size - MIN(size, LEAST_EXPANDED)))
		return;
	start = place.block.uncompressed_file_offset;
	if (start % TAR_BLOCK || size - start > MOST_EXPANDED ||
	    !buffer_reserve(out, (size_t)(size - start) + 1))
		return;
	do {
		is_good = expand_block(bytes_from(xz, place.block.compressed_file_offset), check,
				       out);
	} while (is_good && !lzma_index_iter_next(&place, LZMA_INDEX_ITER_BLOCK));
}

struct pp_error *deb_expand_end(struct bytes deb, struct buffer *out)
{
	struct bytes xz = find_payload(deb);
	lzma_stream_flags flags;
	lzma_index *index = read_index(xz, &flags);

	if (index)
		expand_last_blocks(xz, index, flags.check, out);
	lzma_index_end(index, NULL);
	return buffer_check(out);
}

struct bytes deb_find_in_end(struct bytes end, const char *path, const char *md5_digits)
{
	for (; end.size >= TAR_BLOCK; end = bytes_from(end, TAR_BLOCK)) {
		const char *name = bytes_string((struct bytes){ end.data, TAR_NAME_SIZE },
						bytes_start_with(end, "./", 2) ? 2 : 0);
		struct member_check check = { .wanted_md5 = md5_digits };
		struct bytes contents;

		if (!name || strcmp(name, path) != 0)
			continue;
		contents = bytes_slice(end, TAR_BLOCK,
				       archive_number_at(end, TAR_SIZE_AT, SIZE_DIGITS + 1, 8));
		if (!contents.size)
			break;
		member_check_start(&check, contents);
		return member_check_finish(&check) ? contents : (struct bytes){ 0 };
	}
	return (struct bytes){ 0 };
}
