#include "analyzer/locate/unused_files.h"

#include "analyzer/locate/locator_state.h"
#include "formats/base/threads/lock.h"
#include "formats/dwarf/debug_section.h"

#define MOST_NAMED 4

static const char *refusal_of(const struct search *search, const struct root_file *file)
{
	vector_for_each(refusal, &search->refusals) {
		if (refusal->file == file)
			return refusal->why;
	}
	return NULL;
}

static bool is_wanted_by_name(const struct locator *locator, const struct root_file *file,
			      const char *key)
{
	vector_for_each(each, &locator->searches) {
		const struct search *search = *each;

		/* A refusal that left an object with no image has had its own warning. */
		if (search->is_settled ?
			    !search->image && refusal_of(search, file) :
			    text_equal(key, object_file_key(search->kind, search->path).text))
			return true;
	}
	return file_key_is_module(key) && locator->context.roots.wants.any_module;
}

static bool is_of_search(const struct search *search, const struct file_facts *facts)
{
	const struct image *image = search->image;

	if (facts->is_split_dwarf)
		return image && image->debug_file &&
		       debug_section_find(image->debug_file, ".debug_addr");
	/* It may be the dwz file of an image that was never opened. */
	if (facts->is_relocatable && facts->has_dwarf && !facts->has_code && !facts->module_name &&
	    !search->is_settled)
		return true;
	if (!search->is_settled && !search->build_id.size && search->kind == OBJECT_KERNEL)
		return facts->looks_like_kernel;
	return facts->build_id.size &&
	       build_id_equal(&facts->build_id, image ? &image->build_id : &search->build_id);
}

static bool file_may_fit(const struct locator *locator, struct root_file *file, const char *key)
{
	if (!file->was_named || file->was_used || is_wanted_by_name(locator, file, key) ||
	    !succeeded(file_examine(file, locator->context.roots.inputs->temp_dir)))
		return true;
	file_close_examined(file);
	vector_for_each(search, &locator->searches) {
		if (is_of_search(*search, file->facts))
			return true;
	}
	return false;
}

/* An archive is not unpacked just to find this out. */
static bool archive_may_fit(const struct wants *wants, const struct root *root)
{
	const struct root_file *file;

	if (!root->archive || root->archive->root->kind != ROOT_FILES || root->archive->was_used ||
	    root->archive->facts || !root->unpacked || root->unpacked->damage ||
	    unpacked_is_partial(root->unpacked))
		return true;
	hash_table_for_each(file, &root->files) {
		if (file->was_used || file->facts)
			return true;
	}
	vector_for_each(member, &root->unpacked->members) {
		if (wants_by_name_or_id(wants, &member->summary))
			return true;
	}
	return false;
}

/* The refusal is that for the first object by name, since searches run in any order. */
static void put_file(const struct locator *locator, const struct root_file *file, size_t *count,
		     struct buffer *out)
{
	const struct search *refuser = NULL;

	if (++*count > MOST_NAMED)
		return;
	buffer_printf(out, "%s%s", *count > 1 ? ", " : "", file->name);
	vector_for_each(search, &locator->searches) {
		if (refusal_of(*search, file) &&
		    (!refuser || object_compare((*search)->object, refuser->object) < 0))
			refuser = *search;
	}
	if (refuser)
		buffer_printf(out, " (for %s, it %s)", refuser->object->name,
			      refusal_of(refuser, file));
}

void locator_put_unused_files(struct locator *locator, struct buffer *out)
{
	const struct root_list *roots = &locator->context.roots;
	struct root *named = roots->all.items[0];
	hold_lock(&locator->lock);
	struct root_entries entries;
	size_t count = 0;

	if (!succeeded(root_entries_with_key(named, NULL, &entries)))
		return;
	vector_for_each(entry, &entries) {
		struct root_file *file;

		if (succeeded(root_find(named, entry->path, &file)) && file &&
		    !file_may_fit(locator, file, entry->key))
			put_file(locator, file, &count, out);
	}
	vector_for_each(root, &roots->all) {
		if (!archive_may_fit(&roots->wants, *root))
			put_file(locator, (*root)->archive, &count, out);
	}
	if (count > MOST_NAMED)
		buffer_printf(out, " and %zu more", count - MOST_NAMED);
	if (count)
		buffer_printf(out, ": %s nothing in the capture, and %s not used",
			      count > 1 ? "fit" : "fits", count > 1 ? "were" : "was");
}
