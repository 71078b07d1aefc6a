/*
 * One copy of each frame, function and task that the samples mention, so that equal ones are one
 * pointer. Any thread may add. Ids are dense but depend on scheduling: index by them, and never
 * print or sort by them.
 */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/image/source_lines.h"
#include "formats/perf/abi.h"

struct task {
	int32_t pid, tid;
	const char *comm; /* ":TID" if unknown; one pointer for each name */
};

struct function {
	const struct object *object;
	const struct symbol *symbol;
	const char *name; /* demangled */
	const char *label; /* the name, told apart from its namesakes: see frames_tell_apart() */
	uint32_t id;
};

#define PASSING_FRAME UINT32_MAX /* the id of one that is in no table */

struct frame {
	uint64_t addr; /* in a user object its file offset; otherwise as recorded */
	enum cpu_mode mode;
	uint32_t id;
	struct place place;
	const struct function *function; /* NULL if unnamed */
	struct source_location source; /* empty until frames_find_sources() */
};

/* Innermost first. */
struct stack {
	const struct frame *const *frames;
	size_t depth;
};

struct frame_table {
	pthread_mutex_t lock;
	bool demangles;
	struct arena arena;
	struct string_pool strings;
	struct hash_table frames_by_content, functions_by_symbol, tasks;
	VECTOR(struct frame *) frames; /* by id */
	VECTOR(struct function *) functions; /* by id */
};

void frame_table_init(struct frame_table *table, bool demangles);
void frame_table_deinit(struct frame_table *table);

must_check struct pp_error *frame_intern(struct frame_table *table, uint64_t addr,
					 enum cpu_mode mode, const struct place *place,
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
int function_compare(const struct function *a, const struct function *b);
int frame_compare(const struct frame *a, const struct frame *b);
int task_compare(const struct task *a, const struct task *b);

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
