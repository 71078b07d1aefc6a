/* The text of tracepoints. For arithmetic, the compiler of this test gives the right answer. */
#include <stdio.h>

#include "formats/tracepoint/trace_printer.h"
#include "formats/tracepoint/trace_words.h"
#include "tests/support/unit.h"

static const struct sample_fields {
	int32_t count;
	uint32_t flags;
	int64_t big;
	int8_t tiny;
	uint8_t byte;
	uint16_t port;
	uint8_t data[28];
	uint32_t no_text;
} fields = { -7,
	     0x80000013,
	     -5000000000,
	     -3,
	     200,
	     0x1234,
	     { 0x20, 0x01, 0x0d, 0xb8, [9] = 1, [15] = 0xfe } },
  *const REC = &fields;

static const char declarations[] = "name: event\nID: 1\nformat:\n"
				   "field:int count; offset:0; size:4; signed:1;\n"
				   "field:unsigned int flags; offset:4; size:4; signed:0;\n"
				   "field:s64 big; offset:8; size:8; signed:1;\n"
				   "field:s8 tiny; offset:16; size:1; signed:1;\n"
				   "field:u8 byte; offset:17; size:1; signed:0;\n"
				   "field:u16 port; offset:18; size:2; signed:0;\n"
				   "field:u8 data[28]; offset:20; size:28; signed:0;\n"
				   "field:__data_loc char[] text; offset:48; size:4; signed:1;\n"
				   "field:int common_pid; offset:0; size:4; signed:1;\n"
				   "field:u32 __probe_ip; offset:4; size:4; signed:0;\n";

static const char *find_symbol(void *context, uint64_t addr, uint64_t time, uint64_t *offset)
{
	(void)context, (void)time;
	*offset = addr & 0xff;
	return addr >> 8 == 0x800000 ? "function" : NULL;
}

static bool define(void *context, const char *event, enum trace_name_kind kind, const char *name,
		   struct trace_definition *out)
{
	(void)context, (void)event;
	*out = (struct trace_definition){ .value = 200, .size = 2, .is_integer = true };
	return !strcmp(name, kind == NAME_ENUMERATOR ? "KNOWN" : "half_t");
}

static void expect_record(const char *format, struct tracepoints set, struct bytes raw,
			  const char *expected)
{
	auto_buffer struct buffer text = { 0 };
	struct trace_printer *printer;

	assert_ok(tracepoints_add(&set, "ftrace",
				  (struct bytes){ (const uint8_t *)format, strlen(format) }));
	assert_ok(trace_printer_create(&set, &(struct trace_target){ find_symbol, NULL, define },
				       &printer));
	assert_ok(trace_printer_put(printer, set.all.items, &(struct trace_record){ raw }, &text));
	assert_string_equal(buffer_string(&text), expected);
	trace_printer_destroy(printer);
	tracepoints_deinit(&set);
}

static void expect_on(uint8_t long_size, const char *print, const char *expected)
{
	auto_buffer struct buffer format = { 0 };

	buffer_printf(&format, "%sprint fmt: %s\n", declarations, print);
	expect_record(buffer_string(&format),
		      (struct tracepoints){ .big_endian = HOST_BIG_ENDIAN, .long_size = long_size },
		      (struct bytes){ (const uint8_t *)REC, sizeof(*REC) }, expected);
}

#define expect(expected, ...) expect_on(8, #__VA_ARGS__, (expected))

#define expect_as_in_c(...)                                  \
	do {                                                 \
		char in_c[200];                              \
		snprintf(in_c, sizeof(in_c), __VA_ARGS__);   \
		expect_on(sizeof(long), #__VA_ARGS__, in_c); \
	} while (0)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsign-conversion"
TEST(arithmetic_is_that_of_c)
{
	expect_as_in_c("%d %d %d", REC->byte - 9 - 2, REC->byte / 2 / 4, REC->byte * (1 + 2) % 7);
	expect_as_in_c("%d %d %d", REC->count / 2, REC->count % 4, REC->count >> 1);
	expect_as_in_c("%d %d %d", REC->count < 1, REC->count < 1U, REC->big < 1U);
	expect_as_in_c("%u %u", REC->count / 2U, REC->flags << 4 >> 4);
	expect_as_in_c("%d %d %d", REC->tiny + REC->byte, ~REC->byte, -REC->port);
	expect_as_in_c("%x %d", REC->flags & 3 | 8 ^ 1 << 2 + 1, REC->flags & 1 == 1);
	expect_as_in_c("%d %d %d", (uint8_t)REC->count, (short)REC->big, (_Bool)REC->port);
	expect_as_in_c("%lld %lld", (long long)REC->flags * -1, (long long)(REC->flags * -1));
	expect_as_in_c("%lld", (long long)(REC->tiny ? REC->count : REC->flags));
	expect_as_in_c("%u %d", REC->count / 0x80000000, (int)(REC->count / 2147483648));
	expect_as_in_c("%s", REC->byte > 250 ? "a" :
			     REC->byte > 100 ? "b"
					       "c" :
					       "d");
	expect_as_in_c("%d %d %d", !REC->byte || REC->tiny && 2, REC->data[3], *(REC->data + 2));
	expect_as_in_c("%zu %zu %c%c", sizeof(REC->data), sizeof(unsigned long), 'a' + 1, '\x41');
	expect_as_in_c("%d", ({
			       int a = REC->count;
			       __typeof__(a) b = 3;
			       a < b ? a : b;
		       }));
	expect_as_in_c("[%5d|%-5d|%05d|%+d|%.3d|%#o|%#06x|%X|%hhd|%%]", REC->count, REC->count,
		       REC->count, REC->byte, REC->tiny, REC->byte, REC->byte, 0xabU, REC->tiny);
	expect_as_in_c("[%*d|%.*s|%-4s|%4.1s]", REC->count, 1, 2, "abc", "ab", "ab");
}
#pragma GCC diagnostic pop

TEST(a_long_has_the_size_of_the_target)
{
	expect_on(4, "\"%lx %d %llx\", (long)REC->count, -1L < 1U, ~0UL + 0ULL",
		  "fffffff9 0 ffffffff");
	expect_on(8, "\"%lx %d\", (long)REC->count, -1L < 1U", "fffffffffffffff9 1");
}

/* clang-format off */
TEST(helpers_print_as_in_the_kernel)
{
	expect("AB|0x80000010", "%s", __print_flags(REC->flags, "|", { 3, "AB" }, { 1, "A" }, { 4, "C" }));
	expect("minus 0xc8", "%s %s", __print_symbolic(REC->count, { -7, "minus" }),
	       __print_symbolic(REC->byte, { 1, "one" }, { -1, 0 }, { 200, "past the end" }));
	expect("20 01 2001 {0x20,0x1} {}", "%s %s %s %s", __print_hex(REC->data, 2), __print_hex_str(REC->data, 2),
	       __print_array(REC->data, 2, sizeof(u8)), __print_array(REC->data, 0, 4));
	expect("pid -7", "pid\t%d", REC->ent.pid);
	expect("3412 0x0", "%x %#x", __builtin_constant_p(REC->port) ? 0 : __fswab16(REC->port), 0);
}

TEST(pointers_print_what_they_lead_to)
{
	expect("32.1.13.184 032.001.013.184 184.13.1.32", "%pI4 %pi4 %pI4l", REC->data, REC->data, &REC->data[0]);
	expect("2001:db8::1:0:0:fe", "%pI6c", REC->data);
	expect("::ffff:1.2.3.4", "%pI6c", "\0\0\0\0\0\0\0\0\0\0\377\377\1\2\3\4");
	expect("20:01:0d:b8:00:00 20-01-0d", "%pM %*phD", REC->data, 3, REC->data);
	expect("20010db8-0000-0000-0001-0000000000fe B80D0120-0000-0000-0001-0000000000FE", "%pU %pUL", REC->data, REC->data);
	expect_on(4, "\"%*pbl %*pb\", 32, &REC->flags, 12, &REC->flags", "0-1,4,31 013");
	expect_on(8, HOST_BIG_ENDIAN ? "\"%pISpc\", \"\\0\\2\\0P\\177\\0\\0\\1\"" : "\"%pISpc\", \"\\2\\0\\0P\\177\\0\\0\\1\"", "127.0.0.1:80");
	expect("function+0x13 function 0xc8 (nil) -ENOENT", "%pS %ps %pS %p %pe", REC->flags, REC->flags, REC->byte, 0, -2L);
}

TEST(names_come_from_the_target_or_are_unknown)
{
	expect("known 65529", "%s %d", __print_symbolic(REC->byte, { KNOWN, "known" }), (half_t)REC->count);
	expect("? ? ? ?", "%s %d %s %pI6", __print_symbolic(REC->byte, { OTHER, "other" }), (other_t)REC->count, REC->flags, &REC->port);
	expect("A|? 0 1", "%s %d %d", __print_flags(REC->flags, "|", { 1, "A" }, { OTHER, "B" }), jiffies && 0, REC->byte ? 1 : jiffies);
	expect("(function+0x13) text=(fault)", "(%lx) text=\"%s\"", REC->__probe_ip, __get_str(text));
	expect_on(8, "\"name=\"%d\" done\", REC->byte", "name=\"200\" done");
}

TEST(trace_printk_unpacks_its_arguments)
{
	static const char strings[] = "0x1000 : \"%c %s %hd %lld %*d %pI4 %ps \\\"%d\\\"\\n\"\n";
	static const uint8_t raw[] = {
		0x80, 0, 0, 4,  0, 0, 0x10, 0,  'x', 'a', 'b', 'c', 0, 0, 0xff, 0xfe,  0, 0, 0, 1, 0, 0, 0, 0,
		0, 0, 0, 3,  0, 0, 0, 7,  '1', '.', '2', '.', '3', '.', '4', 0,  0x80, 0, 0, 0,
	};

	expect_record("name: bprint\nID: 6\nformat:\n"
		      "field:unsigned long ip; offset:0; size:4; signed:0;\n"
		      "field:const char * fmt; offset:4; size:4; signed:0;\n"
		      "field:u32 buf[]; offset:8; size:0; signed:0;\n"
		      "print fmt: \"%ps: %s\", (void *)REC->ip, REC->fmt\n",
		      (struct tracepoints){ .big_endian = true, .long_size = 4,
					    .kernel_strings = { (const uint8_t *)strings, sizeof(strings) - 1 } },
		      (struct bytes){ raw, sizeof(raw) }, "function: x abc -2 4294967296   7 1.2.3.4 function \"?\"");
}
/* clang-format on */

TEST(the_words_of_a_text_are_typed)
{
	static const char text[] = "(f+0x0/0x9) comm=Web Content pid=-3 name=\"a n=1\" n=007, "
				   "ptr=0000000012345678 (mask=0x10) state=R+ ==> last=";
	static const char *const expected[][2] = {
		{ "comm", "text Web Content" },
		{ "pid", "-3" },
		{ "name", "text a n=1" },
		{ "n", "7" },
		{ "mask", "16" },
		{ "ptr", "text 0000000012345678" },
		{ "state", "text R+" },
		{ "last", "text " },
		{ "id", "?" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		struct trace_value value = trace_word_find(
			(struct bytes){ (const uint8_t *)text, strlen(text) }, expected[i][0]);
		auto_buffer struct buffer shown = { 0 };

		buffer_puts(&shown, value.kind == TRACE_TEXT ? "text " : "");
		trace_value_put(&shown, NULL, value);
		assert_string_equal(buffer_string(&shown), expected[i][1]);
	}
}

RUN_TESTS(cmocka_unit_test(arithmetic_is_that_of_c),
	  cmocka_unit_test(a_long_has_the_size_of_the_target),
	  cmocka_unit_test(helpers_print_as_in_the_kernel),
	  cmocka_unit_test(pointers_print_what_they_lead_to),
	  cmocka_unit_test(names_come_from_the_target_or_are_unknown),
	  cmocka_unit_test(trace_printk_unpacks_its_arguments),
	  cmocka_unit_test(the_words_of_a_text_are_typed))
