#include <inttypes.h>

#include "analyzer/counts/count_rows.h"
#include "formats/perf/topology.h"

#define PERF_TOOL_EVENT (UINT32_MAX - 1) /* the type of what perf measures by itself */

/* One counter's figures when it was last read. */
struct counter {
	const struct counted_event *event;
	uint32_t cpu, thread_index;
	struct counter_reading last;
};

struct reader {
	const struct capture *capture;
	counted_events events; /* by index */
	cpu_vector cpus;
	VECTOR(struct mapped_thread) threads;
	struct stat_config_body config;
	struct topology topology;
	struct hash_table counters;
	struct arena arena;
	struct count_round round;
	uint64_t stray_readings;
};

static void reader_deinit(struct reader *reader)
{
	vector_for_each(counted, &reader->events)
		vector_deinit(&counted->cpus);
	vector_deinit(&reader->events);
	vector_deinit(&reader->cpus);
	vector_deinit(&reader->threads);
	topology_deinit(&reader->topology);
	hash_table_deinit(&reader->counters);
	arena_deinit(&reader->arena);
	vector_deinit(&reader->round.cells);
	vector_deinit(&reader->round.rows);
}

bool capture_has_counts(const struct capture *capture)
{
	return capture->totals.by_type[RECORD_STAT_ROUND];
}

static struct counted_event *counted_by_id(const struct reader *reader, uint64_t id)
{
	const struct perf_event *event = event_by_id(&reader->capture->events, id);

	return event ? &reader->events.items[event->index] : NULL;
}

static struct pp_error *read_update(struct reader *reader, const struct record *record)
{
	struct event_update_body update;
	struct counted_event *counted;

	if (!decode_event_update(record, &update) || !(counted = counted_by_id(reader, update.id)))
		return NULL;
	if (update.kind == UPDATE_UNIT)
		counted->unit = update.text;
	else if (update.kind == UPDATE_SCALE && update.scale > 0 && update.scale < 1e30)
		counted->scale = update.scale;
	return update.kind == UPDATE_CPUS ?
		       decode_cpu_map(update.cpus, record->big_endian, &counted->cpus) :
		       NULL;
}

static const cpu_vector *cpus_of(const struct reader *reader, const struct counted_event *counted)
{
	return counted->cpus.count ? &counted->cpus : &reader->cpus;
}

/* What holds for all rounds. */
static struct pp_error *read_description(struct reader *reader, const struct record *record)
{
	struct counted_event *counted;
	struct mapped_thread thread;
	struct stat_body stat;

	switch (record->type) {
	case RECORD_EVENT_UPDATE:
		return read_update(reader, record);
	case RECORD_CPU_MAP:
		return decode_cpu_map(record->body, record->big_endian, &reader->cpus);
	case RECORD_THREAD_MAP:
		for (reader->threads.count = 0;
		     decode_mapped_thread(record, reader->threads.count, &thread);)
			TRY(vector_push(&reader->threads, thread));
		return NULL;
	case RECORD_STAT_CONFIG:
		decode_stat_config(record, &reader->config);
		return NULL;
	case RECORD_STAT:
		if (!decode_stat(record, &stat) || !(counted = counted_by_id(reader, stat.id)))
			return NULL;
		counted->is_supported = true;
		/* Where numbers and indexes differ at all, the highest number is no index. */
		counted->numbers_cpus |= stat.cpu >= cpus_of(reader, counted)->count;
		return NULL;
	default:
		return NULL;
	}
}

/* False if the capture does not say where the CPU is. */
static bool place_cpu(const struct reader *reader, int32_t cpu, struct count_place *place)
{
	enum count_grouping grouping = reader->round.grouping;
	const struct cpu_place *known;

	if (grouping == COUNT_BY_CPU) {
		place->cpu = cpu;
		return true;
	}
	if (grouping == COUNT_BY_NODE) {
		place->node = (int32_t)topology_node_of_cpu(&reader->topology, (uint32_t)cpu);
		return place->node >= 0;
	}
	if ((size_t)cpu >= reader->topology.cpus.count)
		return false;
	known = &reader->topology.cpus.items[cpu];
	place->socket = known->socket;
	/* As in perf, a machine that tells of no dies has one. */
	place->die = grouping == COUNT_BY_SOCKET ? -1 : MAX(known->die, 0);
	place->core = grouping == COUNT_BY_CORE ? known->core : -1;
	return grouping == COUNT_BY_CORE ? known->core >= 0 : known->socket >= 0;
}

static struct pp_error *place_cell(const struct reader *reader, const struct mapped_thread *thread,
				   struct count_cell *cell)
{
	cell->place = (struct count_place){ -1, -1, -1, -1, -1, -1 };
	if (reader->round.grouping == COUNT_IN_TOTAL)
		return NULL;
	if (reader->round.grouping == COUNT_BY_THREAD) {
		if (cell->tid < 0)
			return error_new(
				PP_EMISMATCH,
				"it counted whole CPUs, so it has no count for each thread; see -A, or record with --per-thread");
		cell->place.tid = cell->tid;
		cell->place.comm = thread->comm;
		return NULL;
	}
	if (cell->cpu < 0)
		return error_new(
			PP_EMISMATCH,
			"it counted tasks wherever they ran, so it has no count for each CPU; see --total, or record with -a");
	if (!place_cpu(reader, cell->cpu, &cell->place))
		return error_new(PP_EMISMATCH,
				 "it does not say where in the machine CPU %" PRId32
				 " is; -A gives the counts of each CPU, and --total their sum",
				 cell->cpu);
	return NULL;
}

static bool is_counter(const void *item, const void *key)
{
	const struct counter *a = item, *b = key;

	return a->event == b->event && a->cpu == b->cpu && a->thread_index == b->thread_index;
}

static struct pp_error *find_counter(struct reader *reader, const struct counter *key,
				     struct counter **out)
{
	uint64_t hash =
		hash_combine(hash_combine((uintptr_t)key->event, key->cpu), key->thread_index);

	*out = hash_table_find(&reader->counters, hash, is_counter, key);
	if (*out)
		return NULL;
	*out = arena_copy(&reader->arena, key, sizeof(*key));
	return *out ? hash_table_insert(&reader->counters, hash, *out) : error_no_memory();
}

/* A figure that went back is a level, such as a cache's occupancy, or was started afresh. */
static uint64_t rise(uint64_t now, uint64_t before)
{
	return now >= before ? now - before : now;
}

static struct pp_error *add_reading(struct reader *reader, const struct record *record)
{
	struct count_cell cell = { .tid = -1 };
	const struct mapped_thread *thread = NULL;
	struct counter *counter;
	const cpu_vector *cpus;
	struct stat_body stat;

	if (!decode_stat(record, &stat) || !(cell.event = counted_by_id(reader, stat.id))) {
		/* A newer perf gives its own events no id. */
		reader->stray_readings += stat.id || record->body.size < sizeof(stat);
		return NULL;
	}
	cpus = cpus_of(reader, cell.event);
	cell.cpu = cell.event->numbers_cpus || stat.cpu >= cpus->count ? (int32_t)stat.cpu :
									 cpus->items[stat.cpu];
	if (stat.thread_index < reader->threads.count) {
		thread = &reader->threads.items[stat.thread_index];
		cell.tid = thread->tid;
	}
	TRY(place_cell(reader, thread, &cell));
	TRY(find_counter(reader, &(struct counter){ cell.event, stat.cpu, stat.thread_index },
			 &counter));
	cell.added = (struct counter_reading){ rise(stat.reading.value, counter->last.value),
					       rise(stat.reading.enabled, counter->last.enabled),
					       rise(stat.reading.running, counter->last.running) };
	counter->last = stat.reading;
	return vector_push(&reader->round.cells, cell);
}

/* perf has renumbered its groupings. Those by cache and by cluster become that by core. */
static enum count_grouping recorded_grouping(uint64_t number, const char *version)
{
	static const char letters[] = { [COUNT_BY_CPU] = 'A',	 [COUNT_IN_TOTAL] = '-',
					[COUNT_BY_SOCKET] = 's', [COUNT_BY_DIE] = 'd',
					[COUNT_BY_CORE] = 'c',	 [COUNT_BY_THREAD] = 't',
					[COUNT_BY_NODE] = 'n',	 0 };
	const char *order = "A-sdct-n";

	if (version && strverscmp(version, "6.9") >= 0)
		order = "A-sdccct-n";
	else if (version && strverscmp(version, "6.5") >= 0)
		order = "A-sdcct-n";
	else if (version && strverscmp(version, "5.3") < 0)
		order = "A-sct";
	return number < strlen(order) ?
		       (enum count_grouping)(strchr(letters, order[number]) - letters) :
		       COUNT_IN_TOTAL;
}

static struct pp_error *prepare(struct reader *reader, const struct count_options *options)
{
	const struct capture *capture = reader->capture;

	if (!capture_has_counts(capture))
		return error_new(
			PP_EMISMATCH, "%s",
			capture->totals.by_type[RECORD_STAT_CONFIG] ?
				"it ends before its first counts; let perf stat record finish, or stop it with Ctrl-C" :
				"it has no counts, which only perf stat record writes; for samples, see 'postperf report'");
	vector_for_each(event, &capture->events.all)
		TRY(vector_push(&reader->events,
				(struct counted_event){ *event, "", 1,
							.is_supported = (*event)->attr.type ==
									PERF_TOOL_EVENT }));
	vector_for_each(untimed, &capture->untimed_records)
		TRY(read_description(reader, &untimed->record));
	TRY(counted_events_relate(&reader->events));
	reader->round.grouping =
		options->grouping == COUNT_AS_RECORDED ?
			recorded_grouping(reader->config.grouping, capture->features.perf_version) :
			options->grouping;
	return topology_read(&capture->features, capture->big_endian, &reader->topology);
}

static struct pp_error *read_rounds(struct reader *reader, const struct count_options *options,
				    count_visitor *visit, void *context)
{
	struct count_round *round = &reader->round;
	struct stat_round_body end;

	vector_for_each(untimed, &reader->capture->untimed_records) {
		const struct record *record = &untimed->record;

		if (record->type == RECORD_STAT)
			TRY(add_reading(reader, record));
		if (record->type != RECORD_STAT_ROUND || !decode_stat_round(record, &end))
			continue;
		round->is_interval = !end.is_final;
		round->duration = rise(end.time, round->time);
		round->time = end.time;
		TRY(count_rows_make(round, &reader->events,
				    reader->config.scales && !options->is_unscaled));
		TRY(visit(context, round));
		round->cells.count = 0;
		round->number++;
	}
	return NULL;
}

struct pp_error *counts_walk(const struct capture *capture, const struct count_options *options,
			     count_visitor *visit, void *context)
{
	cleanup(reader_deinit) struct reader reader = { capture, .config = { COUNT_IN_TOTAL,
									     .scales = true } };
	struct pp_error *error =
		prepare(&reader, options) ?: read_rounds(&reader, options, visit, context);

	if (error)
		return error->code == PP_EMISMATCH ? error_wrap(error, "%s", capture->name) : error;
	if (reader.stray_readings)
		warn(options->warnings,
		     "%s: %" PRIu64
		     " readings are damaged or of no known event, so some counts are too low; copy it again",
		     capture->name, reader.stray_readings);
	return NULL;
}
