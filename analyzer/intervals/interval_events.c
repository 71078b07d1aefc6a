#include "analyzer/intervals/interval_events.h"

#include "analyzer/intervals/gaps.h"
#include "analyzer/intervals/pairing.h"

#define PREFIX "latency:"
#define WALL_CLOCK_KINDS (OFF_CPU_KINDS | BIT(INTERVAL_CPU_TIME))
#define EVENT_COUNT (INTERVAL_KIND_COUNT + 2)
#define NO_SOFTWARE_EVENT UINT32_MAX

struct derived_events {
	struct pairing_job job;
	struct stage stage;
	struct {
		const struct perf_event *event;
		uint64_t kinds;
	} all[EVENT_COUNT];
	size_t count;
};

static uint64_t put_event(size_t index, struct buffer *name)
{
	name->size = 0;
	if (index < INTERVAL_KIND_COUNT) {
		buffer_printf(name, PREFIX "%s", interval_kind_name(index));
		return BIT(index);
	}
	buffer_puts(name, index == INTERVAL_KIND_COUNT ? "off-cpu" : "wall-clock");
	return index == INTERVAL_KIND_COUNT ? OFF_CPU_KINDS : WALL_CLOCK_KINDS;
}

uint64_t interval_event_kinds(const char *name)
{
	auto_buffer struct buffer known = { 0 };

	for (size_t i = 0; i < EVENT_COUNT; i++) {
		uint64_t kinds = put_event(i, &known);

		if (text_equal(name, buffer_string(&known)))
			return kinds;
	}
	return 0;
}

bool interval_event_is_derived(const struct perf_event *event)
{
	return event->is_off_cpu && event->attr.config == NO_SOFTWARE_EVENT;
}

/* With --time, an interval counts for the part of it that is inside. */
static struct pp_error *put_samples(void *context, const struct interval *interval,
				    const struct timed_record *origin, struct stage_output *out)
{
	const struct derived_events *derived = context;
	const range_vector *times = &derived->job.options.filter->times;
	uint64_t period = interval_length(interval);
	struct timed_record edited = *origin;

	edited.raw.cpu = interval->cpu;
	if (!interval->is_sum && interval->kind != INTERVAL_CPU_TIME) {
		edited.raw.time = interval->end;
		period = times->count ? 0 : period;
		vector_for_each(range, times) {
			if (range->first > interval->end || range->last < interval->begin)
				continue;
			edited.raw.time = MIN(range->last, interval->end);
			period += edited.raw.time - MAX(range->first, interval->begin);
		}
	}
	for (size_t i = 0; i < derived->count; i++) {
		if (derived->all[i].kinds & BIT(interval->kind))
			TRY(stage_put(
				out, &edited, derived->all[i].event,
				MIN(period, interval_length(interval)),
				(struct bytes){ (const uint8_t *)interval, sizeof(*interval) }));
	}
	return NULL;
}

static bool is_recorded(const struct capture *capture, const char *name)
{
	vector_for_each(event, &capture->events.all) {
		if (text_equal((*event)->name, name))
			return true;
	}
	return false;
}

static struct pp_error *derive(struct derived_events *derived, const char *name, uint64_t kinds)
{
	struct capture *capture = derived->job.plan->analysis->capture;
	struct perf_attr attr = { .type = EVENT_SOFTWARE,
				  .config = NO_SOFTWARE_EVENT,
				  .sample_type =
					  SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD };

	if (is_recorded(capture, name))
		return NULL;
	vector_for_each(event, &capture->events.all)
		attr.sample_type |= ((*event)->attr.sample_type & SAMPLE_CPU) |
				    (event_has_chains(*event) ? SAMPLE_CALLCHAIN : 0);
	TRY(event_list_derive(&capture->events, &attr, name, &derived->all[derived->count].event));
	(*vector_last(&capture->events.all))->is_off_cpu = true;
	derived->all[derived->count++].kinds = kinds;
	derived->job.options.kinds |= kinds;
	return NULL;
}

/* "latency" and "latency:*" stand for every kind that the capture has. */
static struct pp_error *derive_named(struct derived_events *derived, const char *word)
{
	const struct interval_plan *plan = derived->job.plan;
	const struct capture *capture = plan->analysis->capture;
	bool names_all = text_equal(word, "latency") || text_equal(word, PREFIX "*");
	uint64_t kinds = names_all ? EVERY_INTERVAL_KIND : interval_event_kinds(word);
	auto_buffer struct buffer name = { 0 };

	if (is_recorded(capture, word))
		return NULL;
	if (!kinds && text_starts_with(word, PREFIX))
		return interval_kinds_parse(
			&(string_vector){ (const char *[]){ word + strlen(PREFIX) }, 1 }, &kinds);
	if (kinds && !(kinds & plan->kinds)) {
		interval_plan_warn(plan);
		return interval_kinds_missing(capture, kinds);
	}
	if (kinds == WALL_CLOCK_KINDS && !plan->has_role[ROLE_ON_CPU])
		note(plan->analysis->warnings,
		     "%s: has no samples of running code, so wall-clock %s; record with -e cpu-clock too",
		     capture->name,
		     plan->has_role[ROLE_OFF_CPU] ? "has only the waits" :
						    "shows the time on the CPU as [unknown]");
	for (size_t i = 0; names_all && i < INTERVAL_KIND_COUNT; i++) {
		if (put_event(i, &name) & plan->kinds)
			TRY(derive(derived, buffer_string(&name), BIT(i)));
	}
	return kinds && !names_all ? derive(derived, word, kinds) : NULL;
}

static struct pp_error *split_names(const struct filter_options *options, struct arena *arena,
				    string_vector *out)
{
	vector_for_each(list, &options->events)
		TRY(text_split(*list, ',', arena, out));
	return NULL;
}

struct pp_error *interval_events_add(struct analysis *analysis,
				     const struct filter_options *options,
				     const struct custom_pair *custom, const struct filter *filter)
{
	struct arena *arena = &analysis->capture->arena;
	struct derived_events *derived = arena_new(arena, struct derived_events);
	auto_vector string_vector words = { 0 };
	struct interval_plan *plan;

	if (!derived)
		return error_no_memory();
	if (!options->events.count &&
	    !(custom && (custom->begin || custom->end || custom->keys.count)))
		return NULL;
	TRY(split_names(options, arena, &words));
	TRY(interval_plan_make(analysis, custom, &plan));
	derived->job = (struct pairing_job){ plan,  { .filter = filter }, true,
					     false, put_samples,	  derived };
	vector_for_each(word, &words)
		TRY(derive_named(derived, *word));
	if (custom && custom->begin && !(derived->job.options.kinds & BIT(INTERVAL_CUSTOM)))
		return error_new(PP_EUSAGE, "--begin and --end make the event " PREFIX
					    "custom; ask for it with -e " PREFIX "custom");
	if (!derived->count)
		return NULL;
	TRY(interval_plan_find_gaps(plan));
	derived->stage = pairing_stage(&derived->job);
	return vector_push(&analysis->stages, &derived->stage);
}

struct pp_error *interval_events_mention(struct analysis *analysis)
{
	auto_buffer struct buffer list = { 0 };
	auto_buffer struct buffer name = { 0 };
	struct interval_plan *plan;

	TRY(interval_plan_make(analysis, NULL, &plan));
	for (size_t i = 0; i < EVENT_COUNT; i++) {
		/* The two sums come first. */
		if (put_event((i + INTERVAL_KIND_COUNT) % EVENT_COUNT, &name) & plan->kinds)
			buffer_printf(&list, "%s%s", list.size ? ", " : "", buffer_string(&name));
	}
	if (list.size)
		note(analysis->warnings,
		     "%s: its events also tell how long things took; see 'postperf latency', or weigh by time with -e and one of %s",
		     analysis->capture->name, buffer_string(&list));
	return buffer_check(&list);
}
