/* Opens a capture's files in turn, and says what is wrong with them. */
#include <inttypes.h>

#include "formats/compress/decompress.h"
#include "formats/perf/reading.h"

static struct pp_error *not_a_capture(struct bytes contents)
{
	static const struct {
		const char *magic, *verdict;
	} kinds[] = {
		{ "\177ELF",
		  "is an ELF file, not a capture; give images with -k or --images, and the capture with -i" },
		{ "PK\3\4", "is a zip archive; unpack it, and give -i the capture inside" },
		{ "version https://git-lfs",
		  "is a Git LFS pointer, not a capture; run git lfs pull" },
	};

	if (!contents.size)
		return error_new(
			PP_ECORRUPT,
			"is empty; perhaps the recording or the copy failed, so ask for it again");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (bytes_start_with(contents, kinds[i].magic, strlen(kinds[i].magic)))
			return error_new(PP_EUNSUPPORTED, "%s", kinds[i].verdict);
	}
	return error_new(
		PP_EUNSUPPORTED,
		"is not a perf.data capture (it does not start with PERFILE2), nor a trace.dat or ftrace's text; give -i the file that perf record or trace-cmd wrote, or a copy of tracefs's trace");
}

/* The main file, then the parts by number, then the rest. */
static int compare_files(const void *left, const void *right)
{
	return strverscmp(((const struct capture_file *)left)->name,
			  ((const struct capture_file *)right)->name);
}

struct pp_error *capture_read_tracepoints(struct capture *capture, struct warnings *warnings)
{
	struct pp_error *error = tracepoints_read(capture->features.raw[FEATURE_TRACING_DATA],
						  &capture->tracepoints);

	if (error && error->code != PP_ECORRUPT)
		return error;
	if (error)
		warn(warnings, "%s: %s", capture->name, error->message);
	error_free(error);
	vector_for_each(item, &capture->events.all) {
		struct perf_event *event = *item;
		const struct tracepoint *tracepoint =
			tracepoints_find(&capture->tracepoints, event->attr.config);

		if (tracepoint && event->attr.type == EVENT_TRACEPOINT && !event->has_recorded_name)
			TRY(event_set_name(&capture->events, event, tracepoint->name));
	}
	return NULL;
}

static struct pp_error *read_perf_data(struct capture *capture, const struct blob *main_file,
				       const struct capture_options *options)
{
	struct file_range records;
	uint64_t number;

	TRY(header_read(capture, main_file, options->warnings, &records));
	TRY(index_records(capture, main_file, records, options));
	if (!capture->events.all.count)
		return error_new(
			PP_ECORRUPT,
			"ends before it describes any event; perhaps the recording failed, so ask for it again");
	vector_for_each(file, &capture->files.all) {
		if (capture_file_is_part(file->name, &number))
			TRY(index_records(capture, &file->contents,
					  (struct file_range){ 0, blob_full_size(&file->contents) },
					  options));
	}
	return NULL;
}

const struct capture_format perf_data_format = {
	is_capture, read_perf_data, "record with a larger -m or a lower -F",
	"record for longer, or with an event that occurs, such as -e cpu-clock"
};

static const struct capture_format *format_of(struct bytes contents,
					      const struct capture_format *const *formats)
{
	if (!formats)
		return is_capture(contents) ? &perf_data_format : NULL;
	while (*formats && !(*formats)->recognizes(contents))
		formats++;
	return *formats;
}

static struct pp_error *read_files(struct capture *capture, const struct capture_options *options)
{
	auto_spool struct spool spool = { options->temp_dir, .maps_start_only = true };
	struct capture_file *main_file;
	const struct capture_format *format;

	vector_sort(&capture->files.all, compare_files);
	main_file = capture_files_find(&capture->files, "data");
	if (!main_file)
		return not_a_capture((struct bytes){ 0 });
	TRY(blob_decompress_through(&main_file->contents, &spool,
				    &capture->damage.bad_compression));
	if (capture->damage.bad_compression && main_file->contents.bytes.size < strlen("PERFILE2"))
		return error_new(
			PP_ECORRUPT,
			"its compressed data is cut short before the first record; copy it again");
	format = format_of(main_file->contents.bytes, options->formats);
	if (!format)
		return not_a_capture(main_file->contents.bytes);
	capture->format = format;
	if (format != &perf_data_format)
		TRY(blob_map_rest(&main_file->contents));
	TRY(format->read(capture, &main_file->contents, options));
	index_finish(capture);
	return capture_read_tracepoints(capture, options->warnings);
}

/* One warning for a missing end, however it shows. */
static void warn_of_missing_end(const struct capture *capture, struct warnings *warnings)
{
	const struct capture_damage *damage = &capture->damage;
	auto_buffer struct buffer lost = { 0 };
	const char *cause = "it is cut short", *remedy = "copy it again";

	if (!damage->unfinished && !damage->cut && !damage->bad_compression &&
	    !damage->partial_bytes)
		return;
	if (damage->unfinished) {
		cause = "the recorder was killed before it finished";
		remedy = "next time stop perf record with Ctrl-C or SIGTERM";
	} else if (damage->bad_compression) {
		cause = "its compressed data is damaged or cut short";
	}
	if (damage->missing_bytes || damage->partial_bytes)
		buffer_printf(&lost, "%" PRIu64 " bytes of records",
			      damage->missing_bytes + damage->partial_bytes);
	else if (damage->unfinished || damage->bad_compression)
		buffer_puts(&lost, "the last records");
	if (!capture->is_pipe && (damage->unfinished || damage->cut))
		buffer_printf(
			&lost, "%s%s", lost.size ? ", and " : "",
			capture->features.arch ?
				"some header features" :
				"the header features (architecture, release, build ids, event names)");
	warn(warnings, "%s: %s. Kept: %" PRIu64 " samples. Lost: %s. To have it all, %s",
	     capture->name, cause, capture->totals.by_type[RECORD_SAMPLE],
	     lost.size ? buffer_string(&lost) : "its end", remedy);
}

size_t capture_find_gaps(const struct capture *capture, struct capture_gap out[MOST_CAPTURE_GAPS])
{
	const struct capture_totals *totals = &capture->totals;
	bool has_samples = totals->by_type[RECORD_SAMPLE];
	size_t count = 0;

	if (totals->cut_map_lists)
		out[count++] = (struct capture_gap){
			"map-list-cut",
			"perf record ran out of time listing a process's maps, so the code in the rest has no names",
			"record with a longer --proc-map-timeout, such as 5000"
		};
	if (totals->by_type[RECORD_AUXTRACE] || totals->by_type[RECORD_AUXTRACE_INFO])
		out[count++] = (struct capture_gap){
			"hardware-trace",
			has_samples ?
				"its hardware trace (Intel PT, CoreSight, SPE or the like) is not decoded, so only the ordinary samples count" :
				"it holds a hardware trace (Intel PT, CoreSight, SPE or the like) and no samples",
			"to turn the trace into samples, run this where it was recorded: perf inject --itrace --strip -i perf.data -o samples.data"
		};
	else if (!has_samples &&
		 (capture->features.raw[FEATURE_STAT].data || totals->by_type[RECORD_STAT_CONFIG] ||
		  totals->by_type[RECORD_STAT]))
		out[count++] = (struct capture_gap){
			"counts-only", "perf stat record wrote it, so it has counts and no samples",
			"'postperf stat report' prints the counts; or take samples with perf record"
		};
	else if (!has_samples)
		out[count++] = (struct capture_gap){ "no-samples", "it has no samples",
						     capture->format->empty_remedy };
	return count;
}

static void warn_of_state(const struct capture *capture, struct warnings *warnings)
{
	const struct capture_totals *totals = &capture->totals;
	const struct capture_damage *damage = &capture->damage;
	uint64_t lost = MAX(totals->lost_records, totals->lost_samples),
		 samples = totals->by_type[RECORD_SAMPLE];
	double lost_percent = 100 * (double)lost / MAX((double)lost + (double)samples, 1);

	if (damage->account)
		warn(warnings, "%s: %s", capture->name, damage->account);
	else
		warn_of_missing_end(capture, warnings);
	if (damage->skipped_places && !damage->account)
		warn(warnings,
		     "%s: skipped %" PRIu64 " damaged bytes in %" PRIu64
		     " place%s, the first at offset %#" PRIx64
		     "; the records around them are kept, but names may be missing. Copy it again",
		     capture->name, damage->skipped_bytes, damage->skipped_places,
		     damage->skipped_places > 1 ? "s" : "", damage->first_skipped_offset);
	if (lost)
		warn_share(warnings, lost_percent,
			   "%s: the kernel dropped %s%" PRIu64
			   " records while recording (%.2f%% of samples); %s",
			   capture->name, totals->may_have_lost_more ? "at least " : "", lost,
			   lost_percent, capture->format->loss_remedy);
	if (capture->features.raw[FEATURE_DIR_FORMAT].data &&
	    !capture_files_find(&capture->files, "data.0"))
		warn(warnings,
		     "%s: perf record --threads wrote its samples to files data.0, data.1 and so on, which are missing; give -i the whole directory",
		     capture->name);
	if (!capture->events.all_timed && samples)
		warn(warnings,
		     "%s: not all its records have a time, so they are taken in file order, and a sample may miss a map made on another CPU; record with -T",
		     capture->name);
	if (totals->unknown_records)
		note(warnings,
		     "%s: skipped %" PRIu64
		     " records of unknown types, which a newer recorder wrote",
		     capture->name, totals->unknown_records);
}

struct pp_error *capture_open(const char *name, struct capture_files *files,
			      const struct capture_options *options, struct capture **out)
{
	struct capture *capture = calloc(1, sizeof(*capture));
	struct pp_error *error;

	if (!capture) {
		capture_files_deinit(files);
		return error_no_memory();
	}
	capture->files = *files;
	*files = (struct capture_files){ 0 };
	capture->name = arena_strdup(&capture->arena, name);
	error = capture->name ? read_files(capture, options) : error_no_memory();
	if (error) {
		capture_close(capture);
		return error_wrap(error, "%s", name);
	}
	warn_of_state(capture, options->warnings);
	*out = capture;
	return NULL;
}

void capture_close(struct capture *capture)
{
	if (!capture)
		return;
	capture_files_deinit(&capture->files);
	vector_for_each(blob, &capture->spools)
		blob_deinit(blob);
	vector_deinit(&capture->spools);
	event_list_deinit(&capture->events);
	features_deinit(&capture->features);
	tracepoints_deinit(&capture->tracepoints);
	vector_deinit(&capture->named_frames);
	vector_deinit(&capture->chunks);
	vector_deinit(&capture->sideband);
	arena_deinit(&capture->anonymous_maps);
	vector_deinit(&capture->vendor_records);
	vector_deinit(&capture->untimed_records);
	hash_table_deinit(&capture->deferred_chains);
	hash_table_deinit(&capture->cgroups);
	arena_deinit(&capture->arena);
	free(capture);
}

bool capture_any_event_has(const struct capture *capture, uint64_t fields)
{
	vector_for_each(event, &capture->events.all) {
		if ((*event)->attr.sample_type & fields)
			return true;
	}
	return false;
}

struct bytes capture_deferred_chain(const struct capture *capture, int32_t tid, uint64_t cookie)
{
	const struct bytes *entries =
		hash_table_get(&capture->deferred_chains, deferred_chain_key(tid, cookie));

	return entries ? *entries : (struct bytes){ 0 };
}

const char *capture_cgroup_of(const struct capture *capture, const struct perf_sample *sample)
{
	const struct cgroup_body *cgroup;

	if (!(sample->event->attr.sample_type & SAMPLE_CGROUP))
		return NULL;
	cgroup = hash_table_get(&capture->cgroups, sample_rare_fields(sample)->cgroup);
	return cgroup ? cgroup->path : "unknown";
}

struct pp_error *capture_require_cgroups(const struct capture *capture, const char *asker)
{
	if (capture_any_event_has(capture, SAMPLE_CGROUP))
		return NULL;
	return error_new(
		PP_EUSAGE,
		"%s: its samples do not say which cgroup they ran in, so %s cannot work; record with --all-cgroups",
		capture->name, asker);
}
