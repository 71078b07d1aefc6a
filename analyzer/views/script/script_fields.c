#include "analyzer/views/script/script_fields.h"

#define NO_TRACES "hardware traces are not decoded"

/* clang-format off */
static const struct {
	const char *name, *advice;
} perf_only_fields[] = {
	{ "flags", NO_TRACES "; -F brstack gives the type of each recorded branch" },
	{ "callindent", NO_TRACES "; -F brstacksym names each recorded branch" },
	{ "synth", NO_TRACES "; 'perf inject --itrace' on the target turns one into samples" },
	{ "ipc", NO_TRACES "; -F brstackinsn gives the IPC between recorded branches" },
	{ "machine_pid", "guests are not decoded; -F misc marks their samples" },
	{ "vcpu", "guests are not decoded; -F misc marks their samples" },
	{ "metric", "'postperf report --group' puts the counters of a group side by side" },
	{ "bpf-output", "-D prints the bytes of each sample" },
	{ "brcntr", "-D prints the bytes of each sample" },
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

static struct pp_error *find_field(const char *name, size_t length, uint64_t *bit)
{
	auto_buffer struct buffer known = { 0 };

	for (size_t i = 0; script_fields[i].name; i++) {
		*bit = BIT(i);
		if (is_word(name, length, script_fields[i].name))
			return NULL;
		buffer_printf(&known, "%s%s", i ? "," : "", script_fields[i].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(perf_only_fields); i++) {
		if (is_word(name, length, perf_only_fields[i].name))
			return error_new(PP_EUSAGE,
					 "-F %s is a field of perf that postperf lacks: %s",
					 perf_only_fields[i].name, perf_only_fields[i].advice);
	}
	return error_new(PP_EUSAGE, "-F: unknown field '%.*s'; the fields are %s", (int)length,
			 name, buffer_string(&known));
}

/* @chosen has a bit for each row of the table. Plain names replace it, and those with + or - adjust
 * it. */
static struct pp_error *apply_list(const char *list, uint64_t *chosen)
{
	bool has_replaced = false;

	if (!*list)
		*chosen = 0;
	while (*list) {
		char sign = (char)(*list == '+' || *list == '-' ? *list++ : 0);
		size_t length = strcspn(list, ",");
		uint64_t bit;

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
				    uint64_t *chosen)
{
	vector_for_each(item, lists) {
		uint64_t unused = 0, *target = chosen;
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

const char *script_field_name(size_t index)
{
	return script_fields[index].name;
}

static bool suits(const struct script_field *field, const struct perf_event *event)
{
	if (field->traits & ONLY_IF_TRACEPOINT)
		return event->attr.type == EVENT_TRACEPOINT;
	return !field->needs || (event->attr.sample_type & field->needs) ||
	       ((field->traits & KEEPS_ITS_COLUMN) && event->attr.type != EVENT_RAW);
}

struct pp_error *script_fields_for(const struct perf_event *event, const string_vector *lists,
				   bool shows_chain, struct field_choice *out)
{
	unsigned int defaults = DEFAULT_ALWAYS | (shows_chain ? DEFAULT_IF_CHAIN : 0) |
				(event->attr.type != EVENT_TRACEPOINT ? DEFAULT_IF_COUNTER : 0) |
				(event->attr.type == EVENT_RAW ? DEFAULT_IF_RAW : 0);
	uint64_t chosen = 0;
	size_t count = 0;

	for (size_t i = 0; script_fields[i].name; i++)
		chosen |= script_fields[i].traits & defaults ? BIT(i) : 0;
	TRY(apply_lists(event, lists, &chosen));
	*out = (struct field_choice){ .is_empty = true };
	for (enum field_place place = AFTER_EVENT; place <= AFTER_FRAMES; place++) {
		for (const struct script_field *field = script_fields; field->name; field++) {
			if (field->place != place || !(chosen & BIT(field - script_fields)) ||
			    !suits(field, event))
				continue;
			out->is_empty = false;
			out->flags |= field->flag | (field->flag == FIELD_DSOFF ? FIELD_DSO : 0);
			if (field->put && (!count || out->printers[count - 1] != field->put))
				out->printers[count++] = field->put;
		}
	}
	return NULL;
}

struct pp_error *script_fields_check(const struct event_list *events, const string_vector *lists)
{
	uint64_t named = 0;
	uint64_t recorded = 0;

	TRY(apply_lists(NULL, lists, &named));
	vector_for_each(event, &events->all)
		recorded |= (*event)->attr.sample_type;
	for (size_t i = 0; script_fields[i].name; i++) {
		if ((named & BIT(i)) && script_fields[i].needs &&
		    !(recorded & script_fields[i].needs))
			return error_new(
				PP_EMISMATCH,
				"its samples have no '%s' field; leave that out of -F, or record with %s",
				script_fields[i].name, script_fields[i].record_option);
	}
	return NULL;
}
