#include "formats/profile/firefox.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/profile/firefox_tables.h"

#define PROCESSED_VERSION 58
#define GECKO_VERSION 32
#define NS_PER_MS 1000000
#define MOST_VISIBLE_THREADS 12
#define MARKER_TYPE "Interval"
#define PHASE_INTERVAL 1

/* The samples of one event in one task. Each CPU's idle task is a thread of its own. */
struct thread {
	const struct stack_task *task; /* under its last name */
	uint32_t event, idle_cpu;
	uint32_t number; /* in the order in which they were met */
	struct sample_log samples;
	VECTOR(uint32_t) spans;
};

struct writer {
	const struct stack_set *set;
	struct output *output;
	bool weighs_period;
	struct json json;
	struct firefox_shared shared;
	struct numbering tasks, thread_numbers;
	VECTOR(struct thread) threads;
	VECTOR(uint32_t) first_threads; /* of each task, until the threads are sorted */
	struct hash_table main_tasks; /* by pid */
	struct spool spool; /* of the threads' samples */
};

static struct pp_error *number_task(struct writer *writer, uint32_t index, uint32_t cpu,
				    uint32_t *out)
{
	const struct stack_task *task = &writer->set->tasks.items[index];

	return numbering_add(&writer->tasks,
			     (uint64_t)(uint32_t)task->pid << 32 |
				     (task->pid || task->tid ? (uint32_t)task->tid : cpu),
			     out);
}

static struct pp_error *find_thread(struct writer *writer, uint32_t index, uint32_t cpu,
				    uint32_t event, struct thread **out)
{
	const struct stack_task *task = &writer->set->tasks.items[index];
	uint32_t task_number, number;

	TRY(number_task(writer, index, cpu, &task_number));
	TRY(numbering_add(&writer->thread_numbers, (uint64_t)task_number << 32 | event, &number));
	if (number == writer->threads.count)
		TRY(vector_push(&writer->threads,
				(struct thread){ task, event,
						 task->pid || task->tid ? NO_INDEX : cpu,
						 number }));
	if (task_number == writer->first_threads.count)
		TRY(vector_push(&writer->first_threads, number));
	*out = &writer->threads.items[number];
	return NULL;
}

static struct pp_error *add_sample(void *context, const struct stack_sample *sample)
{
	struct writer *writer = context;
	struct thread *thread;

	TRY(find_thread(writer, sample->task, sample->cpu, sample->event, &thread));
	thread->task = &writer->set->tasks.items[sample->task];
	return sample_log_add(&thread->samples, &writer->spool, sample);
}

/* A task's markers go to its first thread. */
static struct pp_error *add_span(struct writer *writer, uint32_t index)
{
	const struct stack_span *span = &writer->set->spans.items[index];
	struct thread *thread;
	uint32_t number;

	TRY(number_task(writer, span->task, span->cpu, &number));
	if (number < writer->first_threads.count)
		thread = &writer->threads.items[writer->first_threads.items[number]];
	else
		TRY(find_thread(writer, span->task, span->cpu, 0, &thread));
	return vector_push(&thread->spans, index);
}

/* The busiest first. */
static int compare_threads(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return COMPARE(b->samples.count, a->samples.count) ?: COMPARE(a->number, b->number);
}

/* In milliseconds since the first sample, without rounding. */
static void put_time(struct writer *writer, const char *key, uint64_t time)
{
	uint64_t since = time - MIN(time, writer->set->first_time);

	json_uint(&writer->json, key, since / NS_PER_MS);
	buffer_putc(writer->json.out, '.');
	buffer_put_decimal(writer->json.out, since % NS_PER_MS, 6, '0');
}

static void put_empty_array(struct json *json, const char *key)
{
	json_begin_array(json, key);
	json_end_array(json);
}

/* A clock's period, or else the mean gap between the busiest thread's samples. */
static double interval_ms(const struct writer *writer)
{
	const struct stack_set *set = writer->set;
	const struct thread *thread = set->samples.count ? writer->threads.items : NULL;
	const struct stack_event *event = thread ? &set->events.items[thread->event] : NULL;
	uint64_t gap = 0;

	if (event && event->counts_time)
		gap = event->period / MAX(event->samples, 1);
	else if (thread)
		gap = (thread->samples.last_time - thread->samples.first_time) /
		      MAX(thread->samples.count - 1, 1);
	return gap ? (double)gap / NS_PER_MS : 1;
}

static void put_categories(struct json *json)
{
	static const char *const categories[][2] = {
		[CODE_UNKNOWN] = { "Other", "grey" },	[CODE_USER] = { "User", "blue" },
		[CODE_KERNEL] = { "Kernel", "orange" }, [CODE_MODULE] = { "Module", "yellow" },
		[CODE_JIT] = { "JIT", "green" },
	};

	json_begin_array(json, "categories");
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", categories[i][0]);
		json_string(json, "color", categories[i][1]);
		json_begin_array(json, "subcategories");
		json_string(json, NULL, "Other");
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_marker_schema(struct writer *writer)
{
	static const char *const fields[][2] = { { "name", "Name" }, { "detail", "Detail" } };
	struct json *json = &writer->json;

	json_begin_array(json, "markerSchema");
	if (writer->set->spans.count) {
		json_begin_object(json, NULL);
		json_string(json, "name", MARKER_TYPE);
		json_string(json, "chartLabel", "{marker.data.name}");
		json_string(json, "tableLabel", "{marker.data.name} {marker.data.detail}");
		json_begin_array(json, "display");
		json_string(json, NULL, "marker-chart");
		json_string(json, NULL, "marker-table");
		json_end_array(json);
		json_begin_array(json, "fields");
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
			json_begin_object(json, NULL);
			json_string(json, "key", fields[i][0]);
			json_string(json, "label", fields[i][1]);
			json_string(json, "format", "string");
			json_end_object(json);
		}
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_first_threads(struct writer *writer, const char *key, size_t most)
{
	json_begin_array(&writer->json, key);
	for (size_t i = 0; i < MIN(writer->threads.count, most); i++)
		json_uint(&writer->json, NULL, i);
	json_end_array(&writer->json);
}

static void put_meta(struct writer *writer)
{
	const struct stack_set *set = writer->set;
	struct json *json = &writer->json;

	json_begin_object(json, "meta");
	json_uint(json, "version", GECKO_VERSION);
	json_uint(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_safe_string(json, "product", set->host ?: "perf");
	json_string(json, "importedFrom", "postperf");
	json_number(json, "interval", interval_ms(writer), 6);
	json_uint(json, "startTime", 0);
	json_uint(json, "processType", 0);
	json_uint(json, "stackwalk", 1);
	if (set->release)
		json_safe_string(json, "oscpu", set->release);
	if (set->arch)
		json_safe_string(json, "abi", set->arch);
	if (set->cpu_description)
		json_safe_string(json, "CPUName", set->cpu_description);
	if (set->cpu_count)
		json_uint(json, "logicalCPUs", set->cpu_count);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	put_categories(json);
	put_marker_schema(writer);
	put_first_threads(writer, "initialVisibleThreads", MOST_VISIBLE_THREADS);
	put_first_threads(writer, "initialSelectedThreads", 1);
	json_end_object(json);
}

/* Breakpad's id is the first 16 bytes read as a little-endian GUID, then an age of 0. */
static void put_breakpad_id(struct json *json, const struct build_id *id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	char text[2 * sizeof(order) + 2];

	for (size_t i = 0; i < sizeof(order); i++)
		snprintf(text + 2 * i, 4, "%02X0", id->bytes[order[i]]);
	json_string(json, "breakpadId", text);
}

static void put_libraries(const struct stack_set *set, struct json *json)
{
	json_begin_array(json, "libs");
	vector_for_each(image, &set->images) {
		json_begin_object(json, NULL);
		json_safe_string(json, "arch", set->arch ?: "");
		json_safe_string(json, "name", image->short_name);
		json_safe_string(json, "path", image->path);
		json_safe_string(json, "debugName", image->short_name);
		json_safe_string(json, "debugPath", image->path);
		put_breakpad_id(json, &image->build_id);
		json_string(json, "codeId",
			    image->build_id.size ? build_id_text(&image->build_id).hex : NULL);
		json_end_object(json);
	}
	json_end_array(json);
}

/* The viewer would call a process with no name Firefox's "Parent Process". */
static const char *process_name(const struct writer *writer, const struct stack_task *task)
{
	const struct stack_task *main_task =
		hash_table_get(&writer->main_tasks, (uint32_t)task->pid);

	return task->pid == task->tid ? task->comm : main_task ? main_task->comm : "[unknown]";
}

static struct pp_error *put_identity(struct writer *writer, const struct thread *thread)
{
	const struct stack_task *task = thread->task;
	auto_buffer struct buffer name = { 0 }, pid = { 0 }, tid = { 0 };
	const struct stack_event *event =
		writer->set->events.count ? &writer->set->events.items[thread->event] : NULL;
	bool is_first_event = thread->event == 0;
	struct json *json = &writer->json;

	buffer_puts(&name, task->comm);
	buffer_printf(&pid, "%" PRId32, task->pid);
	buffer_printf(&tid, "%" PRId32, task->tid);
	if (thread->idle_cpu != NO_INDEX) {
		buffer_printf(&name, "/%" PRIu32, thread->idle_cpu);
		buffer_printf(&tid, "/%" PRIu32, thread->idle_cpu);
	}
	/* The viewer calls every weight a number of samples, so the track says what it is. */
	if (event && event->field)
		buffer_printf(&name, " (%s of %s)", event->field, event->name);
	else if (event && writer->set->events.count > 1)
		buffer_printf(&name, " (%s)", event->name);
	if (!is_first_event)
		buffer_printf(&tid, ".%" PRIu32, thread->event);
	json_safe_string(json, "name", buffer_string(&name));
	json_safe_string(json, "processName", process_name(writer, task));
	json_bool(json, "isMainThread",
		  task->pid == task->tid && is_first_event && thread->idle_cpu == NO_INDEX);
	json_string(json, "pid", buffer_string(&pid));
	json_string(json, "tid", buffer_string(&tid));
	return buffer_check(&name) ?: buffer_check(&pid) ?: buffer_check(&tid);
}

struct sample_column {
	struct writer *writer;
	struct firefox_tables *tables;
	enum {
		SAMPLE_STACKS,
		SAMPLE_TIMES,
		SAMPLE_WEIGHTS
	} kind;
};

static struct pp_error *put_sample_cell(void *context, const struct stack_sample *sample)
{
	const struct sample_column *column = context;
	struct writer *writer = column->writer;
	uint32_t stack = 0;

	if (column->kind == SAMPLE_STACKS)
		TRY(firefox_tables_add(column->tables, sample->path, &stack));
	if (column->kind == SAMPLE_TIMES)
		put_time(writer, NULL, sample->time);
	else
		json_uint(&writer->json, NULL,
			  column->kind == SAMPLE_STACKS ? stack : sample->period);
	return output_drain(writer->output);
}

static struct pp_error *put_samples(struct writer *writer, const struct thread *thread,
				    struct firefox_tables *tables)
{
	static const char *const names[] = { "stack", "time", "weight" };
	struct json *json = &writer->json;

	json_begin_object(json, "samples");
	for (struct sample_column column = { writer, tables }; column.kind < ARRAY_SIZE(names);
	     column.kind++) {
		if (column.kind == SAMPLE_WEIGHTS && !writer->weighs_period) {
			json_null(json, names[column.kind]);
			continue;
		}
		json_begin_array(json, names[column.kind]);
		TRY(sample_log_each(&thread->samples, &writer->spool, put_sample_cell, &column));
		json_end_array(json);
	}
	json_string(json, "weightType", "samples");
	json_uint(json, "length", thread->samples.count);
	json_end_object(json);
	return NULL;
}

static struct pp_error *put_marker_data(struct writer *writer, const struct stack_span *span,
					struct firefox_tables *tables)
{
	struct json *json = &writer->json;
	uint32_t stack;

	json_begin_object(json, NULL);
	json_string(json, "type", MARKER_TYPE);
	json_safe_string(json, "name", span->name);
	json_safe_string(json, "detail", span->detail ?: "");
	if (span->path != NO_INDEX) {
		TRY(firefox_tables_add(tables, span->path, &stack));
		json_begin_object(json, "cause");
		put_time(writer, "time", span->begin);
		json_uint(json, "stack", stack);
		json_end_object(json);
	}
	json_end_object(json);
	return NULL;
}

static struct pp_error *put_markers(struct writer *writer, const struct thread *thread,
				    struct firefox_tables *tables)
{
	enum {
		DATA,
		NAME,
		START,
		END,
		PHASE,
		CATEGORY,
		COLUMN_COUNT
	};
	static const char *const columns[] = { "data",	  "name",  "startTime",
					       "endTime", "phase", "category" };
	struct json *json = &writer->json;

	json_begin_object(json, "markers");
	for (size_t column = 0; column < COLUMN_COUNT; column++) {
		json_begin_array(json, columns[column]);
		vector_for_each(index, &thread->spans) {
			const struct stack_span *span = &writer->set->spans.items[*index];
			uint32_t number = column == PHASE ? PHASE_INTERVAL : CODE_UNKNOWN;

			if (column == NAME)
				TRY(string_numbering_add(&writer->shared.strings, span->kind,
							 &number));
			if (column == DATA)
				TRY(put_marker_data(writer, span, tables));
			else if (column == START || column == END)
				put_time(writer, NULL, column == START ? span->begin : span->end);
			else
				json_uint(json, NULL, number);
			TRY(output_drain(writer->output));
		}
		json_end_array(json);
	}
	json_uint(json, "length", thread->spans.count);
	json_end_object(json);
	return NULL;
}

static uint64_t first_time_of(const struct stack_set *set, const struct thread *thread)
{
	uint64_t sampled = thread->samples.count ? thread->samples.first_time : UINT64_MAX;

	return thread->spans.count ? MIN(sampled, set->spans.items[thread->spans.items[0]].begin) :
				     sampled;
}

static struct pp_error *put_thread(struct writer *writer, const struct thread *thread)
{
	cleanup(firefox_tables_deinit) struct firefox_tables tables = { &writer->shared };
	struct json *json = &writer->json;

	json_begin_object(json, NULL);
	TRY(put_identity(writer, thread));
	json_string(json, "processType", "default");
	json_uint(json, "processStartupTime", 0);
	json_null(json, "processShutdownTime");
	put_time(writer, "registerTime", first_time_of(writer->set, thread));
	json_null(json, "unregisterTime");
	put_empty_array(json, "pausedRanges");
	TRY(put_markers(writer, thread, &tables));
	TRY(put_samples(writer, thread, &tables));
	TRY(firefox_tables_put(&tables, json));
	json_end_object(json);
	return NULL;
}

static void put_shared(const struct firefox_shared *shared, struct json *json)
{
	json_begin_object(json, "shared");
	json_begin_array(json, "stringArray");
	vector_for_each(text, &shared->strings.texts)
		json_string(json, NULL, *text);
	json_end_array(json);
	json_begin_object(json, "sources");
	json_begin_array(json, "uuid");
	for (size_t i = 0; i < shared->sources.keys.count; i++)
		json_null(json, NULL);
	json_end_array(json);
	json_begin_array(json, "filename");
	vector_for_each(name, &shared->sources.keys)
		json_uint(json, NULL, *name);
	json_end_array(json);
	json_uint(json, "length", shared->sources.keys.count);
	json_end_object(json);
	json_end_object(json);
}

static struct pp_error *put_profile(struct writer *writer)
{
	struct json *json = &writer->json;

	writer->spool.temp_dir = writer->set->spool.temp_dir;
	TRY(stack_set_each_sample(writer->set, add_sample, writer));
	for (size_t i = 0; i < writer->set->spans.count; i++)
		TRY(add_span(writer, (uint32_t)i));
	vector_sort(&writer->threads, compare_threads);
	vector_for_each(thread, &writer->threads) {
		if (thread->task->pid == thread->task->tid)
			TRY(hash_table_put(&writer->main_tasks, (uint32_t)thread->task->pid,
					   (void *)thread->task));
	}
	json_begin_object(json, NULL);
	put_meta(writer);
	put_libraries(writer->set, json);
	json_begin_array(json, "threads");
	vector_for_each(thread, &writer->threads)
		TRY(put_thread(writer, thread));
	json_end_array(json);
	put_shared(&writer->shared, json);
	json_end_object(json);
	return output_drain(writer->output);
}

struct pp_error *firefox_write(const struct stack_set *set, bool weighs_period,
			       struct output *output)
{
	struct writer writer = { set, output, weighs_period, { .out = &output->text }, { set } };
	struct pp_error *error = put_profile(&writer);

	vector_for_each(thread, &writer.threads) {
		sample_log_deinit(&thread->samples);
		vector_deinit(&thread->spans);
	}
	spool_deinit(&writer.spool);
	hash_table_deinit(&writer.main_tasks);
	vector_deinit(&writer.first_threads);
	vector_deinit(&writer.threads);
	numbering_deinit(&writer.tasks);
	numbering_deinit(&writer.thread_numbers);
	numbering_deinit(&writer.shared.sources);
	string_numbering_deinit(&writer.shared.strings);
	return error;
}
