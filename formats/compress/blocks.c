#include "formats/compress/blocks.h"

#include <lz4.h>
#include <zlib.h>

#include "formats/compress/lzo.h"

#define LZ4_LEGACY_BLOCK (8 << 20)
#define LZOP_LARGEST_BLOCK (64 << 20)
#define LZOP_LONGER_HEADER 0x0940 /* from this version on */

enum lzop_flag {
	LZOP_ADLER = 0x1,
	LZOP_PACKED_ADLER = 0x2,
	LZOP_EXTRA_FIELD = 0x40,
	LZOP_CRC = 0x100,
	LZOP_PACKED_CRC = 0x200,
	LZOP_FILTER = 0x800,
};

bool lz4_legacy_read(struct block_stream *stream, size_t *wanted)
{
	struct bytes held = buffer_bytes(&stream->held);
	uint32_t packed;
	int size;

	*wanted = 4;
	if (held.size < *wanted)
		return true;
	if (bytes_start_with(held, LZ4_LEGACY_MAGIC, 4))
		return stream->has_header = true;
	if (!stream->has_header)
		return false;
	packed = load_u32(held.data, false);
	/* The kernel's build appends the expanded size, which after full blocks reads as one more.
	 */
	stream->has_ended = stream->may_end && packed % LZ4_LEGACY_BLOCK == 0;
	if (stream->has_ended || packed > LZ4_COMPRESSBOUND(LZ4_LEGACY_BLOCK))
		return stream->has_ended;
	*wanted += packed;
	if (held.size < *wanted || !buffer_reserve(&stream->expanded, LZ4_LEGACY_BLOCK))
		return true;
	size = LZ4_decompress_safe((const char *)held.data + 4, stream->expanded.data, (int)packed,
				   LZ4_LEGACY_BLOCK);
	stream->expanded.size = (size_t)MAX(size, 0);
	stream->has_ended = size < LZ4_LEGACY_BLOCK;
	stream->may_end = true;
	return size >= 0;
}

static bool read_lzop_header(struct block_stream *stream, size_t *wanted)
{
	struct cursor cursor = cursor_over(buffer_bytes(&stream->held), true);
	const uint8_t *magic = cursor_take(&cursor, 1, sizeof(LZOP_MAGIC) - 1);
	bool is_longer = cursor_u16(&cursor) >= LZOP_LONGER_HEADER;

	cursor_take(&cursor, 1, is_longer ? 6 : 3); /* versions, method and level */
	stream->flags = cursor_u32(&cursor);
	cursor_take(&cursor, 1, is_longer ? 12 : 8); /* mode and time */
	cursor_bytes(&cursor, cursor_u8(&cursor)); /* name */
	cursor_u32(&cursor); /* checksum */
	*wanted = stream->held.size + cursor.overrun;
	stream->has_header = !cursor.overrun;
	return !(magic && memcmp(magic, LZOP_MAGIC, sizeof(LZOP_MAGIC) - 1) != 0) &&
	       !(stream->flags & (LZOP_EXTRA_FIELD | LZOP_FILTER));
}

/* A block that would not shrink is stored. */
static bool expand_lzo(struct bytes packed, uint8_t *into, size_t size)
{
	if (packed.size == size)
		return memcpy(into, packed.data, size);
	return lzo_expand(packed, into, size);
}

bool lzop_read(struct block_stream *stream, size_t *wanted)
{
	struct cursor cursor = cursor_over(buffer_bytes(&stream->held), true);
	uint32_t size = cursor_u32(&cursor), flags = stream->flags, packed, adler, crc;
	uint8_t *into;

	if (!stream->has_header)
		return read_lzop_header(stream, wanted);
	stream->has_ended = !cursor.overrun && !size;
	packed = cursor_u32(&cursor);
	*wanted = size ? 8 : 4;
	if (cursor.overrun)
		return true;
	if (size > LZOP_LARGEST_BLOCK || packed > size)
		return false;
	if (packed == size)
		flags &= ~(uint32_t)(LZOP_PACKED_ADLER | LZOP_PACKED_CRC);
	*wanted += packed +
		   4 * (size_t)__builtin_popcount(flags & (LZOP_ADLER | LZOP_CRC |
							   LZOP_PACKED_ADLER | LZOP_PACKED_CRC));
	if (stream->held.size < *wanted || !buffer_reserve(&stream->expanded, size))
		return true;
	into = (uint8_t *)stream->expanded.data;
	adler = flags & LZOP_ADLER ? cursor_u32(&cursor) : 0;
	crc = flags & LZOP_CRC ? cursor_u32(&cursor) : 0;
	if (!expand_lzo(bytes_from(buffer_bytes(&stream->held), *wanted - packed), into, size) ||
	    ((flags & LZOP_ADLER) && adler != adler32(1, into, size)) ||
	    ((flags & LZOP_CRC) && crc != crc32(0, into, size)))
		return false;
	stream->expanded.size = size;
	return true;
}

void block_stream_deinit(struct block_stream *stream)
{
	buffer_deinit(&stream->held);
	buffer_deinit(&stream->expanded);
	*stream = (struct block_stream){ 0 };
}
