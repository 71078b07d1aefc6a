#include "analyzer/session/zip_maps.h"

#include "analyzer/locate/zipped_libraries.h"
#include "analyzer/timeline/provisional_maps.h"
#include "analyzer/timeline/recorded_files.h"

static int compare_by_zip(const void *left, const void *right)
{
	const struct mapping *a = &(*(struct provisional_map *const *)left)->recorded;
	const struct mapping *b = &(*(struct provisional_map *const *)right)->recorded;

	return object_compare(a->object, b->object)	       ?:
		       COMPARE(a->file_offset, b->file_offset) ?:
		       COMPARE(a->start, b->start)	       ?:
								 COMPARE(a->end, b->end);
}

static struct pp_error *settle(const struct provisional_map *map, const struct zip_map *found,
			       struct object_table *objects, struct locator *locator)
{
	const struct object *zip = map->recorded.object;
	const struct mmap_body inside = { .start = found->map.start,
					  .length = found->map.size,
					  .pgoff = found->map.file_offset - found->member_offset,
					  .inode = zip->recorded->inode,
					  .generation = zip->recorded->generation,
					  .is_executable = true };
	auto_buffer struct buffer path = { 0 };
	struct object *library;

	buffer_printf(&path, "%s" ZIP_SEPARATOR "%s", zip->path, found->member);
	TRY(buffer_check(&path));
	TRY(object_intern(objects, OBJECT_FILE, buffer_string(&path), NULL, &library));
	TRY(recorded_files_add(objects, &inside, zip->recorded->first_mapped, &library));
	library->recorded->is_in_doubt = zip->recorded->is_in_doubt;
	provisional_map_settle(map, library, inside.pgoff);
	return locator_expect_library(locator, library, found->library);
}

static struct pp_error *settle_one_zip(struct provisional_map *const *maps, size_t count,
				       struct object_table *objects, struct locator *locator)
{
	auto_free struct zip_map *found = calloc(count, sizeof(*found));

	if (!found)
		return error_no_memory();
	for (size_t i = 0; i < count; i++) {
		const struct mapping *map = &maps[i]->recorded;

		found[i].map =
			(struct code_map){ map->start, map->end - map->start, map->file_offset };
	}
	TRY(locator_place_in_zip(locator, maps[0]->recorded.object, found, count));
	for (size_t i = 0; i < count; i++) {
		if (found[i].library)
			TRY(settle(maps[i], &found[i], objects, locator));
	}
	return NULL;
}

struct pp_error *zip_maps_settle(struct timeline *timeline, struct object_table *objects,
				 struct locator *locator)
{
	auto_vector VECTOR(struct provisional_map *) maps = { 0 };

	vector_for_each(map, &timeline->provisional) {
		if ((*map)->is_of_zip)
			TRY(vector_push(&maps, *map));
	}
	vector_sort(&maps, compare_by_zip);
	for (size_t first = 0, end = 0; first < maps.count; first = end) {
		while (end < maps.count &&
		       maps.items[end]->recorded.object == maps.items[first]->recorded.object)
			end++;
		TRY(settle_one_zip(maps.items + first, end - first, objects, locator));
	}
	return NULL;
}
