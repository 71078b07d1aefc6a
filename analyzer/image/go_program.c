#include "analyzer/image/go_program.h"

#include "formats/go/go_table.h"

struct pp_error *image_read_go_table(struct image *image)
{
	struct go_table table;
	enum go_presence presence = go_table_find(image->file, &table);

	image->has_unreadable_go_table = presence == GO_UNREADABLE;
	if (presence != GO_FOUND)
		return NULL;
	image->go_table = arena_copy(&image->arena, &table, sizeof(table));
	if (!image->go_table)
		return error_no_memory();
	if (elf_section_by_type(image->symbol_file, SHT_SYMTAB))
		return NULL;
	for (size_t i = 0; i < table.function_count; i++) {
		struct go_function function;

		if (!go_function_read(&table, i, &function))
			continue;
		TRY(symtab_add(&image->symbols,
			       &(struct symbol){ function.link_addr, function.size, function.name,
						 .rank = SYMBOL_FUNCTION, .binding = STB_GLOBAL }));
	}
	return NULL;
}

static struct pp_error *copy_frame(const struct go_frame *from, enum source_detail detail,
				   struct string_pool *pool, struct source_frame *to)
{
	to->line = from->line;
	if (from->file && !(to->file = to->path = string_pool_intern(pool, from->file, SIZE_MAX)))
		return error_no_memory();
	if (detail == SOURCE_LINE_ONLY || !from->function)
		return NULL;
	to->function_line = from->function_line;
	to->function = string_pool_intern(pool, from->function, SIZE_MAX);
	return to->function ? NULL : error_no_memory();
}

struct pp_error *go_source_at(const struct image *image, uint64_t link_addr,
			      enum source_detail detail, struct string_pool *pool,
			      struct source_location *out)
{
	struct go_frame found[GO_MOST_FRAMES];
	size_t count = go_frames_at(image->go_table, link_addr, found);
	struct source_frame *frames;

	if (!count)
		return NULL;
	if (detail == SOURCE_LINE_ONLY)
		count = 1;
	frames = arena_array(&pool->arena, count, sizeof(*frames));
	if (!frames)
		return error_no_memory();
	for (size_t i = 0; i < count; i++)
		TRY(copy_frame(&found[i], detail, pool, &frames[i]));
	*out = (struct source_location){ frames, count };
	return NULL;
}
