/*
 * A scope is one function at one frame: the function with the symbol, or one inlined into it.
 * Reports and call graphs are made of scopes.
 */
#pragma once

#include "analyzer/session/frames.h"
#include "formats/base/json.h"

/* Equal strings are one pointer. */
struct frame_scope {
	uint32_t entry_class; /* scopes that a report's keys do not tell apart have one number */
	uint32_t graph_class; /* likewise for a call graph's key */
	const struct frame *frame;
	const char *name; /* NULL if unnamed */
	const char *object_name; /* the short one */
	const char *source_line; /* "file.c:12"; NULL unless sources were asked for */
	const char *source_file;
	bool is_inlined;
};

struct frame_scopes {
	struct frame_scope *levels; /* innermost first */
	size_t level_count;
	struct frame_scope
		own; /* the frame as a whole: the symbol's name with the innermost line */
};

struct scope_table {
	struct frame_scopes *by_frame; /* by frame->id */
	VECTOR(struct frame_scope *) all;
	struct string_pool strings;
};

struct scope_options {
	bool with_sources, with_inlines, with_full_paths;
};

/* Of every frame in @frames, whose sources have been found if they are wanted. */
must_check struct pp_error *scope_table_init(struct scope_table *table,
					     const struct frame_table *frames,
					     const struct scope_options *options);
void scope_table_deinit(struct scope_table *table);

/* Numbers that are equal only for scopes of one function, or for one unnamed address. */
void scope_identity(const struct frame_scope *scope, uint64_t identity[2]);

/* "name", "name (inlined)", or the address in at least @digits. */
void scope_put_name(struct buffer *out, const struct frame_scope *scope, size_t digits);
int scope_compare_names(const struct frame_scope *a, const struct frame_scope *b);

/* A function in JSON, with only what all the scopes of its line or graph node have in common. */
void scope_put_json(struct json *json, const char *key, const struct frame_scope *scope,
		    bool with_offset, bool with_line);

static inline char frame_mode_letter(const struct frame *frame)
{
	return (char)(frame_is_absent(frame) ? '?' : cpu_mode_letter(frame->mode));
}
