/* What one line of a report is about, and what a sort key makes of it. */
#pragma once

#include "analyzer/profile/profile.h"

#define IDENTITY_SIZE 3

/* Only the parts that the report's keys show mean anything. */
struct subject {
	const struct task *task;
	const struct sample_values *values;
	const struct frame_scope *scope; /* for a branch, its source */
	const struct frame_scope *target; /* of a branch */
	const struct branch_row *branch;
	uint64_t samples; /* of the whole line */
};

struct key_value key_value_of(const struct sort_key *key, const struct subject *subject);

/* Numbers that are equal only where the column is. They depend on scheduling. */
void key_identity(const struct sort_key *key, const struct subject *subject,
		  uint64_t identity[IDENTITY_SIZE]);
int key_compare(const struct sort_key *key, const struct subject *a, const struct subject *b);

/* The column's text, as it came: pass it through buffer_put_safe(). */
void key_put_text(struct buffer *out, const struct sort_key *key, const struct subject *subject);
void key_put_json(struct json *json, const struct sort_key *key, const struct subject *subject);
