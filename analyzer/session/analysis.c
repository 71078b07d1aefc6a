#include "analyzer/session/analysis.h"

#include "analyzer/architectures.h"
#include "analyzer/locate/capture_archive.h"
#include "analyzer/locate/embedded_symbols.h"
#include "analyzer/session/kernel_chains.h"
#include "analyzer/session/moved_text.h"
#include "analyzer/session/zip_maps.h"
#include "analyzer/timeline/jit_memory.h"
#include "analyzer/timeline/replay.h"
#include "formats/base/threads/share.h"
#include "formats/ftrace/ftrace.h"

#define CLOCK_ID_MONOTONIC 1

static const struct capture_format *const capture_formats[] = { &perf_data_format,
								&trace_dat_format,
								&trace_text_format, NULL };

/* An ELF machine does not tell the word size, so it is the second choice. */
static const struct arch *recorded_arch(const struct features *features)
{
	const struct arch *arch = features->arch ? arch_by_name(features->arch) : NULL;

	for (unsigned int word_size = 8; !arch && word_size >= 4; word_size /= 2) {
		arch = arch_by_elf((uint16_t)features->elf_machine, word_size);
		arch = arch->elf_machine ? arch : NULL;
	}
	return arch;
}

static struct pp_error *choose_arch(struct analysis *analysis)
{
	const struct features *features = &analysis->capture->features;
	const char *named = analysis->inputs->arch;

	analysis->arch = recorded_arch(features);
	if (named) {
		const struct arch *wanted = arch_by_name(named);

		if (!wanted)
			return error_new(
				PP_EUSAGE,
				"--arch %s: unknown architecture; give what uname -m prints on the target, such as s390x, x86_64 or aarch64",
				named);
		if (analysis->arch && !arch_runs(analysis->arch, wanted))
			return error_new(PP_EMISMATCH,
					 "%s: was recorded on %s, not on %s; leave out --arch",
					 analysis->capture->name, analysis->arch->name, named);
		analysis->arch = wanted;
	}
	return NULL;
}

static struct pp_error *offer_saved_files(struct analysis *analysis)
{
	static const struct {
		enum saved_file which;
		const char *name;
	} saved[] = {
		{ SAVED_KALLSYMS, "kcore_dir/kallsyms" },
		{ SAVED_MODULES, "kcore_dir/modules" },
		{ SAVED_KCORE, "kcore_dir/kcore" },
	};

	if (analysis->capture->kallsyms.size)
		TRY(locator_add_saved_file(analysis->locator, SAVED_KALLSYMS,
					   "the capture's kallsyms", analysis->capture->kallsyms));
	for (size_t i = 0; i < ARRAY_SIZE(saved); i++) {
		const struct capture_file *file =
			capture_files_find(&analysis->capture->files, saved[i].name);

		if (file)
			TRY(locator_add_saved_file(analysis->locator, saved[i].which, file->name,
						   file->contents.bytes));
	}
	return NULL;
}

static struct pp_error *open_capture(struct analysis *analysis, const char *name,
				     struct capture_files *files)
{
	const struct inputs *inputs = analysis->inputs;
	const struct capture_options options = { inputs->temp_dir, analysis->threads,
						 inputs->progress, analysis->warnings,
						 inputs->capture_formats ?: capture_formats };

	TRY(capture_archive_open(analysis->locator, name, &analysis->own_inputs, files));
	TRY(capture_open(name, files, &options, &analysis->capture));
	return simpleperf_read(analysis->capture, analysis->warnings, &analysis->simpleperf);
}

static void check_programs(struct analysis *analysis)
{
	bool has_ids = false, has_doubts = false;

	vector_for_each(object, &analysis->objects.all) {
		has_ids |= (*object)->recorded && (*object)->build_id.size;
		has_doubts |= (*object)->recorded && (*object)->recorded->is_in_doubt;
	}
	analysis->program_check =
		(struct program_check){ analysis->capture, &analysis->timeline,
					has_ids && !has_doubts, analysis->objects.all.count };
	locator_set_program_check(analysis->locator, program_check_run, &analysis->program_check);
}

static bool has_monotonic_clock(const struct capture *capture)
{
	const struct event_list *events = &capture->events;

	/* Events that share a buffer have one clock. */
	return events->all_timed && events->all.count &&
	       events->all.items[0]->attr.clock_id == CLOCK_ID_MONOTONIC;
}

/* A kallsyms takes about as long to parse as the maps of a build take to replay. */
static struct pp_error *replay_or_parse(void *context, size_t index, unsigned int thread)
{
	struct analysis *analysis = context;

	(void)thread;
	if (index)
		return kernel_space_read_named_files(analysis->kernel);
	return replay_sideband(analysis->capture,
			       &(struct replay_targets){ &analysis->timeline, analysis->kernel,
							 &analysis->objects, analysis->warnings,
							 analysis->arch, analysis->locator });
}

static struct pp_error *freeze(struct analysis *analysis)
{
	const struct kernel_context context = {
		.inputs = analysis->inputs,
		.target = { analysis->arch, analysis->capture->features.release, true,
			    analysis->capture->big_endian, has_monotonic_clock(analysis->capture) },
		.locator = analysis->locator,
		.objects = &analysis->objects,
		.warnings = analysis->warnings,
		.chains = kernel_chains_of(analysis->capture),
		.cpuid = analysis->capture->features.cpu_id,
		.recorded_symbols = analysis->recorded_symbols,
	};

	locator_set_target(analysis->locator, &context.target);
	locator_set_jit_lookup(analysis->locator, jit_process_object_at);
	TRY(offer_saved_files(analysis));
	TRY(named_frames_place(analysis->capture, &analysis->objects, &analysis->named_frames));
	TRY(kernel_space_create(&context, &analysis->kernel));
	TRY(threads_share(analysis->inputs->kallsyms ? analysis->threads : 1, 2, replay_or_parse,
			  analysis));
	capture_drop_anonymous_maps(analysis->capture);
	vector_for_each(object, &analysis->objects.all) {
		if (!object_in_kernel(*object) && (*object)->kind != OBJECT_MEMORY)
			TRY(locator_expect(analysis->locator, *object));
	}
	TRY(embedded_symbols_offer(&analysis->simpleperf, &analysis->objects, analysis->arch,
				   analysis->locator));
	TRY(kernel_space_freeze(analysis->kernel));
	TRY(zip_maps_settle(&analysis->timeline, &analysis->objects, analysis->locator));
	check_programs(analysis);
	return moved_text_settle(analysis);
}

static struct pp_error *prepare_tracepoints(struct analysis *analysis)
{
	struct trace_target target;

	TRY(trace_names_create(analysis->kernel, analysis->locator, &analysis->objects,
			       analysis->warnings, &analysis->trace_names));
	target = trace_names_target(analysis->trace_names);
	return trace_printer_create(&analysis->capture->tracepoints, &target,
				    &analysis->trace_printer);
}

static struct pp_error *prepare(struct analysis *analysis, const char *name,
				struct capture_files *files)
{
	TRY(locator_create(analysis->inputs, analysis->warnings, &analysis->locator));
	TRY(open_capture(analysis, name, files));
	TRY(choose_arch(analysis));
	TRY(embedded_kernel_symbols(&analysis->simpleperf, analysis->arch,
				    &analysis->recorded_symbols));
	TRY(freeze(analysis));
	return prepare_tracepoints(analysis);
}

struct pp_error *analysis_open(const char *path, const struct inputs *inputs,
			       struct warnings *warnings, struct analysis **out)
{
	cleanup(capture_files_deinit) struct capture_files files = { 0 };

	TRY(capture_files_read(path, inputs->temp_dir, &files));
	return analysis_open_files(text_equal(path, "-") ? "standard input" : path, &files, inputs,
				   warnings, out);
}

struct pp_error *analysis_open_files(const char *name, struct capture_files *files,
				     const struct inputs *inputs, struct warnings *warnings,
				     struct analysis **out)
{
	struct analysis *analysis = calloc(1, sizeof(*analysis));
	struct pp_error *error;

	if (!analysis)
		return error_no_memory();
	analysis->own_inputs = *inputs;
	analysis->inputs = &analysis->own_inputs;
	analysis->warnings = warnings;
	analysis->threads = inputs_thread_count(inputs);
	pthread_mutex_init(&analysis->totals_lock, NULL);
	object_table_init(&analysis->objects);
	frame_table_init(&analysis->frames, !inputs->no_demangle, analysis->threads);
	error = prepare(analysis, name, files);
	if (error)
		analysis_close(analysis);
	else
		*out = analysis;
	return error;
}

void analysis_close(struct analysis *analysis)
{
	if (!analysis)
		return;
	vector_deinit(&analysis->totals.objects);
	vector_deinit(&analysis->stages);
	frame_table_deinit(&analysis->frames);
	program_check_deinit(&analysis->program_check);
	trace_printer_destroy(analysis->trace_printer);
	trace_names_destroy(analysis->trace_names);
	timeline_deinit(&analysis->timeline);
	if (analysis->kernel)
		kernel_space_destroy(analysis->kernel);
	capture_close(analysis->capture); /* it may lie in an archive that the locator holds */
	locator_destroy(analysis->locator);
	image_destroy(analysis->recorded_symbols);
	vector_deinit(&analysis->named_frames);
	simpleperf_deinit(&analysis->simpleperf);
	object_table_deinit(&analysis->objects);
	pthread_mutex_destroy(&analysis->totals_lock);
	free(analysis);
}

struct pp_error *analysis_arch(struct analysis *analysis, const struct arch **out)
{
	struct image *vmlinux = NULL;

	if (!analysis->arch)
		TRY(kernel_space_vmlinux(analysis->kernel, &vmlinux));
	*out = vmlinux ? vmlinux->arch : analysis->arch;
	return NULL;
}

void analysis_expect_names_only(struct analysis *analysis)
{
	/* Tracepoints and the addresses of data may need types that only DWARF has. */
	if (!capture_any_event_has(analysis->capture, SAMPLE_RAW | SAMPLE_ADDR))
		locator_expect_no_dwarf(analysis->locator);
}
