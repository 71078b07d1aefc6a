#include "analyzer/symbols/symtab.h"

#include "analyzer/architectures.h"
#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"
#include "formats/elf/elf_table.h"

#define NAMES_AHEAD 16

struct pp_error *symtab_add(struct symtab *table, const struct symbol *symbol)
{
	return vector_push(&table->symbols, *symbol);
}

static struct symbol symbol_from_elf(const struct arch *arch, const struct elf_symbol *entry)
{
	bool is_function = entry->type == STT_FUNC || entry->type == STT_GNU_IFUNC;
	struct symbol symbol = {
		.addr = entry->link_addr,
		.size = entry->size,
		.name = entry->name,
		.rank = is_function ? SYMBOL_FUNCTION : SYMBOL_SIZED,
		.binding = entry->binding,
		.other = entry->other,
		.thumb = arch->has_mode_bit && is_function && (entry->link_addr & 1),
	};

	symbol.addr -= symbol.thumb;
	if (!symbol.size) {
		uint64_t offset = symbol.addr - entry->section->link_addr;

		symbol.rank = !is_function && symbol_name_is_marker(symbol.name) ? SYMBOL_MARKER :
										   SYMBOL_LABEL;
		symbol.size = offset < entry->section->size ? entry->section->size - offset : 0;
	}
	return symbol;
}

/* A full symbol table spells out versions, as in memcpy@@GLIBC_2.14. */
static struct pp_error *cut_version(struct symtab *table, struct symbol *symbol)
{
	const char *at = strchr(symbol->name + 1, '@');

	if (!at || symbol->binding == STB_LOCAL)
		return NULL;
	symbol->name = arena_strndup(&table->names, symbol->name, (size_t)(at - symbol->name));
	return symbol->name ? NULL : error_no_memory();
}

/* Zeros in a string table leave some names empty, and cut short the one in which they start. */
static void drop_cut_names(struct symtab *table, size_t first, struct bytes strings)
{
	size_t kept = first;

	for (size_t i = first; i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];
		size_t next = (uintptr_t)symbol->name + strlen(symbol->name) + 1 -
			      (uintptr_t)strings.data;

		if (next >= strings.size || strings.data[next])
			table->symbols.items[kept++] = *symbol;
	}
	table->symbols.count = kept;
}

/* Names lie all over the string table, so they are looked at in a pass that can fetch ahead. */
static struct pp_error *tidy_names(struct symtab *table, size_t first,
				   const struct elf_table *entries)
{
	bool lost_a_name = false;
	struct symbol *symbols = table->symbols.items;
	size_t kept = first;

	for (size_t i = first; i < table->symbols.count; i++) {
		struct symbol symbol = symbols[i];

		if (i + NAMES_AHEAD < table->symbols.count)
			prefetch(symbols[i + NAMES_AHEAD].name);
		lost_a_name |= !symbol.name[0] && symbol.rank == SYMBOL_FUNCTION;
		if (symbol_name_is_internal(symbol.name))
			continue;
		if (!table->is_kernel)
			TRY(cut_version(table, &symbol));
		symbols[kept++] = symbol;
	}
	table->symbols.count = kept;
	if (lost_a_name) {
		table->damaged_file = entries->file->name;
		drop_cut_names(table, first, entries->strings);
	}
	return NULL;
}

static bool is_zeroed(const struct elf_symbol *entry)
{
	return entry->is_undefined && entry->type == STT_NOTYPE && entry->binding == STB_LOCAL &&
	       !entry->link_addr && !entry->name[0];
}

/* No linker writes a function that lies outside its section. */
static bool is_misplaced(const struct elf_symbol *entry)
{
	return entry->type == STT_FUNC && entry->size && entry->section &&
	       entry->link_addr - entry->section->link_addr > entry->section->size;
}

struct pp_error *symtab_add_elf(struct symtab *table, struct elf_file *file,
				const struct elf_section *section, bool code)
{
	struct elf_table entries = elf_table_open(file, section);
	const struct arch *arch = arch_by_elf(file->machine, file->word_size);
	size_t first = table->symbols.count;
	const char *source_file = NULL;
	bool is_damaged = section && section->type != SHT_NOBITS && section->size && !entries.count;
	size_t last_zeroed = SIZE_MAX - 1;
	struct elf_symbol entry;

	table->is_kernel = file->type != ET_REL && elf_section_by_name(file, ".init.text");
	/* Only the part that is filled takes memory, and it is never copied to grow. */
	TRY(vector_reserve(&table->symbols, table->symbols.count + entries.count));
	for (size_t i = 1; elf_symbol_read(&entries, i, &entry); i++) {
		struct symbol *symbol = &table->symbols.items[table->symbols.count];

		/* ELF allows an empty entry among the local ones, but a run of them is a hole. */
		if (is_zeroed(&entry)) {
			is_damaged |= i >= section->info || i == last_zeroed + 1;
			last_zeroed = i;
		}
		if (is_misplaced(&entry)) {
			is_damaged = true;
			continue;
		}
		if (entry.type == STT_FILE)
			source_file = entry.name[0] ? entry.name : NULL;
		if (!entry.section || !(entry.section->flags & SHF_ALLOC) ||
		    elf_section_is_code(entry.section) != code || entry.type == STT_SECTION ||
		    entry.type == STT_TLS)
			continue;
		*symbol = symbol_from_elf(arch, &entry);
		symbol->source_file = entry.binding == STB_LOCAL ? source_file : NULL;
		table->symbols.count++;
	}
	if (is_damaged)
		table->damaged_file = file->name;
	if (section)
		elf_section_release(file, section);
	return tidy_names(table, first, &entries);
}

/* x86 lays thunks side by side under one sized name, which says less than each one's label. */
static int naming_rank(const struct symbol *symbol)
{
	return symbol->rank == SYMBOL_SIZED && text_ends_with(symbol->name, "_array") ?
		       2 * SYMBOL_MARKER + 1 :
		       2 * symbol->rank;
}

static int compare_extents(const struct symbol *a, const struct symbol *b)
{
	return COMPARE(a->size > 0, b->size > 0) ?: COMPARE(naming_rank(a), naming_rank(b));
}

/* From worst to best: an exported name wins, and among those perf's choice. */
static int compare_aliases(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_extents(a, b)						 ?:
		       COMPARE(a->binding != STB_LOCAL, b->binding != STB_LOCAL) ?:
		       COMPARE(a->binding != STB_WEAK, b->binding != STB_WEAK)	 ?:
		       COMPARE(strspn(b->name, "_"), strspn(a->name, "_"))	 ?:
		       COMPARE(strlen(a->name), strlen(b->name))		 ?:
		       strcmp(b->name, a->name);
}

/* The order of /proc/kallsyms, of which perf takes the last. */
static int compare_kernel_aliases(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_extents(a, b)					       ?:
		       COMPARE(a->binding == STB_WEAK, b->binding == STB_WEAK) ?:
		       COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))     ?:
		       strcmp(a->name, b->name);
}

static bool covers(const struct symbol *symbol, uint64_t addr)
{
	return addr - symbol->addr < symbol->size;
}

static const struct symbol *enclosing(const struct symtab *table, const struct symbol *symbol)
{
	return symbol->enclosing ? &table->symbols.items[symbol->enclosing - 1] : NULL;
}

/* @symbol, or the nearest symbol around it, that covers @addr. */
static const struct symbol *covering(const struct symtab *table, const struct symbol *symbol,
				     uint64_t addr)
{
	while (symbol && !covers(symbol, addr))
		symbol = enclosing(table, symbol);
	return symbol;
}

/* The best of some aliases, set inside the longest, which names whatever lies past the best's end.
 */
static const struct symbol *nest_in_longest(struct symtab *table, size_t first, size_t end)
{
	struct symbol *symbols = table->symbols.items, *best = &symbols[end - 1];
	uint64_t longest = best->size;

	for (size_t i = first; i < end; i++) {
		if (symbols[i].rank >= SYMBOL_SIZED && symbols[i].size > longest) {
			longest = symbols[i].size;
			best->enclosing = (uint32_t)i + 1;
		}
	}
	return best;
}

struct pp_error *symtab_finish(struct symtab *table)
{
	const struct symbol *open = NULL; /* the innermost sized symbol so far */
	struct symbol *symbols;

	TRY(vector_sort_by(&table->symbols, addr));
	symbols = table->symbols.items;
	for (size_t first = 0, end; first < table->symbols.count; first = end) {
		uint64_t addr = symbols[first].addr, reach = UINT64_MAX - addr;

		for (end = first + 1; end < table->symbols.count && symbols[end].addr == addr;)
			end++;
		if (end - first > 1)
			qsort(symbols + first, end - first, sizeof(*symbols),
			      table->is_kernel ? compare_kernel_aliases : compare_aliases);
		open = covering(table, open, addr);
		if (end < table->symbols.count)
			reach = symbols[end].addr - addr;
		/* The symbol that ended a label may be among the lost ones. */
		if (table->damaged_file)
			reach = MIN(reach, 1);
		if (open)
			reach = MIN(reach, open->addr + open->size - addr);
		for (struct symbol *symbol = symbols + first; symbol < symbols + end; symbol++) {
			symbol->enclosing = open ? (uint32_t)(open - symbols) + 1 : 0;
			if (symbol->rank < SYMBOL_SIZED)
				symbol->size =
					table->damaged_file && symbol->rank == SYMBOL_MARKER ?
						0 :
						MIN(symbol->size, reach);
		}
		if (symbols[end - 1].rank >= SYMBOL_SIZED)
			open = nest_in_longest(table, first, end);
	}
	return NULL;
}

void symtab_deinit(struct symtab *table)
{
	vector_deinit(&table->symbols);
	arena_deinit(&table->names);
}

const struct symbol *symtab_at(const struct symtab *table, uint64_t addr)
{
	size_t below = vector_count_at_most(&table->symbols, addr, addr);
	const struct symbol *symbol = below ? &table->symbols.items[below - 1] : NULL;

	if (symbol && symbol->rank == SYMBOL_MARKER && symbol->enclosing)
		symbol = enclosing(table, symbol);
	return covering(table, symbol, addr);
}

const struct symbol *symtab_function_at(const struct symtab *table, uint64_t addr)
{
	const struct symbol *symbol = symtab_at(table, addr);

	return symbol && symbol->rank < SYMBOL_SIZED && symbol->enclosing ?
		       enclosing(table, symbol) :
		       symbol;
}

const struct symbol *symtab_next_alias(const struct symtab *table, const struct symbol *symbol,
				       const struct symbol *previous)
{
	const struct symbol *symbols = table->symbols.items;
	size_t end = previous ? (size_t)(previous - symbols) :
				vector_count_at_most(&table->symbols, addr, symbol->addr);

	while (end-- && symbols[end].addr == symbol->addr) {
		if (&symbols[end] != symbol && symbols[end].rank == SYMBOL_FUNCTION)
			return &symbols[end];
	}
	return NULL;
}

const struct symbol *symtab_find(const struct symtab *table, const char *name,
				 const struct symbol *previous)
{
	size_t first = previous ? (size_t)(previous - table->symbols.items) + 1 : 0;

	for (size_t i = first; i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];

		if (i + NAMES_AHEAD < table->symbols.count)
			prefetch(symbol[NAMES_AHEAD].name);
		if (symbol->name[0] == name[0] && text_equal(symbol->name, name))
			return symbol;
	}
	return NULL;
}
