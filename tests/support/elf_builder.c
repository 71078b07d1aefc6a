#include "tests/support/elf_builder.h"

#include <elf.h>

#include "tests/support/recipe.h"

struct built_section {
	const char *name;
	uint64_t type, flags, addr, offset, size, alignment, link, info, entry_size;
	struct buffer contents;
};

struct built_symbol {
	const char *name;
	uint64_t value, size, type, binding, other, section, index;
};

struct built_reloc {
	uint64_t section, offset, type, addend;
	const struct built_symbol *symbol;
};

struct elf_builder {
	struct recipe recipe; /* first, so that its handler can find the builder */
	uint64_t machine, type, flags;
	size_t word;
	bool big_endian, has_addends;
	uint64_t last_section;
	VECTOR(struct built_section) sections;
	VECTOR(struct built_symbol *) symbols;
	struct hash_table symbols_by_name;
	VECTOR(struct built_reloc) relocs;
};

/* clang-format off */
static const struct named_value machines[] = {
	{ "x86_64", EM_X86_64 }, { "i386", EM_386 }, { "s390x", EM_S390 }, { "arm64", EM_AARCH64 },
	{ "arm", EM_ARM }, { "ppc64le", EM_PPC64 }, { "riscv64", EM_RISCV }, { 0 }
};

/* No word means two things, so one table serves every field. */
static const struct named_value words[] = {
	{ "little", 0 }, { "big", 1 },
	{ "rel", ET_REL }, { "exec", ET_EXEC }, { "dyn", ET_DYN }, { "core", ET_CORE },
	{ "progbits", SHT_PROGBITS }, { "nobits", SHT_NOBITS }, { "note", SHT_NOTE },
	{ "alloc", SHF_ALLOC }, { "write", SHF_WRITE }, { "code", SHF_ALLOC | SHF_EXECINSTR },
	{ "notype", STT_NOTYPE }, { "object", STT_OBJECT }, { "func", STT_FUNC },
	{ "section", STT_SECTION }, { "file", STT_FILE }, { "ifunc", STT_GNU_IFUNC },
	{ "local", STB_LOCAL }, { "global", STB_GLOBAL }, { "weak", STB_WEAK },
	{ 0 }
};
/* clang-format on */

static const char *kept_text(struct recipe *recipe, const char *key, const char *fallback)
{
	return must_have(arena_strdup(&recipe->arena, recipe_text(recipe, key, fallback)));
}

static void set_header(struct elf_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	uint64_t machine = recipe_names(recipe, "machine", machines, "x86_64");
	bool is_narrow = machine == EM_386 || machine == EM_ARM;

	builder->machine = machine;
	builder->type = recipe_names(recipe, "type", words, "exec");
	builder->word = recipe_size(recipe, "word", is_narrow ? 4 : 8);
	builder->big_endian = recipe_names(recipe, "endian", words, machine == EM_S390 ? "1" : "0");
	builder->has_addends = recipe_number(recipe, "rela", !is_narrow);
	builder->flags = recipe_number(recipe, "flags", machine == EM_PPC64 ? 2 : 0);
}

static size_t push_section(struct elf_builder *builder, struct built_section section)
{
	section.size = MAX(section.size, section.contents.size);
	must(vector_push(&builder->sections, section));
	return builder->sections.count - 1;
}

static void add_section(struct elf_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct packer contents = { .big_endian = builder->big_endian };
	struct numbers numbers = recipe_numbers(recipe, "words");
	size_t width = recipe_size(recipe, "width", 4);
	uint64_t fill = recipe_number(recipe, "fill", 0);
	auto_vector string_vector strings = { 0 };
	struct built_section section = {
		.name = kept_text(recipe, "name", ".text"),
		.type = recipe_names(recipe, "type", words, "progbits"),
		.addr = recipe_number(recipe, "addr", 0),
		.offset = recipe_number(recipe, "offset", 0),
		.size = recipe_number(recipe, "size", 0),
		.alignment = recipe_number(recipe, "align", 8),
	};

	section.flags = recipe_names(recipe, "flags", words,
				     strstr(section.name, "text") ? "code" : "alloc");
	for (size_t i = 0; i < numbers.count; i++)
		pack(&contents, width, numbers.items[i]);
	pack_bytes(&contents, recipe_bytes(recipe, "data"));
	must(text_split(recipe_text(recipe, "strings", ""), '|', &recipe->scratch, &strings));
	vector_for_each(string, &strings)
		buffer_put(&contents.out, *string, strlen(*string) + 1);
	if (section.type != SHT_NOBITS && section.size > contents.out.size)
		buffer_fill(&contents.out, (char)fill, (size_t)section.size - contents.out.size);
	section.contents = contents.out;
	builder->last_section = push_section(builder, section);
}

static void add_build_id(struct elf_builder *builder)
{
	struct bytes id = recipe_bytes(&builder->recipe, "id");
	struct packer note = { .big_endian = builder->big_endian };

	pack(&note, 4, 4);
	pack(&note, 4, id.size);
	pack(&note, 4, NT_GNU_BUILD_ID);
	buffer_put(&note.out, "GNU", 4);
	pack_bytes(&note, id);
	pack_padding(&note, 0, 4);
	push_section(builder, (struct built_section){ .name = ".note.gnu.build-id",
						      .type = SHT_NOTE,
						      .alignment = 4,
						      .contents = note.out });
}

static uint64_t chosen_section(struct elf_builder *builder)
{
	const char *name = recipe_text(&builder->recipe, "section", NULL);

	if (!name)
		return builder->last_section;
	if (text_equal(name, "undef") || text_equal(name, "abs"))
		return *name == 'u' ? SHN_UNDEF : SHN_ABS;
	for (size_t i = 1; i < builder->sections.count; i++) {
		if (text_equal(builder->sections.items[i].name, name))
			return i;
	}
	recipe_fail(&builder->recipe, "no section %s so far", name);
}

static const struct built_symbol *push_symbol(struct elf_builder *builder,
					      struct built_symbol symbol)
{
	struct built_symbol *kept =
		must_have(arena_copy(&builder->recipe.arena, &symbol, sizeof(symbol)));

	must(vector_push(&builder->symbols, kept));
	must(hash_table_put(&builder->symbols_by_name, hash_string(symbol.name), kept));
	return kept;
}

static void add_symbol(struct elf_builder *builder)
{
	struct recipe *recipe = &builder->recipe;

	push_symbol(builder, (struct built_symbol){
				     .name = kept_text(recipe, "name", ""),
				     .value = recipe_number(recipe, "value", 0),
				     .size = recipe_number(recipe, "size", 0),
				     .type = recipe_names(recipe, "type", words, "func"),
				     .binding = recipe_names(recipe, "bind", words, "global"),
				     .other = recipe_number(recipe, "other", 0),
				     .section = chosen_section(builder),
			     });
}

/* A name that no symbol has so far stands for that section, or else for an undefined symbol. */
static const struct built_symbol *symbol_named(struct elf_builder *builder, const char *name)
{
	const struct built_symbol *known =
		hash_table_get(&builder->symbols_by_name, hash_string(name));
	struct built_symbol symbol = { .name = name, .binding = STB_GLOBAL };

	for (size_t i = 1; !known && i < builder->sections.count; i++) {
		if (text_equal(builder->sections.items[i].name, name))
			symbol = (struct built_symbol){ .name = name,
							.type = STT_SECTION,
							.section = i };
	}
	return known ?: push_symbol(builder, symbol);
}

static void add_reloc(struct elf_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct built_reloc reloc = {
		.section = chosen_section(builder),
		.offset = recipe_number(recipe, "offset", 0),
		.type = recipe_number(recipe, "type", 0),
		.addend = builder->has_addends ? recipe_number(recipe, "addend", 0) : 0,
		.symbol = symbol_named(builder, kept_text(recipe, "symbol", "")),
	};

	must(vector_push(&builder->relocs, reloc));
}

static void handle_line(struct recipe *recipe)
{
	struct elf_builder *builder = (struct elf_builder *)recipe;

	if (recipe_is(recipe, "elf"))
		set_header(builder);
	else if (!builder->word)
		recipe_fail(recipe, "an 'elf' line must come first");
	else if (recipe_is(recipe, "section"))
		add_section(builder);
	else if (recipe_is(recipe, "symbol"))
		add_symbol(builder);
	else if (recipe_is(recipe, "reloc"))
		add_reloc(builder);
	else if (recipe_is(recipe, "build_id"))
		add_build_id(builder);
	else
		recipe_fail(recipe, "unknown keyword");
}

struct elf_builder *elf_builder_create(void)
{
	struct elf_builder *builder = must_have(calloc(1, sizeof(*builder)));

	builder->recipe.handle = handle_line;
	push_section(builder, (struct built_section){ .name = "" });
	return builder;
}

void elf_builder_destroy(struct elf_builder *builder)
{
	vector_for_each(section, &builder->sections)
		buffer_deinit(&section->contents);
	vector_deinit(&builder->sections);
	vector_deinit(&builder->symbols);
	vector_deinit(&builder->relocs);
	hash_table_deinit(&builder->symbols_by_name);
	recipe_deinit(&builder->recipe);
	free(builder);
}

void elf_builder_add_file(struct elf_builder *builder, const char *path)
{
	recipe_run_file(&builder->recipe, path);
}

static size_t add_string(struct buffer *table, const char *text)
{
	size_t offset = table->size;

	buffer_put(table, text, strlen(text) + 1);
	return offset;
}

static void put_symbol(struct packer *out, size_t word, size_t name,
		       const struct built_symbol *symbol)
{
	pack(out, 4, name);
	if (word == 4) {
		pack(out, 4, symbol->value);
		pack(out, 4, symbol->size);
	}
	pack(out, 1, symbol->binding << 4 | symbol->type);
	pack(out, 1, symbol->other);
	pack(out, 2, symbol->section);
	if (word == 8) {
		pack(out, 8, symbol->value);
		pack(out, 8, symbol->size);
	}
}

/* Locals go first, as ELF demands; otherwise the recipe's order is kept. */
static size_t add_symbol_table(struct elf_builder *builder)
{
	struct built_section table = { .name = ".symtab", .type = SHT_SYMTAB, .alignment = 8 };
	struct built_section names = { .name = ".strtab", .type = SHT_STRTAB };
	struct packer out = { .big_endian = builder->big_endian };
	size_t count = 1;

	put_symbol(&out, builder->word, add_string(&names.contents, ""),
		   &(struct built_symbol){ 0 });
	table.entry_size = out.out.size;
	for (int is_global = 0; is_global < 2; is_global++) {
		table.info = count;
		vector_for_each(item, &builder->symbols) {
			struct built_symbol *symbol = *item;

			if ((symbol->binding != STB_LOCAL) != is_global)
				continue;
			symbol->index = count++;
			put_symbol(&out, builder->word,
				   symbol->type == STT_SECTION ?
					   0 :
					   add_string(&names.contents, symbol->name),
				   symbol);
		}
	}
	table.contents = out.out;
	table.link = push_section(builder, names);
	return push_section(builder, table);
}

static void add_reloc_table(struct elf_builder *builder, size_t target, size_t symbol_table)
{
	struct packer out = { .big_endian = builder->big_endian };
	size_t word = builder->word;

	vector_for_each(reloc, &builder->relocs) {
		if (reloc->section != target)
			continue;
		pack(&out, word, reloc->offset);
		pack(&out, word, reloc->symbol->index << (word == 8 ? 32 : 8) | reloc->type);
		pack(&out, builder->has_addends ? word : 0, reloc->addend);
	}
	if (!out.out.size)
		return;
	push_section(builder,
		     (struct built_section){
			     .name = must_have(arena_printf(&builder->recipe.arena, ".rel%s%s",
							    builder->has_addends ? "a" : "",
							    builder->sections.items[target].name)),
			     .type = builder->has_addends ? SHT_RELA : SHT_REL,
			     .flags = SHF_INFO_LINK,
			     .alignment = word,
			     .link = symbol_table,
			     .info = target,
			     .entry_size = word * (builder->has_addends ? 3 : 2),
			     .contents = out.out,
		     });
}

static bool has_segment(const struct elf_builder *builder, const struct built_section *section)
{
	return builder->type != ET_REL && (section->flags & SHF_ALLOC || section->type == SHT_NOTE);
}

static void put_segment(struct packer *out, size_t word, const struct built_section *section)
{
	uint64_t flags = PF_R | (section->flags & SHF_EXECINSTR ? PF_X : 0) |
			 (section->flags & SHF_WRITE ? PF_W : 0);

	pack(out, 4, section->type == SHT_NOTE ? PT_NOTE : PT_LOAD);
	pack(out, word == 8 ? 4 : 0, flags);
	pack(out, word, section->offset);
	pack(out, word, section->addr);
	pack(out, word, section->addr);
	pack(out, word, section->contents.size);
	pack(out, word, section->size);
	pack(out, word == 4 ? 4 : 0, flags);
	pack(out, word, section->type == SHT_NOTE ? 4 : 1);
}

static void put_section_header(struct packer *out, size_t word, size_t name,
			       const struct built_section *section)
{
	pack(out, 4, name);
	pack(out, 4, section->type);
	pack(out, word, section->flags);
	pack(out, word, section->addr);
	pack(out, word, section->offset);
	pack(out, word, section->size);
	pack(out, 4, section->link);
	pack(out, 4, section->info);
	pack(out, word, section->alignment);
	pack(out, word, section->entry_size);
}

/* The tables' places and the number of segments are filled in later. */
static void put_header(const struct elf_builder *builder, struct packer *out)
{
	size_t word = builder->word;

	buffer_puts(&out->out, ELFMAG);
	pack(out, 1, word / 4);
	pack(out, 1, builder->big_endian ? ELFDATA2MSB : ELFDATA2LSB);
	pack(out, 1, EV_CURRENT);
	pack_padding(out, 0, EI_NIDENT);
	pack(out, 2, builder->type);
	pack(out, 2, builder->machine);
	pack(out, 4, EV_CURRENT);
	buffer_fill(&out->out, 0, 3 * word);
	pack(out, 4, builder->flags);
	pack(out, 2, 40 + 3 * word);
	pack(out, 2, 8 + 6 * word);
	pack(out, 2, 0);
	pack(out, 2, 16 + 6 * word);
	pack(out, 2, builder->sections.count);
	pack(out, 2, builder->sections.count - 1);
}

static void put_file(struct elf_builder *builder, struct packer *out)
{
	size_t word = builder->word, segments = 0, name = 0;

	put_header(builder, out);
	for (size_t i = 1; i < builder->sections.count; i++) {
		struct built_section *section = &builder->sections.items[i];

		if (section->offset && section->offset < out->out.size)
			recipe_fail(&builder->recipe, "the offset of %s is taken", section->name);
		pack_padding(out, 0, (size_t)(section->offset ?: MIN(section->alignment, 64)));
		section->offset = out->out.size;
		pack_bytes(out, buffer_bytes(&section->contents));
	}
	pack_padding(out, 0, 8);
	vector_for_each(section, &builder->sections) {
		if (!has_segment(builder, section))
			continue;
		if (!segments++)
			pack_at(out, 24 + word, word, out->out.size);
		put_segment(out, word, section);
	}
	pack_at(out, 32 + 3 * word, 2, segments);
	pack_at(out, 24 + 2 * word, word, out->out.size);
	vector_for_each(section, &builder->sections) {
		put_section_header(out, word, name, section);
		name += strlen(section->name) + 1;
	}
}

struct blob elf_builder_finish(struct elf_builder *builder)
{
	struct built_section names = { .name = ".shstrtab", .type = SHT_STRTAB };
	struct packer out = { .big_endian = builder->big_endian };
	size_t given = builder->sections.count;
	size_t symbol_table = builder->symbols.count ? add_symbol_table(builder) : 0;
	struct blob blob;

	for (size_t i = 1; i < given; i++)
		add_reloc_table(builder, i, symbol_table);
	vector_for_each(section, &builder->sections)
		add_string(&names.contents, section->name);
	add_string(&names.contents, names.name);
	push_section(builder, names);
	put_file(builder, &out);
	must(blob_from_buffer(&out.out, &blob));
	return blob;
}

struct blob build_elf(const char *format, ...)
{
	struct elf_builder *builder = elf_builder_create();
	va_list arguments;
	struct blob blob;

	va_start(arguments, format);
	recipe_run_formatted(&builder->recipe, format, arguments);
	va_end(arguments);
	blob = elf_builder_finish(builder);
	elf_builder_destroy(builder);
	return blob;
}
