#include "formats/archive/archive_layers.h"

#include <errno.h>
#include <lzma.h>
#include <zstd.h>

#include "formats/archive/archive_headers.h"
#include "formats/compress/decompress.h"

#define XZ_MOST_THREADS 8
#define ZSTD_LARGEST_WINDOW_LOG 27

struct archive_layer {
	struct archive_layer *outer;
	struct archive_input *input;
	uint64_t *allowance;
	struct archive *archive; /* one filter of libarchive's; NULL if @xz does the work */
	lzma_stream xz;
	bool xz_has_all_input, xz_has_ended;
};

struct pp_error *archive_expands_too_much(void)
{
	return error_new(
		PP_ELIMIT,
		"it expands more than %d times, which no real archive does; unpack what is needed by hand",
		EXPANSION_LARGEST_RATIO);
}

static struct pp_error *damage(const struct archive_layer *self)
{
	TRY(archive_input_failure(self->input));
	if (self->archive && archive_errno(self->archive) == ENOMEM)
		return error_no_memory();
	return error_new(PP_ECORRUPT, "its compressed data is damaged or cut short");
}

/* One of ARCHIVE_FILTER_*. */
static int filter_of(struct bytes head)
{
	static const int filters[] = {
		[COMPRESSION_GZIP] = ARCHIVE_FILTER_GZIP,
		[COMPRESSION_XZ] = ARCHIVE_FILTER_XZ,
		[COMPRESSION_ZSTD] = ARCHIVE_FILTER_ZSTD,
	};

	/* A tar starts with a name, which may look like any magic. */
	if (archive_has_tar_magic(head))
		return ARCHIVE_FILTER_NONE;
	if (bytes_start_with(head, "BZh", 3))
		return ARCHIVE_FILTER_BZIP2;
	if (bytes_start_with(head, "\xed\xab\xee\xdb", 4))
		return ARCHIVE_FILTER_RPM;
	/* lzma has no magic. Every packager leaves these settings as they are. */
	if (bytes_start_with(head, "\x5d\0\0", 3))
		return ARCHIVE_FILTER_LZMA;
	return filters[compression_of(head)];
}

/* Expanding xz is nearly all the time that a .deb takes, so it gets every thread. */
static lzma_ret start_xz(lzma_stream *xz, unsigned int threads)
{
#if LZMA_VERSION >= 50040002
	lzma_mt options = {
		.flags = LZMA_CONCATENATED,
		.threads = threads ?: lzma_cputhreads(),
		.memlimit_threading = ARCHIVE_DICTIONARY_LIMIT,
		.memlimit_stop = ARCHIVE_DICTIONARY_LIMIT,
	};

	options.threads = MIN(MAX(options.threads, 1), XZ_MOST_THREADS);
	return lzma_stream_decoder_mt(xz, &options);
#else
	(void)threads;
	return lzma_stream_decoder(xz, ARCHIVE_DICTIONARY_LIMIT, LZMA_CONCATENATED);
#endif
}

static struct pp_error *expand_xz(struct archive_layer *self)
{
	lzma_stream *xz = &self->xz;
	lzma_ret status;

	if (!xz->avail_in && !self->xz_has_all_input) {
		struct bytes block;

		/* A failure of the input is told once the decoder has given all that it can. */
		error_free(archive_input_next(self->input, &block));
		xz->next_in = block.data;
		xz->avail_in = block.size;
		self->xz_has_all_input = !block.size;
	}
	status = lzma_code(xz, self->xz_has_all_input ? LZMA_FINISH : LZMA_RUN);
	self->xz_has_ended = status == LZMA_STREAM_END;
	if (status == LZMA_MEMLIMIT_ERROR)
		return archive_dictionary_too_large();
	if (status == LZMA_MEM_ERROR)
		return error_no_memory();
	return status == LZMA_OK || status == LZMA_STREAM_END ? NULL : damage(self);
}

static struct pp_error *read_xz(struct archive_layer *self, uint8_t *into, size_t size, size_t *got)
{
	struct pp_error *error = NULL;

	self->xz.next_out = into;
	self->xz.avail_out = size;
	while (!error && self->xz.avail_out == size && !self->xz_has_ended)
		error = expand_xz(self);
	*got = size - self->xz.avail_out;
	return error;
}

static struct pp_error *read_filter(struct archive_layer *self, uint8_t *into, size_t size,
				    size_t *got)
{
	/* A call that fails gives nothing, so each asks for no more than a block of the filter's.
	 */
	la_ssize_t count = archive_read_data(self->archive, into, MIN(size, (size_t)64 << 10));

	*got = (size_t)MAX(count, 0);
	return count < 0 ? damage(self) : NULL;
}

static struct pp_error *read_layer(void *context, uint8_t *into, size_t size, size_t *got)
{
	struct archive_layer *self = context;

	TRY(self->archive ? read_filter(self, into, size, got) : read_xz(self, into, size, got));
	if (*got > *self->allowance)
		return archive_expands_too_much();
	*self->allowance -= *got;
	return *got ? NULL : archive_input_failure(self->input);
}

/* libarchive has this bound for every frame, but cannot say that it is what failed. */
static bool zstd_window_is_too_large(struct bytes frame)
{
	unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);

	if (!bytes_start_with(frame, "\x28\xb5\x2f\xfd", 4) || size == ZSTD_CONTENTSIZE_ERROR)
		return false;
	/* A frame of one segment has its size for a window; any other gives an exponent. */
	return frame.data[4] & 0x20 ? size > BIT(ZSTD_LARGEST_WINDOW_LOG) :
				      frame.data[5] > (ZSTD_LARGEST_WINDOW_LOG - 10) << 3;
}

static struct pp_error *start_filter(struct archive_layer *self, int filter)
{
	struct archive_entry *entry;

	/* For a filter that it was built without, libarchive would run a program. */
	if ((filter == ARCHIVE_FILTER_GZIP && !archive_zlib_version()) ||
	    (filter == ARCHIVE_FILTER_BZIP2 && !archive_bzlib_version()) ||
	    (filter == ARCHIVE_FILTER_ZSTD && !archive_libzstd_version()))
		return error_new(PP_ECORRUPT, "this build of libarchive cannot expand it");
	if (zstd_window_is_too_large(archive_input_peek(self->input, 0)))
		return archive_dictionary_too_large();
	self->archive = archive_read_new();
	if (!self->archive)
		return error_no_memory();
	if (archive_read_support_format_raw(self->archive) != ARCHIVE_OK ||
	    archive_read_append_filter(self->archive, filter) != ARCHIVE_OK ||
	    !archive_input_feed(self->input, self->archive) ||
	    archive_read_next_header(self->archive, &entry) != ARCHIVE_OK)
		return damage(self);
	return NULL;
}

static struct pp_error *add_layer(struct archive_layers *layers, int filter)
{
	struct archive_layer *self = calloc(1, sizeof(*self));
	lzma_ret status = LZMA_OK;

	if (!self)
		return error_no_memory();
	self->outer = layers->innermost;
	self->input = take(layers->input);
	self->allowance = layers->allowance;
	layers->innermost = self;
	if (filter == ARCHIVE_FILTER_XZ)
		status = start_xz(&self->xz, layers->threads);
	else if (filter == ARCHIVE_FILTER_LZMA)
		status = lzma_alone_decoder(&self->xz, ARCHIVE_DICTIONARY_LIMIT);
	else
		TRY(start_filter(self, filter));
	if (status != LZMA_OK)
		return error_no_memory();
	return archive_input_create((struct byte_source){ read_layer, self }, &layers->input);
}

struct pp_error *archive_layers_open(struct archive_layers *layers, struct byte_source source)
{
	TRY(archive_input_create(source, &layers->input));
	for (unsigned int count = 0;; count++) {
		int filter = filter_of(archive_input_peek(layers->input, 0));

		if (filter == ARCHIVE_FILTER_NONE)
			return NULL;
		if (count == ARCHIVE_MOST_LAYERS)
			return error_new(
				PP_ELIMIT,
				"it is compressed more than %d times over; expand it by hand",
				ARCHIVE_MOST_LAYERS);
		TRY(add_layer(layers, filter));
	}
}

void archive_layers_deinit(struct archive_layers *layers)
{
	archive_input_destroy(take(layers->input));
	while (layers->innermost) {
		struct archive_layer *layer = layers->innermost;

		layers->innermost = layer->outer;
		archive_read_free(layer->archive);
		lzma_end(&layer->xz);
		archive_input_destroy(layer->input);
		free(layer);
	}
}
