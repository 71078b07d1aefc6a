/* Makes listings, several at a time. */
#include "analyzer/annotate/annotator_state.h"
#include "analyzer/annotate/builder.h"
#include "formats/base/threads/share.h"

struct batch {
	struct annotator *annotator;
	struct listing *listings;
	struct pp_error **errors;
};

static struct pp_error *texts_for(text_cache_vector *all, const struct arch *arch,
				  bool in_intel_syntax, struct text_cache **out)
{
	struct text_cache fresh = { arch };

	vector_for_each(texts, all) {
		if (texts->arch == arch) {
			*out = texts;
			return NULL;
		}
	}
	TRY(vector_reserve(all, all->count + 1));
	TRY(disassembler_create(arch, &fresh.disassembler));
	if (in_intel_syntax)
		disassembler_use_intel(fresh.disassembler);
	*out = &all->items[all->count++];
	**out = fresh;
	return NULL;
}

static struct pp_error *no_code(const struct listing *listing)
{
	const struct object *object = listing->function.object;
	const char *remedy =
		"supply the file itself, and not only its debug file, with --images or --symfs";

	if (!listing->function.symbol->size)
		return error_new(PP_ENOTFOUND,
				 "%s: '%s' marks the end of a section; name a function",
				 listing->image_name, listing->function.name);
	if (object && object->kind == OBJECT_JIT)
		remedy = "have the runtime write a jitdump, and give that with --images";
	else if (object && object_in_kernel(object) && !listing->function.image->file)
		remedy = "supply its image with -k, --images or --symfs, or record with --kcore";
	return error_new(PP_ENOTFOUND, "%s: there are symbols but no code; %s", listing->image_name,
			 remedy);
}

static bool is_kernel_of_capture(const struct listed_function *function)
{
	return function->object && object_in_kernel(function->object);
}

/* NULL if nothing can hold code for the builder's function. */
static const struct arch *arch_of_code(const struct builder *builder)
{
	if (builder->image->file || builder->image->jit)
		return builder->image->arch;
	return builder->kernel && builder->kernel->kcore.ranges.count ? builder->kernel->arch :
									NULL;
}

static struct pp_error *prepare(struct annotator *annotator, text_cache_vector *texts,
				struct listing *listing, struct builder *out)
{
	static const struct listing_rules no_rules;
	const struct listed_function *function = &listing->function;
	const struct arch *arch;
	struct pp_error *error;

	*out = (struct builder){
		.listing = listing,
		.image = function->image,
		.kernel = is_kernel_of_capture(function) ? &annotator->kernel : NULL,
		.is_kernel = !function->object || is_kernel_of_capture(function),
		.demangles = annotator->demangles,
	};
	arch = arch_of_code(out);
	if (!arch)
		return no_code(listing);
	out->rules = arch->listing ?: &no_rules;
	error = texts_for(texts, arch, annotator->in_intel_syntax, &out->texts);
	return error ? error_wrap(error, "%s", listing->image_name) : NULL;
}

static struct pp_error *make_listing(struct annotator *annotator, unsigned int thread,
				     struct listing *listing)
{
	struct builder builder;
	struct pp_error *error;

	TRY(prepare(annotator, &annotator->texts[thread], listing, &builder));
	error = listing_build(&builder);
	buffer_deinit(&builder.text);
	if (error)
		return error;
	return listing->parts.count ? code_counts_apply(&annotator->counts, listing) :
				      no_code(listing);
}

/* One listing's error does not stop the others. */
static struct pp_error *list_one(void *context, size_t index, unsigned int thread)
{
	const struct batch *batch = context;

	if (!batch->errors[index])
		batch->errors[index] =
			make_listing(batch->annotator, thread, &batch->listings[index]);
	return NULL;
}

/* Does before the threads start what takes no lock: reading the kcore, and opening capstone. */
static struct pp_error *prepare_all(struct annotator *annotator, size_t threads,
				    struct listing *listing)
{
	struct builder unused;

	listing->image_name = annotator_image_name(annotator, &listing->function);
	if (is_kernel_of_capture(&listing->function) && !annotator->kernel.space)
		TRY(running_kernel_init(&annotator->kernel, annotator->analysis));
	for (size_t i = 0; i < threads; i++)
		TRY(prepare(annotator, &annotator->texts[i], listing, &unused));
	return NULL;
}

void annotator_list_many(struct annotator *annotator, struct listing *listings,
			 struct pp_error **errors, size_t count)
{
	size_t threads = annotator->analysis ? MIN(annotator->analysis->threads, count) : 1;
	struct batch batch = { annotator, listings, errors };

	threads = MIN(threads, MOST_LISTING_THREADS);
	for (size_t i = 0; i < count; i++)
		errors[i] = prepare_all(annotator, threads, &listings[i]);
	error_free(threads_share((unsigned int)threads, count, list_one, &batch));
}

struct pp_error *annotator_list(struct annotator *annotator, const struct listed_function *function,
				struct listing *out)
{
	struct pp_error *error;

	*out = (struct listing){ .function = *function };
	annotator_list_many(annotator, out, &error, 1);
	return error;
}
