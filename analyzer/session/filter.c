#include "analyzer/session/filter.h"

#include <fnmatch.h>

#include "formats/base/text.h"
#include "formats/perf/hybrid.h"

#define MOST_CGROUPS_NAMED 8

static struct pp_error *parse_numbers(const string_vector *words, const char *option,
				      range_vector *out)
{
	vector_for_each(word, words) {
		auto_free char *first = strdup(*word);
		char *dash = first ? strchr(first, '-') : NULL;
		struct number_range range;

		if (!first)
			return error_no_memory();
		if (dash)
			*dash = 0;
		if (!text_to_u64(first, 10, &range.first) ||
		    !text_to_u64(dash ? dash + 1 : first, 10, &range.last) ||
		    range.first > range.last)
			return error_new(PP_EUSAGE,
					 "%s takes numbers or ranges, as in 1,4-7; not '%s'",
					 option, *word);
		TRY(vector_push(out, range));
	}
	return NULL;
}

/* Exactly, since a double cannot hold every nanosecond. An empty text leaves @ns alone. */
static bool parse_seconds(const char **text, uint64_t *ns)
{
	const char *at = *text;
	uint64_t value = 0;

	for (; is_digit(*at); at++) {
		if (value > UINT64_MAX / NS_PER_SECOND / 10 - 1)
			return false;
		value = value * 10 + (uint64_t)(*at - '0');
	}
	value *= NS_PER_SECOND;
	if (*at == '.') {
		for (uint64_t unit = NS_PER_SECOND / 10; is_digit(*++at); unit /= 10)
			value += unit * (uint64_t)(*at - '0');
	}
	if (at != *text)
		*ns = value;
	*text = at;
	return true;
}

/* START,STOP with either left out. */
static bool parse_time_range(const char **text, struct number_range *range)
{
	*range = (struct number_range){ 0, UINT64_MAX };
	if (!parse_seconds(text, &range->first))
		return false;
	if (**text == ',') {
		++*text;
		if (!parse_seconds(text, &range->last))
			return false;
	}
	return range->first <= range->last && (!**text || **text == ' ');
}

static bool parse_percent(const char **text, double *share)
{
	char *end;

	*share = strtod(*text, &end) / 100;
	if (end == *text || *end != '%')
		return false;
	*text = end + 1;
	return *share >= 0 && *share <= 1;
}

/* 10% or 10%/1 is the first tenth, 10%/2 the second, and 10%-30% the next two. */
static bool parse_slice(const char **text, const struct capture_totals *totals,
			struct number_range *range)
{
	double span = (double)(totals->last_sample_time - totals->first_sample_time), from = 0, to;

	if (!parse_percent(text, &to))
		return false;
	if (**text == '-') {
		from = to;
		++*text;
		if (!parse_percent(text, &to))
			return false;
	} else if (**text == '/') {
		char *end;
		double nth = (double)strtoul(*text + 1, &end, 10);

		from = to * (nth - 1);
		to *= nth;
		*text = end;
	}
	if (from < 0 || from >= to || to > 1.000001)
		return false;
	range->first = totals->first_sample_time + (uint64_t)(from * span + 0.5);
	range->last = to >= 0.999999 ? UINT64_MAX :
				       totals->first_sample_time + (uint64_t)(to * span + 0.5) - 1;
	return !**text || **text == ',';
}

static struct pp_error *parse_times(struct filter *filter, const char *text,
				    const struct capture *capture)
{
	bool in_percent = strchr(text, '%');

	for (const char *at = text; *at; at += *at != 0) {
		struct number_range range;

		if (in_percent ? !parse_slice(&at, &capture->totals, &range) :
				 !parse_time_range(&at, &range))
			return error_new(
				PP_EUSAGE,
				"--time takes START,STOP in seconds (several with spaces between), or slices such as 10%%/2 or 0%%-10%%; not '%s'",
				text);
		/* The closing samples stand for the whole recording, and so are in no part of it.
		 */
		if (range.first > capture->totals.first_sample_time)
			range.last = MIN(range.last, CLOSING_TIME - 1);
		TRY(vector_push(&filter->times, range));
	}
	return NULL;
}

/* "cycles" also stands for cycles:ppp and cycles/period=9/. */
static bool names_event(const char *word, size_t length, const char *name)
{
	return length && strncmp(name, word, length) == 0 &&
	       (!name[length] || name[length] == ':' || name[length] == '/');
}

static struct pp_error *no_such_event(const struct capture *capture, const char *word,
				      size_t length)
{
	auto_buffer struct buffer names = { 0 };

	vector_for_each(event, &capture->events.all)
		buffer_printf(&names, "%s%s", names.size ? ", " : "", (*event)->name);
	return error_new(PP_EUSAGE, "%s: has no event '%.*s'; it has %s", capture->name,
			 (int)length, word, buffer_string(&names));
}

/* A comma between slashes is part of an event's name. */
static size_t event_word_length(const char *list)
{
	bool in_terms = false;
	size_t length = 0;

	for (; list[length] && (list[length] != ',' || in_terms); length++)
		in_terms ^= list[length] == '/';
	return length;
}

static struct pp_error *choose_events(struct filter *filter, const char *list,
				      const struct capture *capture)
{
	auto_buffer struct buffer kind = { 0 };

	while (*list) {
		size_t length = event_word_length(list);
		auto_free char *word = strndup(list, length);
		bool is_known = false;

		if (!word)
			return error_no_memory();
		vector_for_each(event, &capture->events.all) {
			kind.size = 0;
			event_put_kind(&kind, *event);
			if (names_event(list, length, (*event)->name) ||
			    names_event(list, length, buffer_string(&kind)) ||
			    event_is_called(*event, word))
				filter->events[(*event)->index] = is_known = true;
		}
		if (!is_known)
			return no_such_event(capture, list, length);
		list += length + (list[length] != 0);
	}
	return NULL;
}

/* An interval has the fields of the event that began it, which -e does not name. */
static struct event_subset events_with_fields(const struct filter *filter,
					      const struct capture *capture)
{
	vector_for_each(event, &capture->events.all) {
		if ((*event)->is_off_cpu && filter->events && filter->events[(*event)->index])
			return (struct event_subset){ capture };
	}
	return filter_events(filter, capture);
}

/* A pattern with no slash in front may start at any level. It takes in all that lies under it. */
static bool names_cgroup(const char *pattern, const char *path)
{
	if (pattern[0] == '/')
		return !pattern[1] ||
		       !fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR | FNM_NOESCAPE);
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		if (!fnmatch(pattern, slash + 1, FNM_PATHNAME | FNM_LEADING_DIR | FNM_NOESCAPE))
			return true;
	}
	return false;
}

static struct pp_error *no_such_cgroup(const struct capture *capture, const char *pattern)
{
	auto_vector string_vector paths = { 0 };
	auto_buffer struct buffer known = { 0 };
	const struct cgroup_body *cgroup;

	hash_table_for_each(cgroup, &capture->cgroups)
		TRY(vector_push(&paths, cgroup->path));
	vector_sort(&paths, compare_texts);
	for (size_t i = 0; i < MIN(paths.count, MOST_CGROUPS_NAMED); i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", paths.items[i]);
	return error_new(PP_EUSAGE, "%s: has no cgroup '%s'; it has %s%s", capture->name, pattern,
			 paths.count ? buffer_string(&known) : "no record of their paths",
			 paths.count > MOST_CGROUPS_NAMED ?
				 " and more, which 'postperf report -s cgroup' lists" :
				 "");
}

static struct pp_error *choose_cgroups(struct filter *filter, const char *given,
				       const struct capture *capture)
{
	static const char mount_point[] = "/sys/fs/cgroup/";
	auto_free char *pattern = strdup(
		given + (text_starts_with(given, mount_point) ? strlen(mount_point) - 1 : 0));
	struct cgroup_body *cgroup;
	bool is_known = false;

	if (!pattern)
		return error_no_memory();
	if (strlen(pattern) > 1 && text_ends_with(pattern, "/"))
		pattern[strlen(pattern) - 1] = 0;
	TRY(capture_require_cgroups(capture, "--cgroup"));
	hash_table_for_each(cgroup, &capture->cgroups) {
		if (!names_cgroup(pattern, cgroup->path))
			continue;
		TRY(hash_table_put(&filter->cgroups, cgroup->id, cgroup));
		is_known = true;
	}
	return is_known ? NULL : no_such_cgroup(capture, given);
}

struct pp_error *filter_init(struct filter *filter, const struct filter_options *options,
			     const struct capture *capture)
{
	*filter = (struct filter){
		.options = options,
		.selects_samples = options->time || options->cpus.count || options->events.count ||
				   options->cgroups.count,
		.selects_places = options->dsos.count || options->symbols.count,
	};
	TRY(parse_numbers(&options->cpus, "--cpu", &filter->cpus));
	TRY(parse_numbers(&options->pids, "--pid", &filter->pids));
	TRY(parse_numbers(&options->tids, "--tid", &filter->tids));
	vector_for_each(pattern, &options->cgroups)
		TRY(choose_cgroups(filter, *pattern, capture));
	if (options->time)
		TRY(parse_times(filter, options->time, capture));
	if (options->events.count) {
		filter->events = calloc(capture->events.all.count, sizeof(bool));
		if (!filter->events)
			return error_no_memory();
	}
	vector_for_each(list, &options->events)
		TRY(choose_events(filter, *list, capture));
	vector_for_each(event, &capture->events.all) {
		if (filter->cpus.count && !((*event)->attr.sample_type & SAMPLE_CPU) &&
		    !event_is_dummy(*event))
			return error_new(
				PP_EUSAGE,
				"%s: its samples do not say which CPU they ran on, so --cpu cannot work; record with -a or --sample-cpu",
				capture->name);
	}
	return field_filter_create(options, events_with_fields(filter, capture), &filter->fields);
}

struct pp_error *filter_init_joined(struct filter *filter, const struct filter_options *options,
				    struct capture *capture)
{
	TRY(filter_init(filter, options, capture));
	return event_list_join_core_types(&capture->events, filter->events);
}

void filter_deinit(struct filter *filter)
{
	vector_deinit(&filter->times);
	vector_deinit(&filter->cpus);
	vector_deinit(&filter->pids);
	vector_deinit(&filter->tids);
	hash_table_deinit(&filter->cgroups);
	free(take(filter->events));
	field_filter_destroy(take(filter->fields));
}

bool ranges_meet(const range_vector *ranges, uint64_t first, uint64_t last)
{
	vector_for_each(range, ranges) {
		if (last >= range->first && first <= range->last)
			return true;
	}
	return !ranges->count;
}

static bool ranges_allow(const range_vector *ranges, uint64_t number)
{
	return ranges_meet(ranges, number, number);
}

static bool lists(const string_vector *names, const char *name)
{
	vector_for_each(listed, names) {
		if (text_equal(*listed, name))
			return true;
	}
	return false;
}

bool filter_has_time(const struct filter *filter, const struct perf_sample *sample)
{
	return ranges_allow(&filter->times, sample->time) &&
	       ranges_allow(&filter->cpus, sample->cpu);
}

bool filter_has_sample(const struct filter *filter, const struct perf_sample *sample,
		       const struct perf_event *event)
{
	if (filter->cgroups.count &&
	    !hash_table_get(&filter->cgroups, sample_rare_fields(sample)->cgroup))
		return false;
	return (!filter->events || filter->events[event->index]) && filter_has_time(filter, sample);
}

bool filter_has_task(const struct filter *filter, const struct task *task)
{
	if (filter->options && filter->options->comms.count &&
	    !lists(&filter->options->comms, task->comm))
		return false;
	return ranges_allow(&filter->pids, (uint64_t)task->pid) &&
	       ranges_allow(&filter->tids, (uint64_t)task->tid);
}

static bool lists_function(const string_vector *names, const struct function *function)
{
	for (const struct other_name *other = function->other_names; other; other = other->next) {
		if (lists(names, other->name) || lists(names, other->stored))
			return true;
	}
	return lists(names, function->symbol->name);
}

bool filter_has_frame(const struct filter *filter, const struct frame *frame)
{
	const struct filter_options *options = filter->options;

	if (!filter->selects_places)
		return true;
	if (options->dsos.count && !lists(&options->dsos, frame_object_short_name(frame)) &&
	    !lists(&options->dsos, frame_object_name(frame)))
		return false;
	return !options->symbols.count || lists(&options->symbols, frame_name(frame)) ||
	       (frame->function && lists_function(&options->symbols, frame->function));
}
