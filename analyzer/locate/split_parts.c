#include "analyzer/locate/split_parts.h"

#include "analyzer/image/debug_info.h"
#include "formats/base/threads/lock.h"

/* What is kept of an image's search. */
struct origin {
	struct split_finder finder; /* first, so that it leads to the rest */
	struct locator *locator;
	const char *path; /* as recorded */
	struct root_file *files[2]; /* its debug file and its code; the second may be NULL */
};

struct part_query {
	struct query query; /* first, so that the visitor finds the rest */
	const struct origin *origin;
	struct root_list *roots;
	struct split_join *join;
	struct split_parts *out;
	struct skeleton *wanted; /* NULL while packages are sought */
	struct hash_table offered; /* files, by address */
	struct buffer path;
};

static void part_query_deinit(struct part_query *self)
{
	hash_table_deinit(&self->offered);
	buffer_deinit(&self->path);
}

static struct pp_error *offer(struct part_query *self, struct root_file *file)
{
	size_t was_missing = self->join->missing;
	struct pp_error *error;
	struct elf_file *elf;

	TRY(hash_table_put(&self->offered, (uintptr_t)file, file));
	TRY(file_open_elf(file, self->roots->inputs->temp_dir, &elf));
	error = split_join_offer(self->join, elf);
	if (!error && self->join->missing < was_missing) {
		error = vector_push(&self->out->used, elf);
		file->was_used = true;
		if (!error)
			return NULL;
	}
	elf_file_close(elf);
	return error;
}

static struct pp_error *consider(struct query *query, struct root_file *file, bool is_guess)
{
	struct part_query *self = (struct part_query *)query;
	bool is_namesake =
		!is_guess && text_equal(text_basename(file->path), text_basename(query->path));
	size_t was_missing = self->join->missing;

	TRY(file_examine(file, self->roots->inputs->temp_dir));
	if (file->facts->is_split_dwarf && !hash_table_get(&self->offered, (uintptr_t)file))
		TRY(offer(self, file));
	file_close_examined(file);
	if (is_namesake && !file->was_used && self->join->missing == was_missing &&
	    !self->out->misfit)
		self->out->misfit = file->name;
	query->is_over = self->wanted ? self->wanted->whole_offset : !self->join->missing;
	return NULL;
}

/* @name is relative to the directory of @image, and cannot lead out of the place that was given. */
static struct pp_error *try_beside(struct part_query *self, struct root_file *image,
				   const char *name)
{
	size_t length = (size_t)(text_basename(image->path) - image->path);
	auto_buffer struct buffer path = { 0 };
	struct root *root = image->root;
	struct root_file *file;

	if (self->query.is_over)
		return NULL;
	if (root->kind == ROOT_FILES)
		TRY(root_beside(image, &root));
	else
		buffer_put(&path, image->path, length);
	if (!root)
		return NULL;
	buffer_puts(&path, name);
	TRY(root_find(root, buffer_string(&path), &file));
	return file ? consider(&self->query, file, false) : buffer_check(&path);
}

static struct pp_error *try_everywhere(struct part_query *self)
{
	self->query.path = buffer_string(&self->path);
	TRY(buffer_check(&self->path));
	return self->query.is_over ? NULL : candidates_visit(self->roots, &self->query);
}

static struct pp_error *find_packages(struct part_query *self)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->origin->files) && self->origin->files[i]; i++) {
		self->path.size = 0;
		buffer_printf(&self->path, "%s.dwp", text_basename(self->origin->files[i]->path));
		self->query.path = buffer_string(&self->path);
		TRY(try_beside(self, self->origin->files[i], self->query.path));
	}
	self->path.size = 0;
	buffer_printf(&self->path, "%s.dwp", self->origin->path);
	return try_everywhere(self);
}

static struct pp_error *find_unit(struct part_query *self, struct skeleton *skeleton)
{
	const char *name = skeleton->dwo_name;

	self->wanted = skeleton;
	self->query.is_over = false;
	self->query.path = name;
	for (size_t i = 0; i < ARRAY_SIZE(self->origin->files) && self->origin->files[i]; i++) {
		TRY(try_beside(self, self->origin->files[i], name));
		TRY(try_beside(self, self->origin->files[i], text_basename(name)));
	}
	self->path.size = 0;
	if (name[0] != '/')
		buffer_printf(&self->path, "%s/", skeleton->compile_dir ?: "");
	buffer_puts(&self->path, name);
	return try_everywhere(self);
}

static struct pp_error *find(const struct split_finder *finder, struct split_join *join,
			     struct split_parts *out)
{
	const struct origin *origin = (const struct origin *)finder;
	hold_lock(&origin->locator->lock);
	cleanup(part_query_deinit) struct part_query self = { { OBJECT_FILE, .visit = consider },
							      origin,
							      &origin->locator->context.roots,
							      join,
							      out };

	TRY(find_packages(&self));
	vector_for_each(skeleton, &join->skeletons) {
		if (!skeleton->whole_offset)
			TRY(find_unit(&self, skeleton));
	}
	return NULL;
}

struct pp_error *split_parts_arrange(struct locator *locator, const struct search *search,
				     struct image *image)
{
	struct arena *arena = &locator->context.arena;
	struct origin *origin;

	if (!image || !image->debug_file || !search->debug)
		return NULL;
	origin = arena_new(arena, struct origin);
	if (!origin)
		return error_no_memory();
	*origin = (struct origin){ { find },
				   locator,
				   arena_strdup(arena, search->path),
				   { search->debug,
				     search->code == search->debug ? NULL : search->code } };
	image->split_finder = &origin->finder;
	return origin->path ? NULL : error_no_memory();
}
