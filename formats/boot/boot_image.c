#include "formats/boot/boot_image.h"

#include "formats/base/text.h"
#include "formats/boot/memory_image.h"
#include "formats/boot/unnamed_code.h"
#include "formats/boot/wrappers.h"
#include "formats/elf/elf_table.h"

#define REBUILT_SECTION ".postperf.kallsyms"
#define UNPLACED_SECTION ".postperf.memory"
#define MOST_SECTIONS 1024
/* For a kernel that does not show where it was linked. The slide makes up the difference. */
#define NOMINAL_LINK_ADDR 0x100000

struct rebuilding {
	struct payload payload;
	struct kallsyms_table table;
	struct elf_composition elf;
	struct elf_file *stripped; /* over the payload, if that is an ELF file */
	code_limits limits;
};

static void rebuilding_deinit(struct rebuilding *self)
{
	elf_file_close(self->stripped);
	vector_deinit(&self->limits);
	buffer_deinit(&self->payload.contents);
	kallsyms_table_deinit(&self->table);
	elf_composition_deinit(&self->elf);
}

static struct bytes contents_of(const struct rebuilding *self)
{
	return buffer_bytes(&self->payload.contents);
}

static void move_symbols(symbol_list *symbols, uint64_t distance)
{
	vector_for_each(symbol, symbols) {
		if (symbol->type != 'A')
			symbol->addr += distance;
	}
}

static const struct listed_symbol *start_of_text(const symbol_list *symbols)
{
	return symbol_list_find(symbols, "_stext") ?: symbol_list_find(symbols, "_text");
}

/* A linker's boundary may be at the very end of its section. */
static const struct elf_section *section_for(const struct elf_composition *elf, uint64_t addr,
					     const struct elf_section *likely)
{
	const struct elf_section *ending = NULL;

	if (likely && addr - likely->link_addr < likely->size)
		return likely;
	vector_for_each(section, &elf->sections) {
		if (!(section->flags & SHF_ALLOC) || addr - section->link_addr > section->size)
			continue;
		if (addr - section->link_addr < section->size)
			return section;
		ending = section;
	}
	return ending;
}

/* kallsyms drops the Thumb bit. Nearly all of ARM's own instructions have the condition "always".
 */
static bool is_thumb_kernel(const struct rebuilding *self, const symbol_list *symbols)
{
	const struct elf_section *section = NULL;
	size_t all = 0, always = 0;

	for (size_t i = 0; self->elf.machine == EM_ARM && i < symbols->count; i++) {
		uint64_t addr = symbols->items[i].addr;
		const uint8_t *code;

		section = section_for(&self->elf, addr, section);
		if (!section || !elf_section_is_code(section) || section->type == SHT_NOBITS)
			continue;
		code = bytes_slice(contents_of(self),
				   section->file_offset + addr - section->link_addr, 4)
			       .data;
		all += !!code;
		always += code &&
			  (code[3] >> 4 == 0xe || (self->elf.big_endian && code[0] >> 4 == 0xe));
	}
	return always < all / 2;
}

static bool is_text_end(const char *name)
{
	return name[0] == '_' && (text_equal(name, "_etext") || text_equal(name, "_einittext"));
}

static uint8_t binding_of(char type)
{
	if (strchr("WwVv", type))
		return STB_WEAK;
	return type >= 'a' ? STB_LOCAL : STB_GLOBAL;
}

static void compose_symbols(struct rebuilding *self, const symbol_list *symbols, bool local,
			    bool thumb)
{
	const struct elf_section *section = NULL;
	size_t next = 0, limit = 0;

	vector_for_each(listed, symbols) {
		struct elf_symbol symbol = { listed->name, listed->addr,
					     .binding = binding_of(listed->type) };

		if ((symbol.binding == STB_LOCAL) != local)
			continue;
		while (next < symbols->count && symbols->items[next].addr <= listed->addr)
			next++;
		while (limit < self->limits.count &&
		       self->limits.items[limit].link_addr <= listed->addr)
			limit++;
		section =
			section_for(&self->elf, listed->addr - is_text_end(listed->name), section);
		symbol.section = section;
		symbol.type = STT_OBJECT;
		/* Strings and constants with no name lie among data, so its reach is unknown. */
		symbol.size = 1;
		if (section && elf_section_is_code(section)) {
			symbol.size = section->link_addr + section->size - listed->addr;
			if (next < symbols->count)
				symbol.size =
					MIN(symbol.size, symbols->items[next].addr - listed->addr);
			if (limit < self->limits.count)
				symbol.size = MIN(symbol.size, self->limits.items[limit].link_addr -
								       listed->addr);
			symbol.type = listed_symbol_is_code(listed) ? STT_FUNC : STT_OBJECT;
			symbol.link_addr |= thumb && symbol.type == STT_FUNC;
		}
		elf_compose_symbol(&self->elf, &symbol);
	}
}

/* The banner tells the release, but most kallsyms leave out data. */
static void compose_banner(struct rebuilding *self)
{
	vector_for_each(section, &self->elf.sections) {
		struct bytes data =
			bytes_slice(contents_of(self), section->file_offset, section->size);
		struct bytes banner = text_equal(section->name, ".rodata") ? find_banner(data) :
									     (struct bytes){ 0 };

		if (!banner.size)
			continue;
		elf_compose_symbol(&self->elf,
				   &(struct elf_symbol){
					   "linux_banner",
					   section->link_addr + (size_t)(banner.data - data.data),
					   banner.size, section, STT_OBJECT, STB_GLOBAL });
		break;
	}
}

static struct pp_error *finish(struct rebuilding *self, const symbol_list *symbols,
			       struct blob *out)
{
	bool thumb = is_thumb_kernel(self, symbols);

	TRY(find_unnamed_code(contents_of(self), &self->elf, symbols, &self->limits));
	compose_symbols(self, symbols, true, thumb);
	compose_symbols(self, symbols, false, thumb);
	if (!symbol_list_find(symbols, "linux_banner"))
		compose_banner(self);
	TRY(vector_push(&self->elf.sections,
			(struct elf_section){ REBUILT_SECTION, .type = SHT_PROGBITS }));
	return elf_compose(&self->elf, &self->payload.contents, out);
}

static struct pp_error *disagreeing_tables(void)
{
	return error_new(
		PP_ECORRUPT,
		"its kallsyms has names but no addresses that fit them; copy the file again, or give vmlinux");
}

/* The names stay valid while the contents grow. */
static struct pp_error *adopt_sections(struct rebuilding *self, const struct elf_file *file)
{
	self->elf = (struct elf_composition){ file->machine, file->flags, file->word_size,
					      file->big_endian };
	if (!file->sections.count || file->has_implied_sections ||
	    file->sections.count > MOST_SECTIONS)
		return error_new(PP_ENOTFOUND, "holds an ELF file that is no Linux kernel; give "
					       "the target's vmlinuz or vmlinux");
	vector_for_each(section, &file->sections) {
		struct elf_section copy = *section;

		copy.name = arena_strdup(&self->elf.arena, section->index ? section->name : "");
		if (copy.type != SHT_NULL && !copy.data.size)
			copy.type = SHT_NOBITS;
		TRY(copy.name ? vector_push(&self->elf.sections, copy) : error_no_memory());
	}
	return NULL;
}

/* PowerPC has _stext at the start of its head, and the others at the start of .text. */
static bool move_to_text(const struct elf_file *file, symbol_list *symbols)
{
	const struct elf_section *text = elf_section_by_name(file, ".text");
	const struct elf_section *head = elf_section_by_name(file, ".head.text");
	const struct listed_symbol *start = start_of_text(symbols);

	if (!text || !start)
		return false;
	if (head && (file->machine == EM_PPC64 || file->machine == EM_PPC))
		text = head;
	/* A slide is a multiple of a page, and some old kernels have _stext a little way in. */
	move_symbols(symbols,
		     text->link_addr + (start->addr - text->link_addr) % KERNEL_PAGE - start->addr);
	return true;
}

static struct pp_error *rebuild_elf(struct rebuilding *self, struct blob *out)
{
	struct blob borrowed = { contents_of(self), .is_borrowed = true };
	struct kallsyms_table *table = &self->table;

	if (!table->symbols.count)
		return blob_from_buffer(&self->payload.contents, out);
	TRY(elf_file_from_blob(&borrowed, "the kernel in it", &self->stripped));
	if (elf_section_by_type(self->stripped, SHT_SYMTAB))
		return blob_from_buffer(&self->payload.contents, out);
	TRY(adopt_sections(self, self->stripped));
	if (self->elf.word_size == 8)
		sections_relocate(&self->payload.contents, self->stripped);
	if (!kallsyms_read_addresses(contents_of(self), self->elf.word_size, table) ||
	    (table->origin == ORIGIN_UNKNOWN && !move_to_text(self->stripped, &table->symbols)))
		return disagreeing_tables();
	vector_for_each(section, &self->stripped->sections) {
		if (table->origin == ORIGIN_CONTENTS &&
		    table->tokens_at - section->file_offset < section->data.size) {
			move_symbols(&table->symbols, section->link_addr - section->file_offset);
			break;
		}
	}
	return finish(self, &table->symbols, out);
}

/* With no header, the machine shows in the name of some entry code. */
static struct pp_error *choose_machine(struct rebuilding *self, const symbol_list *symbols)
{
	static const struct {
		const char *symbol;
		uint16_t machine;
		uint8_t word_size;
	} signs[] = {
		{ "vector_swi", EM_ARM, 4 },	     { "cpu_switch_to", EM_AARCH64, 8 },
		{ "pgm_check_handler", EM_S390, 8 }, { "startup_64", EM_X86_64, 8 },
		{ "startup_32", EM_386, 4 },	     { "handle_ade", EM_LOONGARCH, 8 },
	};

	self->elf.machine = self->payload.machine;
	self->elf.word_size = self->payload.word_size;
	for (size_t i = 0; i < ARRAY_SIZE(signs) && !self->elf.machine; i++) {
		if (symbol_list_find(symbols, signs[i].symbol)) {
			self->elf.machine = signs[i].machine;
			self->elf.word_size = signs[i].word_size;
		}
	}
	if (!self->elf.machine)
		return error_new(
			PP_EUNSUPPORTED,
			"is a kernel with no header, and no kallsyms that says for which machine; give the file that the target boots, or vmlinux");
	return vector_push(&self->elf.sections, (struct elf_section){ "" });
}

/* The note is no part of the address space, and so can be added before that is known. */
static struct pp_error *add_loose_note(struct rebuilding *self)
{
	struct bytes memory = contents_of(self);
	struct bytes note = memory_build_id_note(memory, self->elf.big_endian);

	if (!note.size)
		return NULL;
	return vector_push(
		&self->elf.sections,
		(struct elf_section){ ".notes", .type = SHT_NOTE, .size = note.size,
				      .file_offset = (size_t)(note.data - memory.data) });
}

static struct pp_error *keep_unplaced(struct rebuilding *self, struct blob *out)
{
	struct bytes memory = contents_of(self);

	self->elf.big_endian =
		self->elf.machine == EM_S390 || (!memory_build_id_note(memory, false).size &&
						 memory_build_id_note(memory, true).size);
	TRY(add_loose_note(self));
	TRY(vector_push(&self->elf.sections,
			(struct elf_section){ UNPLACED_SECTION, .type = SHT_PROGBITS,
					      .size = memory.size }));
	return elf_compose(&self->elf, &self->payload.contents, out);
}

/* @symbols have the first byte at @start. Moves them to @link_addr, if that is 0 then to any. */
static struct pp_error *place_memory(struct rebuilding *self, symbol_list *symbols, uint64_t start,
				     uint64_t link_addr, bool is_linked)
{
	if (!link_addr && is_linked)
		return memory_add_sections(contents_of(self), start, symbols, &self->elf);
	move_symbols(symbols, -start);
	if (!link_addr)
		TRY(memory_link_addr(contents_of(self), &self->elf, symbols, &link_addr));
	link_addr = link_addr ?: start > UINT32_MAX / 2 ? start : NOMINAL_LINK_ADDR;
	move_symbols(symbols, link_addr);
	return memory_add_sections(contents_of(self), link_addr, symbols, &self->elf);
}

static struct pp_error *rebuild_memory(struct rebuilding *self, struct blob *out)
{
	struct kallsyms_table *table = &self->table;
	uint64_t link_addr = 0, start = 0;

	TRY(choose_machine(self, &table->symbols));
	if (!table->symbols.count)
		return keep_unplaced(self, out);
	self->elf.big_endian = table->big_endian;
	if (self->elf.word_size == 8)
		TRY(memory_relocate(&self->payload.contents, table->big_endian, &link_addr));
	if (!kallsyms_read_addresses(contents_of(self), self->elf.word_size, table))
		return disagreeing_tables();
	/* Before it could be relocated, s390's kernel did start at 0. */
	if (table->origin == ORIGIN_UNKNOWN && self->elf.machine == EM_S390 && !link_addr)
		table->origin = ORIGIN_ZERO;
	if (table->origin == ORIGIN_ZERO)
		start = link_addr;
	if (table->origin == ORIGIN_CONTENTS || start ||
	    memory_start(contents_of(self), &table->symbols, table->tokens_at, &start)) {
		TRY(place_memory(self, &table->symbols, start, link_addr,
				 table->origin == ORIGIN_ZERO));
	} else {
		/* Names need no code, and code at the wrong address would be worse than none. */
		TRY(memory_add_sections((struct bytes){ 0 }, 0, &table->symbols, &self->elf));
		TRY(add_loose_note(self));
	}
	return finish(self, &table->symbols, out);
}

struct pp_error *vmlinux_rebuild(struct bytes file, struct blob *out)
{
	cleanup(rebuilding_deinit) struct rebuilding self = { 0 };

	TRY(payload_unwrap(file, &self.payload));
	TRY(kallsyms_read_names(contents_of(&self), &self.table));
	return is_elf(contents_of(&self)) ? rebuild_elf(&self, out) : rebuild_memory(&self, out);
}

struct pp_error *vmlinux_rebuild_with(const struct elf_file *kernel, symbol_list *symbols,
				      struct blob *out)
{
	const struct elf_section *memory = elf_section_by_name(kernel, UNPLACED_SECTION);
	struct bytes contents = memory ? memory->data : kernel->contents.bytes;
	cleanup(rebuilding_deinit) struct rebuilding self = {
		.payload = { .machine = kernel->machine, .word_size = kernel->word_size },
		.elf.big_endian = kernel->big_endian,
	};
	uint64_t start, link_addr = 0;

	*out = (struct blob){ 0 };
	if (memory ? !memory_start(contents, symbols, 0, &start) : !move_to_text(kernel, symbols))
		return NULL;
	buffer_put(&self.payload.contents, contents.data, contents.size);
	TRY(buffer_check(&self.payload.contents));
	if (!memory) {
		TRY(adopt_sections(&self, kernel));
		return finish(&self, symbols, out);
	}
	TRY(choose_machine(&self, symbols));
	if (kernel->word_size == 8)
		TRY(memory_relocate(&self.payload.contents, kernel->big_endian, &link_addr));
	TRY(place_memory(&self, symbols, start, link_addr, false));
	return finish(&self, symbols, out);
}

bool vmlinux_is_rebuilt(const struct elf_file *file)
{
	return elf_section_by_name(file, REBUILT_SECTION);
}

bool vmlinux_is_unplaced(const struct elf_file *file)
{
	return elf_section_by_name(file, UNPLACED_SECTION);
}
