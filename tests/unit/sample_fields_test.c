/* Every field of a sample and of an attribute, read back in both byte orders. */
#include "formats/perf/capture.h"
#include "tests/support/capture_builder.h"
#include "tests/support/unit.h"

static const char every_field[] =
	"event type=4 config=0x1c2 freq=99 precise=2 flags=exclude_user,inherit ids=11,12 "
	"read=id,enabled branch_type=0xa0008 regs_user=0x5 regs_intr=0x1 stack_size=16 max_stack=9 "
	"sample=ip,tid,time,addr,read,callchain,id,cpu,period,stream_id,raw,branch_stack,regs_user,"
	"stack_user,weight,data_src,identifier,transaction,regs_intr,phys_addr,aux,cgroup,"
	"data_page_size,code_page_size\n"
	"sample pid=3 tid=4 time=5 addr=6 id=12 cpu=7 period=8 read=900,1,12 chain=kernel,0x1234 "
	"raw=a1a2a3a4 branches=0x10,0x20,0x3002a1 regs=21,22 stack_words=31,32 stack_used=8 weight=41 "
	"data_src=42 transaction=43 intr_regs=44 phys_addr=45 cgroup=46 data_page_size=47 "
	"code_page_size=48 aux_words=49";

static const char *const forms[] = { "endian=little", "endian=big", "endian=big layout=pipe",
				     "attr_size=112", "endian=big attr_size=256" };

static struct capture *open_built(const char *form)
{
	struct capture_builder *builder = capture_builder_create(form);
	struct capture_files files = { 0 };
	struct capture *capture;
	struct blob contents;

	capture_builder_add(builder, "%s", every_field);
	contents = capture_builder_finish(builder);
	capture_builder_destroy(builder);
	assert_ok(capture_files_add(&files, "data", &contents));
	assert_ok(
		capture_open("built", &files, &(struct capture_options){ .threads = 1 }, &capture));
	return capture;
}

static struct record only_sample(const struct capture *capture)
{
	struct bytes rest = vector_last(&capture->chunks)->records;
	struct record record = { 0 };

	while (record_frame(rest, capture->big_endian, &record) && record.type != RECORD_SAMPLE)
		rest = bytes_from(rest, RECORD_HEADER_SIZE + record.body.size);
	assert_int_equal(record.type, RECORD_SAMPLE);
	return record;
}

static void check_rare_fields(const struct perf_sample *sample)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample);
	struct branch_entry branch;
	uint64_t id, count;

	assert_true(sample_counter(sample, 0, &id, &count) && id == 12 && count == 900);
	assert_int_equal(rare->raw.size, 4);
	assert_memory_equal(rare->raw.data, "\xa1\xa2\xa3\xa4", 4);
	assert_true(sample_branch(sample, 0, &branch) && branch.from == 0x10 && branch.to == 0x20);
	assert_true(branch.mispredicted && !branch.predicted);
	assert_int_equal(branch.cycles, 42);
	assert_int_equal(branch.type, 3);
	assert_false(sample_branch(sample, 1, &branch));
	assert_int_equal(load_u64(rare->user_regs.values + 8, sample->big_endian), 22);
	assert_int_equal(rare->user_stack.size, 8);
	assert_int_equal(load_u64(rare->user_stack.data, sample->big_endian), 31);
	assert_true(rare->weight == 41 && rare->data_source == 42 && rare->transaction == 43);
	assert_int_equal(load_u64(rare->intr_regs.values, sample->big_endian), 44);
	assert_true(rare->phys_addr == 45 && rare->cgroup == 46);
	assert_true(rare->data_page_size == 47 && rare->code_page_size == 48);
}

TEST(every_sample_field_is_read_back)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct capture *capture = open_built(forms[i]);
		struct record record = only_sample(capture);
		struct perf_sample sample;
		size_t unread;

		assert_true(sample_decode(capture->events.all.items[0], &record, &sample, &unread));
		assert_int_equal(unread, 0);
		assert_true(sample.ip == 0x1234 && sample.pid == 3 && sample.tid == 4);
		assert_true(sample.time == 5 && sample.addr == 6 && sample.id == 12);
		assert_true(sample.cpu == 7 && sample.period == 8 && sample.chain.size == 16);
		check_rare_fields(&sample);
		capture_close(capture);
	}
}

TEST(sample_that_is_short_by_any_amount_is_refused)
{
	struct capture *capture = open_built("");
	struct record record = only_sample(capture);
	struct perf_sample sample;

	while (record.body.size--)
		assert_false(sample_decode(capture->events.all.items[0], &record, &sample, NULL));
	capture_close(capture);
}

TEST(attribute_bit_fields_follow_the_recorders_byte_order)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct capture *capture = open_built(forms[i]);
		const struct perf_attr *attr = &capture->events.all.items[0]->attr;

		assert_true(attr->type == 4 && attr->config == 0x1c2 && attr->period == 99);
		assert_true(attr_has(attr, ATTR_FREQ) && attr_has(attr, ATTR_EXCLUDE_USER));
		assert_false(attr_has(attr, ATTR_EXCLUDE_KERNEL));
		assert_int_equal(attr_precise_ip(attr), 2);
		assert_int_equal(attr->max_stack, 9);
		capture_close(capture);
	}
}

TEST(build_id_entry_is_read_with_and_without_a_pid)
{
	static const char entry[] = "PID_abcdefghijklmnopqrst\0\0\0\0/bin/ls";

	for (size_t skipped = 0; skipped <= 4; skipped += 4) {
		struct record record = { .body = { (const uint8_t *)entry + skipped,
						   sizeof(entry) - skipped } };
		struct build_id_body read;

		assert_true(decode_build_id(&record, &read));
		assert_string_equal(read.path, "/bin/ls");
		assert_memory_equal(read.build_id.bytes, "abcdefghijklmnopqrst", 20);
	}
}

RUN_TESTS(cmocka_unit_test(build_id_entry_is_read_with_and_without_a_pid),
	  cmocka_unit_test(every_sample_field_is_read_back),
	  cmocka_unit_test(sample_that_is_short_by_any_amount_is_refused),
	  cmocka_unit_test(attribute_bit_fields_follow_the_recorders_byte_order))
