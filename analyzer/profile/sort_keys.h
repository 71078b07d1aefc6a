/* The columns that a report can be sorted by. */
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/profile/sites.h"

/* What one line of a report is about. Only the parts that its keys show mean anything. */
struct subject {
	const struct task *task;
	uint32_t cpu;
	const struct site *site; /* for a branch, its source */
	const struct site *target; /* of a branch */
	const struct branch_row *branch;
};

enum key_kind {
	KEY_COMM,
	KEY_THREAD,
	KEY_PROCESS,
	KEY_CPU,
	/* Those of a site. */
	KEY_OBJECT,
	KEY_SYMBOL,
	KEY_SYMBOL_OFFSET,
	KEY_SOURCE_LINE,
	KEY_SOURCE_FILE,
	/* Those of a branch. */
	KEY_MISPREDICTED,
	KEY_IN_TRANSACTION,
	KEY_ABORTED,
	KEY_CYCLES,
};

struct sort_key {
	const char *name; /* as --sort takes it, and in JSON */
	const char *heading;
	enum key_kind kind;
	bool needs_branches;
	bool is_of_target;
};

/* Errors are PP_EUSAGE. */
must_check struct pp_error *sort_key_find(const char *name, const struct sort_key **out);

static inline bool key_is_of_site(const struct sort_key *key)
{
	return key->kind >= KEY_OBJECT && key->kind <= KEY_SOURCE_FILE;
}

/* Numbers that are equal only where the column is. They depend on scheduling. */
void key_identity(const struct sort_key *key, const struct subject *subject, uint64_t identity[3]);
int key_compare(const struct sort_key *key, const struct subject *a, const struct subject *b);

/* The column's text, as it came: pass it through buffer_put_safe(). */
void key_put_text(struct buffer *out, const struct sort_key *key, const struct subject *subject);
