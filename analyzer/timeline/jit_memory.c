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

static bool is_in_blocks(const struct jit_blocks *blocks, const struct mapping *mapping)
{
	uint64_t first = mapping->start / WIDENED_SIZE, last = (mapping->end - 1) / WIDENED_SIZE;

	return last - first <= 1 && hash_table_get(&blocks->by_number, first) &&
	       hash_table_get(&blocks->by_number, last);
}

struct pp_error *jit_mapping_prepare(struct jit_blocks *blocks, const struct address_space *space,
				     struct mapping *mapping, bool *is_needed)
{
	struct jit_process *process = mapping->object->jit;
	struct mapping wide = *mapping;
	enum cover around;

	if (blocks->space != space || blocks->object != mapping->object) {
		hash_table_deinit(&blocks->by_number);
		*blocks = (struct jit_blocks){ space, mapping->object };
	}
	*is_needed = mapping->shared_origin;
	if (*is_needed || is_in_blocks(blocks, mapping))
		return NULL;
	*is_needed = address_space_cover(space, mapping) != COVERED_ALIKE;
	process->map_count += *is_needed;
	if (process->map_count <= MOST_EXACT_MAPS)
		return NULL;
	wide.start = wide.file_offset = mapping->start / WIDENED_SIZE * WIDENED_SIZE;
	wide.end = MAX(align_up(mapping->end, WIDENED_SIZE), mapping->end);
	around = address_space_cover(space, &wide);
	if (around == COVERED_WITH_GAPS)
		*mapping = wide;
	if (around != COVERED_ALIKE || wide.end - wide.start < WIDENED_SIZE)
		return NULL;
	return hash_table_put(&blocks->by_number, wide.start / WIDENED_SIZE, process);
}

void jit_blocks_follow(struct jit_blocks *blocks, const struct address_space *space,
		       const struct mapping *mapping)
{
	if (!mapping->shared_origin && !mapping->provisional)
		blocks->space = space;
}

const struct object *jit_process_object_at(const struct jit_process *process, uint64_t addr)
{
	const struct mapping *mapping = address_space_find(process->space, addr);

	return mapping ? mapping->object : NULL;
}
