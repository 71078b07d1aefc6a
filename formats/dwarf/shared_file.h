/*
 * The file into which dwz moves what several programs share. .gnu_debugaltlink names it, or in
 * DWARF 5 .debug_sup, which calls it the supplementary file.
 */
#pragma once

#include "formats/dwarf/dwarf_file.h"

struct shared_link {
	const char *path; /* or NULL, if the link is damaged */
	struct build_id id;
};

/* False if @elf needs no such file. */
bool dwarf_shared_link(const struct elf_file *elf, struct shared_link *out);

/* What a link to @elf holds: the checksum of a supplementary file, and otherwise its build id. */
struct build_id dwarf_id_of_shared(const struct elf_file *elf);

/* libdw follows DWARF 5's references to the wrong file, so they are respelled in GNU's form. */
must_check struct pp_error *dwarf_respell_shared_references(struct dwarf_file *file);
