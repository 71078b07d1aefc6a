#include "analyzer/timeline/provisional_maps.h"

/* libhugetlbfs maps a deleted file of its own, where others map no file. */
static bool may_hold_moved_text(const struct object *object)
{
	return object->kind == OBJECT_JIT ||
	       (object_was_deleted(object) && strstr(object->path, "huge"));
}

/* Takes @map to be the part of @beside's program that would lie there. */
static bool lay_as(struct provisional_map *map, const struct mapping *beside)
{
	const struct provisional_map *earlier = beside ? beside->provisional : NULL;
	uint64_t start = map->recorded.start, offset;

	if (!beside || (earlier ? !earlier->program : !beside->object->recorded))
		return false;
	offset = earlier ? earlier->file_offset : beside->file_offset;
	if (start < beside->start && beside->start - start > offset)
		return false;
	map->program = earlier ? earlier->program : beside->object;
	map->anchor = earlier ? earlier->anchor : offset;
	map->file_offset = offset + start - beside->start;
	return true;
}

/* The program's own maps no longer hold all its code, and must still be found to fit it. */
static void count_as_code(const struct provisional_map *map)
{
	struct recorded_file *file = map->program->recorded;

	if (!file->map_count)
		return;
	file->lowest_offset = MIN(file->lowest_offset, map->file_offset);
	file->highest_offset = MAX(file->highest_offset,
				   map->file_offset + map->recorded.end - map->recorded.start);
}

/* A process that was running already has its maps listed by address, with the moved text between. */
static bool lay_by_neighbours(struct provisional_map *map, const struct address_space *space,
			      bool was_running)
{
	const struct mapping *own = &map->recorded;

	if (lay_as(map, address_space_find(space, own->start)) ||
	    lay_as(map, address_space_find(space, own->end - 1)))
		return true;
	if (was_running && lay_as(map, address_space_find(space, own->start - 1)))
		count_as_code(map);
	return was_running;
}

struct pp_error *provisional_maps_note(struct timeline *timeline, struct moment moment,
				       const struct mmap_body *map, bool is_zip,
				       struct mapping *mapping)
{
	struct provisional_map noted = { *mapping, .is_of_zip = is_zip };
	bool is_anonymous = may_hold_moved_text(mapping->object);
	const struct address_space *space;
	const struct mapping *below;

	if (!map->is_executable || (!is_zip && !is_anonymous && moment.clock))
		return NULL;
	space = timeline_latest_space(timeline, map->pid, map->tid);
	if (!is_zip && !is_anonymous) {
		below = address_space_find(space, mapping->start - 1);
		if (below && below->provisional && !below->provisional->is_of_zip &&
		    !below->provisional->program && lay_as(below->provisional, mapping))
			count_as_code(below->provisional);
		return NULL;
	}
	if (!is_zip && !lay_by_neighbours(&noted, space, !moment.clock))
		return NULL;
	mapping->provisional = arena_copy(&timeline->arena, &noted, sizeof(noted));
	return mapping->provisional ? vector_push(&timeline->provisional, mapping->provisional) :
				      error_no_memory();
}

void provisional_map_settle(const struct provisional_map *map, struct object *object,
			    uint64_t file_offset)
{
	for (const struct mapping_copy *copy = map->copies; copy; copy = copy->next) {
		copy->mapping->object = object;
		copy->mapping->file_offset = file_offset;
	}
}
