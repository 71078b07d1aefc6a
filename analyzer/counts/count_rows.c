#include "analyzer/counts/count_rows.h"

#define CONFIG_MASK UINT32_MAX /* the rest names a hybrid CPU's kind of core */
#define MISSES (1 << 16)
#define MODE_FLAGS                                                                  \
	(BIT(ATTR_EXCLUDE_USER) | BIT(ATTR_EXCLUDE_KERNEL) | BIT(ATTR_EXCLUDE_HV) | \
	 BIT(ATTR_EXCLUDE_HOST))

enum hardware_event {
	CYCLES,
	INSTRUCTIONS,
	CACHE_REFERENCES,
	CACHE_MISSES,
	BRANCHES,
	BRANCH_MISSES,
	FRONTEND_STALLS = 7,
	BACKEND_STALLS,
};

enum hardware_cache {
	CACHE_L1_DATA,
	CACHE_L1_CODE,
	CACHE_LAST_LEVEL,
	CACHE_DATA_TLB,
	CACHE_CODE_TLB,
};

/* clang-format off */
static const struct ratio {
	uint32_t type, config, base;
	enum metric_form form;
	const char *unit;
} ratios[] = {
	{ EVENT_HARDWARE, INSTRUCTIONS, CYCLES, METRIC_RATIO, "insn per cycle" },
	{ EVENT_HARDWARE, CACHE_MISSES, CACHE_REFERENCES, METRIC_FINE_PERCENT, "of all cache refs" },
	{ EVENT_HARDWARE, BRANCH_MISSES, BRANCHES, METRIC_PERCENT, "of all branches" },
	{ EVENT_HARDWARE, FRONTEND_STALLS, CYCLES, METRIC_PERCENT, "frontend cycles idle" },
	{ EVENT_HARDWARE, BACKEND_STALLS, CYCLES, METRIC_PERCENT, "backend cycles idle" },
	{ EVENT_HW_CACHE, CACHE_L1_DATA | MISSES, CACHE_L1_DATA, METRIC_PERCENT, "of all L1-dcache accesses" },
	{ EVENT_HW_CACHE, CACHE_L1_CODE | MISSES, CACHE_L1_CODE, METRIC_PERCENT, "of all L1-icache accesses" },
	{ EVENT_HW_CACHE, CACHE_LAST_LEVEL | MISSES, CACHE_LAST_LEVEL, METRIC_PERCENT, "of all LL-cache accesses" },
	{ EVENT_HW_CACHE, CACHE_DATA_TLB | MISSES, CACHE_DATA_TLB, METRIC_PERCENT, "of all dTLB cache accesses" },
	{ EVENT_HW_CACHE, CACHE_CODE_TLB | MISSES, CACHE_CODE_TLB, METRIC_PERCENT, "of all iTLB cache accesses" },
};
/* clang-format on */

static const struct ratio *ratio_of(const struct perf_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		if (ratios[i].type == attr->type &&
		    ratios[i].config == (attr->config & CONFIG_MASK))
			return &ratios[i];
	}
	return NULL;
}

/* Two counts make a ratio only if they were taken in the same modes, on the same kind of core. */
static uint64_t kind_key(const struct perf_attr *attr, uint64_t config)
{
	const uint64_t kind[] = { attr->type, (attr->config & ~(uint64_t)CONFIG_MASK) | config,
				  attr->flags & MODE_FLAGS };

	return hash_bytes(kind, sizeof(kind), 0);
}

/* perf's own pseudo-events, such as duration_time, may pass for the CPU's clock. */
static bool is_clock(const struct counted_event *counted)
{
	return event_counts_time(counted->event) && !text_ends_with(counted->event->name, "_time");
}

static struct pp_error *mark_repeats(counted_events *events)
{
	cleanup(hash_table_deinit) struct hash_table by_name = { 0 };

	vector_for_each(counted, events) {
		uint64_t key = hash_string(counted->event->name);

		counted->is_repeat = !counted->event->ids.count && hash_table_get(&by_name, key);
		TRY(hash_table_put(&by_name, key, counted));
	}
	return NULL;
}

static bool is_duration(const struct counted_event *counted)
{
	return text_equal(counted->event->name, "duration_time");
}

struct pp_error *counted_events_relate(counted_events *events)
{
	cleanup(hash_table_deinit) struct hash_table by_kind = { 0 };
	const struct counted_event *clock = NULL;

	vector_for_each(counted, events) {
		const struct perf_attr *attr = &counted->event->attr;

		if (!counted->is_supported)
			continue;
		if (is_clock(counted) && !*counted->unit) {
			counted->unit = "msec";
			counted->scale = 1e-6;
		}
		if (is_duration(counted))
			counted->unit = "ns";
		clock = !clock && is_clock(counted) ? counted : clock;
		TRY(hash_table_put(&by_kind, kind_key(attr, attr->config & CONFIG_MASK), counted));
	}
	vector_for_each(counted, events) {
		const struct ratio *ratio = ratio_of(&counted->event->attr);

		counted->base = ratio ? hash_table_get(&by_kind, kind_key(&counted->event->attr,
									  ratio->base)) :
					clock;
	}
	return mark_repeats(events);
}

static struct count_metric rate_of(const struct perf_attr *attr, double per_ns)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double value = per_ns * NS_PER_SECOND;
	size_t unit = 0;

	if (attr->type == EVENT_HARDWARE && (attr->config & CONFIG_MASK) == CYCLES)
		return (struct count_metric){ "GHz", METRIC_RATE, per_ns };
	for (; value > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	return (struct count_metric){ units[unit], METRIC_RATE, value };
}

static struct count_metric metric_of(const struct count_row *row, const struct count_row *base,
				     uint64_t duration)
{
	const struct perf_attr *attr = &row->event->event->attr;
	const struct ratio *ratio = ratio_of(attr);
	double share;

	if (row_was_counted(row) && is_clock(row->event) && duration)
		return (struct count_metric){ "CPUs utilized", METRIC_RATE,
					      (double)row->count / (double)duration };
	if (!row_was_counted(row) || is_clock(row->event) || !base || !base->count)
		return (struct count_metric){ 0 };
	share = (double)row->count / (double)base->count;
	if (!ratio)
		return rate_of(attr, share);
	return (struct count_metric){ ratio->unit, ratio->form,
				      ratio->form == METRIC_RATIO ? share : 100 * share };
}

static uint64_t scaled(struct counter_reading reading, bool scales)
{
	double whole;

	if (!scales || reading.running >= reading.enabled)
		return reading.value;
	whole = reading.running ?
			(double)reading.value * (double)reading.enabled / (double)reading.running :
			0;
	return whole < 0x1p64 ? (uint64_t)whole : UINT64_MAX;
}

static int compare_places(const struct count_place *a, const struct count_place *b)
{
	return COMPARE(a->node, b->node)	     ?:
		       COMPARE(a->socket, b->socket) ?:
		       COMPARE(a->die, b->die)	     ?:
		       COMPARE(a->core, b->core)     ?:
		       COMPARE(a->cpu, b->cpu)	     ?:
						       COMPARE(a->tid, b->tid);
}

static int compare_cells_by_place(const void *left, const void *right)
{
	const struct count_cell *a = left, *b = right;

	return compare_places(&a->place, &b->place) ?:
		       COMPARE(a->event, b->event)  ?:
						      COMPARE(a->cpu, b->cpu);
}

static int compare_cells_by_event(const void *left, const void *right)
{
	const struct count_cell *a = left, *b = right;

	return COMPARE(a->event, b->event) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->cpu, b->cpu);
}

/* Threads come busiest first. */
static int compare_rows_by_event(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	return COMPARE(a->event, b->event)				 ?:
		       (a->place.comm ? COMPARE(b->count, a->count) : 0) ?:
		       compare_places(&a->place, &b->place);
}

/* @sums has a row for each event, of which those with no CPU were not counted at this place. */
static struct pp_error *add_place(struct count_round *round, const counted_events *events,
				  struct count_row *sums, bool scales)
{
	for (size_t i = 0; i < events->count && round->grouping == COUNT_IN_TOTAL; i++) {
		if (!sums[i].cpus && is_duration(sums[i].event))
			sums[i].sum = (struct counter_reading){ round->duration, round->duration,
								round->duration };
		sums[i].count = scaled(sums[i].sum, scales);
	}
	for (struct count_row *row = sums; row < sums + events->count; row++) {
		const struct counted_event *base = row->event->base;

		row->metric =
			metric_of(row, base ? &sums[base - events->items] : NULL, round->duration);
		if (row->event->is_repeat)
			continue;
		if (row->cpus || !row->event->is_supported || round->grouping == COUNT_IN_TOTAL)
			TRY(vector_push(&round->rows, *row));
	}
	return NULL;
}

struct pp_error *count_rows_make(struct count_round *round, const counted_events *events,
				 bool scales)
{
	auto_free struct count_row *sums = calloc(events->count + 1, sizeof(*sums));
	const struct count_cell *cells = round->cells.items;
	size_t at = 0;

	if (!sums)
		return error_no_memory();
	round->rows.count = 0;
	vector_sort(&round->cells, compare_cells_by_place);
	do {
		struct count_place place = at < round->cells.count ?
						   cells[at].place :
						   (struct count_place){ -1, -1, -1, -1, -1, -1 };

		for (size_t i = 0; i < events->count; i++)
			sums[i] = (struct count_row){ &events->items[i], place };
		for (; at < round->cells.count && !compare_places(&cells[at].place, &place); at++) {
			struct count_row *row = &sums[cells[at].event - events->items];

			row->cpus += !row->cpus || cells[at].cpu != cells[at - 1].cpu;
			row->sum.value += cells[at].added.value;
			row->sum.enabled += cells[at].added.enabled;
			row->sum.running += cells[at].added.running;
			row->count += scaled(cells[at].added, scales);
		}
		TRY(add_place(round, events, sums, scales));
	} while (at < round->cells.count);
	vector_sort(&round->cells, compare_cells_by_event);
	if (round->grouping == COUNT_BY_CPU || round->grouping == COUNT_BY_THREAD)
		vector_sort(&round->rows, compare_rows_by_event);
	return NULL;
}
