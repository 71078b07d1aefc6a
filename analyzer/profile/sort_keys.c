#include "analyzer/profile/sort_keys.h"

#include <inttypes.h>

/* clang-format off */
static const struct sort_key keys[] = {
	{ "comm", "Command", KEY_COMM },
	{ "pid", "    Pid:Command", KEY_THREAD }, /* perf's pid is the thread's */
	{ "tid", "    Tid:Command", KEY_THREAD },
	{ "tgid", "   Tgid:Command", KEY_PROCESS },
	{ "cpu", "CPU", KEY_CPU },
	{ "dso", "Shared Object", KEY_OBJECT },
	{ "symbol", "Symbol", KEY_SYMBOL },
	{ "symoff", "Symbol Offset", KEY_SYMBOL_OFFSET },
	{ "srcline", "Source:Line", KEY_SOURCE_LINE },
	{ "srcfile", "Source File", KEY_SOURCE_FILE },
	{ "dso_from", "Source Shared Object", KEY_OBJECT, true },
	{ "dso_to", "Target Shared Object", KEY_OBJECT, true, true },
	{ "symbol_from", "Source Symbol", KEY_SYMBOL, true },
	{ "symbol_to", "Target Symbol", KEY_SYMBOL, true, true },
	{ "addr_from", "Source Address", KEY_SYMBOL_OFFSET, true },
	{ "addr_to", "Target Address", KEY_SYMBOL_OFFSET, true, true },
	{ "srcline_from", "From Source:Line", KEY_SOURCE_LINE, true },
	{ "srcline_to", "To Source:Line", KEY_SOURCE_LINE, true, true },
	{ "mispredict", "Branch Mispredicted", KEY_MISPREDICTED, true },
	{ "in_tx", "Branch in transaction", KEY_IN_TRANSACTION, true },
	{ "abort", "Transaction abort", KEY_ABORTED, true },
	{ "cycles", "Basic Block Cycles", KEY_CYCLES, true },
};
/* clang-format on */

/* As in perf, the start of a name is enough, so "sym" is "symbol". */
struct pp_error *sort_key_find(const char *name, const struct sort_key **out)
{
	auto_buffer struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		*out = &keys[i];
		if (strncasecmp(keys[i].name, name, strlen(name)) == 0)
			return NULL;
		buffer_printf(&known, "%s%s", i ? "," : "", keys[i].name);
	}
	return error_new(PP_EUSAGE, "--sort: postperf has no key '%s'; the keys are %s", name,
			 buffer_string(&known));
}

static const struct site *site_of(const struct sort_key *key, const struct subject *subject)
{
	return key->is_of_target ? subject->target : subject->site;
}

/* The part of a column that is a number, or 0. */
static int64_t number_of(const struct sort_key *key, const struct subject *subject)
{
	switch (key->kind) {
	case KEY_THREAD:
		return subject->task->tid;
	case KEY_PROCESS:
		return subject->task->pid;
	case KEY_CPU:
		return (int32_t)subject->cpu;
	case KEY_MISPREDICTED:
		return subject->branch->mispredicted ? 2 : subject->branch->predicted;
	case KEY_IN_TRANSACTION:
		return subject->branch->in_transaction;
	case KEY_ABORTED:
		return subject->branch->aborted;
	case KEY_CYCLES:
		return subject->branch->cycles;
	default:
		return 0;
	}
}

/* The part that is a pooled string, or "". */
static const char *string_of(const struct sort_key *key, const struct subject *subject)
{
	static const char none[] = "";

	switch (key->kind) {
	case KEY_COMM:
	case KEY_THREAD:
	case KEY_PROCESS:
		return subject->task->comm;
	case KEY_OBJECT:
		return site_of(key, subject)->object_name;
	case KEY_SOURCE_LINE:
		return site_of(key, subject)->source_line;
	case KEY_SOURCE_FILE:
		return site_of(key, subject)->source_file;
	default:
		return none;
	}
}

static bool names_function(const struct sort_key *key)
{
	return key->kind == KEY_SYMBOL || key->kind == KEY_SYMBOL_OFFSET;
}

static uint64_t offset_of(const struct sort_key *key, const struct subject *subject)
{
	return key->kind == KEY_SYMBOL_OFFSET ? site_of(key, subject)->frame->place.offset : 0;
}

void key_identity(const struct sort_key *key, const struct subject *subject, uint64_t identity[3])
{
	identity[2] = offset_of(key, subject);
	if (names_function(key)) {
		site_identity(site_of(key, subject), identity);
	} else {
		identity[0] = (uint64_t)number_of(key, subject);
		identity[1] = (uintptr_t)string_of(key, subject);
	}
}

static int compare_pooled(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

int key_compare(const struct sort_key *key, const struct subject *a, const struct subject *b)
{
	if (names_function(key))
		return site_compare_names(site_of(key, a), site_of(key, b)) ?:
			       COMPARE(offset_of(key, a), offset_of(key, b));
	return COMPARE(number_of(key, a), number_of(key, b)) ?:
		       compare_pooled(string_of(key, a), string_of(key, b));
}

static void put_function(struct buffer *out, const struct sort_key *key, const struct site *site)
{
	buffer_put(out, (const char[]){ '[', cpu_mode_letter(site->frame->mode), ']', ' ' }, 4);
	site_put_name(out, site, 16);
	if (key->kind == KEY_SYMBOL_OFFSET && site->name)
		buffer_printf(out, "+0x%" PRIx64, site->frame->place.offset);
}

void key_put_text(struct buffer *out, const struct sort_key *key, const struct subject *subject)
{
	static const char *const predictions[] = { "N/A", "N", "Y" };
	int64_t number = number_of(key, subject);

	if (names_function(key))
		put_function(out, key, site_of(key, subject));
	else if (key->kind == KEY_THREAD || key->kind == KEY_PROCESS)
		buffer_printf(out, "%7" PRId64 ":", number);
	else if (key->kind == KEY_CPU)
		buffer_printf(out, "%.3" PRId64, number);
	else if (key->kind == KEY_MISPREDICTED)
		buffer_puts(out, predictions[number]);
	else if (key->kind == KEY_IN_TRANSACTION || key->kind == KEY_ABORTED)
		buffer_puts(out, !number ? "." : key->kind == KEY_ABORTED ? "A" : "T");
	else if (key->kind == KEY_CYCLES && number)
		buffer_printf(out, "%" PRId64, number);
	else if (key->kind == KEY_CYCLES)
		buffer_putc(out, '-');
	buffer_puts(out, string_of(key, subject));
}
