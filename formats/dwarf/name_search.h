/*
 * Narrows a search by name to the units that may mention it. Looking for the name's string offset
 * in the raw bytes is quicker than visiting even the top-level DIEs: with it, `probe -D vfs_read`
 * on Debian's 6.1 vmlinux takes 0.08 s of CPU, and without it 0.33 s.
 */
#pragma once

#include "formats/dwarf/dwarf_file.h"

typedef VECTOR(uint64_t) unit_offsets;

/* Appends the header offsets of those units, in order; of all units if @name is NULL. */
must_check struct pp_error *dwarf_units_naming(const struct dwarf_file *file, const char *name,
					       unit_offsets *out);

/* Whether a unit may copy a function that only another names, as after dwz or LTO. */
bool dwarf_has_foreign_origins(const struct dwarf_file *file);
