#include "analyzer/locate/roots/root.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/locate/roots/file_key.h"
#include "formats/base/spool.h"

#define MOST_LINKS 40
#define DEEPEST_WALK 48
#define MOST_ENTRIES 2000000
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* Where a system keeps its kernels, and how many levels to go down. */
static const struct {
	const char *path;
	unsigned int depth;
} kernel_directories[] = {
	{ "", 0 },
	{ "boot", 0 },
	{ "usr/lib/debug", 0 },
	{ "usr/lib/debug/boot", 0 },
	{ "lib/modules", DEEPEST_WALK },
	{ "usr/lib/modules", DEEPEST_WALK },
	{ "usr/lib/debug/lib/modules", DEEPEST_WALK },
	{ "usr/lib/debug/usr/lib/modules", DEEPEST_WALK },
	{ "vendor/lib/modules", DEEPEST_WALK },
};

static bool has_entry(const struct shelf *shelf, const char *name)
{
	struct stat status;

	return fstatat(shelf->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A kernel's build tree has lib and usr too. */
static bool holds_system(const struct shelf *shelf)
{
	if (has_entry(shelf, "etc"))
		return true;
	return (has_entry(shelf, "usr") || has_entry(shelf, "lib")) && !has_entry(shelf, "vmlinux");
}

struct pp_error *shelf_create(enum shelf_kind kind, const char *name, struct shelf **out)
{
	struct shelf *shelf = calloc(1, sizeof(*shelf));

	if (!shelf)
		return error_no_memory();
	*shelf = (struct shelf){ .kind = kind, .name = name, .fd = -1 };
	if (kind != SHELF_FILES && kind != SHELF_ARCHIVE) {
		shelf->fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (shelf->fd < 0) {
			int number = errno;

			free(shelf);
			return error_from_errno(number, "%s", name);
		}
	}
	if (kind == SHELF_ROOT && !holds_system(shelf))
		shelf->kind = SHELF_TREE;
	/* Walking a live system would never end, and would read its devices. */
	if (kind == SHELF_TREE && has_entry(shelf, "proc/self/exe"))
		shelf->kind = SHELF_ROOT;
	*out = shelf;
	return NULL;
}

void shelf_destroy(struct shelf *shelf)
{
	if (!shelf)
		return;
	close_indirect(&shelf->fd);
	hash_table_deinit(&shelf->files);
	vector_deinit(&shelf->entries);
	vector_deinit(&shelf->scannable);
	arena_deinit(&shelf->arena);
	free(shelf);
}

static bool has_path(const void *file, const void *path)
{
	return text_equal(((const struct shelf_file *)file)->path, path);
}

static struct shelf_file *known_file(const struct shelf *shelf, const char *path)
{
	return hash_table_find(&shelf->files, hash_string(path), has_path, path);
}

static const char *name_for_messages(struct shelf *shelf, const char *path)
{
	if (shelf->kind == SHELF_FILES)
		return path;
	if (shelf->kind == SHELF_ARCHIVE)
		return arena_printf(&shelf->arena, "%s(%s)", shelf->name, path);
	return arena_printf(&shelf->arena, "%s%s%s", shelf->name,
			    text_ends_with(shelf->name, "/") ? "" : "/", path);
}

static struct pp_error *intern_file(struct shelf *shelf, const char *path, struct shelf_file **out)
{
	struct shelf_file *file = known_file(shelf, path);

	if (!file) {
		file = arena_new(&shelf->arena, struct shelf_file);
		path = arena_strdup(&shelf->arena, path);
		if (!file || !path)
			return error_no_memory();
		*file = (struct shelf_file){ shelf, path, name_for_messages(shelf, path) };
		if (!file->name)
			return error_no_memory();
		TRY(hash_table_insert(&shelf->files, hash_string(path), file));
	}
	*out = file;
	return NULL;
}

static struct pp_error *add_entry(struct shelf *shelf, const char *path, const char *key)
{
	struct shelf_entry entry = { arena_strdup(&shelf->arena, key),
				     arena_strdup(&shelf->arena, path) };

	return entry.key && entry.path ? vector_push(&shelf->entries, entry) : error_no_memory();
}

struct pp_error *shelf_add(struct shelf *shelf, const char *path, const char *key,
			   struct shelf_file **out)
{
	TRY(intern_file(shelf, path, out));
	return key ? add_entry(shelf, path, key) : NULL;
}

/* The length of the link's target, 0 if @path is no link, or -1 if nothing can be there. */
static ssize_t read_link(const struct shelf *shelf, const char *path, char target[PATH_MAX])
{
	const struct shelf_file *member;
	ssize_t length;

	if (shelf->kind == SHELF_ARCHIVE) {
		member = known_file(shelf, path);
		length =
			member && member->link ? snprintf(target, PATH_MAX, "%s", member->link) : 0;
	} else {
		length = readlinkat(shelf->fd, path, target, PATH_MAX);
		if (length < 0 && errno == EINVAL)
			return 0;
	}
	return length < PATH_MAX ? length : -1;
}

struct resolution {
	char done[PATH_MAX]; /* has no link, no dots and no slash in front */
	char last_link[PATH_MAX]; /* the first link that stood at the very end of the path */
};

static void drop_last_part(char *path)
{
	*(strrchr(path, '/') ?: path) = 0;
}

/* Follows @path part by part, as if the shelf were the root directory. */
static bool resolve(const struct shelf *shelf, const char *path, struct resolution *out)
{
	char pending[PATH_MAX], target[PATH_MAX];
	const char *rest = path;
	unsigned int links = 0;

	out->done[0] = out->last_link[0] = 0;
	while (*(rest += strspn(rest, "/"))) {
		size_t length = strcspn(rest, "/"), used = strlen(out->done);
		const char *part = rest;
		ssize_t target_length;

		rest += length;
		if (length <= 2 && strspn(part, ".") == length) {
			if (length == 2)
				drop_last_part(out->done);
			continue;
		}
		if (used + length + 2 > PATH_MAX)
			return false;
		snprintf(out->done + used, PATH_MAX - used, "%s%.*s", used ? "/" : "", (int)length,
			 part);
		target_length = read_link(shelf, out->done, target);
		if (!target_length)
			continue;
		if (target_length < 0 || ++links > MOST_LINKS ||
		    (size_t)target_length + strlen(rest) >= PATH_MAX)
			return false;
		if (!*rest && !out->last_link[0])
			memcpy(out->last_link, out->done, strlen(out->done) + 1);
		memcpy(target + target_length, rest, strlen(rest) + 1);
		rest = memcpy(pending, target, strlen(target) + 1);
		out->done[*rest == '/' ? 0 : used] = 0;
	}
	return true;
}

struct pp_error *shelf_find(struct shelf *shelf, const char *path, struct shelf_file **out)
{
	struct resolution found;
	struct stat status;

	*out = NULL;
	if (shelf->kind == SHELF_FILES) {
		*out = known_file(shelf, path);
	} else if (!resolve(shelf, path, &found)) {
		if (found.last_link[0] && shelf->kind != SHELF_ARCHIVE) {
			TRY(intern_file(shelf, found.last_link, out));
			(*out)->is_dangling = true;
		}
	} else if (shelf->kind == SHELF_ARCHIVE) {
		*out = known_file(shelf, found.done);
	} else if (!fstatat(shelf->fd, found.done, &status, AT_SYMLINK_NOFOLLOW) &&
		   S_ISREG(status.st_mode)) {
		return intern_file(shelf, found.done, out);
	}
	return NULL;
}

static void close_directory(DIR **directory)
{
	if (*directory)
		closedir(*directory);
}

static unsigned char type_of(DIR *directory, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN ||
	    fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
		return entry->d_type;
	return (unsigned char)IFTODT(status.st_mode);
}

/* Links to directories are not followed: what they lead to inside the shelf is walked anyway. */
static struct pp_error *walk(struct shelf *shelf, char path[PATH_MAX], unsigned int depth)
{
	size_t used = strlen(path);
	int fd = openat(shelf->fd, used ? path : ".", READ_FLAGS | O_DIRECTORY | O_NOFOLLOW);
	cleanup(close_directory) DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory) {
		close_indirect(&fd);
		return NULL;
	}
	for (const struct dirent *entry; !shelf->is_cut && (entry = readdir(directory));) {
		const char *name = entry->d_name;
		unsigned char type = type_of(directory, entry);

		if (text_equal(name, ".") || text_equal(name, "..") || text_equal(name, ".git") ||
		    used + strlen(name) + 2 > PATH_MAX)
			continue;
		snprintf(path + used, PATH_MAX - used, "%s%s", used ? "/" : "", name);
		if (type == DT_DIR && depth) {
			TRY(walk(shelf, path, depth - 1));
		} else if (type == DT_REG || type == DT_LNK) {
			struct file_key key = file_key_of(path);

			if (key.text[0])
				TRY(add_entry(shelf, path, key.text));
			shelf->is_cut = shelf->entries.count >= MOST_ENTRIES;
		}
	}
	return NULL;
}

static struct pp_error *walk_kernel_directories(struct shelf *shelf)
{
	struct resolution found;

	for (size_t i = 0; i < ARRAY_SIZE(kernel_directories); i++) {
		bool has_own_turn = false;

		if (!resolve(shelf, kernel_directories[i].path, &found))
			continue;
		for (size_t other = 0; other < ARRAY_SIZE(kernel_directories); other++)
			has_own_turn |= other != i &&
					text_equal(found.done, kernel_directories[other].path);
		if (!has_own_turn)
			TRY(walk(shelf, found.done, kernel_directories[i].depth));
	}
	return NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct shelf_entry *a = left, *b = right;

	return strcmp(a->key, b->key) ?: strcmp(a->path, b->path);
}

/* How many entries have a key that compares below @limit with @key. */
static size_t count_below(const struct shelf *shelf, const char *key, int limit)
{
	size_t low = 0, high = shelf->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(shelf->entries.items[middle].key, key) < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct pp_error *shelf_list(struct shelf *shelf, const char *key, struct shelf_entries *out)
{
	size_t first, end;

	if (!shelf->is_listed) {
		char path[PATH_MAX] = "";

		if (shelf->kind == SHELF_TREE)
			TRY(walk(shelf, path, DEEPEST_WALK));
		if (shelf->kind == SHELF_ROOT)
			TRY(walk_kernel_directories(shelf));
		/* Which part was seen depends on the file system, and no result may. */
		if (shelf->is_cut)
			shelf->entries.count = 0;
		vector_sort(&shelf->entries, compare_entries);
		shelf->is_listed = true;
	}
	first = key ? count_below(shelf, key, 0) : 0;
	end = key ? count_below(shelf, key, 1) : shelf->entries.count;
	*out = (struct shelf_entries){ end ? shelf->entries.items + first : NULL, end - first };
	return NULL;
}

struct pp_error *shelf_read(const struct shelf_file *file, const char *temp_dir, struct blob *out)
{
	const struct shelf *shelf = file->shelf;
	auto_close int fd = -1;

	if (shelf->kind == SHELF_ARCHIVE) {
		*out = file->contents;
		return NULL;
	}
	if (file->is_dangling)
		return error_new(
			PP_ENOTFOUND,
			"%s: is a link to nothing inside %s; give its target with --images",
			file->name, shelf->name);
	if (shelf->kind == SHELF_FILES)
		return blob_map_path(file->path, out);
	fd = openat(shelf->fd, file->path, READ_FLAGS | O_NOFOLLOW);
	return fd < 0 ? error_from_errno(errno, "%s", file->name) :
			spool_fd(fd, file->name, temp_dir, out);
}
