/* Which event of each run is compared, and whether they measure the same thing. */
#include "analyzer/diff/comparison.h"
#include "analyzer/profile/stack_tree.h"

enum likeness {
	UNLIKE,
	OTHER_MODES, /* one counts the kernel, or user code, and the other does not */
	OTHER_UNITS, /* both measure time on the CPU */
	SAME_UNITS,
	SAME_NAME,
};

enum {
	HARDWARE_CYCLES = 0,
	HARDWARE_BUS_CYCLES = 6,
	HARDWARE_REF_CYCLES = 9
};

static bool is_cpu_clock(const struct perf_event *event)
{
	return event->attr.type == EVENT_SOFTWARE && event->attr.config <= SOFTWARE_TASK_CLOCK &&
	       !event->is_off_cpu;
}

static bool measures_cpu_time(const struct perf_event *event)
{
	uint32_t number = (uint32_t)event->attr.config;

	return is_cpu_clock(event) ||
	       (event->attr.type == EVENT_HARDWARE &&
		(number == HARDWARE_CYCLES || number == HARDWARE_BUS_CYCLES ||
		 number == HARDWARE_REF_CYCLES));
}

/* Without modifiers and terms: "cycles" of cycles:u, and "sched:sched_switch" of that. */
static size_t bare_length(const struct perf_event *event)
{
	const char *name = event->name, *colon = strchr(name, ':');

	if (event->attr.type == EVENT_TRACEPOINT && colon)
		return (size_t)(colon + 1 - name) + strcspn(colon + 1, ":/");
	return strcspn(name, event->attr.type < EVENT_RAW ? ":/" : ":");
}

/* The numbers of tracepoints and of most counters are not the same from boot to boot. */
static bool count_alike(const struct perf_event *a, const struct perf_event *b)
{
	bool is_generic = a->attr.type == EVENT_HARDWARE || a->attr.type == EVENT_HW_CACHE ||
			  (a->attr.type == EVENT_SOFTWARE && a->attr.config < SOFTWARE_DUMMY);

	if (a->is_off_cpu != b->is_off_cpu)
		return false;
	if (is_generic && !a->is_off_cpu && a->attr.type == b->attr.type)
		return (uint32_t)a->attr.config == (uint32_t)b->attr.config ||
		       (is_cpu_clock(a) && is_cpu_clock(b));
	return bare_length(a) == bare_length(b) && !strncmp(a->name, b->name, bare_length(a));
}

static enum likeness likeness_of(const struct perf_event *a, const struct perf_event *b)
{
	bool is_alike = count_alike(a, b);

	if (!is_alike && !(measures_cpu_time(a) && measures_cpu_time(b)))
		return UNLIKE;
	if (attr_has(&a->attr, ATTR_EXCLUDE_KERNEL) != attr_has(&b->attr, ATTR_EXCLUDE_KERNEL) ||
	    attr_has(&a->attr, ATTR_EXCLUDE_USER) != attr_has(&b->attr, ATTR_EXCLUDE_USER))
		return OTHER_MODES;
	return !is_alike ? OTHER_UNITS : text_equal(a->name, b->name) ? SAME_NAME : SAME_UNITS;
}

static const struct perf_event *next_event(const struct diff_run *run,
					   const struct perf_event *event)
{
	do
		event = profile_next_event(run->profile, event);
	while (event && run->is_work_event && run->is_work_event[event->index]);
	return event;
}

/* The first of @run's events that is most like @model. */
static const struct perf_event *most_like(const struct diff_run *run,
					  const struct perf_event *model)
{
	const struct perf_event *best = next_event(run, NULL);

	for (const struct perf_event *event = best; event; event = next_event(run, event)) {
		if (likeness_of(model, event) > likeness_of(model, best))
			best = event;
	}
	return best;
}

static enum likeness pair_events(struct diff_run *a, struct diff_run *b)
{
	enum likeness best = UNLIKE;

	for (const struct perf_event *event = NULL; (event = next_event(a, event));) {
		const struct perf_event *other = most_like(b, event);
		enum likeness likeness = MIN(likeness_of(event, other), SAME_UNITS);

		if (!a->event || likeness > best) {
			a->event = event;
			b->event = other;
			best = likeness;
		}
	}
	return best;
}

static struct pp_error *check_samples(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->run_count; i++) {
		struct diff_run *run = comparison->runs[i].run;
		const struct perf_event *first = next_event(run, NULL);

		run->event = NULL;
		if (!first)
			return error_new(
				PP_ENOTFOUND,
				"%s: has no samples to compare%s; check the filters, or see what 'postperf doctor' says",
				run->analysis->capture->name,
				run->is_work_event ? ", beside those of --per-event" : "");
	}
	return NULL;
}

static struct pp_error *follow_first_runs(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->run_count; i++) {
		const struct diff_run *first =
			comparison->options->sides[comparison->runs[i].side].runs;
		struct diff_run *run = comparison->runs[i].run;

		run->event = run->event ?: most_like(run, first->event);
		if (likeness_of(first->event, run->event) < SAME_UNITS)
			return error_new(
				PP_EMISMATCH,
				"%s: has %s, but %s on the same side has %s; record all the runs alike",
				run->analysis->capture->name, run->event->name,
				first->analysis->capture->name, first->event->name);
		if (next_event(run, next_event(run, NULL)))
			note(comparison->warnings,
			     "there are several events, and %s was compared; choose another with -e",
			     first->event->name);
	}
	return NULL;
}

struct pp_error *choose_events(struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	struct diff_run *a = options->sides[0].runs, *b = options->sides[1].runs;
	struct diff *diff = comparison->diff;
	enum likeness likeness;
	const char *weight;

	TRY(check_samples(comparison));
	likeness = pair_events(a, b);
	TRY(follow_first_runs(comparison));
	diff->sides[0].event = a->event;
	diff->sides[1].event = b->event;
	diff->is_relative = options->is_relative || !count_alike(a->event, b->event);
	weight = a->filter.options ? a->filter.options->weight : NULL;
	weight = weight && text_equal(weight, "period") ? NULL : weight;
	diff->counts_time = !weight && event_counts_time(a->event);
	diff->unit = weight	       ? weight :
		     diff->counts_time ? "ns" :
					 string_pool_intern(&diff->strings, a->event->name,
							    bare_length(a->event));
	if (diff->is_relative && !options->is_relative)
		note(comparison->warnings,
		     "A has %s and B has %s, whose units differ, so shares are compared as with --relative",
		     a->event->name, b->event->name);
	if (likeness >= OTHER_UNITS)
		return diff->unit ? NULL : error_no_memory();
	comparison->mismatch = arena_printf(
		&comparison->arena, "A has %s and B has %s, which %s; record both with the same -e",
		a->event->name, b->event->name,
		likeness == UNLIKE ? "measure different things" :
				     "do not both count the kernel and user code");
	if (comparison->mismatch && options->limit < 0)
		note(comparison->warnings, "%s", comparison->mismatch);
	return comparison->mismatch && diff->unit ? NULL : error_no_memory();
}
