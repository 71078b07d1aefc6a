#include "formats/ctype/types.h"

#include <inttypes.h>

#include "formats/base/text.h"
#include "formats/ctype/type_reader.h"

#define MOST_DERIVATIONS 32
#define MOST_ALTERNATIVES 4
/* Anonymous members that refer to each other could otherwise take exponential time. */
#define MOST_MEMBERS_VISITED 100000

static struct type_entry entry_at(struct type_ref ref)
{
	return ref.reader ? ref.reader->entry(ref) : (struct type_entry){ FORM_VOID };
}

static bool points_to_user(struct type_entry pointer)
{
	struct type_entry entry = pointer;

	for (int depth = 0; !entry.marks_user && depth < MOST_DERIVATIONS; depth++) {
		entry = entry_at(entry.next);
		if (entry.form != FORM_QUALIFIER)
			return false;
	}
	return entry.marks_user;
}

static enum type_kind kind_of(const struct type_entry *entry)
{
	switch (entry->form) {
	case FORM_VOID:
		return TYPE_VOID;
	case FORM_INTEGER:
	case FORM_ENUM:
		return TYPE_INTEGER;
	case FORM_FLOAT:
		return TYPE_FLOAT;
	case FORM_POINTER:
		return TYPE_POINTER;
	case FORM_ARRAY:
		return TYPE_ARRAY;
	case FORM_STRUCT:
	case FORM_UNION:
		return entry->is_incomplete ? TYPE_INCOMPLETE : TYPE_RECORD;
	default:
		return TYPE_OTHER;
	}
}

static struct c_type type_at(struct type_ref ref, int depth)
{
	struct c_type type = { .declared = ref, .bare = ref };
	struct type_entry entry = entry_at(ref);

	while (entry.form == FORM_TYPEDEF || entry.form == FORM_QUALIFIER) {
		if (depth++ > MOST_DERIVATIONS)
			return (struct c_type){ TYPE_OTHER, .declared = ref };
		type.bare = entry.next;
		entry = entry_at(type.bare);
	}
	type.kind = kind_of(&entry);
	type.form = entry.form;
	type.name = entry.name;
	type.size = entry.size;
	type.is_signed = entry.is_signed;
	type.is_character = entry.is_character;
	type.points_to_user = type.kind == TYPE_POINTER && points_to_user(entry);
	if (type.kind == TYPE_ARRAY)
		type.size *= depth > MOST_DERIVATIONS ? 0 : type_at(entry.next, depth + 1).size;
	return type;
}

struct c_type c_type_at(struct type_ref ref)
{
	return type_at(ref, 0);
}

struct c_type c_type_of(Dwarf_Die *die)
{
	return c_type_at(dwarf_type_of(die));
}

struct c_type c_type_element(const struct c_type *type)
{
	return type->target ? *type->target : c_type_at(entry_at(type->bare).next);
}

struct member_search {
	const char *name;
	bool big_endian;
	member_visitor *visit;
	void *context;
	size_t visited;
};

static bool next_member(struct member_search *search, const struct c_type *record,
			struct member_cursor *cursor)
{
	return search->visited++ < MOST_MEMBERS_VISITED &&
	       record->bare.reader->next_member(record->bare, search->big_endian, cursor);
}

static bool find_member(struct member_search *search, const struct c_type *record,
			struct c_member *out, int depth)
{
	if (record->kind != TYPE_RECORD || depth > MOST_DERIVATIONS)
		return false;
	for (struct member_cursor member = { 0 }; next_member(search, record, &member);) {
		if (member.name && !text_equal(member.name, search->name)) {
			search->visit(search->context, member.name);
			continue;
		}
		member.place.type = c_type_at(member.type);
		if (member.name) {
			*out = member.place;
			return true;
		}
		if (find_member(search, &member.place.type, out, depth + 1)) {
			out->offset += member.place.offset;
			return true;
		}
	}
	return false;
}

bool c_type_member(const struct c_type *record, const char *name, bool big_endian,
		   struct c_member *out, member_visitor *visit, void *context)
{
	struct member_search search = { name, big_endian, visit, context };

	return find_member(&search, record, out, 0);
}

/* The named members that hold a byte. */
struct holders {
	size_t count;
	const char *names[MOST_ALTERNATIVES];
	struct c_type type; /* of the first */
	uint64_t rest; /* the byte's offset in it */
};

static bool holds_byte(const struct c_type *record, const struct c_member *member, uint64_t offset)
{
	uint64_t rest = offset - member->offset;

	if (offset < member->offset)
		return false;
	if (member->bit_size)
		return rest >= member->bit_offset / 8 &&
		       rest <= (member->bit_offset + member->bit_size - 1) / 8;
	/* Only a flexible array reaches past the end. */
	return rest < member->type.size ||
	       (member->type.kind == TYPE_ARRAY && !member->type.size && offset >= record->size);
}

static void find_holders(struct member_search *search, const struct c_type *record, uint64_t offset,
			 struct holders *out, int depth)
{
	if (record->kind != TYPE_RECORD || depth > MOST_DERIVATIONS)
		return;
	for (struct member_cursor member = { 0 }; next_member(search, record, &member);) {
		struct c_member *place = &member.place;

		place->type = c_type_at(member.type);
		if (!holds_byte(record, place, offset))
			continue;
		if (!member.name) {
			find_holders(search, &place->type, offset - place->offset, out, depth + 1);
			continue;
		}
		if (!out->count) {
			out->type = place->type;
			out->rest = place->bit_size ? 0 : offset - place->offset;
		}
		if (out->count++ < MOST_ALTERNATIVES)
			out->names[out->count - 1] = member.name;
	}
}

static void put_alternatives(struct buffer *out, const struct holders *holders)
{
	for (size_t i = 0; i < holders->count && i < MOST_ALTERNATIVES; i++)
		buffer_printf(out, "%s%s", i ? "|" : ".{", holders->names[i]);
	buffer_puts(out, holders->count > MOST_ALTERNATIVES ? "|...}" : "}");
}

uint64_t c_type_put_path(struct buffer *out, const struct c_type *type, uint64_t offset,
			 bool big_endian)
{
	struct member_search search = { .big_endian = big_endian };
	struct c_type inner = *type;

	for (int depth = 0; depth < MOST_DERIVATIONS; depth++) {
		struct holders holders = { 0 };

		if (inner.kind == TYPE_ARRAY) {
			inner = c_type_element(&inner);
			if (!inner.size)
				break;
			buffer_printf(out, "[%" PRIu64 "]", offset / inner.size);
			offset %= inner.size;
			continue;
		}
		find_holders(&search, &inner, offset, &holders, 0);
		if (!holders.count)
			break;
		offset = holders.rest;
		if (holders.count > 1) {
			put_alternatives(out, &holders);
			break;
		}
		buffer_printf(out, ".%s", holders.names[0]);
		inner = holders.type;
	}
	return offset;
}

static bool is_plain_at(struct member_search *search, struct c_type type, uint64_t offset,
			int depth)
{
	if (depth > MOST_DERIVATIONS)
		return false;
	if (type.kind == TYPE_ARRAY)
		return is_plain_at(search, c_type_element(&type), offset, depth + 1);
	if (type.kind != TYPE_RECORD)
		return c_type_is_scalar(&type) && type.size && offset % type.size == 0;
	for (struct member_cursor member = { 0 }; next_member(search, &type, &member);) {
		if (!member.place.bit_size && !is_plain_at(search, c_type_at(member.type),
							   offset + member.place.offset, depth + 1))
			return false;
	}
	return search->visited <= MOST_MEMBERS_VISITED;
}

bool c_type_is_plain(const struct c_type *type)
{
	return is_plain_at(&(struct member_search){ 0 }, *type, 0, 0);
}

struct pp_error *c_type_parameters(const struct c_type *function, c_parameters *out)
{
	struct member_search search = { 0 };

	for (struct member_cursor member = { 0 };
	     function->form == FORM_FUNCTION && next_member(&search, function, &member);)
		TRY(vector_push(out, (struct c_parameter){ member.name, c_type_at(member.type) }));
	return NULL;
}

static void put_type_name(struct buffer *out, struct type_ref ref, bool is_row, int depth)
{
	static const char *const keywords[FORM_UNKNOWN + 1] = {
		[FORM_STRUCT] = "struct", [FORM_UNION] = "union", [FORM_ENUM] = "enum"
	};
	struct type_entry entry = entry_at(ref);

	if (depth > MOST_DERIVATIONS || entry.form == FORM_VOID)
		buffer_puts(out, "void");
	else if (keywords[entry.form])
		buffer_printf(out, "%s %s", keywords[entry.form], entry.name ?: "(anonymous)");
	else if (entry.form == FORM_FUNCTION)
		buffer_puts(out, "(function_type)");
	else if (entry.name)
		buffer_puts(out, entry.name);
	else
		put_type_name(out, entry.next, entry.form == FORM_ARRAY, depth + 1);
	if (entry.form == FORM_POINTER)
		buffer_puts(out, points_to_user(entry) ? " __user*" : "*");
	if (entry.form != FORM_ARRAY)
		return;
	if (entry.size && !is_row && entry_at(entry.next).form != FORM_ARRAY)
		buffer_printf(out, "[%" PRIu64 "]", entry.size);
	else
		buffer_puts(out, "[]");
}

void c_type_put_name(struct buffer *out, const struct c_type *type)
{
	put_type_name(out, type->declared, false, 0);
}
