#include "analyzer/image/search/library.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/image/search/file_key.h"

static struct pp_error *add_shelf(struct library *library, enum shelf_kind kind, const char *name)
{
	TRY(vector_reserve(&library->shelves, library->shelves.count + 1));
	TRY(shelf_create(kind, name, &library->shelves.items[library->shelves.count]));
	library->shelves.count++;
	return NULL;
}

struct pp_error *library_named_image(struct library *library, const char *path,
				     struct shelf_file **out)
{
	TRY(shelf_add(library->shelves.items[0], path, NULL, out));
	TRY(file_examine(*out, library->inputs->temp_dir));
	if ((*out)->facts->problem)
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, (*out)->facts->problem);
	return NULL;
}

static struct pp_error *add_file(struct library *library, const char *path)
{
	struct file_key name_key = file_key_of(path);
	auto_blob struct blob contents = { 0 };
	const char *key = name_key.text;
	struct shelf_file *file;
	enum file_kind kind;

	TRY(blob_map_path(path, &contents));
	TRY(file_kind_inside(contents.bytes, &kind));
	if (kind == FILE_BOOT_IMAGE || kind == FILE_STUB_MAP) {
		warn(library->warnings, "%s: %s", path, why_not_an_image(kind));
		return NULL;
	}
	if (kind == FILE_SYMBOL_LIST && key[0] != '/' && !text_ends_with(key, ".map"))
		key = KEY_KALLSYMS;
	else if (kind == FILE_MODULE_LIST)
		key = KEY_MODULES;
	else if (kind == FILE_CAPTURE ||
		 (kind != FILE_ELF && key[0] != '/' && !text_ends_with(key, ".map")))
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, why_not_an_image(kind));
	return shelf_add(library->shelves.items[0], path, key, &file);
}

static struct pp_error *add_images(struct library *library, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return error_from_errno(errno, "%s", path);
	return S_ISDIR(status.st_mode) ? add_shelf(library, SHELF_TREE, path) :
					 add_file(library, path);
}

static struct pp_error *blame(const char *option, struct pp_error *error)
{
	return error ? error_wrap(error, "%s", option) : NULL;
}

struct pp_error *library_init(struct library *library, const struct inputs *inputs,
			      struct warnings *warnings)
{
	*library = (struct library){ .inputs = inputs, .warnings = warnings };
	TRY(add_shelf(library, SHELF_FILES, ""));
	if (inputs->vmlinux && !inputs->ignore_vmlinux)
		TRY(blame("-k", library_named_image(library, inputs->vmlinux, &library->vmlinux)));
	if (inputs->symfs)
		TRY(blame("--symfs", add_shelf(library, SHELF_ROOT, inputs->symfs)));
	if (inputs->buildid_dir)
		TRY(blame("--buildid-dir", add_shelf(library, SHELF_STORE, inputs->buildid_dir)));
	vector_for_each(path, &inputs->images)
		TRY(blame("--images", add_images(library, *path)));
	return NULL;
}

void library_deinit(struct library *library)
{
	vector_for_each(shelf, &library->shelves) {
		struct shelf_file *file;

		hash_table_for_each(file, &(*shelf)->files)
			file_put_back(file);
		shelf_destroy(*shelf);
	}
	vector_deinit(&library->shelves);
}

struct pp_error *library_shelf(struct library *library, size_t index, struct shelf **out)
{
	*out = index < library->shelves.count ? library->shelves.items[index] : NULL;
	return NULL;
}
