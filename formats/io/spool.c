#include "formats/io/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_IN_MEMORY ((size_t)16 << 20)
#define READ_SIZE ((size_t)256 << 10)

static const char *directory(const struct spool *spool)
{
	return spool->temp_dir ? spool->temp_dir : "/tmp";
}

static struct pp_error *disk_error(const struct spool *spool, int number)
{
	struct pp_error *error = error_from_errno(
		number, "cannot write a temporary file in %s (TMPDIR names another place)",
		directory(spool));

	if (error->code == PP_ENOTFOUND)
		error->code = PP_EIO;
	return error;
}

static struct pp_error *open_unnamed_file(struct spool *spool)
{
	spool->fd = open(directory(spool), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (spool->fd < 0) { /* not every file system has O_TMPFILE */
		auto_buffer struct buffer path = { 0 };

		buffer_printf(&path, "%s/postperf-XXXXXX", directory(spool));
		TRY(buffer_check(&path));
		spool->fd = mkostemp(path.data, O_CLOEXEC);
		if (spool->fd < 0)
			return disk_error(spool, errno);
		unlink(path.data);
	}
	spool->on_disk = true;
	return NULL;
}

static struct pp_error *write_to_disk(struct spool *spool, const void *data, size_t size)
{
	int number = write_fully(spool->fd, data, size);

	return number ? disk_error(spool, number) : NULL;
}

struct pp_error *spool_write(struct spool *spool, const void *data, size_t size)
{
	spool->size += size;
	if (spool->size <= KEPT_IN_MEMORY) {
		buffer_put(&spool->pending, data, size);
		return buffer_check(&spool->pending);
	}
	if (!spool->on_disk) {
		TRY(open_unnamed_file(spool));
		TRY(write_to_disk(spool, spool->pending.data, spool->pending.size));
		buffer_deinit(&spool->pending);
	}
	return write_to_disk(spool, data, size);
}

struct pp_error *spool_read(const struct spool *spool, uint64_t offset, void *into, size_t size)
{
	ssize_t got;

	if (!spool->on_disk) {
		memcpy(into, spool->pending.data + offset, size);
		return NULL;
	}
	got = pread(spool->fd, into, size, (off_t)offset);
	return got == (ssize_t)size ?
		       NULL :
		       error_from_errno(got < 0 ? errno : EIO, "cannot read a temporary file in %s",
					directory(spool));
}

static struct pp_error *map_file(const struct spool *spool, int fd, const char *name,
				 struct blob *out)
{
	return blob_map_start(fd, name, spool->maps_start_only ? MOST_MAPPED_WHOLE : UINT64_MAX,
			      out);
}

struct pp_error *spool_finish(struct spool *spool, struct blob *out)
{
	struct pp_error *error = spool->on_disk ?
					 map_file(spool, spool->fd, "temporary file", out) :
					 blob_from_buffer(&spool->pending, out);

	spool_deinit(spool);
	return error;
}

void spool_deinit(struct spool *spool)
{
	if (spool->on_disk)
		close(spool->fd);
	buffer_deinit(&spool->pending);
	*spool = (struct spool){ spool->temp_dir, spool->maps_start_only };
}

struct pp_error *spool_fd(int fd, const char *name, const char *temp_dir, struct blob *out)
{
	auto_spool struct spool spool = { .temp_dir = temp_dir };

	return spool_take_fd(&spool, fd, name, out);
}

struct pp_error *spool_take_fd(struct spool *spool, int fd, const char *name, struct blob *out)
{
	auto_free char *block = NULL;
	struct stat status;

	/* Files in /proc claim to be empty, so those are read. */
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size &&
	    !lseek(fd, 0, SEEK_CUR))
		return map_file(spool, fd, name, out);
	block = malloc(READ_SIZE);
	if (!block)
		return error_no_memory();
	for (;;) {
		ssize_t size = read(fd, block, READ_SIZE);

		if (size > 0)
			TRY(spool_write(spool, block, (size_t)size));
		else if (!size)
			return spool_finish(spool, out);
		else if (errno != EINTR)
			return error_from_errno(errno, "%s", name);
	}
}
