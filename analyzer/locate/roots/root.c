#include "analyzer/locate/roots/root.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/locate/roots/file_key.h"
#include "formats/io/spool.h"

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
	{ "boot/EFI/Linux", 0 },
	{ "boot/efi/EFI/Linux", 0 },
	{ "efi/EFI/Linux", 0 },
	{ "usr/lib/debug", 0 },
	{ "usr/lib/debug/boot", 0 },
	{ "lib/modules", DEEPEST_WALK },
	{ "usr/lib/modules", DEEPEST_WALK },
	{ "usr/lib/debug/lib/modules", DEEPEST_WALK },
	{ "usr/lib/debug/usr/lib/modules", DEEPEST_WALK },
	{ "vendor/lib/modules", DEEPEST_WALK },
};

static bool has_entry(const struct root *root, const char *name)
{
	struct stat status;

	return fstatat(root->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A kernel's build tree also has lib and usr, but is not a system. */
static bool holds_system(const struct root *root)
{
	if (has_entry(root, "etc"))
		return true;
	return (has_entry(root, "usr") || has_entry(root, "lib")) && !has_entry(root, "vmlinux");
}

struct pp_error *root_create(enum root_kind kind, const char *name, struct root **out)
{
	struct root *root = calloc(1, sizeof(*root));

	if (!root)
		return error_no_memory();
	*root = (struct root){ .kind = kind, .name = name, .fd = -1 };
	if (kind != ROOT_FILES && kind != ROOT_ARCHIVE) {
		root->fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (root->fd < 0) {
			int number = errno;

			free(root);
			return error_from_errno(number, "%s", name);
		}
	}
	if (kind == ROOT_SYSTEM && !holds_system(root))
		root->kind = ROOT_TREE;
	/* Walking a live system would never end, and would read its devices. */
	if (kind == ROOT_TREE && has_entry(root, "proc/self/exe"))
		root->kind = ROOT_SYSTEM;
	*out = root;
	return NULL;
}

void root_destroy(struct root *root)
{
	if (!root)
		return;
	close_indirect(&root->fd);
	blob_deinit(&root->zip);
	hash_table_deinit(&root->files);
	vector_deinit(&root->entries);
	vector_deinit(&root->scannable);
	arena_deinit(&root->arena);
	free(root);
}

static bool has_path(const void *file, const void *path)
{
	return text_equal(((const struct root_file *)file)->path, path);
}

static struct root_file *known_file(const struct root *root, const char *path)
{
	return hash_table_find(&root->files, hash_string(path), has_path, path);
}

static const char *name_for_messages(struct root *root, const char *path)
{
	if (root->kind == ROOT_FILES)
		return path;
	if (root->kind == ROOT_ARCHIVE)
		return arena_printf(&root->arena, "%s(%s)", root->name, path);
	return arena_printf(&root->arena, "%s%s%s", root->name,
			    text_ends_with(root->name, "/") ? "" : "/", path);
}

static struct pp_error *intern_file(struct root *root, const char *path, struct root_file **out)
{
	struct root_file *file = known_file(root, path);

	if (!file) {
		file = arena_new(&root->arena, struct root_file);
		path = arena_strdup(&root->arena, path);
		if (!file || !path)
			return error_no_memory();
		*file = (struct root_file){ root, path, name_for_messages(root, path) };
		if (!file->name)
			return error_no_memory();
		TRY(hash_table_insert(&root->files, hash_string(path), file));
	}
	*out = file;
	return NULL;
}

static struct pp_error *add_entry(struct root *root, const char *path, const char *key)
{
	struct root_entry entry = { arena_strdup(&root->arena, key),
				    arena_strdup(&root->arena, path) };

	return entry.key && entry.path ? vector_push(&root->entries, entry) : error_no_memory();
}

struct pp_error *root_add(struct root *root, const char *path, const char *key,
			  struct root_file **out)
{
	TRY(intern_file(root, path, out));
	return key ? add_entry(root, path, key) : NULL;
}

/* The length of the link's target, 0 if @path is no link, or -1 if nothing can be there. */
static ssize_t read_link(const struct root *root, const char *path, char target[PATH_MAX])
{
	const struct root_file *member;
	ssize_t length;

	if (root->kind == ROOT_ARCHIVE) {
		member = known_file(root, path);
		length =
			member && member->link ? snprintf(target, PATH_MAX, "%s", member->link) : 0;
	} else {
		length = readlinkat(root->fd, path, target, PATH_MAX);
		if (length < 0 && errno == EINVAL)
			return 0;
	}
	return length < PATH_MAX ? length : -1;
}

struct resolution {
	char done[PATH_MAX]; /* has no link, no dots and no slash in front */
	char last_link[PATH_MAX]; /* the first link that stood at the very end of the path */
	bool is_closed; /* @done is a directory that may not be searched */
};

static void drop_last_part(char *path)
{
	*(strrchr(path, '/') ?: path) = 0;
}

/* Follows @path part by part, as if @root were "/". */
static bool resolve(const struct root *root, const char *path, struct resolution *out)
{
	char pending[PATH_MAX], target[PATH_MAX];
	const char *rest = path;
	unsigned int links = 0;

	out->done[0] = out->last_link[0] = 0;
	out->is_closed = false;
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
		target_length = read_link(root, out->done, target);
		if (!target_length)
			continue;
		out->is_closed = target_length < 0 && root->kind != ROOT_ARCHIVE && errno == EACCES;
		if (out->is_closed)
			out->done[used] = 0;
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

static struct pp_error *intern_closed(struct root *root, const char *path, struct root_file **out)
{
	TRY(intern_file(root, path, out));
	(*out)->is_closed = (*out)->is_dangling = true;
	return NULL;
}

struct pp_error *root_find(struct root *root, const char *path, struct root_file **out)
{
	struct resolution found;
	struct stat status;

	*out = NULL;
	if (root->kind == ROOT_FILES) {
		*out = known_file(root, path);
	} else if (!resolve(root, path, &found)) {
		if (found.is_closed)
			return intern_closed(root, found.done, out);
		if (found.last_link[0] && root->kind != ROOT_ARCHIVE) {
			TRY(intern_file(root, found.last_link, out));
			(*out)->is_dangling = true;
		}
	} else if (root->kind == ROOT_ARCHIVE) {
		*out = known_file(root, found.done);
	} else if (!fstatat(root->fd, found.done, &status, AT_SYMLINK_NOFOLLOW) &&
		   S_ISREG(status.st_mode)) {
		return intern_file(root, found.done, out);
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

/* Links to directories are not followed: what they lead to inside the root is walked anyway. */
static struct pp_error *walk(struct root *root, char path[PATH_MAX], unsigned int depth)
{
	size_t used = strlen(path);
	int fd = openat(root->fd, used ? path : ".", READ_FLAGS | O_DIRECTORY | O_NOFOLLOW);
	cleanup(close_directory) DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory) {
		bool is_first = errno == EACCES && !text_equal(path, "lost+found") &&
				(!root->closed || strcmp(path, root->closed->path) < 0);

		close_indirect(&fd);
		return is_first ? intern_closed(root, path, &root->closed) : NULL;
	}
	for (const struct dirent *entry; !root->is_cut && (entry = readdir(directory));) {
		const char *name = entry->d_name;
		unsigned char type = type_of(directory, entry);

		if (text_equal(name, ".") || text_equal(name, "..") || text_equal(name, ".git") ||
		    used + strlen(name) + 2 > PATH_MAX)
			continue;
		snprintf(path + used, PATH_MAX - used, "%s%s", used ? "/" : "", name);
		if (type == DT_DIR && depth) {
			TRY(walk(root, path, depth - 1));
		} else if (type == DT_REG || type == DT_LNK) {
			struct file_key key = file_key_of(path);

			if (key.text[0])
				TRY(add_entry(root, path, key.text));
			root->is_cut = root->entries.count >= MOST_ENTRIES;
		}
	}
	return NULL;
}

static struct pp_error *walk_kernel_directories(struct root *root)
{
	struct resolution found;

	for (size_t i = 0; i < ARRAY_SIZE(kernel_directories); i++) {
		bool has_own_turn = false;

		if (!resolve(root, kernel_directories[i].path, &found))
			continue;
		for (size_t other = 0; other < ARRAY_SIZE(kernel_directories); other++)
			has_own_turn |= other != i &&
					text_equal(found.done, kernel_directories[other].path);
		if (!has_own_turn)
			TRY(walk(root, found.done, kernel_directories[i].depth));
	}
	return NULL;
}

/* Runtimes write their maps to /tmp, where nothing else is to be trusted. */
static struct pp_error *list_jit_files(struct root *root)
{
	struct root_file *closed = root->closed;
	size_t kept = root->entries.count;
	struct resolution found;

	if (!resolve(root, "tmp", &found))
		return NULL;
	TRY(walk(root, found.done, 0));
	root->closed = closed;
	for (size_t i = kept; i < root->entries.count; i++) {
		if (file_key_is_jit(root->entries.items[i].key))
			root->entries.items[kept++] = root->entries.items[i];
	}
	root->entries.count = kept;
	return NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct root_entry *a = left, *b = right;

	return strcmp(a->key, b->key) ?: strcmp(a->path, b->path);
}

/* How many entries have a key that compares below @limit with @key. */
static size_t count_below(const struct root *root, const char *key, int limit)
{
	size_t low = 0, high = root->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(root->entries.items[middle].key, key) < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct pp_error *root_entries_with_key(struct root *root, const char *key, struct root_entries *out)
{
	size_t first, end;

	if (!root->is_listed) {
		char path[PATH_MAX] = "";

		if (root->kind == ROOT_TREE)
			TRY(walk(root, path, DEEPEST_WALK));
		if (root->kind == ROOT_SYSTEM)
			TRY(walk_kernel_directories(root) ?: list_jit_files(root));
		/* A partial list would depend on the file system's order, so none is kept. */
		if (root->is_cut)
			root->entries.count = 0;
		vector_sort(&root->entries, compare_entries);
		root->is_listed = true;
	}
	first = key ? count_below(root, key, 0) : 0;
	end = key ? count_below(root, key, 1) : root->entries.count;
	*out = (struct root_entries){ end ? root->entries.items + first : NULL, end - first };
	return NULL;
}

struct pp_error *root_read(const struct root_file *file, const char *temp_dir, struct blob *out)
{
	const struct root *root = file->root;
	auto_close int fd = -1;

	if (root->kind == ROOT_ARCHIVE) {
		*out = file->contents;
		return NULL;
	}
	if (file->is_closed)
		return error_new(
			PP_EIO,
			"%s: this user has no permission to read this directory; get it, or a copy of the files",
			file->name);
	if (file->is_dangling)
		return error_new(
			PP_ENOTFOUND,
			"%s: is a link to nothing inside %s; give its target with --images",
			file->name, root->name);
	if (root->kind == ROOT_FILES)
		return blob_map_path(file->path, out);
	fd = openat(root->fd, file->path, READ_FLAGS | O_NOFOLLOW);
	return fd < 0 ? error_from_errno(errno, "%s", file->name) :
			spool_fd(fd, file->name, temp_dir, out);
}

uint64_t root_file_size(const struct root_file *file)
{
	int directory = file->root->kind == ROOT_FILES ? AT_FDCWD : file->root->fd;
	struct stat status;

	return fstatat(directory, file->path, &status, 0) ? 0 : (uint64_t)status.st_size;
}
