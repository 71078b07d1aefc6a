/* The warnings about objects that have no names: the largest few, and a sum of the rest. */
#include "analyzer/image/search/locator_state.h"
#include "formats/base/lock.h"

#define MOST_WARNINGS 3

void locator_warn_unnamed(struct locator *locator, struct object *object, double percent)
{
	if (succeeded(locator_expect(locator, object))) {
		hold_lock(&locator->lock);

		object->search->unnamed_percent = percent;
	}
}

static void put_remedy(struct buffer *text, const struct search *search)
{
	if (search->kind == OBJECT_KERNEL)
		buffer_puts(
			text,
			"give the target's vmlinux or its debug package with -k, --symfs or --images, or its /proc/kallsyms with --kallsyms");
	else if (search->kind == OBJECT_VDSO)
		buffer_puts(text, "give the target's vmlinux, which holds it");
	else if (search->kind == OBJECT_JIT)
		buffer_puts(text, "have the runtime write this map, and give it with --images");
	else if (search->image)
		buffer_puts(text, "give its debug file with --images");
	else
		buffer_printf(text, "give the target's %s with --symfs or --images",
			      search->kind == OBJECT_MODULE ? "modules" : "file");
}

static void warn_of(struct warnings *warnings, const struct search *search)
{
	auto_buffer struct buffer text = { 0 };

	if (search->image) {
		buffer_puts(&text,
			    search->debug ? "no symbol covers them" : "its file is stripped");
	} else if (!search->refusals.count) {
		buffer_puts(&text, "no file was found");
		if (search->build_id.size)
			buffer_printf(&text, " with build id %s",
				      build_id_text(&search->build_id).hex);
	} else if (search->kind == OBJECT_KERNEL || search->refusals.items[0].file->was_named) {
		buffer_puts(&text, "no file fits"); /* why was said at once */
	} else {
		buffer_printf(&text, "refused %s: %s", search->refusals.items[0].file->name,
			      search->refusals.items[0].why);
	}
	if (!search->image || !search->debug) {
		buffer_puts(&text, "; ");
		put_remedy(&text, search);
	}
	warn(warnings, "%s: unnamed frames in %.2f%% of samples: %s", search->object->name,
	     search->unnamed_percent, buffer_string(&text));
}

/* A refusal comes first, since the user believes that the file was supplied. */
static int compare_urgency(const void *left, const void *right)
{
	const struct search *a = *(struct search *const *)left, *b = *(struct search *const *)right;

	return COMPARE(!b->image && b->refusals.count, !a->image && a->refusals.count) ?:
		       COMPARE(b->unnamed_percent, a->unnamed_percent)		       ?:
		       object_compare(a->object, b->object);
}

static int compare_share(const void *left, const void *right)
{
	const struct search *a = *(struct search *const *)left, *b = *(struct search *const *)right;

	return COMPARE(b->unnamed_percent, a->unnamed_percent) ?:
								 object_compare(a->object, b->object);
}

void locator_finish_warnings(struct locator *locator)
{
	struct warnings *warnings = locator->context.library.warnings;
	auto_vector VECTOR(struct search *) unnamed = { 0 };
	hold_lock(&locator->lock);
	size_t shown, refused = 0;
	double largest = 0;

	vector_for_each(search, &locator->searches) {
		if ((*search)->unnamed_percent > 0 && !succeeded(vector_push(&unnamed, *search)))
			return;
	}
	vector_sort(&unnamed, compare_share);
	shown = unnamed.count > MOST_WARNINGS + 1 ? MOST_WARNINGS : unnamed.count;
	if (shown < unnamed.count)
		qsort(unnamed.items + shown - 1, unnamed.count - shown + 1, sizeof(struct search *),
		      compare_urgency);
	for (size_t i = 0; i < unnamed.count; i++) {
		const struct search *search = unnamed.items[i];

		if (i < shown) {
			warn_of(warnings, search);
		} else {
			largest = MAX(largest, search->unnamed_percent);
			refused += !search->image && search->refusals.count;
		}
	}
	if (shown < unnamed.count)
		warn(warnings,
		     "unnamed frames in %zu more images, each in at most %.2f%% of samples%s; 'postperf doctor' lists them, with what to ask for",
		     unnamed.count - shown, largest, refused ? ", some with a refused file" : "");
}
