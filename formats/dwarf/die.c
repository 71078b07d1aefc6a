#include "formats/dwarf/die.h"

#include "formats/dwarf/dwarf_numbers.h"

/* A unit is walked to look for a hole only if it has this many zeros in a row. */
#define SUSPECT_ZEROS 24

const char *die_string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute value;
	const char *text = dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));

	return text && *text ? text : NULL;
}

uint64_t die_number(Dwarf_Die *die, unsigned int attribute, uint64_t fallback)
{
	Dwarf_Attribute value;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &value), &number) ? fallback :
											number;
}

bool die_reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *out)
{
	Dwarf_Attribute value;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &value), out) != NULL;
}

bool die_next_range(Dwarf_Die *die, struct die_range *range)
{
	do {
		range->position = dwarf_ranges(die, range->position, &range->base, &range->start,
					       &range->end);
	} while (range->position > 0 &&
		 (dwarf_addr_is_discarded(range->start) || range->end < range->start));
	return range->position > 0;
}

bool die_covers(Dwarf_Die *die, uint64_t link_addr)
{
	for (struct die_range range = { 0 }; die_next_range(die, &range);) {
		if (link_addr >= range.start && link_addr < range.end)
			return true;
	}
	return false;
}

/* Each list of children must end where the next DIE starts. @end is NULL if libdw cannot tell. */
static bool children_are_whole(Dwarf_Die *parent, const uint8_t **end, const void **furthest,
			       int depth)
{
	Dwarf_Die child, next;
	int status = depth < DIE_MOST_DEPTH ? dwarf_child(parent, &child) : 1;

	for (*end = NULL; status == 0; child = next) {
		const uint8_t *child_end;

		if ((uintptr_t)child.addr <= (uintptr_t)*furthest)
			return false;
		*furthest = child.addr;
		if (!children_are_whole(&child, &child_end, furthest, depth + 1))
			return false;
		next.addr = NULL;
		status = dwarf_siblingof(&child, &next);
		if (child_end && child_end != next.addr)
			return false;
		*end = next.addr ? (const uint8_t *)next.addr + 1 : NULL;
	}
	return status > 0;
}

bool die_unit_has_hole(Dwarf_Die *root, size_t info_size)
{
	static const uint8_t zeros[SUSPECT_ZEROS];
	Dwarf_Off offset = dwarf_dieoffset(root), next_unit;
	const uint8_t *end;
	size_t size;

	if (dwarf_nextcu(dwarf_cu_getdwarf(root->cu), offset - dwarf_cuoffset(root), &next_unit,
			 NULL, NULL, NULL, NULL) ||
	    next_unit <= offset || next_unit > info_size)
		return true;
	size = (size_t)(next_unit - offset);
	if (!memmem(root->addr, size, zeros, sizeof(zeros)))
		return false;
	return !children_are_whole(root, &end, &(const void *){ NULL }, 0) ||
	       (end && (const uint8_t *)root->addr + size - end >= SUSPECT_ZEROS);
}
