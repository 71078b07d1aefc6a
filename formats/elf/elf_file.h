/*
 * An ELF file's sections and segments, with every range checked.
 *
 * Everything is given by link address. The sections of a relocatable file all start at 0, so each
 * allocated one is given a made-up link address of its own; subtract the section's to get back
 * an offset. Any number of threads may read one file.
 */
#pragma once

#include <elf.h>

#include "formats/base/build_id.h"
#include "formats/base/vector.h"
#include "formats/io/blob.h"

#ifndef EM_LOONGARCH
#define EM_LOONGARCH 258
#endif

struct elf_section {
	const char *name;
	uint32_t index, type, link, info;
	uint64_t flags, link_addr, file_offset, size, alignment;
	struct bytes data; /* as stored, so perhaps compressed; empty for NOBITS or a bad range */
};

struct elf_segment {
	uint32_t type, flags;
	uint64_t link_addr, file_offset, file_size, memory_size, alignment;
};

struct elf_file {
	char *name; /* where it came from on the host, for messages */
	struct blob contents;
	uint16_t type, machine;
	uint32_t flags;
	uint8_t word_size;
	bool big_endian;
	bool has_implied_sections; /* it has no section table: see implied_sections.h */
	struct build_id build_id;
	VECTOR(struct elf_section) sections; /* by index */
	VECTOR(struct elf_segment) segments;
	struct Elf *elf; /* libelf is not thread-safe, so this is used only to open the file */
};

static inline bool is_elf(struct bytes contents)
{
	return bytes_start_with(contents, ELFMAG, SELFMAG);
}

/* Takes @contents over, also on failure. */
must_check struct pp_error *elf_file_from_blob(struct blob *contents, const char *name,
					       struct elf_file **out);
void elf_file_close(struct elf_file *file);

/* Gives a relocatable @file the link addresses that @model, another form of it, has. */
void elf_file_adopt_layout(struct elf_file *file, const struct elf_file *model);

static inline const struct elf_section *elf_section_by_index(const struct elf_file *file,
							     uint64_t index)
{
	return index && index < file->sections.count ? &file->sections.items[index] : NULL;
}

/* Each returns the first match, or NULL. */
const struct elf_section *elf_section_by_name(const struct elf_file *file, const char *name);
const struct elf_section *elf_section_by_type(const struct elf_file *file, uint32_t type);
const struct elf_section *elf_section_at(const struct elf_file *file, uint64_t link_addr);

/* Lets a section that was read leave memory, if it is large: a release stops every other thread. */
void elf_section_release(const struct elf_file *file, const struct elf_section *section);

/* From @link_addr to the end of its section. Empty if no section has it. */
static inline struct bytes elf_bytes_at(const struct elf_file *file, uint64_t link_addr)
{
	const struct elf_section *section = elf_section_at(file, link_addr);

	return section ? bytes_from(section->data, link_addr - section->link_addr) :
			 (struct bytes){ 0 };
}

static inline bool elf_section_is_code(const struct elf_section *section)
{
	return (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == (SHF_ALLOC | SHF_EXECINSTR);
}

/* The description of the first note with this owner and type in @notes, or empty. */
struct bytes elf_find_note(struct bytes notes, bool big_endian, const char *owner, uint32_t type);

/* The REL or RELA section that applies to @target, or NULL. */
const struct elf_section *elf_relocs_for(const struct elf_file *file,
					 const struct elf_section *target);
