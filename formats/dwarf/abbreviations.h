/* A unit's header and abbreviations as they are stored, for the code that rewrites units for libdw.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/dwarf/dwarf_numbers.h"

struct unit_header {
	struct bytes whole, dies;
	uint8_t offset_size, address_size, type; /* DW_UT_*; before DWARF 5, DW_UT_compile */
	uint16_t version;
	uint64_t
		abbreviations; /* their offset, which is stored at @abbreviations_field of @whole */
	size_t abbreviations_field;
	uint64_t id; /* a split unit's, from DWARF 5 on */
};

/* Steps over the next unit. @is_of_types: the section is .debug_types. False if it is damaged. */
bool unit_header_next(struct cursor *section, bool is_of_types, struct unit_header *out);

struct attribute_spec {
	uint64_t name, form;
	int64_t constant; /* of DW_FORM_implicit_const */
};

struct abbreviation {
	uint64_t code, tag;
	bool has_children;
	struct bytes specs;
};

/* False at the end of the table, and where it is damaged. */
bool abbreviation_next(struct cursor *table, struct abbreviation *out);
bool attribute_spec_next(struct cursor *specs, struct attribute_spec *out);

/* An abbreviation is put as its start, its specs and a zeroed spec. A table ends with a zero. */
void abbreviation_put_start(struct buffer *out, const struct abbreviation *abbreviation);
void attribute_spec_put(struct buffer *out, struct attribute_spec spec);

/* Steps over a value, and returns it if it is a number. An unknown form overruns. */
uint64_t form_read(struct cursor *die, uint64_t form, const struct unit_header *unit);
