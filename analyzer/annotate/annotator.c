#include "analyzer/annotate/annotator_state.h"

struct pp_error *annotator_create(const struct annotate_options *options,
				  const struct profile *profile, struct warnings *warnings,
				  struct annotator **out)
{
	auto_annotator struct annotator *annotator = calloc(1, sizeof(*annotator));

	if (!annotator)
		return error_no_memory();
	annotator->warnings = warnings;
	annotator->in_intel_syntax = options->in_intel_syntax;
	annotator->demangles = !options->no_demangle;
	annotator->sources =
		(struct source_tree){ options->source_dir, options->prefix, options->prefix_strip };
	if (profile) {
		annotator->analysis = profile->analysis;
		TRY(code_counts_init(&annotator->counts, profile));
		TRY(annotator_rank(annotator));
	}
	*out = take(annotator);
	return NULL;
}

void annotator_destroy(struct annotator *annotator)
{
	if (!annotator)
		return;
	for (size_t i = 0; i < MOST_LISTING_THREADS; i++) {
		vector_for_each(texts, &annotator->texts[i])
			text_cache_deinit(texts);
		vector_deinit(&annotator->texts[i]);
	}
	vector_for_each(omission, &annotator->omissions)
		error_free(omission->error);
	vector_deinit(&annotator->omissions);
	vector_deinit(&annotator->images);
	vector_deinit(&annotator->sampled);
	code_counts_deinit(&annotator->counts);
	running_kernel_deinit(&annotator->kernel);
	source_tree_deinit(&annotator->sources);
	string_pool_deinit(&annotator->strings);
	free(annotator);
}

const struct capture *annotator_capture(const struct annotator *annotator)
{
	return annotator->analysis ? annotator->analysis->capture : NULL;
}

struct pp_error *annotator_add_image(struct annotator *annotator, struct image *image,
				     const char *name)
{
	return vector_push(&annotator->images, (struct named_image){ NULL, image, name });
}

const char *annotator_image_name(const struct annotator *annotator,
				 const struct listed_function *function)
{
	if (function->object)
		return function->object->name;
	vector_for_each(named, &annotator->images) {
		if (named->image == function->image)
			return named->name;
	}
	return "[unknown]";
}

static struct pp_error *add_texts(struct annotator *annotator, struct listing *listing)
{
	auto_vector VECTOR(struct source_frame) frames = { 0 };

	vector_for_each(insn, &listing->insns) {
		for (size_t i = 0; i < insn->source.count; i++)
			TRY(vector_push(&frames, insn->source.frames[i]));
	}
	TRY(source_tree_check(&annotator->sources, frames.items, frames.count,
			      annotator->warnings));
	vector_for_each(insn, &listing->insns) {
		if (!insn->source.count)
			continue;
		insn->source_texts = arena_array(&listing->arena, insn->source.count,
						 sizeof(*insn->source_texts));
		if (!insn->source_texts)
			return error_no_memory();
		for (size_t i = 0; i < insn->source.count; i++)
			TRY(source_tree_line(&annotator->sources, &insn->source.frames[i],
					     &insn->source_texts[i]));
	}
	return NULL;
}

/* Serves each of @listings that is of the first one's image. */
static struct pp_error *add_image_source(struct annotator *annotator, struct listing *listings,
					 size_t count)
{
	struct image *image = listings->function.image;
	auto_vector VECTOR(uint64_t) addrs = { 0 };
	auto_free struct source_location *found = NULL;
	bool has_texts = source_tree_is_set(&annotator->sources);
	struct source_request request = { .detail =
						  has_texts ? SOURCE_FOR_TEXT : SOURCE_WITH_INLINES,
					  .warnings = annotator->warnings };
	size_t next = 0;

	for (struct listing *listing = listings; listing < listings + count; listing++) {
		for (size_t i = 0; listing->function.image == image && i < listing->insns.count;
		     i++)
			TRY(vector_push(&addrs,
					listing_link_addr(listing, &listing->insns.items[i])));
	}
	request.link_addrs = addrs.items;
	request.count = addrs.count;
	found = calloc(addrs.count + 1, sizeof(*found));
	if (!found)
		return error_no_memory();
	TRY(source_lines_find(image, &request, &annotator->strings, found));
	for (struct listing *listing = listings; listing < listings + count; listing++) {
		if (listing->function.image != image)
			continue;
		listing->has_source = true;
		vector_for_each(insn, &listing->insns)
			insn->source = found[next++];
		if (has_texts)
			TRY(add_texts(annotator, listing));
	}
	return NULL;
}

struct pp_error *annotator_add_source(struct annotator *annotator, struct listing *listings,
				      size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!listings[i].has_source && image_may_have_lines(listings[i].function.image))
			TRY(add_image_source(annotator, listings + i, count - i));
	}
	return NULL;
}

struct pp_error *annotator_skip(struct annotator *annotator, const struct ranked_function *function,
				struct pp_error *error)
{
	struct omission omission = { error, function ? function->samples : 0 };
	struct pp_error *full;

	vector_for_each(known, &annotator->omissions) {
		if (text_equal(known->error->message, error->message)) {
			known->samples += omission.samples;
			error_free(error);
			return NULL;
		}
	}
	full = vector_push(&annotator->omissions, omission);
	if (full)
		error_free(error);
	return full;
}

void annotator_warn(const struct annotator *annotator)
{
	const struct source_tree *sources = &annotator->sources;

	vector_for_each(omission, &annotator->omissions) {
		double percent;

		if (!omission->samples) {
			warn(annotator->warnings, "%s", omission->error->message);
			continue;
		}
		percent = percent_of(omission->samples,
				     MAX(annotator->analysis->totals.samples, omission->samples));
		warn_share(annotator->warnings, percent, "%s (%.1f%% of samples are not listed)",
			   omission->error->message, percent);
	}
	if (sources->files.count && !sources->files_found)
		warn(annotator->warnings,
		     "%s: none of the source files is there; see their recorded paths with --full-paths",
		     sources->directory ? "--source-dir" : "--prefix");
}
