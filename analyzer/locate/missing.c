/* The warnings about refused files and missing names: the largest few, and a sum of the rest. */
#include "analyzer/locate/locator_state.h"
#include "formats/base/threads/lock.h"

#define MOST_WARNINGS 3

/* A file that the user did not name deserves no warning if another file gives the names. */
static bool deserves_warning(const struct root_list *roots, const struct search *search,
			     const struct root_file *file)
{
	if (search->image)
		return file == roots->vmlinux;
	return file->was_named || (search->kind == OBJECT_KERNEL && !file->facts->problem);
}

void locator_warn_of_choice(const struct locator *locator, struct search *search)
{
	const struct root_list *roots = &locator->context.roots;
	size_t told = 0;

	vector_for_each(refusal, &search->refusals) {
		if (deserves_warning(roots, search, refusal->file) && told++ < MOST_WARNINGS)
			warn(roots->warnings, "%s: refused %s: %s", search->object->name,
			     refusal->file->name, refusal->why);
	}
	search->refusal_was_told = told;
	if (search->image && search->image->symbols.damaged_file)
		warn(roots->warnings,
		     "%s: its symbol table is damaged, so some functions have no name; copy the file again",
		     search->image->symbols.damaged_file);
	if (search_is_stripped(search) && search->image->has_unreadable_go_table)
		warn(roots->warnings,
		     "%s: is a stripped Go program whose table of functions is damaged, or from before Go 1.18; give a build without -ldflags=-s",
		     search->image->file->name);
	if (search->image && search->image->has_foreign_debug_file)
		warn(roots->warnings,
		     "%s: is not used, since %s has its code at other addresses, as after prelink; give the debug file alone",
		     search->debug->name, search->image->file->name);
	if (search->kind == OBJECT_KERNEL && search_is_stripped(search))
		warn(roots->warnings, "%s: %s", search->first->name, NO_KALLSYMS);
}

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
		note_share(
			locator->context.roots.warnings, largest->no_symbol_percent,
			"%s: unnamed frames in %.2f%% of samples: its file is stripped%s; 'postperf doctor' says how to get debug files",
			largest->object->name, largest->no_symbol_percent, buffer_string(&others));
}

static void put_remedy(struct buffer *text, const struct search *search)
{
	if (search->kind == OBJECT_KERNEL)
		buffer_puts(
			text,
			"give the target's vmlinuz or vmlinux, or a package that has it, with -k, --symfs or --images, or its /proc/kallsyms with --kallsyms");
	else if (search->kind == OBJECT_VDSO)
		buffer_puts(text, "give the target's vmlinuz or vmlinux, which holds it");
	else if (object_was_deleted(search->object))
		buffer_puts(
			text,
			"it was deleted or replaced while it ran, so give that earlier build with --images");
	else if (search->object->jit && search->object->jit->dump_path)
		buffer_printf(text, "give the runtime's %s with --images",
			      search->object->jit->dump_path);
	else if (search->kind == OBJECT_JIT)
		buffer_puts(text, "have the runtime write this map, and give it with --images");
	else
		buffer_printf(text, "give the target's %s with --symfs or --images",
			      search->kind == OBJECT_MODULE ? "modules" : "file");
}

static int weight_of(const struct refusal *refusal)
{
	return refusal ? 1 + refusal->is_of_build + !refusal->file->facts->problem : 0;
}

/* The refusal of the file that came nearest to being used; or NULL. */
static const struct refusal *main_refusal(const struct search *search)
{
	const struct refusal *best = NULL;

	vector_for_each(refusal, &search->refusals)
		best = weight_of(refusal) > weight_of(best) ? refusal : best;
	return best;
}

/* A kallsyms may have named an object whose file is of another build. Warn of that too. */
static void warn_of_quiet_refusals(const struct locator *locator)
{
	const struct search *first = NULL;
	auto_buffer struct buffer others = { 0 };
	size_t count = 0;

	vector_for_each(each, &locator->searches) {
		const struct search *search = *each;

		if (search->image || search->refusal_was_told || search->unnamed_percent > 0 ||
		    !search->refusals.count || main_refusal(search)->file->facts->problem)
			continue;
		count++;
		if (!first || object_compare(search->object, first->object) < 0)
			first = search;
	}
	if (count > 1)
		buffer_printf(&others, "; the files of %zu more images were refused too",
			      count - 1);
	if (first)
		warn(locator->context.roots.warnings, "%s: refused %s: %s%s", first->object->name,
		     main_refusal(first)->file->name, main_refusal(first)->why,
		     buffer_string(&others));
}

static void put_cause(struct buffer *text, const struct search *search)
{
	const struct refusal *refusal = main_refusal(search);

	if (search->image || search->refusal_was_told)
		buffer_puts(text, "no file fits");
	else if (refusal)
		buffer_printf(text, "refused %s: %s", refusal->file->name, refusal->why);
	else if (search->build_id.size)
		buffer_printf(text, "no file was found with build id %s",
			      build_id_text(&search->build_id).hex);
	else
		buffer_puts(text, "no file was found");
}

static void warn_of(const struct root_list *roots, const struct search *search)
{
	const struct inputs *inputs = roots->inputs;
	auto_buffer struct buffer text = { 0 };

	put_cause(&text, search);
	buffer_puts(&text, "; ");
	put_remedy(&text, search);
	/* perf reads the host's files unasked, so a newcomer expects that. */
	if (!inputs->symfs && !inputs->images.count && search->kind != OBJECT_JIT)
		buffer_puts(&text, "; for a capture made on this machine, give --symfs /");
	warn_share(roots->warnings, search->unnamed_percent,
		   "%s: unnamed frames in %.2f%% of samples: %s", search->object->name,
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
	struct warnings *warnings = locator->context.roots.warnings;
	auto_vector VECTOR(struct search *) unnamed = { 0 };
	hold_lock(&locator->lock);
	size_t shown, refused = 0;
	double largest = 0;

	note_stripped(locator);
	jit_files_warn_of_unused(locator);
	warn_of_quiet_refusals(locator);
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
			warn_of(&locator->context.roots, search);
		} else {
			largest = MAX(largest, search->unnamed_percent);
			refused += search->refusals.count;
		}
	}
	if (shown < unnamed.count)
		warn_share(
			warnings, largest,
			"unnamed frames in %zu more images, each in at most %.2f%% of samples%s; 'postperf doctor' lists them, with what to ask for",
			unnamed.count - shown, largest,
			refused ? ", some with a refused file" : "");
}
