/* Turns what a walk met into warnings. */
#include <inttypes.h>

#include "analyzer/locate/unused_files.h"
#include "analyzer/session/analysis.h"

static double share(const struct walk_totals *totals, uint64_t samples)
{
	return 100 * (double)samples / (double)MAX(totals->samples, 1);
}

static void note_rewinds(const struct analysis *analysis)
{
	const uint64_t *counts = analysis->totals.rewinds;

	if (counts[PEBS_BY_BRANCH] || counts[PEBS_BY_PROOF] || counts[PEBS_LEFT_ALONE])
		note(analysis->warnings,
		     "PEBS samples: %" PRIu64 " exact, %" PRIu64
		     " rewound by branch record, %" PRIu64 " rewound by proof, %" PRIu64
		     " left alone",
		     counts[PEBS_EXACT], counts[PEBS_BY_BRANCH], counts[PEBS_BY_PROOF],
		     counts[PEBS_LEFT_ALONE]);
}

static void warn_of_gaps(const struct analysis *analysis)
{
	const struct capture *capture = analysis->capture;
	struct capture_gap gaps[MOST_CAPTURE_GAPS];
	size_t count = capture_find_gaps(capture, gaps);

	for (const struct capture_gap *gap = gaps; gap < gaps + count; gap++) {
		/* Beside a trace, the ordinary samples are whole. */
		bool is_harmless = text_equal(gap->id, "hardware-trace") &&
				   capture->totals.by_type[RECORD_SAMPLE];

		warnings_add(analysis->warnings, is_harmless ? SEVERITY_NOTE : SEVERITY_WARNING,
			     "%s: %s; %s", capture->name, gap->cause, gap->remedy);
	}
}

/* A kernel's aliases are many, and are other names for one function of the source. */
static void tell_of_other_names(const struct analysis *analysis)
{
	vector_for_each(each, &analysis->frames.functions) {
		const struct function *function = *each;
		auto_buffer struct buffer names = { 0 };
		const char *previous = function->name;

		if (object_in_kernel(function->object))
			continue;
		for (const struct other_name *other = function->other_names; other;
		     other = other->next) {
			if (!text_equal(other->name, previous) &&
			    !text_equal(other->name, function->name))
				buffer_printf(&names, "%s%s", names.size ? ", " : "", other->name);
			previous = other->name;
		}
		if (names.size)
			detail(analysis->warnings,
			       "%s: %s shares its code, and so its samples, with %s",
			       function->object->name, function->name, buffer_string(&names));
	}
}

static void note_unused_files(const struct analysis *analysis)
{
	auto_buffer struct buffer text = { 0 };

	locator_put_unused_files(analysis->locator, &text);
	if (text.size)
		note(analysis->warnings, "%s; 'postperf doctor' lists the files that are needed",
		     buffer_string(&text));
}

void analysis_warn(struct analysis *analysis)
{
	const struct walk_totals *totals = &analysis->totals;
	const char *name = analysis->capture->name;

	for (size_t i = 0; i < totals->objects.count; i++) {
		uint64_t samples = totals->objects.items[i].with_frame_lacking_image;
		struct object *object = analysis->objects.all.items[i];

		if (samples && object->kind != OBJECT_MEMORY)
			locator_warn_unnamed(analysis->locator, object, share(totals, samples));
		samples = totals->objects.items[i].with_frame_lacking_symbol;
		if (samples)
			locator_warn_no_symbol(analysis->locator, object, share(totals, samples));
	}
	locator_finish_warnings(analysis->locator);
	if (totals->with_unmapped_kernel_frame)
		kernel_space_warn_unmapped(analysis->kernel,
					   share(totals, totals->with_unmapped_kernel_frame));
	if (totals->with_inferred_frame)
		note_share(
			analysis->warnings, share(totals, totals->with_inferred_frame),
			"%.2f%% of samples have names that rest on addresses inferred from the samples; 'postperf maps' shows the evidence, and --no-infer turns this off",
			share(totals, totals->with_inferred_frame));
	if (totals->with_guest_frame)
		note_share(
			analysis->warnings, share(totals, totals->with_guest_frame),
			"%.2f%% of samples are in a guest or a hypervisor, and have no names; record inside the guest to name them",
			share(totals, totals->with_guest_frame));
	if (totals->with_unmapped_user_frame && analysis->capture->format == &perf_data_format)
		detail(analysis->warnings,
		       "%.2f%% of samples have a user address that no map covers, as happens in code without frame pointers; record with --call-graph dwarf",
		       share(totals, totals->with_unmapped_user_frame));
	if (totals->malformed)
		warn(analysis->warnings,
		     "%s: skipped %" PRIu64
		     " samples that are damaged or belong to no event; copy it again",
		     name, totals->malformed);
	warn_of_gaps(analysis);
	note_rewinds(analysis);
	tell_of_other_names(analysis);
	note_unused_files(analysis);
}
