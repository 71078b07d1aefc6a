#include "formats/elf/implied_sections.h"

#include <dwarf.h>

#include "formats/base/cursor.h"

/* A linker makes about five. */
#define MOST_SEGMENTS 256

static const struct elf_segment *segment_of_type(const struct elf_file *file, uint32_t type)
{
	vector_for_each(segment, &file->segments) {
		if (segment->type == type)
			return segment;
	}
	return NULL;
}

/* From @link_addr to the end of its segment. */
static struct bytes loaded_at(const struct elf_file *file, uint64_t link_addr)
{
	return link_addr ? elf_bytes_at(file, link_addr) : (struct bytes){ 0 };
}

static struct pp_error *add(struct elf_file *file, struct elf_section section)
{
	section.index = (uint32_t)file->sections.count;
	section.data = bytes_slice(file->contents.bytes, section.file_offset, section.size);
	return vector_push(&file->sections, section);
}

/* A section inside a segment. Its size is cut to what the segment holds. */
static struct pp_error *add_part(struct elf_file *file, struct elf_section part)
{
	struct bytes stored = loaded_at(file, part.link_addr);

	if (!stored.size || !part.size)
		return NULL;
	part.flags = SHF_ALLOC;
	part.file_offset = (uint64_t)(stored.data - file->contents.bytes.data);
	part.size = MIN(part.size, stored.size);
	return add(file, part);
}

static struct elf_section part_at(const char *name, uint32_t type, uint64_t link_addr,
				  uint64_t size)
{
	return (struct elf_section){ name, .type = type, .link_addr = link_addr, .size = size };
}

static struct pp_error *add_load(struct elf_file *file, const struct elf_segment *segment)
{
	struct elf_section section =
		part_at(".rodata", SHT_PROGBITS, segment->link_addr, segment->file_size);

	section.file_offset = segment->file_offset;
	section.flags = SHF_ALLOC;
	if (segment->flags & PF_X) {
		section.name = ".text";
		section.flags |= SHF_EXECINSTR;
	} else if (segment->flags & PF_W) {
		section.name = ".data";
		section.flags |= SHF_WRITE;
	}
	TRY(add(file, section));
	if (segment->memory_size <= segment->file_size)
		return NULL;
	section = part_at(".bss", SHT_NOBITS, segment->link_addr + segment->file_size,
			  segment->memory_size - segment->file_size);
	section.flags = SHF_ALLOC | SHF_WRITE;
	section.index = (uint32_t)file->sections.count;
	return vector_push(&file->sections, section);
}

/* 0 if the tag is absent. */
static uint64_t dynamic_value(const struct elf_file *file, uint64_t wanted)
{
	const struct elf_section *dynamic = elf_section_by_type(file, SHT_DYNAMIC);
	struct cursor cursor = cursor_over(dynamic->data, file->big_endian);

	for (uint64_t tag; (tag = cursor_uint(&cursor, file->word_size));) {
		uint64_t value = cursor_uint(&cursor, file->word_size);

		if (tag == wanted)
			return value;
	}
	return 0;
}

static struct cursor table_of(const struct elf_file *file, uint64_t tag)
{
	return cursor_over(loaded_at(file, dynamic_value(file, tag)), file->big_endian);
}

/* The symbols end with the hash chain that starts last. */
static uint64_t count_by_gnu_hash(const struct elf_file *file)
{
	struct cursor table = table_of(file, DT_GNU_HASH);
	uint32_t buckets = cursor_u32(&table), first = cursor_u32(&table);
	uint32_t filter_words = cursor_u32(&table);
	uint64_t last = 0;

	cursor_u32(&table);
	cursor_take(&table, filter_words, file->word_size);
	for (uint32_t i = 0; i < buckets && !table.overrun; i++) {
		uint64_t start = cursor_u32(&table);

		last = MAX(last, start);
	}
	if (last < first)
		return first;
	cursor_take(&table, last - first, sizeof(uint32_t));
	while (!table.overrun && !(cursor_u32(&table) & 1))
		last++;
	return table.overrun ? 0 : last + 1;
}

static uint64_t count_by_hash(const struct elf_file *file)
{
	struct cursor table = table_of(file, DT_HASH);
	size_t width = file->machine == EM_S390 ? file->word_size : sizeof(uint32_t);

	cursor_uint(&table, width);
	return (uint32_t)cursor_uint(&table, width);
}

static uint32_t index_of(const struct elf_file *file, uint32_t type)
{
	const struct elf_section *section = elf_section_by_type(file, type);

	return section ? section->index : 0;
}

static struct pp_error *add_dynamic_table(struct elf_file *file, const char *name, uint32_t type,
					  uint64_t tag, uint64_t size)
{
	struct elf_section table = part_at(name, type, dynamic_value(file, tag), size);

	table.link = index_of(file, type == SHT_DYNSYM ? SHT_STRTAB : SHT_DYNSYM);
	return add_part(file, table);
}

static struct pp_error *add_dynamic_tables(struct elf_file *file)
{
	size_t symbol_size = file->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	bool has_addends = dynamic_value(file, DT_PLTREL) == DT_RELA;

	TRY(add_dynamic_table(file, ".dynstr", SHT_STRTAB, DT_STRTAB,
			      dynamic_value(file, DT_STRSZ)));
	TRY(add_dynamic_table(file, ".dynsym", SHT_DYNSYM, DT_SYMTAB,
			      (count_by_hash(file) ?: count_by_gnu_hash(file)) * symbol_size));
	TRY(add_dynamic_table(file, has_addends ? ".rela.plt" : ".rel.plt",
			      has_addends ? SHT_RELA : SHT_REL, DT_JMPREL,
			      dynamic_value(file, DT_PLTRELSZ)));
	TRY(add_dynamic_table(file, ".rela.dyn", SHT_RELA, DT_RELA,
			      dynamic_value(file, DT_RELASZ)));
	return add_dynamic_table(file, ".got.plt", SHT_PROGBITS, DT_PLTGOT, file->word_size);
}

/* Every linker gives the address of .eh_frame as four bytes, relative to their own place. */
static struct pp_error *add_call_frames(struct elf_file *file, const struct elf_segment *index)
{
	struct cursor header = cursor_over(loaded_at(file, index->link_addr), file->big_endian);
	uint8_t version = cursor_u8(&header), encoding = cursor_u8(&header);
	uint64_t frames;

	cursor_u16(&header);
	frames = index->link_addr + 4 + (uint64_t)sign_extend(cursor_u32(&header), 32);
	if (header.overrun || version != 1 || encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
		return NULL;
	TRY(add_part(file,
		     part_at(".eh_frame_hdr", SHT_PROGBITS, index->link_addr, index->file_size)));
	return add_part(file, part_at(".eh_frame", SHT_PROGBITS, frames, UINT64_MAX));
}

/* The longer entries lie somewhere before the index, in its segment. */
static struct pp_error *add_arm_tables(struct elf_file *file, const struct elf_segment *index)
{
	const struct elf_section *load = elf_section_at(file, index->link_addr);

	if (load)
		TRY(add_part(file, part_at(".ARM.extab", SHT_PROGBITS, MAX(load->link_addr, 4),
					   UINT64_MAX)));
	return add_part(file,
			part_at(".ARM.exidx", SHT_ARM_EXIDX, index->link_addr, index->file_size));
}

struct pp_error *elf_imply_sections(struct elf_file *file)
{
	const struct elf_segment *segment;

	if (!segment_of_type(file, PT_LOAD) || file->segments.count > MOST_SEGMENTS)
		return NULL;
	file->has_implied_sections = true;
	TRY(vector_push(&file->sections, (struct elf_section){ "" }));
	/* These come first, so that an address is always found in its whole segment. */
	vector_for_each(load, &file->segments) {
		if (load->type == PT_LOAD)
			TRY(add_load(file, load));
	}
	vector_for_each(notes, &file->segments) {
		if (notes->type == PT_NOTE)
			TRY(add_part(file, part_at(".note", SHT_NOTE, notes->link_addr,
						   notes->file_size)));
	}
	if ((segment = segment_of_type(file, PT_DYNAMIC)))
		TRY(add_part(file, part_at(".dynamic", SHT_DYNAMIC, segment->link_addr,
					   segment->file_size)));
	if (elf_section_by_type(file, SHT_DYNAMIC))
		TRY(add_dynamic_tables(file));
	if ((segment = segment_of_type(file, PT_GNU_EH_FRAME)))
		TRY(add_call_frames(file, segment));
	if (file->machine == EM_ARM && (segment = segment_of_type(file, PT_ARM_EXIDX)))
		TRY(add_arm_tables(file, segment));
	return NULL;
}
