#include "analyzer/bundle/bundle.h"

#include "analyzer/kernel/space/kernel_map.h"
#include "analyzer/profile/profile.h"
#include "formats/io/spool.h"

static const char *const code_owners[] = {
	[BUNDLE_PROGRAM_CODE] = "the programs",
	[BUNDLE_KERNEL_CODE] = "vmlinux",
	[BUNDLE_ALL_CODE] = "each image",
};

static uint64_t hash_frame(const struct frame *frame)
{
	uint64_t hash = hash_combine(frame->addr, hash_string(frame_name(frame)));

	hash = hash_combine(hash, hash_string(frame_object_name(frame)));
	return hash_combine(hash, frame->place.offset);
}

/* Resolves every frame, which opens each image that is needed, and hashes them in any order. */
static struct pp_error *sum_frames(struct analysis *analysis, uint64_t *sum)
{
	const struct profile_options options = { .by_stack = true,
						 .with_branches = true,
						 .in_any_order = true };
	auto_profile struct profile *profile = NULL;

	TRY(profile_build(analysis, &options, &profile));
	*sum = 0;
	vector_for_each(row, &profile->rows) {
		uint64_t hash = hash_frame(row->leaf);

		for (size_t i = 0; i < row->depth; i++)
			hash = hash_combine(hash, hash_frame(row_frame(row, i)));
		*sum += hash * row->weight.samples;
	}
	vector_for_each(row, &profile->branches)
		*sum += hash_combine(hash_frame(row->from), hash_frame(row->to)) * row->count;
	return NULL;
}

static struct pp_error *open_image_of_data(void *context, void *worker, const struct sample *sample)
{
	struct place place;

	(void)context, (void)worker;
	return resolve_data_address(sample, sample->raw->addr, &place);
}

/* Images can be needed with no frame in them: a tracepoint's field may point into any module. */
static struct pp_error *open_other_images(struct analysis *analysis,
					  const struct bundle_options *options)
{
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };
	struct image *vmlinux;

	if (capture_any_event_has(analysis->capture, SAMPLE_ADDR))
		TRY(walk_in_any_order(analysis, &(struct walk){ 0 }, open_image_of_data));
	if (options->all_modules || capture_any_event_has(analysis->capture, SAMPLE_RAW))
		return kernel_space_describe(analysis->kernel, &map);
	return analysis->arch ? NULL : kernel_space_vmlinux(analysis->kernel, &vmlinux);
}

static struct pp_error *write_to_spool(void *spool, const void *data, size_t size)
{
	return spool_write(spool, data, size);
}

static struct pp_error *sum_frames_of_bundle(const struct inputs *original,
					     const struct blob *bundle, uint64_t *sum)
{
	const struct inputs inputs = { .temp_dir = original->temp_dir,
				       .threads = original->threads,
				       .no_demangle = original->no_demangle };
	cleanup(capture_files_deinit) struct capture_files files = { 0 };
	struct blob borrowed = blob_borrow(bundle, bundle->bytes);
	struct analysis *analysis;
	struct pp_error *error;

	TRY(capture_files_add(&files, "data", &borrowed));
	TRY(analysis_open_files("the new bundle", &files, &inputs, NULL, &analysis));
	error = sum_frames(analysis, sum);
	analysis_close(analysis);
	return error;
}

/* Leaves @out empty if the frames would differ. */
static struct pp_error *try_depth(struct analysis *analysis, enum bundle_depth depth,
				  uint64_t wanted_sum, struct blob *out)
{
	auto_spool struct spool spool = { .temp_dir = analysis->inputs->temp_dir };
	uint64_t sum;

	TRY(bundle_write(analysis->locator, &analysis->capture->files, depth,
			 &(struct byte_sink){ write_to_spool, &spool }));
	TRY(spool_finish(&spool, out));
	TRY(sum_frames_of_bundle(analysis->inputs, out, &sum));
	if (sum != wanted_sum)
		blob_deinit(out);
	return NULL;
}

/* A bundle is made to be passed on, so its maker has to know what goes with it. */
static void note_contents(struct analysis *analysis, enum bundle_depth depth)
{
	const struct features *features = &analysis->capture->features;
	auto_buffer struct buffer text = { 0 };

	buffer_puts(
		&text,
		"process names, file paths and addresses, which may show where the kernel is in memory");
	if (features->hostname)
		buffer_puts(&text, "; the host name");
	if (features->command_line.count)
		buffer_puts(&text, "; the recorder's command line, with its workload's arguments");
	if (capture_any_event_has(analysis->capture, SAMPLE_STACK_USER))
		buffer_puts(&text, "; copies of user stacks, with any secrets in them");
	if (capture_any_event_has(analysis->capture, SAMPLE_REGS_USER | SAMPLE_REGS_INTR))
		buffer_puts(&text, "; register values");
	if (capture_any_event_has(analysis->capture, SAMPLE_RAW))
		buffer_puts(&text, "; the fields of tracepoints");
	bundle_put_private_files(analysis->locator, depth, &text);
	note(analysis->warnings, "before you pass the bundle on, know that it holds %s",
	     buffer_string(&text));
}

struct pp_error *bundle_make(struct analysis *analysis, const struct bundle_options *options,
			     const struct byte_sink *sink)
{
	uint64_t sum;

	TRY(open_other_images(analysis, options));
	TRY(sum_frames(analysis, &sum));
	for (enum bundle_depth depth = BUNDLE_SYMBOLS;
	     options->symbols_only && depth < BUNDLE_WHOLE_FILES; depth++) {
		auto_blob struct blob bundle = { 0 };

		TRY(try_depth(analysis, depth, sum, &bundle));
		if (!bundle.bytes.size)
			continue;
		if (depth != BUNDLE_SYMBOLS)
			note(analysis->warnings,
			     "the bundle also keeps the code of %s, since this capture's frames depend on it",
			     code_owners[depth]);
		note_contents(analysis, depth);
		return sink->write(sink->context, bundle.bytes.data, bundle.bytes.size);
	}
	if (options->symbols_only)
		note(analysis->warnings,
		     "the bundle keeps whole files, since nothing less gives this capture's frames");
	note_contents(analysis, BUNDLE_WHOLE_FILES);
	return bundle_write(analysis->locator, &analysis->capture->files, BUNDLE_WHOLE_FILES, sink);
}
