#include "analyzer/timeline/jit_memory.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

/* The same on every architecture that has a folder. */
#define RECORDED_PROT_WRITE 2

#define MOST_EXACT_MAPS 4096
#define WIDENED_SIZE (UINT64_C(256) << 10)

static bool starts_with_any(const char *path, const char *const *prefixes)
{
	while (*prefixes && !text_starts_with(path, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A loader's map of code is private and read-only, so a program run from such a place is a file. */
static bool is_made_in_memory_file(const struct mmap_body *map)
{
	static const char *const places[] = { "/memfd:",	"/dev/shm/",   "/run/shm/",
					      "/dev/hugepages", "/dev/ashmem", NULL };
	bool is_shared = map->flags & MAP_IS_SHARED;
	bool is_deleted = text_ends_with(map->path, DELETED_MARK);

	if (!map->is_executable || map->build_id.size)
		return false;
	if (!starts_with_any(map->path, places))
		return is_shared && (is_deleted || strstr(map->path, "huge"));
	return is_shared || (map->prot & RECORDED_PROT_WRITE) || (!map->flags && is_deleted);
}

bool map_is_anonymous(const struct mmap_body *map)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero",	  "/anon_hugepage",
						"/SYSV",  "[heap]",	  "[stack",
						"[anon:", "[anon_shmem:", NULL };

	return starts_with_any(map->path, prefixes) || is_made_in_memory_file(map);
}

bool map_shows_jit_dump(const struct mmap_body *map)
{
	const char *name = text_basename(map->path);

	return text_starts_with(name, "jit-") && !fnmatch("jit-[0-9]*.dump", name, 0);
}

struct pp_error *jit_object_of(struct object_table *objects, int32_t pid, struct object **out)
{
	char path[sizeof("/tmp/perf--2147483648.map")];

	snprintf(path, sizeof(path), "/tmp/perf-%" PRId32 ".map", pid);
	TRY(object_intern(objects, OBJECT_JIT, path, NULL, out));
	if (!(*out)->jit)
		(*out)->jit = arena_copy(&objects->arena, &(struct jit_process){ pid },
					 sizeof(struct jit_process));
	return (*out)->jit ? NULL : error_no_memory();
}

bool jit_mapping_prepare(const struct address_space *space, struct mapping *mapping)
{
	struct mapping wide = *mapping;

	if (mapping->shared_origin)
		return true;
	if (address_space_cover(space, mapping) == COVERED_ALIKE)
		return false;
	if (++mapping->object->jit->map_count <= MOST_EXACT_MAPS)
		return true;
	wide.start = wide.file_offset = mapping->start / WIDENED_SIZE * WIDENED_SIZE;
	wide.end = MAX(align_up(mapping->end, WIDENED_SIZE), mapping->end);
	if (address_space_cover(space, &wide) != COVERED_BY_OTHERS)
		*mapping = wide;
	return true;
}

const struct object *jit_process_object_at(const struct jit_process *process, uint64_t addr)
{
	const struct mapping *mapping = address_space_find(process->space, addr);

	return mapping ? mapping->object : NULL;
}
