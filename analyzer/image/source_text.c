#include "analyzer/image/source_text.h"

#include <ctype.h>
#include <nettle/md5.h>

#include "formats/base/text.h"

#define TAB_WIDTH 8
#define LONGEST_LINE 1000
#define DEEPEST_PATH 64

struct source_line {
	struct bytes stored;
	const char *expanded; /* once it is asked for */
};

struct source_file {
	const char *name, *compile_dir;
	struct blob contents;
	VECTOR(struct source_line) lines;
	uint8_t md5[MD5_DIGEST_SIZE];
	bool has_md5;
	struct source_verdict {
		size_t check; /* which one it is from */
		size_t columns, bad_columns;
		bool is_other_version;
	} verdict;
};

void source_tree_deinit(struct source_tree *tree)
{
	struct source_file *file;

	hash_table_for_each(file, &tree->files) {
		blob_deinit(&file->contents);
		vector_deinit(&file->lines);
	}
	hash_table_deinit(&tree->files);
	arena_deinit(&tree->arena);
}

/* What @out has before @root stays. */
static void put_components(struct buffer *out, size_t root, const char *path)
{
	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		if (length == 2 && path[0] == '.' && path[1] == '.') {
			while (out->size > root && out->data[--out->size] != '/')
				continue;
		} else if (length > 1 || (length && path[0] != '.')) {
			if (out->size > root)
				buffer_putc(out, '/');
			buffer_put(out, path, length);
		}
	}
}

void source_put_path(struct buffer *out, const struct source_frame *frame)
{
	const char *directory = frame->file[0] != '/' ? frame->compile_dir : NULL;
	size_t root;

	if ((directory ?: frame->file)[0] == '/')
		buffer_putc(out, '/');
	root = out->size;
	if (directory)
		put_components(out, root, directory);
	put_components(out, root, frame->file);
}

const char *source_path_within(const char *path, const char *directory)
{
	size_t length = directory ? strlen(directory) : 0;

	if (!length || !text_starts_with(path, directory))
		return path;
	if (directory[length - 1] == '/')
		return path + length;
	return path[length] == '/' ? path + length + 1 : path;
}

static bool open_under(const char *directory, const char *tail, struct blob *out)
{
	auto_buffer struct buffer path = { 0 };

	buffer_printf(&path, "%s/%s", directory, tail);
	return succeeded(blob_map_path(buffer_string(&path), out));
}

static const char *without_first_directory(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

/* A bare name is too likely to be another file's, unless this one is the unit's own project's. */
static bool open_by_tail(const char *directory, const char *path, bool takes_bare_name,
			 struct blob *out)
{
	for (int depth = 0; path && depth < DEEPEST_PATH; depth++) {
		const char *shorter = without_first_directory(path);

		if ((shorter || takes_bare_name) && open_under(directory, path, out))
			return true;
		path = shorter;
	}
	return false;
}

static bool open_file(const struct source_tree *tree, const struct source_frame *frame,
		      struct blob *out)
{
	auto_buffer struct buffer recorded = { 0 };
	const char *path, *stripped;

	source_put_path(&recorded, frame);
	path = buffer_string(&recorded);
	stripped = path += path[0] == '/';
	for (unsigned int i = 0; i < tree->prefix_strip && strchr(stripped, '/'); i++)
		stripped = without_first_directory(stripped);
	if (tree->prefix && open_under(tree->prefix, stripped, out))
		return true;
	return tree->directory &&
	       open_by_tail(tree->directory, path,
			    source_path_within(frame->file, frame->compile_dir)[0] != '/', out);
}

static struct pp_error *split_lines(struct source_file *file)
{
	for (struct bytes rest = file->contents.bytes; rest.size;) {
		const uint8_t *newline = memchr(rest.data, '\n', rest.size);
		size_t length = newline ? (size_t)(newline - rest.data) : rest.size;

		TRY(vector_push(&file->lines, (struct source_line){ { rest.data, length } }));
		rest = bytes_from(rest, length + 1);
	}
	return NULL;
}

static bool is_file_of(const void *item, const void *key)
{
	const struct source_file *file = item;
	const struct source_frame *frame = key;

	return text_equal(file->name, frame->file) &&
	       text_equal(file->compile_dir, frame->compile_dir ?: "");
}

static struct pp_error *file_of(struct source_tree *tree, const struct source_frame *frame,
				struct source_file **out)
{
	uint64_t hash =
		hash_combine(hash_string(frame->file), hash_string(frame->compile_dir ?: ""));
	struct source_file *file = hash_table_find(&tree->files, hash, is_file_of, frame);

	if ((*out = file))
		return NULL;
	*out = file = arena_new(&tree->arena, struct source_file);
	if (!file || !(file->name = arena_strdup(&tree->arena, frame->file)) ||
	    !(file->compile_dir = arena_strdup(&tree->arena, frame->compile_dir ?: "")))
		return error_no_memory();
	TRY(hash_table_insert(&tree->files, hash, file));
	tree->files_found += open_file(tree, frame, &file->contents);
	return split_lines(file);
}

/* A copy may have gained carriage returns, which the compiler's had not. */
static bool has_md5(struct source_file *file, const uint8_t *wanted)
{
	struct md5_ctx sum;

	for (int keeps_returns = 1; keeps_returns >= 0 && !file->has_md5; keeps_returns--) {
		md5_init(&sum);
		vector_for_each(line, &file->lines) {
			struct bytes text = line->stored, whole = file->contents.bytes;
			bool has_return = text.size && text.data[text.size - 1] == '\r';

			md5_update(&sum, text.size - (has_return && !keeps_returns), text.data);
			if (text.data + text.size < whole.data + whole.size)
				md5_update(&sum, 1, text.data + text.size);
		}
		md5_digest(&sum, sizeof(file->md5), file->md5);
		file->has_md5 = !keeps_returns || memcmp(file->md5, wanted, sizeof(file->md5)) == 0;
	}
	return memcmp(file->md5, wanted, sizeof(file->md5)) == 0;
}

/* A function that a macro makes has the macro's line, which need not hold its whole name. */
static bool declares(struct bytes line, const struct source_frame *frame)
{
	size_t length = 0, capitals = 0;

	while (is_word_char((uint8_t)frame->function[length]))
		length++;
	if (!length || (frame->function[length] && frame->function[length] != '<') ||
	    text_starts_with(frame->function, "operator") || frame->line == frame->function_line)
		return true;
	while (capitals < line.size && is_word_char(line.data[capitals]) &&
	       !islower(line.data[capitals]))
		capitals++;
	if (capitals && capitals < line.size && !is_word_char(line.data[capitals]) &&
	    memchr(line.data, '(', line.size))
		return true;
	return memmem(line.data, line.size, frame->function, length);
}

static bool starts_token(struct bytes line, size_t at)
{
	return at < line.size && !isspace(line.data[at]) &&
	       !(at && is_word_char(line.data[at - 1]) && is_word_char(line.data[at]));
}

/* gcc records no checksum, but a function's name and the columns show lines that have moved. */
static void judge(struct source_file *file, const struct source_frame *frame)
{
	struct source_verdict *verdict = &file->verdict;
	const struct source_line *lines = file->lines.items;

	if (frame->md5) {
		verdict->is_other_version |= !has_md5(file, frame->md5);
	} else if (MAX(frame->line, frame->function_line) > file->lines.count ||
		   (frame->function && frame->function_line &&
		    !declares(lines[frame->function_line - 1].stored, frame))) {
		verdict->is_other_version = true;
	} else if (frame->column) {
		verdict->columns++;
		verdict->bad_columns +=
			!starts_token(lines[frame->line - 1].stored, frame->column - 1);
	}
}

static bool is_other_version(const struct source_tree *tree, const struct source_file *file)
{
	const struct source_verdict *verdict = &file->verdict;

	return verdict->check == tree->checks &&
	       (verdict->is_other_version || verdict->bad_columns * 16 > verdict->columns);
}

struct pp_error *source_tree_check(struct source_tree *tree, const struct source_frame *frames,
				   size_t count, struct warnings *warnings)
{
	struct source_file *file;

	tree->checks++;
	for (size_t i = 0; i < count; i++) {
		if (!frames[i].file || !frames[i].line)
			continue;
		TRY(file_of(tree, &frames[i], &file));
		if (file->verdict.check != tree->checks)
			file->verdict = (struct source_verdict){ tree->checks };
		if (file->lines.count)
			judge(file, &frames[i]);
	}
	hash_table_for_each(file, &tree->files) {
		if (is_other_version(tree, file))
			warn(warnings,
			     "%s: the source tree has another version than was compiled, so text that does not fit is left out; give the tree of this build",
			     file->name);
	}
	return NULL;
}

static const char *expand(struct arena *arena, struct bytes line)
{
	auto_buffer struct buffer text = { 0 };

	for (size_t i = 0; i < MIN(line.size, LONGEST_LINE); i++) {
		if (line.data[i] == '\t')
			buffer_fill(&text, ' ', TAB_WIDTH - text.size % TAB_WIDTH);
		else if (line.data[i] != '\r')
			buffer_putc(&text, (char)line.data[i]);
	}
	return text.failed ? NULL : arena_strdup(arena, buffer_string(&text));
}

struct pp_error *source_tree_line(struct source_tree *tree, const struct source_frame *frame,
				  const char **out)
{
	struct source_file *file;
	struct source_line *line;

	*out = NULL;
	if (!frame->file || !frame->line)
		return NULL;
	TRY(file_of(tree, frame, &file));
	if (frame->line > file->lines.count || is_other_version(tree, file))
		return NULL;
	line = &file->lines.items[frame->line - 1];
	if (!line->expanded)
		line->expanded = expand(&tree->arena, line->stored);
	*out = line->expanded;
	return *out ? NULL : error_no_memory();
}
