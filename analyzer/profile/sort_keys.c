#include "analyzer/profile/sort_keys.h"

#include <inttypes.h>

#include "analyzer/profile/profile.h"

static void put_text(struct buffer *out, struct key_value value)
{
	buffer_puts(out, value.text ?: "");
}

static void put_unsigned(struct buffer *out, struct key_value value)
{
	buffer_put_decimal(out, value.number, 0, ' ');
}

static void put_unsigned_json(struct json *json, const char *name, struct key_value value)
{
	json_uint(json, name, value.number);
}

static void put_signed(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%" PRId64, (int64_t)value.number);
}

static void put_signed_json(struct json *json, const char *name, struct key_value value)
{
	json_int(json, name, (int64_t)value.number);
}

static void put_task(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%7" PRId64 ":%s", (int64_t)value.number, value.text);
}

static void put_task_json(struct json *json, const char *name, struct key_value value)
{
	json_begin_object(json, name);
	json_int(json, "id", (int64_t)value.number);
	json_string(json, "comm", value.text);
	json_end_object(json);
}

static void put_cpu(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%.3" PRId64, (int64_t)value.number);
}

static void put_cpu_json(struct json *json, const char *name, struct key_value value)
{
	if ((uint32_t)value.number == NO_CPU)
		json_null(json, name);
	else
		json_uint(json, name, (uint32_t)value.number);
}

static void put_symbol(struct buffer *out, struct key_value value)
{
	char mode = frame_mode_letter(value.function->frame);

	buffer_put(out, (const char[]){ '[', mode, ']', ' ' }, 4);
	scope_put_name(out, value.function, 16);
}

static void put_symbol_json(struct json *json, const char *name, struct key_value value)
{
	scope_put_json(json, name, value.function, false, false);
}

static void put_offset(struct buffer *out, struct key_value value)
{
	put_symbol(out, value);
	if (value.function->name && !value.function->frame->place.lacks_offset)
		buffer_printf(out, "+0x%" PRIx64, value.number);
}

static void put_offset_json(struct json *json, const char *name, struct key_value value)
{
	scope_put_json(json, name, value.function, true, false);
}

static void put_cycles(struct buffer *out, struct key_value value)
{
	if (value.number)
		put_unsigned(out, value);
	else
		buffer_putc(out, '-');
}

const struct key_format key_as_text = { put_text };
const struct key_format key_as_unsigned = { put_unsigned, put_unsigned_json };
const struct key_format key_as_signed = { put_signed, put_signed_json, true };
static const struct key_format as_task = { put_task, put_task_json, true };
static const struct key_format as_cpu = { put_cpu, put_cpu_json, true };
static const struct key_format as_symbol = { put_symbol, put_symbol_json };
static const struct key_format as_offset = { put_offset, put_offset_json };
static const struct key_format as_cycles = { put_cycles, put_unsigned_json };

static struct key_value get_comm(const char *comm)
{
	return (struct key_value){ .text = comm };
}

static struct key_value get_thread(const struct task *task)
{
	return (struct key_value){ .number = (uint64_t)task->tid, .text = task->comm };
}

static struct key_value get_process(const struct task *task)
{
	return (struct key_value){ .number = (uint64_t)task->pid, .text = task->comm };
}

static struct pp_error *get_cpu(const struct sort_key *key, const struct sample *sample,
				struct key_value *out, struct buffer *text)
{
	(void)key, (void)text;
	out->number = (uint64_t)(int32_t)sample->raw->cpu;
	return NULL;
}

static struct pp_error *get_cgroup(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	const char *path = sample_cgroup(sample);

	(void)key;
	out->is_absent = !path;
	buffer_puts(text, path ?: "");
	return NULL;
}

static struct key_value get_image(const struct frame_scope *scope)
{
	return (struct key_value){ .text = scope->object_name };
}

static struct key_value get_symbol(const struct frame_scope *scope)
{
	return (struct key_value){ .function = scope };
}

static struct key_value get_offset(const struct frame_scope *scope)
{
	return (struct key_value){ .function = scope, .number = scope->frame->place.offset };
}

static struct key_value get_line(const struct frame_scope *scope)
{
	return (struct key_value){ .text = scope->source_line };
}

static struct key_value get_file(const struct frame_scope *scope)
{
	return (struct key_value){ .text = scope->source_file };
}

static struct key_value get_prediction(const struct branch_row *branch)
{
	static const char *const words[] = { "N/A", "N", "Y" };
	unsigned int rank = branch->mispredicted ? 2 : branch->predicted;

	return (struct key_value){ .number = rank, .text = words[rank] };
}

static struct key_value get_transaction(const struct branch_row *branch)
{
	return (struct key_value){ .text = branch->in_transaction ? "T" : "." };
}

static struct key_value get_abort(const struct branch_row *branch)
{
	return (struct key_value){ .text = branch->aborted ? "A" : "." };
}

static struct key_value get_cycles(const struct branch_row *branch)
{
	return (struct key_value){ .number = branch->cycles };
}

/* clang-format off */
static const struct sort_key keys[] = {
	{ "comm", "Command", &key_as_text, KEY_IS_COMM, .of_comm = get_comm },
	/* perf's pid is the thread's. */
	{ "pid", "    Pid:Command", &as_task, KEY_IS_THREAD, .of_thread = get_thread },
	{ "tid", "    Tid:Command", &as_task, KEY_IS_THREAD, .of_thread = get_thread },
	{ "tgid", "   Tgid:Command", &as_task, .of_thread = get_process },
	{ "cpu", "CPU", &as_cpu, .of_sample = get_cpu },
	{ "cgroup", "Cgroup", &key_as_text, .of_sample = get_cgroup },
	{ "dso", "Shared Object", &key_as_text, KEY_IS_IMAGE, .of_code = get_image },
	{ "symbol", "Symbol", &as_symbol, KEY_IS_SYMBOL, .of_code = get_symbol },
	{ "symoff", "Symbol Offset", &as_offset, KEY_IS_WITHIN_SYMBOL, .of_code = get_offset },
	{ "srcline", "Source:Line", &key_as_text, KEY_IS_WITHIN_SYMBOL, .of_source = get_line },
	{ "srcfile", "Source File", &key_as_text, .of_source = get_file },

	{ "dso_from", "Source Shared Object", &key_as_text, KEY_OF_SOURCE | KEY_IS_IMAGE, .of_code = get_image },
	{ "dso_to", "Target Shared Object", &key_as_text, KEY_OF_TARGET | KEY_IS_IMAGE, .of_code = get_image },
	{ "symbol_from", "Source Symbol", &as_symbol, KEY_OF_SOURCE | KEY_IS_SYMBOL, .of_code = get_symbol },
	{ "symbol_to", "Target Symbol", &as_symbol, KEY_OF_TARGET | KEY_IS_SYMBOL, .of_code = get_symbol },
	{ "addr_from", "Source Address", &as_offset, KEY_OF_SOURCE | KEY_IS_WITHIN_SYMBOL, .of_code = get_offset },
	{ "addr_to", "Target Address", &as_offset, KEY_OF_TARGET | KEY_IS_WITHIN_SYMBOL, .of_code = get_offset },
	{ "srcline_from", "From Source:Line", &key_as_text, KEY_OF_SOURCE | KEY_IS_WITHIN_SYMBOL, .of_source = get_line },
	{ "srcline_to", "To Source:Line", &key_as_text, KEY_OF_TARGET | KEY_IS_WITHIN_SYMBOL, .of_source = get_line },
	{ "mispredict", "Branch Mispredicted", &key_as_text, .of_branch = get_prediction },
	{ "in_tx", "Branch in transaction", &key_as_text, .of_branch = get_transaction },
	{ "abort", "Transaction abort", &key_as_text, .of_branch = get_abort },
	{ "cycles", "Basic Block Cycles", &as_cycles, .of_branch = get_cycles },
};
/* clang-format on */

const char *sort_key_name(size_t index)
{
	return index < ARRAY_SIZE(keys) ? keys[index].name : NULL;
}

/* As in perf, the start of a name is enough, so "sym" is "symbol". A whole name goes first. */
struct pp_error *sort_key_find(const char *name, const struct sort_key **out)
{
	auto_buffer struct buffer known = { 0 };

	*out = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!strncasecmp(keys[i].name, name, strlen(name) + (*out != NULL)))
			*out = &keys[i];
		buffer_printf(&known, "%s%s", i ? "," : "", keys[i].name);
	}
	if (*out)
		return NULL;
	return error_new(PP_EUSAGE, "there is no key '%s' to sort by or to show; the keys are %s",
			 name, buffer_string(&known));
}
