#include "analyzer/image/debug_info.h"

#include "formats/base/text.h"
#include "formats/base/threads/lock.h"

static void destroy_debug_info(void *value)
{
	struct debug_info *info = value;

	unit_index_deinit(&info->listed_units);
	unit_index_deinit(&info->other_units);
	vector_for_each(part, &info->parts.used)
		elf_file_close(*part);
	vector_deinit(&info->parts.used);
	split_join_deinit(&info->split);
	arena_deinit(&info->texts);
	dwarf_file_close(info->file);
	pthread_mutex_destroy(&info->lock);
	free(info);
}

static struct pp_error *describe_gap(struct debug_info *info)
{
	const struct skeleton *first = info->split.skeletons.items;
	auto_buffer struct buffer text = { 0 };

	while (first->whole_offset)
		first++;
	buffer_printf(&text, "%s: its DWARF is split, and %s", text_basename(info->file->elf->name),
		      first->dwo_name);
	if (info->split.missing > 1)
		buffer_printf(&text, " and %zu more were not found", info->split.missing - 1);
	else
		buffer_puts(&text, " was not found");
	if (info->parts.misfit)
		buffer_printf(&text, " (%s is from another build, or damaged)", info->parts.misfit);
	buffer_puts(&text, "; give its .dwp file or its build directory with --images");
	info->split_gap = arena_strdup(&info->texts, buffer_string(&text));
	return info->split_gap ? buffer_check(&text) : error_no_memory();
}

static struct pp_error *join_split_units(struct debug_info *info, const struct split_finder *finder)
{
	TRY(split_join_start(&info->split, info->file));
	if (info->split.missing && finder)
		TRY(finder->find(finder, &info->split, &info->parts));
	TRY(split_join_finish(&info->split));
	return info->split.missing ? describe_gap(info) : NULL;
}

static struct pp_error *open_file(struct debug_info *info, struct image *image)
{
	auto_dwarf_handle struct dwarf_handle trial = { 0 };

	TRY(dwarf_file_open(image->debug_file, image->dwz_file, image->arch->relocs, &info->file));
	TRY(join_split_units(info, image->split_finder));
	TRY(dwarf_handle_open(info->file, &trial));
	return unit_index_from_aranges(&info->listed_units, info->file);
}

/* Consumes @error, unless it is one that must stop the job. */
static struct pp_error *keep_problem(struct debug_info *info, struct image *image,
				     struct pp_error *error)
{
	const char *path = image->debug_file->name, *text = error->message;

	dwarf_file_close(take(info->file));
	unit_index_deinit(&info->listed_units);
	if (error->code == PP_ENOMEM)
		return error;
	if (image->dwz_file && text_starts_with(text, image->dwz_file->name))
		path = image->dwz_file->name;
	if (text_starts_with(text, path))
		text += text_basename(path) - path;
	info->problem = arena_strdup(&info->texts, text);
	error_free(error);
	return info->problem ? NULL : error_no_memory();
}

static struct pp_error *create_debug_info(struct image *image, void **out)
{
	struct debug_info *info = *out = calloc(1, sizeof(*info));

	(void)image;
	if (!info)
		return error_no_memory();
	pthread_mutex_init(&info->lock, NULL);
	return NULL;
}

/* Not under the image's lock, which the locator takes while it holds its own. */
static struct pp_error *open_once(struct debug_info *info, struct image *image)
{
	hold_lock(&info->lock);
	struct pp_error *error = NULL;

	if (!info->is_open && image->debug_file &&
	    debug_section_find(image->debug_file, ".debug_info"))
		error = open_file(info, image);
	info->is_open = true;
	return error ? keep_problem(info, image, error) : NULL;
}

struct pp_error *debug_info_get(struct image *image, struct debug_info **out)
{
	static const struct image_extension extension = { create_debug_info, destroy_debug_info };
	void *info;

	TRY(image_extension_get(image, &extension, &info));
	*out = info;
	return open_once(info, image);
}

static struct pp_error *index_other_units(struct debug_info *info)
{
	hold_lock(&info->lock);

	if (!info->has_other_units)
		TRY(unit_index_of_others(&info->other_units, info->file, &info->listed_units));
	info->has_other_units = true;
	return NULL;
}

struct pp_error *debug_info_unit_at(struct debug_info *info, uint64_t link_addr,
				    const struct unit_range **out)
{
	*out = unit_index_find(&info->listed_units, link_addr);
	if (*out || !info->file)
		return NULL;
	TRY(index_other_units(info));
	*out = unit_index_find(&info->other_units, link_addr);
	return NULL;
}

bool debug_info_lacks_unit(const struct debug_info *info, uint64_t unit_offset)
{
	size_t below = vector_count_at_most(&info->split.skeletons, unit_offset, unit_offset);
	const struct skeleton *skeleton = below ? &info->split.skeletons.items[below - 1] : NULL;

	return skeleton && skeleton->unit_offset == unit_offset && !skeleton->whole_offset;
}
