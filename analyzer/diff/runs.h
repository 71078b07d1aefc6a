/* One recording of a side: where it is found, the work that it did, and what it lost. */
#pragma once

#include "analyzer/diff/noise.h"
#include "analyzer/profile/profile.h"

#define DIFF_RUN_KEYS 9

struct diff_run {
	struct analysis *analysis;
	struct filter filter;
	struct profile *profile; /* built with diff_profile_options() */
	const struct perf_event *event; /* set by diff_build() */
	double work; /* the units of work that it did; 0 if costs are not divided */
	double work_variance; /* as in struct run_basis */
	bool *is_work_event; /* by event->index; NULL if no event counts the work */
	/* Keeps periods of different sizes apart, and the idle task from the others. */
	struct sort_key magnitude;
	const struct sort_key *keys[DIFF_RUN_KEYS];
};

void diff_run_deinit(struct diff_run *run);

/*
 * Appends @path, or the recordings in it if it is a directory that perf record did not write. One
 * that @paths has already is left out, with a note.
 */
must_check struct pp_error *diff_list_runs(const char *path, struct arena *arena,
					   struct warnings *warnings, string_vector *paths);

/* Sets the work to how often @event occurred within @filters. Comes before the run's own filter. */
must_check struct pp_error *diff_run_count_work(struct diff_run *run, const char *event,
						const struct filter_options *filters);

struct sort_key magnitude_key(void);

/* Whether @row is the idle task's, and so is no cost. Asking for that task makes it one. */
bool diff_run_is_idle(const struct diff_run *run, const struct profile_row *row);

/* The periods in a row are within a quarter of each other, so they are taken to be equal. */
static inline struct amount amount_of(struct weight weight)
{
	double sum = (double)weight.period;

	return (struct amount){ sum, sum * sum / (double)MAX(weight.samples, 1) };
}

static inline void amount_add(struct amount *sum, struct amount more)
{
	sum->sum += more.sum;
	sum->squares += more.squares;
}

struct run_loss {
	double fraction; /* the samples that are missing, for each that is there */
	bool has_no_end; /* and nothing tells how many more are */
	const char *cause; /* with its remedy; NULL if nothing is missing */
};

must_check struct pp_error *diff_run_loss(const struct diff_run *run, struct run_loss *out);
