#include "analyzer/report/fields.h"

static const struct {
	const char *name, *heading;
} figures[FIGURE_COUNT] = {
	[FIGURE_CHILDREN] = { "overhead_children", "Children" },
	[FIGURE_SELF] = { "overhead", "Overhead" },
	[FIGURE_KERNEL] = { "overhead_sys", "sys" },
	[FIGURE_USER] = { "overhead_us", "usr" },
	[FIGURE_GUEST_KERNEL] = { "overhead_guest_sys", "guest sys" },
	[FIGURE_GUEST_USER] = { "overhead_guest_us", "guest usr" },
	[FIGURE_SAMPLES] = { "sample", "Samples" },
	[FIGURE_PERIOD] = { "period", "Period" },
};

bool figure_find(const char *name, enum figure *out)
{
	for (*out = 0; *out < FIGURE_COUNT; ++*out) {
		if (!strcasecmp(figures[*out].name, name) ||
		    (*out == FIGURE_SAMPLES && text_equal(name, "samples")))
			return true;
	}
	return false;
}

const char *figure_name(enum figure figure)
{
	return figures[figure].name;
}

const char *figure_heading(enum figure figure)
{
	return figures[figure].heading;
}

bool field_list_has(const struct field_list *list, struct report_field field)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i].key == field.key &&
		    (field.key || list->items[i].figure == field.figure))
			return true;
	}
	return false;
}

void field_list_add(struct field_list *list, struct report_field field)
{
	if (!field_list_has(list, field))
		list->items[list->count++] = field;
}

void field_list_add_all(struct field_list *list, const struct field_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		field_list_add(list, more->items[i]);
}
