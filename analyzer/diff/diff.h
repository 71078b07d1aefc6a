/*
 * How the cost of each function differs between two sets of recordings, and whether that passes a
 * gate. All of it is plain data for a view to draw.
 */
#pragma once

#include "analyzer/diff/runs.h"

#define DIFF_MOST_KEYS 8
#define DIFF_MOST_PLACES 3

enum diff_base {
	BASE_DEFAULT, /* changes of cost are of what the filters keep, and shares are of all */
	BASE_ALL,
	BASE_KEPT,
};

struct diff_side {
	struct diff_run *runs; /* at least one */
	size_t count;
};

struct diff_options {
	struct diff_side sides[DIFF_SIDES];
	const struct sort_key *keys[DIFF_MOST_KEYS]; /* what tells rows apart; none of branches */
	size_t key_count;
	bool with_children; /* a function's cost includes its callees */
	bool with_inlines; /* rows are functions of the source */
	bool ignores_images; /* functions match by name alone */
	bool is_relative; /* compare shares */
	enum diff_base base;
	double limit; /* the growth that fails, in percent; negative for no gate */
};

enum move_kind {
	MOVE_INLINED,
	MOVE_OUTLINED,
	MOVE_RENAMED,
};

/* Why a row holds cost that one side has under another symbol. */
struct diff_move {
	enum move_kind kind;
	const char *name; /* of the function that was inlined or outlined, or the old name */
	bool is_inferred; /* it rests on costs that agree, with no DWARF, stack or call to show it
			   */
};

typedef VECTOR(struct diff_move) move_vector;

/* A call path or a source line of a row that failed. */
struct diff_place {
	const char *text; /* "main > parse", or "parse.c:12" */
	double costs[DIFF_SIDES]; /* as in the row; or if shares are compared, fractions of 1 */
	double change; /* as in the row */
};

struct diff_places {
	struct diff_place items[DIFF_MOST_PLACES]; /* the one that grew most comes first */
	size_t count;
	bool lacks_a; /* A has no stacks, or no lines, so these are just B's costliest */
};

struct diff_part {
	struct weight weight; /* of all the side's runs */
	double cost; /* in the event's unit: the mean of the runs, each divided by its work */
	double percent; /* its share */
	string_vector symbols; /* the names that were matched, sorted */
	string_vector images; /* likewise */
};

struct diff_entry {
	const char *name; /* the symbol if there is but one, else what the matched ones share */
	const char *image; /* likewise */
	const char *columns[DIFF_MOST_KEYS]; /* one for each key */
	const char *title; /* the name if that is a key, with the other columns but the image */
	struct diff_part parts[DIFF_SIDES];
	double change; /* in percent of A's total; or if shares are compared, in points */
	double noise; /* the largest change that chance explains */
	char mode; /* perf's letter, as in [k] */
	bool is_inferred; /* its name rests on an inferred address */
	bool has_failed;
	move_vector moves;
	struct diff_places paths, lines; /* if it has failed */
};

enum diff_outcome {
	DIFF_NO_GATE,
	DIFF_PASSED,
	DIFF_FAILED,
	DIFF_CANNOT_JUDGE,
};

struct diff_verdict {
	enum diff_outcome outcome;
	const char *text; /* a sentence with no capital or full stop; NULL with no gate */
	const char *caveat; /* likewise, on how far it can be trusted; or NULL */
	uint64_t samples_needed; /* on each side, to see a change of the limit; 0 if there are
				    enough */
	uint64_t runs_needed; /* likewise, where the spread between runs hides it */
};

/* What is known of a side as a whole. The idle task is in none of the other members. */
struct diff_summary {
	const struct perf_event *event; /* of its first run */
	struct weight whole; /* what shares are of */
	uint64_t idle_samples;
	double unnamed, lost; /* in percent, as changes are */
};

struct diff {
	struct diff_summary sides[DIFF_SIDES];
	bool is_relative; /* as asked, or because the units differ */
	bool counts_time; /* costs are nanoseconds */
	const char *unit; /* "ns", or the name of the event or of the weight */
	struct diff_entry total;
	/* Those that failed, those beyond noise, then the rest; each by size of change. */
	VECTOR(struct diff_entry *) entries;
	struct diff_verdict verdict;
	struct string_pool strings;
};

static inline bool diff_entry_is_noise(const struct diff_entry *entry)
{
	return entry->change <= entry->noise && -entry->change <= entry->noise;
}

/* What the profile of @run has to keep apart. It points into @options and @run. */
struct profile_options diff_profile_options(const struct diff_options *options,
					    struct diff_run *run);

/*
 * Chooses the event of each run, and may look up the sources of its frames. @out starts zeroed,
 * and is the caller's to free also on failure. It borrows from the runs.
 */
must_check struct pp_error *diff_build(const struct diff_options *options,
				       struct warnings *warnings, struct diff *out);
void diff_deinit(struct diff *diff);

#define auto_diff cleanup(diff_deinit)
