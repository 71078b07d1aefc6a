#include "formats/elf/elf_table.h"

#include "formats/elf/elf_fields.h"

#define READ_FIELD(is_wide, big_endian, entry, type, member) \
	read_field((entry), (big_endian),                    \
		   (is_wide) ? FIELD_OF(Elf64_##type, member) : FIELD_OF(Elf32_##type, member))

static always_inlined uint64_t read_field(const uint8_t *entry, bool big_endian, struct field field)
{
	entry += field.offset;
	return field.size == 8 ? load_u64(entry, big_endian) :
	       field.size == 4 ? load_u32(entry, big_endian) :
	       field.size == 2 ? load_u16(entry, big_endian) :
				 *entry;
}

/* 0 if @section is no table. */
static size_t entry_size(const struct elf_file *file, const struct elf_section *section)
{
	if (section->flags & SHF_COMPRESSED)
		return 0;
	if (section->type == SHT_SYMTAB || section->type == SHT_DYNSYM)
		return SIZE_OF(file, Sym);
	if (section->type == SHT_RELA)
		return SIZE_OF(file, Rela);
	return section->type == SHT_REL ? SIZE_OF(file, Rel) : 0;
}

struct elf_table elf_table_open(const struct elf_file *file, const struct elf_section *section)
{
	size_t size = section ? entry_size(file, section) : 0;
	const struct elf_section *strings, *indexes;
	struct elf_table table = { file };

	if (!size || (section->data.size % size && !file->has_implied_sections))
		return table;
	table.entries = section->data;
	table.count = MIN(section->data.size / size, INT32_MAX);
	table.has_addends = section->type == SHT_RELA;
	table.has_symbols = !table.has_addends && section->type != SHT_REL;
	if (!table.has_symbols)
		return table;
	strings = elf_section_by_index(file, section->link);
	if (strings)
		table.strings = strings->data;
	indexes = elf_section_by_type(file, SHT_SYMTAB_SHNDX);
	if (indexes && indexes->link == section->index)
		table.section_indexes = indexes->data;
	return table;
}

static always_inlined void read_symbol(const struct elf_table *symbols, size_t index, bool is_wide,
				       struct elf_symbol *out)
{
	const uint8_t *entry =
		symbols->entries.data + index * (is_wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	const struct elf_file *file = symbols->file;
	bool big_endian = file->big_endian;
	uint64_t stored = READ_FIELD(is_wide, big_endian, entry, Sym, st_shndx);
	uint64_t section_index = stored < SHN_LORESERVE ? stored : 0;
	uint8_t info = (uint8_t)READ_FIELD(is_wide, big_endian, entry, Sym, st_info);

	if (stored == SHN_XINDEX && index < symbols->section_indexes.size / sizeof(Elf32_Word))
		section_index = load_u32(symbols->section_indexes.data + index * sizeof(Elf32_Word),
					 big_endian);
	*out = (struct elf_symbol){
		.name = bytes_string(symbols->strings, READ_FIELD(is_wide, big_endian, entry, Sym, st_name)) ?:
				"",
		.link_addr = READ_FIELD(is_wide, big_endian, entry, Sym, st_value),
		.size = READ_FIELD(is_wide, big_endian, entry, Sym, st_size),
		.section = elf_section_by_index(file, section_index),
		.type = ELF64_ST_TYPE(info),
		.binding = ELF64_ST_BIND(info),
		.other = (uint8_t)READ_FIELD(is_wide, big_endian, entry, Sym, st_other),
		.is_undefined = stored == SHN_UNDEF,
	};
	/* The index is of a section that is gone. */
	if (file->has_implied_sections && section_index)
		out->section = elf_section_at(file, out->link_addr);
	if (out->section && file->type == ET_REL)
		out->link_addr += out->section->link_addr;
	if (out->section && out->type == STT_SECTION)
		out->name = out->section->name;
}

bool elf_symbol_read(const struct elf_table *symbols, size_t index, struct elf_symbol *out)
{
	if (index >= symbols->count || !symbols->has_symbols)
		return false;
	/* Twice, so that each class gets code of its own. */
	if (symbols->file->word_size == 8)
		read_symbol(symbols, index, true, out);
	else
		read_symbol(symbols, index, false, out);
	return true;
}

bool elf_reloc_read(const struct elf_table *relocs, size_t index, struct elf_reloc *out)
{
	const struct elf_file *file = relocs->file;
	const uint8_t *entry;
	uint64_t info, addend;
	bool is_wide;

	if (index >= relocs->count || relocs->has_symbols)
		return false;
	is_wide = file->word_size == 8;
	entry = relocs->entries.data +
		index * (relocs->has_addends ? SIZE_OF(file, Rela) : SIZE_OF(file, Rel));
	info = READ_FIELD(is_wide, file->big_endian, entry, Rel, r_info);
	addend = relocs->has_addends ?
			 READ_FIELD(is_wide, file->big_endian, entry, Rela, r_addend) :
			 0;
	*out = (struct elf_reloc){
		.offset = READ_FIELD(is_wide, file->big_endian, entry, Rel, r_offset),
		.type = (uint32_t)(is_wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info)),
		.symbol = (uint32_t)(is_wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info)),
		.addend = is_wide ? (int64_t)addend : (int32_t)addend,
	};
	return true;
}
