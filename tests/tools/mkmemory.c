/* Writes the bytes that the recipe on stdin describes: a kernel's memory, or a header around it. */
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/base/vector.h"
#include "tests/support/recipe.h"

#define FILLER_SIZE 32
#define WORD_TOKEN 0x80
#define WORD_TOKEN_TEXT "filler_"

struct entry {
	uint64_t addr;
	const char *name; /* with its type in front */
};

struct memory {
	struct recipe recipe; /* first, so that the handler finds the rest */
	struct packer bytes, relocations;
	uint64_t base, relocation_type;
	size_t word;
	VECTOR(struct entry) symbols;
};

static void grow_to(struct memory *self, uint64_t addr)
{
	if (addr - self->base > self->bytes.out.size)
		buffer_fill(&self->bytes.out, 0,
			    (size_t)(addr - self->base) - self->bytes.out.size);
	must(buffer_check(&self->bytes.out));
}

static uint64_t end_of(const struct memory *self)
{
	return self->base + self->bytes.out.size;
}

static void put_at(struct memory *self, uint64_t addr, struct bytes data)
{
	grow_to(self, addr + data.size);
	if (data.size)
		memcpy(self->bytes.out.data + (addr - self->base), data.data, data.size);
}

static void add_symbol(struct memory *self, uint64_t addr, char type, const char *name)
{
	name = must_have(arena_printf(&self->recipe.arena, "%c%s", type, name));
	must(vector_push(&self->symbols, (struct entry){ addr, name }));
}

static void put_pointer(struct memory *self, uint64_t value)
{
	if (self->relocation_type) {
		pack(&self->relocations, 8, end_of(self));
		pack(&self->relocations, 8, self->relocation_type);
		pack(&self->relocations, 8, value);
	}
	pack(&self->bytes, self->word, self->relocation_type ? 0 : value);
}

static void load_symbols(struct memory *self, Elf *elf, Elf_Scn *table, size_t strings, bool data)
{
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++) {
		const char *name = elf_strptr(elf, strings, symbol.st_name);
		bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
		GElf_Shdr section;

		if (!name[0] || name[0] == '$' || symbol.st_shndx >= SHN_LORESERVE ||
		    !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section))
			continue;
		if (section.sh_flags & SHF_EXECINSTR)
			add_symbol(self, symbol.st_value, is_local ? 't' : 'T', name);
		else if (data)
			add_symbol(self, symbol.st_value, is_local ? 'd' : 'D', name);
	}
}

static void load_vmlinux(struct memory *self, struct recipe *recipe)
{
	int fd = open(recipe_text(recipe, "file", ""), O_RDONLY | O_CLOEXEC);
	Elf *elf = must_have(elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL);
	bool data = recipe_number(recipe, "data_symbols", 0);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
		if (header.sh_type == SHT_SYMTAB)
			load_symbols(self, elf, section, header.sh_link, data);
		else if ((header.sh_flags & SHF_ALLOC) && header.sh_type != SHT_NOBITS)
			put_at(self, header.sh_addr,
			       (struct bytes){ elf_rawdata(section, NULL)->d_buf,
					       (size_t)header.sh_size });
	}
	elf_end(elf);
	close(fd);
}

/* Functions of uneven size that all start alike, and then a table of pointers to them. */
static void add_fillers(struct memory *self, uint64_t count)
{
	size_t first = self->symbols.count;
	uint32_t noise = 1;

	for (uint64_t i = 0; i < count; i++) {
		add_symbol(self, end_of(self), 't',
			   arena_printf(&self->recipe.scratch, WORD_TOKEN_TEXT "%0*d", i ? 1 : 200,
					(int)i));
		pack(&self->bytes, 4, 0xe92d40e0);
		for (uint32_t words = 4 + (noise >> 20) % FILLER_SIZE; words; words--)
			pack(&self->bytes, 4, noise = noise * 1664525 + 1013904223);
	}
	pack_padding(&self->bytes, 0, 8);
	for (size_t i = first; i < self->symbols.count; i++)
		put_pointer(self, self->symbols.items[i].addr);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return COMPARE(a->addr, b->addr) ?: strcmp(a->name, b->name);
}

static void put_addresses(struct memory *self, const char *form, size_t alignment)
{
	uint64_t base = 0;

	vector_for_each(symbol, &self->symbols)
		base = base || symbol->name[0] == 'A' ? base : symbol->addr;
	vector_for_each(symbol, &self->symbols) {
		if (text_equal(form, "words"))
			put_pointer(self, symbol->addr);
		else if (text_equal(form, "relative"))
			pack(&self->bytes, 4, symbol->addr - end_of(self));
		else if (text_equal(form, "percpu"))
			pack(&self->bytes, 4,
			     symbol->addr < base ? symbol->addr : base - 1 - symbol->addr);
		else
			pack(&self->bytes, 4, symbol->addr - base);
	}
	pack_padding(&self->bytes, 0, alignment);
	if (text_equal(form, "offsets") || text_equal(form, "percpu"))
		put_pointer(self, base);
	pack_padding(&self->bytes, 0, alignment);
}

static void put_name(struct buffer *out, const char *name)
{
	bool has_word = text_starts_with(name + 1, WORD_TOKEN_TEXT);
	const char *rest = name + 1 + (has_word ? strlen(WORD_TOKEN_TEXT) : 0);
	size_t length = 1 + has_word + strlen(rest);

	buffer_putc(out, (char)(length < 0x80 ? length : length | 0x80));
	if (length >= 0x80)
		buffer_putc(out, (char)(length >> 7));
	buffer_putc(out, name[0]);
	if (has_word)
		buffer_putc(out, (char)WORD_TOKEN);
	buffer_puts(out, rest);
}

static void put_names(struct memory *self, size_t width, size_t alignment)
{
	struct packer markers = { .big_endian = self->bytes.big_endian };
	size_t start;

	pack(&self->bytes, width, self->symbols.count);
	pack_padding(&self->bytes, 0, alignment);
	start = self->bytes.out.size;
	for (size_t i = 0; i < self->symbols.count; i++) {
		if (i % 256 == 0)
			pack(&markers, width, self->bytes.out.size - start);
		put_name(&self->bytes.out, self->symbols.items[i].name);
	}
	pack_padding(&self->bytes, 0, alignment);
	pack_bytes(&self->bytes, buffer_bytes(&markers.out));
	pack_padding(&self->bytes, 0, alignment);
	buffer_deinit(&markers.out);
}

static void put_tokens(struct memory *self, size_t alignment)
{
	size_t start = self->bytes.out.size, offsets[256];

	for (int i = 0; i < 256; i++) {
		offsets[i] = self->bytes.out.size - start;
		if (i > ' ' && i < 0x7f)
			buffer_putc(&self->bytes.out, (char)i);
		else
			buffer_puts(&self->bytes.out, i == WORD_TOKEN ? WORD_TOKEN_TEXT : "unused");
		buffer_putc(&self->bytes.out, 0);
	}
	pack_padding(&self->bytes, 0, alignment);
	for (int i = 0; i < 256; i++)
		pack(&self->bytes, 2, offsets[i]);
}

static void put_kallsyms(struct memory *self, struct recipe *recipe)
{
	const char *form = recipe_text(recipe, "form", "offsets");
	size_t alignment = recipe_size(recipe, "align", self->word);
	bool is_last = recipe_number(recipe, "addresses_last", 0);

	vector_sort(&self->symbols, compare_entries);
	pack_padding(&self->bytes, 0, alignment);
	if (!is_last)
		put_addresses(self, form, alignment);
	put_names(self, recipe_number(recipe, "wide", 0) ? self->word : 4, alignment);
	if (recipe_number(recipe, "order", 0)) {
		for (size_t i = 0; i < self->symbols.count; i++)
			pack_bytes(&self->bytes,
				   (struct bytes){ (uint8_t[]){ 0, (uint8_t)(i >> 8), (uint8_t)i },
						   3 });
		pack_padding(&self->bytes, 0, alignment);
	}
	put_tokens(self, alignment);
	if (is_last)
		put_addresses(self, form, alignment);
}

static void put_data(struct memory *self, struct recipe *recipe, uint64_t at)
{
	struct packer data = { .big_endian = self->bytes.big_endian };
	struct numbers words = recipe_numbers(recipe, "words");
	size_t width = recipe_size(recipe, "width", 4);

	buffer_puts(&data.out, recipe_text(recipe, "text", ""));
	for (size_t i = 0; i < words.count; i++)
		pack(&data, width, words.items[i]);
	pack_bytes(&data, recipe_bytes(recipe, "data"));
	put_at(self, at, buffer_bytes(&data.out));
	buffer_deinit(&data.out);
}

static void handle(struct recipe *recipe)
{
	struct memory *self = (struct memory *)recipe;

	if (recipe_is(recipe, "memory")) {
		self->base = recipe_number(recipe, "base", 0);
		self->word = recipe_size(recipe, "word", 8);
		self->relocation_type = recipe_number(recipe, "relocation", 0);
		self->relocations.big_endian = self->bytes.big_endian =
			text_equal(recipe_text(recipe, "endian", "little"), "big");
	} else if (recipe_is(recipe, "vmlinux")) {
		load_vmlinux(self, recipe);
	} else if (recipe_is(recipe, "put")) {
		put_data(self, recipe, recipe_number(recipe, "at", end_of(self)));
	} else if (recipe_is(recipe, "symbol")) {
		add_symbol(self, recipe_number(recipe, "at", end_of(self)),
			   recipe_text(recipe, "type", "T")[0], recipe_text(recipe, "name", ""));
	} else if (recipe_is(recipe, "fillers")) {
		add_fillers(self, recipe_number(recipe, "count", 0));
	} else if (recipe_is(recipe, "kallsyms")) {
		put_kallsyms(self, recipe);
	} else {
		recipe_fail(recipe, "unknown keyword");
	}
}

int main(int argc, char **argv)
{
	struct memory self = { { handle }, .word = 8 };

	if (argc != 2) {
		fputs("usage: mkmemory OUTPUT|- <RECIPE\n", stderr);
		return 2;
	}
	recipe_run_file(&self.recipe, "-");
	if (self.relocations.out.size)
		put_at(&self, align_up(end_of(&self), 8), buffer_bytes(&self.relocations.out));
	write_file(argv[1], buffer_bytes(&self.bytes.out));
	buffer_deinit(&self.bytes.out);
	buffer_deinit(&self.relocations.out);
	vector_deinit(&self.symbols);
	recipe_deinit(&self.recipe);
	return 0;
}
