#include "formats/boot/kallsyms_table.h"

#include "formats/base/text.h"

#define TOKENS 256
#define INDEX_SIZE ((size_t)2 * TOKENS)
#define SYMBOLS_A_MARKER 256
#define LONGEST_NAME 4096
#define LARGEST_TEXT (1 << 30)
#define MOST_TOKEN_TABLES 16
/* Old assemblers for arm64 read the table's ".align 8" as a power of two. */
#define WIDEST_ALIGNMENT 256
/* How far the count of symbols is sought before the tokens, and how many names are tried. */
#define FARTHEST_COUNT ((size_t)128 << 20)
#define MOST_STEPS (4 * KALLSYMS_MOST_SYMBOLS)

/* Each character that occurs in a name is the token of its own number. */
static const char digits[] = "0\0001\0002\0003\0004\0005\0006\0007\0008\0009";

struct finder {
	struct bytes contents;
	struct kallsyms_table *table;
	struct bytes tokens[TOKENS];
	uint32_t steps;
};

static const uint8_t *find_digits(struct bytes contents)
{
	return contents.size ? memmem(contents.data, contents.size, digits, sizeof(digits)) : NULL;
}

static bool is_padding(struct bytes contents, size_t from, size_t to)
{
	if (from > to || to - from >= WIDEST_ALIGNMENT || to > contents.size)
		return false;
	while (from < to && !contents.data[from])
		from++;
	return from == to;
}

/* Whether an index at @at describes a table that has the token "0" at @zero and ends at @end. */
static bool index_fits(struct finder *self, size_t at, bool big_endian, size_t zero, size_t end)
{
	const uint8_t *index = self->contents.data + at;
	size_t before = load_u16(index + (size_t)2 * '0', big_endian), start = zero - before;
	size_t offset = 0;

	if (before > zero)
		return false;
	for (size_t i = 0; i < TOKENS; i++) {
		const uint8_t *token = self->contents.data + start + offset;

		if (load_u16(index + 2 * i, big_endian) != offset || start + offset >= end)
			return false;
		self->tokens[i] = (struct bytes){ token, strlen((const char *)token) };
		offset += self->tokens[i].size + 1;
	}
	self->table->big_endian = big_endian;
	self->table->tokens_at = start;
	self->table->index_at = at;
	return start + offset == end;
}

static bool read_tokens(struct finder *self, size_t zero)
{
	struct bytes contents = self->contents;
	size_t end = zero;

	for (size_t left = TOKENS - '0'; left; left -= !contents.data[end++]) {
		if (end == contents.size || end - zero > UINT16_MAX)
			return false;
	}
	for (size_t at = end; is_padding(contents, end, at) && bytes_hold(contents, at, INDEX_SIZE);
	     at++) {
		if (index_fits(self, at, false, zero, end) || index_fits(self, at, true, zero, end))
			return true;
	}
	return false;
}

/* Advances @from past the digits of the next sound token table. */
static bool find_tokens(struct finder *self, size_t *from)
{
	const uint8_t *zero;

	while (self->steps < MOST_STEPS &&
	       (zero = find_digits(bytes_from(self->contents, *from)))) {
		*from = (size_t)(zero - self->contents.data) + 1;
		self->steps += LONGEST_NAME;
		if (read_tokens(self, *from - 1))
			return true;
	}
	return false;
}

bool kallsyms_may_be_in(struct bytes contents)
{
	struct kallsyms_table table;

	return find_tokens(&(struct finder){ contents, &table }, &(size_t){ 0 });
}

/* The tokens of the name at @at, which is advanced. Empty if no name can be there. */
static struct bytes next_name(const struct finder *self, size_t *at)
{
	const uint8_t *data = self->contents.data;
	size_t end = self->table->tokens_at, length;
	struct bytes first;

	if (*at + 2 > end)
		return (struct bytes){ 0 };
	length = data[(*at)++];
	if (length & 0x80)
		length = (length & 0x7f) | (size_t)data[(*at)++] << 7;
	if (!length || length > end - *at)
		return (struct bytes){ 0 };
	first = self->tokens[data[*at]];
	*at += length;
	/* A name starts with its type, which is a letter or a question mark. */
	return (struct bytes){ data + *at - length,
			       first.size && first.data[0] >= '?' ? length : 0 };
}

/* Only padding, and perhaps the names' sorted order, lie between the markers and the tokens. */
static bool leads_to_tokens(const struct finder *self, size_t markers_end, size_t count)
{
	size_t tokens_at = self->table->tokens_at, gap = tokens_at - markers_end;

	return is_padding(self->contents, markers_end, tokens_at) ||
	       gap - 3 * count < 2 * sizeof(uint64_t) || gap - 4 * count < 2 * sizeof(uint64_t);
}

typedef VECTOR(size_t) offset_vector;

static bool markers_follow(const struct finder *self, size_t names_end,
			   const offset_vector *expected, size_t count)
{
	for (size_t at = names_end; is_padding(self->contents, names_end, at); at++) {
		for (size_t width = 4; width <= 8; width += 4) {
			size_t end = at + expected->count * width, agreeing = 0;

			while (end <= self->table->tokens_at && agreeing < expected->count &&
			       load_uint(self->contents.data + at + agreeing * width, width,
					 self->table->big_endian) == expected->items[agreeing])
				agreeing++;
			if (agreeing == expected->count && leads_to_tokens(self, end, count))
				return true;
		}
	}
	return false;
}

static struct pp_error *names_fit(struct finder *self, size_t start, size_t count, bool *fit)
{
	auto_vector offset_vector markers = { 0 };
	size_t at = start;

	*fit = false;
	for (size_t i = 0; i < count; i++) {
		size_t offset = at - start;

		if (++self->steps > MOST_STEPS || !next_name(self, &at).size)
			return NULL;
		if (i % SYMBOLS_A_MARKER == 0)
			TRY(vector_push(&markers, offset));
	}
	self->steps += WIDEST_ALIGNMENT;
	*fit = markers_follow(self, at, &markers, count);
	return NULL;
}

/* Leaves the table empty if a name is not text, or if none marks the start of the kernel's code. */
static struct pp_error *expand_names(struct finder *self, size_t at, size_t count)
{
	struct kallsyms_table *table = self->table;
	const char *name;

	table->names.size = 0;
	for (size_t i = 0; i < count; i++) {
		struct bytes packed = next_name(self, &at);
		size_t start = table->names.size;

		for (size_t n = 0; n < packed.size; n++) {
			struct bytes token = self->tokens[packed.data[n]];

			if (table->names.size - start + token.size > LONGEST_NAME)
				return NULL;
			buffer_put(&table->names, token.data, token.size);
		}
		buffer_putc(&table->names, 0);
		if (table->names.size > KALLSYMS_MOST_NAME_BYTES)
			return error_new(PP_ELIMIT, "its kallsyms has more than 256 MiB of names, "
						    "unlike any kernel's; give vmlinux");
	}
	TRY(buffer_check(&table->names));
	TRY(vector_reserve(&table->symbols, count));
	for (name = table->names.data; table->symbols.count < count; name += strlen(name) + 1)
		table->symbols.items[table->symbols.count++] =
			(struct listed_symbol){ .name = name + 1, .type = name[0] };
	if (!symbol_list_find(&table->symbols, "_stext") &&
	    !symbol_list_find(&table->symbols, "_text")) {
		self->steps += (uint32_t)(table->names.size / 16);
		table->symbols.count = 0;
	}
	return NULL;
}

/* Goes back from the tokens to a number that counts the names after it. */
static struct pp_error *find_names(struct finder *self)
{
	struct kallsyms_table *table = self->table;
	size_t farthest = MIN(table->tokens_at, FARTHEST_COUNT);

	for (size_t back = 4; back <= farthest && self->steps < MOST_STEPS; back += 4) {
		size_t at = table->tokens_at - back, start = at + 4;
		uint32_t count = load_u32(self->contents.data + at, table->big_endian);
		bool fit;

		if (!count || count > MIN(KALLSYMS_MOST_SYMBOLS, back / 2))
			continue;
		while (start < MIN(table->tokens_at, at + WIDEST_ALIGNMENT) &&
		       !self->contents.data[start])
			start++;
		TRY(names_fit(self, start, count, &fit));
		if (fit)
			TRY(expand_names(self, start, count));
		table->count_at = at;
		if (table->symbols.count)
			break;
	}
	return NULL;
}

struct pp_error *kallsyms_read_names(struct bytes contents, struct kallsyms_table *out)
{
	struct finder self = { contents, out };
	size_t from = 0;

	*out = (struct kallsyms_table){ 0 };
	for (int tried = 0;
	     !out->symbols.count && tried < MOST_TOKEN_TABLES && find_tokens(&self, &from); tried++)
		TRY(find_names(&self));
	return NULL;
}

enum address_form {
	FROM_ENTRY, /* a signed offset from the entry itself */
	FROM_BASE, /* an unsigned offset */
	BELOW_BASE, /* a negative number counts up from the base, and any other is the address */
	WHOLE_WORD,
};

struct address_layout {
	enum address_form form;
	size_t word_size, entries_at, base_at;
};

static uint64_t address_of(const struct address_layout *layout, uint64_t base, size_t entry_at,
			   uint64_t entry)
{
	uint64_t with_sign = (uint64_t)sign_extend(entry, 32);

	switch (layout->form) {
	case FROM_ENTRY:
		return entry_at + with_sign;
	case FROM_BASE:
		return base + entry;
	case BELOW_BASE:
		return entry > INT32_MAX ? base - 1 - with_sign : entry;
	default:
		return entry;
	}
}

/* Zeros rise too, be they padding or entries that wait for relocation. */
static bool is_plausible(const symbol_list *symbols)
{
	const struct listed_symbol *start = symbol_list_find(symbols, "_stext");
	const struct listed_symbol *end = symbol_list_find(symbols, "_etext");
	size_t steps = 0;

	for (size_t i = 1; i < symbols->count; i++)
		steps += symbols->items[i].addr != symbols->items[i - 1].addr;
	return steps > symbols->count / 8 &&
	       (!start || !end || end->addr - start->addr - 1 < LARGEST_TEXT);
}

/* The kernel searches its table by halves, so only the right layout gives rising addresses. */
static bool try_layout(struct bytes contents, const struct address_layout *layout,
		       struct kallsyms_table *table)
{
	size_t width = layout->form == WHOLE_WORD ? layout->word_size : 4, at = layout->entries_at;
	bool has_base = layout->form == FROM_BASE || layout->form == BELOW_BASE;
	uint64_t base = 0, previous = 0, first,
		 highest = UINT64_MAX >> (64 - 8 * layout->word_size);

	if (!bytes_hold(contents, at, table->symbols.count * width) ||
	    (has_base && !bytes_hold(contents, layout->base_at, layout->word_size)))
		return false;
	if (has_base)
		base = load_uint(contents.data + layout->base_at, layout->word_size,
				 table->big_endian);
	first = load_uint(contents.data + at, width, table->big_endian);
	/* Code comes before the tables, and a base is at or near the first symbol. */
	if (layout->form == FROM_ENTRY ? address_of(layout, 0, at, first) >= at :
					 layout->form == FROM_BASE && first > contents.size)
		return false;
	vector_for_each(symbol, &table->symbols) {
		symbol->addr = address_of(layout, base, at,
					  load_uint(contents.data + at, width, table->big_endian));
		if (symbol->addr < previous || symbol->addr > highest)
			return false;
		previous = symbol->addr;
		at += width;
	}
	table->origin = layout->form == FROM_ENTRY		    ? ORIGIN_CONTENTS :
			has_base && !base && layout->word_size == 8 ? ORIGIN_UNKNOWN :
								      ORIGIN_ZERO;
	return is_plausible(&table->symbols);
}

static bool try_with_base(struct bytes contents, struct address_layout layout,
			  struct kallsyms_table *table)
{
	if (!is_padding(contents, layout.entries_at + 4 * table->symbols.count, layout.base_at))
		return false;
	layout.form = FROM_BASE;
	if (try_layout(contents, &layout, table))
		return true;
	layout.form = BELOW_BASE;
	return layout.word_size == 8 && try_layout(contents, &layout, table) &&
	       vector_last(&table->symbols)->addr > INT32_MAX;
}

/* Until Linux 6.3 the addresses come first, and each part starts at a multiple of @alignment. */
static bool try_before_names(struct bytes contents, size_t word_size, size_t alignment,
			     struct kallsyms_table *table)
{
	size_t count = table->symbols.count, end = table->count_at;
	struct address_layout layout = { WHOLE_WORD, word_size };

	/* The count was once a word, whose low half may come second. */
	if ((table->tokens_at - end) % alignment && table->big_endian && end >= 4)
		end -= 4;
	if ((table->tokens_at - end) % alignment)
		return false;
	layout.base_at = end - (size_t)align_up(word_size, alignment);
	layout.entries_at = layout.base_at - (size_t)align_up(4 * count, alignment);
	if (is_padding(contents, layout.base_at + word_size, end) &&
	    try_with_base(contents, layout, table))
		return true;
	layout.entries_at = end - (size_t)align_up(word_size * count, alignment);
	return is_padding(contents, layout.entries_at + word_size * count, end) &&
	       try_layout(contents, &layout, table);
}

static bool try_after_index(struct bytes contents, size_t word_size, struct kallsyms_table *table)
{
	size_t at = table->index_at + INDEX_SIZE;
	struct address_layout layout = { FROM_ENTRY, word_size, at,
					 at + (size_t)align_up(4 * table->symbols.count,
							       word_size) };

	if (try_layout(contents, &layout, table) || try_with_base(contents, layout, table))
		return true;
	layout.form = WHOLE_WORD;
	return try_layout(contents, &layout, table);
}

bool kallsyms_read_addresses(struct bytes contents, size_t word_size, struct kallsyms_table *table)
{
	for (size_t alignment = word_size; alignment <= WIDEST_ALIGNMENT; alignment *= 2) {
		if (try_before_names(contents, word_size, alignment, table) ||
		    (alignment == word_size && try_after_index(contents, word_size, table)))
			return true;
	}
	return false;
}

void kallsyms_table_deinit(struct kallsyms_table *table)
{
	vector_deinit(&table->symbols);
	buffer_deinit(&table->names);
}

const struct listed_symbol *symbol_list_find(const symbol_list *symbols, const char *name)
{
	vector_for_each(symbol, symbols) {
		if (symbol->name[0] == name[0] && text_equal(symbol->name, name))
			return symbol;
	}
	return NULL;
}
