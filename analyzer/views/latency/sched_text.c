#include "analyzer/views/latency/sched_text.h"

#include <inttypes.h>

#include "analyzer/intervals/names.h"
#include "analyzer/views/latency/latency_views.h"

#define TASK_WIDTH 30
#define MOST_DRAWN_CPUS 4096

struct timehist {
	struct output *output;
	const struct timehist_style *style;
	struct analysis *analysis;
	uint32_t cpu_count; /* that are drawn */
	struct buffer text;
};

static void put_rule(struct buffer *out, const char *before, size_t length)
{
	buffer_puts(out, before);
	buffer_fill(out, '-', length);
	buffer_putc(out, '\n');
}

static double in_ms(uint64_t ns)
{
	return (double)ns / 1e6;
}

struct pp_error *put_sched_latency(struct output *output, const struct sched_summary *summary)
{
	auto_buffer struct buffer name = { 0 };
	struct buffer *out = &output->text;
	uint64_t runtime = 0, count = 0;

	put_rule(out, "\n ", 139);
	buffer_puts(
		out,
		"  Task                  |   Runtime ms  | Switches | Avg delay ms    | Max delay ms    | Max delay start           | Max delay end          |\n");
	put_rule(out, " ", 139);
	vector_for_each(item, &summary->threads) {
		const struct thread_schedule *thread = *item;
		const struct tally *delays = &thread->delays;

		if (!delays->count)
			continue;
		runtime += thread->runtime;
		count += delays->count;
		name.size = 0;
		buffer_printf(&name, thread->merged > 1 ? "  %s:(%d) " : "  %s:%d ", thread->comm,
			      thread->merged > 1 ? (int)thread->merged : thread->tid);
		buffer_put_safe_padded(out, buffer_string(&name), -24);
		buffer_printf(
			out, "|%11.3f ms |%9" PRIu64 " | avg:%8.3f ms | max:%8.3f ms | max start: ",
			in_ms(thread->runtime), delays->count, in_ms(tally_mean(delays)),
			in_ms(delays->most));
		put_seconds(out, delays->most_begin, 12, 6);
		buffer_puts(out, " s | max end: ");
		put_seconds(out, delays->most_begin + delays->most, 12, 6);
		buffer_puts(out, " s\n");
		TRY(output_drain(output));
	}
	put_rule(out, " ", 113);
	buffer_printf(out, "  TOTAL:                |%11.3f ms |%9" PRIu64 " |\n", in_ms(runtime),
		      count);
	put_rule(out, " ", 51);
	buffer_putc(out, '\n');
	return buffer_check(&name);
}

/* Cut, not rounded, and followed by a space. */
static void put_ms(struct buffer *out, uint64_t ns, size_t whole_width)
{
	buffer_put_decimal(out, ns / 1000000, whole_width, ' ');
	buffer_putc(out, '.');
	buffer_put_decimal(out, ns / 1000 % 1000, 3, '0');
	buffer_putc(out, ' ');
}

static const char *task_label(struct buffer *text, const struct task *task)
{
	text->size = 0;
	buffer_puts(text, task->comm);
	if (task->tid && task->tid != task->pid)
		buffer_printf(text, "[%" PRId32 "/%" PRId32 "]", task->tid, task->pid);
	else if (task->tid)
		buffer_printf(text, "[%" PRId32 "]", task->tid);
	return buffer_string(text);
}

static struct pp_error *put_runtimes(struct output *output, const struct sched_summary *summary,
				     bool of_ended, struct tally *all, uint64_t *task_count)
{
	auto_buffer struct buffer label = { 0 };
	const char *heading = of_ended ? "\nTerminated tasks:\n" : "";
	struct buffer *out = &output->text;

	vector_for_each(item, &summary->threads) {
		const struct thread_schedule *thread = *item;
		const struct task task = { thread->pid, thread->tid, thread->comm };

		if (!thread->turns.count || thread->has_ended != of_ended)
			continue;
		buffer_puts(out, take(heading) ?: "");
		++*task_count;
		all->count += thread->turns.count;
		all->total += thread->turns.total;
		buffer_put_safe_padded(out, task_label(&label, &task), TASK_WIDTH);
		buffer_printf(out, "   %5" PRId32 "  %9" PRIu64 " ", thread->parent,
			      thread->turns.count);
		put_ms(out, thread->turns.total, 8);
		put_ms(out, thread->turns.least, 6);
		put_ms(out, tally_mean(&thread->turns), 7);
		put_ms(out, thread->turns.most, 7);
		buffer_printf(out, "  %5.2f   %5" PRIu64 "\n", tally_error_percent(&thread->turns),
			      thread->migrations);
		TRY(output_drain(output));
	}
	return buffer_check(&label);
}

struct pp_error *put_timehist_summary(struct output *output, const struct sched_summary *summary)
{
	uint64_t span = summary->last_switch - summary->first_switch, task_count = 0;
	struct buffer *out = &output->text;
	struct tally all = { 0 };

	buffer_printf(
		out,
		"\nRuntime summary\n%*s  parent   sched-in     run-time    min-run     avg-run     max-run  stddev  migrations\n"
		"%*s            (count)       (msec)     (msec)      (msec)      (msec)       %%\n",
		TASK_WIDTH, "comm", TASK_WIDTH, "");
	put_rule(out, "", 117);
	TRY(put_runtimes(output, summary, false, &all, &task_count));
	TRY(put_runtimes(output, summary, true, &all, &task_count));
	buffer_puts(out, "\nIdle stats:\n");
	vector_for_each(cpu, &summary->cpus) {
		if (!(*cpu)->was_idle)
			continue;
		buffer_printf(out, "    CPU %2" PRIu64 " idle for ", (*cpu)->cpu);
		put_ms(out, (*cpu)->idle_time, 6);
		buffer_printf(out, " msec  (%6.2f%%)\n", percent_of((*cpu)->idle_time, span));
	}
	buffer_printf(out,
		      "\n    Total number of unique tasks: %" PRIu64
		      "\nTotal number of context switches: %" PRIu64
		      "\n           Total run time (msec): ",
		      task_count, all.count);
	put_ms(out, all.total, 2);
	buffer_puts(out, "\n    Total scheduling time (msec): ");
	put_ms(out, span, 2);
	buffer_printf(out, " (x %zu)\n", MAX(summary->cpus.count, 1));
	return NULL;
}

static void put_headings(const struct timehist *hist)
{
	struct buffer *out = &hist->output->text;
	int cpus = hist->cpu_count ? (int)hist->cpu_count + 2 : 0;
	bool has_state = hist->style->shows_state;

	buffer_printf(out, "%15s %6s %s", "time", "cpu", cpus ? " " : "");
	for (uint32_t cpu = 0; cpu < hist->cpu_count; cpu++)
		buffer_put_hex(out, cpu % 16, 1, '0');
	buffer_printf(out, "%s %-*s  wait time  sch delay   run time%s\n", cpus ? " " : "",
		      TASK_WIDTH, "task name", has_state ? "  state" : "");
	buffer_printf(out, "%*s %-*s     (msec)     (msec)     (msec)%s\n", 23 + cpus, "",
		      TASK_WIDTH, "[tid/pid]", has_state ? "       " : "");
	buffer_printf(out, "--------------- ------ %s", cpus ? " " : "");
	buffer_fill(out, '-', hist->cpu_count);
	buffer_puts(out, cpus ? "  " : " ");
	buffer_fill(out, '-', TASK_WIDTH);
	buffer_printf(out, "  ---------  ---------  ---------%s\n", has_state ? "  -----" : "");
}

/* Every switch is in these, so they say nothing. */
static bool is_scheduler(const struct frame *frame)
{
	const char *name = frame_name(frame);

	return text_equal(name, "schedule") || text_equal(name, "__schedule") ||
	       text_equal(name, "preempt_schedule") || text_ends_with(name, "_sched_switch");
}

static void put_callers(const struct timehist *hist, const struct sample *sample)
{
	struct buffer *out = &hist->output->text;
	size_t count = 0;

	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		const struct stack *stack = sample->parts[part];

		for (size_t i = 0; stack && i < stack->depth && count < hist->style->max_stack;
		     i++) {
			if (is_scheduler(stack->frames[i]))
				continue;
			buffer_puts(out, count++ ? " <- " : "   ");
			buffer_put_safe(out, frame_name(stack->frames[i]));
		}
	}
}

static struct pp_error *label_other(struct timehist *hist, const struct interval *interval)
{
	const struct task *other;
	struct task named;

	hist->text.size = 0;
	TRY(interval_peer_task(hist->analysis, &interval->other, &other));
	if (!other)
		return NULL;
	named = *other;
	if (interval->kind != INTERVAL_RUNNING && other->comm[0] == ':' && interval->text[0])
		named.comm = interval->text;
	task_label(&hist->text, &named);
	return NULL;
}

static struct pp_error *put_turn(struct timehist *hist, const struct interval *turn,
				 const struct sample *sample)
{
	const struct timehist_style *style = hist->style;
	struct buffer *out = &hist->output->text;

	put_ms(out, turn->waited, 6);
	put_ms(out, turn->delayed, 6);
	put_ms(out, interval_length(turn), 6);
	if (style->shows_state) {
		buffer_putc(out, ' ');
		buffer_put_safe_padded(out,
				       (char[]){ (char)(turn->is_idle ? 'I' :
							turn->text[0] ?:
									'?'),
						 0 },
				       5);
		buffer_putc(out, ' ');
	}
	if (style->shows_next) {
		TRY(label_other(hist, turn));
		buffer_puts(out, " next: ");
		buffer_put_safe_padded(out, buffer_string(&hist->text), 6 - TASK_WIDTH);
	} else if (style->shows_wakeups) {
		buffer_fill(out, ' ', TASK_WIDTH + 2);
	}
	if (!turn->is_idle && sample->raw->chain.size)
		put_callers(hist, sample);
	return NULL;
}

static struct pp_error *put_line(void *context, const struct interval *interval,
				 const struct sample *sample)
{
	struct timehist *hist = context;
	struct buffer *out = &hist->output->text;
	bool is_turn = interval->kind == INTERVAL_RUNNING;
	int mark = is_turn ? (interval->is_idle ? 'i' : 's') :
			     (interval->kind == INTERVAL_MIGRATION ? 'm' : ' ');

	put_seconds(out, interval->end, 15, 6);
	buffer_printf(out, " [%04" PRId32 "]  ", (int32_t)interval->cpu);
	for (uint32_t cpu = 0; cpu < hist->cpu_count; cpu++)
		buffer_putc(out, (char)(cpu == interval->cpu ? mark : ' '));
	buffer_puts(out, hist->cpu_count ? "  " : "");
	buffer_put_safe_padded(out,
			       interval->is_idle ? "<idle>" : task_label(&hist->text, sample->task),
			       -TASK_WIDTH);
	buffer_putc(out, ' ');
	if (is_turn) {
		TRY(put_turn(hist, interval, sample));
	} else {
		TRY(label_other(hist, interval));
		buffer_printf(out, "%34s%s: ", "",
			      interval->kind == INTERVAL_WAKEUP ? "awakened" : "migrated");
		buffer_put_safe(out, buffer_string(&hist->text));
	}
	if (interval->kind == INTERVAL_MIGRATION)
		buffer_printf(out, " cpu %" PRId32 " => %" PRId32, (int32_t)interval->subject,
			      (int32_t)interval->flags);
	buffer_putc(out, '\n');
	return buffer_check(&hist->text) ?: output_drain(hist->output);
}

struct pp_error *put_timehist(struct output *output, struct interval_plan *plan,
			      const struct filter *filter, const struct timehist_style *style)
{
	const struct capture *capture = plan->analysis->capture;
	struct timehist hist = { output, style, plan->analysis };
	const struct interval_options options = {
		BIT(INTERVAL_RUNNING) | (style->shows_wakeups ? BIT(INTERVAL_WAKEUP) : 0) |
			(style->shows_migrations ? BIT(INTERVAL_MIGRATION) : 0),
		filter, true, style->max_stack && capture_any_event_has(capture, SAMPLE_CALLCHAIN),
		true
	};
	struct pp_error *error;

	if (style->shows_cpus)
		hist.cpu_count = MIN(capture->features.cpus_available, MOST_DRAWN_CPUS);
	put_headings(&hist);
	error = intervals_walk(plan, &options, put_line, &hist);
	if (!error && options.wants_chains)
		analysis_warn(plan->analysis);
	buffer_deinit(&hist.text);
	return error;
}
