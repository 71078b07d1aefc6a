#include "analyzer/latency/lock_summary.h"

#include "analyzer/intervals/intervals.h"

#define LOCK_FLAG_LIMIT 64

static bool names_type(const char *word, const char *type)
{
	return text_starts_with(type, word) && (!type[strlen(word)] || type[strlen(word)] == ':');
}

static bool is_wanted(const struct lock_options *options, const char *type, const char *symbol,
		      uint64_t addr)
{
	bool has_type = !options->types.count, has_lock = !options->locks.count;
	uint64_t number;

	vector_for_each(word, &options->types)
		has_type |= names_type(*word, type);
	vector_for_each(word, &options->locks)
		has_lock |= text_equal(*word, symbol) ||
			    (text_to_u64(*word, 16, &number) && number == addr);
	return has_type && has_lock;
}

static struct pp_error *add_wait(void *context, const struct interval *interval,
				 const struct sample *sample)
{
	struct lock_summary *summary = context;
	const struct lock_options *options = summary->options;
	struct lock_row row = { .type = lock_kind_name(interval->flags) };
	struct buffer *text = &summary->namer.scratch;
	const struct frame *caller = NULL;
	uint32_t class;

	text->size = 0;
	if (options->locks.count || options->grouping == LOCKS_BY_ADDRESS)
		TRY(lock_put_symbol(summary->namer.analysis, interval, text));
	if (!is_wanted(options, row.type, buffer_string(text), interval->subject))
		return NULL;
	if (options->grouping == LOCKS_BY_CALLER) {
		TRY(interval_caller(&summary->namer, sample, &caller));
		text->size = 0;
		caller_put(text, caller);
	} else if (options->grouping == LOCKS_BY_THREAD) {
		row.number = (uint64_t)sample->task->tid;
	} else {
		row.number = interval->subject;
	}
	TRY(class_of(&summary->classes,
		     (uint64_t[]){ row.number, (uintptr_t)caller,
				   options->grouping == LOCKS_BY_CALLER ? (uintptr_t)row.type : 0 },
		     3, &class));
	if (class == summary->rows.count) {
		row.name = options->grouping == LOCKS_BY_THREAD ?
				   sample->task->comm :
				   string_pool_intern(&summary->namer.texts, buffer_string(text),
						      SIZE_MAX);
		TRY(row.name ? vector_push(&summary->rows, row) : error_no_memory());
	}
	tally_add(&summary->rows.items[class].waits, interval);
	return buffer_check(text);
}

uint64_t lock_row_figure(const struct lock_row *row, enum lock_figure figure)
{
	const uint64_t figures[] = { row->waits.count, row->waits.total, row->waits.most,
				     row->waits.least, tally_mean(&row->waits) };

	return figures[figure];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct lock_row *a = left, *b = right;
	enum lock_figure order = ((const struct lock_summary *)context)->options->order;

	return COMPARE(lock_row_figure(b, order), lock_row_figure(a, order)) ?:
		       COMPARE(b->waits.total, a->waits.total)		     ?:
		       strcmp(a->name, b->name)				     ?:
		       COMPARE(a->number, b->number)			     ?:
		       strcmp(a->type, b->type);
}

static struct pp_error *check_types(const string_vector *types)
{
	vector_for_each(word, types) {
		bool is_known = false;

		for (uint64_t flags = 0; flags < LOCK_FLAG_LIMIT; flags++)
			is_known |= names_type(*word, lock_kind_name(flags));
		if (!is_known)
			return error_new(
				PP_EUSAGE,
				"--type-filter takes semaphore, spinlock, rwlock, rwsem, rt-mutex, rwlock-rt, pcpu-sem or mutex, some with :R or :W; not '%s'",
				*word);
	}
	return NULL;
}

struct pp_error *lock_summary_build(struct analysis *analysis, const struct lock_options *options,
				    struct lock_summary *out)
{
	bool by_caller = options->grouping == LOCKS_BY_CALLER;
	struct interval_plan *plan;

	out->options = options;
	interval_namer_init(&out->namer, analysis);
	TRY(check_types(&options->types));
	TRY(interval_plan_make(analysis, NULL, &plan));
	interval_plan_warn(plan);
	if (!(plan->kinds & BIT(INTERVAL_LOCK)))
		return interval_kinds_missing(analysis->capture, BIT(INTERVAL_LOCK));
	TRY(intervals_walk(plan,
			   &(struct interval_options){ BIT(INTERVAL_LOCK), options->filter,
						       .wants_chains = by_caller },
			   add_wait, out));
	if (by_caller)
		analysis_warn(analysis);
	if (by_caller && !capture_any_event_has(analysis->capture, SAMPLE_CALLCHAIN))
		warn(analysis->warnings,
		     "%s: has no call chains, so the callers are unknown; record with -g, or sum by lock with -l",
		     analysis->capture->name);
	if (out->rows.count)
		qsort_r(out->rows.items, out->rows.count, sizeof(*out->rows.items), compare_rows,
			out);
	return NULL;
}

void lock_summary_deinit(struct lock_summary *summary)
{
	vector_deinit(&summary->rows);
	class_table_deinit(&summary->classes);
	interval_namer_deinit(&summary->namer);
}
