/*
 * The sections of a version 7 trace.dat. Its options say where the others are, but those that place
 * the CPUs' pages come last, so in a file that is cut short the sections are read in a row.
 */
#include "formats/ftrace/dat_layout.h"
#include "formats/ftrace/ring_reader.h"

#define SECTION_HEADER_SIZE 16
#define SECTION_IS_COMPRESSED 1
#define LARGEST_PART ((size_t)256 << 20)
#define LARGEST_OPTIONS ((size_t)16 << 20)
#define ALL_SECTIONS_AT_MOST ((size_t)512 << 20)
#define MOST_SECTIONS 4096

struct section {
	uint16_t id; /* that of the option that leads to it */
	bool is_compressed, is_whole;
	uint64_t offset; /* of its contents */
	struct bytes contents; /* as much as the file has */
};

static bool section_at(const struct dat_layout *layout, uint64_t offset, struct section *out)
{
	struct cursor cursor = cursor_over(bytes_from(layout->file, offset), layout->big_endian);
	uint64_t size;

	out->id = cursor_u16(&cursor);
	out->is_compressed = cursor_u16(&cursor) & SECTION_IS_COMPRESSED;
	cursor_u32(&cursor); /* its description */
	size = cursor_u64(&cursor);
	out->offset = offset + SECTION_HEADER_SIZE;
	out->is_whole = size <= cursor.left;
	out->contents = cursor_bytes(&cursor, MIN(size, cursor.left));
	return !cursor.overrun && (!out->is_compressed || layout->compression);
}

/* Leaves @out empty if the section is damaged. */
static struct pp_error *expand_section(struct dat_layout *layout, const struct section *section,
				       size_t limit, struct buffer *room, struct bytes *out)
{
	struct cursor cursor = cursor_over(section->contents, layout->big_endian);
	uint32_t packed_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
	struct pp_error *error = NULL;

	*out = section->is_whole && !section->is_compressed ? section->contents :
							      (struct bytes){ 0 };
	if (!section->is_whole || !section->is_compressed)
		return NULL;
	layout->expanded_size += MIN(size, limit);
	if (layout->expanded_size > ALL_SECTIONS_AT_MOST)
		return error_expands_too_much();
	if (size && size <= limit)
		error = decompress_stream(layout->compression, cursor_bytes(&cursor, packed_size),
					  size, room);
	if (error && error->code == PP_ENOMEM)
		return error;
	if (succeeded(error) && room->size == size)
		*out = buffer_bytes(room);
	else
		dat_note_damage(layout, section->offset, section->contents.size);
	return NULL;
}

static bool is_part(uint16_t id)
{
	return id >= OPTION_FIRST_PART && id < OPTION_FIRST_PART + (unsigned int)PART_COUNT;
}

static struct pp_error *read_part(struct dat_layout *layout, const struct section *section)
{
	size_t part = section->id - OPTION_FIRST_PART;

	if (layout->parts[part].data || layout->expanded[part].data)
		return NULL;
	return expand_section(layout, section, LARGEST_PART, &layout->expanded[part],
			      &layout->parts[part]);
}

static struct pp_error *read_buffer_option(struct dat_layout *layout, struct cursor *option,
					   const struct section *section)
{
	struct cpu_buffer buffer = { arena_strdup(&layout->arena, cursor_string(option)),
				     .is_compressed = section->is_compressed };
	const char *clock = arena_strdup(&layout->arena, cursor_string(option));

	if (!buffer.instance || !clock)
		return error_no_memory();
	layout->clock = clock[0] ? clock : layout->clock;
	buffer.page_size = cursor_u32(option);
	for (uint32_t left = cursor_u32(option); left && !option->overrun; left--) {
		buffer.cpu = cursor_u32(option);
		buffer.offset = cursor_u64(option);
		buffer.size = cursor_u64(option);
		TRY(dat_add_buffer(layout, buffer));
	}
	return NULL;
}

static void take_text(struct dat_layout *layout, const struct section *section)
{
	layout->text = (struct cpu_buffer){ .offset = section->offset,
					    .size = section->contents.size,
					    .is_compressed = section->is_compressed };
	layout->is_cut |= !section->is_whole;
}

static struct pp_error *read_option(struct dat_layout *layout, uint16_t id, struct bytes data)
{
	struct cursor cursor = cursor_over(data, layout->big_endian);
	uint64_t offset = cursor_u64(&cursor);
	struct section section;

	if (id != OPTION_BUFFER && id != OPTION_TEXT && !is_part(id))
		return dat_read_option(layout, id, data);
	if (!section_at(layout, offset, &section) || section.id != id) {
		layout->is_cut |= !bytes_hold(layout->file, offset, SECTION_HEADER_SIZE);
		if (!layout->is_cut)
			dat_note_damage(layout, offset, SECTION_HEADER_SIZE);
		section.is_compressed = layout->compression;
		return id == OPTION_BUFFER ? read_buffer_option(layout, &cursor, &section) : NULL;
	}
	if (id == OPTION_TEXT)
		take_text(layout, &section);
	else
		TRY(id == OPTION_BUFFER ? read_buffer_option(layout, &cursor, &section) :
					  read_part(layout, &section));
	return NULL;
}

/* Sets @next to the offset of more options, to 0 after the last, and leaves it on damage. */
static struct pp_error *read_options(struct dat_layout *layout, const struct section *section,
				     uint64_t *next)
{
	auto_buffer struct buffer room = { 0 };
	struct bytes contents = section->contents;
	struct cursor cursor;

	if (section->is_compressed)
		TRY(expand_section(layout, section, LARGEST_OPTIONS, &room, &contents));
	for (cursor = cursor_over(contents, layout->big_endian);;) {
		uint16_t id = cursor_u16(&cursor);
		struct bytes data = cursor_bytes(&cursor, cursor_u32(&cursor));

		if (cursor.overrun || (id == OPTION_DONE && data.size != 8))
			return NULL;
		if (id == OPTION_DONE) {
			*next = load_u64(data.data, layout->big_endian);
			return NULL;
		}
		TRY(read_option(layout, id, data));
	}
}

/* A CPU with no events has no pages in the file, and only its statistics tell which those are. */
static uint32_t next_busy_cpu(const struct dat_layout *layout, const char *instance, size_t *place,
			      uint32_t otherwise)
{
	while (*place < layout->statistics.count) {
		const struct cpu_statistics *counts = &layout->statistics.items[(*place)++];

		if (counts->written && text_equal(counts->instance, instance))
			return counts->cpu;
	}
	return otherwise;
}

/* Each CPU's pages start on a page boundary, in the order of the CPUs. */
static struct pp_error *recover_buffers(struct dat_layout *layout, const struct section *section,
					const char *instance)
{
	struct cpu_buffer buffer = { instance, UINT32_MAX, layout->page_size, section->offset,
				     .is_compressed = section->is_compressed };
	uint64_t end = section->offset + section->contents.size;
	size_t place = 0;

	if (!layout->page_size || layout->page_size & (layout->page_size - 1))
		return NULL;
	while ((buffer.offset = align_up(buffer.offset + buffer.size, layout->page_size)) < end) {
		buffer.size = ring_measure(layout, &buffer, end);
		if (!buffer.size)
			break;
		buffer.cpu = next_busy_cpu(layout, instance, &place, buffer.cpu + 1);
		layout->has_inferred_cpus = true;
		TRY(dat_add_buffer(layout, buffer));
	}
	return NULL;
}

static bool has_buffer_in(const struct dat_layout *layout, const struct section *section)
{
	vector_for_each(buffer, &layout->buffers) {
		if (buffer->offset - section->offset < section->contents.size)
			return true;
	}
	return false;
}

/* The top instance comes first, and the others in the order of their statistics. */
static const char *instance_after(const struct dat_layout *layout, const char *previous)
{
	bool has_passed = !previous[0];

	vector_for_each(counts, &layout->statistics) {
		if (has_passed && counts->instance[0] && !text_equal(counts->instance, previous))
			return counts->instance;
		has_passed |= text_equal(counts->instance, previous);
	}
	return "?";
}

static struct pp_error *read_in_a_row(struct dat_layout *layout, uint64_t offset)
{
	const char *instance = "";
	struct section section;

	for (size_t count = 0; count < MOST_SECTIONS && section_at(layout, offset, &section);
	     count++) {
		/* A recorder that was killed never went back to fill in the size. */
		if (section.id == OPTION_BUFFER && !section.contents.size)
			section.contents = bytes_from(layout->file, section.offset);
		if (is_part(section.id))
			TRY(read_part(layout, &section));
		if (section.id == OPTION_TEXT)
			take_text(layout, &section);
		if (section.id == OPTION_BUFFER) {
			if (!has_buffer_in(layout, &section))
				TRY(recover_buffers(layout, &section, instance));
			instance = instance_after(layout, instance);
		}
		offset = section.offset + section.contents.size;
	}
	return NULL;
}

static struct pp_error *choose_compression(struct dat_layout *layout, const char *name)
{
	if (text_equal(name, "zstd"))
		layout->compression = COMPRESSION_ZSTD;
	else if (text_equal(name, "zlib"))
		layout->compression = COMPRESSION_GZIP;
	else if (name[0] && !text_equal(name, "none"))
		return error_new(
			PP_EUNSUPPORTED,
			"is compressed with %.16s, and only zstd and zlib can be read; rewrite it with trace-cmd convert --compression none",
			name);
	return NULL;
}

/* The sections' descriptions follow the last options, and show a cut that spared all else. */
static bool lacks_tail(const struct dat_layout *layout, const struct section *last_options)
{
	uint64_t end = last_options->offset + last_options->contents.size;
	struct section tail;

	return end < layout->file.size && (!section_at(layout, end, &tail) ||
					   (tail.id == OPTION_DESCRIPTIONS && !tail.is_whole));
}

struct pp_error *dat_read_sections(struct dat_layout *layout, struct cursor *header)
{
	struct section section = { .is_whole = true };
	uint64_t offset, first_section;

	TRY(choose_compression(layout, cursor_string(header)));
	cursor_string(header); /* the compressor's version */
	offset = cursor_u64(header);
	first_section = layout->file.size - header->left;
	/* Each lies after the one before, so the chain ends. */
	for (uint64_t last = 0;
	     offset > last && section_at(layout, offset, &section) && section.id == OPTION_DONE;) {
		last = offset;
		TRY(read_options(layout, &section, &offset));
	}
	if (offset && section.is_whole && bytes_hold(layout->file, offset, SECTION_HEADER_SIZE))
		dat_note_damage(layout, offset, SECTION_HEADER_SIZE);
	else if (offset || (section.offset && lacks_tail(layout, &section)))
		layout->is_cut = true;
	if (offset || !(layout->buffers.count || layout->text.size))
		TRY(read_in_a_row(layout, first_section));
	layout->is_cut |= layout->has_inferred_cpus && !layout->damaged_size;
	if ((layout->is_cut || layout->damaged_size || !layout->parts[PART_HEADERS].size) &&
	    !layout->text.size && (!layout->buffers.count || !layout->parts[PART_HEADERS].size))
		return error_new(PP_ECORRUPT,
				 "is cut short or damaged before its first event; copy it again");
	return NULL;
}
