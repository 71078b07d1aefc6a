#include "analyzer/diff/noise.h"

#include <math.h>

/* With less, two runs a side would have a margin that hides a doubling. */
#define LEAST_FREEDOM 3
/* For a second look at a change that another test has already found. */
#define SECOND_LOOK_RATE 0.05
#define LEAST_WITNESSES 12
/* More than this is no scatter, but a load that has changed throughout. */
#define MOST_DISPERSION 6
#define MEDIAN_OF_CHI_SQUARED 0.4549

enum quantity {
	OF_COST,
	OF_SHARE,
	OF_THE_REST, /* the cost of all the other rows */
};

struct observation {
	double value;
	double variance; /* from sampling */
	double grain; /* what one sample adds to the value */
};

struct side_summary {
	double runs, mean;
	double variance, grain; /* of one run, on average */
	double scatter; /* the sum of the squared distances from the mean */
};

/* The variances are those of the difference between the means. */
struct estimate {
	double means[DIFF_SIDES];
	double sampling, excess;
	double freedom; /* the degrees of freedom of @excess */
	double continuity;
};

static struct observation observe(const struct run_basis *run, struct amount amount,
				  enum quantity quantity)
{
	double divisor = quantity == OF_SHARE ? fmax(run->whole.sum, 1) : run->work, value, squares;
	struct amount typical;

	if (quantity == OF_THE_REST)
		amount = (struct amount){ fmax(run->total.sum - amount.sum, 0),
					  fmax(run->total.squares - amount.squares, 0) };
	typical = amount.sum > 0 ? amount : run->total;
	value = amount.sum / divisor;
	if (quantity == OF_SHARE)
		squares = amount.squares * (1 - value) * (1 - value) +
			  fmax(run->whole.squares - amount.squares, 0) * value * value;
	else
		squares = amount.squares + amount.sum * amount.sum * run->work_variance;
	return (struct observation){ value, squares / (divisor * divisor),
				     fmax(typical.squares, 1) / fmax(typical.sum, 1) / divisor };
}

static struct side_summary summarize(const struct run_basis *runs, const struct amount *amounts,
				     size_t count, enum quantity quantity)
{
	struct side_summary side = { .runs = (double)count };

	for (size_t i = 0; i < count; i++) {
		struct observation seen = observe(&runs[i], amounts[i], quantity);
		double distance = seen.value - side.mean;

		side.mean += distance / (double)(i + 1);
		side.scatter += distance * (seen.value - side.mean);
		side.variance += seen.variance / side.runs;
		side.grain += seen.grain / side.runs;
	}
	return side;
}

/*
 * Samples are taken as independent, each with the weight of its period. A side's own variance is
 * too small where it has few samples of a row, or none. So the variance is at least what the two
 * would have if both were at their common level.
 */
static double sampling_variance(const struct side_summary *a, const struct side_summary *b,
				enum quantity quantity)
{
	double a_grain = a->grain / a->runs, b_grain = b->grain / b->runs;
	double level = (a->mean * b_grain + b->mean * a_grain) / (a_grain + b_grain);

	return fmax(level * (quantity == OF_SHARE ? 1 - level : 1) * (a_grain + b_grain),
		    a->variance / a->runs + b->variance / b->runs);
}

/* The spread between runs that sampling leaves unexplained: pooled, or each side's own if more. */
static double excess_variance(const struct side_summary *a, const struct side_summary *b)
{
	double a_excess = a->scatter - (a->runs - 1) * a->variance;
	double b_excess = b->scatter - (b->runs - 1) * b->variance;
	double pooled = (a_excess + b_excess) / fmax(a->runs + b->runs - 2, 1);
	double apart = a_excess / fmax(a->runs - 1, 1) / a->runs +
		       b_excess / fmax(b->runs - 1, 1) / b->runs;

	return fmax(fmax(pooled * (1 / a->runs + 1 / b->runs), apart), 0);
}

static struct estimate estimate(const struct experiment *experiment, const struct amount *amounts,
				enum quantity quantity)
{
	size_t first = experiment->counts[0];
	struct side_summary a = summarize(experiment->runs, amounts, first, quantity);
	struct side_summary b = summarize(experiment->runs + first, amounts + first,
					  experiment->counts[1], quantity);

	return (struct estimate){
		.means = { a.mean, b.mean },
		.sampling = sampling_variance(&a, &b, quantity),
		.excess = excess_variance(&a, &b),
		.freedom = fmax(a.runs + b.runs - 2, LEAST_FREEDOM),
		.continuity = (a.grain / a.runs + b.grain / b.runs) / 2,
	};
}

/* The number of standard deviations that chance exceeds, either way, with @probability. */
static double deviations_for(double probability)
{
	double low = 0, high = 40;

	while (high - low > 1e-6) {
		double middle = (low + high) / 2;

		if (erfc(middle / M_SQRT2) > probability)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/* The point of Student's t with the tail that the normal has at @deviations (Wallace, 1959). */
static double widen_for(double deviations, double freedom)
{
	double scaled = deviations * (8 * freedom + 3) / (8 * freedom + 1);

	return sqrt(freedom * expm1(scaled * scaled / freedom));
}

/* Only the excess is estimated from the few runs, so only it needs Student's wider point. */
static double margin_of(const struct estimate *estimate, double deviations)
{
	return hypot(deviations * sqrt(estimate->sampling),
		     widen_for(deviations, estimate->freedom) * sqrt(estimate->excess)) +
	       estimate->continuity;
}

static double change_of(const struct estimate *estimate)
{
	return estimate->means[1] - estimate->means[0];
}

/*
 * A busy machine slows all functions together, which widens the margin of each cost and leaves the
 * shares steady. If a row's share moved as its cost did, and not because the other rows went the
 * opposite way, then the row is no longer one suspect among many.
 */
static bool share_confirms(const struct experiment *experiment, const struct amount *amounts,
			   double change, double deviations)
{
	struct estimate share = estimate(experiment, amounts, OF_SHARE);
	struct estimate rest = estimate(experiment, amounts, OF_THE_REST);
	double direction = copysign(1, change);

	return direction * change_of(&share) > margin_of(&share, deviations) &&
	       -direction * change_of(&rest) <= margin_of(&rest, deviations_for(SECOND_LOOK_RATE));
}

struct outcome noise_measure(const struct experiment *experiment, const struct amount *amounts,
			     double probability, double dispersion)
{
	struct estimate found =
		estimate(experiment, amounts, experiment->is_relative ? OF_SHARE : OF_COST);
	bool has_two_tests = !experiment->is_relative &&
			     experiment->counts[0] + experiment->counts[1] > DIFF_SIDES;
	double deviations = deviations_for(has_two_tests ? probability / 2 : probability);
	struct outcome outcome = { { found.means[0], found.means[1] },
				   margin_of(&found, deviations),
				   deviations * sqrt(found.sampling) + found.continuity };

	if (dispersion > 1)
		outcome.margin *= sqrt(dispersion);
	else if (has_two_tests && found.excess > 0 &&
		 share_confirms(experiment, amounts, change_of(&found), deviations))
		outcome.margin = fmax(margin_of(&found, deviations_for(SECOND_LOOK_RATE)),
				      outcome.sampling_margin);
	return outcome;
}

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static double median_of(double *numbers, size_t count)
{
	qsort(numbers, count, sizeof(*numbers), compare_numbers);
	return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

/* Medians leave out both the few rows that really changed and a change that all have in common. */
double noise_dispersion(const struct amount *const *rows, size_t count, double *scratch)
{
	double in_b, dispersion;

	if (count < LEAST_WITNESSES)
		return 1;
	for (size_t i = 0; i < count; i++)
		scratch[i] = rows[i][1].sum / fmax(rows[i][0].sum + rows[i][1].sum, 1);
	in_b = median_of(scratch, count);
	for (size_t i = 0; i < count; i++) {
		const struct amount *a = &rows[i][0], *b = &rows[i][1];
		double gap = b->sum * (1 - in_b) - a->sum * in_b;

		scratch[i] =
			gap * gap /
			fmax(b->squares * (1 - in_b) * (1 - in_b) + a->squares * in_b * in_b, 1e-9);
	}
	dispersion = median_of(scratch, count) / MEDIAN_OF_CHI_SQUARED;
	/* Sampling alone passes this bound in fewer than one comparison in a hundred. */
	return dispersion > 1 + 10 / sqrt((double)count) ? fmin(dispersion, MOST_DISPERSION) : 1;
}
