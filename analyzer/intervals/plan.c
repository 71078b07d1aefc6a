#include "analyzer/intervals/plan.h"

#include <fnmatch.h>

/* A * in the names stands for the same text in both. Other members name fields. */
struct pair_rule {
	enum interval_kind kind;
	const char *begin, *end;
	unsigned int scope;
	enum pair_repeat repeat;
	const char *keys[3], *subject, *flags, *text, *result;
	const char *system; /* that the events must be of, if they say */
	bool is_named_by_star;
	bool is_second_choice; /* it would count again what an earlier rule of its kind has */
};

/* clang-format off */
static const struct pair_rule pair_rules[] = {
	{ INTERVAL_SYSCALL, "sys_enter", "sys_exit", SCOPE_THREAD, .subject = "id", .result = "ret" },
	{ INTERVAL_SYSCALL, "sys_enter_*", "sys_exit_*", SCOPE_THREAD, .result = "ret",
	  .is_named_by_star = true, .is_second_choice = true },
	{ INTERVAL_BLOCK, "block_rq_issue", "block_rq_complete", SCOPE_ANY,
	  .keys = { "dev", "nr_sector", "sector" }, .subject = "dev", .text = "rwbs", .result = "error" },
	/* A mutex begins twice: it spins, and then it sleeps. */
	{ INTERVAL_LOCK, "contention_begin", "contention_end", SCOPE_THREAD, REPEAT_IS_IGNORED,
	  { "lock_addr" }, .subject = "lock_addr", .flags = "flags", .result = "ret" },
	{ INTERVAL_IRQ, "irq_handler_entry", "irq_handler_exit", SCOPE_CPU, .keys = { "irq" },
	  .subject = "irq", .text = "name" },
	{ INTERVAL_IRQ, "*_entry", "*_exit", SCOPE_CPU, .keys = { "vector" }, .system = "irq_vectors",
	  .is_named_by_star = true },
	{ INTERVAL_SOFTIRQ, "softirq_entry", "softirq_exit", SCOPE_CPU, .keys = { "vec" }, .subject = "vec" },
	{ INTERVAL_WORK, "workqueue_execute_start", "workqueue_execute_end", SCOPE_THREAD,
	  .keys = { "work" }, .subject = "function" },
	{ INTERVAL_FUNCTION, "funcgraph_entry", "funcgraph_exit", SCOPE_THREAD, REPEAT_NESTS, { "func" },
	  .subject = "func" },
	{ INTERVAL_FUNCTION, "*", "*__return", SCOPE_THREAD, REPEAT_NESTS, .subject = "__probe_ip",
	  .is_named_by_star = true },
};

/* Probes with other names go by their addresses. */
static const struct pair_rule probe_entry = {
	INTERVAL_FUNCTION, .scope = SCOPE_THREAD, REPEAT_NESTS, { "__probe_ip" }, .subject = "__probe_ip"
}, probe_return = {
	INTERVAL_FUNCTION, .scope = SCOPE_THREAD, REPEAT_NESTS, { "__probe_func" }
};

static const struct scheduler_rule {
	const char *name;
	enum scheduler_role role;
	const char *task, *comm, *first, *second;
} scheduler_rules[] = {
	{ "sched_switch", ROLE_SWITCH, "prev_pid", "prev_comm", "prev_state", "next_pid" },
	{ "sched_waking", ROLE_WAKING, "pid", "comm" },
	{ "sched_wakeup", ROLE_WAKEUP, "pid", "comm", "success" },
	{ "sched_wakeup_new", ROLE_WAKEUP_NEW, "pid", "comm" },
	{ "sched_migrate_task", ROLE_MIGRATION, "pid", "comm", "orig_cpu", "dest_cpu" },
	{ "sched_stat_runtime", ROLE_RUNTIME, "pid", "comm", "runtime" },
};
/* clang-format on */

struct planner {
	struct interval_plan *plan;
	struct capture *capture;
	struct hash_table by_name; /* the first usable tracepoint of each name */
	const char **names; /* by index: with no system; NULL for an event that cannot be paired */
	uint32_t pair_count;
};

static const struct trace_field *field_of(const struct capture *capture,
					  const struct perf_event *event, const char *name)
{
	const struct tracepoint *tracepoint = capture_tracepoint(capture, event);

	return name && tracepoint && (event->attr.sample_type & SAMPLE_RAW) ?
		       trace_field_find(&tracepoint->format, name) :
		       NULL;
}

/* A tracepoint that records its period is written every time, whatever its attribute says. */
static bool skips_events(const struct perf_event *event)
{
	return attr_has(&event->attr, ATTR_FREQ) ||
	       (event->attr.period > 1 && !(event->attr.sample_type & SAMPLE_PERIOD));
}

static bool can_be_paired(const struct perf_event *event)
{
	return (event->attr.sample_type & SAMPLE_TIME) && !skips_events(event);
}

static const char *full_name(const struct capture *capture, const struct perf_event *event)
{
	const struct tracepoint *tracepoint = capture_tracepoint(capture, event);

	return tracepoint ? tracepoint->name : event->name;
}

static const char *short_name(const struct capture *capture, const struct perf_event *event)
{
	const char *name = full_name(capture, event), *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static bool has_name(const void *name, const void *wanted)
{
	return text_equal(*(const char *const *)name, wanted);
}

static const struct perf_event *event_named(const struct planner *planner, const char *name)
{
	const char **found = hash_table_find(&planner->by_name, hash_string(name), has_name, name);

	return found ? planner->capture->events.all.items[found - planner->names] : NULL;
}

/* An event that was asked for twice is recorded twice, and only the first counts. */
static struct pp_error *list_names(struct planner *planner)
{
	vector_for_each(event, &planner->capture->events.all) {
		const char *name = short_name(planner->capture, *event);
		const char **slot = &planner->names[(*event)->index];

		if ((*event)->attr.type != EVENT_TRACEPOINT || !can_be_paired(*event) ||
		    event_named(planner, name))
			continue;
		*slot = name;
		TRY(hash_table_insert(&planner->by_name, hash_string(name), (void *)slot));
	}
	return NULL;
}

static struct pp_error *add_side(struct planner *planner, const struct perf_event *event,
				 const struct pair_side *side)
{
	struct pair_side *copy = arena_copy(&planner->capture->arena, side, sizeof(*side));
	struct event_plan *plan = &planner->plan->events[event->index];
	struct pair_side **link = &plan->sides;

	if (!copy)
		return error_no_memory();
	while (!side->is_end && *link)
		link = &(*link)->next;
	copy->pair = planner->pair_count;
	copy->next = *link;
	*link = copy;
	plan->common_pid = field_of(planner->capture, event, "common_pid");
	planner->plan->kinds |= BIT(side->kind);
	return NULL;
}

/* False if @event lacks a key. */
static bool bind_rule(const struct capture *capture, const struct pair_rule *rule,
		      const struct perf_event *event, struct pair_side *side)
{
	side->kind = rule->kind;
	side->scope = rule->scope;
	side->repeat = rule->repeat;
	side->subject = field_of(capture, event, rule->subject);
	side->flags = field_of(capture, event, rule->flags);
	side->text = field_of(capture, event, rule->text);
	side->result = field_of(capture, event, rule->result);
	for (size_t i = 0; i < ARRAY_SIZE(rule->keys) && rule->keys[i]; i++) {
		side->keys[side->key_count++] = field_of(capture, event, rule->keys[i]);
		if (!side->keys[i])
			return false;
	}
	return true;
}

static struct pp_error *try_rule(struct planner *planner, const struct pair_rule *rule,
				 const struct perf_event *event)
{
	const char *name = planner->names[event->index], *star = strchr(rule->begin, '*');
	struct pair_side begin = { 0 }, end = { .is_end = true };
	struct capture *capture = planner->capture;
	auto_buffer struct buffer end_name = { 0 };
	const struct perf_event *ending;
	const char *stem = NULL;

	if (!name || fnmatch(rule->begin, name, 0) ||
	    (rule->system && name != full_name(capture, event) &&
	     !text_starts_with(full_name(capture, event), rule->system)))
		return NULL;
	if (star && !(stem = arena_strndup(&capture->arena, name + (star - rule->begin),
					   strlen(name) + 1 - strlen(rule->begin))))
		return error_no_memory();
	for (const char *at = rule->end; *at; at++)
		buffer_put(&end_name, *at == '*' ? stem : at,
			   *at == '*' && stem ? strlen(stem) : 1);
	ending = event_named(planner, buffer_string(&end_name));
	if (!ending || !bind_rule(capture, rule, event, &begin) ||
	    !bind_rule(capture, rule, ending, &end))
		return buffer_check(&end_name);
	begin.name = end.name = rule->is_named_by_star ? stem : NULL;
	planner->pair_count++;
	return add_side(planner, event, &begin) ?: add_side(planner, ending, &end);
}

static struct pp_error *add_other_probes(struct planner *planner)
{
	const struct event_list *events = &planner->capture->events;
	bool has_side[2] = { false, false };

	planner->pair_count++;
	/* The first round only looks whether there are both entries and returns. */
	for (int round = 0; round <= (has_side[0] && has_side[1]); round++) {
		vector_for_each(event, &events->all) {
			struct pair_side side = { .may_never_end = true };

			side.is_end = field_of(planner->capture, *event, probe_return.keys[0]);
			if (!planner->names[(*event)->index] ||
			    planner->plan->events[(*event)->index].sides ||
			    !bind_rule(planner->capture, side.is_end ? &probe_return : &probe_entry,
				       *event, &side))
				continue;
			has_side[side.is_end] = true;
			if (round)
				TRY(add_side(planner, *event, &side));
		}
	}
	return NULL;
}

static struct pp_error *add_pairs(struct planner *planner)
{
	for (const struct pair_rule *rule = pair_rules; rule < pair_rules + ARRAY_SIZE(pair_rules);
	     rule++) {
		if (rule->is_second_choice && (planner->plan->kinds & BIT(rule->kind)))
			continue;
		vector_for_each(event, &planner->capture->events.all)
			TRY(try_rule(planner, rule, *event));
	}
	return add_other_probes(planner);
}

static struct pp_error *find_custom_event(const struct planner *planner, const char *option,
					  const char *name, const struct perf_event **out)
{
	auto_buffer struct buffer known = { 0 };

	vector_for_each(event, &planner->capture->events.all) {
		*out = *event;
		if (text_equal(name, (*event)->name) ||
		    text_equal(name, full_name(planner->capture, *event)) ||
		    text_equal(name, short_name(planner->capture, *event)))
			return can_be_paired(*event) ?
				       NULL :
				       error_new(
					       PP_EMISMATCH,
					       "%s: only some events of %s were recorded, or none of their times, so they cannot be paired; record with -c 1 -T",
					       planner->capture->name, name);
		buffer_printf(&known, "%s%s", known.size ? ", " : "", (*event)->name);
	}
	return error_new(PP_EUSAGE, "%s %s: %s has no such event; it has %s", option, name,
			 planner->capture->name, buffer_string(&known));
}

static struct pp_error *add_custom_key(const struct capture *capture,
				       const struct perf_event *event, const char *name,
				       struct pair_side *side)
{
	const struct tracepoint *tracepoint = capture_tracepoint(capture, event);
	const struct trace_field *field = field_of(capture, event, name);
	auto_buffer struct buffer known = { 0 };

	if (side->key_count == MOST_PAIR_KEYS)
		return error_new(PP_EUSAGE, "--key takes at most %d fields", MOST_PAIR_KEYS);
	side->keys[side->key_count++] = field;
	if (field)
		return NULL;
	for (size_t i = 0; tracepoint && i < tracepoint->format.field_count; i++) {
		if (trace_field_is_own(&tracepoint->format.fields[i]))
			buffer_printf(&known, "%s, ", tracepoint->format.fields[i].name);
	}
	return error_new(PP_EUSAGE, "--key: %s has no field '%s'; it has %stid, tgid, cpu and none",
			 event->name, name, buffer_string(&known));
}

/* A field of both events goes before a word of the same name. */
static struct pp_error *add_custom_keys(const struct capture *capture, const char *key,
					const struct perf_event *const events[2],
					struct pair_side sides[2])
{
	static const struct {
		const char *name;
		enum pair_scope scope;
	} words[] = { { "tid", SCOPE_THREAD },
		      { "tgid", SCOPE_PROCESS },
		      { "pid", SCOPE_PROCESS },
		      { "cpu", SCOPE_CPU },
		      { "none", SCOPE_ANY } };
	auto_free char *first = strndup(key, strcspn(key, "="));
	const char *equals = strchr(key, '=');

	if (!first)
		return error_no_memory();
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (text_equal(key, words[i].name) &&
		    !(field_of(capture, events[0], key) && field_of(capture, events[1], key))) {
			sides[0].scope = sides[1].scope |= words[i].scope;
			return NULL;
		}
	}
	TRY(add_custom_key(capture, events[0], first, &sides[0]));
	return add_custom_key(capture, events[1], equals ? equals + 1 : key, &sides[1]);
}

static struct pp_error *add_custom(struct planner *planner, const struct custom_pair *custom)
{
	unsigned int scope = custom->keys.count ? SCOPE_ANY : SCOPE_THREAD;
	struct pair_side sides[2] = { { .kind = INTERVAL_CUSTOM, .scope = scope },
				      { .kind = INTERVAL_CUSTOM, .scope = scope, .is_end = true } };
	const struct perf_event *events[2];

	if (!custom->begin && !custom->end && !custom->keys.count)
		return NULL;
	if (!custom->begin || !custom->end)
		return error_new(PP_EUSAGE, "an interval of your own needs both --begin and --end");
	TRY(find_custom_event(planner, "--begin", custom->begin, &events[0]));
	TRY(find_custom_event(planner, "--end", custom->end, &events[1]));
	vector_for_each(key, &custom->keys)
		TRY(add_custom_keys(planner->capture, *key, events, sides));
	planner->pair_count++;
	return add_side(planner, events[0], &sides[0]) ?: add_side(planner, events[1], &sides[1]);
}

static void set_role(struct interval_plan *plan, const struct perf_event *event,
		     enum scheduler_role role)
{
	plan->events[event->index].role = role;
	plan->has_role[role] = true;
}

static void add_scheduler_rule(struct planner *planner, const struct scheduler_rule *rule)
{
	const struct perf_event *event = event_named(planner, rule->name);
	struct event_plan *plan = event ? &planner->plan->events[event->index] : NULL;

	if (!plan)
		return;
	plan->common_flags = field_of(planner->capture, event, "common_flags");
	plan->task = field_of(planner->capture, event, rule->task);
	plan->comm = field_of(planner->capture, event, rule->comm);
	plan->first = field_of(planner->capture, event, rule->first);
	plan->second = field_of(planner->capture, event, rule->second);
	if (plan->task && (!rule->second || (plan->first && plan->second)))
		set_role(planner->plan, event, rule->role);
	else if (rule->role == ROLE_SWITCH)
		set_role(planner->plan, event, ROLE_SWITCH_STACK);
}

/* Without switches, a sample's time on the CPU is its period, or follows from the frequency. */
static void choose_cpu_event(struct interval_plan *plan, const struct event_list *events)
{
	const struct perf_event *best = NULL;

	vector_for_each(event, &events->all) {
		const struct perf_attr *attr = &(*event)->attr;
		bool is_clock = event_counts_time(*event) && !(*event)->is_off_cpu;

		if (is_clock ? !best || !event_counts_time(best) :
			       !best && attr->type != EVENT_SOFTWARE &&
				       attr->type != EVENT_TRACEPOINT &&
				       attr->type != EVENT_BREAKPOINT &&
				       (attr_has(attr, ATTR_FREQ) || !plan->has_role[ROLE_OFF_CPU]))
			best = *event;
	}
	/* A hybrid CPU has the event once for each type of core. */
	vector_for_each(event, &events->all) {
		if (best && (*event)->attr.type == best->attr.type &&
		    (uint32_t)(*event)->attr.config == (uint32_t)best->attr.config &&
		    (*event == best || !event_counts_time(best)))
			set_role(plan, *event, ROLE_ON_CPU);
	}
}

static void add_scheduler(struct planner *planner)
{
	const struct capture *capture = planner->capture;
	struct interval_plan *plan = planner->plan;
	bool has_switches;

	for (size_t i = 0; i < ARRAY_SIZE(scheduler_rules); i++)
		add_scheduler_rule(planner, &scheduler_rules[i]);
	plan->has_switch_records =
		capture->events.all_timed && (capture->totals.by_type[RECORD_SWITCH] ||
					      capture->totals.by_type[RECORD_SWITCH_CPU_WIDE]);
	plan->ends_at_next_sample =
		plan->analysis->simpleperf.traces_off_cpu && !plan->has_switch_records &&
		(plan->has_role[ROLE_SWITCH] || plan->has_role[ROLE_SWITCH_STACK]);
	has_switches = plan->has_role[ROLE_SWITCH] || plan->has_switch_records ||
		       plan->ends_at_next_sample;
	vector_for_each(event, &capture->events.all) {
		const struct perf_attr *attr = &(*event)->attr;

		if ((*event)->is_off_cpu && attr->config == SOFTWARE_BPF_OUTPUT && !has_switches)
			set_role(plan, *event, ROLE_OFF_CPU);
		else if (attr->type == EVENT_SOFTWARE && attr->config == SOFTWARE_SWITCHES &&
			 plan->has_switch_records && !plan->has_role[ROLE_SWITCH])
			set_role(plan, *event, ROLE_SWITCH_STACK);
	}
	choose_cpu_event(plan, &capture->events);
	plan->kinds |= has_switches		    ? OFF_CPU_KINDS :
		       plan->has_role[ROLE_OFF_CPU] ? BIT(INTERVAL_BLOCKED) :
						      0;
}

struct pp_error *interval_plan_make(struct analysis *analysis, const struct custom_pair *custom,
				    struct interval_plan **out)
{
	struct capture *capture = analysis->capture;
	size_t count = capture->events.all.count;
	struct interval_plan *plan = arena_new(&capture->arena, struct interval_plan);
	auto_free const char **names = calloc(count + 1, sizeof(*names));
	struct planner planner = { plan, capture, .names = names };
	struct pp_error *error;

	if (!plan || !names ||
	    !(plan->events = arena_array(&capture->arena, count + 1, sizeof(*plan->events))))
		return error_no_memory();
	plan->analysis = analysis;
	plan->event_count = count;
	error = list_names(&planner) ?: add_pairs(&planner);
	if (!error && custom)
		error = add_custom(&planner, custom);
	add_scheduler(&planner);
	hash_table_deinit(&planner.by_name);
	*out = plan;
	return error;
}

void interval_plan_warn(const struct interval_plan *plan)
{
	const struct capture *capture = plan->analysis->capture;

	vector_for_each(event, &capture->events.all) {
		if ((*event)->attr.type == EVENT_TRACEPOINT && skips_events(*event))
			warn(plan->analysis->warnings,
			     "%s: only some events of %s were recorded, so they begin and end no interval; record again without -F and -c",
			     capture->name, (*event)->name);
	}
}
