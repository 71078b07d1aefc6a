#include "analyzer/walk/stage_runner.h"

#include "analyzer/walk/counters.h"
#include "formats/base/pages.h"

#define PREFETCH_DISTANCE 16 /* records */

/* Points the views of @raw that lie in @body to the same places in @copy. */
static void move_views(struct perf_sample *raw, struct bytes body, const void *copy)
{
	struct rare_sample_fields *rare = &raw->rare;
	const uint8_t **views[] = {
		&raw->chain.data,	&rare->counters.data,	 &rare->raw.data,
		&rare->branches.data,	&rare->user_regs.values, &rare->intr_regs.values,
		&rare->user_stack.data,
	};

	for (size_t i = 0; i < (raw->has_rare_fields ? ARRAY_SIZE(views) : 1); i++) {
		uintptr_t offset = (uintptr_t)*views[i] - (uintptr_t)body.data;

		if (*views[i] && offset <= body.size)
			*views[i] = (const uint8_t *)copy + offset;
	}
}

struct pp_error *kept_record_set(struct kept_record *kept, const struct timed_record *record)
{
	struct bytes body = record->record.body;

	kept->body.size = 0;
	buffer_put(&kept->body, body.data, body.size);
	TRY(buffer_check(&kept->body));
	kept->copy = *record;
	kept->copy.record.body = buffer_bytes(&kept->body);
	move_views(&kept->copy.raw, body, kept->body.data);
	return NULL;
}

struct pp_error *stage_put(struct stage_output *out, const struct timed_record *origin,
			   const struct perf_event *event, uint64_t period, struct bytes detail)
{
	struct bytes body = origin->record.body;
	const void *copy;

	if (detail.size && !(detail.data = arena_copy(&out->arena, detail.data, detail.size)))
		return error_no_memory();
	TRY(vector_push(&out->samples,
			(struct derived_sample){ out->records_fed, origin->raw, event, period,
						 origin->moment, detail }));
	/* The record being fed stays where it is for as long as the batch does. */
	if (!body.size || (out->current && body.data == out->current->body))
		return NULL;
	copy = arena_copy(&out->arena, body.data, body.size);
	if (!copy)
		return error_no_memory();
	move_views(&vector_last(&out->samples)->raw, body, copy);
	return NULL;
}

void stage_drop(struct stage_output *out)
{
	if (out->current)
		out->current->type = DROPPED_RECORD;
}

static struct pp_error *start_stage(struct stage_runner *runner, struct stage stage)
{
	auto_free void *state = alloc_apart(stage.state_size);

	if (!state)
		return error_no_memory();
	TRY(vector_push(&runner->stages, (struct running_stage){ stage }));
	vector_last(&runner->stages)->state = take(state);
	runner->record_types |= stage.record_types;
	return NULL;
}

struct pp_error *stage_runner_init(struct stage_runner *runner, const struct analysis *analysis,
				   const struct stage *only)
{
	runner->capture = analysis->capture;
	if (only)
		return start_stage(runner, *only);
	if (capture_any_event_has(analysis->capture, SAMPLE_READ))
		TRY(start_stage(runner, counter_stage(analysis->capture)));
	vector_for_each(stage, &analysis->stages)
		TRY(start_stage(runner, **stage));
	return NULL;
}

void stage_runner_deinit(struct stage_runner *runner)
{
	vector_for_each(running, &runner->stages) {
		if (running->stage.free_state)
			running->stage.free_state(running->state);
		free(running->state);
	}
	vector_deinit(&runner->stages);
}

/* A malformed sample goes past the stages, and is counted by the worker that gets it. */
static struct pp_error *feed_record(struct stage_runner *runner, struct stage_output *out)
{
	const struct event_list *events = &runner->capture->events;
	struct timed_record fed;

	fed.moment = out->current->moment;
	merged_record_frame(out->current, runner->capture->big_endian, &fed.record);
	if (fed.record.type != RECORD_SAMPLE)
		sample_decode_id(events, &fed.record, &fed.raw);
	else if (!sample_decode_any(events, &fed.record, &fed.raw))
		return NULL;
	vector_for_each(running, &runner->stages) {
		const struct stage *stage = &running->stage;

		if ((stage->record_types | BIT(RECORD_SAMPLE)) & BIT(fed.record.type))
			TRY(stage->feed(stage->context, running->state, &fed, out));
	}
	return NULL;
}

struct pp_error *stage_runner_feed(struct stage_runner *runner, struct merged_batch *batch,
				   struct stage_output *out)
{
	out->samples.count = out->records_fed = 0;
	if (!runner->stages.count || runner->has_finished)
		return NULL;
	arena_clear(&out->arena);
	vector_for_each(merged, &batch->records) {
		if (out->records_fed + PREFETCH_DISTANCE < batch->records.count)
			merged_record_prefetch(merged + PREFETCH_DISTANCE);
		out->current = merged;
		out->records_fed++;
		TRY(feed_record(runner, out));
	}
	out->current = NULL;
	runner->has_finished = !batch->records.count;
	vector_for_each(running, &runner->stages) {
		if (runner->has_finished && running->stage.finish)
			TRY(running->stage.finish(running->stage.context, running->state, out));
	}
	return NULL;
}
