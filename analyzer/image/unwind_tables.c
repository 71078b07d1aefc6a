#include "analyzer/image/unwind_tables.h"

#include "formats/dwarf/debug_section.h"
#include "formats/unwind/call_frames.h"

struct table {
	struct call_frames frames;
	struct blob storage;
};

static void destroy_table(void *value)
{
	struct table *table = value;

	call_frames_close(&table->frames);
	blob_deinit(&table->storage);
	free(table);
}

static struct pp_error *open_eh_frame(struct image *image, struct table *table)
{
	const struct elf_section *section = elf_section_by_name(image->file, ".eh_frame");
	const struct elf_section *header = elf_section_by_name(image->file, ".eh_frame_hdr");

	if (!section)
		return NULL;
	table->frames.is_eh_frame = true;
	table->frames.section = section->data;
	table->frames.link_addr = section->link_addr;
	return call_frames_open(&table->frames, header ? header->data : (struct bytes){ 0 },
				header ? header->link_addr : 0);
}

static struct pp_error *open_debug_frame(struct image *image, struct table *table)
{
	struct elf_file *file = image->debug_file;
	struct pp_error *error;

	if (!file || !debug_section_find(file, ".debug_frame"))
		file = image->file;
	error = debug_section_read(file, ".debug_frame", image->arch->relocs, &table->storage,
				   &table->frames.section);
	if (error && error->code == PP_ENOMEM)
		return error;
	/* A damaged section is as good as none, and the stacks that it costs are counted. */
	if (!succeeded(error))
		return NULL;
	return call_frames_open(&table->frames, (struct bytes){ 0 }, 0);
}

static struct pp_error *create_table(struct image *image, bool is_eh_frame, void **out)
{
	struct table *table = calloc(1, sizeof(*table));
	struct pp_error *error;

	if (!table)
		return error_no_memory();
	table->frames.rules = image->arch->unwind;
	table->frames.big_endian = image->big_endian;
	table->frames.word_size = image->file->word_size;
	error = is_eh_frame ? open_eh_frame(image, table) : open_debug_frame(image, table);
	if (error)
		destroy_table(table);
	else
		*out = table;
	return error;
}

static struct pp_error *create_eh_frame(struct image *image, void **out)
{
	return create_table(image, true, out);
}

static struct pp_error *create_debug_frame(struct image *image, void **out)
{
	return create_table(image, false, out);
}

static const struct image_extension in_order[] = { { create_eh_frame, destroy_table },
						   { create_debug_frame, destroy_table } };

struct pp_error *tables_find_call_frame(struct image *image, uint64_t link_addr,
					struct frame_rule *out, bool *found)
{
	*found = false;
	for (size_t i = 0; i < ARRAY_SIZE(in_order) && !*found; i++) {
		void *table;

		TRY(image_extension_get(image, &in_order[i], &table));
		*found = call_frames_find(&((struct table *)table)->frames, link_addr, out);
	}
	return NULL;
}

struct pp_error *tables_next_function(struct image *image, uint64_t link_addr, uint64_t *out)
{
	const struct elf_section *index = elf_section_by_name(image->file, ".ARM.exidx");
	/* .debug_frame is costly to open, and a debug file's symbols leave no function out. */
	size_t count = image->symbol_file == image->file ? ARRAY_SIZE(in_order) : 1;

	*out = UINT64_MAX;
	if (index && image->arch->has_exidx)
		*out = exidx_next_start(&(struct exidx_tables){ .index = index->data,
								.index_link_addr = index->link_addr,
								.big_endian = image->big_endian },
					link_addr);
	for (size_t i = 0; i < count; i++) {
		void *table;

		TRY(image_extension_get(image, &in_order[i], &table));
		*out = MIN(*out,
			   call_frames_next_start(&((struct table *)table)->frames, link_addr));
	}
	return NULL;
}

bool tables_find_exidx(const struct image *image, uint64_t link_addr, struct frame_rule *out,
		       struct exidx_range *range)
{
	const struct elf_section *index = elf_section_by_name(image->file, ".ARM.exidx");
	const struct elf_section *extra = elf_section_by_name(image->file, ".ARM.extab");
	struct exidx_tables tables = { .big_endian = image->big_endian };

	if (!index || !image->arch->has_exidx)
		return false;
	tables.index = index->data;
	tables.index_link_addr = index->link_addr;
	if (extra) {
		tables.extra = extra->data;
		tables.extra_link_addr = extra->link_addr;
	}
	return exidx_find(&tables, link_addr, out, range);
}
