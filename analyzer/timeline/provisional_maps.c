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

/* A JIT often takes the addresses of a file of data that was unmapped. */
static const struct mapping *code_at(const struct address_space *space, uint64_t addr)
{
	const struct mapping *found = address_space_find(space, addr);
	const struct recorded_file *file = found ? found->object->recorded : NULL;

	return file && !found->provisional && !file->map_count ? NULL : found;
}

/* A process that was running has its maps listed by address, with the moved text among them. */
static void lay_after_neighbour(struct provisional_map *map, const struct address_space *space)
{
	const struct recorded_file *file;

	if (!lay_as(map, address_space_find(space, map->recorded.start - 1)))
		return;
	file = map->program->recorded;
	if (file->map_count && map->file_offset > file->highest_offset)
		map->program = NULL;
	else
		count_as_code(map);
}

static void lay_before(const struct mapping *code, const struct address_space *space)
{
	const struct mapping *below = address_space_find(space, code->start - 1);
	struct provisional_map *map = below ? below->provisional : NULL;

	if (map && !map->is_of_zip && (!map->program || map->program == code->object) &&
	    lay_as(map, code))
		count_as_code(map);
}

struct pp_error *provisional_maps_note(struct timeline *timeline, struct moment moment,
				       const struct mmap_body *map, bool is_zip,
				       struct mapping *mapping)
{
	struct provisional_map noted = { *mapping, .is_of_zip = is_zip };
	bool is_anonymous = may_hold_moved_text(mapping->object);
	const struct address_space *space;

	if (!map->is_executable || (!is_zip && !is_anonymous && moment.clock))
		return NULL;
	space = timeline_latest_space(timeline, map->pid, map->tid);
	if (!is_zip && !is_anonymous) {
		lay_before(mapping, space);
		return NULL;
	}
	if (!is_zip && !lay_as(&noted, code_at(space, mapping->start)) &&
	    !lay_as(&noted, code_at(space, mapping->end - 1))) {
		if (moment.clock)
			return NULL;
		lay_after_neighbour(&noted, space);
	}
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
