#include "formats/compress/decompress.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define BLOCK_SIZE ((size_t)256 << 10)
#define LARGEST_WINDOW_LOG 28
#define LARGEST_INPUT_STEP ((size_t)4 << 20)

struct decompressor {
	enum compression kind;
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DStream *zstd;
	bool at_end; /* of a member or frame; another may follow */
	uint64_t consumed, produced;
	uint8_t block[BLOCK_SIZE];
};

/* What one call of a library did. */
struct step {
	size_t consumed, produced;
	bool at_end, failed;
	bool wants_too_much; /* memory for its window */
};

enum compression compression_of(struct bytes contents)
{
	if (bytes_start_with(contents, "\x1f\x8b\x08", 3))
		return COMPRESSION_GZIP;
	if (bytes_start_with(contents, "\3757zXZ", 6))
		return COMPRESSION_XZ;
	/* pzstd starts with a skippable frame. */
	if (bytes_start_with(contents, "\x28\xb5\x2f\xfd", 4) ||
	    bytes_start_with(contents, "\x50\x2a\x4d\x18", 4))
		return COMPRESSION_ZSTD;
	return COMPRESSION_NONE;
}

static bool start_xz(struct decompressor *self)
{
	return lzma_stream_decoder(&self->xz, BIT(LARGEST_WINDOW_LOG + 1), 0) == LZMA_OK;
}

struct pp_error *decompressor_create(enum compression kind, struct decompressor **out)
{
	struct decompressor *self = calloc(1, sizeof(*self));
	bool ready;

	if (!self)
		return error_no_memory();
	self->kind = kind;
	if (kind == COMPRESSION_GZIP) {
		ready = inflateInit2(&self->gzip, MAX_WBITS + 16) == Z_OK;
	} else if (kind == COMPRESSION_XZ) {
		ready = start_xz(self);
	} else {
		self->zstd = ZSTD_createDStream();
		ready = self->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(
					      self->zstd, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG));
	}
	if (!ready) {
		decompressor_destroy(self);
		return error_no_memory();
	}
	*out = self;
	return NULL;
}

static struct step step_gzip(struct decompressor *self, struct bytes input)
{
	z_stream *stream = &self->gzip;
	int status;

	if (self->at_end)
		inflateReset(stream);
	stream->next_in = input.data;
	stream->avail_in = (uInt)input.size;
	stream->next_out = self->block;
	stream->avail_out = BLOCK_SIZE;
	status = inflate(stream, Z_NO_FLUSH);
	return (struct step){ input.size - stream->avail_in, BLOCK_SIZE - stream->avail_out,
			      status == Z_STREAM_END,
			      status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR };
}

static struct step step_xz(struct decompressor *self, struct bytes input)
{
	lzma_stream *stream = &self->xz;
	lzma_ret status;

	if (self->at_end && !start_xz(self))
		return (struct step){ .failed = true };
	stream->next_in = input.data;
	stream->avail_in = input.size;
	stream->next_out = self->block;
	stream->avail_out = BLOCK_SIZE;
	status = lzma_code(stream, LZMA_RUN);
	return (struct step){ input.size - stream->avail_in, BLOCK_SIZE - stream->avail_out,
			      status == LZMA_STREAM_END,
			      status != LZMA_OK && status != LZMA_STREAM_END &&
				      status != LZMA_BUF_ERROR,
			      status == LZMA_MEMLIMIT_ERROR };
}

static struct step step_zstd(struct decompressor *self, struct bytes input)
{
	ZSTD_inBuffer from = { input.data, input.size, 0 };
	ZSTD_outBuffer to = { self->block, BLOCK_SIZE, 0 };
	size_t status = ZSTD_decompressStream(self->zstd, &to, &from);

	return (struct step){ from.pos, to.pos, status == 0, ZSTD_isError(status),
			      ZSTD_getErrorCode(status) ==
				      ZSTD_error_frameParameter_windowTooLarge };
}

static struct step take_step(struct decompressor *self, struct bytes input)
{
	input.size = MIN(input.size, LARGEST_INPUT_STEP);
	if (self->kind == COMPRESSION_GZIP)
		return step_gzip(self, input);
	return self->kind == COMPRESSION_XZ ? step_xz(self, input) : step_zstd(self, input);
}

struct pp_error *decompressor_feed(struct decompressor *self, struct bytes input,
				   struct spool *sink)
{
	bool block_was_full = false;

	/* A library may hold output back even when it has no input left. */
	while (input.size || (block_was_full && !self->at_end)) {
		struct step step;

		if (self->at_end && !input.data[0]) { /* padding between or after members */
			input = bytes_from(input, 1);
			continue;
		}
		step = take_step(self, input);
		self->at_end = step.at_end;
		self->consumed += step.consumed;
		self->produced += step.produced;
		if (self->produced > EXPANSION_ALWAYS_ALLOWED &&
		    self->produced / EXPANSION_LARGEST_RATIO > self->consumed)
			return error_new(PP_ELIMIT,
					 "it expands more than %d times, which no real file does",
					 EXPANSION_LARGEST_RATIO);
		TRY(spool_write(sink, self->block, step.produced));
		/* Further on it is more likely damage, and what came before that is kept. */
		if (step.wants_too_much && !self->produced)
			return error_new(
				PP_ELIMIT,
				"it is compressed with too large a dictionary (xz from 512 MiB, zstd above 256 MiB); expand it by hand");
		if (step.failed || (input.size && !step.consumed && !step.produced))
			return error_new(PP_ECORRUPT, "its compressed data is damaged");
		input = bytes_from(input, step.consumed);
		block_was_full = step.produced == BLOCK_SIZE;
	}
	return NULL;
}

void decompressor_destroy(struct decompressor *self)
{
	if (!self)
		return;
	if (self->kind == COMPRESSION_GZIP)
		inflateEnd(&self->gzip);
	lzma_end(&self->xz);
	ZSTD_freeDStream(self->zstd);
	free(self);
}

struct pp_error *blob_decompress(struct blob *blob, const char *temp_dir, bool *damaged)
{
	auto_spool struct spool spool = { .temp_dir = temp_dir };
	enum compression kind = compression_of(blob->bytes);
	struct decompressor *decompressor;
	struct pp_error *error = NULL;
	struct blob expanded;

	if (kind == COMPRESSION_NONE)
		return NULL;
	TRY(decompressor_create(kind, &decompressor));
	for (size_t at = 0; at < blob->bytes.size && !error; at += LARGEST_INPUT_STEP) {
		struct bytes part = { blob->bytes.data + at,
				      MIN(blob->bytes.size - at, LARGEST_INPUT_STEP) };

		error = decompressor_feed(decompressor, part, &spool);
		blob_release(blob, part);
	}
	if (!error && !decompressor->at_end)
		error = error_new(PP_ECORRUPT, "its compressed data is cut short");
	decompressor_destroy(decompressor);
	if (error) {
		if (!damaged || error->code != PP_ECORRUPT)
			return error;
		error_free(error);
		*damaged = true;
	}
	TRY(spool_finish(&spool, &expanded));
	blob_deinit(blob);
	*blob = expanded;
	return NULL;
}
