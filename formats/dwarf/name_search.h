/*
 * Narrows a search by name to the units that may mention it. Looking for the name's string offset
 * in the raw bytes is quicker than visiting even the top-level DIEs: without it,
 * `probe -D vfs_read` on Debian's 6.1 vmlinux takes four times as long.
 */
#pragma once

#include "formats/dwarf/dwarf_file.h"

typedef VECTOR(uint64_t) unit_offsets;

/* Appends the header offset of every unit, in order. */
must_check struct pp_error *dwarf_units_all(const struct dwarf_file *file, unit_offsets *out);

/* The same for those that may mention @name; for all if that is NULL. */
must_check struct pp_error *dwarf_units_naming(const struct dwarf_file *file, const char *name,
					       unsigned int threads, unit_offsets *out);

/* Whether a unit may copy a function that only another names, as after dwz or LTO. */
bool dwarf_has_foreign_origins(const struct dwarf_file *file);
