/*
 * A site is one function at one frame: the function with the symbol, or one inlined into it.
 * Reports and call graphs are made of sites.
 */
#pragma once

#include "analyzer/session/frames.h"

/* Equal strings are one pointer. */
struct site {
	uint32_t entry_class; /* sites that a report's keys do not tell apart have one number */
	uint32_t graph_class; /* likewise for a call graph's key */
	const struct frame *frame;
	const char *name; /* NULL if unnamed */
	const char *object_name; /* the short one */
	const char *source_line; /* "file.c:12"; NULL unless sources were asked for */
	const char *source_file;
	bool is_inlined;
};

struct frame_sites {
	struct site *levels; /* innermost first */
	size_t level_count;
	struct site own; /* the frame as a whole: the symbol's name with the innermost line */
};

struct site_table {
	struct frame_sites *by_frame; /* by frame->id */
	VECTOR(struct site *) all;
	struct string_pool strings;
};

struct site_options {
	bool with_sources, with_inlines, with_full_paths;
};

/* Of every frame in @frames, whose sources have been found if they are wanted. */
must_check struct pp_error *site_table_init(struct site_table *table,
					    const struct frame_table *frames,
					    const struct site_options *options);
void site_table_deinit(struct site_table *table);

/* Numbers that are equal only for sites of one function, or for one unnamed address. */
void site_identity(const struct site *site, uint64_t identity[2]);

/* "name", "name (inlined)", or the address in at least @digits. */
void site_put_name(struct buffer *out, const struct site *site, size_t digits);
int site_compare_names(const struct site *a, const struct site *b);
