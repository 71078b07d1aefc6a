#include "analyzer/doctor/recording.h"

#include <inttypes.h>

#include "analyzer/image/debug_info.h"
#include "analyzer/intervals/intervals.h"
#include "analyzer/locate/unused_files.h"

/* Warnings that a problem of its own puts better, by words that they hold. */
static const struct {
	const char *words, *id; /* a NULL @id stands for the list of images */
} retold[] = {
	{ "unnamed frames in", NULL },
	{ ": refused ", NULL },
	{ "the recorder was killed", "killed-recorder" },
	{ ": it is cut short. Kept", "cut-short" },
	{ "damaged or cut short. Kept", "damaged" },
	{ " damaged bytes in ", "damaged" },
	{ ", the first at ", "damaged" },
	{ "the kernel dropped", "lost-samples" },
	{ "unnamed kernel frames", "restricted-addresses" },
	{ "unnamed kernel frames", "unmapped-kernel-addresses" },
};

static struct pp_error *add(struct diagnosis *diagnosis, const char *id, const char *text,
			    const char *remedy)
{
	return text ? vector_push(&diagnosis->problems,
				  (struct recording_problem){ id, text, remedy }) :
		      error_no_memory();
}

static struct pp_error *check_file(const struct capture *capture, struct diagnosis *out)
{
	uint64_t lost = MAX(capture->totals.lost_records, capture->totals.lost_samples);
	const struct capture_damage *damage = &capture->damage;
	struct capture_gap gaps[MOST_CAPTURE_GAPS];
	size_t gap_count = capture_find_gaps(capture, gaps);

	if (damage->unfinished)
		TRY(add(out, "killed-recorder",
			"the recorder was killed, so the last samples, the build ids and the description of the machine are missing",
			"stop perf record with Ctrl-C or SIGTERM, and let it finish"));
	else if (damage->cut)
		TRY(add(out, "cut-short", "the end of the file is missing",
			"copy the capture again"));
	if (damage->skipped_bytes || damage->bad_compression)
		TRY(add(out, "damaged", "some records are damaged, and were skipped",
			"copy the capture again, in binary mode"));
	if (lost)
		TRY(add(out, "lost-samples",
			arena_printf(&out->arena,
				     "the kernel dropped %" PRIu64 " records (%.2f%% of samples)",
				     lost, percent_of(lost, lost + out->samples)),
			capture->format == &perf_data_format ?
				"record with a larger buffer (-m 1024) or a lower rate (-F)" :
				capture->format->loss_remedy));
	for (size_t i = 0; i < gap_count; i++)
		TRY(add(out, gaps[i].id, gaps[i].cause, gaps[i].remedy));
	return NULL;
}

static struct pp_error *check_build_ids(struct diagnosis *out)
{
	size_t files = 0, without = 0;

	vector_for_each(finding, &out->images) {
		enum object_kind kind = finding->object->kind;

		if (kind == OBJECT_KERNEL || kind == OBJECT_MODULE || kind == OBJECT_FILE) {
			files++;
			without += !finding->object->build_id.size;
		}
	}
	if (!files || without < files)
		return NULL;
	return add(
		out, "no-build-ids",
		"the capture has no build ids, so files are matched by name, and a program of another build would go unnoticed",
		"record with --buildid-mmap (Linux 5.12 and later), or into a file without -B");
}

static struct pp_error *check_kernel(const struct walk_totals *totals,
				     const struct kernel_map *kernel, struct diagnosis *out)
{
	uint64_t unmapped = totals->with_unmapped_kernel_frame,
		 inferred = totals->with_inferred_frame;

	if (kernel->is_restricted && (unmapped || inferred || kernel->has_slide))
		return add(
			out, "restricted-addresses",
			arena_printf(
				&out->arena,
				"kptr_restrict hid the addresses of the kernel and its modules; %.2f%% of samples have inferred names, and %.2f%% a kernel frame with none",
				percent_of(inferred, out->samples),
				percent_of(unmapped, out->samples)),
			"record as root after 'sudo sysctl kernel.kptr_restrict=0', or send from the same boot: sudo cat /proc/kallsyms > kallsyms");
	/* The recorded map leaves out the init code, which only vmlinux can account for. */
	if (!inferred && (!unmapped || !kernel->kernel.image))
		return NULL;
	return add(
		out, "unmapped-kernel-addresses",
		arena_printf(
			&out->arena,
			"some kernel addresses are in no recorded map, as when a module is loaded during the recording; %.2f%% of samples have inferred names, and %.2f%% a kernel frame with none",
			percent_of(inferred, out->samples), percent_of(unmapped, out->samples)),
		"send from the same boot, for --proc-modules: sudo cat /proc/modules > modules");
}

static struct pp_error *add_unwind_stop(struct diagnosis *out, enum unwind_stop stop,
					uint64_t samples)
{
	const char *text = unwind_stop_text(stop), *semicolon = strstr(text, "; ");
	int length = (int)(semicolon ? (size_t)(semicolon - text) : strlen(text));

	return add(out, "incomplete-user-stacks",
		   arena_printf(&out->arena, "in %.2f%% of samples, user stacks %.*s",
				percent_of(samples, out->samples), length, text),
		   semicolon ? semicolon + 2 : NULL);
}

static struct pp_error *check_user_stacks(const struct walk_totals *totals, struct diagnosis *out)
{
	uint64_t too_short = totals->unwind_stops[UNWIND_DUMP_TOO_SHORT];

	if (too_short)
		TRY(add(out, "short-stack-dumps",
			arena_printf(&out->arena,
				     "in %.2f%% of samples the user stack is deeper than its dump",
				     percent_of(too_short, out->samples)),
			"record with --call-graph dwarf,32768"));
	for (enum unwind_stop stop = UNWIND_UNSUPPORTED_ARCH; stop < UNWIND_STOP_COUNT; stop++) {
		if (totals->unwind_stops[stop] && stop != UNWIND_DUMP_TOO_SHORT)
			TRY(add_unwind_stop(out, stop, totals->unwind_stops[stop]));
	}
	if (totals->with_unmapped_user_frame)
		TRY(add(out, "unmapped-user-addresses",
			arena_printf(
				&out->arena,
				"%.2f%% of samples have a user address that no map covers, as happens in code without frame pointers",
				percent_of(totals->with_unmapped_user_frame, out->samples)),
			"record with --call-graph dwarf, or build with -fno-omit-frame-pointer"));
	return NULL;
}

static struct pp_error *check_ftrace_stacks(const struct walk_totals *totals, struct diagnosis *out)
{
	if (!totals->with_unmapped_user_frame)
		return NULL;
	return add(
		out, "unmapped-user-addresses",
		arena_printf(
			&out->arena,
			"%.2f%% of samples have user addresses, which stay unnamed because ftrace does not record what a process has mapped",
			percent_of(totals->with_unmapped_user_frame, out->samples)),
		"record the same events with perf record -g");
}

struct pp_error *find_recording_problems(const struct analysis *analysis,
					 const struct kernel_map *kernel,
					 struct diagnosis *diagnosis)
{
	TRY(check_file(analysis->capture, diagnosis));
	TRY(check_kernel(&analysis->totals, kernel, diagnosis));
	if (analysis->capture->format != &perf_data_format)
		return check_ftrace_stacks(&analysis->totals, diagnosis);
	TRY(check_build_ids(diagnosis));
	return check_user_stacks(&analysis->totals, diagnosis);
}

static bool is_retold(const struct diagnosis *diagnosis, const char *warning)
{
	vector_for_each(problem, &diagnosis->problems) {
		if (problem->remedy && strstr(warning, problem->text))
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(retold); i++) {
		if (!strstr(warning, retold[i].words))
			continue;
		if (!retold[i].id)
			return true;
		vector_for_each(problem, &diagnosis->problems) {
			if (text_equal(problem->id, retold[i].id))
				return true;
		}
	}
	return false;
}

/* Other commands meet damaged DWARF only when they look up a line. */
static struct pp_error *check_dwarf(const struct diagnosis *diagnosis, struct warnings *warnings)
{
	vector_for_each(finding, &diagnosis->images) {
		struct debug_info *info;

		if (!finding->account.image)
			continue;
		TRY(debug_info_get(finding->account.image, &info));
		if (info->problem)
			warn(warnings, "no source lines from %s", info->problem);
		if (info->split_gap)
			warn(warnings, "inlined functions are missing from %s", info->split_gap);
	}
	return NULL;
}

static struct pp_error *pass_over(void *context, const struct interval *interval,
				  const struct timed_record *origin, struct stage_output *out)
{
	(void)context, (void)interval, (void)origin, (void)out;
	return NULL;
}

/* Some faults of a recording show only when its events are paired. */
static struct pp_error *check_intervals(struct analysis *analysis)
{
	struct interval_options options = { 0 };
	struct interval_plan *plan;

	TRY(interval_plan_make(analysis, NULL, &plan));
	interval_plan_warn(plan);
	options.kinds = plan->kinds & EVERY_INTERVAL_KIND;
	return options.kinds ? intervals_scan(plan, &options, pass_over, NULL) : NULL;
}

static struct pp_error *check_code(struct diagnosis *diagnosis)
{
	vector_for_each(finding, &diagnosis->images) {
		const struct image *image = finding->account.image;

		if (finding->self_samples && image && image->file && !finding->account.code_file)
			TRY(add(diagnosis, "no-code",
				arena_printf(
					&diagnosis->arena,
					"%s has symbols but no code, so it cannot be annotated",
					finding->object->name),
				"give the file that ran beside its debug file"));
	}
	return NULL;
}

static struct pp_error *check_unused_files(struct locator *locator, struct diagnosis *diagnosis)
{
	auto_buffer struct buffer text = { 0 };

	locator_put_unused_files(locator, &text);
	if (!text.size)
		return buffer_check(&text);
	return add(
		diagnosis, "unused-files", arena_strdup(&diagnosis->arena, buffer_string(&text)),
		"compare with the images below; a program with no recorded build id is found only under its recorded name");
}

struct pp_error *list_other_warnings(struct analysis *analysis, struct diagnosis *diagnosis)
{
	struct warnings *warnings = analysis->warnings;
	size_t kept;

	TRY(check_unused_files(analysis->locator, diagnosis));
	TRY(check_code(diagnosis));
	if (!warnings)
		return NULL;
	TRY(check_dwarf(diagnosis, warnings));
	/* Of the remarks on the walk, stderr gets only the warnings that doctor puts no better. */
	kept = warnings->list.count;
	analysis_warn(analysis);
	TRY(frames_find_sources(&analysis->frames, SOURCE_WITH_INLINES, warnings));
	TRY(check_intervals(analysis));
	for (size_t i = kept; i < warnings->list.count; i++) {
		struct warning warning = warnings->list.items[i];

		if (warning.severity == SEVERITY_WARNING && !is_retold(diagnosis, warning.text))
			warnings->list.items[kept++] = warning;
	}
	warnings->list.count = kept;
	warnings_sort(warnings);
	vector_for_each(warning, &warnings->list) {
		if (warning->severity == SEVERITY_WARNING && !is_retold(diagnosis, warning->text))
			TRY(add(diagnosis, "warning", warning->text, NULL));
	}
	return NULL;
}
