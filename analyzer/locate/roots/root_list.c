#include "analyzer/locate/roots/root_list.h"

#include <errno.h>
#include <sys/stat.h>

#include "analyzer/locate/roots/container.h"
#include "analyzer/locate/roots/file_key.h"

struct pp_error *root_list_add(struct root_list *roots, enum root_kind kind, const char *name)
{
	TRY(vector_reserve(&roots->all, roots->all.count + 1));
	TRY(root_create(kind, name, &roots->all.items[roots->all.count]));
	roots->all.count++;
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

struct pp_error *root_list_named_image(struct root_list *roots, const char *path,
				       struct root_file **out)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (S_ISDIR(status.st_mode))
		return error_new(PP_EUNSUPPORTED,
				 "%s: is a directory; give it with --images or --symfs", path);
	TRY(root_add(roots->all.items[0], path, NULL, out));
	(*out)->was_named = true;
	TRY(file_examine(*out, roots->inputs->temp_dir));
	if ((*out)->facts->problem)
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, (*out)->facts->problem);
	return NULL;
}

static struct pp_error *add_directory(struct root_list *roots, enum root_kind kind,
				      const char *path)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (!S_ISDIR(status.st_mode))
		return error_new(PP_EUNSUPPORTED,
				 "%s: is not a directory; give a file or an archive with --images",
				 path);
	return root_list_add(roots, kind, path);
}

static struct pp_error *add_archive(struct root_list *roots, struct root_file *file)
{
	TRY(root_list_add(roots, ROOT_ARCHIVE, file->name));
	(*vector_last(&roots->all))->archive = file;
	return NULL;
}

/* Neither its name nor its start says what the file is, so it is this or an error. */
static struct pp_error *add_headless_kernel(struct root_list *roots, const char *path)
{
	struct root_file *file;

	TRY(root_list_named_image(roots, path, &file));
	return root_add(roots->all.items[0], path, KEY_BOOT_IMAGE, &file);
}

static struct pp_error *add_file(struct root_list *roots, const char *path)
{
	struct file_key name_key = file_key_of(path);
	auto_blob struct blob contents = { 0 };
	const char *key = name_key.text;
	struct root_file *file;
	enum file_kind kind;

	TRY(blob_map_path(path, &contents));
	TRY(file_kind_inside(contents.bytes, &kind));
	if (kind == FILE_STUB_MAP) {
		warn(roots->warnings, "%s: %s", path, why_not_an_image(kind));
		return NULL;
	}
	/* A file with an archive's name is read as one, so that the error says what is wrong. */
	if (kind == FILE_ARCHIVE ||
	    (text_equal(key, KEY_ARCHIVE) && (kind == FILE_OTHER || kind == FILE_UNEXPANDABLE))) {
		TRY(root_add(roots->all.items[0], path, NULL, &file));
		return add_archive(roots, file);
	}
	if (kind == FILE_SYMBOL_LIST && key[0] != '/' && !file_key_is_jit(key))
		key = KEY_KALLSYMS;
	else if (kind == FILE_MODULE_LIST)
		key = KEY_MODULES;
	else if (kind == FILE_JIT_DUMP && !file_key_is_jit(key))
		key = "jit-.dump";
	else if (kind == FILE_BOOT_IMAGE)
		key = KEY_BOOT_IMAGE;
	else if (kind == FILE_OTHER && key[0] != '/' && !file_key_is_jit(key))
		return add_headless_kernel(roots, path);
	else if (kind == FILE_CAPTURE ||
		 (kind != FILE_ELF && key[0] != '/' && !file_key_is_jit(key)))
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, why_not_an_image(kind));
	TRY(root_add(roots->all.items[0], path, key, &file));
	file->was_named = kind == FILE_ELF || text_equal(key, KEY_BOOT_IMAGE);
	return NULL;
}

static struct pp_error *add_images(struct root_list *roots, const char *path)
{
	struct stat status;

	TRY(look_at(path, &status));
	if (!S_ISDIR(status.st_mode))
		return add_file(roots, path);
	TRY(root_list_add(roots, ROOT_TREE, path));
	(*vector_last(&roots->all))->may_hold_archives = true;
	return NULL;
}

static struct pp_error *blame(const char *option, struct pp_error *error)
{
	return error ? error_wrap(error, "%s", option) : NULL;
}

struct pp_error *root_list_init(struct root_list *roots, const struct inputs *inputs,
				struct warnings *warnings)
{
	*roots = (struct root_list){ .inputs = inputs, .warnings = warnings };
	TRY(root_list_add(roots, ROOT_FILES, ""));
	if (inputs->vmlinux && !inputs->ignore_vmlinux)
		TRY(blame("-k", root_list_named_image(roots, inputs->vmlinux, &roots->vmlinux)));
	if (inputs->symfs)
		TRY(blame("--symfs", add_directory(roots, ROOT_SYSTEM, inputs->symfs)));
	if (inputs->buildid_dir)
		TRY(blame("--buildid-dir", add_directory(roots, ROOT_STORE, inputs->buildid_dir)));
	vector_for_each(path, &inputs->images)
		TRY(blame("--images", add_images(roots, *path)));
	return NULL;
}

static void close_root(struct root *root)
{
	struct root_file *file;

	if (!root)
		return;
	hash_table_for_each(file, &root->files) {
		file_close_examined(file);
		close_root(file->beside);
		close_root(file->inside);
	}
	if (root->unpacked)
		unpacked_deinit(root->unpacked);
	error_free(root->failure);
	root_destroy(root);
}

void root_list_deinit(struct root_list *roots)
{
	vector_for_each(layer, &roots->layers)
		unpacked_deinit(*layer);
	vector_deinit(&roots->layers);
	vector_for_each(root, &roots->all)
		close_root(*root);
	vector_deinit(&roots->all);
	wants_deinit(&roots->wants);
}

struct pp_error *root_beside(struct root_file *file, struct root **out)
{
	size_t length = (size_t)(text_basename(file->path) - file->path);
	struct pp_error *error = NULL;

	if (!file->beside) {
		const char *name =
			length ? arena_strndup(&file->root->arena, file->path, length) : ".";

		error = name ? root_create(ROOT_STORE, name, &file->beside) : error_no_memory();
	}
	*out = file->beside;
	if (error && error->code == PP_ENOMEM)
		return error;
	error_free(error);
	return NULL;
}

struct pp_error *root_add_member(struct root *root, const struct member *member)
{
	struct file_key key = file_key_of(member->summary.path);
	struct root_file *file;

	if (!member->is_kept && !member->summary.link)
		return NULL;
	TRY(root_add(root, member->summary.path, key.text[0] ? key.text : NULL, &file));
	file->link = member->summary.link;
	file->contents = member->contents;
	return NULL;
}

static struct pp_error *fill_root(struct root_list *roots, struct root *root,
				  const struct blob *archive, const struct wants *wants)
{
	struct unpack_request request = { root->name, archive, wants, roots->inputs,
					  roots->warnings };

	root->unpacked = arena_new(&root->arena, struct unpacked);
	if (!root->unpacked)
		return error_no_memory();
	TRY(unpack(&request, root->unpacked));
	TRY(containers_add_from_archive(roots, root));
	vector_for_each(member, &root->unpacked->members) {
		if (!member->is_in_image)
			TRY(root_add_member(root, member));
	}
	return NULL;
}

void root_list_warn_of_damage(const struct root_list *roots, const struct root *root)
{
	if (root->unpacked->damage)
		warn(roots->warnings, "%s: %s; %s copy the file again", root->name,
		     root->unpacked->damage,
		     root->unpacked->members.count ? "what comes before is used, but" :
						     "nothing in it is used, so");
}

static struct pp_error *read_archive(struct root_list *roots, struct root *root)
{
	auto_blob struct blob archive = { 0 };

	TRY(root_read(root->archive, roots->inputs->temp_dir, &archive));
	TRY(fill_root(roots, root, &archive, &roots->wants));
	root_list_warn_of_damage(roots, root);
	return NULL;
}

/* Packages lie at a directory's top level. Deeper archives are more likely someone's data. */
static struct pp_error *add_archives_in(struct root_list *roots, struct root *directory)
{
	struct root_entries entries;

	TRY(root_entries_with_key(directory, KEY_ARCHIVE, &entries));
	if (directory->is_cut)
		warn(roots->warnings,
		     "%s: has too many files to search by name; give a directory further down",
		     directory->name);
	vector_for_each(entry, &entries) {
		struct root_file *file = NULL;

		if (!strchr(entry->path, '/'))
			TRY(root_find(directory, entry->path, &file));
		if (file && !file->is_dangling)
			TRY(add_archive(roots, file));
	}
	return NULL;
}

struct pp_error *root_list_get(struct root_list *roots, size_t index, struct root **out)
{
	struct root *root = *out = roots->all.items[index];

	if (root->may_hold_archives) {
		root->may_hold_archives = false;
		return containers_add_from_directory(roots, root) ?: add_archives_in(roots, root);
	}
	if (root->archive && !root->unpacked && !root->failure)
		root->failure = read_archive(roots, root);
	return error_copy(root->failure);
}

struct pp_error *root_list_add_capture_archive(struct root_list *roots, const char *name,
					       const struct blob *archive, struct root **out)
{
	TRY(root_list_add(roots, ROOT_ARCHIVE, name));
	*out = *vector_last(&roots->all);
	return fill_root(roots, *out, archive, &(struct wants){ .capture = true });
}
