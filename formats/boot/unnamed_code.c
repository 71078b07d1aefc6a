#include "formats/boot/unnamed_code.h"

#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"

/* Two offsets, a feature, and the lengths of the original and of the replacement. */
#define ALTERNATIVE_SIZE 12
#define FEWEST_ALTERNATIVES 16
#define FEWEST_FTRACE_SITES 1024
#define LARGEST_EXIT_CODE (1 << 17)
#define X86_CALL 0xe8
#define X86_CALL_SIZE 5

static uint64_t relative_at(const uint8_t *field, uint64_t place, bool big_endian)
{
	return place + (uint64_t)sign_extend(load_u32(field, big_endian), 32);
}

static bool is_alternative(struct bytes memory, size_t at, bool big_endian, uint64_t code_end)
{
	const uint8_t *entry = bytes_slice(memory, at, ALTERNATIVE_SIZE).data;
	uint64_t original;

	if (!entry || entry[10] % 4 || (entry[11] && entry[11] != entry[10]))
		return false;
	original = relative_at(entry, at, big_endian);
	return original % 4 == 0 && original < MIN(at, code_end + LARGEST_EXIT_CODE) &&
	       relative_at(entry + 4, at + 4, big_endian) < memory.size;
}

/* The table follows the init code, and a little code for exits. */
struct bytes find_alternatives(struct bytes memory, bool big_endian, uint64_t code_end)
{
	for (size_t at = (size_t)align_up(MIN(code_end, memory.size), 4); at < memory.size;
	     at += 4) {
		size_t size = 0;

		while (is_alternative(memory, at + size, big_endian, code_end))
			size += ALTERNATIVE_SIZE;
		if (size >= (size_t)FEWEST_ALTERNATIVES * ALTERNATIVE_SIZE)
			return bytes_slice(memory, at, size);
	}
	return (struct bytes){ 0 };
}

/* No other table points into the code once for nearly each function. It is among the init data. */
struct bytes find_ftrace_sites(struct bytes memory, uint64_t start, const symbol_list *symbols,
			       const struct elf_composition *form)
{
	const struct listed_symbol *first = symbol_list_find(symbols, "_stext");
	const struct listed_symbol *last = symbol_list_find(symbols, "_einittext");
	size_t width = form->word_size, fewest = FEWEST_FTRACE_SITES, length = 0;

	if (!first || !last || symbol_list_find(symbols, "__start_mcount_loc"))
		return (struct bytes){ 0 };
	fewest = MAX(fewest, symbols->count / 3);
	for (size_t at = (size_t)align_up(MIN(last->addr - start, memory.size), width);
	     at + width <= memory.size; at += width) {
		uint64_t addr = load_uint(memory.data + at, width, form->big_endian);

		/* The code for exits follows the init code. */
		if (addr - first->addr < last->addr - first->addr + LARGEST_EXIT_CODE)
			length++;
		else if (length >= fewest)
			return bytes_slice(memory, at - length * width, length * width);
		else
			length = 0;
	}
	return (struct bytes){ 0 };
}

static struct bytes bytes_between(struct bytes contents, const struct elf_composition *elf,
				  uint64_t from, uint64_t to)
{
	vector_for_each(section, &elf->sections) {
		if ((section->flags & SHF_ALLOC) && section->type != SHT_NOBITS &&
		    from - section->link_addr < section->size)
			return bytes_slice(contents,
					   section->file_offset + from - section->link_addr,
					   to - from);
	}
	return (struct bytes){ 0 };
}

/* arm64 keeps the replacements of a source file's alternatives after its last function. */
static struct pp_error *add_replacements(struct bytes contents, const struct elf_composition *elf,
					 const struct elf_section *section, code_limits *out)
{
	struct bytes table = bytes_slice(contents, section->file_offset, section->size);

	for (size_t at = 0; at + ALTERNATIVE_SIZE <= table.size; at += ALTERNATIVE_SIZE) {
		if (table.data[at + 11])
			TRY(vector_push(
				out, (struct code_limit){ relative_at(table.data + at + 4,
								      section->link_addr + at + 4,
								      elf->big_endian) }));
	}
	return NULL;
}

/* A weak function that was overridden loses its name, but keeps its code and its site for ftrace.
 */
static struct pp_error *add_overridden(struct bytes contents, const struct elf_composition *elf,
				       const symbol_list *symbols, code_limits *out)
{
	const struct listed_symbol *start = symbol_list_find(symbols, "__start_mcount_loc");
	const struct listed_symbol *stop = symbol_list_find(symbols, "__stop_mcount_loc");
	auto_vector code_limits sites = { 0 };
	size_t next = 0;
	struct bytes table = { 0 };

	if (start && stop)
		table = bytes_between(contents, elf, start->addr, stop->addr);
	vector_for_each(section, &elf->sections) {
		if (text_equal(section->name, FOUND_SITES_SECTION))
			table = bytes_slice(contents, section->file_offset, section->size);
	}
	for (size_t at = 0; at + elf->word_size <= table.size; at += elf->word_size)
		TRY(vector_push(&sites,
				(struct code_limit){ load_uint(table.data + at, elf->word_size,
							       elf->big_endian) }));
	TRY(vector_sort_by(&sites, link_addr));
	for (size_t i = 1; i < sites.count; i++) {
		uint64_t before = sites.items[i - 1].link_addr, site = sites.items[i].link_addr;

		while (next < symbols->count && symbols->items[next].addr <= before)
			next++;
		/* Some sites are the no-ops just before a function. */
		if (before < site && next < symbols->count && site + 8 < symbols->items[next].addr)
			TRY(vector_push(out, sites.items[i]));
	}
	return NULL;
}

/* x86's build drops those sites from the table, but the code still shows them. */
static struct pp_error *add_stray_entries(struct bytes contents, const struct elf_section *section,
					  const symbol_list *symbols, code_limits *out)
{
	const struct listed_symbol *hook = symbol_list_find(symbols, "__fentry__");
	struct bytes code = bytes_slice(contents, section->file_offset, section->size);
	const uint8_t *call;
	size_t past = 0;

	for (size_t at = 0; hook && at + X86_CALL_SIZE <= code.size &&
			    (call = memchr(code.data + at, X86_CALL, code.size - at - 4));
	     at++) {
		uint64_t site = section->link_addr + (at = (size_t)(call - code.data));

		if (relative_at(call + 1, site + X86_CALL_SIZE, false) != hook->addr)
			continue;
		while (past < symbols->count && symbols->items[past].addr <= site)
			past++;
		/* Only an endbr64 comes before a function's own. */
		if (past && site - symbols->items[past - 1].addr > 4)
			TRY(vector_push(out, (struct code_limit){ site }));
	}
	return NULL;
}

struct pp_error *find_unnamed_code(struct bytes contents, const struct elf_composition *elf,
				   const symbol_list *symbols, code_limits *out)
{
	size_t budget = contents.size; /* sections may be made to overlap */

	vector_for_each(section, &elf->sections) {
		if (section->type != SHT_PROGBITS || section->size > budget)
			continue;
		budget -= (size_t)section->size;
		if (elf->machine == EM_AARCH64 && text_equal(section->name, ".altinstructions"))
			TRY(add_replacements(contents, elf, section, out));
		if ((elf->machine == EM_X86_64 || elf->machine == EM_386) &&
		    text_ends_with(section->name, ".text"))
			TRY(add_stray_entries(contents, section, symbols, out));
	}
	TRY(add_overridden(contents, elf, symbols, out));
	return vector_sort_by(out, link_addr);
}
