#include "analyzer/views/script/script_fields.h"

#define PLACE_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)

/* clang-format off */
static const struct field {
	const char *name;
	enum script_field bit;
	uint64_t needs; /* any of these sample fields */
	const char *record_option;
} fields[] = {
	{ "comm", FIELD_COMM },
	{ "pid", FIELD_PID },
	{ "tid", FIELD_TID },
	{ "cpu", FIELD_CPU, SAMPLE_CPU, "-a or --sample-cpu" },
	{ "misc", FIELD_MISC },
	{ "time", FIELD_TIME, SAMPLE_TIME, "-T" },
	{ "period", FIELD_PERIOD },
	{ "event", FIELD_EVENT },
	{ "trace", FIELD_TRACE },
	{ "addr", FIELD_ADDR, SAMPLE_ADDR, "-d" },
	{ "data_src", FIELD_DATA_SRC, SAMPLE_DATA_SRC, "-d" },
	{ "weight", FIELD_WEIGHT, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ins_lat", FIELD_INS_LAT, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ip", FIELD_IP },
	{ "sym", FIELD_SYM },
	{ "symoff", FIELD_SYMOFF },
	{ "dso", FIELD_DSO },
	{ "srcline", FIELD_SRCLINE },
	{ "brstack", FIELD_BRSTACK, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstacksym", FIELD_BRSTACKSYM, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackoff", FIELD_BRSTACKOFF, SAMPLE_BRANCH_STACK, "-b" },
	{ "phys_addr", FIELD_PHYS_ADDR, SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", FIELD_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", FIELD_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
	{ "rewind", FIELD_REWIND },
};

static const char *const perf_only_fields[] = {
	"flags", "iregs", "uregs", "bpf-output", "brstackinsn", "brstackinsnlen", "brstackdisasm",
	"callindent", "insn", "insnlen", "disasm", "synth", "metric", "srccode", "ipc", "tod",
	"machine_pid", "vcpu", "cgroup", "dsoff", "retire_lat", "brcntr",
};

static const struct {
	const char *prefix;
	enum event_type type;
} event_kinds[] = {
	{ "hw:", EVENT_HARDWARE }, { "sw:", EVENT_SOFTWARE }, { "trace:", EVENT_TRACEPOINT },
	{ "raw:", EVENT_RAW }, { "break:", EVENT_BREAKPOINT },
};
/* clang-format on */

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && memcmp(text, word, length) == 0;
}

static struct pp_error *find_field(const char *name, size_t length, unsigned int *bit)
{
	auto_buffer struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		*bit = fields[i].bit;
		if (is_word(name, length, fields[i].name))
			return NULL;
		buffer_printf(&known, "%s%s", i ? "," : "", fields[i].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(perf_only_fields); i++) {
		if (is_word(name, length, perf_only_fields[i]))
			return error_new(
				PP_EUSAGE,
				"-F %s is a field of perf that postperf lacks; the fields are %s",
				perf_only_fields[i], buffer_string(&known));
	}
	return error_new(PP_EUSAGE, "-F: unknown field '%.*s'; the fields are %s", (int)length,
			 name, buffer_string(&known));
}

/* Plain names replace @chosen, and those with + or - adjust it. */
static struct pp_error *apply_list(const char *list, unsigned int *chosen)
{
	bool has_replaced = false;

	if (!*list)
		*chosen = 0;
	while (*list) {
		char sign = (char)(*list == '+' || *list == '-' ? *list++ : 0);
		size_t length = strcspn(list, ",");
		unsigned int bit;

		TRY(find_field(list, length, &bit));
		if (!sign && !has_replaced) {
			*chosen = 0;
			has_replaced = true;
		}
		*chosen = sign == '-' ? *chosen & ~bit : *chosen | bit;
		list += length + (list[length] != 0);
	}
	return NULL;
}

/* A list that starts with a kind, as in "sw:comm,tid", is for events of that kind. NULL: for all.
 */
static struct pp_error *apply_lists(const struct perf_event *event, const string_vector *lists,
				    unsigned int *chosen)
{
	vector_for_each(item, lists) {
		unsigned int unused = 0, *target = chosen;
		const char *list = *item;

		for (size_t i = 0; i < ARRAY_SIZE(event_kinds); i++) {
			if (text_starts_with(*item, event_kinds[i].prefix)) {
				list += strlen(event_kinds[i].prefix);
				target = event && event->attr.type == event_kinds[i].type ? chosen :
											    &unused;
			}
		}
		TRY(apply_list(list, target));
	}
	return NULL;
}

struct pp_error *script_fields_for(const struct perf_event *event, const string_vector *lists,
				   bool shows_chain, unsigned int *out)
{
	*out = FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT;
	if (event->attr.type == EVENT_TRACEPOINT)
		*out |= FIELD_TRACE | (shows_chain ? PLACE_FIELDS : 0);
	else
		*out |= FIELD_PERIOD | PLACE_FIELDS;
	if (event->attr.type == EVENT_RAW)
		*out |= FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT |
			FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE;
	TRY(apply_lists(event, lists, out));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		/* A column that was asked for stays in place for all events. */
		bool is_kept = fields[i].bit == FIELD_ADDR && event->attr.type != EVENT_RAW;

		if (fields[i].needs && !(event->attr.sample_type & fields[i].needs) && !is_kept)
			*out &= ~(unsigned int)fields[i].bit;
	}
	if (event->attr.type != EVENT_TRACEPOINT)
		*out &= ~(unsigned int)FIELD_TRACE;
	return NULL;
}

struct pp_error *script_fields_check(const struct event_list *events, const string_vector *lists)
{
	unsigned int named = 0;
	uint64_t recorded = 0;

	TRY(apply_lists(NULL, lists, &named));
	vector_for_each(event, &events->all)
		recorded |= (*event)->attr.sample_type;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if ((named & fields[i].bit) && fields[i].needs && !(recorded & fields[i].needs))
			return error_new(
				PP_EMISMATCH,
				"its samples have no '%s' field; leave that out of -F, or record with %s",
				fields[i].name, fields[i].record_option);
	}
	return NULL;
}
