#include "formats/io/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/pages.h"

#define LEAST_WORTH_READING ((size_t)16 << 20)
/* So few files are this large that descriptors cannot run short. */
#define LEAST_ALWAYS_READ (UINT64_C(128) << 20)
#define START_SIZE (UINT64_C(1) << 20)

static struct pp_error *map_range(int fd, uint64_t offset, uint64_t size, struct bytes *out)
{
	void *data = size > SIZE_MAX / 2 ?
			     MAP_FAILED :
			     mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, (off_t)offset);

	if (data == MAP_FAILED && (size > SIZE_MAX / 2 || errno == ENOMEM))
		return error_new(PP_ELIMIT,
				 "there is no address space for another %" PRIu64 " MiB; %s",
				 (size >> 20) + 1,
				 sizeof(size_t) < 8 ? "use a 64-bit build" : "raise ulimit -v");
	if (data == MAP_FAILED)
		return error_from_errno(errno, "cannot map it");
	*out = (struct bytes){ data, (size_t)size };
	return NULL;
}

static void keep_fd(struct blob *blob, int fd)
{
	blob->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	blob->has_fd = blob->fd >= 0;
}

struct pp_error *blob_map_start(int fd, const char *name, uint64_t most_whole, struct blob *out)
{
	auto_blob struct blob blob = { 0 };
	struct pp_error *error;
	struct stat status;
	bool is_partial;
	uint64_t size;

	if (fstat(fd, &status))
		return error_from_errno(errno, "%s", name);
	if (!S_ISREG(status.st_mode))
		return error_new(PP_EIO, "%s: is %s", name,
				 S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
	*out = (struct blob){ 0 };
	size = (uint64_t)status.st_size;
	if (!size)
		return NULL;
	is_partial = size > MAX(most_whole, START_SIZE);
	if (is_partial || size >= LEAST_ALWAYS_READ)
		keep_fd(&blob, fd);
	blob.unmapped = is_partial && blob.has_fd ? size - START_SIZE : 0;
	error = map_range(fd, 0, size - blob.unmapped, &blob.bytes);
	if (error)
		return error_wrap(error, "%s", name);
	blob.is_mapped = true;
	*out = blob_move(&blob);
	return NULL;
}

struct pp_error *blob_map_fd(int fd, const char *name, struct blob *out)
{
	return blob_map_start(fd, name, UINT64_MAX, out);
}

struct pp_error *blob_map_window(const struct blob *blob, uint64_t offset, uint64_t size,
				 struct blob *window, struct bytes *part)
{
	uint64_t start = offset - offset % (uint64_t)getpagesize();
	struct bytes mapped = { 0 };

	if (offset + size <= blob->bytes.size || !size) {
		*window = *blob;
		window->is_borrowed = true;
		*part = bytes_slice(blob->bytes, size ? offset : 0, size);
		return NULL;
	}
	TRY(map_range(blob->fd, start, offset - start + size, &mapped));
	*window = (struct blob){ mapped,	 .is_mapped = true, .has_fd = true,
				 .fd = blob->fd, .is_window = true, .offset = start };
	*part = bytes_from(mapped, offset - start);
	return NULL;
}

struct pp_error *blob_map_rest(struct blob *blob)
{
	struct bytes start = blob->bytes;

	if (!blob->unmapped)
		return NULL;
	TRY(map_range(blob->fd, 0, blob_full_size(blob), &blob->bytes));
	munmap((void *)start.data, start.size);
	blob->unmapped = 0;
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
	if (!blob->has_fd && blob->bytes.size >= LEAST_WORTH_READING)
		keep_fd(blob, fd);
}

struct bytes blob_view(const struct blob *blob, struct bytes part, uint8_t *room)
{
	if (blob->has_fd && room &&
	    pread(blob->fd, room, part.size,
		  (off_t)blob->offset + (part.data - blob->bytes.data)) == (ssize_t)part.size)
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
	if (blob->has_fd && !blob->is_borrowed && !blob->is_window)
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
