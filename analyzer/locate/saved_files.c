#include "analyzer/locate/saved_files.h"

#include <errno.h>
#include <fcntl.h>

#include "formats/compress/decompress.h"

#define MOST_CANDIDATES 32

static const struct {
	const char *key;
	const char *system_path; /* never kcore: that of a live system is all its memory */
	enum saved_format format;
} kinds[SAVED_FILE_KINDS] = {
	[SAVED_KALLSYMS] = { KEY_KALLSYMS, "proc/kallsyms", FORMAT_KALLSYMS },
	[SAVED_MODULES] = { KEY_MODULES, "proc/modules", FORMAT_MODULES },
	[SAVED_SECTIONS] = { KEY_SECTIONS, NULL, FORMAT_SECTIONS },
	[SAVED_KCORE] = { KEY_KCORE, NULL },
};

const char *saved_file_key(enum saved_file which)
{
	return kinds[which].key;
}

enum saved_format saved_file_format(enum saved_file which)
{
	return kinds[which].format;
}

static struct pp_error *read_text(const char *path, const char *temp_dir, struct blob *out)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct pp_error *error;
	enum file_kind kind;

	if (fd < 0)
		return error_from_errno(errno, "%s", path);
	TRY(spool_fd(fd, path, temp_dir, out));
	error = blob_decompress(out, temp_dir, NULL);
	if (error)
		return error_wrap(error, "%s", path);
	kind = file_kind_of(out->bytes);
	if (kind == FILE_ELF)
		return error_new(PP_EUNSUPPORTED,
				 "%s: is an ELF file, not text; give it with -k or --images", path);
	if (kind == FILE_STUB_MAP || kind == FILE_BOOT_IMAGE || kind == FILE_ARCHIVE ||
	    kind == FILE_CAPTURE)
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, why_not_an_image(kind));
	return NULL;
}

static struct pp_error *add_named(struct saved_files *saved, enum saved_file which,
				  const char *option, const char *path, const char *temp_dir)
{
	struct saved_candidate *candidate;
	struct pp_error *error;

	if (!path)
		return NULL;
	TRY(vector_push(&saved->of_kind[which], (struct saved_candidate){ 0 }));
	candidate = vector_last(&saved->of_kind[which]);
	error = read_text(path, temp_dir, &candidate->owned);
	candidate->contents =
		(struct saved_contents){ path, candidate->owned.bytes, true,
					 which == SAVED_KALLSYMS && file_is_system_map(path) };
	return error ? error_wrap(error, "%s", option) : NULL;
}

struct pp_error *saved_files_init(struct saved_files *saved, const struct inputs *inputs)
{
	const char *temp_dir = inputs->temp_dir;

	TRY(add_named(saved, SAVED_KALLSYMS, "--kallsyms", inputs->kallsyms, temp_dir));
	TRY(add_named(saved, SAVED_MODULES, "--proc-modules", inputs->proc_modules, temp_dir));
	return add_named(saved, SAVED_SECTIONS, "--proc-sections", inputs->proc_sections, temp_dir);
}

struct pp_error *saved_files_add_named(struct saved_files *saved, const struct root_file *file)
{
	struct saved_candidate candidate = { .contents = { file->name, file->contents.bytes, true,
							   file_is_system_map(file->path) } };
	struct file_key key = file_key_of(file->path);

	for (size_t which = 0; which < SAVED_FILE_KINDS; which++) {
		if (text_equal(key.text, kinds[which].key) ||
		    (which == SAVED_KALLSYMS && text_equal(key.text, KEY_SYSTEM_MAP)))
			return vector_push(&saved->of_kind[which], candidate);
	}
	return NULL;
}

void saved_files_deinit(struct saved_files *saved)
{
	for (size_t which = 0; which < SAVED_FILE_KINDS; which++) {
		vector_for_each(candidate, &saved->of_kind[which])
			blob_deinit(&candidate->owned);
		vector_deinit(&saved->of_kind[which]);
	}
}

static struct pp_error *add_path(struct saved_files *saved, enum saved_file which,
				 struct root *root, const char *path)
{
	struct root_file *file;

	if (!path)
		return error_no_memory();
	TRY(root_find(root, path, &file));
	if (!file || saved->of_kind[which].count >= MOST_CANDIDATES)
		return NULL;
	vector_for_each(candidate, &saved->of_kind[which]) {
		if (candidate->contents.name == file->name)
			return NULL;
	}
	return vector_push(
		&saved->of_kind[which],
		(struct saved_candidate){ .contents.name = file->name,
					  .contents.is_system_map = which == SAVED_KALLSYMS &&
								    file_is_system_map(path),
					  .unread = file });
}

/*
 * A System.map may carry a release in its name, and then is of no use for another. One release may
 * start another, as 6.1.0-50-armmp does 6.1.0-50-armmp-lpae.
 */
static bool is_for_release(const char *path, const char *release)
{
	const char *name = text_basename(path), *found;

	if (!release || !text_starts_with(name, "System.map-"))
		return true;
	found = strstr(name, release);
	return found && strchr(". (", found[strlen(release)]);
}

static struct pp_error *add_listed(struct saved_files *saved, enum saved_file which,
				   struct root *root, const char *key, const char *release)
{
	struct root_entries entries;

	TRY(root_entries_with_key(root, key, &entries));
	vector_for_each(entry, &entries) {
		if (is_for_release(entry->path, release))
			TRY(add_path(saved, which, root, entry->path));
	}
	return NULL;
}

static struct pp_error *add_copies(struct saved_files *saved, enum saved_file which,
				   struct root *root, const struct query *kernel)
{
	struct build_id_text id = build_id_text(&kernel->build_id);

	if (which == SAVED_KALLSYMS && kernel->build_id.size)
		TRY(add_path(saved, which, root,
			     arena_printf(&root->arena, ".build-id/%.2s/%s/kallsyms", id.hex,
					  id.hex + 2)));
	if (root->kind != ROOT_SYSTEM)
		return add_listed(saved, which, root, kinds[which].key, NULL);
	return kinds[which].system_path ? add_path(saved, which, root, kinds[which].system_path) :
					  NULL;
}

static struct pp_error *add_system_maps(struct saved_files *saved, struct root *root,
					const char *release)
{
	static const char *const directories[] = { "usr/lib/debug/boot", "boot" };

	if (root->kind != ROOT_SYSTEM || !release)
		return add_listed(saved, SAVED_KALLSYMS, root, KEY_SYSTEM_MAP, release);
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		TRY(add_path(
			saved, SAVED_KALLSYMS, root,
			arena_printf(&root->arena, "%s/System.map-%s", directories[i], release)));
	return add_path(saved, SAVED_KALLSYMS, root,
			arena_printf(&root->arena, "lib/modules/%s/System.map", release));
}

static struct pp_error *search_roots(struct saved_files *saved, struct root_list *roots,
				     const struct query *kernel, enum saved_file which)
{
	struct root *root;

	for (size_t i = 0; i < roots->all.count; i++) {
		TRY(root_list_get(roots, i, kinds[which].key, &root));
		TRY(add_copies(saved, which, root, kernel));
	}
	for (size_t i = 0; which == SAVED_KALLSYMS && i < roots->all.count; i++) {
		TRY(root_list_get(roots, i, KEY_SYSTEM_MAP, &root));
		TRY(add_system_maps(saved, root, kernel->release));
	}
	return NULL;
}

/* Many files are called "modules", and a build tree has a program called "kallsyms". */
static bool is_plausible(enum saved_file which, struct bytes contents)
{
	cleanup(saved_text_deinit) struct saved_text list = { 0 };
	enum file_kind kind = file_kind_of(contents);

	if (which == SAVED_KCORE)
		return kind == FILE_ELF;
	if (which == SAVED_MODULES)
		return kind == FILE_MODULE_LIST ||
		       (kind == FILE_OTHER &&
			succeeded(saved_text_parse(contents, FORMAT_MODULES, "", &list)));
	return kind == FILE_SYMBOL_LIST || kind == FILE_OTHER;
}

static bool read_candidate(struct saved_candidate *candidate, enum saved_file which,
			   const struct root_list *roots)
{
	const char *temp_dir = roots->inputs->temp_dir;
	struct pp_error *error = root_read(take(candidate->unread), temp_dir, &candidate->owned);

	/* Many systems let only root read their System.map, and few runs need it. */
	if (error)
		warnings_add(roots->warnings,
			     error->code == PP_ENOTFOUND ? SEVERITY_DETAIL : SEVERITY_NOTE,
			     "not using %s", error->message);
	else if ((error = blob_decompress(&candidate->owned, temp_dir, NULL)))
		warn(roots->warnings, "not using %s: %s", candidate->contents.name, error->message);
	if (succeeded(error) && is_plausible(which, candidate->owned.bytes)) {
		candidate->contents.bytes = candidate->owned.bytes;
		return true;
	}
	blob_deinit(&candidate->owned);
	return false;
}

struct pp_error *saved_files_get(struct saved_files *saved, struct root_list *roots,
				 const struct query *kernel, enum saved_file which, size_t index,
				 struct saved_contents *out)
{
	__auto_type candidates = &saved->of_kind[which];

	*out = (struct saved_contents){ 0 };
	if (index >= candidates->count && !saved->was_searched[which]) {
		saved->was_searched[which] = true;
		TRY(search_roots(saved, roots, kernel, which));
	}
	for (size_t i = 0; i <= index && i < candidates->count;) {
		struct saved_candidate *candidate = &candidates->items[i];

		if (!candidate->unread || read_candidate(candidate, which, roots))
			i++;
		else
			memmove(candidate, candidate + 1,
				(--candidates->count - i) * sizeof(*candidate));
	}
	if (index < candidates->count) {
		candidates->items[index].was_given = true;
		*out = candidates->items[index].contents;
	}
	return NULL;
}
