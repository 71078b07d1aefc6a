/* The fields of an event that was saved as text, by the names that its own format has. */
#include "formats/ftrace/ftrace.h"
#include "tests/support/unit.h"

static const struct {
	const char *text, *fields;
} lines[] = {
	{ "sched_switch: a:b c:12 [120] R+ ==> kworker/0:1:7 [-1]",
	  "prev_comm='a:b c' prev_pid=12 prev_prio=120 prev_state='R+' next_comm='kworker/0:1' next_pid=7 next_prio=-1" },
	{ "sched_switch: a:1 [120] W ==> b:2 [120]",
	  "prev_comm='a' prev_pid=1 prev_prio=120 prev_state='I' next_comm='b' next_pid=2 next_prio=120" },
	{ "sched_waking: comm=a pid=1 pid=14 prio=120 target_cpu=010",
	  "comm='a pid=1' pid=14 prio=120 target_cpu=10" },
	{ "sched_wakeup: 99:14 [120] CPU:002", "comm='99' pid=14 prio=120 target_cpu=2" },
	{ "sys_enter: NR 3 (10, ff, 0, 0, 0, 1)",
	  "id=3 arg0=16 arg1=255 arg2=0 arg3=0 arg4=0 arg5=1" },
	{ "sys_exit: NR 3 = -11", "id=3 ret=-11" },
	{ "sys_read(fd: 3, count: 0x1f)", "fd=3 count=31" },
	{ "sys_read -> 0xfffffffffffffff5", "ret=-11" },
	{ "block_rq_issue: 8,16 WS 4096 () 2048 + 8 be,0,4 [a b]",
	  "dev=8388624 rwbs='WS' bytes=4096 cmd='' sector=2048 nr_sector=8 ioprio='be,0,4' comm='a b'" },
	{ "block_rq_complete: 8,16 WS () 2048 + 8 [-5]",
	  "dev=8388624 rwbs='WS' cmd='' sector=2048 nr_sector=8 error=-5" },
	{ "irq_handler_entry: irq=24 name=PCIe PME", "irq=24 name='PCIe PME'" },
	{ "softirq_entry: vec=1 [action=TIMER]", "vec=1 action='TIMER'" },
	{ "workqueue_execute_start: work struct 0000000000000010: function flush [fs]",
	  "work=16 function='flush'" },
	{ "contention_begin: 0000000000000020 (flags=SPIN|MUTEX)",
	  "lock_addr=32 flags='SPIN|MUTEX'" },
	{ "contention_end: 0x20 (ret=-4)", "lock_addr=32 ret=-4" },
	{ "p: (f+0x4/0x10 [fs]) n=0x10 s=\"a b=1\"", "__probe_ip='f+0x4/0x10' n=16 s='a b=1'" },
	{ "r: (g+0x8/0x10 <- f) n=-1", "__probe_ret_ip='g+0x8/0x10' __probe_func='f' n=-1" },
	{ "kmalloc: (f+0x4) call_site=f+0x4 bytes_req=8", "call_site='f+0x4' bytes_req=8" },
	{ "f <-g", "ip='f' parent_ip='g'" },
};

/* A text is between quotes, so that the types show. */
static void put_fields(const struct trace_format *format, struct bytes raw, struct buffer *out)
{
	for (size_t i = 0; i < format->field_count; i++) {
		struct trace_value value = trace_field_read(&format->fields[i], raw);

		if (!format->fields[i].is_word)
			continue;
		buffer_printf(out, "%s%s=", out->size ? " " : "", format->fields[i].name);
		if (trace_is_number(value.kind))
			buffer_printf(out, "%lld", (long long)value.number);
		else
			buffer_printf(out, "'%.*s'", (int)value.bytes.size,
				      value.bytes.size ? (const char *)value.bytes.data : "");
	}
}

TEST(values_that_are_printed_by_position_get_their_names)
{
	static const struct capture_format *const formats[] = { &trace_text_format, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		auto_buffer struct buffer text = { 0 };
		struct capture_files files = { 0 };
		struct perf_sample sample = { 0 };
		struct capture *capture;
		struct record record;
		struct blob contents;

		buffer_printf(&text, "cat-7 [000] 1.0: %s\n", lines[i].text);
		assert_ok(blob_from_buffer(&text, &contents));
		assert_ok(capture_files_add(&files, "data", &contents));
		assert_ok(capture_open("text", &files,
				       &(struct capture_options){ .formats = formats }, &capture));
		assert_true(record_frame(capture->chunks.items[0].records, false, &record) &&
			    sample_decode_any(&capture->events, &record, &sample));
		put_fields(&capture_tracepoint(capture, sample.event)->format, sample.rare.raw,
			   &text);
		assert_string_equal(buffer_string(&text), lines[i].fields);
		capture_close(capture);
	}
}

RUN_TESTS(cmocka_unit_test(values_that_are_printed_by_position_get_their_names))
