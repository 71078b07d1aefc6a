/*
 * The columns that a report can be sorted by. One struct sort_key says all about a column. Those
 * with fixed names are rows in sort_keys.c; others may be made at run time.
 */
#pragma once

#include "analyzer/profile/scopes.h"

struct branch_row;
struct sample;

/* A column's content in one line. Lines are ordered by these members, in this order. */
struct key_value {
	bool is_absent; /* the sample has no such thing; the other members are then zero */
	const struct frame_scope *function; /* stands for its name and image; then no @text */
	uint64_t number;
	const char *text; /* may be NULL; equal texts must be one pointer */
};

/* How values are shown. They are never absent here. */
struct key_format {
	void (*put_text)(struct buffer *out, struct key_value value);
	/* NULL for the text as a string. */
	void (*put_json)(struct json *json, const char *name, struct key_value value);
	bool is_signed;
};

extern const struct key_format key_as_text, key_as_unsigned, key_as_signed;

enum key_trait {
	KEY_OF_SOURCE = 1 << 0, /* is given the scope that a branch came from */
	KEY_OF_TARGET = 1 << 1, /* or the one that it went to */
	/* What the views may take all samples of a line to have in common. */
	KEY_IS_COMM = 1 << 2,
	KEY_IS_THREAD = 1 << 3,
	KEY_IS_IMAGE = 1 << 4,
	KEY_IS_SYMBOL = 1 << 5,
	KEY_IS_WITHIN_SYMBOL = 1 << 6,
	KEY_IS_SUMMED = 1 << 15, /* a line shows its number once for each of its samples */
};

struct sort_key {
	const char *name; /* as --sort takes it, and in JSON */
	const char *heading;
	const struct key_format *format;
	unsigned int traits;
	/*
	 * Exactly one of these is set. A key sees only what its function is given, and the profile
	 * keeps exactly that apart, so no key can be summed wrongly.
	 */
	struct key_value (*of_comm)(const char *comm);
	struct key_value (*of_thread)(const struct task *task);
	struct key_value (*of_code)(const struct frame_scope *scope);
	struct key_value (*of_source)(const struct frame_scope *scope); /* with its source line */
	struct key_value (*of_branch)(const struct branch_row *branch);
	/*
	 * Is called for every sample, on any thread, which rules out the fastest way to sum. @out
	 * starts zeroed. A text goes into @text, not into @out.
	 */
	struct pp_error *(*of_sample)(const struct sort_key *key, const struct sample *sample,
				      struct key_value *out, struct buffer *text);
	const void *context; /* for @of_sample, as the field that a key made at run time reads */
};

/* Errors are PP_EUSAGE. */
must_check struct pp_error *sort_key_find(const char *name, const struct sort_key **out);
/* The name at @index, or NULL past the last. */
const char *sort_key_name(size_t index);

static inline bool key_is_of_scope(const struct sort_key *key)
{
	return key->of_code || key->of_source;
}

static inline bool key_needs_branches(const struct sort_key *key)
{
	return key->of_branch || (key->traits & (KEY_OF_SOURCE | KEY_OF_TARGET));
}
