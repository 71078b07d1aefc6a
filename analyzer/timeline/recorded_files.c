#include "analyzer/timeline/recorded_files.h"

/* A build may run thousands of files from one path, and only recent ones come back. */
#define MOST_FILES_SEARCHED 64

/* A map that perf made up from /proc has no generation, and an old record no inode. */
static bool is_same_file(const struct recorded_file *file, const struct mmap_body *map)
{
	return !file->inode || !map->inode ||
	       (file->inode == map->inode &&
		(!file->generation || !map->generation || file->generation == map->generation));
}

/* The first file of a path heads the list, and the others follow from the newest. */
static struct pp_error *add_file(struct object_table *objects, struct object *first,
				 struct recorded_file file, struct object **out)
{
	*out = first;
	if (first->recorded) {
		TRY(object_add_like(objects, first, out));
		file.next = first->recorded->next;
		file.version = file.next ? file.next->recorded->version + 1 : 1;
		first->recorded->next = *out;
	}
	(*out)->recorded = arena_copy(&objects->arena, &file, sizeof(file));
	return (*out)->recorded ? NULL : error_no_memory();
}

struct pp_error *recorded_files_add(struct object_table *objects, const struct mmap_body *map,
				    uint64_t clock, struct object **object)
{
	struct object *found = (*object)->recorded ? *object : NULL;
	struct recorded_file *file;

	for (size_t tried = 0; found && !is_same_file(found->recorded, map); tried++)
		found = tried < MOST_FILES_SEARCHED ? found->recorded->next : NULL;
	if (!found)
		TRY(add_file(objects, *object,
			     (struct recorded_file){ .first_mapped = clock,
						     .has_own_id = true,
						     .lowest_offset = UINT64_MAX },
			     &found));
	file = found->recorded;
	file->inode = file->inode ?: map->inode;
	file->generation = file->generation ?: map->generation;
	file->last_mapped = clock;
	file->has_own_id &= map->build_id.size > 0;
	if (map->is_executable)
		recorded_file_add_map(file,
				      (struct code_map){ map->start, map->length, map->pgoff });
	*object = found;
	return NULL;
}

/*
 * The header's id is of the file that was mapped last. Files that were at one path together when
 * the recording began are in containers, where perf reads each, so one id holds for them all.
 */
static void doubt_earlier_files(struct object *first)
{
	const struct recorded_file *last = first->recorded;

	for (struct object *each = first; each; each = each->recorded->next) {
		if (each->recorded->last_mapped > last->last_mapped)
			last = each->recorded;
	}
	for (struct object *each = first; each; each = each->recorded->next) {
		struct recorded_file *file = each->recorded;

		if (each->build_id.size &&
		    (file == last || (!file->first_mapped && !last->first_mapped)))
			continue;
		file->is_in_doubt = true;
		file->id_of_path = each->build_id;
		each->build_id = (struct build_id){ 0 };
	}
}

static bool has_path_before_mark(const void *item, const void *path)
{
	const char *marked = ((const struct object *)item)->path;

	return text_starts_with(marked, path) && text_equal(marked + strlen(path), DELETED_MARK);
}

/* If a deleted file's successor ran too, the file that is supplied is more likely that one. */
static struct pp_error *doubt_replaced_files(struct object_table *objects)
{
	cleanup(hash_table_deinit) struct hash_table deleted = { 0 };

	vector_for_each(object, &objects->all) {
		if ((*object)->recorded && !(*object)->build_id.size && object_was_deleted(*object))
			TRY(hash_table_insert(
				&deleted,
				hash_bytes((*object)->path,
					   strlen((*object)->path) - strlen(DELETED_MARK), 0),
				*object));
	}
	for (size_t i = 0; deleted.count && i < objects->all.count; i++) {
		const struct object *later = objects->all.items[i];
		struct object *earlier =
			hash_table_find(&deleted, hash_bytes(later->path, strlen(later->path), 0),
					has_path_before_mark, later->path);

		if (earlier && later->recorded &&
		    later->recorded->inode != earlier->recorded->inode)
			earlier->recorded->is_in_doubt = true;
	}
	return NULL;
}

struct pp_error *recorded_files_finish(struct object_table *objects)
{
	vector_for_each(object, &objects->all) {
		const struct recorded_file *file = (*object)->recorded;

		if (file && !file->version && file->next)
			doubt_earlier_files(*object);
	}
	return doubt_replaced_files(objects);
}
