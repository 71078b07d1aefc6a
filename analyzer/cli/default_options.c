#include "analyzer/cli/default_options.h"

#include "analyzer/cli/shared_options.h"
#include "analyzer/cli/shell_words.h"

#define VARIABLE "POSTPERF_OPTIONS"

/* Options that answer one question, so that either on the command line overrides both. */
static const char *const rivals[][2] = {
	{ "vmlinux", "ignore-vmlinux" },
	{ "source-dir", "prefix" },
	{ "source-dir", "prefix-strip" },
};

static bool are_rivals(const char *a, const char *b)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(rivals); i++) {
		if (text_equal(a, rivals[i / 2][i % 2]) && text_equal(b, rivals[i / 2][!(i % 2)]))
			return true;
	}
	return false;
}

/* An option that repeats adds to the command line's values, which are searched first. */
static bool is_overridden(const struct option_use *use, const option_uses *given)
{
	vector_for_each(other, given) {
		if ((other->field == use->field && use->spec->kind != OPTION_REPEATED) ||
		    are_rivals(other->spec->name, use->spec->name))
			return true;
	}
	return false;
}

static struct pp_error *read_defaults(struct arena *arena, option_uses *out)
{
	struct option_table tables[MOST_OPTION_TABLES];
	auto_vector string_vector words = { 0 };
	auto_vector string_vector operands = { 0 };
	struct pp_error *error;

	TRY(shell_words_of(VARIABLE, arena, &words));
	error = options_parse(tables, default_option_tables(tables), (char **)words.items, arena,
			      &operands, out);
	if (!error && operands.count)
		error = error_new(PP_EUSAGE,
				  "'%s' belongs to no option; quote a path that has spaces",
				  operands.items[0]);
	return error ? error_wrap(
			       error, VARIABLE
			       ", which is for the options that say where the target's files are") :
		       NULL;
}

struct pp_error *default_options_apply(const struct option_table *tables, size_t table_count,
				       const option_uses *given, struct invocation *call)
{
	auto_vector option_uses defaults = { 0 };
	auto_buffer struct buffer taken = { 0 };
	bool had_vmlinux = call->inputs.vmlinux;

	TRY(read_defaults(&call->arena, &defaults));
	vector_for_each(use, &defaults) {
		if (!option_use_rebind(use, tables, table_count) || is_overridden(use, given))
			continue;
		TRY(option_use_apply(use, &call->arena));
		option_use_put(&taken, use);
	}
	call->vmlinux_is_default = !had_vmlinux && call->inputs.vmlinux;
	if (taken.size)
		detail(&call->warnings, "taken from " VARIABLE ":%s", buffer_string(&taken));
	return buffer_check(&taken);
}
