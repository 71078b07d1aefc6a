/* Go's table in both layouts, byte orders and word sizes, written here as Go's linker lays it out.
 */
#include "analyzer/image/source_lines.h"
#include "formats/elf/elf_compose.h"
#include "tests/support/unit.h"

#define BASE 0x10000
#define TEXT_AT 0x100
#define TABLE_AT 0x200
#define TREE_AT 0x400
#define MODULE_AT 0x500
#define END_AT 0x700

struct program {
	bool is_new, big_endian;
	uint8_t word_size;
	struct buffer bytes;
};

static void put(struct program *self, size_t width, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint8_t stored[8];

		store_uint(stored, width, self->big_endian, values[i]);
		buffer_put(&self->bytes, stored, width);
	}
}

#define PUT(self, width, ...) \
	put(self, width, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / 8)

static void skip_to(struct program *self, size_t offset)
{
	buffer_fill(&self->bytes, 0, offset - self->bytes.size);
}

/* main.outer has 24 bytes. The first 8 are on line 10, and the rest on line 3 of main.inner. */
static void put_table(struct program *self)
{
	static const char names[] = "main.outer\0main.inner", files[] = "/src/main.go";

	skip_to(self, TABLE_AT);
	PUT(self, 4, 0xfffffff0 + self->is_new);
	PUT(self, 1, 0, 0, 4, self->word_size);
	PUT(self, self->word_size, 1, 1, 0, 0x60, 0x80, 0x90, 0xa0, 0xc0);
	skip_to(self, TABLE_AT + 0x60);
	buffer_put(&self->bytes, names, sizeof(names));
	skip_to(self, TABLE_AT + 0x90);
	buffer_put(&self->bytes, files, sizeof(files));
	skip_to(self, TABLE_AT + 0xa0);
	PUT(self, 1, 0, /* 1: */ 2, 6, 0, /* 4: */ 22, 2, 13, 4, 0, /* 9: */ 0, 2, 2, 4, 0);
	skip_to(self, TABLE_AT + 0xc0);
	PUT(self, 4, 0, 16, 32, 0);
	PUT(self, 4, 0, 0, 0, 0, 1, 1, 4, 3, 0);
	if (self->is_new)
		PUT(self, 4, 9);
	PUT(self, 1, 0, 0, 0, 4);
	PUT(self, 4, 0, 0, 9, UINT32_MAX, UINT32_MAX, UINT32_MAX, 0);
	skip_to(self, TREE_AT);
	if (self->is_new)
		PUT(self, 4, 0, 11, 4, 2);
	else
		PUT(self, 4, 0, 0, 0, 11, 4);
}

static void put_module(struct program *self)
{
	skip_to(self, MODULE_AT);
	PUT(self, self->word_size, BASE + TABLE_AT, BASE + TABLE_AT + 0x60);
	skip_to(self, MODULE_AT + (size_t)22 * self->word_size);
	PUT(self, self->word_size, BASE + TEXT_AT);
	skip_to(self, MODULE_AT + (size_t)(self->is_new ? 39 : 37) * self->word_size);
	PUT(self, self->word_size, BASE + TEXT_AT, BASE + TREE_AT);
	skip_to(self, END_AT);
}

static struct elf_section section(const char *name, uint64_t flags, uint64_t start, uint64_t end)
{
	return (struct elf_section){ name,
				     .type = SHT_PROGBITS,
				     .flags = SHF_ALLOC | flags,
				     .link_addr = BASE + start,
				     .file_offset = start,
				     .size = end - start };
}

static struct image *make_image(struct program self, const char *table_section, size_t damage_at)
{
	cleanup(elf_composition_deinit) struct elf_composition elf = { EM_MIPS, 0, self.word_size,
								       self.big_endian };
	const struct elf_section sections[] = {
		{ "" },
		section(".text", SHF_EXECINSTR, TEXT_AT, TABLE_AT),
		section(table_section, 0, TABLE_AT, TREE_AT),
		section(".rodata", 0, TREE_AT, MODULE_AT),
		section(".go.buildinfo", SHF_WRITE, MODULE_AT, END_AT),
	};
	struct elf_file *file;
	struct image *image;
	struct blob contents;

	put_table(&self);
	put_module(&self);
	self.bytes.data[damage_at] = 0x55;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		assert_ok(vector_push(&elf.sections, sections[i]));
	assert_ok(elf_compose(&elf, &self.bytes, &contents));
	buffer_deinit(&self.bytes);
	assert_ok(elf_file_from_blob(&contents, "app", &file));
	vector_for_each(each, &file->sections)
		each->type = each->type == SHT_SYMTAB ? SHT_NULL : each->type;
	assert_ok(image_from_files(file, NULL, &image));
	return image;
}

static void expect_source(struct image *image, uint64_t offset, const char *wanted)
{
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	auto_buffer struct buffer found = { 0 };
	uint64_t addr = BASE + TEXT_AT + offset;
	struct source_location location;

	assert_ok(source_lines_find(image,
				    &(struct source_request){ &addr, 1, SOURCE_WITH_INLINES },
				    &pool, &location));
	for (size_t i = 0; i < location.count; i++)
		buffer_printf(&found, "%s %s:%u;", location.frames[i].function ?: "?",
			      location.frames[i].path, location.frames[i].line);
	assert_string_equal(buffer_string(&found), wanted);
}

TEST(names_lines_and_inlined_calls_in_every_form)
{
	for (unsigned int form = 0; form < 16; form++) {
		struct image *image =
			make_image((struct program){ form & 1, form & 2, form & 4 ? 8 : 4 },
				   form & 8 ? ".gopclntab" : ".data.rel.ro", 0);

		assert_string_equal(symtab_at(&image->symbols, BASE + TEXT_AT + 23)->name,
				    "main.outer");
		assert_null(symtab_at(&image->symbols, BASE + TEXT_AT + 24));
		expect_source(image, 4, "main.outer /src/main.go:10;");
		expect_source(image, 8, "main.inner /src/main.go:3;main.outer /src/main.go:10;");
		expect_source(image, 24, "");
		image_destroy(image);
	}
}

TEST(damage_costs_only_what_it_touches)
{
	struct program program = { true, false, 8 };
	struct image *image = make_image(program, ".gopclntab", TREE_AT + 4);

	expect_source(image, 8, "? /src/main.go:3;");
	image_destroy(image);
	image = make_image(program, ".gopclntab", TABLE_AT);
	assert_true(image->has_unreadable_go_table);
	assert_int_equal(image->symbols.symbols.count, 0);
	image_destroy(image);
}

RUN_TESTS(cmocka_unit_test(names_lines_and_inlined_calls_in_every_form),
	  cmocka_unit_test(damage_costs_only_what_it_touches))
