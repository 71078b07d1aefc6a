#include "analyzer/locate/roots/root_list.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/locate/roots/file_key.h"

static struct pp_error *add_shelf(struct library *library, enum shelf_kind kind, const char *name)
{
	TRY(vector_reserve(&library->shelves, library->shelves.count + 1));
	TRY(shelf_create(kind, name, &library->shelves.items[library->shelves.count]));
	library->shelves.count++;
	return NULL;
}

static struct pp_error *look_at(const char *path, struct stat *status)
{
	if (!stat(path, status))
		return NULL;
	if (errno == ENOENT)
		return error_new(PP_ENOTFOUND, "%s: no such file or directory; check the path",
				 path);
	return error_from_errno(errno, "%s", path);
}

struct pp_error *library_named_image(struct library *library, const char *path,
				     struct shelf_file **out)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (S_ISDIR(status.st_mode))
		return error_new(PP_EUNSUPPORTED,
				 "%s: is a directory; give it with --images or --symfs", path);
	TRY(shelf_add(library->shelves.items[0], path, NULL, out));
	(*out)->was_named = true;
	TRY(file_examine(*out, library->inputs->temp_dir));
	if ((*out)->facts->problem)
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, (*out)->facts->problem);
	return NULL;
}

static struct pp_error *add_directory(struct library *library, enum shelf_kind kind,
				      const char *path)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (!S_ISDIR(status.st_mode))
		return error_new(PP_EUNSUPPORTED,
				 "%s: is not a directory; give a file or an archive with --images",
				 path);
	return add_shelf(library, kind, path);
}

static struct pp_error *add_archive(struct library *library, struct shelf_file *file)
{
	TRY(add_shelf(library, SHELF_ARCHIVE, file->name));
	(*vector_last(&library->shelves))->archive = file;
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
	/* What is only called an archive is read as one too, which says what is wrong with it. */
	if (kind == FILE_ARCHIVE ||
	    (text_equal(key, KEY_ARCHIVE) && (kind == FILE_OTHER || kind == FILE_UNEXPANDABLE))) {
		TRY(shelf_add(library->shelves.items[0], path, NULL, &file));
		return add_archive(library, file);
	}
	if (kind == FILE_SYMBOL_LIST && key[0] != '/' && !file_key_is_jit_map(key))
		key = KEY_KALLSYMS;
	else if (kind == FILE_MODULE_LIST)
		key = KEY_MODULES;
	else if (kind == FILE_CAPTURE ||
		 (kind != FILE_ELF && key[0] != '/' && !file_key_is_jit_map(key)))
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, why_not_an_image(kind));
	TRY(shelf_add(library->shelves.items[0], path, key, &file));
	file->was_named = kind == FILE_ELF;
	return NULL;
}

static struct pp_error *add_images(struct library *library, const char *path)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (!S_ISDIR(status.st_mode))
		return add_file(library, path);
	TRY(add_shelf(library, SHELF_TREE, path));
	(*vector_last(&library->shelves))->may_hold_archives = true;
	return NULL;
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
		TRY(blame("--symfs", add_directory(library, SHELF_ROOT, inputs->symfs)));
	if (inputs->buildid_dir)
		TRY(blame("--buildid-dir",
			  add_directory(library, SHELF_STORE, inputs->buildid_dir)));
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
		if ((*shelf)->unpacked)
			unpacked_deinit((*shelf)->unpacked);
		error_free((*shelf)->failure);
		shelf_destroy(*shelf);
	}
	vector_deinit(&library->shelves);
	wants_deinit(&library->wants);
}

static struct pp_error *shelve(struct shelf *shelf, const struct member *member)
{
	struct file_key key = file_key_of(member->summary.path);
	struct shelf_file *file;

	TRY(shelf_add(shelf, member->summary.path, key.text[0] ? key.text : NULL, &file));
	file->link = member->summary.link;
	file->contents = member->contents;
	return NULL;
}

static struct pp_error *fill_shelf(struct library *library, struct shelf *shelf,
				   const struct blob *archive, const struct wants *wants)
{
	struct unpack_request request = { shelf->name, archive, wants, library->inputs,
					  library->warnings };

	shelf->unpacked = arena_new(&shelf->arena, struct unpacked);
	if (!shelf->unpacked)
		return error_no_memory();
	TRY(unpack(&request, shelf->unpacked));
	vector_for_each(member, &shelf->unpacked->members) {
		if (member->is_kept || member->summary.link)
			TRY(shelve(shelf, member));
	}
	return NULL;
}

void library_warn_of_damage(const struct library *library, const struct shelf *shelf)
{
	if (shelf->unpacked->damage)
		warn(library->warnings,
		     "%s: %s; what comes before is used, but copy the file again", shelf->name,
		     shelf->unpacked->damage);
}

static struct pp_error *read_archive(struct library *library, struct shelf *shelf)
{
	auto_blob struct blob archive = { 0 };

	TRY(shelf_read(shelf->archive, library->inputs->temp_dir, &archive));
	TRY(fill_shelf(library, shelf, &archive, &library->wants));
	library_warn_of_damage(library, shelf);
	return NULL;
}

/* A directory of downloaded packages. Archives further down are more likely someone's data. */
static struct pp_error *add_archives_in(struct library *library, struct shelf *directory)
{
	struct shelf_entries entries;

	TRY(shelf_list(directory, KEY_ARCHIVE, &entries));
	if (directory->is_cut)
		warn(library->warnings,
		     "%s: has too many files to search by name; give a directory further down",
		     directory->name);
	vector_for_each(entry, &entries) {
		struct shelf_file *file = NULL;

		if (!strchr(entry->path, '/'))
			TRY(shelf_find(directory, entry->path, &file));
		if (file && !file->is_dangling)
			TRY(add_archive(library, file));
	}
	return NULL;
}

struct pp_error *library_shelf(struct library *library, size_t index, struct shelf **out)
{
	struct shelf *shelf = *out = library->shelves.items[index];

	if (shelf->may_hold_archives) {
		shelf->may_hold_archives = false;
		return add_archives_in(library, shelf);
	}
	if (shelf->archive && !shelf->unpacked && !shelf->failure)
		shelf->failure = read_archive(library, shelf);
	return error_copy(shelf->failure);
}

struct pp_error *library_add_capture_archive(struct library *library, const char *name,
					     const struct blob *archive, struct shelf **out)
{
	TRY(add_shelf(library, SHELF_ARCHIVE, name));
	*out = *vector_last(&library->shelves);
	return fill_shelf(library, *out, archive, &(struct wants){ .capture = true });
}
