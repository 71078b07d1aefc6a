/* Finds Go's table in a file, and the runtime's record of the module, which completes it. */
#include "formats/go/go_table.h"

#include "formats/base/cursor.h"
#include "formats/base/text.h"
#include "formats/elf/elf_table.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define GO_BUILD_ID_NOTE 4
#define MOST_TRIES 16 /* of places that look like the table, or like the record */

/* The words of the module's record. Those from FIRST_MOVING_WORD on differ between releases. */
#define NAMES_WORD 1
#define TEXT_WORD 22
#define FIRST_MOVING_WORD 36
#define MODULE_WORDS 52

struct finding {
	struct elf_file *file;
	struct go_table *table;
	uint64_t link_addr, names_addr; /* of the table */
	uint64_t module[MODULE_WORDS];
	size_t module_tries;
};

static struct elf_table dynamic_relocs(struct elf_file *file)
{
	return elf_table_open(file, elf_section_by_name(file, ".rela.dyn") ?:
					    elf_section_by_name(file, ".rela"));
}

/* In a position-independent file, a pointer may be stored only in its relocation. */
static void read_words(struct elf_file *file, uint64_t link_addr, uint64_t *words, size_t count)
{
	struct cursor cursor = cursor_over(elf_bytes_at(file, link_addr), file->big_endian);
	struct elf_table relocs = dynamic_relocs(file);
	struct elf_reloc reloc;

	for (size_t i = 0; i < count; i++)
		words[i] = cursor_uint(&cursor, file->word_size);
	for (size_t i = 0; elf_reloc_read(&relocs, i, &reloc); i++) {
		uint64_t index = (reloc.offset - link_addr) / file->word_size;
		struct elf_symbol symbol = { 0 };
		struct elf_table symbols;

		if (index >= count)
			continue;
		if (reloc.symbol) {
			symbols = elf_table_open(file, elf_section_by_type(file, SHT_DYNSYM));
			elf_symbol_read(&symbols, reloc.symbol, &symbol);
		}
		words[index] = symbol.link_addr + (uint64_t)reloc.addend;
	}
}

static bool try_module(struct finding *self, uint64_t link_addr)
{
	if (self->module_tries++ >= MOST_TRIES)
		return false;
	read_words(self->file, link_addr, self->module, MODULE_WORDS);
	return self->module[NAMES_WORD] == self->names_addr;
}

/* The record starts with the address of the table, and then that of the names. */
static bool find_module(struct finding *self)
{
	struct elf_file *file = self->file;
	struct elf_table relocs = dynamic_relocs(file);
	size_t size = file->word_size, budget = file->contents.bytes.size;
	struct elf_reloc reloc;
	uint8_t wanted[8];

	store_uint(wanted, size, file->big_endian, self->link_addr);
	vector_for_each(section, &file->sections) {
		struct bytes rest = section->data;
		const uint8_t *found;

		if (!(section->flags & SHF_WRITE) || rest.size > budget)
			continue;
		budget -= rest.size;
		while (rest.size && (found = memmem(rest.data, rest.size, wanted, size))) {
			size_t offset = (size_t)(found - section->data.data);

			if (offset % size == 0 && try_module(self, section->link_addr + offset))
				return true;
			rest = bytes_from(section->data, offset + 1);
		}
	}
	for (size_t i = 0; elf_reloc_read(&relocs, i, &reloc); i++) {
		if ((uint64_t)reloc.addend == self->link_addr && try_module(self, reloc.offset))
			return true;
	}
	return false;
}

/* @slice is an address, a length and a capacity. Each entry is an offset, its end and an address.
 */
static bool try_text_parts(struct finding *self, const uint64_t *slice)
{
	uint64_t words[3 * GO_MOST_TEXT_PARTS];
	struct go_table *table = self->table;

	if (slice[1] < 2 || slice[1] > GO_MOST_TEXT_PARTS || slice[1] != slice[2])
		return false;
	read_words(self->file, slice[0], words, ARRAY_SIZE(words));
	if (words[0] || words[2] != table->parts[0].link_addr)
		return false;
	table->part_count = (size_t)slice[1];
	for (size_t i = 0; i < table->part_count; i++)
		table->parts[i] = (struct go_text_part){ words[3 * i], words[3 * i + 2] };
	return true;
}

/* Releases add words to the record, so these two are known by what they point to. */
static void read_module(struct finding *self)
{
	struct go_table *table = self->table;

	table->parts[0].link_addr = self->module[TEXT_WORD];
	for (size_t i = FIRST_MOVING_WORD; i + 3 <= MODULE_WORDS; i++) {
		if (try_text_parts(self, &self->module[i]))
			break;
	}
	for (size_t i = FIRST_MOVING_WORD; i < MODULE_WORDS; i++) {
		table->function_data = elf_bytes_at(self->file, self->module[i]);
		if (table->function_data.size && go_inlines_make_sense(table))
			return;
	}
	table->function_data = (struct bytes){ 0 };
}

/* The functions are in order, and together no larger than the file, which bounds the work. */
static bool is_orderly(const struct go_table *table, size_t file_size)
{
	uint32_t previous = 0;

	for (size_t i = 0; i <= table->function_count; i++) {
		uint32_t start = load_u32(table->functions.data + 8 * i, table->big_endian);

		if (start < previous)
			return false;
		previous = start;
	}
	return previous <= file_size;
}

static bool read_header(struct finding *self, struct bytes contents)
{
	const struct elf_file *file = self->file;
	struct cursor cursor = cursor_over(contents, file->big_endian);
	uint32_t magic = cursor_u32(&cursor);
	struct go_table *table = self->table;
	uint64_t count, offsets[6];
	struct bytes *const parts[] = { &table->names, &table->units, &table->files, &table->values,
					&table->functions };

	*table = (struct go_table){ file->big_endian, magic == MAGIC_1_20, .part_count = 1 };
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || cursor_u16(&cursor))
		return false;
	table->insn_size = cursor_u8(&cursor);
	if (!table->insn_size || table->insn_size > 4 || cursor_u8(&cursor) != file->word_size)
		return false;
	count = cursor_uint(&cursor, file->word_size);
	cursor_uint(&cursor, file->word_size); /* the number of files */
	table->parts[0].link_addr = cursor_uint(&cursor, file->word_size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		offsets[i] = cursor_uint(&cursor, file->word_size);
	offsets[ARRAY_SIZE(parts)] = contents.size;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = bytes_slice(contents, offsets[i], offsets[i + 1] - offsets[i]);
	self->names_addr = self->link_addr + offsets[0];
	table->function_count = (size_t)count;
	return count && count < table->functions.size / 8 && table->names.size &&
	       !table->names.data[table->names.size - 1];
}

static bool complete(struct finding *self)
{
	const struct elf_section *code;

	if (!is_orderly(self->table, self->file->contents.bytes.size))
		return false;
	if (find_module(self))
		read_module(self);
	code = elf_section_at(self->file, self->table->parts[0].link_addr);
	return self->table->parts[0].link_addr && code && elf_section_is_code(code);
}

/* An external linker may merge the table into another section. */
static bool search_sections(struct finding *self)
{
	size_t budget = self->file->contents.bytes.size, tries = 0;

	vector_for_each(section, &self->file->sections) {
		struct bytes data = section->data;

		if (!(section->flags & SHF_ALLOC) || data.size > budget)
			continue;
		budget -= data.size;
		for (size_t at = 0; at + 4 <= data.size && tries < MOST_TRIES; at += 4) {
			if ((load_u32(data.data + at, self->file->big_endian) | 1) != MAGIC_1_20)
				continue;
			self->link_addr = section->link_addr + at;
			if (!read_header(self, bytes_from(data, at)))
				continue;
			if (complete(self))
				return true;
			tries++;
		}
	}
	return false;
}

static bool is_from_go(const struct elf_file *file)
{
	vector_for_each(section, &file->sections) {
		if (section->data.size && text_equal(section->name, ".go.buildinfo"))
			return true;
		if (file->has_implied_sections && section->type == SHT_NOTE &&
		    elf_find_note(section->data, file->big_endian, "Go", GO_BUILD_ID_NOTE).size)
			return true;
	}
	/* With no section table, the build information still starts the data. */
	if (!file->has_implied_sections || !elf_section_by_name(file, ".data"))
		return false;
	return bytes_start_with(elf_section_by_name(file, ".data")->data, "\xff Go buildinf:", 14);
}

enum go_presence go_table_find(struct elf_file *file, struct go_table *out)
{
	const struct elf_section *own = elf_section_by_name(file, ".gopclntab") ?:
						elf_section_by_name(file, ".data.rel.ro.gopclntab");
	struct finding self = { file, out, own ? own->link_addr : 0 };
	bool is_go = own ? own->data.size > 0 : is_from_go(file);

	if (is_go &&
	    (own ? read_header(&self, own->data) && complete(&self) : search_sections(&self)))
		return GO_FOUND;
	*out = (struct go_table){ 0 };
	return is_go ? GO_UNREADABLE : GO_ABSENT;
}
