#include "analyzer/intervals/intervals.h"

#include "analyzer/intervals/gaps.h"
#include "analyzer/intervals/pairing.h"

struct visit {
	interval_visitor *visit;
	void *context;
};

static struct pp_error *put_sample(void *context, const struct interval *interval,
				   const struct timed_record *origin, struct stage_output *out)
{
	struct timed_record edited = *origin;

	(void)context;
	edited.raw.cpu = interval->cpu;
	return stage_put(out, &edited, origin->raw.event, interval_length(interval),
			 (struct bytes){ (const uint8_t *)interval, sizeof(*interval) });
}

static struct pp_error *visit_sample(void *context, void *worker, const struct sample *sample)
{
	const struct visit *visit = context;

	(void)worker;
	return visit->visit(visit->context, (const struct interval *)sample->detail.data, sample);
}

struct pp_error *intervals_walk(struct interval_plan *plan, const struct interval_options *options,
				interval_visitor *visit, void *context)
{
	struct pairing_job job = { plan, *options, true, true, put_sample };
	const struct stage stage = pairing_stage(&job);
	struct filter rest = options->filter ? *options->filter : (struct filter){ 0 };

	rest.times.count = 0; /* the stage has gone by both ends */
	TRY(interval_plan_find_gaps(plan));
	return walk_stage(
		plan->analysis, &stage,
		&(struct walk){ &rest, options->wants_chains, &(struct visit){ visit, context } },
		visit_sample);
}

struct pp_error *intervals_scan(struct interval_plan *plan, const struct interval_options *options,
				interval_sink *sink, void *context)
{
	struct pairing_job job = { plan, *options, false, false, sink, context };
	const struct stage stage = pairing_stage(&job);

	TRY(interval_plan_find_gaps(plan));
	return walk_scanning(plan->analysis, &stage);
}
