/* The stacks of both sides, as a flame graph or as folded lines. */
#include "analyzer/profile/stack_tree.h"
#include "analyzer/views/diff/diff_view.h"
#include "formats/profile/flame_svg.h"
#include "formats/profile/folded.h"

static bool is_idle(const void *run, const struct profile_row *row)
{
	return diff_run_is_idle(run, row);
}

static struct pp_error *build_tree(const struct diff_options *options, bool is_bare,
				   enum stack_measure measure, struct call_tree *tree)
{
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		for (size_t i = 0; i < options->sides[side].count; i++) {
			const struct diff_run *run = &options->sides[side].runs[i];
			struct stack_tree_options shape = {
				.event = run->event,
				.root = options->ignores_images ? ROOT_NONE : ROOT_COMM,
				.naming = is_bare ? NAMING_PORTABLE_BARE : NAMING_PORTABLE,
				.hides_inlines = !options->with_inlines,
				.leaves_out = is_idle,
				.context = run,
			};

			shape.measures[side] = measure;
			TRY(stack_tree_add(tree, run->profile, &shape));
		}
	}
	call_tree_finish(tree);
	return NULL;
}

struct pp_error *diff_put_folded(const struct diff_view *view, struct output *output)
{
	auto_call_tree struct call_tree tree = { 0 };
	bool periods_differ = false;

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct diff_side *runs = &view->options->sides[side];

		for (size_t i = 0; i < runs->count; i++)
			periods_differ |=
				profile_periods_differ(runs->runs[i].profile, runs->runs[i].event);
	}
	TRY(build_tree(view->options, true, periods_differ ? MEASURE_PERIOD : MEASURE_SAMPLES,
		       &tree));
	return folded_write(&tree, &(struct folded_options){ .is_differential = true }, output);
}

struct pp_error *diff_put_flame_graph(const struct diff_view *view, const char *script,
				      struct output *output)
{
	const struct diff_part *totals = view->diff->total.parts;
	struct flame_svg_options svg = { .title = "From A to B: red grew, blue shrank",
					 .script = script,
					 .least_percent = view->least_percent,
					 .is_differential = true };
	auto_call_tree struct call_tree tree = { 0 };
	auto_buffer struct buffer subtitle = { 0 };

	TRY(build_tree(view->options, view->options->ignores_images, MEASURE_PERIOD, &tree));
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		buffer_puts(&subtitle, side ? "; " : "");
		diff_put_side(&subtitle, view, side);
	}
	if (!view->diff->is_relative && totals[0].cost > 0)
		svg.growth = totals[1].cost / totals[0].cost - 1;
	svg.subtitle = buffer_string(&subtitle);
	return buffer_check(&subtitle) ?: flame_svg_write(&tree, &svg, output);
}
