#include "analyzer/image/debug_info.h"

#include "formats/base/text.h"
#include "formats/base/threads/lock.h"

static void destroy_debug_info(void *value)
{
	struct debug_info *info = value;

	unit_index_deinit(&info->listed_units);
	unit_index_deinit(&info->other_units);
	dwarf_file_close(info->file);
	pthread_mutex_destroy(&info->lock);
	free(info);
}

static struct pp_error *open_file(struct debug_info *info, struct image *image)
{
	auto_dwarf_handle struct dwarf_handle trial = { 0 };

	TRY(dwarf_file_open(image->debug_file, image->dwz_file, image->arch->relocs, &info->file));
	TRY(dwarf_handle_open(info->file, &trial));
	return unit_index_from_aranges(&info->listed_units, info->file);
}

/* Consumes @error, unless it is one that must stop the job. */
static struct pp_error *keep_problem(struct debug_info *info, struct image *image,
				     struct pp_error *error)
{
	const char *path = image->debug_file->name, *text = error->message;

	if (error->code == PP_ENOMEM)
		return error;
	if (image->dwz_file && text_starts_with(text, image->dwz_file->name))
		path = image->dwz_file->name;
	if (text_starts_with(text, path))
		text += text_basename(path) - path;
	info->problem = arena_strdup(&image->arena, text);
	error_free(error);
	dwarf_file_close(take(info->file));
	return info->problem ? NULL : error_no_memory();
}

static struct pp_error *create_debug_info(struct image *image, void **out)
{
	struct debug_info *info = calloc(1, sizeof(*info));
	struct pp_error *error = NULL;

	if (!info)
		return error_no_memory();
	pthread_mutex_init(&info->lock, NULL);
	if (image->debug_file && debug_section_find(image->debug_file, ".debug_info"))
		error = open_file(info, image);
	if (error)
		error = keep_problem(info, image, error);
	if (error)
		destroy_debug_info(info);
	else
		*out = info;
	return error;
}

struct pp_error *debug_info_get(struct image *image, struct debug_info **out)
{
	static const struct image_extension extension = { create_debug_info, destroy_debug_info };
	void *info;

	TRY(image_extension_get(image, &extension, &info));
	*out = info;
	return NULL;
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
