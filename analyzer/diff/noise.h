/* How far a cost changed between two sets of runs, and how much of that chance explains. */
#pragma once

#include "formats/base/compiler.h"

#define DIFF_SIDES 2

/* How often recordings of one load may show any change, up or down, that is not marked as noise. */
#define DIFF_FALSE_ALARM_RATE 0.01

/* Some of a run's samples. */
struct amount {
	double sum, squares; /* of their periods */
};

/* What a run's amounts are held against. */
struct run_basis {
	struct amount total; /* of all the rows */
	struct amount whole; /* what shares are of */
	double work; /* the units that a cost is divided by */
	double work_variance; /* relative to the square of @work; 0 if it was counted exactly */
};

struct experiment {
	const struct run_basis *runs; /* A's, then B's */
	size_t counts[DIFF_SIDES];
	bool is_relative; /* it compares shares, and not costs */
};

/* In the event's unit for each unit of work, or as a fraction of the whole. */
struct outcome {
	double means[DIFF_SIDES];
	double margin; /* the largest difference that chance explains */
	double sampling_margin; /* the same, if the runs differed by sampling alone */
};

/*
 * @amounts has one item for each run. Chance exceeds the margin, either way, with @probability.
 * @dispersion is 1, or what noise_dispersion() gave.
 */
struct outcome noise_measure(const struct experiment *experiment, const struct amount *amounts,
			     double probability, double dispersion);

/*
 * With one run a side, how many times the variance of sampling the typical row differs by: 1 unless
 * it is clearly more. Each of @rows has its two amounts. @scratch has room for @count numbers.
 */
double noise_dispersion(const struct amount *const *rows, size_t count, double *scratch);
