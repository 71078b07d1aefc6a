/* A copy of an ELF file without the contents of some sections. All headers keep their meaning. */
#pragma once

#include "formats/elf/elf_file.h"

struct elf_reduction {
	/* A section that is not kept becomes NOBITS. */
	bool (*keeps)(const struct elf_file *file, const struct elf_section *section);
	const char *extra_name; /* of a section to add, or NULL */
	struct bytes extra;
};

must_check struct pp_error *elf_reduce(const struct elf_file *file,
				       const struct elf_reduction *reduction, struct blob *out);
