/* How a kernel lists the places in its code that it patches, or expects to fault. */
#pragma once

#include "formats/base/compiler.h"

enum site_kind {
	SITE_FTRACE,
	SITE_JUMP_LABEL, /* the target is where it jumps when it does */
	SITE_STATIC_CALL,
	SITE_ALTERNATIVE, /* the target is the replacement */
	SITE_PARAVIRT,
	SITE_RETPOLINE,
	SITE_RETURN_THUNK,
	SITE_SMP, /* differs on a machine with one CPU */
	SITE_ENDBR, /* sealed if nothing calls it indirectly */
	SITE_BARRIER, /* a barrier or flush that depends on the CPU */
	SITE_CONSTANT, /* an operand that is filled in at boot */
	SITE_EXCEPTION, /* may fault; the target is the fixup */
	SITE_BUG,
	SITE_KIND_COUNT,
};

/* The kinds before this are patched. */
#define SITE_PATCHED_KINDS SITE_EXCEPTION

enum site_encoding {
	FIELD_ABSENT,
	FIELD_POINTER, /* a word */
	FIELD_RELATIVE, /* an offset from the field */
	FIELD_FROM_ENTRY, /* an offset from the start of the entry */
	FIELD_LENGTH, /* for an end: how many bytes lie before it */
};

struct site_field {
	enum site_encoding encoding;
	uint8_t offset, width;
};

/* clang-format off */
#define SITE_POINTER(offset, width) { FIELD_POINTER, offset, width }
#define SITE_RELATIVE(offset) { FIELD_RELATIVE, offset, 4 }
#define SITE_LENGTH(offset) { FIELD_LENGTH, offset, 1 }
/* clang-format on */

struct site_layout {
	uint8_t entry_size;
	struct site_field start, end, target, target_end;
	uint8_t least_size; /* of the last entry, if that may lack its padding */
};

#define MOST_SITE_LAYOUTS 8

/*
 * An entry's layout changes between releases, and no file says which it has. The first of
 * @layouts under which the entries lead to code is taken, so they go from small to large. Where an
 * entry's other fields lead to code too, the one that reads most like such a table is.
 */
struct site_format {
	enum site_kind kind;
	const char *section; /* a glob */
	const char *start_symbol, *stop_symbol; /* where it was merged into another; or NULL */
	struct site_layout layouts[MOST_SITE_LAYOUTS];
};
