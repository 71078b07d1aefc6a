#include "analyzer/cli/report_columns.h"

#include "analyzer/profile/field_keys.h"
#include "formats/target/spelling.h"

/* Keys of perf's that postperf lacks, and what comes nearest. */
static const char *nearest_to_key(const char *name)
{
	static const char *const nearest[][2] = {
		{ "latency latency_children parallelism",
		  "--sort time,cpu shows when CPUs were idle" },
		{ "addr", "'postperf mem report -s symbol_daddr' sums by data address" },
		{ "comm_nodigit", "use --sort comm" },
		{ "type typeoff typecln", "'postperf mem report' names the variables" },
		{ "op cache memory dtlb", "use --sort mem,snoop,tlb" },
		{ "weight1 weight2 weight3",
		  "use --sort local_weight,local_ins_lat,local_retire_lat" },
		{ "ipc_lbr ipc_null", "--total-cycles gives the cycles of each block" },
		{ "callchain_branch_predicted callchain_branch_abort callchain_branch_cycles",
		  "--branch-history shows these in its graphs" },
		{ "transaction", "with -b, use --sort in_tx,abort" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(nearest); i++) {
		if (word_in(name, nearest[i][0]))
			return nearest[i][1];
	}
	return NULL;
}

static struct pp_error *lacking_key(const char *name)
{
	return error_new(PP_EUSAGE, "'%s' is a key of perf that postperf lacks; %s", name,
			 nearest_to_key(name));
}

static struct pp_error *find_key(const struct key_source *source, const char *name,
				 const struct sort_key **out)
{
	struct sort_key *of_intervals = NULL;
	struct pp_error *error, *fuller;

	if (source->namer)
		TRY(interval_key_make(source->namer, name, &of_intervals));
	*out = of_intervals;
	if (!*out)
		TRY(report_key_make(source->own, name, out));
	if (!*out)
		TRY(memory_key_make(source->analysis, source->data, name, source->arena, out));
	/* perf's addr is a key of its own, and not the start of addr_from. */
	if (!*out && text_equal(name, "addr") && !source->analysis->capture->tracepoints.all.count)
		return lacking_key(name);
	error = *out ? NULL :
		       sort_key_choose(source->analysis, source->events, name, source->arena, out);
	/* A key that exists, but that this capture cannot serve, needs no list of the others. */
	if (!error || error->code != PP_EUSAGE || *out)
		return error;
	if (nearest_to_key(name))
		fuller = lacking_key(name);
	else
		fuller = error_new(
			PP_EUSAGE,
			"%s; report also has " REPORT_KEY_NAMES
			", figures such as overhead, sample and period, and the keys that --help lists for --mem-mode",
			error->message);
	error_free(error);
	return fuller;
}

static struct pp_error *add_key(struct report_options *report, const struct sort_key **key)
{
	if (key_needs_branches(*key) && !report->of_branches)
		return error_new(
			PP_EUSAGE,
			"--sort %s needs branch records; record with -b, and report with -b",
			(*key)->name);
	for (size_t i = 0; i < report->key_count; i++) {
		if (text_equal(report->keys[i]->name, (*key)->name)) {
			*key = report->keys[i];
			return NULL;
		}
	}
	if (report->key_count == MOST_SORT_KEYS)
		return error_new(PP_EUSAGE, "--sort takes at most %d keys", MOST_SORT_KEYS);
	report->keys[report->key_count++] = *key;
	return NULL;
}

static struct pp_error *add_field(struct report_options *report, const struct key_source *source,
				  const char *name, struct field_list *list)
{
	struct report_field field = { 0 };

	name += *name == '+';
	if (figure_find(name, &field.figure)) {
		report->by_mode |= figure_is_of_mode(field.figure);
	} else {
		TRY(find_key(source, name, &field.key));
		TRY(add_key(report, &field.key));
	}
	field_list_add(list, field);
	return NULL;
}

static const char *const *default_keys(const struct key_source *source,
				       const struct report_options *report)
{
	static const char *const of_samples[] = { "comm", "dso", "symbol", NULL };
	static const char *const of_tracepoints[] = { "trace", NULL };
	static const char *const of_branches[] = { "comm",	"dso_from", "symbol_from",
						   "symbol_to", "cycles",   NULL };

	return report->of_branches		      ? of_branches :
	       events_are_tracepoints(source->events) ? of_tracepoints :
							of_samples;
}

/* As in perf, cost comes first unless --sort places it, or --fields replaces the default. */
static void choose_order(const struct field_list *sorted, struct report_options *report)
{
	const struct report_field self = { .figure = FIGURE_SELF };
	const struct report_field children = { .figure = FIGURE_CHILDREN };
	bool names_figure = false;

	for (size_t i = 0; i < sorted->count; i++)
		names_figure |= !sorted->items[i].key;
	if (!report->has_only_fields) {
		if (!names_figure)
			return;
		if (report->with_children && !field_list_has(sorted, children))
			field_list_add(&report->order, children);
		if (!field_list_has(sorted, self))
			field_list_add(&report->order, self);
	}
	field_list_add_all(&report->order, sorted);
	field_list_add_all(&report->order, &report->fields);
}

struct pp_error *choose_columns(const struct column_choice *choice, const struct key_source *source,
				struct report_options *report)
{
	const char *const *defaults = choice->default_keys ?: default_keys(source, report);
	struct field_list sorted = { 0 };

	report->has_only_fields = choice->fields.count && choice->fields.items[0][0] != '+';
	if (choice->keys.count ? choice->keys.items[0][0] == '+' : !report->has_only_fields) {
		for (const char *const *name = defaults; *name; name++)
			TRY(add_field(report, source, *name, &sorted));
	}
	vector_for_each(name, &choice->keys)
		TRY(add_field(report, source, *name, &sorted));
	vector_for_each(name, &choice->fields)
		TRY(add_field(report, source, *name, &report->fields));
	if (choice->adds_parent)
		TRY(add_field(report, source, "parent", &sorted));
	if (report->is_hierarchy && !report->key_count)
		return error_new(PP_EUSAGE,
				 "--hierarchy needs a key to nest by, as in -s comm,sym");
	field_list_add_all(&report->fields, &sorted);
	choose_order(&sorted, report);
	return NULL;
}
