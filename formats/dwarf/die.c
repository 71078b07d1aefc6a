#include "formats/dwarf/die.h"

#include "formats/dwarf/dwarf_numbers.h"

const char *die_string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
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
