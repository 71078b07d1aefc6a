/*
 * The DWARF of an ELF file, made fit for libdw, which on its own neither relocates nor reads zstd,
 * and searches the host for a dwz file. A dwarf_file is read-only and may be shared by threads;
 * each thread opens a handle of its own on it. Addresses are the elf_file's link addresses.
 */
#pragma once

#include <elfutils/libdw.h>

#include "formats/dwarf/debug_section.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_ARANGES,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_LOC,
	DEBUG_LOCLISTS,
	DEBUG_SECTION_COUNT,
};

/* On the root of a unit that was joined: where its skeleton's root is. See split_join.h. */
#define ATTRIBUTE_OF_SKELETON 0x2f70

struct joined_unit {
	uint64_t skeleton_offset, whole_offset;
};

struct dwarf_file {
	struct elf_file *elf;
	const struct reloc_table *relocs;
	struct bytes sections[DEBUG_SECTION_COUNT];
	struct blob rebuilt; /* an ELF file of the sections, if they could not be used in place */
	struct dwarf_file *dwz; /* or NULL */
	bool has_locations; /* in @rebuilt */
	VECTOR(struct joined_unit) joined; /* by the skeleton's offset */
	size_t stored_info_size; /* if there are any, they come after this much of .debug_info */
};

/* Each unit once: a unit that was joined is reached through its skeleton. */
static inline struct bytes dwarf_file_units(const struct dwarf_file *file)
{
	return file->joined.count ?
		       bytes_slice(file->sections[DEBUG_INFO], 0, file->stored_info_size) :
		       file->sections[DEBUG_INFO];
}

/* @elf and @dwz_elf outlive the result. If @elf needs a dwz file, a NULL one is PP_ENOTFOUND. */
must_check struct pp_error *dwarf_file_open(struct elf_file *elf, struct elf_file *dwz_elf,
					    const struct reloc_table *relocs,
					    struct dwarf_file **out);
void dwarf_file_close(struct dwarf_file *file);

/* Location lists are large and seldom read, so may be zeros until this call. Needs sole access. */
must_check struct pp_error *dwarf_file_load_locations(struct dwarf_file *file);

/*
 * For a reader that goes through .debug_info and has just moved on between these offsets: lets what
 * it has passed leave memory, a few MiB at a time.
 */
void dwarf_file_release_info(const struct dwarf_file *file, uint64_t from, uint64_t to);

struct dwarf_tails {
	struct buffer of[DEBUG_SECTION_COUNT];
};

void dwarf_tails_deinit(struct dwarf_tails *tails);

/* Appends to the sections, which move to a writable copy. Needs sole access and no open handle. */
must_check struct pp_error *dwarf_file_extend(struct dwarf_file *file,
					      const struct dwarf_tails *tails);

/* For one thread at a time. libdw frees nothing that it has read until the handle is closed. */
struct dwarf_handle {
	Dwarf *dwarf, *dwz_dwarf;
	Elf *elf, *dwz_elf;
	const struct dwarf_file *file;
};

must_check struct pp_error *dwarf_handle_open(const struct dwarf_file *file,
					      struct dwarf_handle *out);
/* Leaves it zeroed. A zeroed handle may be closed. */
void dwarf_handle_close(struct dwarf_handle *handle);

#define auto_dwarf_handle cleanup(dwarf_handle_close)

/* The root DIE of the unit whose header is at @unit_offset of .debug_info, even a skeleton's. */
bool dwarf_handle_stored_unit(const struct dwarf_handle *handle, uint64_t unit_offset,
			      Dwarf_Die *root);
/* The same, but for a skeleton the unit that was joined to it, if any was. */
bool dwarf_handle_unit(const struct dwarf_handle *handle, uint64_t unit_offset, Dwarf_Die *root);
