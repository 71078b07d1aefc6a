/* The entries of Go's table: each function's name and extent, its lines and its inlined calls. */
#include "formats/dwarf/dwarf_numbers.h"
#include "formats/go/go_table.h"

#define INLINE_INDEX_TABLE 2 /* among a function's tables of values */
#define INLINE_TREE_DATUM 3 /* among its other data */
#define NO_DATUM UINT32_MAX
#define TREES_CHECKED 32

/* A function's record. A table of values is given by its offset, which is 0 if it is absent. */
struct record {
	uint64_t start, end; /* offsets in the code; @end is where the next function starts */
	const char *name;
	uint32_t stack_table, file_table, line_table, inline_table;
	uint32_t first_file, start_line, inline_tree;
};

struct inlined_call {
	const char *name;
	uint32_t call_offset; /* of an instruction that has the position of the call */
	uint32_t start_line;
};

static uint32_t word_at(const struct go_table *table, struct bytes words, uint64_t index,
			uint32_t fallback)
{
	return index < words.size / 4 ? load_u32(words.data + 4 * index, table->big_endian) :
					fallback;
}

static uint32_t start_of(const struct go_table *table, size_t index)
{
	return word_at(table, table->functions, 2 * (uint64_t)index, 0);
}

/* NULL unless a name starts just there. */
static const char *name_at(const struct go_table *table, uint32_t offset)
{
	const char *name = bytes_string(table->names, offset);

	return name && name[0] && (!offset || !name[-1]) ? name : NULL;
}

static bool read_record(const struct go_table *table, size_t index, struct record *out)
{
	uint32_t offset = word_at(table, table->functions, 2 * (uint64_t)index + 1, UINT32_MAX);
	struct cursor cursor = cursor_over(bytes_from(table->functions, offset), table->big_endian);
	uint32_t table_count;
	struct bytes tables;
	uint8_t datum_count;

	*out = (struct record){ .start = cursor_u32(&cursor), .end = start_of(table, index + 1) };
	out->name = name_at(table, cursor_u32(&cursor));
	cursor_take(&cursor, 2, 4); /* the size of the arguments, and where deferred calls return */
	out->stack_table = cursor_u32(&cursor);
	out->file_table = cursor_u32(&cursor);
	out->line_table = cursor_u32(&cursor);
	table_count = cursor_u32(&cursor);
	out->first_file = cursor_u32(&cursor);
	if (table->has_start_lines)
		out->start_line = cursor_u32(&cursor);
	cursor_take(&cursor, 3, 1); /* flags */
	datum_count = cursor_u8(&cursor);
	tables = cursor_bytes(&cursor, (uint64_t)table_count * 4);
	out->inline_table = word_at(table, tables, INLINE_INDEX_TABLE, 0);
	out->inline_tree = word_at(table, cursor_bytes(&cursor, (uint64_t)datum_count * 4),
				   INLINE_TREE_DATUM, NO_DATUM);
	return !cursor.overrun && out->name && out->start == start_of(table, index) &&
	       out->start < out->end;
}

/*
 * A table is a list of changes, each with the length of code over which the new value holds. This
 * follows it as far as @wanted, an offset in the function, and returns where the last value ends.
 */
static uint64_t follow(const struct go_table *table, uint32_t offset, uint64_t wanted,
		       uint32_t *value)
{
	struct cursor cursor = cursor_over(bytes_from(table->values, offset), false);
	uint64_t reach = 0;

	*value = UINT32_MAX;
	while (offset && reach <= wanted) {
		uint32_t change = (uint32_t)cursor_uleb128(&cursor), length;

		if (!change && reach)
			break;
		length = (uint32_t)cursor_uleb128(&cursor);
		if (!length)
			break;
		*value += (change >> 1) ^ (0 - (change & 1));
		reach += (uint64_t)length * table->insn_size;
	}
	return reach;
}

/* Negative if the table has none there. */
static int32_t value_at(const struct go_table *table, uint32_t offset, uint64_t wanted)
{
	uint32_t value;

	return follow(table, offset, wanted, &value) > wanted ? (int32_t)value : -1;
}

static uint64_t link_addr_of(const struct go_table *table, uint64_t offset)
{
	size_t part = table->part_count - 1;

	while (part && table->parts[part].offset > offset)
		part--;
	return table->parts[part].link_addr + offset - table->parts[part].offset;
}

bool go_function_read(const struct go_table *table, size_t index, struct go_function *out)
{
	struct record record;
	uint64_t room, size;
	uint32_t value;

	if (!read_record(table, index, &record))
		return false;
	/* The table of stack depths ends with the code, before any padding. */
	room = record.end - record.start;
	size = follow(table, record.stack_table, room - 1, &value);
	*out = (struct go_function){ record.name, link_addr_of(table, record.start),
				     size ? MIN(size, room) : room };
	return true;
}

static bool read_call(const struct go_table *table, const struct record *record, uint32_t index,
		      struct inlined_call *out)
{
	size_t words = table->has_start_lines ? 4 : 5, name_word = table->has_start_lines ? 1 : 3;
	struct bytes call = bytes_slice(
		table->function_data, record->inline_tree + (uint64_t)index * words * 4, words * 4);
	uint32_t name = word_at(table, call, name_word, UINT32_MAX);

	out->name = name_at(table, name);
	out->call_offset = word_at(table, call, name_word + 1, UINT32_MAX);
	out->start_line = word_at(table, call, name_word + 2, 0);
	return out->name && (name || out->call_offset) &&
	       out->call_offset < record->end - record->start;
}

bool go_inlines_make_sense(const struct go_table *table)
{
	size_t checked = 0;

	for (size_t i = 0; i < table->function_count && checked < TREES_CHECKED; i++) {
		struct inlined_call call;
		struct record record;

		if (!read_record(table, i, &record) || record.inline_tree == NO_DATUM)
			continue;
		if (!read_call(table, &record, 0, &call))
			return false;
		checked++;
	}
	return true;
}

static bool find_record(const struct go_table *table, uint64_t link_addr, struct record *out)
{
	size_t low = 0, high = table->function_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (link_addr_of(table, start_of(table, middle)) <= link_addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && read_record(table, low - 1, out) &&
	       link_addr - link_addr_of(table, out->start) < out->end - out->start;
}

static struct go_frame position_at(const struct go_table *table, const struct record *record,
				   uint64_t offset)
{
	int32_t file = value_at(table, record->file_table, offset);
	int32_t line = value_at(table, record->line_table, offset);
	struct go_frame frame = { record->name, NULL, 0, record->start_line };

	if (file < 0 || line < 0)
		return frame;
	frame.file = bytes_string(
		table->files, word_at(table, table->units,
				      (uint64_t)record->first_file + (uint32_t)file, UINT32_MAX));
	frame.line = frame.file ? (uint32_t)line : 0;
	return frame;
}

size_t go_frames_at(const struct go_table *table, uint64_t link_addr,
		    struct go_frame out[GO_MOST_FRAMES])
{
	struct inlined_call call;
	struct record record;
	uint64_t offset;

	if (!find_record(table, link_addr, &record))
		return 0;
	offset = link_addr - link_addr_of(table, record.start);
	for (size_t count = 0; count < GO_MOST_FRAMES; offset = call.call_offset) {
		int32_t index = value_at(table, record.inline_table, offset);
		struct go_frame *frame = &out[count++];

		*frame = position_at(table, &record, offset);
		if (index < 0)
			return out->file ? count : 0;
		if (!read_call(table, &record, (uint32_t)index, &call))
			break;
		frame->function = call.name;
		frame->function_line = call.start_line;
	}
	/* The line is right, but which function it is in is not known. */
	out->function = NULL;
	out->function_line = 0;
	return out->file != NULL;
}
