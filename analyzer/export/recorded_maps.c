#include "analyzer/export/recorded_maps.h"

#define KERNEL_KEY 0

struct listed_map {
	const struct mmap_body *map;
	const struct listed_map *earlier; /* of the same file, or else of the kernel */
};

/* What a process runs from its exec until its program is mapped. */
static const struct mmap_body no_program;

static struct pp_error *list_map(struct recorded_maps *maps, struct hash_table *lists, uint64_t key,
				 const struct mmap_body *map)
{
	struct listed_map *entry = arena_new(&maps->arena, struct listed_map);

	if (!entry)
		return error_no_memory();
	*entry = (struct listed_map){ map, hash_table_get(lists, key) };
	return hash_table_put(lists, key, entry);
}

static bool may_be_program(const char *path)
{
	return path[0] == '/' && !text_starts_with(path, "//") && !text_ends_with(path, ".so") &&
	       !strstr(text_basename(path), ".so.");
}

static struct pp_error *set_program(struct recorded_maps *maps, int32_t pid,
				    const struct mmap_body *program)
{
	return hash_table_put(&maps->program_by_pid, (uint32_t)pid,
			      (void *)(program ?: &no_program));
}

static struct pp_error *add_map(struct recorded_maps *maps, const struct mmap_body *body,
				bool in_kernel)
{
	struct mmap_body *map = arena_copy(&maps->arena, body, sizeof(*body));

	if (!map)
		return error_no_memory();
	map->length = MIN(map->length, UINT64_MAX - map->start);
	if (!in_kernel && may_be_program(map->path) && !recorded_program_of(maps, map->pid))
		TRY(set_program(maps, map->pid, map));
	return list_map(maps, &maps->by_path, in_kernel ? KERNEL_KEY : hash_string(map->path), map);
}

struct pp_error *recorded_maps_read(const struct capture *capture, struct recorded_maps *out)
{
	vector_for_each(entry, &capture->sideband) {
		const struct record *record = &entry->record;
		struct mmap_body map;
		struct comm_body comm;
		struct task_body task;

		if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
		    decode_mmap(record, &map) && map.is_executable)
			TRY(add_map(out, &map, record_mode(record) == MODE_KERNEL));
		else if (record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC &&
			 decode_comm(record, &comm))
			TRY(set_program(out, comm.pid, NULL));
		else if (record->type == RECORD_FORK && decode_task(record, &task) &&
			 task.pid == task.tid)
			TRY(set_program(out, task.pid,
					record->misc & MISC_FORK_EXEC ?
						NULL :
						recorded_program_of(out, task.parent_pid)));
	}
	return NULL;
}

void recorded_maps_deinit(struct recorded_maps *maps)
{
	hash_table_deinit(&maps->by_path);
	hash_table_deinit(&maps->chosen_by_path);
	hash_table_deinit(&maps->program_by_pid);
	arena_deinit(&maps->arena);
}

static bool holds(const struct mmap_body *map, const struct frame *frame)
{
	const struct object *object = frame->place.object;

	/* The kernel's own map may reach over the modules. */
	if (object_in_kernel(object))
		return frame->addr - map->start < map->length &&
		       text_starts_with(map->path, "[kernel") == (object->kind == OBJECT_KERNEL);
	return frame->addr - map->pgoff < map->length &&
	       (!map->build_id.size || build_id_equal(&map->build_id, &object->build_id));
}

static const struct mmap_body *find_map(const struct listed_map *list, const struct frame *frame,
					int32_t pid)
{
	const struct mmap_body *found = NULL;

	for (; list && !(found && found->pid == pid); list = list->earlier) {
		if (holds(list->map, frame))
			found = list->map;
	}
	return found;
}

struct pp_error *recorded_maps_choose(struct recorded_maps *maps, const struct mmap_body *map)
{
	return list_map(maps, &maps->chosen_by_path, hash_string(map->path), map);
}

struct pp_error *recorded_map_of(struct recorded_maps *maps, const struct frame *frame, int32_t pid,
				 const struct mmap_body **out)
{
	const struct object *object = frame->place.object;
	uint64_t key = hash_string(object->path);

	*out = find_map(hash_table_get(&maps->chosen_by_path, key), frame, pid);
	if (*out)
		return NULL;
	*out = find_map(hash_table_get(&maps->by_path, object_in_kernel(object) ? KERNEL_KEY : key),
			frame, pid);
	return *out ? list_map(maps, &maps->chosen_by_path, key, *out) : NULL;
}

const struct mmap_body *recorded_program_of(const struct recorded_maps *maps, int32_t pid)
{
	const struct mmap_body *program = hash_table_get(&maps->program_by_pid, (uint32_t)pid);

	return program && program->path ? program : NULL;
}
