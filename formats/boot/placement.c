/* Ties a kernel's symbols to its bytes, and its bytes to the address that they were linked for. */
#include "formats/base/keyed_sort.h"
#include "formats/boot/memory_image.h"
#include "formats/boot/wrappers.h"

#define FUNCTIONS_TESTED 512
#define FARTHEST_TEXT ((uint64_t)16 << 20)
#define PROLOGUE_BUCKETS 4096
#define POINTERS_TESTED 1024
#define MOST_VOTES ((size_t)1 << 20)
#define FEWEST_VOTES 8

/* How many pairs of functions would start with the same four bytes. Fill is left out. */
static uint64_t likeness(struct bytes memory, const uint64_t *functions, size_t count,
			 uint64_t start)
{
	uint16_t seen[PROLOGUE_BUCKETS] = { 0 };
	uint64_t pairs = 0;

	for (size_t i = 0; i < count; i++) {
		const uint8_t *code = bytes_slice(memory, functions[i] - start, 16).data;

		if (code && memcmp(code, code + 4, 12) != 0)
			pairs += seen[(load_u32(code, false) * UINT32_C(0x9e3779b1)) >> 20]++;
	}
	return pairs;
}

/* A compiler starts most functions in a few ways, which shows at one placement and at no other. */
static bool start_by_prologues(struct bytes memory, const symbol_list *symbols, uint64_t text,
			       uint64_t *out)
{
	uint64_t functions[FUNCTIONS_TESTED], best = 0, rival = 0;
	size_t count = 0, all = 0, index = 0;

	vector_for_each(symbol, symbols)
		all += listed_symbol_is_code(symbol);
	vector_for_each(symbol, symbols) {
		if (listed_symbol_is_code(symbol) && index++ % (all / FUNCTIONS_TESTED + 1) == 0 &&
		    (!count || functions[count - 1] != symbol->addr))
			functions[count++] = symbol->addr;
	}
	for (uint64_t at = text % KERNEL_PAGE; at < MIN(memory.size, FARTHEST_TEXT);
	     at += KERNEL_PAGE) {
		uint64_t pairs = likeness(memory, functions, count, text - at);

		rival = MAX(rival, MIN(best, pairs));
		if (pairs > best)
			*out = text - at;
		best = MAX(best, pairs);
	}
	return best > 2 * rival + count;
}

static bool start_by_banner(struct bytes memory, const symbol_list *symbols, uint64_t *out)
{
	const struct listed_symbol *symbol = symbol_list_find(symbols, "linux_banner");

	/* Newer kernels keep a draft of the banner too. */
	for (struct bytes rest = memory, banner; symbol && (banner = find_banner(rest)).size;) {
		size_t at = (size_t)(banner.data - memory.data);

		*out = symbol->addr - at;
		if (*out % KERNEL_PAGE == 0)
			return true;
		rest = bytes_from(memory, at + banner.size);
	}
	return false;
}

bool memory_start(struct bytes memory, const symbol_list *symbols, size_t tokens_at, uint64_t *out)
{
	const struct listed_symbol *tokens = symbol_list_find(symbols, "kallsyms_token_table");
	const struct listed_symbol *text = symbol_list_find(symbols, "_text");
	const struct listed_symbol *first = symbol_list_find(symbols, "_start");
	const struct listed_symbol *code = symbol_list_find(symbols, "_stext") ?: text;

	if (tokens && tokens_at) {
		*out = tokens->addr - tokens_at;
		return true;
	}
	if (start_by_banner(memory, symbols, out) ||
	    (code && start_by_prologues(memory, symbols, code->addr, out)))
		return true;
	/* RISC-V has its header before _text. s390 may have its boot code there, with no symbol. */
	if (!first || (text && text->addr < first->addr))
		first = text;
	if (!first || (first->addr == (code ?: first)->addr && is_boot_image(memory)))
		return false;
	*out = first->addr;
	return true;
}

struct number {
	uint64_t value;
};

typedef VECTOR(struct number) number_vector;

/* Words that lie close to the next one, as in a table of functions. */
static struct pp_error *collect_pointers(struct bytes memory, uint64_t reach,
					 const struct elf_composition *form, number_vector *out)
{
	size_t width = form->word_size, kept = 0;
	uint64_t previous = 0;

	for (size_t at = 0; at + width <= memory.size && out->count < MOST_VOTES; at += width) {
		uint64_t word = width == 8 ? load_u64(memory.data + at, form->big_endian) :
					     load_u32(memory.data + at, form->big_endian);

		if (word > UINT16_MAX && word != previous && word % 2 == 0 &&
		    word - previous + reach < 2 * reach)
			TRY(vector_push(out, (struct number){ word }));
		previous = word;
	}
	TRY(vector_sort_by(out, value));
	vector_for_each(word, out) {
		if (!kept || word->value != out->items[kept - 1].value)
			out->items[kept++] = *word;
	}
	out->count = kept;
	return NULL;
}

/* The place in the page comes first, so that sorting groups the functions by it. */
static uint64_t page_key(uint64_t addr)
{
	return addr % KERNEL_PAGE << 32 | (uint32_t)(addr / KERNEL_PAGE);
}

static struct pp_error *cast_votes(const number_vector *pointers, const number_vector *functions,
				   number_vector *votes)
{
	for (size_t i = 0; i < pointers->count; i += pointers->count / POINTERS_TESTED + 1) {
		uint64_t pointer = pointers->items[i].value, in_page = pointer % KERNEL_PAGE;

		for (size_t n = vector_count_at_most(functions, value, in_page << 32 | UINT32_MAX);
		     n-- && functions->items[n].value >> 32 == in_page &&
		     votes->count < MOST_VOTES;) {
			uint64_t page = (uint32_t)functions->items[n].value;

			TRY(vector_push(votes,
					(struct number){ pointer - in_page - page * KERNEL_PAGE }));
		}
	}
	return vector_sort_by(votes, value);
}

struct pp_error *memory_link_addr(struct bytes memory, const struct elf_composition *form,
				  const symbol_list *symbols, uint64_t *out)
{
	auto_vector number_vector pointers = { 0 };
	auto_vector number_vector functions = { 0 };
	auto_vector number_vector votes = { 0 };
	size_t best = 0, rival = 0;

	TRY(collect_pointers(memory_past_text(memory, 0, symbols), memory.size, form, &pointers));
	vector_for_each(symbol, symbols) {
		if (listed_symbol_is_code(symbol) &&
		    (symbol == symbols->items || symbol[-1].addr != symbol->addr))
			TRY(vector_push(&functions, (struct number){ page_key(symbol->addr) }));
	}
	TRY(vector_sort_by(&functions, value));
	TRY(cast_votes(&pointers, &functions, &votes));
	for (size_t first = 0, end; first < votes.count; first = end) {
		end = vector_count_at_most(&votes, value, votes.items[first].value);
		rival = MAX(rival, MIN(best, end - first));
		if (end - first > best)
			*out = votes.items[first].value;
		best = MAX(best, end - first);
	}
	if (best < 2 * rival + FEWEST_VOTES)
		*out = 0;
	return NULL;
}
