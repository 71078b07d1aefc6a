#include "analyzer/code/kernel_tables.h"

#include <fnmatch.h>

#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"
#include "formats/base/threads/lock.h"
#include "formats/target/listing_rules.h"

/* How many entries are looked at to choose a layout. */
#define TRIAL_ENTRIES 64
#define NO_FIT SIZE_MAX
#define MUCH_DOUBT 25
#define MOST_SECTIONS_OF_A_TABLE 16

/* clang-format off */
static const struct site_format common_tables[] = {
	{ SITE_FTRACE, "__mcount_loc", "__start_mcount_loc", "__stop_mcount_loc", {
		{ 4, SITE_POINTER(0, 4) },
		{ 8, SITE_POINTER(0, 8) } } },
	{ SITE_JUMP_LABEL, "__jump_table", "__start___jump_table", "__stop___jump_table", {
		{ 12, SITE_RELATIVE(0), .target = SITE_RELATIVE(4) },
		{ 12, SITE_POINTER(0, 4), .target = SITE_POINTER(4, 4) },
		{ 16, SITE_RELATIVE(0), .target = SITE_RELATIVE(4) },
		{ 24, SITE_POINTER(0, 8), .target = SITE_POINTER(8, 8) } } },
	{ SITE_STATIC_CALL, ".static_call_sites", "__start_static_call_sites",
	  "__stop_static_call_sites", {
		{ 8, SITE_RELATIVE(0) } } },
	{ SITE_EXCEPTION, "__ex_table", "__start___ex_table", "__stop___ex_table", {
		{ 8, SITE_RELATIVE(0), .target = SITE_RELATIVE(4) },
		{ 8, SITE_POINTER(0, 4), .target = SITE_POINTER(4, 4) },
		{ 12, SITE_RELATIVE(0), .target = SITE_RELATIVE(4) },
		{ 16, SITE_RELATIVE(0), .target = SITE_RELATIVE(4) },
		{ 16, SITE_POINTER(0, 8), .target = SITE_POINTER(8, 8) } } },
	{ SITE_BUG, "__bug_table", "__start___bug_table", "__stop___bug_table", {
		{ 6, SITE_RELATIVE(0) },
		{ 8, SITE_RELATIVE(0) },
		{ 8, SITE_POINTER(0, 4) },
		{ 12, SITE_RELATIVE(0) },
		{ 12, SITE_POINTER(0, 4) },
		{ 16, SITE_RELATIVE(0) },
		{ 16, SITE_POINTER(0, 8) },
		{ 24, SITE_POINTER(0, 8) } } },
};

/* In an x86 module, which has __mcount_loc as well, these are padding and not ftrace's. */
static const struct site_format patchable_entries = {
	SITE_FTRACE, "__patchable_function_entries", NULL, NULL, {
		{ 4, SITE_POINTER(0, 4) },
		{ 8, SITE_POINTER(0, 8) } }
};
/* clang-format on */

struct site_list {
	VECTOR(struct kernel_site) sites;
	bool is_read;
};

const char *site_kind_name(enum site_kind kind)
{
	static const char *const names[SITE_KIND_COUNT] = {
		[SITE_FTRACE] = "ftrace",
		[SITE_JUMP_LABEL] = "jump label",
		[SITE_STATIC_CALL] = "static call",
		[SITE_ALTERNATIVE] = "alternative",
		[SITE_PARAVIRT] = "paravirt",
		[SITE_RETPOLINE] = "retpoline",
		[SITE_RETURN_THUNK] = "return thunk",
		[SITE_SMP] = "smp",
		[SITE_ENDBR] = "endbr",
		[SITE_BARRIER] = "barrier",
		[SITE_CONSTANT] = "boot constant",
		[SITE_EXCEPTION] = "exception",
		[SITE_BUG] = "bug",
	};

	return names[kind];
}

static struct pp_error *find_between(struct image *image, const char *start_symbol,
				     const char *stop_symbol, struct table_extent *out)
{
	const struct symbol *start, *stop;
	const struct symtab *data;

	*out = (struct table_extent){ 0 };
	if (!start_symbol || image->file->type == ET_REL)
		return NULL;
	TRY(image_data_symbols(image, &data));
	start = symtab_find(data, start_symbol, NULL);
	stop = start ? symtab_find(data, stop_symbol, start) : NULL;
	if (stop && stop->addr - start->addr <= image_bytes(image, start->addr).size)
		*out = (struct table_extent){ start->addr, stop->addr - start->addr };
	return NULL;
}

struct pp_error *image_find_table(struct image *image, const char *section,
				  const char *start_symbol, const char *stop_symbol,
				  struct table_extent *out)
{
	const struct elf_section *own =
		image->file ? elf_section_by_name(image->file, section) : NULL;

	if (image->file && !own)
		return find_between(image, start_symbol, stop_symbol, out);
	*out = own ? (struct table_extent){ own->link_addr, own->data.size } :
		     (struct table_extent){ 0 };
	return NULL;
}

/* Sets @out to the address that @field gives, or 0. A length counts from @start. */
static struct pp_error *read_field(struct image *image, uint64_t entry,
				   const struct site_field *field, uint64_t start, uint64_t *out)
{
	struct image_pointer pointer = { 0 };
	uint64_t at = entry + field->offset;
	struct bytes stored;

	switch (field->encoding) {
	case FIELD_ABSENT:
		break;
	case FIELD_POINTER:
		TRY(image_read_pointer(image, at, &pointer));
		break;
	case FIELD_RELATIVE:
	case FIELD_FROM_ENTRY:
		TRY(image_read_relative(image, at, field->width, &pointer));
		if (pointer.link_addr && field->encoding == FIELD_FROM_ENTRY)
			pointer.link_addr -= field->offset;
		break;
	case FIELD_LENGTH:
		stored = image_bytes(image, at);
		/* The assembler may have left a distance between labels to the loader. */
		TRY(image_read_relative(image, at, field->width, &pointer));
		if (pointer.relocation)
			pointer.link_addr = pointer.is_known ? start + pointer.link_addr - at : 0;
		else if (stored.size >= field->width)
			pointer.link_addr =
				start + load_uint(stored.data, field->width, image->big_endian);
		break;
	}
	*out = pointer.link_addr;
	return NULL;
}

static uint32_t size_between(uint64_t start, uint64_t end)
{
	return end > start && end - start <= UINT16_MAX ? (uint32_t)(end - start) : 0;
}

static struct pp_error *read_site(struct image *image, uint64_t entry,
				  const struct site_layout *layout, struct kernel_site *out)
{
	uint64_t end, target_end;

	TRY(read_field(image, entry, &layout->start, 0, &out->addr));
	TRY(read_field(image, entry, &layout->end, out->addr, &end));
	TRY(read_field(image, entry, &layout->target, 0, &out->target));
	TRY(read_field(image, entry, &layout->target_end, out->target, &target_end));
	out->size = size_between(out->addr, end);
	out->target_size = size_between(out->target, target_end);
	return NULL;
}

static bool is_in_code(const struct image *image, uint64_t link_addr)
{
	const struct elf_section *section = elf_section_at(image->file, link_addr);

	return section && elf_section_is_code(section);
}

/*
 * Some exception tables have three offsets into code: instruction, fixup and handler. Read in pairs
 * they list the other two as well, which shows: the linked table is sorted, and handlers are named.
 */
static bool is_odd_exception_site(const struct image *image, uint64_t addr, uint64_t previous)
{
	const struct symbol *symbol = symtab_at(&image->symbols, addr);

	return (image->file->type != ET_REL && addr < previous) ||
	       (symbol && text_starts_with(symbol->name, "ex_handler_"));
}

/* Sets @doubt to how many in a hundred entries look odd, or to NO_FIT. */
static struct pp_error *try_layout(struct image *image, struct table_extent table,
				   enum site_kind kind, const struct site_layout *layout,
				   size_t *doubt)
{
	uint64_t last_size = table.size % layout->entry_size, previous = 0;
	size_t tried = 0, in_code = 0, odd = 0;

	*doubt = NO_FIT;
	if ((last_size && (!layout->least_size || last_size < layout->least_size)) ||
	    (layout->start.encoding == FIELD_POINTER &&
	     layout->start.width != image->file->word_size))
		return NULL;
	for (uint64_t at = 0; at < table.size && tried < TRIAL_ENTRIES; at += layout->entry_size) {
		uint64_t addr;

		TRY(read_field(image, table.link_addr + at, &layout->start, 0, &addr));
		/* A list of bare addresses may be padded with zeros. */
		tried += addr || layout->entry_size > layout->start.width;
		if (!addr || !is_in_code(image, addr))
			continue;
		in_code++;
		odd += kind == SITE_EXCEPTION && is_odd_exception_site(image, addr, previous);
		previous = addr;
	}
	/* A few may be of code that the linker discarded. */
	if (in_code && in_code * 10 >= tried * 9)
		*doubt = odd * 100 / in_code;
	return NULL;
}

static struct pp_error *read_entries(struct image *image, struct table_extent table,
				     const struct site_format *format, struct site_list *list)
{
	const struct site_layout *layout = NULL;
	size_t least_doubt = NO_FIT, doubt;

	for (size_t i = 0; least_doubt && i < MOST_SITE_LAYOUTS && format->layouts[i].entry_size;
	     i++) {
		TRY(try_layout(image, table, format->kind, &format->layouts[i], &doubt));
		/* A larger entry skips some, so it must end all doubt to be preferred. */
		if (doubt != NO_FIT && (!layout || (!doubt && least_doubt >= MUCH_DOUBT))) {
			layout = &format->layouts[i];
			least_doubt = doubt;
		}
	}
	if (!layout)
		return NULL;
	for (uint64_t at = 0; at < table.size; at += layout->entry_size) {
		struct kernel_site site;

		TRY(read_site(image, table.link_addr + at, layout, &site));
		if (site.addr)
			TRY(vector_push(&list->sites, site));
	}
	return NULL;
}

static struct pp_error *read_table(struct image *image, const struct site_format *format,
				   struct site_list *list)
{
	struct table_extent table;
	size_t found = 0;

	vector_for_each(section, &image->file->sections) {
		if (!(section->flags & SHF_ALLOC) || fnmatch(format->section, section->name, 0) ||
		    found++ >= MOST_SECTIONS_OF_A_TABLE)
			continue;
		table = (struct table_extent){ section->link_addr, section->data.size };
		TRY(read_entries(image, table, format, list));
	}
	if (found)
		return NULL;
	TRY(find_between(image, format->start_symbol, format->stop_symbol, &table));
	return read_entries(image, table, format, list);
}

static struct pp_error *read_tables(struct image *image, const struct site_format *formats,
				    size_t count, enum site_kind kind, struct site_list *list)
{
	for (size_t i = 0; i < count; i++) {
		if (formats[i].kind == kind)
			TRY(read_table(image, &formats[i], list));
	}
	return NULL;
}

static struct pp_error *read_kind(struct image *image, enum site_kind kind, struct site_list *list)
{
	const struct listing_rules *rules = image->arch->listing;
	hold_lock(&image->lock);

	if (list->is_read)
		return NULL;
	list->sites.count = 0;
	TRY(read_tables(image, common_tables, ARRAY_SIZE(common_tables), kind, list));
	if (rules)
		TRY(read_tables(image, rules->site_tables, rules->site_table_count, kind, list));
	if (!list->sites.count)
		TRY(read_tables(image, &patchable_entries, 1, kind, list));
	TRY(vector_sort_by(&list->sites, addr));
	list->is_read = true;
	return NULL;
}

static struct pp_error *create_lists(struct image *image, void **out)
{
	(void)image;
	*out = calloc(SITE_KIND_COUNT, sizeof(struct site_list));
	return *out ? NULL : error_no_memory();
}

static void destroy_lists(void *value)
{
	struct site_list *lists = value;

	for (size_t i = 0; i < SITE_KIND_COUNT; i++)
		vector_deinit(&lists[i].sites);
	free(lists);
}

struct pp_error *image_kernel_sites(struct image *image, enum site_kind kind,
				    struct kernel_sites *out)
{
	static const struct image_extension extension = { create_lists, destroy_lists };
	struct site_list *list;
	void *lists;

	*out = (struct kernel_sites){ 0 };
	if (!image->file)
		return NULL;
	TRY(image_extension_get(image, &extension, &lists));
	list = (struct site_list *)lists + kind;
	TRY(read_kind(image, kind, list));
	*out = (struct kernel_sites){ list->sites.items, list->sites.count };
	return NULL;
}

struct kernel_sites kernel_sites_within(struct kernel_sites sites, uint64_t addr, uint64_t size)
{
	size_t first = addr ? vector_count_at_most(&sites, addr, addr - 1) : 0;
	size_t end = size ? vector_count_at_most(&sites, addr, addr + (size - 1)) : 0;

	return first < end ? (struct kernel_sites){ sites.items + first, end - first } :
			     (struct kernel_sites){ 0 };
}
