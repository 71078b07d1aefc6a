/* Finds and parses entries. call_frame_program.c runs them. */
#include <dwarf.h>

#include "formats/dwarf/dwarf_numbers.h"
#include "formats/unwind/call_frame_entry.h"

/* A CIE is parsed again for each FDE that uses it, so a huge one would make lookups slow. */
#define MAX_COMMON_SIZE 1024

struct indexed_entry {
	uint64_t start, offset;
};

/* The header that CIEs and FDEs share. */
struct record {
	struct cursor body;
	bool is_common;
	uint64_t common_offset, next_offset;
};

static bool read_record(const struct call_frames *frames, uint64_t offset, struct record *out)
{
	struct cursor cursor = cursor_over(bytes_from(frames->section, offset), frames->big_endian);
	uint64_t id, id_offset;
	uint8_t offset_size;
	bool is_wide;

	out->body = cursor_dwarf_unit(&cursor, &offset_size);
	out->next_offset = frames->section.size - cursor.left;
	id_offset = out->next_offset - out->body.left;
	is_wide = offset_size == 8 && !frames->is_eh_frame;
	id = cursor_uint(&out->body, is_wide ? 8 : 4);
	out->is_common = frames->is_eh_frame ? !id : id == (is_wide ? UINT64_MAX : UINT32_MAX);
	out->common_offset = frames->is_eh_frame ? id_offset - id : id;
	return !cursor.overrun;
}

uint64_t call_frame_read_encoded(struct cursor *cursor, uint8_t encoding, uint8_t address_size)
{
	unsigned int form = encoding & 7, size = form ? 1U << (form - 1) : address_size;
	bool is_signed = encoding & DW_EH_PE_signed;
	uint64_t value;

	if (form == DW_EH_PE_uleb128)
		return is_signed ? (uint64_t)cursor_sleb128(cursor) : cursor_uleb128(cursor);
	if (form > DW_EH_PE_udata8) {
		cursor->overrun = true;
		return 0;
	}
	value = cursor_uint(cursor, size);
	return is_signed ? (uint64_t)sign_extend(value, 8 * size) : value;
}

uint64_t call_frame_pointer(const struct call_frames *frames, struct cursor *cursor,
			    uint8_t encoding, uint8_t address_size)
{
	uint64_t place = frames->link_addr + (uint64_t)(cursor->at - frames->section.data);
	uint64_t value = call_frame_read_encoded(cursor, encoding, address_size);

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		value += value ? place : 0;
	else if (encoding & 0xf0)
		cursor->overrun = true;
	return address_size == 4 ? (uint32_t)value : value;
}

static bool read_augmentation(struct cursor *body, const char *letters,
			      struct call_frame_entry *out)
{
	struct cursor data = { 0 };

	out->has_augmentation_data = *letters == 'z';
	if (out->has_augmentation_data)
		data = cursor_over(cursor_bytes(body, cursor_uleb128(body)), body->big_endian);
	for (letters += out->has_augmentation_data; *letters; letters++) {
		if (*letters == 'R')
			out->pointer_encoding = cursor_u8(&data);
		else if (*letters == 'P')
			call_frame_read_encoded(&data, cursor_u8(&data), out->address_size);
		else if (*letters == 'L')
			out->lsda_encoding = cursor_u8(&data);
		else if (*letters == 'S')
			out->is_signal = true;
		else if (*letters != 'B' && *letters != 'G') /* arm64's second key, and tagging */
			return false;
	}
	return !data.overrun;
}

static bool read_common(const struct call_frames *frames, uint64_t offset,
			struct call_frame_entry *out)
{
	struct record record;
	struct cursor *body = &record.body;
	const char *augmentation;
	uint8_t version;

	if (!read_record(frames, offset, &record) || !record.is_common ||
	    body->left > MAX_COMMON_SIZE)
		return false;
	*out = (struct call_frame_entry){ .address_size = frames->word_size,
					  .lsda_encoding = DW_EH_PE_omit };
	version = cursor_u8(body);
	if (!body->left || !body->at)
		return false;
	augmentation = cursor_string(body);
	if (version == 4) {
		out->address_size = cursor_u8(body);
		if (cursor_u8(body) || (out->address_size != 4 && out->address_size != 8))
			return false;
	} else if (version != 1 && version != 3) {
		return false;
	}
	out->code_factor = cursor_uleb128(body);
	out->data_factor = (uint64_t)cursor_sleb128(body);
	out->return_column = version == 1 ? cursor_u8(body) : cursor_uleb128(body);
	if (!read_augmentation(body, augmentation, out))
		return false;
	out->initial_program = cursor_rest(body);
	return !body->overrun;
}

static bool read_entry(const struct call_frames *frames, struct record *record,
		       struct call_frame_entry *out)
{
	struct cursor *body = &record->body;

	if (body->overrun || record->is_common || !read_common(frames, record->common_offset, out))
		return false;
	out->start = call_frame_pointer(frames, body, out->pointer_encoding, out->address_size);
	out->size = call_frame_read_encoded(body, out->pointer_encoding, out->address_size);
	if (out->has_augmentation_data)
		out->augmentation_data = cursor_bytes(body, cursor_uleb128(body));
	out->program = cursor_rest(body);
	return !body->overrun;
}

/* Every linker writes pairs of 32-bit offsets from the header; any other form is not used. */
static bool adopt_search_table(struct call_frames *frames, struct bytes header, uint64_t link_addr)
{
	struct cursor cursor = cursor_over(header, frames->big_endian);
	uint8_t version = cursor_u8(&cursor), pointer_encoding = cursor_u8(&cursor);
	uint8_t count_encoding = cursor_u8(&cursor), table_encoding = cursor_u8(&cursor);

	if (version != 1 || count_encoding != DW_EH_PE_udata4 ||
	    table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return false;
	call_frame_read_encoded(&cursor, pointer_encoding, frames->word_size);
	frames->search_table = cursor_bytes(&cursor, 8 * (uint64_t)cursor_u32(&cursor));
	frames->search_base = link_addr;
	return frames->search_table.size;
}

static int compare_indexed(const void *left, const void *right)
{
	const struct indexed_entry *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->offset, b->offset);
}

struct pp_error *call_frames_open(struct call_frames *frames, struct bytes header,
				  uint64_t header_link_addr)
{
	struct call_frame_entry entry;
	struct record record;

	if (adopt_search_table(frames, header, header_link_addr))
		return NULL;
	for (uint64_t at = 0; read_record(frames, at, &record); at = record.next_offset) {
		if (read_entry(frames, &record, &entry) && entry.size &&
		    !dwarf_addr_is_discarded(entry.start))
			TRY(vector_push(&frames->index, (struct indexed_entry){ entry.start, at }));
	}
	vector_sort(&frames->index, compare_indexed);
	return NULL;
}

void call_frames_close(struct call_frames *frames)
{
	vector_deinit(&frames->index);
}

static uint64_t search_table_field(const struct call_frames *frames, size_t row, size_t column)
{
	uint32_t field =
		load_u32(frames->search_table.data + 8 * row + 4 * column, frames->big_endian);
	uint64_t addr = frames->search_base + (uint64_t)sign_extend(field, 32);

	return frames->word_size == 4 ? (uint32_t)addr : addr;
}

static size_t count_starting_up_to(const struct call_frames *frames, uint64_t link_addr)
{
	size_t low = 0, high = frames->search_table.size / 8;

	if (!high)
		return vector_count_at_most(&frames->index, start, link_addr);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (search_table_field(frames, middle, 0) <= link_addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Of the last entry that starts at or below @link_addr; past the end if there is none. */
static uint64_t nearest_offset(const struct call_frames *frames, uint64_t link_addr)
{
	size_t below = count_starting_up_to(frames, link_addr);

	if (!below)
		return UINT64_MAX;
	return frames->search_table.size ?
		       search_table_field(frames, below - 1, 1) - frames->link_addr :
		       frames->index.items[below - 1].offset;
}

uint64_t call_frames_next_start(const struct call_frames *frames, uint64_t link_addr)
{
	size_t next = count_starting_up_to(frames, link_addr);

	if (next < frames->search_table.size / 8)
		return search_table_field(frames, next, 0);
	return next < frames->index.count ? frames->index.items[next].start : UINT64_MAX;
}

static bool find_entry(const struct call_frames *frames, uint64_t link_addr,
		       struct call_frame_entry *out)
{
	struct record record;

	return read_record(frames, nearest_offset(frames, link_addr), &record) &&
	       read_entry(frames, &record, out) && link_addr - out->start < out->size;
}

bool call_frames_find(const struct call_frames *frames, uint64_t link_addr, struct frame_rule *out)
{
	struct call_frame_entry entry;

	return find_entry(frames, link_addr, &entry) &&
	       call_frame_run(frames, &entry, link_addr, out);
}

bool call_frames_find_lsda(const struct call_frames *frames, uint64_t link_addr, uint64_t *start,
			   uint64_t *lsda)
{
	struct call_frame_entry entry;
	struct cursor data;

	if (!find_entry(frames, link_addr, &entry) || !entry.augmentation_data.size)
		return false;
	data = cursor_over(entry.augmentation_data, frames->big_endian);
	*start = entry.start;
	*lsda = call_frame_pointer(frames, &data, entry.lsda_encoding, entry.address_size);
	return *lsda && !data.overrun;
}
