#include "analyzer/locate/jit_files.h"

#include <inttypes.h>

#include "analyzer/image/derived/jit_map.h"
#include "analyzer/image/jit_code.h"
#include "analyzer/locate/locator_state.h"
#include "formats/compress/decompress.h"

#define MOST_STRAYS 1024
#define MOST_PIECES_TRIED 256

struct jit_query {
	struct query query; /* first, so that the visitor finds the rest */
	struct root_file *found;
};

const char *jit_dump_usual_path(const struct jit_process *process, struct arena *arena)
{
	return arena_printf(arena, "/tmp/jit-%" PRId32 ".dump", process->pid);
}

static struct pp_error *take_file(struct query *query, struct root_file *file, bool is_guess)
{
	if (!is_guess && !file->is_dangling) {
		((struct jit_query *)query)->found = file;
		query->is_over = true;
	}
	return NULL;
}

static struct pp_error *find_by_name(struct locator *locator, const char *path,
				     struct root_file **out)
{
	struct jit_query self = { { OBJECT_JIT, path, .visit = take_file } };

	TRY(candidates_visit(&locator->context.roots, &self.query));
	*out = self.found;
	return NULL;
}

/* Sets @out or @problem. */
static struct pp_error *read_file(struct locator *locator, const struct root_file *file,
				  struct warnings *warnings, struct image **out,
				  const char **problem)
{
	const struct target_hints *target = &locator->context.target;
	const struct jit_source source = { file->name, target->arch, target->has_monotonic_clock,
					   warnings };
	const char *temp_dir = locator->context.roots.inputs->temp_dir;
	auto_blob struct blob contents = { 0 };
	struct pp_error *error =
		root_read(file, temp_dir, &contents) ?: blob_decompress(&contents, temp_dir, NULL);

	if (!error && (is_jit_dump(contents.bytes) || strstr(text_basename(file->path), ".dump")))
		error = image_from_jit_dump(&contents, &source, out);
	else if (!error)
		error = image_from_jit_map(contents.bytes, file->name, target->arch, warnings, out);
	if (!error || error->code == PP_ENOMEM)
		return error;
	*problem = arena_strdup(&locator->context.arena, error->message);
	error_free(error);
	return *problem ? NULL : error_no_memory();
}

static const struct object *object_under(const struct jit_files *files, const struct image *image,
					 const struct symbol *piece, const struct object *process)
{
	return files->object_at(process->jit,
				image->jit ? jit_runtime_addr(piece->addr) : piece->addr);
}

static bool lies_wholly_outside(const struct jit_files *files, const struct image *image,
				const struct object *process)
{
	vector_for_each(piece, &image->symbols.symbols) {
		if (object_under(files, image, piece, process) == process)
			return false;
	}
	return image->symbols.symbols.count;
}

/* Most pieces must lie in its JIT code. V8 also lists code of its own file, and bytecode. */
static bool fits(const struct jit_files *files, const struct image *image,
		 const struct object *process)
{
	size_t count = image->symbols.symbols.count, hits = 0, misses = 0;

	for (size_t i = 0; i < count; i += count / MOST_PIECES_TRIED + 1) {
		const struct symbol *piece = &image->symbols.symbols.items[count - 1 - i];
		const struct object *there = object_under(files, image, piece, process);

		hits += there == process;
		misses += (!there || there->kind == OBJECT_MEMORY) && !strstr(piece->name, ":~");
	}
	return hits > misses;
}

static struct pp_error *judge_stray(struct locator *locator, struct stray_jit_file *stray)
{
	struct image *image = NULL;

	TRY(read_file(locator, stray->file, NULL, &image, &stray->problem));
	vector_for_each(search, &locator->searches) {
		const struct object *object = (*search)->object;

		if (image && object->jit && fits(&locator->jit, image, object))
			stray->owner = stray->fit_count++ ? NULL : object;
	}
	image_destroy(image);
	return NULL;
}

static uint64_t pid_in_name(const char *path)
{
	const char *dash = strchr(text_basename(path), '-');

	return dash ? strtoull(dash + 1, NULL, 10) : 0;
}

static struct pp_error *add_stray(struct locator *locator, struct root *root, const char *path,
				  struct hash_table *seen)
{
	struct stray_jit_file stray = { 0 };

	TRY(root_find(root, path, &stray.file));
	if (!stray.file || stray.file->is_dangling || hash_table_get(seen, (uintptr_t)stray.file) ||
	    locator->jit.strays.count == MOST_STRAYS)
		return NULL;
	TRY(hash_table_put(seen, (uintptr_t)stray.file, stray.file));
	TRY(judge_stray(locator, &stray));
	return vector_push(&locator->jit.strays, stray);
}

static struct pp_error *add_strays_in(struct locator *locator, struct root *root,
				      const struct hash_table *pids, struct hash_table *seen)
{
	struct root_entries entries;

	TRY(root_entries_with_key(root, NULL, &entries));
	vector_for_each(entry, &entries) {
		if (file_key_is_jit(entry->key) && !hash_table_get(pids, pid_in_name(entry->key)))
			TRY(add_stray(locator, root, entry->path, seen));
	}
	vector_for_each(search, &locator->searches) {
		const struct jit_process *process = (*search)->object->jit;

		if (process && process->dump_path && root->kind == ROOT_SYSTEM &&
		    !hash_table_get(pids, pid_in_name(process->dump_path)))
			TRY(add_stray(locator, root, process->dump_path, seen));
	}
	return NULL;
}

/* Unless it @may_search, no archive is unpacked and no directory walked for this. */
static struct pp_error *find_strays(struct locator *locator, bool may_search)
{
	cleanup(hash_table_deinit) struct hash_table pids = { 0 };
	cleanup(hash_table_deinit) struct hash_table seen = { 0 };
	struct root_list *roots = &locator->context.roots;

	if (locator->jit.has_strays)
		return NULL;
	locator->jit.has_strays = true;
	vector_for_each(search, &locator->searches) {
		struct jit_process *process = (*search)->object->jit;

		if (process)
			TRY(hash_table_put(&pids, (uint32_t)process->pid, process));
	}
	for (size_t i = 0; i < (may_search ? roots->all.count : 1); i++) {
		struct root *root;

		TRY(root_list_get(roots, i, "", &root));
		TRY(add_strays_in(locator, root, &pids, &seen));
	}
	return NULL;
}

static bool is_dump(const struct root_file *file)
{
	return !strstr(text_basename(file->path), ".map");
}

static bool is_recorded_dump(const struct jit_process *process, const struct root_file *file)
{
	return process->dump_path &&
	       text_equal(file_key_of(file->path).text, file_key_of(process->dump_path).text);
}

/* Two files that fit are from two runs, unless they are copies of one. */
static struct pp_error *are_copies(const struct locator *locator, const struct root_file *a,
				   const struct root_file *b, bool *out)
{
	const char *temp_dir = locator->context.roots.inputs->temp_dir;
	auto_blob struct blob left = { 0 };
	auto_blob struct blob right = { 0 };

	TRY(root_read(a, temp_dir, &left));
	TRY(root_read(b, temp_dir, &right));
	*out = left.bytes.size == right.bytes.size &&
	       bytes_start_with(left.bytes, right.bytes.data, right.bytes.size);
	return NULL;
}

static struct pp_error *find_stray(struct locator *locator, const struct object *object,
				   bool wants_dump, struct root_file **out)
{
	const struct root_list *roots = &locator->context.roots;

	*out = NULL;
	TRY(find_strays(locator, true));
	vector_for_each(stray, &locator->jit.strays) {
		bool is_same = true;

		if (stray->owner != object || is_dump(stray->file) != wants_dump ||
		    (roots->inputs->no_infer && !is_recorded_dump(object->jit, stray->file)))
			continue;
		if (*out)
			TRY(are_copies(locator, *out, stray->file, &is_same));
		if (!is_same) {
			warn(roots->warnings,
			     "%s and %s both fit process %" PRId32
			     ", so neither is used; give only the one from the recorded run",
			     (*out)->name, stray->file->name, object->jit->pid);
			*out = NULL;
			return NULL;
		}
		*out = *out ?: stray->file;
	}
	if (*out && !is_recorded_dump(object->jit, *out))
		note(roots->warnings,
		     "%s is inferred to be of process %" PRId32
		     ", the only one whose JIT code lies at its addresses",
		     (*out)->name, object->jit->pid);
	return NULL;
}

static struct pp_error *find_dump(struct locator *locator, const struct object *object,
				  struct root_file **out)
{
	const char *recorded = object->jit->dump_path;
	const char *usual = jit_dump_usual_path(object->jit, &locator->context.arena);

	*out = NULL;
	if (!usual)
		return error_no_memory();
	if (recorded && pid_in_name(recorded) == (uint32_t)object->jit->pid)
		TRY(find_by_name(locator, recorded, out));
	if (!*out)
		TRY(find_by_name(locator, usual, out));
	return *out ? NULL : find_stray(locator, object, true, out);
}

static struct pp_error *find_map(struct locator *locator, const struct object *object,
				 struct root_file **out)
{
	TRY(find_by_name(locator, object->path, out));
	return *out ? NULL : find_stray(locator, object, false, out);
}

/* A dump says more than a map, but archives are not unpacked for one that nothing speaks of. */
static struct pp_error *expects_dump(struct locator *locator, const struct object *object,
				     bool *out)
{
	struct root_entries named;

	*out = object->jit->dump_path;
	TRY(root_entries_with_key(locator->context.roots.all.items[0], NULL, &named));
	vector_for_each(entry, &named)
		*out |= file_key_is_jit(entry->key) && text_ends_with(entry->key, ".dump");
	return NULL;
}

struct pp_error *jit_files_find(struct locator *locator, struct search *search, struct image **out)
{
	struct warnings *warnings = locator->context.roots.warnings;
	bool wants_dump;

	if (!search->object->jit)
		return NULL;
	TRY(expects_dump(locator, search->object, &wants_dump));
	for (int turn = 0; turn < 2 && !*out; turn++, wants_dump = !wants_dump) {
		const char *problem = NULL;
		struct root_file *file;

		TRY((wants_dump ? find_dump : find_map)(locator, search->object, &file));
		if (file)
			TRY(read_file(locator, file, warnings, out, &problem));
		if (problem)
			warn(warnings, "%s is not used: %s", file->name, problem);
		if (*out) {
			search->first = file;
			file->was_used = true;
		}
	}
	if (*out && lies_wholly_outside(&locator->jit, *out, search->object))
		warn(warnings,
		     "%s: none of its addresses is in the JIT code of process %" PRId32
		     "; give the one from the recorded run",
		     search->first->name, search->object->jit->pid);
	return NULL;
}

static void warn_of_stray(struct warnings *warnings, const struct stray_jit_file *stray)
{
	const char *name = stray->file->name;
	bool was_named = stray->file->root->kind == ROOT_FILES;
	enum severity severity = was_named ? SEVERITY_WARNING : SEVERITY_NOTE;

	if (stray->problem)
		warnings_add(warnings, severity, "%s is not used: %s", name, stray->problem);
	else if (stray->fit_count)
		warnings_add(
			warnings, severity,
			"%s is not used: the capture has no JIT code under that pid, and its addresses fit %zu processes; rename it for the pid that the host gave its process",
			name, stray->fit_count);
	else
		warnings_add(
			warnings, severity,
			"%s is not used: it fits no process of the capture, by its pid or by its addresses; give the one from the recorded run",
			name);
}

void jit_files_warn_of_unused(struct locator *locator)
{
	const size_t most_found_told = 3;
	const struct root_list *roots = &locator->context.roots;
	size_t found = 0;

	if (!succeeded(find_strays(locator, false)))
		return;
	vector_for_each(stray, &locator->jit.strays) {
		enum root_kind kind = stray->file->root->kind;

		if (stray->owner && !stray->file->was_used && roots->inputs->no_infer)
			note(roots->warnings, "%s is not used, because of --no-infer",
			     stray->file->name);
		/* A system's /tmp keeps the maps of every earlier run. */
		if (stray->owner || (kind == ROOT_SYSTEM && !stray->fit_count))
			continue;
		if (kind == ROOT_FILES || found++ < most_found_told)
			warn_of_stray(roots->warnings, stray);
	}
	if (found > most_found_told)
		note(roots->warnings,
		     "%zu more JIT maps or dumps fit no one process, and are not used",
		     found - most_found_told);
}
