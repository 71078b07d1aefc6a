/* Whatever shortcuts a profile takes, each key's lines hold what its samples add up to, one by one.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/report/report.h"
#include "tests/support/capture_builder.h"
#include "tests/support/unit.h"

static struct warnings warnings = WARNINGS_INIT;
static struct analysis *analysis;
static char path[4096];

/* Every key must find two values here. Tasks and addresses repeat, while the rest changes. */
static int open_capture(void **state)
{
	static const struct inputs inputs = { .threads = 2 };
	struct capture_builder *builder = capture_builder_create("");

	(void)state;
	capture_builder_add(builder,
			    "event name=ticks branch_type=8 "
			    "sample=ip,tid,time,addr,cpu,period,branch_stack,cgroup\n"
			    "cgroup time=0 cgroup=1 path=/a\ncgroup time=0 cgroup=2 path=/b");
	for (int tid = 10; tid < 16; tid++)
		capture_builder_add(builder,
				    "comm time=0 pid=%d tid=%d name=%s\n"
				    "mmap2 time=0 pid=%d start=0x1000 len=0x1000 path=/one\n"
				    "mmap2 time=0 pid=%d start=0x2000 len=0x1000 path=/two",
				    tid & ~1, tid, tid < 14 ? "red" : "blue", tid & ~1, tid & ~1);
	for (int i = 0; i < 900; i++)
		capture_builder_add(builder,
				    "sample mode=user pid=%d tid=%d ip=%d cpu=%d period=%d addr=%d "
				    "branches=%d,%d,%d cgroup=%d",
				    (10 + i % 6) & ~1, 10 + i % 6, 0x1000 + i % 5 * 0x500, i % 7,
				    1 + i, i % 11, 0x1000 + i % 4 * 0x600, 0x1000 + i % 3 * 0x900,
				    i % 47, 1 + i % 2);
	snprintf(path, sizeof(path), "%s/XXXXXX", getenv("TMPDIR") ?: "/tmp");
	close(mkstemp(path));
	capture_builder_write(builder, path);
	capture_builder_destroy(builder);
	assert_ok(analysis_open(path, &inputs, &warnings, &analysis));
	return 0;
}

static int close_capture(void **state)
{
	(void)state;
	analysis_close(analysis);
	warnings_deinit(&warnings);
	return unlink(path);
}

static const struct frame_scope *scope_at(const struct report *report, const struct sample *sample,
					  uint64_t addr)
{
	const struct frame *frame;

	assert_ok(resolve_code_address(sample, addr, &frame));
	return &report->scopes.by_frame[frame->id].own;
}

/* Takes the sample off the one line that has its value. */
static struct pp_error *subtract(void *context, void *worker, const struct sample *sample)
{
	const struct report *report = context;
	const struct sort_key *key = report->options.keys[0];
	auto_buffer struct buffer text = { 0 };
	struct key_value value = { 0 };
	struct branch_entry taken;
	size_t matches = 0;

	(void)worker;
	assert_true(sample_branch(sample->raw, 0, &taken));
	if (key->of_sample) {
		TRY(key->of_sample(key, sample, &value, &text));
		value.text = buffer_string(&text);
	} else {
		const struct branch_row branch = { .cycles = taken.cycles,
						   .mispredicted = taken.mispredicted,
						   .predicted = taken.predicted,
						   .in_transaction = taken.in_transaction,
						   .aborted = taken.aborted };
		uint64_t addr = key_needs_branches(key) ? taken.from : sample->ip;

		value = key_value_of(
			key, &(struct subject){ sample->task, NULL, scope_at(report, sample, addr),
						key_needs_branches(key) ?
							scope_at(report, sample, taken.to) :
							NULL,
						&branch });
	}
	vector_for_each(entry, &report->tables.items->entries) {
		if (key_value_compare(key, value, key_value_of(key, &(*entry)->subject)))
			continue;
		(*entry)->self->samples--;
		(*entry)->self->period -= key_needs_branches(key) ? 1 : sample->period;
		matches++;
	}
	assert_int_equal(matches, 1);
	return NULL;
}

static void check_sums(const struct sort_key *key)
{
	const struct report_options options = { { key },
						1,
						.of_branches = key_needs_branches(key) };
	const struct profile_options summing = report_profile_options(&options);
	auto_profile struct profile *profile = NULL;
	auto_report struct report *report = NULL;

	assert_ok(profile_build(analysis, &summing, &profile));
	assert_ok(report_build(profile, &options, &report));
	assert_ok(walk_in_time_order(analysis, &(struct walk){ .context = report }, subtract));
	if (report->tables.items->entries.count < 2 && !key->of_source)
		fail_msg("%s has one value: make the capture vary it", key->name);
	vector_for_each(entry, &report->tables.items->entries) {
		if ((*entry)->self->samples || (*entry)->self->period)
			fail_msg("%s is summed wrongly", key->name);
	}
}

TEST(every_key_sums_as_its_samples_do)
{
	const struct sort_key *key;

	for (size_t i = 0; sort_key_name(i); i++) {
		assert_ok(sort_key_find(sort_key_name(i), &key));
		assert_string_equal(key->name, sort_key_name(i));
		assert_int_equal(!!key->of_comm + !!key->of_thread + !!key->of_code +
					 !!key->of_source + !!key->of_branch + !!key->of_sample,
				 1);
		check_sums(key);
	}
}

/* Of the data address, 0 to 10: absent for 0, and otherwise its parity or its distance from 8. */
static struct pp_error *read_address(const struct sort_key *key, const struct sample *sample,
				     struct key_value *out, struct buffer *text)
{
	if (!sample->raw->addr)
		out->is_absent = true;
	else if (key->format == &key_as_text)
		buffer_puts(text, sample->raw->addr % 2 ? "odd" : "even");
	else
		out->number = sample->raw->addr - 8;
	return NULL;
}

static const struct sort_key parity = { "parity", "", &key_as_text, .of_sample = read_address };
static const struct sort_key distance = { "far", "", &key_as_signed, .of_sample = read_address };

TEST(keys_made_at_run_time_give_texts_and_numbers)
{
	const struct report_options options = { { &parity }, 1 };
	struct profile_options summing = report_profile_options(&options);
	auto_profile struct profile *profile = NULL;
	auto_report struct report *report = NULL;
	auto_buffer struct buffer lines = { 0 };

	check_sums(&parity);
	check_sums(&distance);
	assert_ok(profile_build(analysis, &summing, &profile));
	assert_ok(report_build(profile, &options, &report));
	vector_for_each(entry, &report->tables.items->entries) {
		key_put_text(&lines, &parity, &(*entry)->subject);
		buffer_printf(&lines, " %" PRIu64 ";", (*entry)->self->samples);
	}
	/* The addresses 9 and 10 come 81 times, and the others 82 times. */
	assert_string_equal(buffer_string(&lines), "even 409;odd 409;N/A 82;");
}

RUN_TESTS(cmocka_unit_test_setup_teardown(every_key_sums_as_its_samples_do, open_capture,
					  close_capture),
	  cmocka_unit_test_setup_teardown(keys_made_at_run_time_give_texts_and_numbers,
					  open_capture, close_capture))
