/* The columns of a report that are figures, and lists in which they mix with keys. */
#pragma once

#include "analyzer/profile/sort_keys.h"

#define MOST_SORT_KEYS 16

/* Shares come first, and then counts. */
enum figure {
	FIGURE_CHILDREN,
	FIGURE_SELF,
	FIGURE_KERNEL,
	FIGURE_USER,
	FIGURE_GUEST_KERNEL,
	FIGURE_GUEST_USER,
	FIGURE_SAMPLES,
	FIGURE_PERIOD,
	FIGURE_COUNT
};

#define MODE_FIGURES ((size_t)FIGURE_GUEST_USER - FIGURE_KERNEL + 1)

struct report_field {
	const struct sort_key *key; /* NULL for a figure */
	enum figure figure;
};

struct field_list {
	struct report_field items[FIGURE_COUNT + MOST_SORT_KEYS];
	size_t count;
};

/* By the name that perf's -F and --sort take. */
bool figure_find(const char *name, enum figure *out);
const char *figure_name(enum figure figure);
const char *figure_heading(enum figure figure);

static inline bool figure_is_of_mode(enum figure figure)
{
	return figure >= FIGURE_KERNEL && figure <= FIGURE_GUEST_USER;
}

bool field_list_has(const struct field_list *list, struct report_field field);
/* Unless it is there. A list's keys are those of one report, so there is room. */
void field_list_add(struct field_list *list, struct report_field field);
void field_list_add_all(struct field_list *list, const struct field_list *more);
