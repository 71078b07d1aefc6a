/* The owned, read-only contents of a file: mapped, or on the heap. A zeroed blob is empty. */
#pragma once

#include "formats/base/buffer.h"

struct blob {
	struct bytes bytes;
	bool is_mapped;
	bool is_borrowed; /* part of another blob, which outlives it */
	bool has_fd; /* of the file that is mapped: see blob_keep_fd() */
	int fd;
	uint64_t unmapped; /* how much of the file follows @bytes: see blob_map_start() */
	bool is_window; /* on another blob's file, whose descriptor it shares */
	uint64_t offset; /* of a window in the file */
};

/* Files up to this size are mapped whole. It is fixed, so that no result depends on the host. */
#define MOST_MAPPED_WHOLE (UINT64_C(512) << 20)

/* Regular files only, so that a FIFO or a device cannot block. @name is for messages. */
must_check struct pp_error *blob_map_fd(int fd, const char *name, struct blob *out);
must_check struct pp_error *blob_map_path(const char *path, struct blob *out);

/*
 * Like blob_map_fd(), but of a file larger than @most_whole only the first MiB is mapped, since
 * address space may be short. The rest is reached through blob_map_window().
 */
must_check struct pp_error *blob_map_start(int fd, const char *name, uint64_t most_whole,
					   struct blob *out);

static inline uint64_t blob_full_size(const struct blob *blob)
{
	return blob->bytes.size + blob->unmapped;
}

/*
 * Gives in @part the @size bytes at @offset, which @blob's file must have. They lie in @window,
 * which is a new mapping or else borrows @blob.
 */
must_check struct pp_error *blob_map_window(const struct blob *blob, uint64_t offset, uint64_t size,
					    struct blob *window, struct bytes *part);

/* Undoes the thrift of blob_map_start(). The bytes move. */
must_check struct pp_error *blob_map_rest(struct blob *blob);

/* Moves @buffer's contents into a blob. */
must_check struct pp_error *blob_from_buffer(struct buffer *buffer, struct blob *out);

static inline struct blob blob_borrow(const struct blob *owner, struct bytes part)
{
	return (struct blob){ part, owner->is_mapped, true };
}

/*
 * Lets blob_view() read the file, which suits a large one that is read from end to end. The caller
 * still owns @fd. A file of the size of a kernel with DWARF needs no such call.
 */
void blob_keep_fd(struct blob *blob, int fd);

/*
 * Returns the bytes of @part, which lies in @blob. They are read into @room if possible, and
 * otherwise, or if @room is NULL, used in place. Reading is cheaper than mapping pages and
 * releasing them, which stops every other thread.
 */
struct bytes blob_view(const struct blob *blob, struct bytes part, uint8_t *room);

/* Lets the pages of @part, and a few before it, leave memory. They stay readable. */
void blob_release(const struct blob *blob, struct bytes part);

void blob_deinit(struct blob *blob);

#define auto_blob cleanup(blob_deinit)

static inline struct blob blob_move(struct blob *blob)
{
	struct blob moved = *blob;

	*blob = (struct blob){ 0 };
	return moved;
}

/* A scope guard for a file descriptor; negative means none. */
void close_indirect(const int *fd);

#define auto_close cleanup(close_indirect)

/* Writes everything, or returns an errno value. */
int write_fully(int fd, const void *data, size_t size);
