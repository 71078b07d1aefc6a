/* Where a variable is at one address, in the terms that a kprobe can fetch. */
#pragma once

#include "analyzer/probe/sites/points.h"
#include "formats/kernel/kprobe_syntax.h"

#define MOST_PIECES 16

/* Start from @base, or 0; for each offset, add it and load a word; then add @number. */
struct operand {
	const char *base; /* such as "%di" */
	bool is_link_addr; /* with no @base: the first number added is an address in the image */
	size_t load_count;
	uint64_t offsets[KPROBE_MOST_LOADS];
	uint64_t number;
};

static inline bool operand_is_constant(const struct operand *operand)
{
	return !operand->base && !operand->is_link_addr && !operand->load_count;
}

/* Makes @operand the word that it pointed to. False if a kprobe has too few steps. */
bool operand_load(struct operand *operand);

struct piece {
	enum {
		PIECE_MISSING,
		PIECE_VALUE, /* @operand is the value */
		PIECE_MEMORY, /* @operand is its address */
	} kind;
	uint64_t size; /* 0 for all of the variable */
	struct operand operand;
	const char *why; /* it is missing; completes "it …" */
};

struct location {
	struct piece pieces[MOST_PIECES]; /* in the order of memory */
	size_t count; /* at least 1 */
	bool awaits_prologue; /* it is missing only because its slot is not filled yet */
};

bool location_is_missing(const struct location *location);

/* A place in the code, as far as variables care. */
struct viewpoint {
	struct probe_image *image;
	uint64_t addr;
	Dwarf_Die function; /* the copy with a symbol around @addr */
	bool is_function_entry; /* no argument register has been changed yet */
	bool is_scope_entry; /* the same, or the start of an inlined copy */
};

struct viewpoint point_viewpoint(const struct probe_point *point);

must_check struct pp_error *location_find(struct viewpoint *view, Dwarf_Die *variable,
					  struct location *out);

typedef VECTOR(uint64_t) link_addrs;

/* Appends the addresses at which @variable gets a new place. */
must_check struct pp_error *location_changes(Dwarf_Die *variable, link_addrs *out);
