#include "analyzer/locate/places.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

/* Looking into files for their ids stops at these counts, above which names have to do. */
#define MOST_FILES_SCANNED 4096
#define MOST_COSTLY_FILES_SCANNED 64

struct spot {
	const char *before, *after;
};

/* Around "ab/cdef": stores of gdb, of distributions, and of perf. */
static const struct spot split_id_spots[] = {
	{ "usr/lib/debug/.build-id/", ".debug" },
	{ ".build-id/", ".debug" },
	{ ".build-id/", "/debug" },
	{ ".build-id/", "/elf" },
	{ ".build-id/", "/vdso" },
	{ ".build-id/", "" },
	{ "usr/lib/.build-id/", "" },
};

/* Around "abcdef": a debuginfod client's cache. */
static const struct spot whole_id_spots[] = { { "", "/debuginfo" }, { "", "/executable" } };

static const struct spot release_spots[] = {
	{ "usr/lib/debug/boot/vmlinux-", "" },
	{ "usr/lib/debug/lib/modules/", "/vmlinux" },
	{ "lib/modules/", "/build/vmlinux" },
	{ "boot/vmlinux-", "" },
};

/* Around the release, where the kernel's vdso_install puts them. */
static const struct spot vdso_spots[] = {
	{ "lib/modules/", "/vdso/vdso64.so" },
	{ "lib/modules/", "/vdso/vdso32.so" },
	{ "lib/modules/", "/vdso/vdso.so" },
};

/* Around a recorded path, less its compression. */
static const struct spot path_spots[] = {
	{ "usr/lib/debug/", "" },
	{ "usr/lib/debug/", ".debug" },
	{ "usr/lib/debug/usr/", ".debug" },
	{ "", ".debug" },
	{ "usr/", "" },
};

struct file_key object_file_key(enum object_kind kind, const char *path)
{
	if (kind == OBJECT_KERNEL)
		return (struct file_key){ KEY_VMLINUX };
	if (kind == OBJECT_VDSO)
		return (struct file_key){ KEY_VDSO };
	return kind == OBJECT_MODULE ? file_key_of_module(path) : file_key_of(path);
}

static struct pp_error *try_path(struct shelf *shelf, struct quest *quest, const char *format, ...)
	printf_like(3, 4);

static struct pp_error *try_path(struct shelf *shelf, struct quest *quest, const char *format, ...)
{
	struct shelf_file *file;
	char path[PATH_MAX];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (quest->is_over || length < 0 || length >= PATH_MAX)
		return NULL;
	TRY(shelf_find(shelf, path, &file));
	return file ? quest->visit(quest, file, false) : NULL;
}

static struct pp_error *try_spots(struct shelf *shelf, struct quest *quest,
				  const struct spot *spots, size_t count, const char *middle,
				  size_t length)
{
	for (size_t i = 0; i < count; i++)
		TRY(try_path(shelf, quest, "%s%.*s%s", spots[i].before, (int)length, middle,
			     spots[i].after));
	return NULL;
}

static struct pp_error *try_by_id(struct shelf *shelf, struct quest *quest)
{
	struct build_id_text id = build_id_text(&quest->build_id);
	char split[sizeof(id.hex) + 1];

	snprintf(split, sizeof(split), "%.2s/%s", id.hex, id.hex + 2);
	TRY(try_spots(shelf, quest, split_id_spots, ARRAY_SIZE(split_id_spots), split,
		      strlen(split)));
	return try_spots(shelf, quest, whole_id_spots, ARRAY_SIZE(whole_id_spots), id.hex,
			 strlen(id.hex));
}

static struct pp_error *try_debuglink(struct shelf *shelf, struct quest *quest, const char *beside)
{
	const char *link = quest->partner->facts->debuglink;
	int length = (int)(text_basename(beside) - beside);

	TRY(try_path(shelf, quest, "%.*s%s", length, beside, link));
	TRY(try_path(shelf, quest, "%.*s.debug/%s", length, beside, link));
	return try_path(shelf, quest, "usr/lib/debug/%.*s%s", length, beside, link);
}

static struct pp_error *try_known_paths(struct shelf *shelf, struct quest *quest)
{
	const char *path = quest->path;

	/* First, since a debug file may hold all that is needed and is seldom compressed. */
	if (quest->build_id.size)
		TRY(try_by_id(shelf, quest));
	if (shelf->kind == SHELF_STORE)
		return NULL;
	if (path[0] != '[' || shelf->is_exact) {
		TRY(try_path(shelf, quest, "%s", path));
		TRY(try_spots(shelf, quest, path_spots, ARRAY_SIZE(path_spots), path,
			      length_without_compression(path)));
		if (text_starts_with(path, "/usr/"))
			TRY(try_path(shelf, quest, "%s", path + strlen("/usr/")));
	}
	if (quest->kind == OBJECT_KERNEL && quest->release)
		TRY(try_spots(shelf, quest, release_spots, ARRAY_SIZE(release_spots),
			      quest->release, strlen(quest->release)));
	if (quest->kind == OBJECT_VDSO && quest->release && quest->build_id.size)
		TRY(try_spots(shelf, quest, vdso_spots, ARRAY_SIZE(vdso_spots), quest->release,
			      strlen(quest->release)));
	if (quest->partner && quest->partner->facts->debuglink) {
		TRY(try_debuglink(shelf, quest, path));
		TRY(try_debuglink(shelf, quest, quest->partner->path));
	}
	if (shelf->kind == SHELF_ROOT && quest->kind == OBJECT_FILE)
		TRY(try_path(shelf, quest, "%s", text_basename(path)));
	return NULL;
}

struct ranked_path {
	const char *path;
	size_t merit;
};

size_t directories_in_common(const char *a, const char *b)
{
	const char *in_a = text_basename(a), *in_b = text_basename(b);
	size_t count = 0;

	while (in_a > a && in_b > b && *--in_a == *--in_b)
		count += (in_a == a || in_a[-1] == '/') && (in_b == b || in_b[-1] == '/');
	return count;
}

static size_t merit_of(const struct quest *quest, const char *path)
{
	bool has_release = quest->release && strstr(path, quest->release);
	bool is_plain = length_without_compression(path) == strlen(path);

	return (size_t)has_release * 2 * PATH_MAX + directories_in_common(path, quest->path) * 2 +
	       is_plain;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_path *a = left, *b = right;

	return COMPARE(b->merit, a->merit) ?: strcmp(a->path, b->path);
}

static struct pp_error *try_key(struct shelf *shelf, struct quest *quest, const char *key)
{
	auto_vector VECTOR(struct ranked_path) ranked = { 0 };
	struct shelf_entries entries;

	if (quest->is_over || !key[0])
		return NULL;
	TRY(shelf_list(shelf, key, &entries));
	vector_for_each(entry, &entries)
		TRY(vector_push(&ranked,
				(struct ranked_path){ entry->path, merit_of(quest, entry->path) }));
	vector_sort(&ranked, compare_ranked);
	vector_for_each(each, &ranked)
		TRY(try_path(shelf, quest, "%s", each->path));
	return NULL;
}

static struct pp_error *try_listed(struct shelf *shelf, struct quest *quest)
{
	if ((shelf->kind == SHELF_ROOT || shelf->is_exact) &&
	    (quest->kind == OBJECT_FILE || quest->kind == OBJECT_JIT))
		return NULL;
	/* Every vdso is called alike; and in a root, its place is known without a walk. */
	if (quest->kind == OBJECT_VDSO && (!quest->build_id.size || shelf->kind == SHELF_ROOT))
		return NULL;
	TRY(try_key(shelf, quest, object_file_key(quest->kind, quest->path).text));
	if (quest->build_id.size)
		TRY(try_key(shelf, quest, file_key_of_id(&quest->build_id).text));
	if (quest->partner && quest->partner->facts->debuglink)
		TRY(try_key(shelf, quest, file_key_of(quest->partner->facts->debuglink).text));
	return NULL;
}

static bool is_costly(const struct shelf_entry *entry)
{
	return file_key_is_module(entry->key) ||
	       length_without_compression(entry->path) != strlen(entry->path);
}

static struct pp_error *list_scannable(struct shelf *shelf)
{
	size_t costly = 0, cheap = 0;
	struct shelf_entries entries;

	TRY(shelf_list(shelf, NULL, &entries));
	vector_for_each(entry, &entries) {
		costly += is_costly(entry);
		cheap += !is_costly(entry) && !file_key_is_id(entry->key);
	}
	vector_for_each(entry, &entries) {
		struct shelf_file *file;

		if ((entry->key[0] == '/' && shelf->kind != SHELF_FILES) ||
		    (is_costly(entry) ? costly > MOST_COSTLY_FILES_SCANNED :
					cheap > MOST_FILES_SCANNED))
			continue;
		TRY(shelf_find(shelf, entry->path, &file));
		if (file)
			TRY(vector_push(&shelf->scannable, file));
	}
	shelf->has_scannable = true;
	return NULL;
}

static struct pp_error *scan(struct shelf *shelf, struct quest *quest)
{
	if (!shelf->has_scannable && !quest->is_over)
		TRY(list_scannable(shelf));
	for (size_t i = 0; i < shelf->scannable.count && !quest->is_over; i++)
		TRY(quest->visit(quest, shelf->scannable.items[i], true));
	return NULL;
}

/* A boot image is of little use, but whoever gave one must be told so. */
static struct pp_error *try_last_resorts(struct shelf *shelf, struct quest *quest)
{
	if (shelf->kind != SHELF_ROOT && !shelf->is_exact)
		TRY(scan(shelf, quest));
	return quest->kind == OBJECT_KERNEL ? try_key(shelf, quest, KEY_BOOT_IMAGE) : NULL;
}

typedef struct pp_error *shelf_step(struct shelf *shelf, struct quest *quest);

static struct pp_error *in_each_directory(struct library *library, struct quest *quest,
					  shelf_step *step)
{
	for (size_t i = 1; i < library->shelves.count && !quest->is_over; i++) {
		if (library->shelves.items[i]->kind != SHELF_ARCHIVE)
			TRY(step(library->shelves.items[i], quest));
	}
	return NULL;
}

struct pp_error *places_visit(struct library *library, struct quest *quest)
{
	struct shelf *shelf = library->shelves.items[0];

	if (quest->kind == OBJECT_KERNEL && library->vmlinux)
		TRY(quest->visit(quest, library->vmlinux, false));
	TRY(try_listed(shelf, quest));
	TRY(scan(shelf, quest));
	TRY(in_each_directory(library, quest, try_known_paths));
	TRY(in_each_directory(library, quest, try_listed));
	for (size_t i = 1; !quest->is_over && i < library->shelves.count; i++) {
		TRY(library_shelf(library, i, &shelf));
		if (shelf->kind == SHELF_ARCHIVE) {
			TRY(try_known_paths(shelf, quest));
			TRY(try_listed(shelf, quest));
		}
	}
	for (size_t i = 1; quest->scan && !quest->is_over && i < library->shelves.count; i++)
		TRY(try_last_resorts(library->shelves.items[i], quest));
	return NULL;
}
