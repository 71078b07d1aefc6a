#include "analyzer/diff/runs.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <sys/stat.h>

#include "analyzer/locate/roots/file_facts.h"
#include "formats/io/blob.h"

#define LONGEST_TICK 10000000 /* ns; the kernel ends throttling at its next tick */
#define THROTTLE_SLOTS 1024

void diff_run_deinit(struct diff_run *run)
{
	profile_destroy(run->profile);
	filter_deinit(&run->filter);
	analysis_close(run->analysis);
	free(run->is_work_event);
}

static struct pp_error *add_once(const char *path, struct warnings *warnings, string_vector *paths)
{
	struct stat status, other;
	bool is_there = !stat(path, &status);

	vector_for_each(known, paths) {
		if (is_there && !stat(*known, &other) && status.st_dev == other.st_dev &&
		    status.st_ino == other.st_ino) {
			note(warnings, "%s: was given twice for one side, and counts once", path);
			return NULL;
		}
	}
	return vector_push(paths, path);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool is_perf_directory(const char *path)
{
	auto_buffer struct buffer data = { 0 };
	struct stat status;

	buffer_printf(&data, "%s/data", path);
	return !stat(buffer_string(&data), &status) && S_ISREG(status.st_mode);
}

/* A file that may be a spoilt recording is kept, so that opening it says what is wrong. */
static bool may_be_recording(const char *path)
{
	auto_blob struct blob contents = { 0 };
	enum file_kind kind;
	struct stat status;

	if (is_directory(path))
		return is_perf_directory(path);
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return false;
	if (text_ends_with(path, ".data") || text_ends_with(path, ".dat") ||
	    !succeeded(blob_map_path(path, &contents)) ||
	    !succeeded(file_kind_inside(contents.bytes, &kind)))
		return true;
	return kind == FILE_CAPTURE || kind == FILE_ARCHIVE || kind == FILE_UNEXPANDABLE;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct pp_error *diff_list_runs(const char *path, struct arena *arena, struct warnings *warnings,
				string_vector *paths)
{
	struct pp_error *error = NULL;
	struct dirent **entries;
	bool has_any = false;
	int count;

	if (!is_directory(path) || is_perf_directory(path))
		return add_once(path, warnings, paths);
	count = scandir(path, &entries, is_visible, compare_names);
	if (count < 0)
		return error_from_errno(errno, "%s", path);
	for (int i = 0; i < count; i++) {
		const char *member =
			arena_printf(arena, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
				     entries[i]->d_name);

		free(entries[i]);
		if (error || !member) {
			error = error ?: error_no_memory();
		} else if (text_ends_with(member, ".old")) {
			note(warnings,
			     "%s: was left out, since perf gives that name to a recording that it replaced",
			     member);
		} else if (may_be_recording(member)) {
			has_any = true;
			error = add_once(member, warnings, paths);
		} else {
			note(warnings, "%s: was left out, since it is no recording", member);
		}
	}
	free(entries);
	if (error || has_any)
		return error;
	return error_new(PP_ENOTFOUND, "%s: holds no recording; put captures or bundles in it",
			 path);
}

struct pp_error *diff_run_count_work(struct diff_run *run, const char *event,
				     const struct filter_options *filters)
{
	const struct capture *capture = run->analysis->capture;
	struct filter_options wanted = *filters;
	auto_filter struct filter filter = { 0 };
	auto_profile struct profile *profile = NULL;
	struct pp_error *error;
	double variance = 0;

	/* The work is the same, whichever code is looked at. */
	wanted.dsos = wanted.symbols = wanted.conditions = (string_vector){ 0 };
	wanted.weight = NULL;
	wanted.events = (string_vector){ &event, 1, 1 };
	error = filter_init(&filter, &wanted, capture);
	if (error)
		return error_wrap(error, "--per-event");
	TRY(profile_build(run->analysis, &(struct profile_options){ .filter = &filter }, &profile));
	vector_for_each(row, &profile->rows) {
		struct amount amount = amount_of(row->weight);

		/* The period of a wait is its length, and not a count. */
		run->work += row->event->is_off_cpu ? (double)row->weight.samples : amount.sum;
		variance += row->event->is_off_cpu ? 0 : fmax(amount.squares - amount.sum, 0);
	}
	if (run->work <= 0)
		return error_new(
			PP_ENOTFOUND,
			"%s: has no samples of %s, so its work is unknown; check the filters, or give --per",
			capture->name, event);
	run->work_variance = variance / (run->work * run->work);
	run->is_work_event = take(filter.events);
	return NULL;
}

static struct pp_error *get_magnitude(const struct sort_key *key, const struct sample *sample,
				      struct key_value *out, struct buffer *text)
{
	int dropped = 61 - __builtin_clzll(sample->period | 4);

	(void)key, (void)text;
	/* A tracepoint or an interval that occurs while the CPU is idle is as real as any other. */
	if (!sample->task->pid && !sample->task->tid && !sample->event->is_off_cpu &&
	    sample->event->attr.type != EVENT_TRACEPOINT) {
		out->is_absent = true;
		return NULL;
	}
	out->number = sample->period >> dropped << dropped;
	return NULL;
}

struct sort_key magnitude_key(void)
{
	return (struct sort_key){ "magnitude", "", &key_as_unsigned, .of_sample = get_magnitude };
}

bool diff_run_is_idle(const struct diff_run *run, const struct profile_row *row)
{
	const struct filter_options *chosen = run->filter.options;

	return sample_value(row->values, &run->magnitude).is_absent &&
	       !(chosen && (chosen->comms.count || chosen->pids.count || chosen->tids.count));
}

struct throttling {
	uint64_t since[THROTTLE_SLOTS];
	double *sum;
};

/* A record that ends the throttling follows, in the same buffer, the one that began it. */
static struct pp_error *add_throttle(void *context, const struct record *record, uint64_t position)
{
	struct throttling *throttling = context;
	struct cursor cursor = record_cursor(record);
	uint64_t time = cursor_u64(&cursor);
	uint64_t *start = &throttling->since[cursor_u64(&cursor) % THROTTLE_SLOTS];

	(void)position;
	if (record->type == RECORD_UNTHROTTLE && *start && time > *start)
		*throttling->sum += (double)MIN(time - *start, LONGEST_TICK);
	*start = record->type == RECORD_THROTTLE ? time : 0;
	return NULL;
}

static struct pp_error *add_throttled_time(const struct capture *capture, double *sum)
{
	return capture_each_record(capture, BIT(RECORD_THROTTLE) | BIT(RECORD_UNTHROTTLE),
				   add_throttle, &(struct throttling){ .sum = sum });
}

/* How long the event was sampled, summed over the CPUs; or failing that, the capture's length. */
static double sampled_time(const struct diff_run *run)
{
	const struct capture_totals *totals = &run->analysis->capture->totals;
	const struct perf_attr *attr = &run->event->attr;
	double samples = (double)run->profile->events[run->event->index].all.samples;

	if (attr_has(attr, ATTR_FREQ))
		return samples * NS_PER_SECOND / (double)MAX(attr->period, 1);
	if (event_counts_time(run->event))
		return samples * (double)attr->period;
	return (double)(totals->last_sample_time - totals->first_sample_time);
}

/* Some kernels count the ticks that a clock skips as lost, and add their time to the next sample.
 */
static double ticks_made_up(const struct diff_run *run)
{
	struct weight all = run->profile->events[run->event->index].all;

	if (!event_counts_time(run->event) || run->event->is_off_cpu)
		return 0;
	return fmax((double)all.period / fmax(sampled_time(run), 1) - 1, 0) * (double)all.samples;
}

static void add_loss(struct run_loss *loss, double part, double whole, const char *cause)
{
	double fraction = part / fmax(whole, 1);

	if (fraction > loss->fraction)
		loss->cause = cause;
	loss->fraction += fraction;
}

struct pp_error *diff_run_loss(const struct diff_run *run, struct run_loss *out)
{
	const struct capture *capture = run->analysis->capture;
	const struct capture_totals *totals = &capture->totals;
	const struct capture_damage *damage = &capture->damage;
	double samples = (double)totals->by_type[RECORD_SAMPLE];
	double bytes = (double)(damage->missing_bytes + damage->skipped_bytes);
	struct run_loss loss = { 0 };
	double throttled = 0;

	add_loss(&loss,
		 fmax((double)totals->lost_records,
		      (double)totals->lost_samples - ticks_made_up(run)),
		 samples, "the kernel dropped samples; record with a larger -m or a lower -F");
	if (totals->by_type[RECORD_THROTTLE]) {
		TRY(add_throttled_time(capture, &throttled));
		add_loss(&loss, throttled, sampled_time(run),
			 "the kernel throttled the sampling; record with a lower -F");
	}
	add_loss(&loss, (double)run->analysis->totals.malformed, samples,
		 "some samples are damaged; copy it again");
	add_loss(&loss, bytes,
		 capture->data_size ? (double)capture->data_size - bytes : (double)capture->size,
		 "a part of the file is missing or damaged; copy it again");
	loss.has_no_end = damage->unfinished || damage->bad_compression ||
			  (damage->partial_bytes && !damage->missing_bytes);
	if (loss.has_no_end)
		loss.cause = damage->unfinished ?
				     "the recorder was killed; record again, and let it finish" :
				     "its end is missing or damaged; copy it again";
	*out = loss;
	return NULL;
}
