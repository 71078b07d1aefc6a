#include "formats/archive/archive_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#define STEP ((size_t)1 << 20)
#define BLOCK_SIZE ((size_t)256 << 10)

/* zstd is called directly, since libarchive's filter writes no checksum. */
struct writer {
	struct archive *archive;
	ZSTD_CCtx *zstd;
	const struct byte_sink *sink;
	const struct progress *progress;
	struct pp_error *failure; /* of the callback, which libarchive cannot pass on */
	uint64_t done, total;
	uint8_t block[BLOCK_SIZE];
};

static struct pp_error *compress(struct writer *self, struct bytes input, ZSTD_EndDirective mode)
{
	ZSTD_inBuffer from = { input.data, input.size, 0 };
	size_t left;

	do {
		ZSTD_outBuffer to = { self->block, BLOCK_SIZE, 0 };

		left = ZSTD_compressStream2(self->zstd, &to, &from, mode);
		if (ZSTD_isError(left))
			return error_new(PP_EIO, "cannot compress: %s", ZSTD_getErrorName(left));
		if (to.pos)
			TRY(self->sink->write(self->sink->context, self->block, to.pos));
	} while (mode == ZSTD_e_continue ? from.pos < from.size : left);
	return NULL;
}

static la_ssize_t consume(struct archive *archive, void *context, const void *data, size_t size)
{
	struct writer *self = context;

	(void)archive;
	if (!self->failure)
		self->failure = compress(self, (struct bytes){ data, size }, ZSTD_e_continue);
	return self->failure ? -1 : (la_ssize_t)size;
}

static struct pp_error *check(struct writer *self, bool is_good)
{
	if (is_good)
		return NULL;
	return take(self->failure) ?:
				     error_new(PP_EIO, "cannot write the archive: %s",
				       archive_error_string(self->archive) ?: "no cause given");
}

static struct pp_error *write_item(struct writer *self, const struct archive_item *item)
{
	struct archive_entry *entry = archive_entry_new();
	struct bytes contents = item->contents->bytes;
	int status;

	if (!entry)
		return error_no_memory();
	archive_entry_set_pathname(entry, item->path);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_size(entry, (la_int64_t)contents.size);
	status = archive_write_header(self->archive, entry);
	archive_entry_free(entry);
	TRY(check(self, status >= ARCHIVE_WARN));
	for (size_t at = 0; at < contents.size; at += STEP) {
		struct bytes part = { contents.data + at, MIN(contents.size - at, STEP) };

		TRY(check(self, archive_write_data(self->archive, part.data, part.size) ==
					(la_ssize_t)part.size));
		blob_release(item->contents, part);
		self->done += part.size;
		progress_update(self->progress, "packing", self->done, self->total);
	}
	return NULL;
}

static void destroy_writer(struct writer **writer)
{
	if (!*writer)
		return;
	archive_write_free((*writer)->archive);
	ZSTD_freeCCtx((*writer)->zstd);
	error_free((*writer)->failure);
	free(*writer);
}

struct pp_error *archive_write_items(const struct archive_item *items, size_t count, int level,
				     const struct progress *progress, const struct byte_sink *sink)
{
	cleanup(destroy_writer) struct writer *self = calloc(1, sizeof(*self));

	if (!self)
		return error_no_memory();
	self->sink = sink;
	self->progress = progress;
	self->archive = archive_write_new();
	self->zstd = ZSTD_createCCtx();
	if (!self->archive || !self->zstd)
		return error_no_memory();
	ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, level);
	ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1);
	TRY(check(self, archive_write_set_format_gnutar(self->archive) == ARCHIVE_OK &&
				archive_write_set_bytes_per_block(self->archive, 0) == ARCHIVE_OK &&
				archive_write_open(self->archive, self, NULL, consume, NULL) ==
					ARCHIVE_OK));
	for (size_t i = 0; i < count; i++)
		self->total += items[i].contents->bytes.size;
	for (size_t i = 0; i < count; i++) {
		TRY(write_item(self, &items[i]));
		/* A block ends after the first member, so that even a cut file says what it is. */
		if (!i)
			TRY(compress(self, (struct bytes){ 0 }, ZSTD_e_flush));
	}
	TRY(check(self, archive_write_close(self->archive) == ARCHIVE_OK));
	return compress(self, (struct bytes){ 0 }, ZSTD_e_end);
}
