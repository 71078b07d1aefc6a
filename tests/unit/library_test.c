/* The public library, against the addresses that objdump gave for the s390x machine. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/library/postperf.h"
#include "tests/support/capture_builder.h"
#include "tests/support/unit.h"

#define MACHINE "testdata/machines/s390x/"

static struct postperf_session *session;
static struct postperf_capture *capture;
static struct buffer seen;

static uint64_t address_of(const char *name)
{
	struct capture_builder *builder = capture_builder_create("");
	uint64_t address;

	capture_builder_add_file(builder, MACHINE "addresses.txt");
	address = capture_builder_value(builder, name);
	capture_builder_destroy(builder);
	return address;
}

static void close_machine(void)
{
	postperf_capture_close(take(capture));
	postperf_session_destroy(take(session));
	buffer_deinit(&seen);
}

static void open_machine(const char *root)
{
	close_machine();
	assert_null(postperf_session_create(&session));
	if (root)
		assert_null(postperf_session_set(session, "symfs", root));
	assert_null(postperf_capture_open(session, MACHINE "perf.data", &capture));
}

/* Consumes @builder. */
static void open_built(struct capture_builder *builder)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/XXXXXX", getenv("TMPDIR") ?: "/tmp");
	close(mkstemp(path));
	capture_builder_write(builder, path);
	capture_builder_destroy(builder);
	close_machine();
	assert_null(postperf_session_create(&session));
	assert_null(postperf_session_set(session, "symfs", MACHINE "root"));
	assert_null(postperf_capture_open(session, path, &capture));
	unlink(path);
}

static void expect_failure(struct postperf_error *error, enum postperf_error_code code,
			   const char *text)
{
	assert_non_null(error);
	assert_int_equal(postperf_error_code(error), code);
	assert_contains(postperf_error_message(error), text);
	postperf_error_free(error);
}

static int count_down(void *left, const struct postperf_sample *sample)
{
	seen.size = 0;
	buffer_printf(&seen, "%s %s %d %d %" PRIu64 " %" PRIu64, sample->event, sample->comm,
		      sample->pid, sample->cpu, sample->time, sample->period);
	for (size_t i = 0; i < sample->depth; i++)
		buffer_printf(&seen, " %s%s", sample->frames[i]->in_kernel ? "k:" : "",
			      sample->frames[i]->symbol ?: "?");
	return --*(int *)left == 0;
}

TEST(walk_gives_samples_in_order_until_it_is_stopped)
{
	int left = 75;

	open_machine(MACHINE "root");
	assert_null(postperf_capture_walk(capture, count_down, &left));
	assert_string_equal(buffer_string(&seen),
			    "cpu-clock reader 100 0 1000075000 1000000 k:spin_lock k:vfs_read "
			    "k:sys_read read_block main _start");
	left = 1000;
	assert_null(postperf_capture_walk(capture, count_down, &left));
	assert_int_equal(left, 900);
	assert_null(postperf_session_warning(session, 0));
}

static int samples_walked(void)
{
	int left = 1000;

	assert_null(postperf_capture_walk(capture, count_down, &left));
	return 1000 - left;
}

TEST(filters_are_replaced_and_removed_and_a_wrong_one_changes_nothing)
{
	open_machine(MACHINE "root");
	assert_null(postperf_capture_set(capture, "comms", "reader,other"));
	assert_int_equal(samples_walked(), 85);
	assert_null(postperf_capture_set(capture, "symbols", "hash_round"));
	assert_int_equal(samples_walked(), 42);
	assert_null(postperf_capture_set(capture, "symbols", NULL));
	assert_null(postperf_capture_set(capture, "comms", "swapper"));
	expect_failure(postperf_capture_set(capture, "cpu", "x"), POSTPERF_BAD_REQUEST, "cpu");
	expect_failure(postperf_capture_set(capture, "cgroup", "/a"), POSTPERF_BAD_REQUEST,
		       "--all-cgroups");
	expect_failure(postperf_capture_set(capture, "hue", "1"), POSTPERF_BAD_REQUEST, "hue");
	assert_int_equal(samples_walked(), 15);
}

static int put_access(void *out, const struct postperf_sample *sample)
{
	const struct postperf_frame *leaf = sample->frames[0];
	const struct postperf_branch *branch = sample->branches[0];

	buffer_printf(out, "%" PRIu64 " %#" PRIx64 " %s+%" PRIu64 " %zu %s>%s %u %d %s",
		      sample->weight, sample->data_source, sample->data_symbol, sample->data_offset,
		      sample->branch_count, branch->from->symbol, branch->to->symbol,
		      branch->cycles, branch->is_predicted, branch->type);
	for (size_t i = 0; i < leaf->source_count; i++)
		buffer_printf(out, " %s@%s:%u%s", leaf->sources[i]->function,
			      leaf->sources[i]->file, leaf->sources[i]->line,
			      leaf->sources[i]->is_inlined ? "(inlined)" : "");
	buffer_putc(out, '\n');
	return 0;
}

/* nm puts "files" at 0x100410, and the lines are llvm-symbolizer's. */
TEST(a_sample_has_its_access_its_branches_and_its_sources)
{
	struct capture_builder *builder = capture_builder_create("");

	capture_builder_add(
		builder,
		"include " MACHINE "header.txt\n"
		"event sample=ip,tid,time,addr,branch_stack,weight,data_src branch_type=8\n"
		"include " MACHINE "maps.txt\n"
		"sample pid=100 mode=kernel ip=hash_round.i2 addr=0x100418 weight=42 "
		"data_src=0x68100142 branches=hash_update.i2,hash_round,0x400052");
	open_built(builder);
	assert_null(postperf_capture_walk(capture, put_access, &seen));
	assert_null(postperf_capture_set(capture, "sources", "yes"));
	assert_null(postperf_capture_walk(capture, put_access, &seen));
	assert_string_equal(buffer_string(&seen),
			    "42 0x68100142 files+8 1 hash_update>hash_round 5 1 CALL\n"
			    "42 0x68100142 files+8 1 hash_update>hash_round 5 1 CALL "
			    "rotate@/src/demo_hash.c:6(inlined) hash_round@/src/demo_hash.c:12\n");
}

TEST(addresses_are_named_in_the_kernel_and_in_a_process)
{
	const struct postperf_frame *frame;

	open_machine(MACHINE "root");
	assert_null(postperf_capture_name(capture, POSTPERF_KERNEL, address_of("hash_update+6"),
					  POSTPERF_LATEST, &frame));
	assert_string_equal(frame->symbol, "hash_update");
	assert_string_equal(frame->object, "[demo_hash]");
	assert_int_equal(frame->offset, 6);
	assert_null(postperf_capture_name(capture, 100, address_of("main"), 1000000000, &frame));
	assert_string_equal(frame->symbol, "main");
	assert_null(postperf_capture_name(capture, 101, address_of("main"), 1000000000, &frame));
	assert_int_equal(frame->naming, POSTPERF_UNMAPPED);
	assert_null(postperf_capture_name(capture, POSTPERF_KERNEL, 0xffff888000001234, 0, &frame));
	assert_int_equal(frame->naming, POSTPERF_UNMAPPED);
}

TEST(missing_images_are_a_reason_and_a_warning)
{
	const struct postperf_frame *frame;
	int left = 1000;

	open_machine(NULL);
	assert_null(
		postperf_capture_name(capture, POSTPERF_KERNEL, address_of("panic"), 0, &frame));
	assert_int_equal(frame->naming, POSTPERF_NO_IMAGE);
	assert_null(frame->symbol);
	assert_null(postperf_capture_walk(capture, count_down, &left));
	assert_contains(postperf_session_warning(session, 0), "unnamed frames");
	assert_null(postperf_session_warning(session, 99));
}

static int put_map(void *out, const struct postperf_map *map)
{
	buffer_printf(out, "%s %d %zu %#" PRIx64 "\n", map->name, map->has_image,
		      strlen(map->build_id), map->start & ~UINT64_C(0xfff));
	return 0;
}

TEST(maps_are_the_kernel_and_then_its_modules)
{
	open_machine(MACHINE "root");
	assert_null(postperf_capture_maps(capture, put_map, &seen));
	assert_string_equal(buffer_string(&seen), "kernel 1 40 0x100000\n"
						  "demo_fs 1 40 0x3ff80010000\n"
						  "demo_hash 1 40 0x3ff80020000\n");
}

static int put_instruction(void *out, const struct postperf_instruction *instruction)
{
	if (instruction->samples)
		buffer_printf(out, "%" PRIu64 " at %d;", instruction->samples,
			      instruction->address == address_of("demo_fs_read.i4"));
	if (instruction->target && strcmp(instruction->target, instruction->symbol))
		buffer_printf(out, "%s %s;", instruction->mnemonic, instruction->target);
	return 0;
}

TEST(listing_has_samples_and_relocated_calls)
{
	open_machine(MACHINE "root");
	assert_null(postperf_capture_annotate(capture, "demo_fs_read", put_instruction, &seen));
	assert_string_equal(buffer_string(&seen), "3 at 1;brasl copy_bytes;brasl verify_block;");
	expect_failure(postperf_capture_annotate(capture, "demo_fs_raed", put_instruction, &seen),
		       POSTPERF_NOT_FOUND, "demo_fs_read");
}

static int put_definition(void *out, const char *definition)
{
	buffer_puts(out, definition);
	return 0;
}

TEST(probe_gives_a_definition_with_its_arguments)
{
	open_machine(MACHINE "root");
	assert_null(postperf_probe(session, "sys_read fd", put_definition, &seen));
	assert_contains(buffer_string(&seen), "p:probe/sys_read sys_read+0 fd=%r2:");
	expect_failure(postperf_probe(session, "absent", put_definition, &seen), POSTPERF_NOT_FOUND,
		       "absent");
}

TEST(mistakes_are_errors_with_a_code)
{
	close_machine();
	assert_null(postperf_session_create(&session));
	expect_failure(postperf_session_set(session, "colour", "x"), POSTPERF_BAD_REQUEST,
		       "colour");
	expect_failure(postperf_session_set(session, "symfs", NULL), POSTPERF_BAD_REQUEST, "value");
	expect_failure(postperf_session_set(session, "jobs", "many"), POSTPERF_BAD_REQUEST, "many");
	expect_failure(postperf_capture_open(session, "LICENSE", &capture), POSTPERF_BAD_INPUT,
		       "LICENSE");
	expect_failure(postperf_session_set(session, "jobs", "1"), POSTPERF_BAD_REQUEST, "in use");
	close_machine();
}

static int list_fields(void *context, const struct postperf_sample *sample)
{
	const struct postperf_field *const *fields = sample->fields;

	(void)context;
	assert_int_equal(sample->field_count, 3);
	assert_int_equal(fields[0]->type, POSTPERF_FIELD_SIGNED);
	assert_int_equal(fields[2]->type, POSTPERF_FIELD_UNSIGNED_ARRAY);
	buffer_printf(&seen, "%s: %s=%" PRId64 " %s=%s %zu %" PRIu64, sample->trace,
		      fields[0]->name, (int64_t)fields[0]->number, fields[1]->name, fields[1]->text,
		      fields[2]->length, fields[2]->elements[1]);
	return 0;
}

static void open_tracepoint_capture(void)
{
	/* Tracing data with no headers, and one format of 256 bytes. */
	static const struct {
		char start[73], format[256], end[12];
	} data = { "\027\010Dtracing0.6\0\0\010\0\020\0\0header_page\0\0\0\0\0\0\0\0\0"
		   "header_event\0\0\0\0\0\0\0\0\0\1\0\0\0\0\1",
		   "name: event\nID: 7\nfield:int ret; offset:0; size:4; signed:1;\n"
		   "field:char name[4]; offset:4; size:4;\nfield:u16 ports[2]; offset:8; size:4;\n"
		   "print fmt: \"got %d\", REC->ret" };
	struct capture_builder *builder = capture_builder_create("");
	auto_buffer struct buffer hex = { 0 };

	for (size_t i = 0; i < sizeof(data); i++)
		buffer_put_hex(&hex, ((const uint8_t *)&data)[i], 2, '0');
	capture_builder_add(builder,
			    "event name=demo:event type=2 config=7 sample=ip,tid,time,raw\n"
			    "feature bit=1 data=%s\nsample ip=1 raw=feffffff6464000001000201",
			    buffer_string(&hex));
	open_built(builder);
}

TEST(a_tracepoint_has_its_text_and_typed_fields)
{
	open_tracepoint_capture();
	assert_null(postperf_capture_walk(capture, list_fields, NULL));
	assert_string_equal(buffer_string(&seen), "got -2: ret=-2 name=dd 2 258");
	close_machine();
}

RUN_TESTS(cmocka_unit_test(a_tracepoint_has_its_text_and_typed_fields),
	  cmocka_unit_test(walk_gives_samples_in_order_until_it_is_stopped),
	  cmocka_unit_test(filters_are_replaced_and_removed_and_a_wrong_one_changes_nothing),
	  cmocka_unit_test(a_sample_has_its_access_its_branches_and_its_sources),
	  cmocka_unit_test(addresses_are_named_in_the_kernel_and_in_a_process),
	  cmocka_unit_test(missing_images_are_a_reason_and_a_warning),
	  cmocka_unit_test(maps_are_the_kernel_and_then_its_modules),
	  cmocka_unit_test(listing_has_samples_and_relocated_calls),
	  cmocka_unit_test(probe_gives_a_definition_with_its_arguments),
	  cmocka_unit_test(mistakes_are_errors_with_a_code))
