/* C types as DWARF describes them: what kind of thing, how large, which members, what name. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/dwarf/die.h"

enum type_kind {
	TYPE_OTHER, /* void, a function, or a declaration with no members */
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_RECORD, /* a structure or union */
};

struct c_type {
	enum type_kind kind;
	uint64_t size; /* 0 if unknown */
	bool is_signed;
	bool is_character;
	Dwarf_Die die; /* with no typedef or qualifier; zeroed for void */
	unsigned int dimension; /* how many of an array's have been indexed already */
};

/* The type of a variable or member, or what a function returns or a pointer points to. */
struct c_type c_type_of(Dwarf_Die *die);

/* What a pointer points to, or an array is made of. */
struct c_type c_type_element(struct c_type *type);

struct c_member {
	struct c_type type;
	uint64_t offset; /* in bytes */
	uint64_t bit_offset; /* of a bitfield, from @offset and in the order of memory */
	uint64_t bit_size; /* 0 unless it is a bitfield */
};

/* Called with the name of each member that is not the wanted one. */
typedef void member_visitor(void *context, const char *name);

/* Looks into anonymous structures and unions too. */
bool c_type_member(struct c_type *record, const char *name, bool big_endian, struct c_member *out,
		   member_visitor *visit, void *context);

/* Appends the type of @die as perf spells it, such as "struct file*". */
void c_type_put_name(struct buffer *out, Dwarf_Die *die);
