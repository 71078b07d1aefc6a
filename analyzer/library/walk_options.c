/* The public library's filters, under the names that the command line has for them. */
#include "analyzer/library/handles.h"

static const struct list_filter {
	const char *name;
	size_t offset;
	bool is_split; /* at commas; the others have commas of their own */
} list_filters[] = {
	{ "comms", offsetof(struct filter_options, comms), true },
	{ "pid", offsetof(struct filter_options, pids), true },
	{ "tid", offsetof(struct filter_options, tids), true },
	{ "cpu", offsetof(struct filter_options, cpus), true },
	{ "cgroup", offsetof(struct filter_options, cgroups), true },
	{ "dsos", offsetof(struct filter_options, dsos), true },
	{ "symbols", offsetof(struct filter_options, symbols), true },
	{ "event", offsetof(struct filter_options, events), false },
	{ "filter", offsetof(struct filter_options, conditions), false },
};

/* The list goes into the arena, so that a copy of the options owns nothing. */
static struct pp_error *set_list(string_vector *list, const char *value, bool is_split,
				 struct arena *arena)
{
	auto_vector string_vector words = { 0 };

	*list = (string_vector){ 0 };
	if (!value)
		return NULL;
	TRY(is_split ? text_split(value, ',', arena, &words) : vector_push(&words, value));
	list->items = arena_copy(arena, words.items, words.count * sizeof(*words.items));
	list->count = words.count;
	return list->items ? NULL : error_no_memory();
}

static struct pp_error *change_filter(struct filter_options *options, const char *name,
				      const char *value, struct arena *arena)
{
	if (value && !(value = arena_strdup(arena, value)))
		return error_no_memory();
	if (text_equal(name, "time")) {
		options->time = value;
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(list_filters); i++) {
		if (text_equal(name, list_filters[i].name))
			return set_list((string_vector *)((char *)options + list_filters[i].offset),
					value, list_filters[i].is_split, arena);
	}
	return error_new(PP_EUSAGE, "%s: a walk has no such option", name);
}

static struct pp_error *set_filter(struct postperf_capture *capture, const char *name,
				   const char *value)
{
	struct filter_options changed = capture->filters;
	auto_filter struct filter trial = { 0 };

	TRY(change_filter(&changed, name, value, &capture->arena));
	TRY(filter_init(&trial, &changed, capture->analysis->capture));
	capture->filters = changed;
	return NULL;
}

struct postperf_error *postperf_capture_set(struct postperf_capture *capture, const char *name,
					    const char *value)
{
	if (!text_equal(name, "sources"))
		return published(set_filter(capture, name, value));
	capture->wants_sources = value;
	return NULL;
}
