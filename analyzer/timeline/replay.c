#include "analyzer/timeline/replay.h"

#include <inttypes.h>

#include "analyzer/locate/zipped_libraries.h"
#include "analyzer/timeline/jit_memory.h"
#include "analyzer/timeline/provisional_maps.h"
#include "analyzer/timeline/recorded_files.h"

struct replay {
	const struct capture *capture;
	struct replay_targets to;
	struct hash_table build_ids; /* struct build_id_body, by path */
	struct arena arena;
	struct object *last_jit;
	struct jit_blocks jit_blocks;
	uint64_t malformed;
};

static bool has_path(const void *item, const void *path)
{
	return text_equal(((const struct build_id_body *)item)->path, path);
}

/* Two ids for one path contradict each other, so neither counts. */
static struct pp_error *add_build_id(struct replay *replay, const struct build_id_body *entry)
{
	uint64_t hash = hash_string(entry->path);
	struct build_id_body *known =
		hash_table_find(&replay->build_ids, hash, has_path, entry->path);

	if (!known) {
		known = arena_copy(&replay->arena, entry, sizeof(*entry));
		return known ? hash_table_insert(&replay->build_ids, hash, known) :
			       error_no_memory();
	}
	if (known->build_id.size && !build_id_equal(&known->build_id, &entry->build_id)) {
		warn(replay->to.warnings,
		     "%s: its header gives %s more than one build id, so neither is used; record with --buildid-mmap to tell them apart",
		     replay->capture->name, entry->path);
		known->build_id = (struct build_id){ 0 };
	}
	return NULL;
}

static struct pp_error *read_build_ids(struct replay *replay)
{
	vector_for_each(entry, &replay->capture->features.build_ids) {
		if (!entry->build_id.size || mode_is_guest(entry->mode))
			continue;
		TRY(add_build_id(replay, entry));
		if (entry->mode == MODE_KERNEL)
			TRY(kernel_space_add_build_id(
				replay->to.kernel,
				&(struct kernel_build_id){ entry->path, entry->build_id }));
	}
	return NULL;
}

/* A map's own id was read when the map was made, so it outranks the header's. */
static struct build_id build_id_of(const struct replay *replay, const struct mmap_body *map,
				   const char *path)
{
	const struct build_id_body *entry;

	if (map->build_id.size)
		return map->build_id;
	entry = hash_table_find(&replay->build_ids, hash_string(path), has_path, path);
	return entry ? entry->build_id : (struct build_id){ 0 };
}

static struct pp_error *note_jit_dump(struct replay *replay, const struct mmap_body *map)
{
	struct object *object;

	TRY(jit_object_of(replay->to.objects, map->pid, &object));
	object->jit->dump_path = arena_strdup(&replay->to.objects->arena, map->path);
	return object->jit->dump_path ? NULL : error_no_memory();
}

static struct pp_error *map_jit_code(struct replay *replay, struct moment moment,
				     const struct mmap_body *map, struct mapping *mapping)
{
	struct timeline *timeline = replay->to.timeline;
	bool is_needed;

	/* A runtime may make millions of maps in a row. */
	if (!replay->last_jit || replay->last_jit->jit->pid != map->pid)
		TRY(jit_object_of(replay->to.objects, map->pid, &replay->last_jit));
	mapping->object = replay->last_jit;
	mapping->file_offset = map->start;
	TRY(jit_mapping_prepare(&replay->jit_blocks,
				timeline_latest_space(timeline, map->pid, map->tid), mapping,
				&is_needed));
	if (!is_needed)
		return NULL;
	TRY(provisional_maps_note(timeline, moment, map, false, mapping));
	TRY(timeline_map(timeline, moment, map->pid, map->tid, mapping));
	mapping->object->jit->space = timeline_latest_space(timeline, map->pid, map->tid);
	jit_blocks_follow(&replay->jit_blocks, mapping->object->jit->space, mapping);
	return NULL;
}

static uint64_t shared_origin_of(const struct mmap_body *map)
{
	uint64_t device = (uint64_t)map->major << 32 | map->minor;

	if (!(map->flags & MAP_IS_SHARED))
		return 0;
	/* A file may have several paths, but some records have a build id in place of the inode. */
	return hash_combine(hash_u64(device), map->inode ?: hash_string(map->path)) + map->pgoff;
}

static struct pp_error *map_user(struct replay *replay, struct moment moment,
				 const struct mmap_body *map)
{
	struct mapping mapping = { map->start,
				   map->start + MIN(map->length, UINT64_MAX - map->start),
				   map->pgoff, .shared_origin = shared_origin_of(map) };
	enum object_kind kind = OBJECT_FILE;
	const char *path = map->path;
	struct build_id build_id;

	if (mapping.start == mapping.end)
		return NULL;
	if (text_equal(path, "[vdso]")) {
		kind = OBJECT_VDSO;
		mapping.file_offset = 0;
		if (replay->to.arch && replay->to.arch->word_size == 8 && mapping.end <= UINT32_MAX)
			path = "[vdso32]";
	} else if (map_shows_jit_dump(map)) {
		kind = OBJECT_MEMORY;
		TRY(note_jit_dump(replay, map));
	} else if (map_is_anonymous(map) && map->is_executable) {
		return map_jit_code(replay, moment, map, &mapping);
	} else if (map_is_anonymous(map) || path[0] == '[' || !path[0]) {
		kind = OBJECT_MEMORY;
		mapping.file_offset = mapping.shared_origin ? map->pgoff : map->start;
	}
	build_id = build_id_of(replay, map, path);
	TRY(object_intern(replay->to.objects, kind, path, &build_id, &mapping.object));
	if (kind == OBJECT_FILE)
		TRY(recorded_files_add(replay->to.objects, map, moment.clock, &mapping.object));
	TRY(provisional_maps_note(
		replay->to.timeline, moment, map,
		kind == OBJECT_FILE && locator_may_be_zip(replay->to.locator, path), &mapping));
	return timeline_map(replay->to.timeline, moment, map->pid, map->tid, &mapping);
}

static struct pp_error *replay_mmap(struct replay *replay, const struct sideband *entry,
				    const struct mmap_body *map)
{
	enum cpu_mode mode = record_mode(&entry->record);
	/* The kernel's own maps are written before sampling starts, wherever the clock puts them.
	 */
	uint64_t time = replay->capture->events.all_timed ? entry->moment.clock : 0;

	/* When it runs out of time, an older perf repeats a map with its start taken off its
	 * length. */
	if (entry->record.misc & MISC_MAP_LIST_CUT && map->length > UINT64_MAX - map->start)
		return NULL;
	if (mode != MODE_KERNEL)
		return map_user(replay, entry->moment, map);
	return kernel_space_add_map(
		replay->to.kernel,
		&(struct kernel_map_record){ time, map->start, map->length, map->pgoff, map->path,
					     build_id_of(replay, map, map->path) });
}

static struct pp_error *replay_record(struct replay *replay, const struct sideband *entry)
{
	const struct record *record = &entry->record;
	uint64_t time = entry->moment.clock;
	struct text_poke_body poke;
	struct ksymbol_body symbol;
	struct mmap_body map;
	struct comm_body comm;
	struct task_body task;

	if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
	    decode_mmap(record, &map))
		return replay_mmap(replay, entry, &map);
	if (record->type == RECORD_COMM && decode_comm(record, &comm))
		return timeline_rename(replay->to.timeline, entry->moment, &comm,
				       record->misc & MISC_COMM_EXEC);
	if (record->type == RECORD_FORK && decode_task(record, &task))
		return timeline_fork(replay->to.timeline, entry->moment, &task,
				     !(record->misc & MISC_FORK_EXEC));
	if (record->type == RECORD_KSYMBOL && decode_ksymbol(record, &symbol))
		return kernel_space_add_ksymbol(
			replay->to.kernel,
			&(struct ksymbol_record){ time, symbol.start, symbol.length, symbol.name,
						  symbol.type, symbol.is_removal });
	if (record->type == RECORD_TEXT_POKE && decode_text_poke(record, &poke))
		return kernel_space_add_text_poke(replay->to.kernel,
						  &(struct text_poke_record){ time, poke.addr,
									      poke.old_bytes,
									      poke.new_bytes });
	replay->malformed++;
	return NULL;
}

static struct pp_error *replay_all(struct replay *replay)
{
	const struct comm_body idle = { .comm = "swapper" };

	TRY(read_build_ids(replay));
	TRY(timeline_rename(replay->to.timeline, (struct moment){ 0 }, &idle, false));
	vector_for_each(entry, &replay->capture->sideband)
		TRY(replay_record(replay, entry));
	TRY(recorded_files_finish(replay->to.objects));
	if (replay->malformed)
		warn(replay->to.warnings,
		     "%s: skipped %" PRIu64
		     " damaged records of maps or tasks, so names may be missing; copy it again",
		     replay->capture->name, replay->malformed);
	return NULL;
}

struct pp_error *replay_sideband(const struct capture *capture,
				 const struct replay_targets *targets)
{
	struct replay replay = { .capture = capture, .to = *targets };
	struct pp_error *error = replay_all(&replay);

	hash_table_deinit(&replay.build_ids);
	hash_table_deinit(&replay.jit_blocks.by_number);
	arena_deinit(&replay.arena);
	return error;
}
