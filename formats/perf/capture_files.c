#include "formats/perf/capture_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/text.h"
#include "formats/io/spool.h"
#include "formats/perf/capture.h"

struct pp_error *capture_files_add(struct capture_files *files, const char *name,
				   struct blob *contents)
{
	struct capture_file file = { arena_strdup(&files->names, name), blob_move(contents) };
	struct pp_error *error = file.name ? vector_push(&files->all, file) : error_no_memory();

	if (error)
		blob_deinit(&file.contents);
	return error;
}

struct capture_file *capture_files_find(const struct capture_files *files, const char *name)
{
	vector_for_each(file, &files->all) {
		if (text_equal(file->name, name))
			return file;
	}
	return NULL;
}

void capture_files_deinit(struct capture_files *files)
{
	vector_for_each(file, &files->all)
		blob_deinit(&file->contents);
	vector_deinit(&files->all);
	arena_deinit(&files->names);
}

bool capture_file_is_part(const char *name, uint64_t *number)
{
	return text_starts_with(name, "data.") && text_to_u64(name + strlen("data."), 10, number);
}

/* The files of one capture share what may be mapped whole. The others each keep a descriptor. */
static uint64_t most_mapped_whole(const struct capture_files *files, const char *name)
{
	uint64_t left = MOST_MAPPED_WHOLE;

	if (!text_starts_with(name, "data"))
		return UINT64_MAX;
	vector_for_each(file, &files->all)
		left -= MIN(left, file->contents.bytes.size);
	return left;
}

/* The directory comes from a stranger, so a link in it is not followed to the host's files. */
static struct pp_error *add_member(struct capture_files *files, int directory, const char *path,
				   const char *name)
{
	auto_close int fd = openat(directory, text_basename(name),
				   O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
	struct pp_error *error;
	struct blob contents;

	if (fd < 0 && errno == ELOOP)
		return error_new(PP_EIO, "%s/%s: is a symbolic link; put the file itself there",
				 path, name);
	if (fd < 0)
		return errno == ENOENT ? NULL : error_from_errno(errno, "%s/%s", path, name);
	error = blob_map_start(fd, name, most_mapped_whole(files, name), &contents);
	return error ? error_wrap(error, "%s", path) : capture_files_add(files, name, &contents);
}

static struct pp_error *add_parts(struct capture_files *files, int directory, const char *path)
{
	struct pp_error *error = NULL;
	struct dirent **entries;
	int count = scandirat(directory, ".", &entries, NULL, NULL);
	uint64_t number;

	if (count < 0)
		return error_from_errno(errno, "%s", path);
	for (int i = 0; i < count; i++) {
		if (!error && capture_file_is_part(entries[i]->d_name, &number))
			error = add_member(files, directory, path, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return error;
}

static struct pp_error *read_directory(struct capture_files *files, int directory, const char *path)
{
	static const char *const saved[] = { "kcore_dir/kcore", "kcore_dir/kallsyms",
					     "kcore_dir/modules" };
	auto_close int kcore_dir =
		openat(directory, "kcore_dir", O_RDONLY | O_CLOEXEC | O_DIRECTORY | O_NOFOLLOW);

	TRY(add_member(files, directory, path, "data"));
	if (!files->all.count)
		return error_new(
			PP_EUNSUPPORTED,
			"%s: is a directory, but not one that perf record wrote (it has no file named 'data'); give -i the capture itself",
			path);
	for (size_t i = 0; kcore_dir >= 0 && i < ARRAY_SIZE(saved); i++)
		TRY(add_member(files, kcore_dir, path, saved[i]));
	return add_parts(files, directory, path);
}

struct pp_error *capture_files_read(const char *path, const char *temp_dir,
				    struct capture_files *files)
{
	bool is_stdin = text_equal(path, "-");
	auto_close int fd =
		is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	auto_spool struct spool spool = { temp_dir, .maps_start_only = true };
	struct blob contents;
	struct stat status;

	if (fd < 0 && errno == ENOENT)
		return error_new(PP_ENOTFOUND, "%s: no such file; " NAME_THE_CAPTURE, path);
	if (fd < 0 && errno == EACCES)
		return error_new(
			PP_EIO,
			"%s: permission denied; perf makes a capture readable by its owner alone, so run chmod a+r on it",
			path);
	if (fd < 0 || fstat(fd, &status))
		return error_from_errno(errno, "%s", path);
	if (S_ISDIR(status.st_mode))
		return read_directory(files, fd, path);
	/* A terminal or /dev/zero would never end. */
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return error_new(PP_EUNSUPPORTED,
				 "%s: is a terminal or a device, not a capture; " NAME_THE_CAPTURE,
				 is_stdin ? "standard input" : path);
	TRY(spool_take_fd(&spool, fd, path, &contents));
	/* A file that had to be read is at its end, and the blob is a copy. */
	if (S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR))
		blob_keep_fd(&contents, fd);
	return capture_files_add(files, "data", &contents);
}
