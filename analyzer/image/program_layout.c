#include "analyzer/image/program_layout.h"

#define SMALLEST_PAGE 0x1000
#define LARGEST_PAGE 0x10000

/* A loaded segment, with the offset that it has or, in a debug file, probably had. */
struct load {
	const struct elf_segment *segment;
	uint64_t offset, size;
	bool is_guessed;
};

static bool has_hollow_code(const struct elf_file *file)
{
	vector_for_each(segment, &file->segments) {
		if (segment->type == PT_LOAD && (segment->flags & (PF_X | PF_W)) == PF_X &&
		    segment->file_size < segment->memory_size)
			return true;
	}
	return false;
}

/*
 * @load starts zeroed. objcopy drops the offsets and sizes of a debug file's segments. Linkers put
 * each at the next offset that agrees with its address, and up to the data none has a zeroed end.
 */
static bool next_load(const struct elf_file *file, struct load *load)
{
	size_t next = load->segment ? (size_t)(load->segment - file->segments.items) + 1 : 0;
	const struct elf_segment *segment;

	if (!load->segment)
		load->is_guessed = has_hollow_code(file);
	else if (load->is_guessed && (load->segment->flags & PF_W))
		return false;
	while (next < file->segments.count && file->segments.items[next].type != PT_LOAD)
		next++;
	if (next == file->segments.count)
		return false;
	load->segment = segment = &file->segments.items[next];
	load->offset = load->is_guessed ? load->offset + load->size : segment->file_offset;
	load->size = load->is_guessed ? segment->memory_size : segment->file_size;
	if (load->is_guessed && segment->alignment > 1)
		load->offset += (segment->link_addr - load->offset) % segment->alignment;
	return true;
}

static bool span_holds(struct link_span span, uint64_t file_offset)
{
	return file_offset - span.offset < span.size;
}

struct link_span image_link_span_at(const struct image *image, uint64_t file_offset)
{
	const struct link_span moved = { image->moved_offset, image->moved_size,
					 image->offset_bias };
	uint64_t low = 0, high = UINT64_MAX;

	if (!image->file)
		return (struct link_span){ file_offset, 1, image->offset_bias };
	if (moved.size)
		return span_holds(moved, file_offset) ? moved : (struct link_span){ 0 };
	for (struct load load = { 0 }; next_load(image->file, &load);) {
		struct link_span span = { load.offset, load.size,
					  load.segment->link_addr - load.offset };

		/* Of segments that overlap, the first counts. */
		if (span_holds(span, file_offset))
			return span.offset >= low && span.offset <= high &&
					       span.size <= high - span.offset ?
				       span :
				       (struct link_span){ file_offset, 1, span.bias };
		if (span.offset > file_offset)
			high = MIN(high, span.offset);
		else
			low = MAX(low, span.offset + span.size);
	}
	return (struct link_span){ 0 };
}

bool image_link_addr_of(const struct image *image, uint64_t file_offset, uint64_t *link_addr)
{
	struct link_span span = image_link_span_at(image, file_offset);

	if (span.size)
		*link_addr = file_offset + span.bias;
	return span.size;
}

/* The capture does not say how large a page is. 0 if the map is not of whole pages. */
static uint64_t largest_page(const struct code_map *map)
{
	uint64_t bits = map->start | map->size | map->file_offset | LARGEST_PAGE;

	return bits % SMALLEST_PAGE ? 0 : bits & -bits;
}

/*
 * How far a map of code may reach beyond its segment; 0 if it may not. A loader first maps the
 * whole file as its first segment asks, and a file that asks for it has all its segments
 * executable.
 */
static uint64_t whole_span(const struct elf_file *file, const struct load *code)
{
	uint64_t low = UINT64_MAX, high = 0;
	bool is_all_executable = true;

	vector_for_each(segment, &file->segments) {
		if (segment->type == PT_GNU_STACK)
			is_all_executable = segment->flags & PF_X;
		if (segment->type != PT_LOAD)
			continue;
		low = MIN(low, segment->link_addr);
		high = MAX(high, segment->link_addr + segment->memory_size);
	}
	return is_all_executable || code->segment->link_addr == low ?
		       MAX(high - low + low % LARGEST_PAGE, code->offset + code->size) :
		       0;
}

/* mprotect() splits a map, so it is only together that the maps must hold all the code. */
static bool fits_in_place(const struct elf_file *file, const struct load *code,
			  const struct recorded_file *recorded, const struct code_map *map)
{
	uint64_t page = largest_page(map), end = map->file_offset + map->size;
	uint64_t code_end = code->offset + code->size;

	if (recorded->lowest_offset > code->offset || recorded->highest_offset < code_end ||
	    end <= code->offset || map->file_offset >= code_end)
		return false;
	if (file->type == ET_EXEC &&
	    map->start - map->file_offset != code->segment->link_addr - code->offset)
		return false;
	return (map->file_offset >= code->offset / page * page &&
		end <= align_up(code_end, page)) ||
	       end <= align_up(whole_span(file, code), page);
}

/* The link address of the map's start, if addresses alone tell it. */
static bool place_by_address(const struct elf_file *file, const struct elf_segment *code,
			     const struct code_map *map, uint64_t *out)
{
	uint64_t end = code->link_addr + code->memory_size;

	*out = map->start;
	if (file->type == ET_EXEC)
		return map->start < end && map->start + map->size > code->link_addr;
	for (uint64_t page = SMALLEST_PAGE; page <= largest_page(map); page *= 4) {
		*out = code->link_addr / page * page;
		if (align_up(end, page) - *out == map->size)
			return true;
	}
	return false;
}

/* Two answers that differ are none. */
static bool move_to_maps(struct image *image, const struct recorded_file *recorded)
{
	uint64_t bias = 0, code_addr = 0, link_addr;
	bool is_found = false;

	vector_for_each(segment, &image->file->segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_X))
			continue;
		for (size_t i = 0; i < recorded->map_count; i++) {
			const struct code_map *map = &recorded->maps[i];

			if (!place_by_address(image->file, segment, map, &link_addr))
				continue;
			if (is_found && bias != link_addr - map->file_offset)
				return false;
			bias = link_addr - map->file_offset;
			code_addr = segment->link_addr;
			is_found = true;
		}
	}
	if (is_found &&
	    !(image_link_addr_of(image, code_addr - bias, &link_addr) && link_addr == code_addr)) {
		image->offset_bias = bias;
		image->moved_offset = recorded->lowest_offset;
		image->moved_size = recorded->highest_offset - recorded->lowest_offset;
	}
	return is_found;
}

bool program_fit_maps(struct image *image, const struct recorded_file *recorded, bool may_move)
{
	bool has_code = false;

	/* perf inject --jit makes up maps that are not of whole pages. */
	if (!recorded->map_count || !largest_page(recorded->maps))
		return true;
	for (struct load load = { 0 }; next_load(image->file, &load);) {
		if (!(load.segment->flags & PF_X))
			continue;
		has_code = true;
		for (size_t i = 0; i < recorded->map_count; i++) {
			if (largest_page(&recorded->maps[i]) &&
			    fits_in_place(image->file, &load, recorded, &recorded->maps[i]))
				return true;
		}
	}
	return (may_move && move_to_maps(image, recorded)) || !has_code;
}
