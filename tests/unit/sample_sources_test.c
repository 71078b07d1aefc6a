/*
 * Samples that no perf.data holds: those of another format, and those that a stage derives. The
 * format is "waits", a byte order and a count. Two tasks each sleep that many times, 7 for 30 ns
 * and 8 for 50 ns. Each CPU's events are written apart, so the file is far from time order.
 */
#include "analyzer/profile/profile.h"
#include "analyzer/walk/stage.h"
#include "formats/perf/capture_writer.h"
#include "formats/perf/chain.h"
#include "tests/support/unit.h"

#define FIRST_TID 7
#define SLEEPS_IN 0xffff0000 /* plus the task's id */
#define MANY 20000 /* enough for many chunks and batches */

enum {
	SLEEP,
	WAKE,
	BLOCKED
};

static bool is_waits_file(struct bytes contents)
{
	return bytes_start_with(contents, "waits ", 6);
}

static void put_task(struct capture_writer *writer, int32_t tid, unsigned long count)
{
	struct perf_event **events = writer->capture->events.all.items;
	struct perf_sample sample = { events[SLEEP], MISC_COMM_EXEC, .pid = tid, .tid = tid };
	bool big_endian = writer->capture->big_endian;
	auto_buffer struct buffer chain = { 0 };
	uint8_t name[12] = { [8] = 't', (uint8_t)('0' + tid) };

	store_uint(name, 4, big_endian, (uint32_t)tid);
	store_uint(name + 4, 4, big_endian, (uint32_t)tid);
	assert_ok(capture_writer_put_record(writer, RECORD_COMM, (struct bytes){ name, 12 },
					    &sample));
	sample.misc = MODE_KERNEL;
	sample.period = 1;
	sample.cpu = (uint32_t)(tid - FIRST_TID);
	sample.ip = SLEEPS_IN + (uint64_t)tid;
	chain_put(&chain, big_endian, sample.ip);
	chain_put(&chain, big_endian, SLEEPS_IN);
	sample.chain = buffer_bytes(&chain);
	sample.rare.raw = (struct bytes){ name + 8, 3 };
	for (unsigned long i = 0; i < count; i++) {
		sample.event = events[SLEEP];
		sample.time = 100 * (i + 1) + sample.cpu;
		assert_ok(capture_writer_put_sample(writer, &sample));
		sample.event = events[WAKE];
		sample.time += sample.cpu ? 50 : 30;
		assert_ok(capture_writer_put_sample(writer, &sample));
	}
}

static struct pp_error *read_waits(struct capture *capture, const struct blob *file,
				   const struct capture_options *options)
{
	cleanup(capture_writer_deinit) struct capture_writer writer = { capture, options };
	const struct perf_attr with_stack = { .sample_type = SAMPLE_CALLCHAIN | SAMPLE_RAW };
	const char *text = (const char *)file->bytes.data;
	struct perf_sample huge = { .chain.size = 1 << 16 };
	const struct perf_event *wake;

	capture->big_endian = text[6] == 'b';
	TRY(capture_writer_add_event(&writer, with_stack, "sleep", &huge.event));
	TRY(capture_writer_add_event(&writer, (struct perf_attr){ 0 }, "wake", &wake));
	assert_error(capture_writer_put_sample(&writer, &huge), PP_ELIMIT, "no kernel writes");
	for (int32_t tid = FIRST_TID; tid < FIRST_TID + 2; tid++)
		put_task(&writer, tid, strtoul(text + 7, NULL, 10));
	return capture_writer_finish(&writer);
}

struct opened {
	struct inputs inputs;
	struct warnings warnings;
	struct analysis *analysis;
	struct stage stage;
	const struct perf_event *blocked;
	unsigned int finishes;
	struct buffer text;
};

static struct pp_error *pair_waits(void *context, void *state, const struct timed_record *record,
				   struct stage_output *out)
{
	struct kept_record *sleep = (struct kept_record *)state + record->raw.cpu;
	uint64_t began = sleep->copy.raw.time;

	if (record->raw.event->index == SLEEP)
		return kept_record_set(sleep, record);
	stage_drop(out);
	sleep->copy.raw.time = record->raw.time;
	return stage_put(out, &sleep->copy, ((struct opened *)context)->blocked,
			 record->raw.time - began,
			 (struct bytes){ (uint8_t *)&began, sizeof(began) });
}

/* One more sample, to show that what is put at the end arrives. */
static struct pp_error *finish_waits(void *context, void *state, struct stage_output *out)
{
	struct opened *opened = context;

	opened->finishes++;
	return stage_put(out, &((struct kept_record *)state)[1].copy, opened->blocked, 1,
			 (struct bytes){ 0 });
}

static void free_waits(void *state)
{
	for (size_t cpu = 0; cpu < 2; cpu++)
		buffer_deinit(&((struct kept_record *)state)[cpu].body);
}

static void open_waits(struct opened *opened, char order, int count, unsigned int threads)
{
	static const struct capture_format waits = { is_waits_file, read_waits, "sleep less",
						     "sleep more" };
	static const struct capture_format *const formats[] = { &perf_data_format, &waits, NULL };
	cleanup(capture_files_deinit) struct capture_files files = { 0 };
	auto_buffer struct buffer text = { 0 };
	struct blob contents;

	*opened = (struct opened){ { .capture_formats = formats, .threads = threads },
				   WARNINGS_INIT };
	buffer_printf(&text, "waits %c %d\n", order, count);
	assert_ok(blob_from_buffer(&text, &contents));
	assert_ok(capture_files_add(&files, "data", &contents));
	assert_ok(analysis_open_files("waits", &files, &opened->inputs, &opened->warnings,
				      &opened->analysis));
}

static void add_stage(struct opened *opened)
{
	opened->stage = (struct stage){
		opened, 2 * sizeof(struct kept_record), 0, pair_waits, finish_waits, free_waits
	};
	assert_ok(event_list_derive(&opened->analysis->capture->events,
				    &(struct perf_attr){ .sample_type = SAMPLE_CALLCHAIN },
				    "blocked", &opened->blocked));
	assert_ok(vector_push(&opened->analysis->stages, &opened->stage));
}

static void close_waits(struct opened *opened)
{
	analysis_close(opened->analysis);
	warnings_deinit(&opened->warnings);
	buffer_deinit(&opened->text);
}

static struct pp_error *print_wait(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	const char *raw = (const char *)sample_rare_fields(sample->raw)->raw.data;

	(void)context, (void)worker;
	buffer_printf(out, "%d %s %s %d, depth %zu at %x, raw %s", (int)sample->raw->time,
		      sample->task->comm, sample->event->name, (int)sample->period,
		      sample->parts[0]->depth, (unsigned int)sample->parts[0]->frames[0]->addr,
		      raw ?: "none");
	if (sample->detail.size)
		buffer_printf(out, ", since %d", (int)*(const uint64_t *)sample->detail.data);
	buffer_putc(out, '\n');
	return NULL;
}

static struct pp_error *collect_waits(void *text, struct bytes more)
{
	buffer_put(text, more.data, more.size);
	return NULL;
}

static const char *print_waits(struct opened *opened, const struct filter *filter)
{
	opened->text.size = 0;
	assert_ok(walk_printing(
		opened->analysis, &(struct walk){ filter, true, &opened->text },
		&(struct walk_printer){ .print_sample = print_wait, .emit = collect_waits }));
	return buffer_string(&opened->text);
}

TEST(another_format_and_a_stage_give_ordinary_samples)
{
	for (const char *order = "lb"; *order; order++) {
		struct opened opened;

		open_waits(&opened, *order, 1, 1);
		assert_string_equal(print_waits(&opened, NULL),
				    "100 t7 sleep 1, depth 2 at ffff0007, raw t7\n"
				    "101 t8 sleep 1, depth 2 at ffff0008, raw t8\n"
				    "130 t7 wake 1, depth 1 at ffff0007, raw none\n"
				    "151 t8 wake 1, depth 1 at ffff0008, raw none\n");
		add_stage(&opened);
		assert_string_equal(print_waits(&opened, NULL),
				    "100 t7 sleep 1, depth 2 at ffff0007, raw t7\n"
				    "101 t8 sleep 1, depth 2 at ffff0008, raw t8\n"
				    "130 t7 blocked 30, depth 2 at ffff0007, raw t7, since 100\n"
				    "151 t8 blocked 50, depth 2 at ffff0008, raw t8, since 101\n"
				    "151 t8 blocked 1, depth 2 at ffff0008, raw t8\n");
		close_waits(&opened);
	}
}

TEST(derived_samples_are_filtered_and_summed_alike_on_any_number_of_threads)
{
	const char *name = "blocked";
	const struct filter_options only_blocked = { .events = { &name, 1 } };
	auto_free char *on_one_thread = NULL;

	for (unsigned int threads = 1; threads <= 4; threads += 3) {
		auto_filter struct filter filter = { 0 };
		struct profile *profile;
		struct opened opened;

		open_waits(&opened, 'b', MANY, threads);
		assert_true(opened.analysis->capture->chunks.count >= 4);
		add_stage(&opened);
		assert_ok(filter_init(&filter, &only_blocked, opened.analysis->capture));
		assert_ok(profile_build(
			opened.analysis,
			&(struct profile_options){ .filter = &filter, .by_stack = true },
			&profile));
		assert_int_equal(opened.finishes, 1);
		assert_int_equal(profile->rows.count, 2);
		assert_int_equal(profile->events[SLEEP].all.samples, 0);
		assert_int_equal(profile->events[BLOCKED].all.samples, 2 * MANY + 1);
		vector_for_each(row, &profile->rows) {
			assert_int_equal(row->depth, 2);
			assert_int_equal(row->weight.period, row->leaf->addr == SLEEPS_IN + 7 ?
								     30 * MANY :
								     50 * MANY + 1);
		}
		profile_destroy(profile);
		on_one_thread = on_one_thread ?: strdup(print_waits(&opened, &filter));
		assert_true(text_equal(print_waits(&opened, &filter), on_one_thread));
		close_waits(&opened);
	}
}

RUN_TESTS(cmocka_unit_test(another_format_and_a_stage_give_ordinary_samples),
	  cmocka_unit_test(derived_samples_are_filtered_and_summed_alike_on_any_number_of_threads))
