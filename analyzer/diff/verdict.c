/* Whether the comparison passes the gate, and whether it could have seen a reason to fail. */
#include <inttypes.h>
#include <math.h>

#include "analyzer/diff/comparison.h"

/* What hides a side's cost. */
struct blind_spots {
	double unmapped; /* in percent; such code may belong to any image */
	const struct program *most_unnamed;
	const struct diff_run *lossiest;
	struct run_loss loss; /* of that run */
};

static double as_percent(const struct comparison *comparison, double cost)
{
	return 100 * cost / comparison->base;
}

/* Whether what the keys need to know of @frame is unknown. An event with no code hides none. */
static bool is_unnamed(const struct diff_options *options, const struct frame *frame)
{
	for (size_t i = 0; i < options->key_count && !frame_is_absent(frame); i++) {
		const struct sort_key *key = options->keys[i];

		if (key_is_of_scope(key) &&
		    (key->traits & KEY_IS_IMAGE ? !frame->place.object : !frame->function))
			return true;
	}
	return false;
}

static struct pp_error *add_unnamed(struct comparison *comparison, const struct visit *visit,
				    void *context)
{
	struct blind_spots *spots = (struct blind_spots *)context + visit->side;
	double percent = as_percent(comparison, (double)visit->row->weight.period * visit->scale);
	const struct frame *leaf = visit->row->leaf;
	struct program *program;

	if (!is_unnamed(comparison->options, leaf))
		return NULL;
	TRY(program_of(comparison, leaf, &program));
	comparison->diff->sides[visit->side].unnamed += percent;
	program->unnamed[visit->side] += percent;
	spots->unmapped += leaf->place.object ? 0 : percent;
	if (!spots->most_unnamed ||
	    program->unnamed[visit->side] > spots->most_unnamed->unnamed[visit->side])
		spots->most_unnamed = program;
	return NULL;
}

/* Nothing says whose samples were lost, so all of them may be the compared functions'. */
static struct pp_error *add_losses(struct comparison *comparison, struct blind_spots *sides)
{
	for (size_t i = 0; i < comparison->run_count; i++) {
		const struct compared_run *compared = &comparison->runs[i];
		const struct diff_run *run = compared->run;
		struct blind_spots *spots = &sides[compared->side];
		double all = (double)run->profile->events[run->event->index].all.period;
		struct run_loss loss;

		TRY(diff_run_loss(run, &loss));
		/* A recording that stops early still has the shares of the part that it saw. */
		loss.has_no_end &= !comparison->diff->is_relative;
		comparison->diff->sides[compared->side].lost +=
			as_percent(comparison, loss.fraction * all * compared->scale);
		if (!spots->loss.has_no_end &&
		    (loss.has_no_end || loss.fraction > spots->loss.fraction)) {
			spots->lossiest = run;
			spots->loss = loss;
		}
	}
	return NULL;
}

static bool has_grown(const struct comparison *comparison, const struct diff_entry *entry,
		      double doubt)
{
	double limit = comparison->options->limit;

	/* A doubt that is too small to stop the gate from judging excuses nothing. */
	return entry->change - (doubt > limit ? doubt : 0) > fmax(limit, entry->noise);
}

/* What A lost, or could not name, may be the very cost that seems new in B. */
static double doubt_in(const struct comparison *comparison, const struct blind_spots *spots,
		       const struct row *row)
{
	const struct diff *diff = comparison->diff;
	unsigned int traits = diff_key_traits(comparison->options);
	double lost = diff->sides[0].lost;

	if (comparison->mismatch || spots[0].loss.has_no_end)
		return INFINITY;
	if (!row)
		return lost;
	if (row->routine->is_unnamed && (traits & (KEY_IS_SYMBOL | KEY_IS_WITHIN_SYMBOL)))
		return INFINITY;
	if (comparison->options->with_children || !(traits & (KEY_IS_SYMBOL | KEY_IS_IMAGE)))
		return lost + diff->sides[0].unnamed;
	return lost +
	       fmin(row->routine->program->unnamed[0] + spots[0].unmapped, diff->sides[0].unnamed);
}

static int compare_entries(const void *left, const void *right)
{
	const struct row *a_row = *(struct row *const *)left, *b_row = *(struct row *const *)right;
	const struct diff_entry *a = &a_row->entry, *b = &b_row->entry;
	int order = COMPARE(b->has_failed, a->has_failed)				  ?:
			    COMPARE(diff_entry_is_noise(a), diff_entry_is_noise(b))	  ?:
			    COMPARE(fabs(b->change), fabs(a->change))			  ?:
			    COMPARE(b->parts[1].weight.period, a->parts[1].weight.period) ?:
			    strcmp(a->title, b->title);

	for (size_t i = 0; !order && i < DIFF_MOST_KEYS && a_row->keys[i]; i++)
		order = strcmp(a_row->keys[i], b_row->keys[i]);
	return order;
}

static void put_failure(struct buffer *out, const struct comparison *comparison, size_t failures)
{
	const struct diff *diff = comparison->diff;
	const char *noun =
		diff_key_traits(comparison->options) & KEY_IS_SYMBOL ? "function" : "row";
	const struct diff_entry *worst = failures ? diff->entries.items[0] : NULL;

	if (diff->total.has_failed)
		buffer_printf(out, "the total grew by %.2f%%, %s", diff->total.change,
			      worst ? "and " : "which is");
	if (worst)
		buffer_printf(out, "%zu %s%s grew by", failures, noun, failures == 1 ? "" : "s");
	buffer_printf(out, " more than --fail-above %g", comparison->options->limit);
	if (worst && diff->is_relative)
		buffer_printf(out, "; the most: %s, from %.2f%% to %.2f%%", worst->title,
			      worst->parts[0].percent, worst->parts[1].percent);
	else if (worst)
		buffer_printf(out, "; the most: %s, by %.2f%% of A's total", worst->title,
			      worst->change);
}

static void put_blindness(struct buffer *out, const struct comparison *comparison,
			  const struct blind_spots *spots, size_t side)
{
	const struct diff_summary *summary = &comparison->diff->sides[side];

	if (spots->loss.has_no_end) {
		buffer_printf(out, "%s lacks an unknown number of samples, since %s",
			      spots->lossiest->analysis->capture->name, spots->loss.cause);
		return;
	}
	buffer_printf(
		out,
		"%c has cost that %s, as much as %.2f%% of %s total, which could hide a change of %g%%. ",
		side ? 'B' : 'A',
		summary->lost <= 0    ? "has no name" :
		summary->unnamed <= 0 ? "was lost" :
					"has no name or was lost",
		summary->unnamed + summary->lost, comparison->diff->is_relative ? "its" : "A's",
		comparison->options->limit);
	if (summary->lost > summary->unnamed)
		buffer_printf(out, "In %s, %s", spots->lossiest->analysis->capture->name,
			      spots->loss.cause);
	else
		buffer_printf(
			out,
			"Most is in %s; give its symbols with --images or --symfs, as 'postperf doctor' explains, or choose other images with --dsos",
			*spots->most_unnamed->name ? spots->most_unnamed->name : "user code");
}

/* The side that hides too much, or DIFF_SIDES. */
static size_t blind_side(const struct comparison *comparison, const struct blind_spots *spots)
{
	const struct diff_summary *sides = comparison->diff->sides;
	double hidden[DIFF_SIDES];
	size_t worse;

	for (size_t side = 0; side < DIFF_SIDES; side++)
		hidden[side] = spots[side].loss.has_no_end ? INFINITY :
							     sides[side].unnamed + sides[side].lost;
	worse = hidden[1] >= hidden[0];
	return hidden[worse] > comparison->options->limit ? worse : DIFF_SIDES;
}

static uint64_t enough(double count, double noise, double limit)
{
	return (uint64_t)fmin(ceil(count * (noise / limit) * (noise / limit)), 1e18);
}

/* The noise falls with the square root of the samples, or of the runs. */
static void put_caveat(struct buffer *out, const struct comparison *comparison)
{
	struct diff *diff = comparison->diff;
	const size_t *runs = comparison->experiment.counts;
	uint64_t a = diff->total.parts[0].weight.samples, b = diff->total.parts[1].weight.samples;
	double limit = comparison->options->limit;
	double noise = diff->total.noise, sampling = comparison->sampling_noise;

	vector_for_each(entry, &diff->entries) {
		/* A row that grew much has a wide margin for that very reason. */
		if (diff_entry_is_noise(*entry) || diff->is_relative) {
			noise = fmax(noise, (*entry)->noise);
			sampling = fmax(sampling, ((const struct row *)*entry)->sampling_noise);
		}
	}
	if (limit <= 0 || noise <= limit)
		return;
	buffer_printf(out, "noise hides a change of up to %.2f%%; to see one of %g%% would take",
		      noise, limit);
	if (sampling > limit) {
		diff->verdict.samples_needed =
			enough(2 / (1 / (double)a + 1 / (double)b), sampling, limit);
		buffer_printf(out,
			      " about %" PRIu64 " samples a side, where A has %" PRIu64
			      " and B has %" PRIu64,
			      diff->verdict.samples_needed, a, b);
	}
	if (noise > 1.25 * sampling || sampling <= limit) {
		diff->verdict.runs_needed =
			enough(2 / (1 / (double)runs[0] + 1 / (double)runs[1]), noise, limit);
		buffer_printf(out, "%s up to %" PRIu64 " runs a side that differ as these do",
			      sampling > limit ? ", and" : "", diff->verdict.runs_needed);
	}
}

static struct pp_error *decide(struct comparison *comparison, const struct blind_spots *spots)
{
	struct diff *diff = comparison->diff;
	struct diff_verdict *verdict = &diff->verdict;
	auto_buffer struct buffer text = { 0 };
	size_t failures = 0, blind = blind_side(comparison, spots);

	diff->total.has_failed = !diff->is_relative && has_grown(comparison, &diff->total,
								 doubt_in(comparison, spots, NULL));
	vector_for_each(entry, &diff->entries) {
		(*entry)->has_failed = has_grown(comparison, *entry,
						 doubt_in(comparison, spots, (struct row *)*entry));
		failures += (*entry)->has_failed;
	}
	vector_sort(&diff->entries, compare_entries);
	if (failures || diff->total.has_failed) {
		verdict->outcome = DIFF_FAILED;
		put_failure(&text, comparison, failures);
	} else if (comparison->mismatch) {
		verdict->outcome = DIFF_CANNOT_JUDGE;
		buffer_puts(&text, comparison->mismatch);
	} else if (blind < DIFF_SIDES) {
		verdict->outcome = DIFF_CANNOT_JUDGE;
		put_blindness(&text, comparison, &spots[blind], blind);
	} else {
		verdict->outcome = DIFF_PASSED;
		buffer_printf(&text, "nothing grew by more than --fail-above %g, beyond noise",
			      comparison->options->limit);
	}
	verdict->text = keep_text(comparison, &text);
	if (verdict->outcome == DIFF_PASSED)
		put_caveat(&text, comparison);
	else if (verdict->outcome == DIFF_FAILED && comparison->run_count == DIFF_SIDES)
		buffer_puts(
			&text,
			"one run a side cannot show how much runs differ; if in doubt, record several");
	if (text.size && !(verdict->caveat = keep_text(comparison, &text)))
		return error_no_memory();
	return verdict->text ? NULL : error_no_memory();
}

struct pp_error *judge(struct comparison *comparison)
{
	struct blind_spots spots[DIFF_SIDES] = { 0 };

	TRY(visit_rows(comparison, add_unnamed, spots));
	TRY(add_losses(comparison, spots));
	if (comparison->options->limit >= 0)
		return decide(comparison, spots);
	vector_sort(&comparison->diff->entries, compare_entries);
	return NULL;
}
