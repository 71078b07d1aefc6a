/* The units of a .dwo file, or of a .dwp package of many, each with its share of the sections. */
#pragma once

#include "formats/dwarf/abbreviations.h"
#include "formats/dwarf/dwarf_file.h"

struct split_unit {
	struct unit_header header; /* with its id, in any version */
	bool is_of_types;
	struct bytes sections[DEBUG_SECTION_COUNT]; /* the abbreviations start with its own */
};

struct split_file {
	VECTOR(struct split_unit) units;
	VECTOR(struct blob) inflated;
};

bool elf_file_is_split_dwarf(const struct elf_file *elf);

/* @out points into @elf. Units after any damage are left out. Free @out either way. */
must_check struct pp_error *split_file_read(struct elf_file *elf, struct split_file *out);
void split_file_deinit(struct split_file *file);
