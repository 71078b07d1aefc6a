#include "analyzer/locate/zipped_libraries.h"

#include "analyzer/image/program_layout.h"
#include "analyzer/locate/locator_state.h"
#include "formats/archive/zip_directory.h"
#include "formats/base/threads/lock.h"

struct zip_query {
	struct query query; /* first, so that the visitor finds the rest */
	VECTOR(struct root_file *) found;
};

/* How well one zip fits the maps. */
struct trial {
	struct root_file *zip;
	size_t fitted, likeness;
	uint64_t digest; /* of the members that fit */
};

bool path_has_zip_suffix(const char *path)
{
	static const char *const suffixes[] = { ".apk", ".zip", ".jar", ".aar", ".apex",
						".whl", ".pyz", ".par", ".pex" };
	const char *suffix = strrchr(path, '.');

	for (size_t i = 0; suffix && i < ARRAY_SIZE(suffixes); i++) {
		const char *rest = suffix + strlen(suffixes[i]);

		if (text_starts_with(suffix, suffixes[i]) &&
		    (!*rest || text_equal(rest, DELETED_MARK)))
			return true;
	}
	return false;
}

bool locator_may_be_zip(struct locator *locator, const char *path)
{
	vector_for_each(root, &locator->context.roots.all) {
		const struct root_file *archive = (*root)->archive;

		if (archive && text_equal(text_basename(archive->path), text_basename(path)))
			return true;
	}
	return path_has_zip_suffix(path);
}

static bool is_namesake(const struct root_file *file, const char *path)
{
	return text_equal(text_basename(file->path), text_basename(path));
}

static struct pp_error *collect(struct query *query, struct root_file *file, bool is_guess)
{
	struct zip_query *self = (struct zip_query *)query;

	(void)is_guess;
	vector_for_each(known, &self->found) {
		if (*known == file)
			return NULL;
	}
	if (file->is_dangling ||
	    !(is_namesake(file, query->path) || path_has_zip_suffix(file->path)))
		return NULL;
	return vector_push(&self->found, file);
}

/* Android installs every app as base.apk, so a zip that was named may have any name. */
static struct pp_error *list_zips(struct root_list *roots, struct zip_query *self)
{
	roots->wants.any_library = true;
	vector_for_each(root, &roots->all) {
		if ((*root)->archive)
			TRY(collect(&self->query, (*root)->archive, true));
	}
	return candidates_visit(roots, &self->query);
}

/* @members is left empty if the file cannot be read as a zip. */
static struct pp_error *open_zip(const struct root_list *roots, struct root_file *zip,
				 stored_members *members)
{
	struct pp_error *error = NULL;

	if (!zip->inside) {
		TRY(root_create(ROOT_ARCHIVE, zip->name, &zip->inside));
		error = root_read(zip, roots->inputs->temp_dir, &zip->inside->zip);
	}
	error = error ?: zip_list_stored(zip->inside->zip.bytes, members);
	if (error && error->code == PP_ENOMEM)
		return error;
	error_free(error);
	return NULL;
}

/* @out is NULL unless the member is an undamaged ELF file. */
static struct pp_error *open_member(const struct root_list *roots, struct root_file *zip,
				    const struct stored_member *member, struct root_file **out)
{
	auto_free char *name = strndup((const char *)member->name.data, member->name.size);
	struct root_file *file;

	*out = NULL;
	if (!name)
		return error_no_memory();
	if (!is_elf(member->contents))
		return NULL;
	TRY(root_add(zip->inside, name, NULL, &file));
	if (!file->was_named && stored_member_is_whole(member)) {
		file->contents = blob_borrow(&zip->inside->zip, member->contents);
		file->was_named = true;
	}
	if (file->contents.bytes.data != member->contents.data)
		return NULL;
	TRY(file_examine(file, roots->inputs->temp_dir));
	*out = file->facts->problem ? NULL : file;
	return NULL;
}

static bool starts_in(const struct zip_map *map, const struct stored_member *member)
{
	return map->map.file_offset - member->offset < member->contents.size;
}

static struct pp_error *try_member(const struct root_list *roots,
				   const struct stored_member *member, struct zip_map *maps,
				   size_t count, struct trial *trial)
{
	struct recorded_file recorded = { .lowest_offset = UINT64_MAX };
	struct root_file *library = NULL;
	struct image bare = { 0 };
	bool fits;

	for (size_t i = 0; i < count; i++) {
		struct code_map map = maps[i].map;

		map.file_offset -= member->offset;
		if (starts_in(&maps[i], member))
			recorded_file_add_map(&recorded, map);
	}
	if (recorded.map_count)
		TRY(open_member(roots, trial->zip, member, &library));
	if (!library)
		return NULL;
	TRY(file_open_elf(library, roots->inputs->temp_dir, &bare.file));
	fits = program_fit_maps(&bare, &recorded, false);
	elf_file_close(bare.file);
	for (size_t i = 0; fits && i < count; i++) {
		if (!starts_in(&maps[i], member))
			continue;
		maps[i] = (struct zip_map){ maps[i].map, library, library->path, member->offset };
		trial->fitted++;
		trial->digest = hash_combine(trial->digest, member->crc);
	}
	return NULL;
}

static struct pp_error *try_zip(const struct root_list *roots, struct zip_map *maps, size_t count,
				struct trial *trial)
{
	auto_vector stored_members members = { 0 };
	uint64_t reached = 0;

	for (size_t i = 0; i < count; i++)
		maps[i].library = NULL;
	if (trial->zip)
		TRY(open_zip(roots, trial->zip, &members));
	vector_for_each(member, &members) {
		/* Members overlap only in a damaged zip. */
		if (member->offset < reached)
			continue;
		reached = member->offset + member->contents.size;
		TRY(try_member(roots, member, maps, count, trial));
	}
	return NULL;
}

/* Without this, the search would go on to refuse the zip for being no program. */
static struct pp_error *refuse(struct locator *locator, struct search *search,
			       struct root_file *zip, const char *why)
{
	TRY(file_examine(zip, locator->context.roots.inputs->temp_dir));
	if (!zip->facts->problem)
		return NULL;
	search->is_settled = true;
	return vector_push(&search->refusals, (struct refusal){ zip, why });
}

static struct pp_error *choose_zip(struct locator *locator, struct search *search,
				   struct zip_map *maps, size_t count)
{
	struct zip_query self = { { OBJECT_FILE, search->path, .visit = collect } };
	struct root_list *roots = &locator->context.roots;
	struct pp_error *error = list_zips(roots, &self);
	auto_free struct root_file **zips = self.found.items;
	struct trial best = { 0 };
	bool has_rival = false;

	TRY(error);
	for (size_t i = 0; i < self.found.count; i++) {
		struct trial trial = { zips[i] };
		int order;

		if (is_namesake(zips[i], search->path))
			trial.likeness = 1 + directories_in_common(zips[i]->path, search->path);
		TRY(try_zip(roots, maps, count, &trial));
		if (trial.fitted < count && trial.likeness)
			TRY(refuse(
				locator, search, zips[i],
				"has no library that fits the recorded map, so it is another build or is damaged"));
		order = COMPARE(trial.fitted, best.fitted) ?:
							     COMPARE(trial.likeness, best.likeness);
		if (!trial.fitted || order < 0)
			continue;
		has_rival = !order && (has_rival || trial.digest != best.digest);
		best = order ? trial : best;
	}
	if (has_rival)
		TRY(refuse(
			locator, search, take(best.zip),
			"is one of several that fit, and the capture has no build id to choose by"));
	search->zip = best.zip;
	if (best.zip)
		best.zip->was_used = true;
	if (best.zip && best.fitted == count)
		search->refusals.count = 0;
	return try_zip(roots, maps, count, &best);
}

struct pp_error *locator_place_in_zip(struct locator *locator, struct object *zip,
				      struct zip_map *maps, size_t count)
{
	TRY(locator_expect(locator, zip));
	hold_lock(&locator->lock);

	return choose_zip(locator, zip->search, maps, count);
}

struct pp_error *locator_expect_library(struct locator *locator, struct object *object,
					struct root_file *library)
{
	TRY(locator_expect(locator, object));
	hold_lock(&locator->lock);

	object->search->first = library;
	return NULL;
}

static struct pp_error *offer_member(const struct root_list *roots, struct root_file *zip,
				     const char *name, struct search *search)
{
	auto_vector stored_members members = { 0 };
	struct root_file *library = NULL;

	TRY(open_zip(roots, zip, &members));
	vector_for_each(member, &members) {
		if (member->name.size == strlen(name) &&
		    bytes_start_with(member->name, name, member->name.size)) {
			TRY(open_member(roots, zip, member, &library));
			break;
		}
	}
	if (library && (!search->build_id.size ||
			build_id_equal(&search->build_id, &library->facts->build_id))) {
		search->first = library;
		zip->was_used = true;
	}
	return NULL;
}

struct pp_error *zipped_library_offer(struct locator *locator, struct search *search)
{
	const char *separator = strstr(search->path, ZIP_SEPARATOR);
	struct zip_query self = { { OBJECT_FILE, .visit = collect } };
	struct root_list *roots = &locator->context.roots;
	struct pp_error *error;

	if (!separator || search->first || search->refusals.count)
		return NULL;
	self.query.path = arena_strndup(&locator->context.arena, search->path,
					(size_t)(separator - search->path));
	error = self.query.path ? list_zips(roots, &self) : error_no_memory();
	for (size_t i = 0; !error && !search->first && i < self.found.count; i++)
		error = offer_member(roots, self.found.items[i], separator + strlen(ZIP_SEPARATOR),
				     search);
	vector_deinit(&self.found);
	return error;
}
