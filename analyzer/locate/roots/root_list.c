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

static struct pp_error *add_members(struct root *root, size_t first)
{
	const struct unpacked *unpacked = root->unpacked;

	for (size_t i = first; i < unpacked->members.count; i++) {
		const struct member *member = &unpacked->members.items[i];

		if (member->is_in_image)
			continue;
		TRY(root_add_member(root, member));
		root->is_listed = root->has_scannable = false;
		root->scannable.count = 0;
	}
	return NULL;
}

static struct pp_error *fill_root(struct root_list *roots, struct root *root,
				  const struct wants *wants, const char *key)
{
	struct unpack_request request = { root->name, wants, key, roots->inputs, roots->warnings };
	size_t known = root->unpacked->members.count;

	TRY(unpack(&request, root->unpacked));
	if (!root->unpacked->package.files.count)
		TRY(containers_add_from_archive(roots, root));
	return add_members(root, known);
}

static struct pp_error *start_unpacking(struct root *root)
{
	root->unpacked = arena_new(&root->arena, struct unpacked);
	return root->unpacked ? NULL : error_no_memory();
}

void root_list_warn_of_damage(const struct root_list *roots, const struct root *root)
{
	if (root->unpacked->damage)
		warn(roots->warnings, "%s: %s; %s copy the file again", root->name,
		     root->unpacked->damage,
		     root->unpacked->members.count ? "what comes before is used, but" :
						     "nothing in it is used, so");
}

static struct pp_error *read_archive(struct root_list *roots, struct root *root, const char *key)
{
	if (root->unpacked && !unpacked_is_partial(root->unpacked))
		return NULL;
	if (!root->unpacked) {
		TRY(start_unpacking(root));
		TRY(root_read(root->archive, roots->inputs->temp_dir, &root->unpacked->archive));
	}
	TRY(fill_root(roots, root, &roots->wants, key));
	root_list_warn_of_damage(roots, root);
	return NULL;
}

/* The vdso comes after all the modules, and most captures have samples in it. */
static struct pp_error *read_vdsos(struct root_list *roots, struct root *root)
{
	size_t known;

	TRY(read_archive(roots, root, ""));
	known = root->unpacked->members.count;
	TRY(unpack_from_end(KEY_VDSO, root->unpacked));
	TRY(add_members(root, known));
	return read_archive(roots, root, KEY_VDSO);
}

/* Packages lie at a directory's top level. Deeper archives are more likely someone's data. */
static bool is_package(const struct root_entry *archive)
{
	return !strchr(archive->path, '/');
}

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

		if (is_package(entry))
			TRY(root_find(directory, entry->path, &file));
		if (file && !file->is_dangling)
			TRY(add_archive(roots, file));
	}
	return NULL;
}

/* Whether gather_archives() would find any in @directory. */
static struct pp_error *holds_archives(struct root *directory, bool *out)
{
	struct root_entries entries;

	TRY(containers_may_be_in(directory, out));
	TRY(root_entries_with_key(directory, KEY_ARCHIVE, &entries));
	vector_for_each(entry, &entries)
		*out |= is_package(entry);
	return NULL;
}

struct pp_error *root_list_may_unpack(struct root_list *roots, bool *out)
{
	*out = false;
	for (size_t i = 0; !*out && i < roots->all.count; i++) {
		struct root *root = roots->all.items[i];

		if (root->may_hold_archives)
			TRY(holds_archives(root, out));
		else if (root->archive)
			*out = !root->unpacked || unpacked_is_partial(root->unpacked);
	}
	return NULL;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct root *a = *(struct root *const *)left, *b = *(struct root *const *)right;

	return COMPARE(!!a->archive, !!b->archive) ?:
		       COMPARE(a->rank, b->rank)   ?:
						     strcmp(a->name, b->name);
}

static struct pp_error *gather_archives(struct root_list *roots)
{
	roots->has_all_archives = true;
	for (size_t i = 0; i < roots->all.count; i++) {
		struct root *root = roots->all.items[i];

		root->rank = root->archive ? root_file_size(root->archive) : i;
		if (root->may_hold_archives) {
			root->may_hold_archives = false;
			TRY(containers_add_from_directory(roots, root));
			TRY(add_archives_in(roots, root));
		}
	}
	vector_sort(&roots->all, compare_ranks);
	return NULL;
}

struct pp_error *root_list_get(struct root_list *roots, size_t index, const char *key,
			       struct root **out)
{
	struct root *root;

	if (!roots->has_all_archives)
		TRY(gather_archives(roots));
	root = *out = roots->all.items[index];
	if (root->archive && !root->failure)
		root->failure = key && text_equal(key, KEY_VDSO) ? read_vdsos(roots, root) :
								   read_archive(roots, root, key);
	return error_copy(root->failure);
}

struct pp_error *root_list_add_capture_archive(struct root_list *roots, const char *name,
					       const struct blob *archive, struct root **out)
{
	TRY(root_list_add(roots, ROOT_ARCHIVE, name));
	*out = *vector_last(&roots->all);
	TRY(start_unpacking(*out));
	(*out)->unpacked->archive = blob_borrow(archive, archive->bytes);
	return fill_root(roots, *out, &(struct wants){ .capture = true }, NULL);
}
