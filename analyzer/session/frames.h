/*
 * One copy of each frame, function and task that the samples mention, so that equal ones are one
 * pointer. Any thread may add. Ids are dense but depend on scheduling: index by them, and never
 * print or sort by them.
 */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/image/source_lines.h"
#include "formats/base/threads/shared_table.h"
#include "formats/perf/abi.h"

struct task {
	int32_t pid, tid;
	const char *comm; /* ":TID" if unknown; one pointer for each name */
};

struct other_name {
	const char *name; /* demangled */
	const char *stored;
	const struct other_name *next;
};

struct function {
	const struct object *object;
	const struct symbol *symbol;
	const char *name; /* demangled */
	const char *label; /* the name, told apart from its namesakes: see frames_tell_apart() */
	uint32_t id;
	const struct other_name *other_names; /* aliases, and functions that were folded into it */
};

#define PASSING_FRAME UINT32_MAX /* the id of one that is in no table */

struct frame {
	uint64_t addr; /* in a user object its file offset; otherwise as recorded */
	enum cpu_mode mode;
	uint32_t id;
	void *memo; /* the visitor's own, for one walk, and fetched ahead: see frame_memo() */
	struct place place;
	const struct function *function; /* NULL if unnamed */
	struct source_location source; /* empty until frames_find_sources() */
};

/* Workers share a frame, so what they keep with it is set and read atomically. */
static inline void *frame_memo(const struct frame *frame)
{
	return __atomic_load_n(&frame->memo, __ATOMIC_ACQUIRE);
}

/* False if another worker has changed it from @old. */
static inline bool frame_replace_memo(const struct frame *frame, void *old, void *memo)
{
	return __atomic_compare_exchange_n(&((struct frame *)frame)->memo, &old, memo, false,
					   __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

/* What decides an address's frame, apart from the time. */
struct frame_key {
	const struct object *object; /* of a mapped user address, whose @addr is its file offset */
	uint64_t addr;
	enum cpu_mode mode;
	bool is_caller;
};

/*
 * Keys that differ in @is_caller alone never have one hash, so a frame need not remember it. Their
 * slots are neighbours, since a new frame looks at both.
 */
static inline uint64_t frame_key_hash(const struct frame_key *key)
{
	return hash_u64(key->addr + ((uint64_t)(uintptr_t)key->object << 20) +
			((uint64_t)key->mode << 59)) ^
	       key->is_caller;
}

/* For a frame that was found by @key's hash. */
static inline bool frame_has_key(const void *item, const void *wanted)
{
	const struct frame_key *key = wanted;
	const struct frame *frame = item;

	return frame->addr == key->addr && frame->mode == key->mode &&
	       (key->mode != MODE_USER || frame->place.object == key->object);
}

/* Innermost first. */
struct stack {
	const struct frame *const *frames;
	size_t depth;
};

struct frame_table {
	struct shared_table by_key; /* the frames that hold for all time */
	char apart[CACHE_LINE]; /* that is read all the time, and the rest is written */
	pthread_mutex_t lock;
	bool demangles;
	unsigned int threads; /* that may look for sources */
	struct arena arena;
	struct string_pool strings;
	struct hash_table timed_frames, functions_by_symbol, tasks;
	VECTOR(struct frame *) frames; /* by id */
	VECTOR(struct function *) functions; /* by id */
};

void frame_table_init(struct frame_table *table, bool demangles, unsigned int threads);
void frame_table_deinit(struct frame_table *table);

/* @place is what @key stands for, over the time @valid. */
must_check struct pp_error *frame_intern(struct frame_table *table, const struct frame_key *key,
					 const struct place *place, struct time_span valid,
					 const struct frame **out);
/* @comm may be NULL. */
must_check struct pp_error *task_intern(struct frame_table *table, int32_t pid, int32_t tid,
					const char *comm, const struct task **out);

/* Where two functions of an object have one name, adds the file or address to their labels. */
must_check struct pp_error *frames_tell_apart(struct frame_table *table);

/* Looks up the source of every frame so far, an image at a time. Needs sole access. */
must_check struct pp_error *frames_find_sources(struct frame_table *table,
						enum source_detail detail,
						struct warnings *warnings);

/* The name of an inlined function. */
void put_inlined_name(struct buffer *out, const struct source_frame *source, bool demangles);

/* By content, for stable output. NULL sorts first. */
int frame_compare(const struct frame *a, const struct frame *b);
int task_compare(const struct task *a, const struct task *b);

/* The address to show. 0 if the capture gives only a name. */
static inline uint64_t frame_address(const struct frame *frame)
{
	return frame->place.is_only_named ? frame->place.link_addr : frame->addr;
}

/* It stands in for the code of an event that names none, as most of ftrace's do. */
static inline bool frame_is_absent(const struct frame *frame)
{
	return !frame->addr && frame->mode == MODE_UNKNOWN;
}

static inline const char *frame_name(const struct frame *frame)
{
	return frame->function ? frame->function->name : "[unknown]";
}

static inline const char *frame_object_name(const struct frame *frame)
{
	return frame->place.object ? frame->place.object->name : "[unknown]";
}

static inline const char *frame_object_short_name(const struct frame *frame)
{
	return frame->place.object ? frame->place.object->short_name : "[unknown]";
}

/* perf's letter: k for the kernel, . for user code, g and u in a guest, H for a hypervisor. */
char cpu_mode_letter(enum cpu_mode mode);
