#include "formats/elf/elf_file.h"

#include <gelf.h>
#include <pthread.h>

#include "formats/base/cursor.h"
#include "formats/base/text.h"
#include "formats/elf/implied_sections.h"

/* Made-up addresses start above 0, which DWARF uses for discarded code, and never touch. */
#define FIRST_LINK_ADDR 0x10000
#define SECTION_SPACING 0x1000

#define LEAST_RELEASED ((size_t)1 << 20)

static struct pp_error *damaged(const struct elf_file *file, const char *part)
{
	return error_new(PP_ECORRUPT, "%s: its ELF %s is damaged or cut short; copy the file again",
			 file->name, part);
}

static struct pp_error *read_sections(struct elf_file *file)
{
	size_t count, names_index;
	struct bytes names = { 0 };
	GElf_Shdr header;

	if (elf_getshdrnum(file->elf, &count) || count > file->contents.bytes.size)
		return damaged(file, "section table");
	if (!elf_getshdrstrndx(file->elf, &names_index) &&
	    gelf_getshdr(elf_getscn(file->elf, names_index), &header))
		names = bytes_slice(file->contents.bytes, header.sh_offset, header.sh_size);
	for (size_t i = 0; i < count; i++) {
		struct elf_section section;

		if (!gelf_getshdr(elf_getscn(file->elf, i), &header))
			return damaged(file, "section table");
		section = (struct elf_section){
			.name = bytes_string(names, header.sh_name) ?: "",
			.index = (uint32_t)i,
			.type = header.sh_type,
			.link = header.sh_link,
			.info = header.sh_info,
			.flags = header.sh_flags,
			.link_addr = header.sh_addr,
			.file_offset = header.sh_offset,
			.size = header.sh_size,
			.alignment = header.sh_addralign,
		};
		if (section.type != SHT_NOBITS && section.type != SHT_NULL)
			section.data = bytes_slice(file->contents.bytes, section.file_offset,
						   section.size);
		TRY(vector_push(&file->sections, section));
	}
	return NULL;
}

static struct pp_error *read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		TRY(vector_push(&file->segments, (struct elf_segment){
							 .type = header.p_type,
							 .flags = header.p_flags,
							 .link_addr = header.p_vaddr,
							 .file_offset = header.p_offset,
							 .file_size = header.p_filesz,
							 .memory_size = header.p_memsz,
							 .alignment = header.p_align,
						 }));
	}
	return NULL;
}

static void make_up_link_addresses(struct elf_file *file)
{
	uint64_t next = FIRST_LINK_ADDR;

	vector_for_each(section, &file->sections) {
		section->link_addr = 0;
		if (section->flags & SHF_ALLOC) {
			section->link_addr = next;
			next = align_up(next + section->size + 1, SECTION_SPACING);
		}
	}
}

struct bytes elf_find_note(struct bytes notes, bool big_endian, const char *owner, uint32_t type)
{
	struct cursor cursor = cursor_over(notes, big_endian);

	while (cursor.left) {
		uint32_t owner_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
		uint32_t note_type = cursor_u32(&cursor);
		struct bytes name = cursor_bytes(&cursor, align_up(owner_size, 4));
		struct bytes description = cursor_bytes(&cursor, size);

		if (!cursor.overrun && note_type == type &&
		    bytes_start_with(name, owner, strlen(owner) + 1))
			return description;
		cursor_take(&cursor, align_up(size, 4) - size, 1);
	}
	return (struct bytes){ 0 };
}

static struct build_id find_build_id(const struct elf_file *file)
{
	struct bytes id = { 0 };

	vector_for_each(section, &file->sections) {
		if (section->type == SHT_NOTE && !id.size)
			id = elf_find_note(section->data, file->big_endian, "GNU", NT_GNU_BUILD_ID);
	}
	vector_for_each(segment, &file->segments) {
		if (segment->type == PT_NOTE && !id.size)
			id = elf_find_note(bytes_slice(file->contents.bytes, segment->file_offset,
						       segment->file_size),
					   file->big_endian, "GNU", NT_GNU_BUILD_ID);
	}
	return build_id_from(id);
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static struct pp_error *read_headers(struct elf_file *file)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	GElf_Ehdr header;

	if (!is_elf(file->contents.bytes))
		return error_new(PP_EUNSUPPORTED, "%s: not an ELF file", file->name);
	pthread_once(&once, start_libelf);
	file->elf = elf_memory((char *)file->contents.bytes.data, file->contents.bytes.size);
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header))
		return damaged(file, "header");
	file->type = header.e_type;
	file->machine = header.e_machine;
	file->flags = header.e_flags;
	file->word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	file->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	TRY(read_sections(file));
	if (header.e_shoff && !file->sections.count)
		return damaged(file, "section table");
	TRY(read_segments(file));
	if (file->type == ET_REL)
		make_up_link_addresses(file);
	else if (!file->sections.count && file->type != ET_CORE)
		TRY(elf_imply_sections(file));
	file->build_id = find_build_id(file);
	return NULL;
}

struct pp_error *elf_file_from_blob(struct blob *contents, const char *name, struct elf_file **out)
{
	struct elf_file *file = calloc(1, sizeof(*file));
	struct pp_error *error;

	if (!file) {
		blob_deinit(contents);
		return error_no_memory();
	}
	file->contents = blob_move(contents);
	file->name = strdup(name);
	error = file->name ? read_headers(file) : error_no_memory();
	if (error)
		elf_file_close(file);
	else
		*out = file;
	return error;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	vector_deinit(&file->sections);
	vector_deinit(&file->segments);
	blob_deinit(&file->contents);
	free(file->name);
	free(file);
}

void elf_file_adopt_layout(struct elf_file *file, const struct elf_file *model)
{
	size_t next = 0;

	if (file->type != ET_REL)
		return;
	/* Stripping keeps the order, so going on from the last match tells equal names apart. */
	vector_for_each(section, &file->sections) {
		if (!(section->flags & SHF_ALLOC))
			continue;
		section->link_addr = 0;
		for (size_t step = 0; step < model->sections.count; step++) {
			const struct elf_section *twin =
				&model->sections.items[(next + step) % model->sections.count];

			if ((twin->flags & SHF_ALLOC) && text_equal(twin->name, section->name)) {
				section->link_addr = twin->link_addr;
				next = twin->index + 1;
				break;
			}
		}
	}
}

const struct elf_section *elf_section_by_name(const struct elf_file *file, const char *name)
{
	vector_for_each(section, &file->sections) {
		if (text_equal(section->name, name))
			return section;
	}
	return NULL;
}

const struct elf_section *elf_section_by_type(const struct elf_file *file, uint32_t type)
{
	vector_for_each(section, &file->sections) {
		if (section->type == type)
			return section;
	}
	return NULL;
}

const struct elf_section *elf_section_at(const struct elf_file *file, uint64_t link_addr)
{
	/* Thread-local sections overlap their neighbours. */
	vector_for_each(section, &file->sections) {
		if ((section->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
		    link_addr - section->link_addr < section->size)
			return section;
	}
	return NULL;
}

void elf_section_release(const struct elf_file *file, const struct elf_section *section)
{
	if (section->data.size >= LEAST_RELEASED)
		blob_release(&file->contents, section->data);
}

const struct elf_section *elf_relocs_for(const struct elf_file *file,
					 const struct elf_section *target)
{
	vector_for_each(section, &file->sections) {
		if ((section->type == SHT_REL || section->type == SHT_RELA) &&
		    section->info == target->index)
			return section;
	}
	return NULL;
}
