#include "formats/elf/elf_compose.h"

#include "formats/elf/elf_fields.h"

#define HEADER_ROOM sizeof(Elf64_Ehdr)
#define TABLE_ALIGNMENT 8

static void set(const struct elf_composition *self, uint8_t *entry, struct field field,
		uint64_t value)
{
	store_uint(entry + field.offset, field.size, self->big_endian, value);
}

void elf_compose_symbol(struct elf_composition *self, const struct elf_symbol *symbol)
{
	uint8_t entry[sizeof(Elf64_Sym)] = { 0 };

	if (!self->symbols.size) {
		buffer_put(&self->symbols, entry, SIZE_OF(self, Sym));
		buffer_putc(&self->names, 0);
	}
	set(self, entry, FIELD(self, Sym, st_name), self->names.size);
	set(self, entry, FIELD(self, Sym, st_value), symbol->link_addr);
	set(self, entry, FIELD(self, Sym, st_size), symbol->size);
	set(self, entry, FIELD(self, Sym, st_info),
	    (uint64_t)ELF64_ST_INFO(symbol->binding, symbol->type));
	set(self, entry, FIELD(self, Sym, st_shndx),
	    symbol->section ? (uint64_t)(symbol->section - self->sections.items) : SHN_ABS);
	buffer_put(&self->symbols, entry, SIZE_OF(self, Sym));
	buffer_put(&self->names, symbol->name, strlen(symbol->name) + 1);
	self->local_count += symbol->binding == STB_LOCAL;
}

static struct pp_error *append_table(struct elf_composition *self, struct buffer *contents,
				     struct elf_section section, const struct buffer *table)
{
	TRY(buffer_check(table));
	section.file_offset = align_up(contents->size, TABLE_ALIGNMENT);
	section.size = table->size;
	buffer_fill(contents, 0, (size_t)section.file_offset - contents->size);
	buffer_put(contents, table->data, table->size);
	return vector_push(&self->sections, section);
}

static struct pp_error *append_tables(struct elf_composition *self, struct buffer *contents)
{
	auto_buffer struct buffer names = { 0 };

	if (self->symbols.size) {
		TRY(append_table(self, contents,
				 (struct elf_section){ ".symtab", .type = SHT_SYMTAB,
						       .link = (uint32_t)self->sections.count + 1,
						       .info = self->local_count + 1,
						       .alignment = self->word_size },
				 &self->symbols));
		TRY(append_table(self, contents,
				 (struct elf_section){ ".strtab", .type = SHT_STRTAB },
				 &self->names));
	}
	vector_for_each(section, &self->sections)
		buffer_put(&names, section->name, strlen(section->name) + 1);
	buffer_put(&names, ".shstrtab", sizeof(".shstrtab"));
	return append_table(self, contents, (struct elf_section){ ".shstrtab", .type = SHT_STRTAB },
			    &names);
}

static void append_section_headers(const struct elf_composition *self, struct buffer *contents)
{
	size_t name = 0;

	vector_for_each(section, &self->sections) {
		uint8_t entry[sizeof(Elf64_Shdr)] = { 0 };

		set(self, entry, FIELD(self, Shdr, sh_name), name);
		set(self, entry, FIELD(self, Shdr, sh_type), section->type);
		set(self, entry, FIELD(self, Shdr, sh_flags), section->flags);
		set(self, entry, FIELD(self, Shdr, sh_addr), section->link_addr);
		set(self, entry, FIELD(self, Shdr, sh_offset),
		    section->type ? section->file_offset + HEADER_ROOM : 0);
		set(self, entry, FIELD(self, Shdr, sh_size), section->size);
		set(self, entry, FIELD(self, Shdr, sh_link), section->link);
		set(self, entry, FIELD(self, Shdr, sh_info), section->info);
		set(self, entry, FIELD(self, Shdr, sh_addralign), section->alignment);
		set(self, entry, FIELD(self, Shdr, sh_entsize),
		    section->type == SHT_SYMTAB ? SIZE_OF(self, Sym) : 0);
		buffer_put(contents, entry, SIZE_OF(self, Shdr));
		name += strlen(section->name) + 1;
	}
}

static void write_header(const struct elf_composition *self, uint8_t *header, size_t sections_at)
{
	memset(header, 0, HEADER_ROOM);
	memcpy(header, ELFMAG, SELFMAG); /* NOLINT(bugprone-not-null-terminated-result) */
	header[EI_CLASS] = self->word_size == 8 ? ELFCLASS64 : ELFCLASS32;
	header[EI_DATA] = self->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header[EI_VERSION] = EV_CURRENT;
	set(self, header, FIELD(self, Ehdr, e_type), ET_EXEC);
	set(self, header, FIELD(self, Ehdr, e_machine), self->machine);
	set(self, header, FIELD(self, Ehdr, e_version), EV_CURRENT);
	set(self, header, FIELD(self, Ehdr, e_flags), self->flags);
	set(self, header, FIELD(self, Ehdr, e_ehsize), SIZE_OF(self, Ehdr));
	set(self, header, FIELD(self, Ehdr, e_shoff), sections_at);
	set(self, header, FIELD(self, Ehdr, e_shentsize), SIZE_OF(self, Shdr));
	set(self, header, FIELD(self, Ehdr, e_shnum), self->sections.count);
	set(self, header, FIELD(self, Ehdr, e_shstrndx), self->sections.count - 1);
}

struct pp_error *elf_compose(struct elf_composition *self, struct buffer *contents,
			     struct blob *out)
{
	size_t sections_at;

	TRY(append_tables(self, contents));
	sections_at = (size_t)align_up(contents->size, TABLE_ALIGNMENT);
	buffer_fill(contents, 0, sections_at - contents->size);
	append_section_headers(self, contents);
	buffer_fill(contents, 0, HEADER_ROOM);
	TRY(buffer_check(contents));
	memmove(contents->data + HEADER_ROOM, contents->data, contents->size - HEADER_ROOM);
	write_header(self, (uint8_t *)contents->data, sections_at + HEADER_ROOM);
	return blob_from_buffer(contents, out);
}

void elf_composition_deinit(struct elf_composition *self)
{
	vector_deinit(&self->sections);
	buffer_deinit(&self->symbols);
	buffer_deinit(&self->names);
	arena_deinit(&self->arena);
}
