#include "formats/io/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/pages.h"

#define LEAST_WORTH_READING ((size_t)16 << 20)

struct pp_error *blob_map_fd(int fd, const char *name, struct blob *out)
{
	struct stat status;
	void *data;

	if (fstat(fd, &status))
		return error_from_errno(errno, "%s", name);
	if (!S_ISREG(status.st_mode))
		return error_new(PP_EIO, "%s: is %s", name,
				 S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
	*out = (struct blob){ 0 };
	if (!status.st_size)
		return NULL;
	if ((uint64_t)status.st_size > SIZE_MAX / 2)
		return error_new(PP_ELIMIT, "%s: too large to map; use a 64-bit build", name);
	data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return error_from_errno(errno, "%s: cannot map it", name);
	*out = (struct blob){ { data, (size_t)status.st_size }, true };
	return NULL;
}

struct pp_error *blob_map_path(const char *path, struct blob *out)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	return fd < 0 ? error_from_errno(errno, "%s", path) : blob_map_fd(fd, path, out);
}

struct pp_error *blob_from_buffer(struct buffer *buffer, struct blob *out)
{
	TRY(buffer_check(buffer));
	*out = (struct blob){ buffer_bytes(buffer), false };
	*buffer = (struct buffer){ 0 };
	return NULL;
}

void blob_keep_fd(struct blob *blob, int fd)
{
	if (blob->bytes.size < LEAST_WORTH_READING)
		return;
	blob->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	blob->has_fd = blob->fd >= 0;
}

struct bytes blob_view(const struct blob *blob, struct bytes part, uint8_t *room)
{
	if (blob->has_fd && room &&
	    pread(blob->fd, room, part.size, part.data - blob->bytes.data) == (ssize_t)part.size)
		part.data = room;
	return part;
}

void blob_release(const struct blob *blob, struct bytes part)
{
	uintptr_t first = (uintptr_t)blob->bytes.data, start = (uintptr_t)part.data;

	if (!blob->is_mapped || !part.size)
		return;
	/* Start early: a page fault also maps the pages around it, so released ones may be back. */
	start = MAX(start - start % HUGE_PAGE, first - first % (size_t)getpagesize());
	madvise((void *)(part.data - ((uintptr_t)part.data - start)),
		(uintptr_t)part.data + part.size - start, MADV_DONTNEED);
}

void blob_deinit(struct blob *blob)
{
	if (blob->has_fd && !blob->is_borrowed)
		close(blob->fd);
	if (blob->is_mapped && !blob->is_borrowed)
		munmap((void *)blob->bytes.data, blob->bytes.size);
	else if (!blob->is_borrowed)
		free((void *)blob->bytes.data);
	*blob = (struct blob){ 0 };
}

void close_indirect(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

int write_fully(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written < 0 && errno != EINTR)
			return errno;
		done += written < 0 ? 0 : (size_t)written;
	}
	return 0;
}
