/* What the forms of a diff share: which rows are shown, and the words for their figures. */
#pragma once

#include "analyzer/diff/diff.h"
#include "formats/io/output.h"

/* perf diff's -c, which asks for its columns. */
enum computation {
	COMPUTE_NOTHING,
	COMPUTE_DELTA,
	COMPUTE_DELTA_ABS,
	COMPUTE_RATIO,
	COMPUTE_WDIFF,
};

struct diff_view {
	const struct diff *diff;
	const struct diff_options *options;
	double least_percent; /* smaller changes are left out */
	bool hides_noise, hides_new_rows, shows_periods, color;
	enum computation computation;
	double weights[DIFF_SIDES]; /* for COMPUTE_WDIFF */
};

/* A row that failed always is. */
bool diff_is_shown(const struct diff_view *view, const struct diff_entry *entry);

/* What view->computation makes of @entry. False if it has no such value. */
bool diff_compute(const struct diff_view *view, const struct diff_entry *entry, double *out);

/* For use within one expression. */
struct figure {
	char text[48];
};

/* A side's cost with its unit if that is time, or its share if shares are compared; or "-". */
struct figure diff_figure(const struct diff_view *view, const struct diff_entry *entry,
			  size_t side);

/* None of these texts is safe for a terminal yet. */

/* "A: 100 samples of cycles, host, release, arch" */
void diff_put_side(struct buffer *out, const struct diff_view *view, size_t side);
/* A sentence that says what the figures are in. */
void diff_put_legend(struct buffer *out, const struct diff_view *view);
/* What follows a name: the symbols that were matched, and the moves. May be nothing. */
void diff_put_remarks(struct buffer *out, const struct diff_entry *entry);
/* The line at @index of those that say where @entry grew. False past the last. */
bool diff_put_place(struct buffer *out, const struct diff_view *view,
		    const struct diff_entry *entry, size_t index);
/* "Passed", "Failed" or "Cannot judge"; NULL with no gate. */
const char *diff_outcome_word(const struct diff *diff);

must_check struct pp_error *diff_put_table(const struct diff_view *view, struct output *output);
must_check struct pp_error *diff_put_json(const struct diff_view *view, struct output *output);
must_check struct pp_error *diff_put_markdown(const struct diff_view *view, struct output *output);
must_check struct pp_error *diff_put_junit(const struct diff_view *view, struct output *output);
must_check struct pp_error *diff_put_folded(const struct diff_view *view, struct output *output);
/* @script is as in struct flame_svg_options. */
must_check struct pp_error *diff_put_flame_graph(const struct diff_view *view, const char *script,
						 struct output *output);
