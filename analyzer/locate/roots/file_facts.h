/* What a search needs to know about a candidate file. Each file is examined once. */
#pragma once

#include "analyzer/locate/roots/file_kind.h"
#include "analyzer/locate/roots/root.h"
#include "formats/elf/elf_file.h"
#include "formats/target/arch.h"

struct file_facts {
	const char *problem; /* completes "FILE: …"; if set, nothing below is */
	struct build_id build_id;
	const struct arch *arch;
	bool big_endian;
	bool is_relocatable, looks_like_kernel;
	bool has_code, has_symbols, has_dwarf;
	bool has_every_symbol; /* a module that has lost at most its DWARF */
	bool is_split_dwarf; /* a .dwo or .dwp file */
	bool is_rebuilt; /* from a boot image or a kallsyms, and so second to a real vmlinux */
	const char *module_name, *release; /* from a module's .modinfo, or NULL */
	const char *debuglink; /* or NULL */
	uint32_t debuglink_crc;
	struct elf_file *open; /* kept from the examination, to save expanding it again */
};

/* Sets file->facts. Only a lack of memory is an error. */
must_check struct pp_error *file_examine(struct root_file *file, const char *temp_dir);

/* The caller owns @out. */
must_check struct pp_error *file_open_elf(struct root_file *file, const char *temp_dir,
					  struct elf_file **out);

/* Closes what the examination left open. */
void file_close_examined(struct root_file *file);

/* The kind of @contents, or of what they expand to. Only their start is read. */
must_check struct pp_error *file_kind_inside(struct bytes contents, enum file_kind *out);
