/* Short ways to ask libdw about a DIE. Attributes are also looked for in what it is a copy of. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "formats/base/compiler.h"

/* Scopes and types nest no deeper than this in any real program. */
#define DIE_MOST_DEPTH 256

/* Goes to the next child of @parent. @child starts zeroed. */
static inline bool die_next_child(Dwarf_Die *parent, Dwarf_Die *child)
{
	return (child->addr ? dwarf_siblingof(child, child) : dwarf_child(parent, child)) == 0;
}

/*
 * The same for a walk that also descends, all of whose levels share *@furthest, NULL at first. A
 * damaged sibling link may lead among a DIE's own children, which would double the work a level.
 */
static inline bool die_next_unvisited(Dwarf_Die *parent, Dwarf_Die *child, const void **furthest)
{
	if (!die_next_child(parent, child) || (uintptr_t)child->addr <= (uintptr_t)*furthest)
		return false;
	*furthest = child->addr;
	return true;
}

/* Each gives NULL, false or @fallback if the attribute is absent. */
const char *die_string(Dwarf_Die *die, unsigned int attribute);
uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t fallback);
bool die_reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *out);

static inline const char *die_name(Dwarf_Die *die)
{
	return die_string(die, DW_AT_name);
}

/* Starts zeroed. */
struct die_range {
	Dwarf_Addr start, end;
	Dwarf_Addr base;
	ptrdiff_t position;
};

/* Goes to the next range of @die's code, leaving out discarded ones. It may be empty. */
bool die_next_range(Dwarf_Die *die, struct die_range *range);

static inline bool die_has_code(Dwarf_Die *die)
{
	return die_next_range(die, &(struct die_range){ 0 });
}

bool die_covers(Dwarf_Die *die, uint64_t link_addr);

/* Whether zeros have replaced some DIEs of the unit of @root, which would hide the later ones. */
bool die_unit_has_hole(Dwarf_Die *root, size_t info_size);
