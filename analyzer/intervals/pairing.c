#include "analyzer/intervals/pairing.h"

#include <inttypes.h>

#include "analyzer/intervals/gaps.h"

#define SCHEDULER_KINDS (OFF_CPU_KINDS | ~EVERY_INTERVAL_KIND)

void record_without_stack(const struct timed_record *record, struct timed_record *out)
{
	out->record = (struct record){ RECORD_SAMPLE, 0, record->record.big_endian };
	out->moment = record->moment;
	out->raw.event = record->raw.event;
	out->raw.misc = MODE_UNKNOWN;
	out->raw.big_endian = record->raw.big_endian;
	out->raw.pid = record->raw.pid;
	out->raw.tid = record->raw.tid;
	out->raw.cpu = record->raw.cpu;
	out->raw.time = record->raw.time;
	out->raw.ip = out->raw.addr = out->raw.id = out->raw.period = 0;
	out->raw.chain = (struct bytes){ 0 };
	out->raw.has_rare_fields = false;
}

struct pp_error *pairing_keep(const struct pairing *pairing, struct kept_record *kept,
			      const struct timed_record *record)
{
	if (pairing->job->keeps_records && record->record.type == RECORD_SAMPLE)
		return kept_record_set(kept, record);
	record_without_stack(record, &kept->copy);
	return NULL;
}

void interval_set_text(struct interval *interval, struct bytes text)
{
	size_t size = MIN(text.size, sizeof(interval->text) - 1);

	if (size)
		memcpy(interval->text, text.data, size);
	interval->text[size] = 0;
}

static bool selects_tasks(const struct filter *filter)
{
	return filter && filter->options &&
	       (filter->options->comms.count || filter->pids.count || filter->tids.count);
}

static bool passes_filter(const struct pairing *pairing, const struct interval *interval,
			  const struct timed_record *origin)
{
	const struct filter *filter = pairing->job->options.filter;
	struct task task = { origin->raw.pid, origin->raw.tid };

	if (!ranges_meet(&filter->cpus, interval->cpu, interval->cpu) ||
	    (interval->is_sum ? !ranges_meet(&filter->times, CLOSING_TIME, CLOSING_TIME) :
				!ranges_meet(&filter->times, interval->begin, interval->end)))
		return false;
	if (!selects_tasks(filter))
		return true;
	task.comm = timeline_task_at(&pairing->plan->analysis->timeline, task.pid, task.tid,
				     origin->moment)
			    .comm ?:
			    "";
	return filter_has_task(filter, &task);
}

struct pp_error *pairing_emit(struct pairing *pairing, const struct interval *interval,
			      const struct timed_record *origin)
{
	const struct pairing_job *job = pairing->job;

	if (!pairing_wants(pairing, interval->kind) ||
	    (pairing->has_filter && !passes_filter(pairing, interval, origin)))
		return NULL;
	if (interval->kind < INTERVAL_KIND_COUNT && !pairing->plan->has_role[ROLE_OFF_CPU] &&
	    unlikely(interval_plan_has_gap(pairing->plan, interval->begin, interval->end))) {
		pairing->losses.across_gaps[interval->kind]++;
		return NULL;
	}
	if (interval->is_idle && !job->options.keeps_idle && !selects_tasks(job->options.filter)) {
		pairing->losses.idle_count += interval->kind == INTERVAL_BLOCKED;
		pairing->losses.idle_time +=
			interval->kind == INTERVAL_BLOCKED ? interval_length(interval) : 0;
		return NULL;
	}
	pairing->estimated_ends += interval->is_estimated;
	return job->sink(job->context, interval, origin, pairing->out);
}

void pairing_give_up(struct pairing *pairing, const struct interval *begun,
		     const struct timed_record *origin)
{
	struct interval endless = *begun;

	endless.end = UINT64_MAX;
	if (!pairing->has_filter || passes_filter(pairing, &endless, origin))
		pairing->losses.left_open[begun->kind]++;
}

static struct pairing *resume(void *job, void *state, struct stage_output *out)
{
	struct pairing *pairing = state;
	const struct filter *filter = ((const struct pairing_job *)job)->options.filter;

	pairing->out = out;
	if (likely(pairing->job))
		return pairing;
	pairing->job = job;
	pairing->plan = pairing->job->plan;
	pairing->has_filter =
		selects_tasks(filter) || (filter && (filter->cpus.count || filter->times.count));
	return pairing;
}

static struct pp_error *feed(void *job, void *state, const struct timed_record *record,
			     struct stage_output *out)
{
	struct pairing *pairing = resume(job, state, out);
	const struct event_plan *event;

	if (pairing->job->hides_records)
		stage_drop(out);
	if (record->record.type != RECORD_SAMPLE)
		return switches_feed_record(pairing, record);
	if (record->raw.event->index >= pairing->plan->event_count ||
	    mode_is_guest(sample_mode(&record->raw)))
		return NULL;
	event = &pairing->plan->events[record->raw.event->index];
	if (event->role && (pairing->job->options.kinds & SCHEDULER_KINDS))
		TRY(switches_feed_sample(pairing, event, record));
	return event->sides ? pairs_feed(pairing, event, record) : NULL;
}

/* As in "3 blocked, 1 syscall". Empty if all are 0. */
static const char *list_counts(const struct pairing *pairing, const uint64_t *counts,
			       struct buffer *text)
{
	text->size = 0;
	for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
		if (counts[kind] && pairing_wants(pairing, kind))
			buffer_printf(text, "%s%" PRIu64 " %s", text->size ? ", " : "",
				      counts[kind], interval_kind_name(kind));
	}
	return buffer_string(text);
}

static void tell_losses(const struct pairing *pairing)
{
	struct warnings *warnings = pairing->plan->analysis->warnings;
	const char *name = pairing->plan->analysis->capture->name;
	const struct capture_totals *totals = &pairing->plan->analysis->capture->totals;
	const struct interval_losses *losses = &pairing->losses;
	auto_buffer struct buffer text = { 0 };

	if (*list_counts(pairing, losses->left_open, &text))
		note(warnings, "%s: intervals that were left open are in no figure: %s", name,
		     buffer_string(&text));
	if (*list_counts(pairing, losses->across_gaps, &text))
		warn(warnings,
		     "%s: intervals during which events were lost are in no figure: %s; %s", name,
		     buffer_string(&text),
		     totals->lost_records || totals->lost_samples ?
			     "record with a larger buffer" :
			     "only the whole capture has them");
	if (losses->idle_count)
		note(warnings,
		     "%s: left out %.3f s in which kernel threads slept with nothing to do; to see that, name them with --comms or --tid",
		     name, (double)losses->idle_time / NS_PER_SECOND);
	if (pairing->estimated_ends)
		note(warnings,
		     "%s: does not say when tasks got the CPU back, so each wait is inferred to end at its task's next sample",
		     name);
	/* A loss explains some, and so does each CPU's recording starting at its own time. */
	if (pairing->missed_switches > MAX(pairing->cpus.all.count, pairing->switches / 100) &&
	    !pairing->plan->gap_count && (pairing->job->options.kinds & OFF_CPU_KINDS))
		warn(warnings,
		     "%s: %" PRIu64
		     " times a task got the CPU and no event says when, so those waits are missing; record with -a, or add --switch-events",
		     name, pairing->missed_switches);
}

static struct pp_error *finish(void *job, void *state, struct stage_output *out)
{
	struct pairing *pairing = resume(job, state, out);

	pairs_finish(pairing);
	switches_finish(pairing);
	tell_losses(pairing);
	if (pairing->job->options.losses)
		*pairing->job->options.losses = pairing->losses;
	return NULL;
}

static void free_state(void *state)
{
	struct pairing *pairing = state;

	pairs_deinit(pairing);
	switches_deinit(pairing);
	arena_deinit(&pairing->arena);
}

struct stage pairing_stage(struct pairing_job *job)
{
	uint64_t records = BIT(RECORD_FORK) | BIT(RECORD_EXIT);

	if (job->plan->has_switch_records)
		records |= BIT(RECORD_SWITCH) | BIT(RECORD_SWITCH_CPU_WIDE);
	return (struct stage){ job,
			       sizeof(struct pairing),
			       job->options.kinds & SCHEDULER_KINDS ? records : 0,
			       feed,
			       finish,
			       free_state };
}
