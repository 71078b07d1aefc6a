/*
 * An open capture with all that is needed to resolve its samples. Opening reads the capture once
 * and freezes the target's address spaces; images are opened later, when a sample needs them.
 * walk.h reads the samples, and profile.h sums them.
 */
#pragma once

#include "analyzer/kernel/space/kernel_space.h"
#include "analyzer/session/frames.h"
#include "analyzer/session/named_frames.h"
#include "analyzer/session/program_check.h"
#include "analyzer/session/trace_names.h"
#include "analyzer/unwind/unwinder.h"
#include "formats/simpleperf/simpleperf.h"
#include "formats/tracepoint/trace_printer.h"

/* What became of the samples of a precise event on x86. */
enum pebs_outcome {
	PEBS_NOT_PRECISE, /* any other event */
	PEBS_EXACT,
	PEBS_BY_BRANCH,
	PEBS_BY_PROOF,
	PEBS_LEFT_ALONE,
	PEBS_OUTCOME_COUNT,
};

/* Counts of samples. "With a frame" means the sampled address alone if the walk had no chains. */
struct object_usage {
	uint64_t with_frame;
	uint64_t with_frame_lacking_image;
	uint64_t with_frame_lacking_symbol;
};

/* What the last walk met. */
struct walk_totals {
	uint64_t samples;
	uint64_t malformed; /* too short, or of no known event */
	uint64_t with_unmapped_kernel_frame, with_unmapped_user_frame, with_guest_frame;
	uint64_t with_inferred_frame;
	uint64_t rewinds[PEBS_OUTCOME_COUNT];
	uint64_t unwind_stops[UNWIND_STOP_COUNT];
	VECTOR(struct object_usage) objects; /* by object->index; may be shorter than the table */
};

struct analysis {
	const struct inputs *inputs; /* points to @own_inputs */
	struct inputs own_inputs; /* the caller's, and the options of a bundle */
	struct warnings *warnings;
	struct capture *capture;
	struct simpleperf simpleperf;
	const struct arch
		*arch; /* NULL if neither the capture nor the user says: see analysis_arch() */
	unsigned int threads;
	struct object_table objects;
	struct locator *locator;
	struct kernel_space *kernel;
	named_places named_frames; /* one for each of the capture's */
	struct image *recorded_symbols; /* of the kernel, where the capture holds some */
	struct trace_names *trace_names;
	struct trace_printer *trace_printer;
	struct timeline timeline;
	struct program_check program_check;
	struct frame_table frames;
	VECTOR(const struct stage *) stages; /* borrowed: see walk/stage.h */
	pthread_mutex_t totals_lock;
	struct walk_totals totals;
};

/* @inputs and @warnings outlive the analysis. */
must_check struct pp_error *analysis_open(const char *path, const struct inputs *inputs,
					  struct warnings *warnings, struct analysis **out);
/* The same for @files that were read already. The caller frees what is left of them. */
must_check struct pp_error *analysis_open_files(const char *name, struct capture_files *files,
						const struct inputs *inputs,
						struct warnings *warnings, struct analysis **out);
void analysis_close(struct analysis *analysis);

/* Before the first walk: promises that no lines or inlined functions will be asked for. */
void analysis_expect_names_only(struct analysis *analysis);

/* The architecture from the capture, else from the kernel's image; NULL if neither tells. */
must_check struct pp_error *analysis_arch(struct analysis *analysis, const struct arch **out);

static inline struct object_usage analysis_usage(const struct analysis *analysis,
						 const struct object *object)
{
	const struct walk_totals *totals = &analysis->totals;

	return object->index < totals->objects.count ? totals->objects.items[object->index] :
						       (struct object_usage){ 0 };
}

/* Adds the warnings that the last walk calls for, each with the share of samples it affects. */
void analysis_warn(struct analysis *analysis);
