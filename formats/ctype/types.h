/*
 * C types, whether DWARF or BTF describes them: what kind of thing, how large, which members, what
 * name. catalog.h finds them by name.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"
#include "formats/dwarf/die.h"

/* A place in debug information. A zeroed one is void. */
struct type_ref {
	const struct type_reader *reader;
	Dwarf_Die die;
	const struct btf_types *btf;
	uint32_t number; /* a BTF id; in DWARF, how many dimensions of an array are behind */
};

/* How a type or a name is declared. */
enum type_form {
	FORM_VOID,
	FORM_INTEGER,
	FORM_FLOAT,
	FORM_ENUM,
	FORM_POINTER,
	FORM_ARRAY,
	FORM_STRUCT,
	FORM_UNION,
	FORM_TYPEDEF,
	FORM_QUALIFIER,
	FORM_FUNCTION,
	FORM_ENUMERATOR,
	FORM_UNKNOWN,
};

enum type_kind {
	TYPE_VOID,
	TYPE_OTHER, /* a function, or what cannot be read */
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_RECORD, /* a structure or union */
	TYPE_INCOMPLETE, /* one that is only declared */
};

/* A zeroed one is void. */
struct c_type {
	enum type_kind kind;
	enum type_form form; /* behind typedefs and qualifiers, like @name and @bare */
	const char *name; /* or NULL */
	uint64_t size; /* 0 if unknown */
	bool is_signed;
	bool is_character;
	bool points_to_user; /* it is marked __user, which few compilers record */
	struct type_ref declared, bare;
	const struct c_type *target; /* of a pointer that only a cast spells; else NULL */
};

struct c_type c_type_at(struct type_ref ref);

/* The type of a variable or member, or what a function returns. */
struct c_type c_type_of(Dwarf_Die *die);

/* What a pointer points to, an array is made of, or a function returns. */
struct c_type c_type_element(const struct c_type *type);

static inline bool c_type_is_scalar(const struct c_type *type)
{
	return type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER;
}

struct c_member {
	struct c_type type;
	uint64_t offset; /* in bytes */
	uint64_t bit_offset; /* of a bitfield, from @offset and in the order of memory */
	uint64_t bit_size; /* 0 unless it is a bitfield */
};

/* Called with the name of each member that is not the wanted one. */
typedef void member_visitor(void *context, const char *name);

/* Looks into anonymous structures and unions too. */
bool c_type_member(const struct c_type *record, const char *name, bool big_endian,
		   struct c_member *out, member_visitor *visit, void *context);

/*
 * Appends the way to the byte at @offset, as in ".queue[2].lock", and returns what is left of
 * @offset. Where members overlap, it ends with them all, as in ".{next|count}".
 */
uint64_t c_type_put_path(struct buffer *out, const struct c_type *type, uint64_t offset,
			 bool big_endian);

/* Whether it is made only of integers and pointers, each at a multiple of its size. */
bool c_type_is_plain(const struct c_type *type);

struct c_parameter {
	const char *name; /* or NULL */
	struct c_type type; /* void for the ... of a variadic function */
};

typedef VECTOR(struct c_parameter) c_parameters;

/* Appends those of a function that a catalog gave. */
must_check struct pp_error *c_type_parameters(const struct c_type *function, c_parameters *out);

/* Appends @type as perf spells it, such as "struct file*". */
void c_type_put_name(struct buffer *out, const struct c_type *type);
