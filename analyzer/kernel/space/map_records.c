/* Takes in the kernel's maps and build ids. Those that contradict each other count as absent. */
#include "analyzer/kernel/space/space.h"

#define KERNEL_PATH "[kernel.kallsyms]"

/* On s390x the map of a kernel at 0 may run to the first module, which lies below this. */
#define LARGEST_MAP_FROM_ZERO (UINT64_C(1) << 62)

struct id_owner {
	struct build_id id;
	const char *name;
	bool is_shared;
};

static bool is_kernel_path(const char *path)
{
	return text_starts_with(path, "[kernel.") ||
	       text_starts_with(text_basename(path), "vmlinu");
}

static bool is_module_path(const char *path)
{
	return !is_kernel_path(path) && (path[0] == '[' || strstr(text_basename(path), ".ko"));
}

/* NULL if memory runs out. */
static const char *name_of(struct kernel_space *space, const char *path)
{
	return is_module_path(path) ? module_name_of(&space->arena, path) : KERNEL_PATH;
}

static bool owns(const void *owner, const void *id)
{
	return build_id_equal(&((const struct id_owner *)owner)->id, id);
}

static uint64_t hash_id(const struct build_id *id)
{
	return hash_bytes(id->bytes, BUILD_ID_MAX, 0);
}

static struct pp_error *claim_id(struct kernel_space *space, const char *name,
				 const struct build_id *id)
{
	struct id_owner *owner = hash_table_find(&space->id_owners, hash_id(id), owns, id);

	if (!name)
		return error_no_memory();
	if (!id->size)
		return NULL;
	if (!owner) {
		owner = arena_copy(&space->arena, &(struct id_owner){ *id, name }, sizeof(*owner));
		return owner ? hash_table_insert(&space->id_owners, hash_id(id), owner) :
			       error_no_memory();
	}
	if (!owner->is_shared && !text_equal(owner->name, name)) {
		owner->is_shared = true;
		warn(space->context.warnings,
		     "the capture gives %s and %s one build id, so it is not used, and their files are checked against the samples; record with a newer perf",
		     owner->name, name);
	}
	return NULL;
}

static bool is_sound(const struct kernel_space *space, const struct build_id *id)
{
	const struct id_owner *owner = hash_table_find(&space->id_owners, hash_id(id), owns, id);

	return id->size && !(owner && owner->is_shared);
}

struct pp_error *kernel_space_add_build_id(struct kernel_space *space,
					   const struct kernel_build_id *entry)
{
	const char *name = name_of(space, entry->path);

	if (!is_module_path(entry->path) && !is_kernel_path(entry->path))
		return NULL;
	TRY(claim_id(space, name, &entry->build_id));
	return vector_push(&space->build_ids, (struct kernel_build_id){ name, entry->build_id });
}

struct pp_error *kernel_space_add_map(struct kernel_space *space,
				      const struct kernel_map_record *map)
{
	struct kernel_map_record kept = *map;

	kept.path = arena_strdup(&space->arena, map->path);
	if (!kept.path)
		return error_no_memory();
	/* The offset field has the address of the page that a CPU's entry code is an alias of. */
	if (text_starts_with(map->path, "__entry_") && text_ends_with(map->path, "_trampoline"))
		return map->pgoff ? vector_push(&space->aliases, kept) : NULL;
	if (!is_module_path(map->path) && !is_kernel_path(map->path))
		return NULL;
	TRY(claim_id(space, name_of(space, map->path), &map->build_id));
	return vector_push(&space->maps, kept);
}

/* What the header says of @name; none if it says two things. */
static struct build_id listed_build_id(const struct kernel_space *space, const char *name)
{
	struct build_id found = { 0 };

	vector_for_each(entry, &space->build_ids) {
		if (!text_equal(entry->path, name) || !is_sound(space, &entry->build_id))
			continue;
		if (found.size && !build_id_equal(&found, &entry->build_id))
			return (struct build_id){ 0 };
		found = entry->build_id;
	}
	return found;
}

static bool has_name(const void *module, const void *name)
{
	return text_equal(((const struct module *)module)->name, name);
}

struct module *space_find_module(const struct kernel_space *space, const char *name)
{
	return hash_table_find(&space->modules_by_name, hash_string(name), has_name, name);
}

struct pp_error *space_add_module(struct kernel_space *space, const char *path,
				  const struct build_id *build_id, struct module **out)
{
	struct module *module = arena_new(&space->arena, struct module);
	const char *name = module_name_of(&space->arena, path);
	struct build_id id;

	if (!module || !name)
		return error_no_memory();
	id = build_id ? *build_id : listed_build_id(space, name);
	module->name = name;
	module->time = ALL_TIME;
	TRY(object_intern(space->context.objects, OBJECT_MODULE, path, &id, &module->object));
	TRY(vector_push(&space->modules, module));
	*out = module;
	if (space_find_module(space, name))
		return NULL;
	return hash_table_insert(&space->modules_by_name, hash_string(name), module);
}

/* kptr_restrict leaves a map from 0 that is empty or runs to the top of memory. */
static bool is_hidden(const struct kernel_map_record *map)
{
	return !map->start && !map->pgoff &&
	       (!map->length || map->length >= LARGEST_MAP_FROM_ZERO ||
		(map->length > LARGEST_KERNEL && map->length <= UINT32_MAX));
}

/* The offset field holds the address of the symbol that follows the name, even if the start errs.
 */
static void take_kernel_map(struct kernel_space *space)
{
	struct core *core = &space->core;

	vector_for_each(map, &space->maps) {
		const char *bracket = strchr(map->path, ']');
		const char *anchor = bracket && bracket[1] ? bracket + 1 : NULL;
		uint64_t addr = map->pgoff ?: map->start;

		if (!is_kernel_path(map->path) || is_hidden(map))
			continue;
		if (!core->anchor || (anchor && core->is_anchor_assumed)) {
			core->anchor = anchor ?: "_text";
			core->is_anchor_assumed = !anchor;
			core->anchor_addr = addr;
			core->map_end = map->start + MIN(map->length, UINT64_MAX - map->start);
		} else if (anchor && text_equal(anchor, core->anchor) &&
			   addr != core->anchor_addr) {
			warn(space->context.warnings,
			     "the capture gives the kernel two addresses, so neither is used; record each boot into a file of its own");
			*core = (struct core){ 0 };
			return;
		}
	}
}

static uint64_t place_key(const struct kernel_map_record *map)
{
	return hash_combine(hash_u64(map->start), map->time);
}

/* Clears the start of the modules that are at one address at one time. */
static struct pp_error *drop_colliding_maps(struct kernel_space *space)
{
	cleanup(hash_table_deinit) struct hash_table last_at = { 0 };

	vector_for_each(map, &space->maps) {
		struct kernel_map_record *other = hash_table_get(&last_at, place_key(map));

		if (!is_module_path(map->path) || map->start < SMALLEST_PAGE)
			continue;
		TRY(hash_table_put(&last_at, place_key(map), other ?: map));
		if (!other || (other->start && text_equal(name_of(space, other->path) ?: "",
							  name_of(space, map->path) ?: "")))
			continue;
		warn(space->context.warnings,
		     "the capture has several modules at one address, so their maps are not used; pass that boot's /proc/modules with --proc-modules");
		other->start = map->start = 0;
	}
	return NULL;
}

static struct pp_error *take_module_map(struct kernel_space *space,
					const struct kernel_map_record *map)
{
	bool is_denied = map->build_id.size && !is_sound(space, &map->build_id);
	struct module *module;

	TRY(space_add_module(space, map->path, is_denied ? NULL : &map->build_id, &module));
	module->start = map->start;
	module->length = module->object->map_size = map->length;
	module->source = ADDRESS_RECORDED;
	module->time.from = map->time;
	space->has_module_maps = true;
	space->has_overflowed |=
		space->rules->may_hold_overflow && space->rules->may_hold_overflow(map->start);
	space->maps_start_at_text |= map->start % SMALLEST_PAGE != 0;
	return NULL;
}

struct pp_error *space_take_maps(struct kernel_space *space)
{
	struct build_id id = listed_build_id(space, KERNEL_PATH);

	take_kernel_map(space);
	vector_for_each(map, &space->maps) {
		if (is_kernel_path(map->path) && is_sound(space, &map->build_id)) {
			id = map->build_id;
			break;
		}
	}
	TRY(object_intern(space->context.objects, OBJECT_KERNEL, KERNEL_PATH, &id,
			  &space->core.object));
	TRY(drop_colliding_maps(space));
	vector_for_each(map, &space->maps) {
		if (is_kernel_path(map->path) && !is_hidden(map))
			space->core.object->map_size = map->length;
		/* Under kptr_restrict, some recorders map every module at 0. */
		if (is_module_path(map->path) && map->start >= SMALLEST_PAGE)
			TRY(take_module_map(space, map));
	}
	return NULL;
}
