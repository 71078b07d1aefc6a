#include "analyzer/views/script/sampled_source.h"

#define PIECE_SIZE 4096

/* A function, or a stretch of a long one. Each lookup reads a whole unit, so one serves for many.
 */
struct piece {
	const struct image *image;
	uint64_t start;
	size_t size;
	const struct source_line **lines; /* for each byte */
};

static bool is_piece(const void *item, const void *key)
{
	const struct piece *a = item, *b = key;

	return a->image == b->image && a->start == b->start && a->size == b->size;
}

static bool same_position(const struct source_frame *a, const struct source_frame *b)
{
	return a->line == b->line && a->column == b->column && a->path == b->path;
}

/* Holds the files against each distinct position, so that another version of one gives no text. */
static struct pp_error *check_files(struct sampled_source *source,
				    const struct source_location *found, size_t count)
{
	auto_vector VECTOR(struct source_frame) frames = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (found[i].count &&
		    (!frames.count || !same_position(vector_last(&frames), found[i].frames)))
			TRY(vector_push(&frames, found[i].frames[0]));
	}
	source->has_lines |= frames.count != 0;
	return source_tree_check(&source->tree, frames.items, frames.count, source->warnings);
}

static struct pp_error *reader_of(struct sampled_source *source, const struct image *image,
				  struct source_reader ***out)
{
	*out = hash_table_get(&source->readers, (uintptr_t)image);
	if (*out)
		return NULL;
	*out = arena_new(&source->pool.arena, struct source_reader *);
	return *out ? hash_table_put(&source->readers, (uintptr_t)image, *out) : error_no_memory();
}

static struct pp_error *read_piece(struct sampled_source *source, struct image *image,
				   struct piece *piece)
{
	auto_free struct source_location *found = calloc(piece->size, sizeof(*found));
	auto_free uint64_t *addrs = calloc(piece->size, sizeof(*addrs));
	struct source_request request = { addrs, piece->size, SOURCE_FOR_TEXT, source->warnings };
	const struct source_line *last = NULL;

	piece->lines =
		arena_array(&source->pool.arena, piece->size, sizeof(const struct source_line *));
	if (!found || !addrs || !piece->lines)
		return error_no_memory();
	for (size_t i = 0; i < piece->size; i++)
		addrs[i] = piece->start + i;
	TRY(reader_of(source, image, &request.reader));
	TRY(source_lines_find(image, &request, &source->pool, found));
	TRY(check_files(source, found, piece->size));
	for (size_t i = 0; i < piece->size; i++) {
		const struct source_frame *frame = found[i].frames;

		if (!found[i].count || !frame->file || !frame->line)
			continue;
		if (!last || last->number != frame->line || last->path != frame->path) {
			struct source_line line = { frame->path, NULL, frame->line };

			TRY(source_tree_line(&source->tree, frame, &line.text));
			last = arena_copy(&source->pool.arena, &line, sizeof(line));
			if (!last)
				return error_no_memory();
		}
		piece->lines[i] = last->text ? last : NULL;
	}
	return NULL;
}

struct pp_error *sampled_source_find(struct sampled_source *source, const struct frame *frame,
				     const struct source_line **out)
{
	const struct place *place = &frame->place;
	size_t within = place->symbol ? place->offset % PIECE_SIZE : 0;
	struct piece key = { place->image, place->link_addr - within, within + 1 }, *piece;
	uint64_t hash = hash_combine((uintptr_t)key.image, key.start);

	*out = NULL;
	if (!place->image || !image_may_have_lines(place->image) ||
	    !source_tree_is_set(&source->tree))
		return NULL;
	if (place->symbol && place->offset < place->symbol->size)
		key.size = (size_t)MIN(place->symbol->size - (place->offset - within), PIECE_SIZE);
	piece = hash_table_find(&source->pieces, hash, is_piece, &key);
	if (!piece) {
		piece = arena_copy(&source->pool.arena, &key, sizeof(key));
		if (!piece)
			return error_no_memory();
		TRY(read_piece(source, place->image, piece));
		TRY(hash_table_insert(&source->pieces, hash, piece));
	}
	*out = piece->lines[within];
	return NULL;
}

struct pp_error *sampled_source_skip_repeat(struct sampled_source *source, const struct task *task,
					    const struct source_line **line)
{
	const struct source_line *last =
		hash_table_get(&source->last_by_thread, (uint32_t)task->tid);

	if (*line && last && last->number == (*line)->number &&
	    text_equal(last->path, (*line)->path))
		*line = NULL;
	return *line ? hash_table_put(&source->last_by_thread, (uint32_t)task->tid, (void *)*line) :
		       NULL;
}

void sampled_source_warn(const struct sampled_source *source)
{
	if (!source_tree_is_set(&source->tree))
		warn(source->warnings,
		     "-F srccode printed nothing, since no source tree was given; name one with --source-dir, or see -F +srcline");
	else if (!source->has_lines)
		warn(source->warnings,
		     "-F srccode printed nothing, since no sample has a source line; give debug files with --symfs or --images");
	else if (!source->tree.files_found)
		warn(source->warnings,
		     "-F srccode printed nothing, since the source tree has none of the files; -F +srcline --full-source-path shows their paths");
}

void sampled_source_deinit(struct sampled_source *source)
{
	struct source_reader **reader;

	hash_table_for_each(reader, &source->readers)
		source_reader_destroy(*reader);
	hash_table_deinit(&source->readers);
	source_tree_deinit(&source->tree);
	string_pool_deinit(&source->pool);
	hash_table_deinit(&source->pieces);
	hash_table_deinit(&source->last_by_thread);
}
