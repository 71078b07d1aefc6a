/* How each function's share of the samples differs between two profiles. */
#pragma once

#include "analyzer/profile/profile.h"

#define DIFF_SIDES 2

/* How often two recordings of one load may show a change that is not marked as noise. */
#define DIFF_FALSE_ALARM_RATE 0.01

struct diff_side {
	const struct profile *profile; /* in its stable order; by stack for @with_children */
	const struct perf_event *event;
};

struct diff_options {
	struct diff_side sides[DIFF_SIDES];
	bool with_children; /* a function's share includes its callees */
	bool ignores_images; /* functions match by name alone */
	bool is_relative; /* shares are of what the filters kept */
};

struct diff_part {
	struct weight weight;
	double squares; /* the sum of each sample's period squared */
	double percent;
	string_vector symbols; /* the names that were matched, sorted */
	string_vector images; /* likewise */
};

struct diff_entry {
	const char *name; /* the symbol if there is but one, else what the matched ones share */
	const char *image; /* likewise */
	struct diff_part parts[DIFF_SIDES];
	double change; /* in points */
	double noise; /* the largest change that sampling alone explains */
	bool is_inferred;
	const char *key_name, *key_image;
	const struct profile_row *last_row; /* while it is built */
};

struct diff {
	struct weight totals[DIFF_SIDES]; /* what shares are of */
	VECTOR(struct diff_entry *) entries; /* those beyond noise first, each by size of change */
	struct hash_table by_key;
	struct string_pool strings;
};

static inline bool diff_entry_is_noise(const struct diff_entry *entry)
{
	return entry->change <= entry->noise && -entry->change <= entry->noise;
}

/*
 * Chooses the event of each side: A's first if B has it too, else B's first if A has it, else the
 * first of each.
 */
void diff_pair_events(struct diff_side *sides, struct warnings *warnings);

/* @out starts zeroed, and is the caller's to free also on failure. It borrows from the profiles. */
must_check struct pp_error *diff_build(const struct diff_options *options, struct diff *out);
void diff_deinit(struct diff *diff);

/* The verdict: PP_ECHECK if a share grew by more than @limit points, and by more than noise. */
must_check struct pp_error *diff_check_growth(const struct diff *diff, double limit);

#define auto_diff cleanup(diff_deinit)
