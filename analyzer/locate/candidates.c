#include "analyzer/locate/candidates.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

/* A root with more files than this is searched by name only, and not by build id. */
#define MOST_FILES_SCANNED 4096
#define MOST_COSTLY_FILES_SCANNED 64

struct path_pattern {
	const char *before, *after;
};

/* These surround a build id written as "ab/cdef", in the stores of gdb and of perf. */
static const struct path_pattern split_id_patterns[] = {
	{ "usr/lib/debug/.build-id/", ".debug" },
	{ ".build-id/", ".debug" },
	{ ".build-id/", "/debug" },
	{ ".build-id/", "/elf" },
	{ ".build-id/", "/vdso" },
	{ ".build-id/", "" },
	{ "usr/lib/.build-id/", "" },
};

/* These surround a whole build id, in a debuginfod client's cache. */
static const struct path_pattern whole_id_patterns[] = { { "", "/debuginfo" },
							 { "", "/executable" } };

static const struct path_pattern release_patterns[] = {
	{ "usr/lib/debug/boot/vmlinux-", "" },
	{ "usr/lib/debug/lib/modules/", "/vmlinux" },
	{ "lib/modules/", "/build/vmlinux" },
	{ "boot/vmlinux-", "" },
};

/* These surround the release. The kernel's `make vdso_install` uses them. */
static const struct path_pattern vdso_patterns[] = {
	{ "lib/modules/", "/vdso/vdso64.so" },
	{ "lib/modules/", "/vdso/vdso32.so" },
	{ "lib/modules/", "/vdso/vdso.so" },
};

/* These surround a recorded path without its compression suffix. */
static const struct path_pattern path_patterns[] = {
	{ "usr/lib/debug/", "" },
	{ "usr/lib/debug/", ".debug" },
	{ "usr/lib/debug/usr/", ".debug" },
	{ "", ".debug" },
	{ "usr/", "" },
};

static struct pp_error *try_path(struct root *root, struct query *query, const char *format, ...)
	printf_like(3, 4);

static struct pp_error *try_path(struct root *root, struct query *query, const char *format, ...)
{
	struct root_file *file;
	char path[PATH_MAX];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (query->is_over || length < 0 || length >= PATH_MAX)
		return NULL;
	TRY(root_find(root, path, &file));
	return file ? query->visit(query, file, false) : NULL;
}

static struct pp_error *try_patterns(struct root *root, struct query *query,
				     const struct path_pattern *patterns, size_t count,
				     const char *middle, size_t length)
{
	for (size_t i = 0; i < count; i++)
		TRY(try_path(root, query, "%s%.*s%s", patterns[i].before, (int)length, middle,
			     patterns[i].after));
	return NULL;
}

static struct pp_error *try_by_id(struct root *root, struct query *query)
{
	struct build_id_text id = build_id_text(&query->build_id);
	char split[sizeof(id.hex) + 1];

	snprintf(split, sizeof(split), "%.2s/%s", id.hex, id.hex + 2);
	TRY(try_patterns(root, query, split_id_patterns, ARRAY_SIZE(split_id_patterns), split,
			 strlen(split)));
	return try_patterns(root, query, whole_id_patterns, ARRAY_SIZE(whole_id_patterns), id.hex,
			    strlen(id.hex));
}

static struct pp_error *try_debuglink(struct root *root, struct query *query, const char *beside)
{
	const char *link = query->partner->facts->debuglink;
	int length = (int)(text_basename(beside) - beside);

	TRY(try_path(root, query, "%.*s%s", length, beside, link));
	TRY(try_path(root, query, "%.*s.debug/%s", length, beside, link));
	return try_path(root, query, "usr/lib/debug/%.*s%s", length, beside, link);
}

static struct pp_error *try_known_paths(struct root *root, struct query *query)
{
	const char *path = query->path;

	/* The id comes first, since a debug file may hold all that is needed and is seldom
	 * compressed. */
	if (query->build_id.size)
		TRY(try_by_id(root, query));
	if (root->kind == ROOT_STORE)
		return NULL;
	if (path[0] != '[' || root->is_exact) {
		TRY(try_path(root, query, "%s", path));
		TRY(try_patterns(root, query, path_patterns, ARRAY_SIZE(path_patterns), path,
				 length_without_compression(path)));
		if (text_starts_with(path, "/usr/"))
			TRY(try_path(root, query, "%s", path + strlen("/usr/")));
	}
	if (query->kind == OBJECT_KERNEL && query->release)
		TRY(try_patterns(root, query, release_patterns, ARRAY_SIZE(release_patterns),
				 query->release, strlen(query->release)));
	if (query->kind == OBJECT_VDSO && query->release && query->build_id.size)
		TRY(try_patterns(root, query, vdso_patterns, ARRAY_SIZE(vdso_patterns),
				 query->release, strlen(query->release)));
	if (query->partner && query->partner->facts->debuglink) {
		TRY(try_debuglink(root, query, path));
		TRY(try_debuglink(root, query, query->partner->path));
	}
	if (root->kind == ROOT_SYSTEM && query->kind == OBJECT_FILE)
		TRY(try_path(root, query, "%s", text_basename(path)));
	return NULL;
}

struct ranked_path {
	const char *path;
	size_t score;
};

size_t directories_in_common(const char *a, const char *b)
{
	const char *in_a = text_basename(a), *in_b = text_basename(b);
	size_t count = 0;

	while (in_a > a && in_b > b && *--in_a == *--in_b)
		count += (in_a == a || in_a[-1] == '/') && (in_b == b || in_b[-1] == '/');
	return count;
}

static size_t score_of(const struct query *query, const char *path)
{
	bool has_release = query->release && strstr(path, query->release);
	bool is_plain = length_without_compression(path) == strlen(path);

	return (size_t)has_release * 2 * PATH_MAX + directories_in_common(path, query->path) * 2 +
	       is_plain;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_path *a = left, *b = right;

	return COMPARE(b->score, a->score) ?: strcmp(a->path, b->path);
}

static struct pp_error *try_key(struct root *root, struct query *query, const char *key)
{
	auto_vector VECTOR(struct ranked_path) ranked = { 0 };
	struct root_entries entries;

	if (query->is_over || !key[0])
		return NULL;
	TRY(root_entries_with_key(root, key, &entries));
	vector_for_each(entry, &entries)
		TRY(vector_push(&ranked,
				(struct ranked_path){ entry->path, score_of(query, entry->path) }));
	vector_sort(&ranked, compare_ranked);
	vector_for_each(each, &ranked)
		TRY(try_path(root, query, "%s", each->path));
	return NULL;
}

static struct pp_error *try_listed(struct root *root, struct query *query)
{
	if ((root->kind == ROOT_SYSTEM ||
	     (root->is_exact && !text_ends_with(query->path, ".dwp"))) &&
	    (query->kind == OBJECT_FILE || query->kind == OBJECT_JIT))
		return NULL;
	/* All vdsos have the same name, and in a system their paths were already tried. */
	if (query->kind == OBJECT_VDSO && (!query->build_id.size || root->kind == ROOT_SYSTEM))
		return NULL;
	TRY(try_key(root, query, object_file_key(query->kind, query->path).text));
	if (query->build_id.size)
		TRY(try_key(root, query, file_key_of_id(&query->build_id).text));
	if (query->partner && query->partner->facts->debuglink)
		TRY(try_key(root, query, file_key_of(query->partner->facts->debuglink).text));
	return NULL;
}

static bool is_costly(const struct root_entry *entry)
{
	return file_key_is_module(entry->key) ||
	       length_without_compression(entry->path) != strlen(entry->path);
}

static bool is_never_image(const struct root_entry *entry)
{
	return text_ends_with(entry->key, ".dwo");
}

static struct pp_error *list_scannable(struct root *root)
{
	size_t costly = 0, cheap = 0;
	struct root_entries entries;

	TRY(root_entries_with_key(root, NULL, &entries));
	vector_for_each(entry, &entries) {
		costly += is_costly(entry);
		cheap += !is_costly(entry) && !file_key_is_id(entry->key) && !is_never_image(entry);
	}
	vector_for_each(entry, &entries) {
		struct root_file *file;

		if (((entry->key[0] == '/' || is_never_image(entry)) && root->kind != ROOT_FILES) ||
		    text_equal(entry->key, KEY_BOOT_IMAGE) ||
		    (is_costly(entry) ? costly > MOST_COSTLY_FILES_SCANNED :
					cheap > MOST_FILES_SCANNED))
			continue;
		TRY(root_find(root, entry->path, &file));
		if (file)
			TRY(vector_push(&root->scannable, file));
	}
	root->has_scannable = true;
	return NULL;
}

static struct pp_error *scan(struct root *root, struct query *query)
{
	if (!root->has_scannable && !query->is_over)
		TRY(list_scannable(root));
	for (size_t i = 0; i < root->scannable.count && !query->is_over; i++)
		TRY(query->visit(query, root->scannable.items[i], true));
	return NULL;
}

static struct pp_error *try_last_resorts(struct root *root, struct query *query)
{
	if (root->kind != ROOT_SYSTEM && !root->is_exact)
		TRY(scan(root, query));
	/* The file may be in there. Of a system, only the kernel's directories were walked. */
	if (root->closed && !query->is_over &&
	    (root->kind != ROOT_SYSTEM || query->kind <= OBJECT_MODULE))
		TRY(query->visit(query, root->closed, false));
	return NULL;
}

typedef struct pp_error *root_step(struct root *root, struct query *query);

static struct pp_error *in_each_directory(struct root_list *roots, struct query *query,
					  root_step *step)
{
	for (size_t i = 1; i < roots->all.count && !query->is_over; i++) {
		if (roots->all.items[i]->kind != ROOT_ARCHIVE)
			TRY(step(roots->all.items[i], query));
	}
	return NULL;
}

struct pp_error *candidates_visit(struct root_list *roots, struct query *query)
{
	struct file_key key = object_file_key(query->kind, query->path);
	struct root *root = roots->all.items[0];

	if (query->kind == OBJECT_KERNEL && roots->vmlinux)
		TRY(query->visit(query, roots->vmlinux, false));
	TRY(try_listed(root, query));
	TRY(scan(root, query));
	TRY(in_each_directory(roots, query, try_known_paths));
	TRY(in_each_directory(roots, query, try_listed));
	for (size_t i = 1; !query->is_over && i < roots->all.count; i++) {
		TRY(root_list_get(roots, i, key.text, &root));
		if (root->kind == ROOT_ARCHIVE) {
			TRY(try_known_paths(root, query));
			TRY(try_listed(root, query));
		}
	}
	/* A kernel's package may hold the kernel or a module under another name, but nothing else.
	 */
	for (size_t i = 1; query->scan && !query->is_over && i < roots->all.count; i++) {
		TRY(root_list_get(roots, i, query->kind <= OBJECT_MODULE ? NULL : key.text, &root));
		TRY(try_last_resorts(root, query));
	}
	/* These come last, since any vmlinux says more, and is opened for less. */
	for (size_t i = 0; query->wants_boot_image && !query->is_over && i < roots->all.count;
	     i++) {
		TRY(root_list_get(roots, i, KEY_BOOT_IMAGE, &root));
		TRY(try_key(root, query, KEY_BOOT_IMAGE));
	}
	return NULL;
}
