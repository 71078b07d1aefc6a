#include "analyzer/views/latency/syscall_text.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "analyzer/intervals/intervals.h"
#include "analyzer/intervals/names.h"
#include "analyzer/latency/syscall_summary.h"
#include "analyzer/views/latency/syscall_arguments.h"

#define CALL_WIDTH 70

struct tracer {
	struct output *output;
	const struct trace_style *style;
	struct interval_namer namer;
	struct syscall_summary summary;
	const struct task *task; /* of the call in hand */
	uint64_t first_time;
	bool splits_calls; /* shows when another call began before one had ended */
	/* The latest entry, which has no line yet. */
	const struct task *pending_task;
	uint64_t pending_time;
	struct buffer pending, call;
};

static bool is_wanted(const string_vector *globs, const char *name)
{
	bool is_negated = globs->count && globs->items[0][0] == '!';

	vector_for_each(glob, globs) {
		if (fnmatch(*glob + (**glob == '!'), name, 0) == 0)
			return !is_negated;
	}
	return is_negated || !globs->count;
}

/* @interval is NULL for a call that goes on. */
static void put_line_start(const struct tracer *tracer, const struct task *task, uint64_t time,
			   const struct interval *interval)
{
	struct buffer *out = &tracer->output->text;

	if (interval && interval->lacks_begin)
		buffer_puts(out, "         ? ");
	else
		buffer_printf(out, "%10.3f ", (double)(time - MIN(tracer->first_time, time)) / 1e6);
	if (interval && !interval->lacks_begin)
		buffer_printf(out, "(%6.3f ms): ", (double)interval_length(interval) / 1e6);
	else
		buffer_puts(out, "(         ): ");
	buffer_put_safe(out, task->comm);
	buffer_printf(out, "/%" PRId32 " ", task->tid);
}

static void put_pending(struct tracer *tracer, const char *ending, int width)
{
	if (!tracer->pending_task)
		return;
	put_line_start(tracer, take(tracer->pending_task), tracer->pending_time, NULL);
	buffer_put_safe_padded(&tracer->output->text, buffer_string(&tracer->pending), -width);
	buffer_puts(&tracer->output->text, ending);
}

static void put_interrupted(struct tracer *tracer)
{
	put_pending(tracer, " ...\n", CALL_WIDTH - 4);
}

static void put_call(struct buffer *out, const struct tracer *tracer, const char *name,
		     const struct sample *sample)
{
	out->size = 0;
	buffer_printf(out, "%s(", name);
	put_syscall_arguments(out, tracer->namer.analysis, name, sample->raw);
	buffer_putc(out, ')');
}

static void see_entry(struct tracer *tracer, const struct interval *interval,
		      const struct sample *sample, const char *name)
{
	if (!tracer->splits_calls)
		return;
	put_interrupted(tracer);
	tracer->pending_task = sample->task;
	tracer->pending_time = interval->begin;
	put_call(&tracer->pending, tracer, name, sample);
	if (text_equal(name, "exit") || text_equal(name, "exit_group"))
		put_pending(tracer, " = ?\n", CALL_WIDTH - 1);
}

static void put_callers(const struct tracer *tracer, const struct sample *sample)
{
	const struct stack *stack = sample->parts[1];
	struct buffer *out = &tracer->output->text;

	for (size_t i = 0; stack && i < MIN(stack->depth, tracer->style->max_stack); i++) {
		buffer_fill(out, ' ', 39);
		buffer_put_safe(out, frame_name(stack->frames[i]));
		buffer_puts(out, " (");
		buffer_put_safe(out, frame_object_name(stack->frames[i]));
		buffer_puts(out, ")\n");
	}
}

static void see_exit(struct tracer *tracer, const struct interval *interval,
		     const struct sample *sample, const char *name)
{
	bool is_pending = tracer->pending_task && tracer->pending_task->tid == sample->task->tid &&
			  !interval->lacks_begin;
	struct buffer *out = &tracer->output->text;

	if ((tracer->style->only_failures && !interval_failed(interval)) ||
	    (double)interval_length(interval) < tracer->style->least_ms * 1e6)
		return;
	if (is_pending)
		tracer->pending_task = NULL;
	tracer->call.size = 0;
	if (interval->lacks_begin || (tracer->splits_calls && !is_pending))
		buffer_printf(&tracer->call, " ... [continued]: %s())", name);
	else
		put_call(&tracer->call, tracer, name, sample);
	put_line_start(tracer, tracer->task, interval->begin, interval);
	buffer_put_safe_padded(out, buffer_string(&tracer->call), 1 - CALL_WIDTH);
	buffer_puts(out, " = ");
	if (interval->has_result)
		put_syscall_result(out, tracer->namer.analysis, name, interval->result);
	else
		buffer_putc(out, '?');
	buffer_putc(out, '\n');
	put_callers(tracer, sample);
}

static struct pp_error *see_call(void *context, const struct interval *interval,
				 const struct sample *sample)
{
	struct tracer *tracer = context;
	const char *name;

	/* The first exit of a new thread has no number on some architectures. */
	if (interval->lacks_begin && (int64_t)interval->subject < 0)
		return NULL;
	/* A call may rename its task, which then goes by the new name. */
	TRY(interval_peer_task(tracer->namer.analysis,
			       &(struct interval_peer){ PEER_TASK,
							sample->task->pid,
							sample->task->tid,
							{ interval->end, UINT64_MAX } },
			       &tracer->task));
	TRY(interval_name(&tracer->namer, interval, sample, &name));
	if (!is_wanted(&tracer->style->calls, name))
		return NULL;
	if (tracer->style->has_summary)
		TRY(syscall_summary_add(&tracer->summary, interval, tracer->task, name));
	if (tracer->style->lists_calls)
		(interval->lacks_end ? see_entry : see_exit)(tracer, interval, sample, name);
	TRY(buffer_check(&tracer->pending));
	return buffer_check(&tracer->call) ?: output_drain(tracer->output);
}

static void put_call_tally(const struct tracer *tracer, const struct call_tally *call)
{
	const struct tally *durations = &call->durations;
	struct buffer *out = &tracer->output->text;

	buffer_puts(out, "   ");
	buffer_put_safe_padded(out, call->name, -15);
	buffer_printf(out, " %8" PRIu64 " %6" PRIu64 " %9.3f %9.3f %9.3f %9.3f %9.2f%%\n",
		      durations->count, call->errors, (double)durations->total / 1e6,
		      (double)durations->least / 1e6,
		      (double)durations->total / (double)durations->count / 1e6,
		      (double)durations->most / 1e6, tally_error_percent(durations));
	vector_for_each(failure, &call->failures) {
		if (!tracer->style->counts_each_error)
			break;
		buffer_puts(out, "\t\t\t\t");
		error_put_name(out, tracer->namer.analysis->arch, failure->result);
		buffer_printf(out, ": %" PRIu64 "\n", failure->count);
	}
}

static struct pp_error *put_summary(struct tracer *tracer)
{
	struct buffer *out = &tracer->output->text;

	syscall_summary_finish(&tracer->summary);
	buffer_puts(out, "\n Summary of events:\n\n");
	vector_for_each(item, &tracer->summary.threads) {
		const struct thread_calls *thread = *item;

		buffer_putc(out, ' ');
		buffer_put_safe(out, thread->task->comm);
		buffer_printf(
			out,
			" (%" PRId32 "), %" PRIu64 " events, %.1f%%\n\n"
			"   syscall            calls  errors  total       min       avg       max       stddev\n"
			"                                     (msec)    (msec)    (msec)    (msec)        (%%)\n"
			"   --------------- --------  ------ -------- --------- --------- ---------     ------\n",
			thread->task->tid, thread->events,
			100 * (double)thread->events / (double)tracer->summary.events);
		vector_for_each(call, &thread->calls)
			put_call_tally(tracer, call);
		buffer_puts(out, "\n\n");
		TRY(output_drain(tracer->output));
	}
	return NULL;
}

static void tracer_deinit(struct tracer *tracer)
{
	syscall_summary_deinit(&tracer->summary);
	interval_namer_deinit(&tracer->namer);
	buffer_deinit(&tracer->pending);
	buffer_deinit(&tracer->call);
}

struct pp_error *put_syscall_trace(struct output *output, struct analysis *analysis,
				   const struct filter *filter, const struct trace_style *style)
{
	const struct capture *capture = analysis->capture;
	cleanup(tracer_deinit) struct tracer tracer = {
		output, style,
		.first_time = style->has_full_times ? 0 : capture->totals.first_sample_time,
		.splits_calls =
			!style->only_failures && style->least_ms <= 0 && !filter->times.count
	};
	const struct interval_options options = {
		BIT(INTERVAL_SYSCALL), filter, .wants_halves = true,
		.wants_chains = style->lists_calls && style->max_stack &&
				capture_any_event_has(capture, SAMPLE_CALLCHAIN)
	};
	struct interval_plan *plan;

	interval_namer_init(&tracer.namer, analysis);
	TRY(interval_plan_make(analysis, NULL, &plan));
	interval_plan_warn(plan);
	if (!(plan->kinds & options.kinds))
		return interval_kinds_missing(capture, options.kinds);
	TRY(intervals_walk(plan, &options, see_call, &tracer));
	put_interrupted(&tracer);
	if (options.wants_chains)
		analysis_warn(analysis);
	return style->has_summary ? put_summary(&tracer) : NULL;
}
