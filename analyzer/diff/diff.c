/* The steps of a comparison, in their order. */
#include "analyzer/diff/diff.h"

#include <math.h>

#include "analyzer/diff/comparison.h"

_Static_assert(DIFF_RUN_KEYS == DIFF_MOST_KEYS + 1, "a run has one key of its own");

struct profile_options diff_profile_options(const struct diff_options *options,
					    struct diff_run *run)
{
	run->magnitude = magnitude_key();
	run->keys[0] = &run->magnitude;
	for (size_t i = 0; i < options->key_count; i++)
		run->keys[i + 1] = options->keys[i];
	return (struct profile_options){ .filter = &run->filter,
					 .keys = run->keys,
					 .key_count = options->key_count + 1,
					 .by_stack = true };
}

static struct pp_error *list_runs(struct comparison *comparison)
{
	const struct diff_side *sides = comparison->options->sides;

	comparison->runs = arena_array(&comparison->arena, sides[0].count + sides[1].count,
				       sizeof(*comparison->runs));
	if (!comparison->runs)
		return error_no_memory();
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		comparison->experiment.counts[side] = sides[side].count;
		for (size_t i = 0; i < sides[side].count; i++)
			comparison->runs[comparison->run_count++] =
				(struct compared_run){ &sides[side].runs[i], side };
	}
	return NULL;
}

static struct pp_error *sum_run(struct comparison *comparison, struct compared_run *compared,
				struct run_basis *basis)
{
	const struct diff_run *run = compared->run;
	const struct event_weight *event = &run->profile->events[run->event->index];
	struct diff *diff = comparison->diff;
	struct diff_summary *summary = &diff->sides[compared->side];
	double runs = (double)comparison->experiment.counts[compared->side];
	struct weight kept = { 0 }, left_out = { 0 };

	*basis = (struct run_basis){ .work = run->work > 0 ? run->work : 1,
				     .work_variance = run->work_variance };
	vector_for_each(row, &run->profile->rows) {
		if (row->event != run->event || diff_run_is_idle(run, row))
			continue;
		weight_add(&kept, row->weight);
		amount_add(&basis->total, amount_of(row->weight));
	}
	if (!kept.samples)
		return error_new(
			PP_ENOTFOUND,
			"%s: has no samples to compare but the idle task's; record while the load runs",
			run->analysis->capture->name);
	if (comparison->options->base != BASE_KEPT)
		left_out = (struct weight){ event->all.samples - event->kept.samples,
					    event->all.period - event->kept.period };
	basis->whole = basis->total;
	amount_add(&basis->whole, amount_of(left_out));
	weight_add(&diff->total.parts[compared->side].weight, kept);
	weight_add(&summary->whole, kept);
	weight_add(&summary->whole, left_out);
	summary->idle_samples += event->kept.samples - kept.samples;
	compared->scale =
		1 / (runs * (diff->is_relative ? fmax(basis->whole.sum, 1) : basis->work));
	if (!compared->side) {
		bool is_of_all = diff->is_relative || comparison->options->base == BASE_ALL;

		comparison->base +=
			compared->scale * fmax(is_of_all ? basis->whole.sum : basis->total.sum, 1);
	}
	return NULL;
}

static struct pp_error *sum_runs(struct comparison *comparison)
{
	struct run_basis *bases =
		arena_array(&comparison->arena, comparison->run_count, sizeof(*bases));

	if (!bases)
		return error_no_memory();
	comparison->experiment.runs = bases;
	comparison->experiment.is_relative = comparison->diff->is_relative;
	for (size_t i = 0; i < comparison->run_count; i++)
		TRY(sum_run(comparison, &comparison->runs[i], &bases[i]));
	return NULL;
}

static struct pp_error *prepare_keys(struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	struct scope_options wanted = { 0 };
	bool needs_scopes = false;

	for (size_t i = 0; i < options->key_count; i++) {
		const struct sort_key *key = options->keys[i];

		wanted.with_sources |= key->of_source != NULL;
		needs_scopes |=
			key_is_of_scope(key) && !(key->traits & (KEY_IS_SYMBOL | KEY_IS_IMAGE));
	}
	if (wanted.with_sources || options->with_inlines)
		TRY(find_sources(comparison));
	for (size_t i = 0; needs_scopes && i < comparison->run_count; i++)
		TRY(scope_table_init(&comparison->runs[i].scopes,
				     &comparison->runs[i].run->analysis->frames, &wanted));
	vector_for_each(item, &comparison->programs) {
		const struct program *program = *item;

		if (options->with_inlines && program->images[0].count && program->images[1].count &&
		    program->has_dwarf[0] != program->has_dwarf[1])
			note(comparison->warnings,
			     "%s has no DWARF in %c, so it is compared by its symbols in spite of --inline",
			     *program->name ? program->name : "the program",
			     program->has_dwarf[0] ? 'B' : 'A');
	}
	return NULL;
}

/* Looking for moves reads DWARF, which is slow for a kernel, so it waits for a reason. */
static bool may_have_moves(const struct comparison *comparison)
{
	if (!(diff_key_traits(comparison->options) & KEY_IS_SYMBOL))
		return false;
	vector_for_each(entry, &comparison->diff->entries) {
		if (((const struct row *)*entry)->routine->program->differs &&
		    !diff_entry_is_noise(*entry))
			return true;
	}
	return false;
}

static void comparison_deinit(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->run_count; i++)
		scope_table_deinit(&comparison->runs[i].scopes);
	routines_deinit(comparison);
	hash_table_deinit(&comparison->rows_by_key);
	arena_deinit(&comparison->arena);
}

struct pp_error *diff_build(const struct diff_options *options, struct warnings *warnings,
			    struct diff *out)
{
	cleanup(comparison_deinit) struct comparison comparison = { options, warnings, out };

	out->total.title = "[total]";
	TRY(list_runs(&comparison));
	TRY(choose_events(&comparison));
	TRY(sum_runs(&comparison));
	TRY(find_programs(&comparison));
	TRY(prepare_keys(&comparison));
	TRY(build_rows(&comparison));
	if (may_have_moves(&comparison)) {
		TRY(find_sources(&comparison));
		TRY(find_moves(&comparison));
		TRY(build_rows(&comparison));
	}
	TRY(judge(&comparison));
	return locate_growth(&comparison);
}

void diff_deinit(struct diff *diff)
{
	rows_deinit(diff);
	string_pool_deinit(&diff->strings);
}
