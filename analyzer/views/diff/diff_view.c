#include "analyzer/views/diff/diff_view.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analyzer/views/report/header_text.h"

#define MOST_MOVES_SHOWN 3

bool diff_is_shown(const struct diff_view *view, const struct diff_entry *entry)
{
	return entry->has_failed || (fabs(entry->change) >= view->least_percent &&
				     !(view->hides_noise && diff_entry_is_noise(entry)) &&
				     !(view->hides_new_rows && !entry->parts[0].weight.samples));
}

bool diff_compute(const struct diff_view *view, const struct diff_entry *entry, double *out)
{
	const struct diff_part *a = &entry->parts[0], *b = &entry->parts[1];

	*out = 0;
	if (view->computation == COMPUTE_NOTHING || !b->weight.samples ||
	    (view->computation >= COMPUTE_RATIO && a->cost <= 0))
		return false;
	*out = view->computation == COMPUTE_RATIO ?
		       b->cost / a->cost :
	       view->computation == COMPUTE_WDIFF ?
		       b->cost * view->weights[1] - a->cost * view->weights[0] :
		       b->percent - a->percent;
	return true;
}

/* All figures have one unit, which gives the larger total at least four digits. */
static struct figure cost_figure(const struct diff_view *view, double cost)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	const struct diff *diff = view->diff;
	double total = fmax(diff->total.parts[0].cost, diff->total.parts[1].cost);
	struct figure figure;
	size_t unit = 0;
	int decimals = 0;

	for (; diff->counts_time && total >= 1e4 && unit + 1 < ARRAY_SIZE(units); unit++) {
		total /= 1000;
		cost /= 1000;
	}
	/* A plain count has no fractions. */
	if (diff->counts_time || view->options->sides[0].runs->work > 0 ||
	    view->options->sides[0].count + view->options->sides[1].count > DIFF_SIDES)
		decimals = (int)fmin(fmax(3 - floor(log10(total)), 0), 12);
	snprintf(figure.text, sizeof(figure.text), "%.*f%s", decimals, cost,
		 diff->counts_time ? units[unit] : "");
	return figure;
}

static struct figure share_figure(double percent)
{
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), "%.2f%%", percent);
	return figure;
}

struct figure diff_figure(const struct diff_view *view, const struct diff_entry *entry, size_t side)
{
	const struct diff_part *part = &entry->parts[side];

	if (!part->weight.samples)
		return (struct figure){ "-" };
	return view->diff->is_relative ? share_figure(part->percent) :
					 cost_figure(view, part->cost);
}

void diff_put_side(struct buffer *out, const struct diff_view *view, size_t side)
{
	const struct diff_side *runs = &view->options->sides[side];
	const struct diff_summary *summary = &view->diff->sides[side];
	double work = 0;

	buffer_printf(out, "%c: %" PRIu64 " samples of %s", side ? 'B' : 'A',
		      view->diff->is_relative ? summary->whole.samples :
						view->diff->total.parts[side].weight.samples,
		      summary->event->name);
	if (runs->count > 1)
		buffer_printf(out, " in %zu runs", runs->count);
	for (size_t i = 0; i < runs->count; i++)
		work += runs->runs[i].work;
	if (work > 0)
		buffer_printf(out, " for %.10g units of work", work);
	if (summary->idle_samples)
		buffer_printf(out, " (without %" PRIu64 " idle)", summary->idle_samples);
	put_machine_facts(out, &runs->runs->analysis->capture->features);
}

void diff_put_legend(struct buffer *out, const struct diff_view *view)
{
	const struct diff_options *options = view->options;

	if (view->diff->is_relative) {
		buffer_puts(out, "A and B are shares, and changes are in percentage points.");
		return;
	}
	buffer_printf(out, "A and B are %s%s, and changes are in percent of A's total%s.",
		      view->diff->counts_time ? "time" : view->diff->unit,
		      options->sides[0].runs->work > 0 ? " for each unit of work" :
		      options->sides[0].count + options->sides[1].count > DIFF_SIDES ?
							 " for each run" :
							 "",
		      options->base == BASE_ALL ? " before the filters" : "");
}

static bool has_other_name(const struct diff_entry *entry, size_t side)
{
	const string_vector *symbols = &entry->parts[side].symbols;

	return symbols->count > 1 || (symbols->count && !text_equal(*symbols->items, entry->name));
}

static void put_matched(struct buffer *out, const struct diff_entry *entry)
{
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const string_vector *symbols = &entry->parts[side].symbols;

		buffer_puts(out, side ? " -> " : "  (");
		vector_for_each(symbol, symbols)
			buffer_printf(out, "%s%s", symbol == symbols->items ? "" : ", ", *symbol);
		buffer_puts(out, symbols->count ? "" : "none");
	}
	buffer_putc(out, ')');
}

static void put_move(struct buffer *out, const struct diff_entry *entry,
		     const struct diff_move *move)
{
	static const char *const words[][2] = {
		[MOVE_INLINED] = { "inlined", "gone" }, [MOVE_OUTLINED] = { "outlined", "new" }
	};

	buffer_puts(out, "  [");
	if (move->kind == MOVE_RENAMED) {
		buffer_puts(out, "renamed");
	} else {
		if (!text_equal(move->name, entry->name))
			buffer_printf(out, "with %s, ", move->name);
		buffer_printf(out, "%s in B", words[move->kind][move->is_inferred]);
	}
	buffer_puts(out, move->is_inferred ? "; inferred]" : "]");
}

void diff_put_remarks(struct buffer *out, const struct diff_entry *entry)
{
	if (has_other_name(entry, 0) || has_other_name(entry, 1))
		put_matched(out, entry);
	for (size_t i = 0; i < MIN(entry->moves.count, MOST_MOVES_SHOWN); i++)
		put_move(out, entry, &entry->moves.items[i]);
	if (entry->moves.count > MOST_MOVES_SHOWN)
		buffer_printf(out, "  [and %zu more]", entry->moves.count - MOST_MOVES_SHOWN);
	buffer_puts(out, entry->is_inferred ? "  (inferred)" : "");
}

static struct figure place_figure(const struct diff_view *view, double cost)
{
	return view->diff->is_relative ? share_figure(100 * cost) : cost_figure(view, cost);
}

bool diff_put_place(struct buffer *out, const struct diff_view *view,
		    const struct diff_entry *entry, size_t index)
{
	bool is_path = index < entry->paths.count;
	const struct diff_places *places = is_path ? &entry->paths : &entry->lines;
	const struct diff_place *place;

	index -= is_path ? 0 : entry->paths.count;
	if (index >= places->count)
		return false;
	place = &places->items[index];
	buffer_printf(out, "%s %s: ", is_path ? "path" : "line", place->text);
	if (places->lacks_a)
		buffer_printf(out, "%s in B (A has no %s to compare)",
			      place_figure(view, place->costs[1]).text,
			      is_path ? "stacks" : "lines");
	else
		buffer_printf(out, "%+.2f%s (%s to %s)", place->change,
			      view->diff->is_relative ? "" : "%",
			      place_figure(view, place->costs[0]).text,
			      place_figure(view, place->costs[1]).text);
	return true;
}

const char *diff_outcome_word(const struct diff *diff)
{
	static const char *const words[] = { [DIFF_PASSED] = "Passed",
					     [DIFF_FAILED] = "Failed",
					     [DIFF_CANNOT_JUDGE] = "Cannot judge" };

	return words[diff->verdict.outcome];
}
