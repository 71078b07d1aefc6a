#include "formats/dwarf/split_rewrite.h"

#include <dwarf.h>

#define ID_SIZE 8
/* An attribute that no longer holds is renamed to one that nothing reads. */
#define UNREAD_ATTRIBUTE (ATTRIBUTE_OF_SKELETON + 1)
/* A location list's entry grows when its two indexes become addresses. */
#define MOST_LIST_GROWTH 16

/* The kinds of entry in a location list of GNU's split DWARF 4. */
enum {
	LIST_END,
	LIST_BASE,
	LIST_START_END,
	LIST_START_LENGTH
};

/* Where a unit's share of each section went. The units of its types use the same. */
struct placement {
	uint64_t at[DEBUG_SECTION_COUNT];
};

struct rewriting {
	struct split_rewriter *rewriter;
	const struct split_unit *unit;
	const struct unit_header *header;
	const struct skeleton *skeleton; /* or NULL */
	struct placement *placement;
	bool big_endian;
	size_t list_room;
	struct hash_table abbreviations; /* by code */
	struct arena arena;
};

static void rewriting_deinit(struct rewriting *self)
{
	hash_table_deinit(&self->abbreviations);
	arena_deinit(&self->arena);
}

static struct buffer *tail_of(const struct rewriting *self, enum dwarf_section section)
{
	return &self->rewriter->tails->of[section];
}

static uint64_t end_of(const struct rewriting *self, enum dwarf_section section)
{
	return self->rewriter->file->sections[section].size + tail_of(self, section)->size;
}

static size_t length_size(const struct unit_header *header)
{
	return header->offset_size == 8 ? 12 : 4;
}

static void put_strings(struct rewriting *self)
{
	struct split_rewriter *rewriter = self->rewriter;
	struct cursor offsets =
		cursor_over(self->unit->sections[DEBUG_STR_OFFSETS], self->big_endian);
	struct bytes strings = self->unit->sections[DEBUG_STR];
	size_t width = self->header->offset_size;

	if (!rewriter->has_strings) {
		rewriter->has_strings = true;
		rewriter->strings = end_of(self, DEBUG_STR);
		buffer_put(tail_of(self, DEBUG_STR), strings.data, strings.size);
		buffer_putc(tail_of(self, DEBUG_STR), 0);
	}
	if (self->header->version == 5)
		cursor_take(&offsets, length_size(self->header) + 4, 1);
	while (offsets.left >= width)
		buffer_put_uint(tail_of(self, DEBUG_STR_OFFSETS), width, self->big_endian,
				rewriter->strings + cursor_uint(&offsets, width));
}

static void put_constant(struct buffer *out, uint64_t name, uint64_t value)
{
	attribute_spec_put(out,
			   (struct attribute_spec){ name, DW_FORM_implicit_const, (int64_t)value });
}

static void put_root_specs(const struct rewriting *self, struct buffer *out, bool is_of_types)
{
	const uint64_t *at = self->placement->at;
	uint64_t list_header = length_size(self->header) + 8;

	put_constant(out, DW_AT_str_offsets_base, at[DEBUG_STR_OFFSETS]);
	if (is_of_types || !self->skeleton)
		return;
	/* These take the room that the id had. */
	attribute_spec_put(out, (struct attribute_spec){ DW_AT_low_pc, DW_FORM_addr });
	if (self->header->address_size < ID_SIZE)
		attribute_spec_put(out, (struct attribute_spec){ UNREAD_ATTRIBUTE, DW_FORM_data4 });
	put_constant(out, ATTRIBUTE_OF_SKELETON, self->skeleton->root_offset);
	put_constant(out, DW_AT_addr_base, self->skeleton->addr_base);
	if (self->header->version < 5)
		return;
	put_constant(out, DW_AT_loclists_base, at[DEBUG_LOCLISTS] + list_header);
	/* gcc before 11 keeps the lists of ranges in the program. */
	put_constant(out, DW_AT_rnglists_base,
		     self->unit->sections[DEBUG_RNGLISTS].size ? at[DEBUG_RNGLISTS] + list_header :
								 self->skeleton->ranges_base);
}

static bool is_id(const struct rewriting *self, const struct attribute_spec *spec)
{
	return self->header->version < 5 && spec->name == DW_AT_GNU_dwo_id &&
	       spec->form == DW_FORM_data8;
}

static void put_abbreviation(const struct rewriting *self, const struct abbreviation *abbreviation)
{
	struct buffer *out = tail_of(self, DEBUG_ABBREV);
	struct cursor specs = cursor_over(abbreviation->specs, false);
	bool is_root = abbreviation->tag == DW_TAG_compile_unit;
	struct attribute_spec spec;

	abbreviation_put_start(out, abbreviation);
	if (is_root || abbreviation->tag == DW_TAG_type_unit)
		put_root_specs(self, out, !is_root);
	while (attribute_spec_next(&specs, &spec)) {
		if (spec.name == DW_AT_stmt_list || spec.name == DW_AT_dwo_name ||
		    spec.name == DW_AT_GNU_dwo_name)
			spec.name = UNREAD_ATTRIBUTE;
		if (!is_root || !is_id(self, &spec))
			attribute_spec_put(out, spec);
	}
	attribute_spec_put(out, (struct attribute_spec){ 0 });
}

static struct pp_error *place_shares(struct rewriting *self)
{
	static const enum dwarf_section lists[] = { DEBUG_RNGLISTS, DEBUG_LOCLISTS };
	struct cursor table = cursor_over(self->unit->sections[DEBUG_ABBREV], false);
	uintptr_t key = (uintptr_t)table.at;
	struct abbreviation abbreviation;

	self->placement = self->skeleton ? NULL : hash_table_get(&self->rewriter->placements, key);
	if (self->placement)
		return NULL;
	self->placement = arena_new(&self->rewriter->arena, struct placement);
	if (!self->placement)
		return error_no_memory();
	for (enum dwarf_section i = 0; i < DEBUG_SECTION_COUNT; i++)
		self->placement->at[i] = end_of(self, i);
	put_strings(self);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		buffer_put(tail_of(self, lists[i]), self->unit->sections[lists[i]].data,
			   self->unit->sections[lists[i]].size);
	while (abbreviation_next(&table, &abbreviation))
		put_abbreviation(self, &abbreviation);
	buffer_putc(tail_of(self, DEBUG_ABBREV), 0);
	return hash_table_put(&self->rewriter->placements, key, self->placement);
}

static struct pp_error *index_abbreviations(struct rewriting *self)
{
	struct cursor table = cursor_over(self->unit->sections[DEBUG_ABBREV], false);
	struct abbreviation abbreviation;

	while (abbreviation_next(&table, &abbreviation)) {
		void *copy = arena_copy(&self->arena, &abbreviation, sizeof(abbreviation));

		TRY(copy ? hash_table_put(&self->abbreviations, abbreviation.code, copy) :
			   error_no_memory());
	}
	return NULL;
}

/* 0, which stands for discarded code, if there is no such entry. */
static uint64_t indexed_address(const struct rewriting *self, struct cursor *list)
{
	struct bytes all = self->rewriter->file->sections[DEBUG_ADDR];
	struct cursor table =
		cursor_over(bytes_from(all, self->skeleton->addr_base), self->big_endian);

	cursor_take(&table, cursor_uleb128(list), self->header->address_size);
	return cursor_uint(&table, self->header->address_size);
}

/* libdw reads GNU's form only in a split unit, so it becomes an ordinary list of DWARF 4. */
static uint64_t convert_location_list(struct rewriting *self, uint64_t offset)
{
	struct cursor list =
		cursor_over(bytes_from(self->unit->sections[DEBUG_LOC], offset), self->big_endian);
	struct buffer *out = tail_of(self, DEBUG_LOC);
	size_t width = self->header->address_size;
	uint64_t new_offset = end_of(self, DEBUG_LOC);

	buffer_put_uint(out, width, self->big_endian, UINT64_MAX);
	buffer_put_uint(out, width, self->big_endian, 0);
	for (uint8_t kind;
	     (kind = cursor_u8(&list)) == LIST_START_END || kind == LIST_START_LENGTH;) {
		uint64_t start = indexed_address(self, &list);
		uint64_t end = kind == LIST_START_END ? indexed_address(self, &list) :
							start + cursor_u32(&list);
		struct bytes expression = cursor_bytes(&list, cursor_u16(&list));
		size_t size = 2 * width + 2 + expression.size;

		if (list.overrun || size > self->list_room)
			break;
		self->list_room -= size;
		if (dwarf_addr_is_discarded(start))
			continue;
		buffer_put_uint(out, width, self->big_endian, start);
		buffer_put_uint(out, width, self->big_endian, end);
		buffer_put_uint(out, 2, self->big_endian, expression.size);
		buffer_put(out, expression.data, expression.size);
	}
	buffer_fill(out, 0, 2 * width);
	return new_offset;
}

static uint64_t moved_offset(struct rewriting *self, uint64_t name, uint64_t offset)
{
	bool is_gnu = self->header->version < 5;

	if (name == DW_AT_ranges && is_gnu)
		return offset + self->skeleton->ranges_base;
	if (name == DW_AT_ranges && self->unit->sections[DEBUG_RNGLISTS].size)
		return offset + self->placement->at[DEBUG_RNGLISTS];
	if (name != DW_AT_location && name != DW_AT_frame_base)
		return offset;
	return is_gnu ? convert_location_list(self, offset) :
			offset + self->placement->at[DEBUG_LOCLISTS];
}

/* @die is over the copy, whose offsets into other sections are corrected in place. */
static void correct_die(struct rewriting *self, const struct abbreviation *abbreviation,
			struct cursor *die)
{
	struct cursor specs = cursor_over(abbreviation->specs, false);
	struct attribute_spec spec;

	while (attribute_spec_next(&specs, &spec)) {
		uint8_t *stored = (uint8_t *)die->at;
		uint64_t value = form_read(die, spec.form, self->header);

		if (die->overrun)
			return;
		if (spec.form == DW_FORM_strp)
			value += self->rewriter->strings;
		else if (spec.form == DW_FORM_sec_offset)
			value = moved_offset(self, spec.name, value);
		else if (spec.form == DW_FORM_ref_addr)
			value = UINT64_MAX; /* another unit, whose new place is not known */
		else
			continue;
		store_uint(stored, self->header->offset_size, self->big_endian, value);
	}
}

/* Puts the header and the root, without the id and with the base address. False if damaged. */
static bool put_root(struct rewriting *self, struct buffer *out, struct cursor *dies)
{
	const struct unit_header *header = self->header;
	const struct abbreviation *root =
		hash_table_get(&self->abbreviations, cursor_uleb128(dies));
	size_t header_size = header->whole.size - header->dies.size;
	struct attribute_spec spec;
	struct cursor specs;

	if (!root || root->tag != DW_TAG_compile_unit)
		return false;
	buffer_put(out, header->whole.data, header_size - (header->version == 5 ? ID_SIZE : 0));
	buffer_put(out, header->dies.data, header->dies.size - dies->left);
	buffer_put_uint(out, header->address_size, self->big_endian, self->skeleton->base_addr);
	buffer_fill(out, 0, ID_SIZE - (size_t)header->address_size);
	for (specs = cursor_over(root->specs, false); attribute_spec_next(&specs, &spec);) {
		struct bytes before = cursor_rest(dies);

		form_read(dies, spec.form, header);
		if (!is_id(self, &spec))
			buffer_put(out, before.data, before.size - dies->left);
	}
	return !dies->overrun;
}

static bool put_code_unit(struct rewriting *self, struct buffer *out)
{
	struct cursor dies = cursor_over(self->header->dies, self->big_endian);
	size_t start = out->size;

	if (!put_root(self, out, &dies))
		return false;
	buffer_put(out, dies.at, dies.left);
	if (out->failed || out->size - start != self->header->whole.size)
		return false;
	dies.at = (const uint8_t *)out->data + out->size - dies.left;
	while (dies.left && !dies.overrun) {
		uint64_t code = cursor_uleb128(&dies);
		const struct abbreviation *abbreviation =
			hash_table_get(&self->abbreviations, code);

		if (code && !abbreviation)
			return false;
		if (code)
			correct_die(self, abbreviation, &dies);
	}
	return !dies.overrun;
}

static void correct_header(const struct rewriting *self, uint8_t *copy)
{
	const struct unit_header *header = self->header;

	if (header->version == 5)
		copy[length_size(header) + 2] = self->skeleton ? DW_UT_compile : DW_UT_type;
	store_uint(copy + header->abbreviations_field, header->offset_size, self->big_endian,
		   self->placement->at[DEBUG_ABBREV]);
}

static struct pp_error *check_tails(const struct rewriting *self)
{
	for (enum dwarf_section i = 0; i < DEBUG_SECTION_COUNT; i++) {
		TRY(buffer_check(tail_of(self, i)));
		if (i != DEBUG_INFO && self->header->offset_size == 4 &&
		    end_of(self, i) > UINT32_MAX)
			return error_new(
				PP_ELIMIT,
				"%s: its split DWARF has more than 4 GiB of strings or lists",
				self->rewriter->file->elf->name);
	}
	return NULL;
}

struct pp_error *split_rewrite(struct split_rewriter *rewriter, const struct split_unit *unit,
			       struct skeleton *skeleton)
{
	cleanup(rewriting_deinit) struct rewriting self = {
		rewriter,
		unit,
		&unit->header,
		skeleton,
		.big_endian = rewriter->file->elf->big_endian,
		.list_room = MOST_LIST_GROWTH * unit->sections[DEBUG_LOC].size,
	};
	enum dwarf_section section =
		!skeleton && unit->header.version < 5 ? DEBUG_TYPES : DEBUG_INFO;
	struct buffer *out = tail_of(&self, section);
	uint64_t offset = end_of(&self, section);
	size_t start = out->size;

	TRY(place_shares(&self));
	if (skeleton)
		TRY(index_abbreviations(&self));
	else
		buffer_put(out, unit->header.whole.data, unit->header.whole.size);
	if (skeleton && !put_code_unit(&self, out))
		out->size = start;
	TRY(check_tails(&self));
	if (out->size == start)
		return NULL;
	correct_header(&self, (uint8_t *)out->data + start);
	if (skeleton)
		skeleton->whole_offset = offset;
	return NULL;
}

void split_rewriter_deinit(struct split_rewriter *rewriter)
{
	hash_table_deinit(&rewriter->placements);
	arena_deinit(&rewriter->arena);
}
