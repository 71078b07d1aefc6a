#include "formats/ftrace/ring_reader.h"

#define PIECE_SIZE ((size_t)64 << 10)
#define CHUNK_HEADER_SIZE 8
#define WORD 4

/* A page starts with its time, and with a word that holds its size and these flags. */
#define PAGE_SIZE_MASK (BIT(27) - 1)
#define PAGE_FOLLOWS_LOSS BIT(31)
#define PAGE_HAS_LOSS_COUNT BIT(30)

/* An entry starts with five bits for its type, and 27 for the time since the one before. */
#define DELTA_BITS 27
#define ABSOLUTE_TIME_MASK (BIT(59) - 1)
enum {
	TYPE_LONG_DATA, /* 1 to 28 are data of that many words */
	TYPE_PADDING = 29,
	TYPE_LONG_DELTA,
	TYPE_ABSOLUTE_TIME,
};

static uint64_t offset_of_unread(const struct ring_reader *reader)
{
	return (uint64_t)(reader->unread.data - reader->source->layout->file.data);
}

static bool is_cut_off(const struct ring_reader *reader)
{
	return !bytes_hold(reader->source->layout->file, reader->buffer->offset,
			   reader->buffer->size);
}

void ring_reader_init(struct ring_reader *reader, struct ring_source *source,
		      const struct cpu_buffer *buffer)
{
	struct cursor cursor = cursor_over(bytes_from(source->layout->file, buffer->offset),
					   source->layout->big_endian);

	*reader = (struct ring_reader){ source, buffer };
	/* Some versions of trace-cmd count this word in the size, and some do not. */
	if (buffer->is_compressed)
		reader->chunks_left = cursor_u32(&cursor);
	reader->unread = cursor_bytes(&cursor, MIN(buffer->size, cursor.left));
	source->sink->writer.capture->damage.cut |= is_cut_off(reader);
}

void ring_reader_deinit(struct ring_reader *reader)
{
	buffer_deinit(&reader->room);
}

static void skip_damage(struct ring_reader *reader, uint64_t size)
{
	sink_skip(reader->source->sink, reader->offset, size);
	reader->follows_gap = true;
}

static bool starts_chunk(const struct ring_reader *reader, struct bytes rest)
{
	const struct dat_layout *layout = reader->source->layout;
	struct cursor cursor = cursor_over(rest, layout->big_endian);
	uint32_t packed_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
	struct bytes packed = cursor_rest(&cursor);

	if (!packed_size || !size || size > reader->source->largest_chunk ||
	    (packed_size > packed.size && !is_cut_off(reader)))
		return false;
	if (layout->compression == COMPRESSION_ZSTD)
		return compression_of(packed) == COMPRESSION_ZSTD;
	/* zlib has no magic, but a method and a check of its first two bytes. */
	return packed.size >= 2 && packed.data[0] == 0x78 && load_u16(packed.data, true) % 31 == 0;
}

static void find_next_chunk(struct ring_reader *reader)
{
	size_t skipped = 0;

	while (skipped < reader->unread.size &&
	       !starts_chunk(reader, bytes_from(reader->unread, skipped)))
		skipped++;
	if (skipped && (skipped < reader->unread.size || !is_cut_off(reader)))
		skip_damage(reader, skipped);
	reader->unread = bytes_from(reader->unread, skipped);
}

static struct pp_error *expand_chunk(struct ring_reader *reader)
{
	struct ring_source *source = reader->source;
	struct cursor cursor = cursor_over(reader->unread, source->layout->big_endian);
	uint32_t packed_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
	struct bytes packed = cursor_bytes(&cursor, MIN(packed_size, cursor.left));
	struct pp_error *error;

	source->expanded_size += size;
	if (source->expanded_size > EXPANSION_ALWAYS_ALLOWED &&
	    source->expanded_size / EXPANSION_LARGEST_RATIO > source->layout->file.size)
		return error_expands_too_much();
	reader->room.size = 0;
	error = decompress_stream(source->layout->compression, packed, size, &reader->room);
	if (error && error->code == PP_ENOMEM)
		return error;
	/* What comes out of a chunk before its cut is sound. */
	if ((!error && reader->room.size == size) ||
	    (error && error->code == PP_ECORRUPT && packed.size < packed_size))
		reader->pages = buffer_bytes(&reader->room);
	else
		skip_damage(reader, CHUNK_HEADER_SIZE + packed.size);
	error_free(error);
	reader->unread = cursor_rest(&cursor);
	reader->chunks_left -= reader->chunks_left > 0;
	if (reader->offset / PIECE_SIZE != offset_of_unread(reader) / PIECE_SIZE)
		blob_release(source->file, packed);
	return NULL;
}

static struct pp_error *read_piece(struct ring_reader *reader)
{
	size_t page_size = reader->buffer->page_size;
	size_t size = MIN(MAX(PIECE_SIZE / page_size, 1) * page_size, reader->unread.size);
	struct bytes piece = { reader->unread.data, size };

	if (!buffer_reserve(&reader->room, size))
		return error_no_memory();
	reader->pages = blob_view(reader->source->file, piece, (uint8_t *)reader->room.data);
	if (reader->pages.data == piece.data) {
		reader->pages.data = memcpy(reader->room.data, piece.data, size);
		blob_release(reader->source->file, piece);
	}
	reader->unread = bytes_from(reader->unread, size);
	return NULL;
}

struct pp_error *ring_reader_load(struct ring_reader *reader)
{
	reader->pages = (struct bytes){ 0 };
	while (!reader->pages.size && reader->unread.size) {
		reader->offset = offset_of_unread(reader);
		if (!reader->buffer->is_compressed)
			return read_piece(reader);
		if (!reader->chunks_left && !starts_chunk(reader, reader->unread))
			break;
		if (reader->unread.size <= WORD && !is_cut_off(reader))
			break;
		find_next_chunk(reader);
		if (reader->unread.size)
			TRY(expand_chunk(reader));
	}
	return NULL;
}

static void open_page(struct ring_reader *reader)
{
	size_t page_size = reader->buffer->page_size, long_size = reader->source->long_size;
	struct bytes page = { reader->pages.data, MIN(page_size, reader->pages.size) };
	struct cursor cursor = cursor_over(page, reader->source->layout->big_endian);
	uint64_t time = cursor_u64(&cursor), commit = cursor_uint(&cursor, long_size);
	size_t size = commit & PAGE_SIZE_MASK;

	reader->pages = bytes_from(reader->pages, page.size);
	reader->page_is_cut = page.size < page_size && is_cut_off(reader);
	if ((cursor.overrun || size > cursor.left) && !reader->page_is_cut) {
		skip_damage(reader, page.size);
		return;
	}
	/* The kernel writes no page with no time, so this one was wiped. */
	if (!time && !commit && !cursor.overrun && (reader->pages.size || reader->unread.size))
		skip_damage(reader, page.size);
	reader->page = cursor_bytes(&cursor, MIN(size, cursor.left));
	if (size)
		reader->time = time;
	if (!(commit & PAGE_FOLLOWS_LOSS))
		return;
	reader->follows_gap = true;
	if (commit & PAGE_HAS_LOSS_COUNT)
		reader->lost += cursor_uint(&cursor, long_size);
	else
		reader->follows_uncounted_loss = true;
}

void ring_reader_reject(struct ring_reader *reader, bool with_page)
{
	skip_damage(reader, reader->entry.size + (with_page ? reader->page.size : 0));
	if (with_page)
		reader->page.size = 0;
}

/* Steps over one entry of the page, and sets ->entry if it holds data. */
static void take_entry(struct ring_reader *reader)
{
	bool big_endian = reader->source->layout->big_endian;
	struct cursor cursor = cursor_over(reader->page, big_endian);
	uint32_t header = cursor_u32(&cursor);
	uint32_t type = big_endian ? header >> DELTA_BITS : header & 31;
	uint64_t delta = big_endian ? header & (BIT(DELTA_BITS) - 1) : header >> 5;
	struct bytes data = { 0 };

	if (likely(type && type < TYPE_PADDING)) {
		data = cursor_bytes(&cursor, (uint64_t)type * WORD);
	} else if (type == TYPE_LONG_DATA) {
		data = cursor_bytes(&cursor,
				    align_up((uint32_t)(cursor_u32(&cursor) - WORD), WORD));
	} else if (type == TYPE_PADDING) {
		cursor_bytes(&cursor, delta ? (uint32_t)(cursor_u32(&cursor) - WORD) : cursor.left);
	} else {
		delta += (uint64_t)cursor_u32(&cursor) << DELTA_BITS;
		if (type == TYPE_ABSOLUTE_TIME && !cursor.overrun)
			reader->time &= ~ABSOLUTE_TIME_MASK;
	}
	if (unlikely(cursor.overrun) && !reader->page_is_cut && type != TYPE_PADDING)
		skip_damage(reader, reader->page.size);
	reader->time += cursor.overrun ? 0 : delta;
	reader->entry = data;
	reader->page = cursor_rest(&cursor);
}

struct pp_error *ring_reader_next(struct ring_reader *reader)
{
	for (reader->entry = (struct bytes){ 0 }; !reader->entry.data;) {
		if (likely(reader->page.size)) {
			take_entry(reader);
			continue;
		}
		if (!reader->pages.size)
			TRY(ring_reader_load(reader));
		if (!reader->pages.size) {
			reader->follows_gap |= is_cut_off(reader);
			break;
		}
		open_page(reader);
	}
	return NULL;
}

uint64_t ring_measure(const struct dat_layout *layout, const struct cpu_buffer *buffer,
		      uint64_t end)
{
	struct bytes rest = bytes_slice(layout->file, buffer->offset, end - buffer->offset);
	struct cursor cursor = cursor_over(rest, layout->big_endian);

	if (buffer->is_compressed) {
		for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--)
			cursor_bytes(&cursor, (uint64_t)cursor_u32(&cursor) + WORD);
	} else {
		/* Time goes back where the next CPU's pages start. */
		for (uint64_t last = 0; cursor.left >= 8;) {
			uint64_t time = load_u64(cursor.at, layout->big_endian);

			if (time < last)
				break;
			last = time;
			cursor_bytes(&cursor, buffer->page_size);
		}
	}
	/* One more than there is marks it as cut off. */
	return rest.size - cursor.left + (cursor.overrun && end == layout->file.size);
}
