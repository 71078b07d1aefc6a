#include "analyzer/code/entry_map.h"

#include "analyzer/code/instructions.h"
#include "analyzer/code/kernel_tables.h"
#include "formats/base/keyed_sort.h"
#include "formats/target/rewind_rules.h"
#include "formats/unwind/call_frames.h"
#include "formats/unwind/landing_pads.h"

#define TABLE_ENTRY_SIZE 4

enum mark {
	MARK_START,
	MARK_ENTRY,
	MARKS
};

struct code_section {
	uint64_t start;
	struct bytes bytes;
	uint8_t *marks; /* MARKS bits for each byte */
};

enum function_trait {
	UNDECODABLE = 1,
	JUMPS_TO_REGISTER = 2,
	HAS_LABEL_TAKEN = 4, /* some code takes an address inside it, and may add to that */
};

struct entry_map {
	const struct image *image;
	VECTOR(struct code_section) sections; /* sorted */
	uint8_t *traits; /* by symbol index */
};

/* Parts of one function. */
struct kin {
	const struct symbol *a, *b;
};

struct builder {
	struct image *image;
	struct entry_map *map;
	VECTOR(uint64_t) tables; /* addresses outside code that code takes */
	VECTOR(struct kin) kin;
	uint64_t budget; /* bytes left to read; in a sound file, nothing is read many times */
};

static const struct code_section *section_at(const struct entry_map *map, uint64_t addr)
{
	size_t below = vector_count_at_most(&map->sections, start, addr);
	const struct code_section *section = below ? &map->sections.items[below - 1] : NULL;

	return section && addr - section->start < section->bytes.size ? section : NULL;
}

static void set_mark_in(const struct code_section *section, uint64_t addr, enum mark mark)
{
	uint64_t bit = (addr - section->start) * MARKS + mark;

	section->marks[bit / 8] |= (uint8_t)BIT(bit % 8);
}

static bool has_mark(const struct entry_map *map, uint64_t addr, enum mark mark)
{
	const struct code_section *section = section_at(map, addr);
	uint64_t bit = section ? (addr - section->start) * MARKS + mark : 0;

	return section && (section->marks[bit / 8] & BIT(bit % 8));
}

/* False if @addr is not in code. */
static bool mark_entry(const struct entry_map *map, uint64_t addr)
{
	const struct code_section *section = section_at(map, addr);

	if (section)
		set_mark_in(section, addr, MARK_ENTRY);
	return section;
}

static const struct symbol *function_at(const struct entry_map *map, uint64_t addr)
{
	const struct symbol *function = symtab_function_at(&map->image->symbols, addr);

	return function && function->rank >= SYMBOL_SIZED ? function : NULL;
}

static bool is_cold_part(const struct symbol *function)
{
	return function && symbol_name_is_cold(function->name);
}

static uint8_t *traits_of(const struct entry_map *map, const struct symbol *function)
{
	return &map->traits[function - map->image->symbols.symbols.items];
}

static void add_trait(const struct entry_map *map, const struct symbol *function, uint8_t trait)
{
	if (function)
		*traits_of(map, function) |= trait;
}

static bool spend(struct builder *builder, uint64_t size)
{
	builder->budget -= MIN(size, builder->budget);
	return builder->budget;
}

static struct pp_error *note_branch(struct builder *builder, const struct symbol *function,
				    const struct insn *insn)
{
	const struct symbol *other;

	mark_entry(builder->map, insn->target);
	if (!function || insn->flow != FLOW_JUMP || insn->target - function->addr < function->size)
		return NULL;
	other = function_at(builder->map, insn->target);
	if (is_cold_part(other))
		return vector_push(&builder->kin, (struct kin){ function, other });
	return NULL;
}

/* A constant may look like an address by chance, so it is a label only of the function itself. */
static struct pp_error *note_address(struct builder *builder, const struct symbol *function,
				     uint64_t addr, bool is_constant)
{
	const struct symbol *owner;

	if (!mark_entry(builder->map, addr))
		return vector_push(&builder->tables, addr);
	owner = function_at(builder->map, addr);
	if (owner != function && !is_cold_part(owner) &&
	    (is_constant || (owner && owner->addr == addr)))
		return NULL; /* a number, or a pointer to a function */
	add_trait(builder->map, function, HAS_LABEL_TAKEN);
	return function && owner ? vector_push(&builder->kin, (struct kin){ function, owner }) :
				   NULL;
}

/* From a symbol or the start of a section, up to the next symbol. */
static struct pp_error *sweep_piece(struct builder *builder, const struct code_section *section,
				    uint64_t start, uint64_t end)
{
	const struct rewind_rules *rules = builder->image->arch->rewind;
	const struct symbol *function = function_at(builder->map, start);
	struct instructions walk = {
		builder->image->arch,
		{ { section->bytes.data, (size_t)(end - section->start) }, section->start, start },
		end - start
	};
	bool is_dead = true; /* nothing falls into the position, so something must lead there */

	while (instructions_advance(&walk)) {
		struct insn_leads leads;

		if (function && walk.code.addr - function->addr >= function->size)
			function = NULL;
		rules->survey(&walk.code, &walk.insn, &leads);
		set_mark_in(section, walk.code.addr, MARK_START);
		if (is_dead || leads.is_entry)
			set_mark_in(section, walk.code.addr, MARK_ENTRY);
		if (walk.insn.is_invalid)
			add_trait(builder->map, function, UNDECODABLE);
		if (leads.jumps_to_register)
			add_trait(builder->map, function, JUMPS_TO_REGISTER);
		if (walk.insn.has_target)
			TRY(note_branch(builder, function, &walk.insn));
		if (leads.takes_address)
			TRY(note_address(builder, function, leads.address,
					 !walk.insn.has_operand_addr));
		if (leads.is_padding)
			is_dead = is_dead && walk.code.addr != start;
		else
			is_dead = walk.insn.flow != FLOW_NEXT && !walk.insn.is_conditional;
	}
	return NULL;
}

static struct pp_error *sweep_section(struct builder *builder, const struct code_section *section)
{
	const struct symtab *table = &builder->image->symbols;
	uint64_t at = section->start, end = at + section->bytes.size;

	while (at < end) {
		size_t next = vector_count_at_most(&table->symbols, addr, at);
		uint64_t stop = next < table->symbols.count ?
					MIN(table->symbols.items[next].addr, end) :
					end;

		TRY(sweep_piece(builder, section, at, stop));
		at = stop;
	}
	return NULL;
}

/* Nothing says how long a table is, so it is read for as long as it leads to instructions. */
static struct pp_error *mark_relative_tables(struct builder *builder)
{
	uint64_t previous = 0;

	TRY(sort_by_key(builder->tables.items, builder->tables.count, sizeof(uint64_t), 0));
	vector_for_each(table, &builder->tables) {
		struct bytes entries = *table != previous ? image_bytes(builder->image, *table) :
							    (struct bytes){ 0 };

		previous = *table;
		for (size_t at = 0; bytes_hold(entries, at, TABLE_ENTRY_SIZE);
		     at += TABLE_ENTRY_SIZE) {
			uint64_t target =
				*table + (uint64_t)(int32_t)load_u32(entries.data + at, false);

			if (!has_mark(builder->map, target, MARK_START) ||
			    !spend(builder, TABLE_ENTRY_SIZE))
				break;
			mark_entry(builder->map, target);
		}
	}
	return NULL;
}

/* Absolute jump tables and computed gotos. A RELA section's addends are found this way too. */
static void mark_stored_pointers(struct builder *builder, const struct elf_section *section)
{
	size_t word_size = builder->image->arch->word_size;

	if (elf_section_is_code(section) || !spend(builder, section->data.size))
		return;
	for (size_t at = 0; bytes_hold(section->data, at, word_size); at += word_size)
		mark_entry(builder->map, word_size == 8 ? load_u64(section->data.data + at, false) :
							  load_u32(section->data.data + at, false));
}

/* A module's branches between sections, and its pointers, are in its relocations alone. */
static struct pp_error *mark_relocated(struct builder *builder, const struct elf_section *section)
{
	struct relocation_range relocations;

	TRY(image_relocations(builder->image, section->link_addr, section->size, &relocations));
	for (size_t i = 0; i < relocations.count; i++) {
		const struct relocation *relocation = &relocations.items[i];
		const struct symbol *function = function_at(builder->map, relocation->place);
		uint64_t addr = relocation->symbol_addr + (uint64_t)relocation->addend;

		if (relocation->is_undefined)
			continue;
		if (relocation->howto->kind == RELOC_ABSOLUTE)
			TRY(note_address(builder, function, image_wrap(builder->image, addr),
					 false));
		else if (elf_section_is_code(section))
			mark_entry(builder->map,
				   image_wrap(builder->image, addr + relocation->howto->width));
	}
	return NULL;
}

static struct pp_error *mark_kernel_targets(struct builder *builder)
{
	static const enum site_kind kinds[] = { SITE_EXCEPTION, SITE_JUMP_LABEL };

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		struct kernel_sites sites;

		TRY(image_kernel_sites(builder->image, kinds[kind], &sites));
		for (size_t i = 0; i < sites.count; i++)
			mark_entry(builder->map, sites.items[i].target);
	}
	return NULL;
}

static void mark_pads_of(struct builder *builder, const struct call_frames *frames,
			 const struct symbol *function)
{
	struct landing_pads pads;
	uint64_t start, table, pad;

	if (!call_frames_find_lsda(frames, function->addr, &start, &table))
		return;
	pads = landing_pads_open(cursor_over(image_bytes(builder->image, table), false), table,
				 start, frames->word_size);
	if (!spend(builder, pads.call_sites.left))
		return;
	while (landing_pads_next(&pads, &pad))
		mark_entry(builder->map, pad);
	if (pads.call_sites.overrun)
		add_trait(builder->map, function, UNDECODABLE);
}

static struct pp_error *mark_landing_pads(struct builder *builder)
{
	const struct image *image = builder->image;
	const struct elf_section *section = elf_section_by_name(image->file, ".eh_frame");
	struct call_frames frames = { .is_eh_frame = true, .word_size = image->arch->word_size };
	struct pp_error *error;

	if (!section || !elf_section_by_name(image->file, ".gcc_except_table"))
		return NULL;
	frames.section = section->data;
	frames.link_addr = section->link_addr;
	error = call_frames_open(&frames, (struct bytes){ 0 }, 0);
	vector_for_each(symbol, &image->symbols.symbols) {
		if (!error && symbol == function_at(builder->map, symbol->addr))
			mark_pads_of(builder, &frames, symbol);
	}
	call_frames_close(&frames);
	return error;
}

/* Twice, so that a trait gets from one part of a function through its body to another part. */
static void share_traits(struct builder *builder)
{
	for (int pass = 0; pass < 2; pass++) {
		vector_for_each(kin, &builder->kin) {
			add_trait(builder->map, kin->a, *traits_of(builder->map, kin->b));
			add_trait(builder->map, kin->b, *traits_of(builder->map, kin->a));
		}
	}
}

static struct pp_error *add_sections(struct builder *builder)
{
	struct entry_map *map = builder->map;

	vector_for_each(section, &builder->image->file->sections) {
		if (!elf_section_is_code(section) || !section->data.size ||
		    section->link_addr + section->data.size < section->link_addr ||
		    !spend(builder, section->data.size))
			continue;
		TRY(vector_push(&map->sections,
				(struct code_section){ section->link_addr, section->data }));
		vector_last(&map->sections)->marks =
			calloc(section->data.size / (8 / MARKS) + 1, 1);
		if (!vector_last(&map->sections)->marks)
			return error_no_memory();
	}
	return vector_sort_by(&map->sections, start);
}

static struct pp_error *build(struct builder *builder)
{
	const struct elf_file *file = builder->image->file;
	size_t symbol_count = builder->image->symbols.symbols.count;

	builder->map->traits = calloc(symbol_count + 1, 1);
	if (!builder->map->traits)
		return error_no_memory();
	TRY(add_sections(builder));
	vector_for_each(section, &builder->map->sections)
		TRY(sweep_section(builder, section));
	vector_for_each(section, &file->sections) {
		if (!(section->flags & SHF_ALLOC))
			continue;
		if (file->type == ET_REL)
			TRY(mark_relocated(builder, section));
		else
			mark_stored_pointers(builder, section);
	}
	TRY(mark_relative_tables(builder));
	TRY(mark_kernel_targets(builder));
	TRY(mark_landing_pads(builder));
	share_traits(builder);
	if (!builder->budget)
		memset(builder->map->traits, UNDECODABLE, symbol_count);
	return NULL;
}

static void destroy_map(void *value)
{
	struct entry_map *map = value;

	vector_for_each(section, &map->sections)
		free(section->marks);
	vector_deinit(&map->sections);
	free(map->traits);
	free(map);
}

static struct pp_error *create_map(struct image *image, void **out)
{
	struct builder builder = {
		.image = image,
		.map = calloc(1, sizeof(*builder.map)),
		.budget = 4 * (uint64_t)image->file->contents.bytes.size,
	};
	struct pp_error *error;

	if (!builder.map)
		return error_no_memory();
	builder.map->image = image;
	error = build(&builder);
	vector_deinit(&builder.tables);
	vector_deinit(&builder.kin);
	if (error)
		destroy_map(builder.map);
	else
		*out = builder.map;
	return error;
}

struct pp_error *image_entry_map(struct image *image, const struct entry_map **out)
{
	static const struct image_extension extension = { create_map, destroy_map };
	void *map;

	TRY(image_extension_get(image, &extension, &map));
	*out = map;
	return NULL;
}

/* Whether every target of the function's indirect jumps is among the marks. */
static bool is_understood(const struct entry_map *map, const struct symbol *function)
{
	const struct image *image = map->image;
	uint8_t traits = *traits_of(map, function);

	if (traits & UNDECODABLE)
		return false;
	if (!(traits & JUMPS_TO_REGISTER))
		return true;
	return !(traits & HAS_LABEL_TAKEN) && image->arch->rewind->tables_are_self_relative &&
	       image->file->type != ET_REL;
}

bool entry_map_is_closed(const struct entry_map *map, uint64_t link_addr)
{
	const struct symbol *function = function_at(map, link_addr);

	return function && is_understood(map, function) && section_at(map, link_addr) &&
	       !has_mark(map, link_addr, MARK_ENTRY);
}

bool entry_map_insn_around(const struct entry_map *map, uint64_t link_addr, uint64_t *start)
{
	for (*start = link_addr; section_at(map, *start); --*start) {
		if (has_mark(map, *start, MARK_START))
			return true;
	}
	return false;
}
