/* What the steps of one comparison share. Only this folder includes it. */
#pragma once

#include "analyzer/diff/diff.h"
#include "analyzer/profile/scopes.h"

/* An image, whichever build of it a side has. */
struct program {
	const char *name;
	VECTOR(struct image *) images[DIFF_SIDES];
	struct hash_table symbols[DIFF_SIDES]; /* of those images; filled on first use */
	struct build_id build_id; /* the first that was met */
	bool differs; /* it may not be one build throughout */
	bool has_dwarf[DIFF_SIDES];
	double unnamed[DIFF_SIDES]; /* the cost in it that has no name */
};

/* Costs as they are compared, and the variance of their difference. */
struct tally {
	double costs[DIFF_SIDES], variance;
	uint64_t samples[DIFF_SIDES];
};

/* A function, whichever build it is in. */
struct routine {
	const char *name, *image; /* without what changes from build to build */
	struct program *program;
	bool is_unnamed;
	const struct frame *frames[DIFF_SIDES]; /* one in which it has the symbol; or NULL */

	/* Where its cost moved to. */
	bool is_promoted; /* it counts as itself where it is inlined too */
	struct routine *into; /* all of it counts as that one; or NULL */
	move_vector moves;

	/* While moves are sought. */
	struct tally self, total, inlined;
	struct call *main_call; /* the costliest that leads to it; or NULL */
	double unexplained; /* the change of @self that no move accounts for */
	struct routine *wraps_for; /* a caller on both sides, if it is itself a caller on one */
	bool is_lone; /* the other side's build has no such symbol */
	bool is_taken; /* it is the new name of another */
	size_t last_visit;
};

/* The samples in one function that have another as their nearest caller on both sides. */
struct call {
	struct routine *callee, *caller;
	struct tally tally;
	bool is_folded; /* they count as the caller's own */
};

/* One function in a stack. */
struct level {
	struct routine *routine;
	const struct frame *frame;
	size_t depth; /* among the frame's sources, if it is inlined */
	bool is_inlined;
};

/* A profile's row, as it is compared. */
struct visit {
	size_t number; /* from 1, and never the same twice */
	size_t side, run;
	const struct profile_row *row;
	double scale; /* turns its period into its part of the side's mean */
	VECTOR(struct level) stack; /* innermost first, and never empty */
};

struct row {
	struct diff_entry entry; /* first, so that an entry leads to its row */
	const struct routine *routine; /* the first that counted towards it */
	const char *keys[DIFF_MOST_KEYS];
	struct amount *amounts; /* by run */
	bool is_unchanged; /* all its code is of one build on both sides */
	double sampling_noise;
	size_t last_visit;
};

struct comparison {
	const struct diff_options *options;
	struct warnings *warnings;
	struct diff *diff;
	struct experiment experiment;
	struct compared_run {
		struct diff_run *run;
		size_t side;
		double scale; /* as in struct visit */
		struct frame_routines **by_frame;
		struct scope_table scopes; /* if a key needs them */
	} * runs;
	size_t run_count, visits;
	double base; /* the cost that is 100% of a change */
	double sampling_noise; /* the total's */
	const char *mismatch; /* why the events cannot be compared; or NULL */
	bool has_sources;
	struct hash_table programs_by_name, routines_by_name, calls_by_ends, rows_by_key;
	VECTOR(struct program *) programs;
	VECTOR(struct routine *) routines;
	VECTOR(struct call *) calls;
	struct arena arena;
};

static inline void tally_add(struct tally *tally, const struct visit *visit)
{
	struct amount amount = amount_of(visit->row->weight);

	tally->costs[visit->side] += amount.sum * visit->scale;
	tally->variance += amount.squares * visit->scale * visit->scale;
	tally->samples[visit->side] += visit->row->weight.samples;
}

static inline double tally_change(const struct tally *tally)
{
	return tally->costs[1] - tally->costs[0];
}

static inline bool routine_is_shared(const struct routine *routine)
{
	return routine->total.samples[0] && routine->total.samples[1];
}

/* The traits of all the keys together. */
static inline unsigned int diff_key_traits(const struct diff_options *options)
{
	unsigned int traits = 0;

	for (size_t i = 0; i < options->key_count; i++)
		traits |= options->keys[i]->traits;
	return traits;
}

/* Empties @text, and returns a copy that lasts as the diff does; or NULL if memory ran out. */
static inline const char *keep_text(struct comparison *comparison, struct buffer *text)
{
	const char *kept =
		string_pool_intern(&comparison->diff->strings, buffer_string(text), SIZE_MAX);

	text->size = 0;
	return text->failed ? NULL : kept;
}

/* compared_events.c: gives each run its event, and says what the costs are in. */
must_check struct pp_error *choose_events(struct comparison *comparison);

/* routines.c */
typedef struct pp_error *row_visitor(struct comparison *comparison, const struct visit *visit,
				     void *context);

/* Meets every image. Comes before any visit. */
must_check struct pp_error *find_programs(struct comparison *comparison);
/* Every row that is a cost, in an order that depends on content alone. Moves are applied. */
must_check struct pp_error *visit_rows(struct comparison *comparison, row_visitor *visitor,
				       void *context);
/* The functions at a frame, innermost first, before any move. */
must_check struct pp_error *routines_at(struct comparison *comparison, size_t run,
					const struct frame *frame, struct routine *const **out,
					size_t *count);
must_check struct pp_error *program_of(struct comparison *comparison, const struct frame *frame,
				       struct program **out);
/* The index of the nearest caller of stack[@index] that both sides have; the depth if none is. */
size_t shared_caller_of(const struct visit *visit, size_t index);
uint64_t call_hash(const struct routine *callee, const struct routine *caller);
struct call *call_between(const struct comparison *comparison, const struct routine *callee,
			  const struct routine *caller);
/* Looks up the source of every frame, once. */
must_check struct pp_error *find_sources(struct comparison *comparison);
void routines_deinit(struct comparison *comparison);

/* moves.c: works out which cost only moved. */
must_check struct pp_error *find_moves(struct comparison *comparison);

/* rows.c: sums and measures the rows afresh. */
must_check struct pp_error *build_rows(struct comparison *comparison);
/* The row that stack[@index] counts towards. */
must_check struct pp_error *row_at(struct comparison *comparison, const struct visit *visit,
				   size_t index, struct row **out);
void rows_deinit(struct diff *diff);

/* verdict.c: marks the rows that fail, puts the rows in order, and words the verdict. */
must_check struct pp_error *judge(struct comparison *comparison);

/* growth.c: the call paths and source lines of the rows that failed. */
must_check struct pp_error *locate_growth(struct comparison *comparison);
