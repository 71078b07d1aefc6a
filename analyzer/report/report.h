/* A profile as the tables of `perf report`: one line for each value of the sort keys. */
#pragma once

#include "analyzer/profile/subject.h"
#include "analyzer/report/fields.h"

enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_ADDRESS,
	GRAPH_BY_SOURCE_LINE,
};

struct graph_options {
	bool is_wanted;
	bool from_callers; /* outermost first */
	bool is_relative; /* the threshold is a share of the parent, not of everything */
	double threshold; /* percent */
	enum graph_key key;
};

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_NONE,
	GROUP_ALL,
};

struct report_options {
	const struct sort_key *keys[MOST_SORT_KEYS];
	size_t key_count;
	bool with_children; /* add what each function's callees cost */
	bool of_branches; /* count branch records, not samples */
	bool with_branch_history; /* stacks start with the last taken branches */
	bool with_inlines;
	bool with_full_paths;
	bool is_relative; /* percentages are of what the filters kept */
	enum grouping grouping;
	struct graph_options graph;
	struct field_list fields; /* columns after the default figures; other keys follow */
	bool has_only_fields; /* there are no default figures */
	struct field_list order; /* what decides before the cost does */
	bool by_mode; /* split each line's own cost into the kernel's, the user's and a guest's */
	bool is_hierarchy; /* nest the lines, a key at each level */
	const char *symbol_part; /* keep only the functions whose names have this; or NULL */
	const struct sort_key *needed_parent; /* keep only the stacks that have one; or NULL */
};

/* A distinct stack: the scopes before @end in the report's stack_scopes, in the graph's order. */
struct report_stack {
	struct weight weight;
	uint32_t end;
};

/* The part of a stack that counts towards an entry. See call_graph.h. */
struct stack_part {
	uint32_t stack, start;
};

struct report_entry {
	struct subject subject;
	struct weight *self,
		*children; /* one for each event of the table; equal without children */
	VECTOR(struct stack_part) paths;
	size_t deepest; /* of its paths */
	size_t last_row; /* while it is built */
	uint8_t level; /* in a hierarchy: the index of its key */
};

/* An entry's weights lie in one array: @self, @children, and then those by mode. */
static inline size_t entry_weight_count(const struct report_options *options, size_t events)
{
	return (2 + (options->by_mode ? MODE_FIGURES : 0)) * events;
}

/* One for each of the table's @events. */
static inline struct weight *entry_figure(const struct report_entry *entry, enum figure figure,
					  size_t events)
{
	if (figure_is_of_mode(figure))
		return entry->children + (size_t)(figure - FIGURE_KERNEL + 1) * events;
	return figure == FIGURE_CHILDREN ? entry->children : entry->self;
}

/* For a loop that has @left of @entries to go: starts fetching what its later turns will read. */
static inline void entries_look_ahead(struct report_entry *const *entries, size_t left)
{
	const size_t step = 4;

	if (left <= 3 * step)
		return;
	prefetch_all(entries[3 * step], sizeof(struct report_entry) + 2 * sizeof(struct weight));
	prefetch_all(entries[2 * step]->subject.scope, sizeof(struct frame_scope));
	prefetch(entries[step]->subject.scope->frame);
}

/* One event, or the events of a group side by side. */
struct report_table {
	struct perf_event *const *events;
	size_t event_count;
	struct weight *totals; /* one for each event: what percentages are of */
	VECTOR(struct report_entry *) entries; /* the largest first */
	VECTOR(struct report_entry *) outline; /* of a hierarchy: each sum, and then its parts */
};

struct report {
	struct report_options options;
	VECTOR(struct report_table) tables; /* those with samples */
	struct scope_table scopes;
	VECTOR(struct report_stack) stacks;
	VECTOR(const struct frame_scope *) stack_scopes;
	VECTOR(const struct branch_sum *) stack_branches; /* in step with them, in a history */
	uint32_t graph_class_count;
	struct arena arena;
};

/* With no weight yet. NULL if there is no memory. */
struct report_entry *report_entry_create(struct report *report, size_t events);

/* The traits of all its keys together. */
unsigned int report_key_traits(const struct report_options *options);
bool report_needs_sources(const struct report_options *options);

/* What the profile has to keep apart for such a report. It points into @options. */
struct profile_options report_profile_options(const struct report_options *options);

/* Looks up source lines if they are needed. @profile outlives the report. */
must_check struct pp_error *report_build(const struct profile *profile,
					 const struct report_options *options, struct report **out);
void report_destroy(struct report *report);

static inline void report_destroy_indirect(struct report **report)
{
	report_destroy(*report);
}

#define auto_report cleanup(report_destroy_indirect)
