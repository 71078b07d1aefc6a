/* The text of the source line at any address. For one thread at a time. */
#pragma once

#include "analyzer/image/source_text.h"
#include "analyzer/session/frames.h"

/* Zeroed, with the first two set. */
struct sampled_source {
	struct source_tree tree;
	struct warnings *warnings;
	struct string_pool pool;
	struct hash_table pieces;
	struct hash_table readers; /* of a pointer to a source_reader, by image */
	struct hash_table last_by_thread;
	bool has_lines;
};

struct source_line {
	const char *path, *text;
	uint32_t number;
};

/* NULL if the line or its text is unknown. */
must_check struct pp_error *sampled_source_find(struct sampled_source *source,
						const struct frame *frame,
						const struct source_line **out);
/* Clears @line if it is the one that @task had last. */
must_check struct pp_error *sampled_source_skip_repeat(struct sampled_source *source,
						       const struct task *task,
						       const struct source_line **line);

/* Says why, if there was no text at all. */
void sampled_source_warn(const struct sampled_source *source);
void sampled_source_deinit(struct sampled_source *source);
