#include "formats/archive/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <lzma.h>
#include <stdio.h>

#include "formats/base/decompress.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define MOST_NAME_BYTES (UINT64_C(256) << 20)
#define ALWAYS_ALLOWED (UINT64_C(256) << 20)
#define LARGEST_RATIO 2000
#define XZ_MEMORY (UINT64_C(1) << 30)
#define XZ_MOST_THREADS 8

/* One archive, whose bytes come from a blob or from a member of the archive around it. */
struct archive_stream {
	struct archive_reading *reading;
	uint64_t allowance; /* for reading->expanded_bytes */
	unsigned int depth;
	const struct blob *blob;
	size_t blob_offset;
	struct archive_stream *outer;
	struct bytes pending; /* read from the source, and not yet passed on */
	bool is_xz, xz_has_ended;
	lzma_stream xz;

	struct archive *archive;
	struct pp_error *failure; /* of a callback, which libarchive cannot pass on */
	uint64_t counted; /* this archive's part of reading->expanded_bytes */
	uint64_t member_bytes;
	char path[PATH_MAX];
	uint8_t head[ARCHIVE_HEAD_SIZE], block[BLOCK_SIZE], xz_block[BLOCK_SIZE];
};

static struct pp_error *damage(struct archive_stream *self)
{
	const char *cause = archive_error_string(self->archive) ?: "no cause given";

	if (self->failure)
		return take(self->failure);
	if (archive_errno(self->archive) == ENOMEM)
		return error_new(
			PP_ELIMIT,
			"one of its headers asks for more memory than there is, so it is probably damaged; copy it again");
	if (!self->path[0])
		return error_new(PP_ECORRUPT, "it is cut short, damaged or no archive (%s)", cause);
	return error_new(PP_ECORRUPT, "it is damaged or cut short at %s (%s)", self->path, cause);
}

/* Counts what was expanded so far, and @coming bytes more. */
static struct pp_error *check_size(struct archive_stream *self, uint64_t coming)
{
	uint64_t expanded =
		MAX((uint64_t)archive_filter_bytes(self->archive, 0), self->member_bytes);
	struct archive_reading *reading = self->reading;

	if (expanded > self->counted) {
		reading->expanded_bytes += expanded - self->counted;
		self->counted = expanded;
	}
	if (coming > self->allowance || reading->expanded_bytes > self->allowance - coming)
		return error_new(
			PP_ELIMIT,
			"it expands more than %d times, which no real archive does; unpack what is needed by hand",
			LARGEST_RATIO);
	return NULL;
}

/* Of the current member. Less than @size only at its end. */
static struct pp_error *read_member(struct archive_stream *self, uint8_t *into, size_t size,
				    struct bytes *out)
{
	*out = (struct bytes){ into, 0 };
	while (out->size < size) {
		la_ssize_t got =
			archive_read_data(self->archive, into + out->size, size - out->size);

		if (got < 0)
			return damage(self);
		if (!got)
			break;
		out->size += (size_t)got;
	}
	self->member_bytes += out->size;
	return check_size(self, 0);
}

/* Leaves ->pending empty only at the end of the source. */
static struct pp_error *refill(struct archive_stream *self)
{
	const struct blob *blob = self->blob;
	size_t size;

	if (self->pending.size)
		return NULL;
	if (self->outer)
		return read_member(self->outer, self->outer->block, BLOCK_SIZE, &self->pending);
	if (self->blob_offset >= BLOCK_SIZE)
		blob_release(blob,
			     bytes_slice(blob->bytes, self->blob_offset - BLOCK_SIZE, BLOCK_SIZE));
	size = MIN(blob->bytes.size - self->blob_offset, BLOCK_SIZE);
	self->pending = bytes_slice(blob->bytes, self->blob_offset, size);
	self->blob_offset += size;
	progress_update(&self->reading->progress, self->reading->activity, self->blob_offset,
			blob->bytes.size);
	return NULL;
}

/* libarchive expands xz in one thread, and that is nearly all the time that a .deb takes. */
static bool start_xz(struct archive_stream *self)
{
#if LZMA_VERSION >= 50040002
	unsigned int threads = self->reading->threads ?: lzma_cputhreads();
	lzma_mt options = {
		.flags = LZMA_CONCATENATED,
		.threads = MIN(MAX(threads, 1), XZ_MOST_THREADS),
		.memlimit_threading = XZ_MEMORY / 2,
		.memlimit_stop = XZ_MEMORY,
	};

	return lzma_stream_decoder_mt(&self->xz, &options) == LZMA_OK;
#else
	return lzma_stream_decoder(&self->xz, XZ_MEMORY, LZMA_CONCATENATED) == LZMA_OK;
#endif
}

static struct pp_error *expand_xz(struct archive_stream *self, struct bytes *out)
{
	lzma_stream *xz = &self->xz;

	xz->next_out = self->xz_block;
	xz->avail_out = BLOCK_SIZE;
	while (xz->avail_out == BLOCK_SIZE && !self->xz_has_ended) {
		lzma_ret status;

		TRY(refill(self));
		xz->next_in = self->pending.data;
		xz->avail_in = self->pending.size;
		status = lzma_code(xz, self->pending.size ? LZMA_RUN : LZMA_FINISH);
		self->pending = (struct bytes){ xz->next_in, xz->avail_in };
		self->xz_has_ended = status == LZMA_STREAM_END;
		if (status == LZMA_MEM_ERROR)
			return error_no_memory();
		if (status != LZMA_OK && status != LZMA_STREAM_END)
			return error_new(PP_ECORRUPT,
					 "its compressed data is damaged or cut short");
	}
	*out = (struct bytes){ self->xz_block, BLOCK_SIZE - xz->avail_out };
	return NULL;
}

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
	struct archive_stream *self = context;
	struct bytes block = { 0 };

	(void)archive;
	if (!self->failure)
		self->failure = self->is_xz ? expand_xz(self, &block) : refill(self);
	if (self->failure)
		return ARCHIVE_FATAL;
	if (!self->is_xz) {
		block = self->pending;
		self->pending = (struct bytes){ 0 };
	}
	*data = block.data;
	return (la_ssize_t)block.size;
}

/* A filter that libarchive was built without would run a program, so only these are enabled. */
static struct pp_error *open_stream(struct archive_stream *self)
{
	struct archive *archive = self->archive = archive_read_new();

	if (!archive)
		return error_no_memory();
	TRY(refill(self));
	self->is_xz = compression_of(self->pending) == COMPRESSION_XZ;
	if (self->is_xz && !start_xz(self))
		return error_no_memory();
	if (archive_zlib_version())
		archive_read_support_filter_gzip(archive);
	if (archive_bzlib_version())
		archive_read_support_filter_bzip2(archive);
	if (archive_libzstd_version())
		archive_read_support_filter_zstd(archive);
	if (archive_liblzma_version()) {
		archive_read_support_filter_xz(archive);
		archive_read_support_filter_lzma(archive);
	}
	archive_read_support_filter_rpm(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_ar(archive);
	archive_read_support_format_zip_streamable(archive);
	return archive_read_open(archive, self, NULL, supply, NULL) == ARCHIVE_OK ? NULL :
										    damage(self);
}

bool archive_clean_path(const char *path, char out[PATH_MAX])
{
	size_t used = 0;

	if (!path || strlen(path) + 2 > PATH_MAX)
		return false;
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (length > 2 || strspn(path, ".") < length) {
			out[used++] = '/';
			memcpy(out + used, path, length);
			used += length;
		} else if (length == 2) {
			while (used && out[--used] != '/')
				;
		}
	}
	out[used] = 0;
	return used;
}

static struct pp_error *count_member(struct archive_stream *self, struct archive_entry *entry)
{
	struct archive_reading *reading = self->reading;

	reading->name_bytes += strlen(archive_entry_pathname(entry) ?: "") +
			       strlen(archive_entry_symlink(entry) ?: "") +
			       strlen(archive_entry_hardlink(entry) ?: "");
	if (++reading->members > ARCHIVE_MOST_MEMBERS || reading->name_bytes > MOST_NAME_BYTES)
		return error_new(
			PP_ELIMIT,
			"it has more than %d members, or 256 MB of names; unpack what is needed by hand",
			ARCHIVE_MOST_MEMBERS);
	return check_size(self, (uint64_t)MAX(archive_entry_size(entry), 0));
}

static struct pp_error *visit_entry(struct archive_stream *self, struct archive_entry *entry,
				    archive_visitor *visit, void *context)
{
	char path[PATH_MAX], twin[PATH_MAX];
	struct archive_member member = { .path = path + 1, .stream = self };
	bool has_twin = archive_clean_path(archive_entry_hardlink(entry), twin);

	if (!archive_clean_path(archive_entry_pathname(entry), path))
		return NULL;
	snprintf(self->path, sizeof(self->path), "%s", member.path);
	if (archive_entry_filetype(entry) == AE_IFLNK) {
		member.link = archive_entry_symlink(entry);
		return member.link && member.link[0] ? visit(context, &member) : NULL;
	}
	if (has_twin && !archive_entry_size(entry)) {
		member.link = twin;
		return visit(context, &member);
	}
	if (archive_entry_filetype(entry) != AE_IFREG)
		return NULL;
	/* cpio stores the contents with the last name of a file, not with the first. */
	if (has_twin)
		TRY(visit(context, &(struct archive_member){ twin + 1, path, .stream = self }));
	TRY(read_member(self, self->head, ARCHIVE_HEAD_SIZE, &member.head));
	return visit(context, &member);
}

static void destroy_stream(struct archive_stream **stream)
{
	if (!*stream)
		return;
	archive_read_free((*stream)->archive);
	lzma_end(&(*stream)->xz);
	error_free((*stream)->failure);
	free(*stream);
}

static struct pp_error *walk_stream(struct archive_stream *self, archive_visitor *visit,
				    void *context)
{
	TRY(open_stream(self));
	for (;;) {
		struct archive_entry *entry;
		int status = archive_read_next_header(self->archive, &entry);

		if (status == ARCHIVE_EOF)
			return take(self->failure);
		/* A name that is not ASCII gets a warning, and is good all the same. */
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return damage(self);
		TRY(count_member(self, entry));
		TRY(visit_entry(self, entry, visit, context));
	}
}

struct pp_error *archive_walk(const struct blob *archive, struct archive_reading *reading,
			      archive_visitor *visit, void *context)
{
	cleanup(destroy_stream) struct archive_stream *self = calloc(1, sizeof(*self));

	if (!self)
		return error_no_memory();
	self->reading = reading;
	self->allowance = MAX(ALWAYS_ALLOWED, (uint64_t)archive->bytes.size * LARGEST_RATIO);
	self->blob = archive;
	return walk_stream(self, visit, context);
}

struct pp_error *archive_member_walk(const struct archive_member *member, archive_visitor *visit,
				     void *context)
{
	cleanup(destroy_stream) struct archive_stream *self = NULL;
	struct archive_stream *outer = member->stream;

	if (outer->depth + 1 >= ARCHIVE_DEEPEST_NESTING)
		return error_new(
			PP_ELIMIT,
			"it holds archives more than %d deep; unpack the outer ones by hand",
			ARCHIVE_DEEPEST_NESTING);
	self = calloc(1, sizeof(*self));
	if (!self)
		return error_no_memory();
	self->reading = outer->reading;
	self->allowance = outer->allowance;
	self->depth = outer->depth + 1;
	self->outer = outer;
	self->pending = member->head;
	return walk_stream(self, visit, context);
}

struct pp_error *archive_member_copy(const struct archive_member *member, struct spool *sink)
{
	for (struct bytes block = member->head; block.size;) {
		TRY(spool_write(sink, block.data, block.size));
		TRY(read_member(member->stream, member->stream->block, BLOCK_SIZE, &block));
	}
	return NULL;
}
