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

void locator_warn_no_symbol(struct locator *locator, struct object *object, double percent)
{
	hold_lock(&locator->lock);

	if (object->search && object->kind != OBJECT_KERNEL && search_is_stripped(object->search))
		object->search->no_symbol_percent = percent;
}

/* Most programs of a distribution are stripped, so this is one note and no warning. */
static void note_stripped(const struct locator *locator)
{
	const struct search *largest = NULL;
	auto_buffer struct buffer others = { 0 };
	size_t count = 0;

	vector_for_each(each, &locator->searches) {
		const struct search *search = *each;

		if (search->no_symbol_percent <= 0)
			continue;
		count++;
		if (!largest || (COMPARE(largest->no_symbol_percent, search->no_symbol_percent) ?:
					 object_compare(search->object, largest->object)) < 0)
			largest = search;
	}
	if (count > 1)
		buffer_printf(&others, ", as are %zu more", count - 1);
	if (largest)
		note(locator->context.library.warnings,
		     "%s: unnamed frames in %.2f%% of samples: its file is stripped%s; 'postperf doctor' says how to get debug files",
		     largest->object->name, largest->no_symbol_percent, buffer_string(&others));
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
	else
		buffer_printf(text, "give the target's %s with --symfs or --images",
			      search->kind == OBJECT_MODULE ? "modules" : "file");
}

static void put_cause(struct buffer *text, const struct search *search)
{
	const struct refusal *refusal = search->refusals.count ? search->refusals.items : NULL;

	vector_for_each(each, &search->refusals)
		refusal = each->is_of_build && !refusal->is_of_build ? each : refusal;
	if (search->image ||
	    (refusal && (search->kind == OBJECT_KERNEL || refusal->file->was_named)))
		buffer_puts(text, "no file fits"); /* why was said at once */
	else if (refusal)
		buffer_printf(text, "refused %s: %s", refusal->file->name, refusal->why);
	else if (search->build_id.size)
		buffer_printf(text, "no file was found with build id %s",
			      build_id_text(&search->build_id).hex);
	else
		buffer_puts(text, "no file was found");
}

static void warn_of(struct warnings *warnings, const struct search *search)
{
	auto_buffer struct buffer text = { 0 };

	put_cause(&text, search);
	buffer_puts(&text, "; ");
	put_remedy(&text, search);
	warn(warnings, "%s: unnamed frames in %.2f%% of samples: %s", search->object->name,
	     search->unnamed_percent, buffer_string(&text));
}

static int compare_share(const void *left, const void *right)
{
	const struct search *a = *(struct search *const *)left, *b = *(struct search *const *)right;
	int order = COMPARE(b->unnamed_percent, a->unnamed_percent);

	return order ?: object_compare(a->object, b->object);
}

/* A refusal comes first, since the user believes that the file was supplied. */
static int compare_urgency(const void *left, const void *right)
{
	const struct search *a = *(struct search *const *)left, *b = *(struct search *const *)right;
	int order = COMPARE(b->refusals.count > 0, a->refusals.count > 0);

	return order ?: compare_share(left, right);
}

void locator_finish_warnings(struct locator *locator)
{
	struct warnings *warnings = locator->context.library.warnings;
	auto_vector VECTOR(struct search *) unnamed = { 0 };
	hold_lock(&locator->lock);
	size_t shown, refused = 0;
	double largest = 0;

	note_stripped(locator);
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
			refused += search->refusals.count;
		}
	}
	if (shown < unnamed.count)
		warn(warnings,
		     "unnamed frames in %zu more images, each in at most %.2f%% of samples%s; 'postperf doctor' lists them, with what to ask for",
		     unnamed.count - shown, largest, refused ? ", some with a refused file" : "");
}
