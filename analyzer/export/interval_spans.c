#include "analyzer/export/interval_spans.h"

#include <inttypes.h>

#include "analyzer/intervals/names.h"
#include "formats/base/keyed_sort.h"

struct span_maker {
	const struct span_options *options;
	struct stack_set *set;
	struct interval_namer namer;
	struct buffer text;
};

/* NULL for an empty text. */
static struct pp_error *keep_text(struct span_maker *maker, const char **out)
{
	TRY(buffer_check(&maker->text));
	if (maker->text.size &&
	    !(*out = string_pool_intern(&maker->set->storage, maker->text.data, maker->text.size)))
		return error_no_memory();
	maker->text.size = 0;
	return NULL;
}

static struct pp_error *put_detail(struct span_maker *maker, const struct interval *interval)
{
	struct analysis *analysis = maker->namer.analysis;
	struct buffer *text = &maker->text;
	const struct task *waker;

	TRY(interval_peer_task(analysis, &interval->waker, &waker));
	if (waker)
		buffer_printf(text, "woken by %s", waker->comm);
	if (waker && waker->tid != -1)
		buffer_printf(text, "[%" PRId32 "]", waker->tid);
	if (interval_failed(interval))
		error_put_name(text, analysis->arch, interval->result);
	else if (interval->kind == INTERVAL_SYSCALL && interval->has_result)
		buffer_printf(text, "returned %" PRId64, interval->result);
	if (interval->kind == INTERVAL_CUSTOM)
		buffer_puts(text, interval->text);
	if (interval->kind == INTERVAL_RUNNING && interval->cpu != NO_CPU)
		buffer_printf(text, "on CPU %" PRIu32, interval->cpu);
	buffer_puts(text, interval->is_estimated ? "its end is inferred" : "");
	return NULL;
}

static enum span_owner owner_of(const struct interval *interval)
{
	if (interval->kind == INTERVAL_BLOCK)
		return SPAN_OF_MACHINE;
	return (interval->kind == INTERVAL_IRQ || interval->kind == INTERVAL_SOFTIRQ) &&
			       interval->cpu != NO_CPU ?
		       SPAN_OF_CPU :
		       SPAN_OF_TASK;
}

static struct pp_error *add_span(void *context, const struct interval *interval,
				 const struct sample *sample)
{
	bool is_turn = interval->kind == INTERVAL_RUNNING;
	bool is_state = is_turn || (BIT(interval->kind) & OFF_CPU_KINDS);
	struct span_maker *maker = context;
	struct stack_span span = {
		.begin = interval->begin,
		.end = interval->end,
		.kind = is_turn ? "running" : interval_kind_name(interval->kind),
		.track = is_state ? "state" : interval_kind_name(interval->kind),
		.cpu = interval->cpu,
		.path = NO_INDEX,
		.owner = owner_of(interval),
		.is_turn = is_turn,
		.may_nest = interval->kind != INTERVAL_BLOCK && interval->kind != INTERVAL_CUSTOM,
	};

	if (interval->is_sum)
		return NULL;
	buffer_puts(&maker->text, is_state ? span.kind : "");
	if (!is_state || interval->text[0] || interval->other.role) {
		buffer_puts(&maker->text, interval->kind == INTERVAL_BLOCKED  ? " " :
					  interval->kind == INTERVAL_RUNNABLE ? " after " :
										"");
		if (!is_turn)
			TRY(interval_put_name(&maker->namer, interval, sample, &maker->text));
	}
	TRY(keep_text(maker, &span.name));
	TRY(put_detail(maker, interval));
	TRY(keep_text(maker, &span.detail));
	TRY(maker->options->number(maker->options->context, sample, &span.task,
				   !is_turn && sample->raw->chain.size ? &span.path : NULL));
	return vector_push(&maker->set->spans, span);
}

static void turn_round(struct stack_set *set)
{
	for (size_t i = 0; i < set->spans.count / 2; i++) {
		struct stack_span first = set->spans.items[i];

		set->spans.items[i] = set->spans.items[set->spans.count - 1 - i];
		set->spans.items[set->spans.count - 1 - i] = first;
	}
}

struct pp_error *interval_spans_add(struct analysis *analysis, const struct span_options *options,
				    struct stack_set *set)
{
	struct filter filter = options->filter ? *options->filter : (struct filter){ 0 };
	struct interval_options wanted = { .filter = &filter, .wants_chains = true };
	struct span_maker maker = { options, set };
	struct walk_totals of_samples;
	struct interval_plan *plan;
	struct pp_error *error;

	TRY(interval_plan_make(analysis, options->custom, &plan));
	if (!plan->kinds)
		return NULL;
	filter.events = NULL;
	wanted.kinds = plan->kinds | (options->with_turns ? BIT(INTERVAL_RUNNING) : 0);
	of_samples = analysis->totals;
	analysis->totals = (struct walk_totals){ 0 };
	interval_namer_init(&maker.namer, analysis);
	error = intervals_walk(plan, &wanted, add_span, &maker);
	interval_namer_deinit(&maker.namer);
	buffer_deinit(&maker.text);
	vector_deinit(&analysis->totals.objects);
	analysis->totals = of_samples;
	TRY(error);
	/* They came by their ends, so the sort then puts an outer one before those inside it. */
	turn_round(set);
	TRY(vector_sort_by(&set->spans, begin));
	if (set->spans.count &&
	    (!set->samples.count || set->spans.items[0].begin < set->first_time))
		set->first_time = set->spans.items[0].begin;
	return NULL;
}
