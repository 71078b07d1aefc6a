#include "formats/compress/decompress.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/compress/blocks.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define LARGEST_STEP ((size_t)4 << 20)
#define XZ_MOST_THREADS 8

/* How a call of a library ended. */
enum outcome {
	GOES_ON,
	STREAM_ENDED,
	DAMAGED,
	WANTS_TOO_MUCH
};

/* The room of one call. It lowers both sizes by what it used. */
struct step {
	const uint8_t *in;
	uint8_t *out;
	size_t in_left, out_left;
	bool is_last; /* no more input will come */
};

struct decompressor {
	const struct codec *codec;
	unsigned int threads;
	z_stream gzip;
	bz_stream bzip2;
	lzma_stream xz;
	ZSTD_DStream *zstd;
	LZ4F_dctx *lz4;
	struct block_stream blocks;
	bool at_end; /* of a stream; another may follow */
	uint64_t consumed, produced;
	uint64_t verified; /* the part of @produced that came from whole streams */
	uint8_t block[BLOCK_SIZE];
};

struct codec {
	const char *magic;
	size_t magic_size;
	bool (*start)(struct decompressor *self); /* each stream; false if memory runs out */
	enum outcome (*run)(struct decompressor *self, struct step *step);
	block_reader *read_block; /* for run_blocks() */
};

static bool start_gzip(struct decompressor *self)
{
	inflateEnd(&self->gzip);
	return inflateInit2(&self->gzip, MAX_WBITS + 32) == Z_OK; /* gzip's header, or zlib's */
}

static enum outcome run_gzip(struct decompressor *self, struct step *step)
{
	z_stream *stream = &self->gzip;
	int status;

	stream->next_in = step->in;
	stream->avail_in = (uInt)step->in_left;
	stream->next_out = step->out;
	stream->avail_out = (uInt)step->out_left;
	status = inflate(stream, Z_NO_FLUSH);
	step->in_left = stream->avail_in;
	step->out_left = stream->avail_out;
	if (status == Z_STREAM_END)
		return STREAM_ENDED;
	return status == Z_OK || status == Z_BUF_ERROR ? GOES_ON : DAMAGED;
}

static bool start_bzip2(struct decompressor *self)
{
	BZ2_bzDecompressEnd(&self->bzip2);
	return BZ2_bzDecompressInit(&self->bzip2, 0, 0) == BZ_OK;
}

static enum outcome run_bzip2(struct decompressor *self, struct step *step)
{
	bz_stream *stream = &self->bzip2;
	int status;

	stream->next_in = (char *)step->in;
	stream->avail_in = (unsigned int)step->in_left;
	stream->next_out = (char *)step->out;
	stream->avail_out = (unsigned int)step->out_left;
	status = BZ2_bzDecompress(stream);
	step->in_left = stream->avail_in;
	step->out_left = stream->avail_out;
	if (status == BZ_STREAM_END)
		return STREAM_ENDED;
	return status == BZ_OK ? GOES_ON : DAMAGED;
}

static bool start_lzma(struct decompressor *self)
{
	return lzma_alone_decoder(&self->xz, DICTIONARY_LIMIT) == LZMA_OK;
}

static bool start_xz(struct decompressor *self)
{
#if LZMA_VERSION >= 50040002
	uint32_t threads = self->threads ?: lzma_cputhreads();
	lzma_mt options = { .threads = MIN(threads, XZ_MOST_THREADS),
			    .memlimit_threading = DICTIONARY_LIMIT,
			    .memlimit_stop = DICTIONARY_LIMIT };

	if (threads > 1)
		return lzma_stream_decoder_mt(&self->xz, &options) == LZMA_OK;
#endif
	return lzma_stream_decoder(&self->xz, DICTIONARY_LIMIT, 0) == LZMA_OK;
}

static enum outcome run_xz(struct decompressor *self, struct step *step)
{
	lzma_stream *stream = &self->xz;
	lzma_ret status;

	stream->next_in = step->in;
	stream->avail_in = step->in_left;
	stream->next_out = step->out;
	stream->avail_out = step->out_left;
	status = lzma_code(stream, step->is_last ? LZMA_FINISH : LZMA_RUN);
	step->in_left = stream->avail_in;
	step->out_left = stream->avail_out;
	if (status == LZMA_STREAM_END)
		return STREAM_ENDED;
	if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR)
		return WANTS_TOO_MUCH;
	return status == LZMA_OK || status == LZMA_BUF_ERROR ? GOES_ON : DAMAGED;
}

static bool start_zstd(struct decompressor *self)
{
	self->zstd = self->zstd ?: ZSTD_createDStream();
	return self->zstd &&
	       !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax,
						    __builtin_ctzll(DICTIONARY_LIMIT) - 1));
}

static enum outcome run_zstd(struct decompressor *self, struct step *step)
{
	ZSTD_inBuffer from = { step->in, step->in_left, 0 };
	ZSTD_outBuffer to = { step->out, step->out_left, 0 };
	size_t status = ZSTD_decompressStream(self->zstd, &to, &from);

	step->in_left -= from.pos;
	step->out_left -= to.pos;
	if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
		return WANTS_TOO_MUCH;
	if (ZSTD_isError(status))
		return DAMAGED;
	return status ? GOES_ON : STREAM_ENDED;
}

static bool start_lz4(struct decompressor *self)
{
	return self->lz4 ||
	       !LZ4F_isError(LZ4F_createDecompressionContext(&self->lz4, LZ4F_VERSION));
}

static enum outcome run_lz4(struct decompressor *self, struct step *step)
{
	size_t consumed = step->in_left, produced = step->out_left;
	size_t status = LZ4F_decompress(self->lz4, step->out, &produced, step->in ?: self->block,
					&consumed, NULL);

	if (LZ4F_isError(status))
		return DAMAGED;
	step->in_left -= consumed;
	step->out_left -= produced;
	return status ? GOES_ON : STREAM_ENDED;
}

static bool start_blocks(struct decompressor *self)
{
	block_stream_deinit(&self->blocks);
	return true;
}

/* Takes input until a whole block is expanded, the stream ends, or there is no more. */
static enum outcome gather_block(struct decompressor *self, struct step *step)
{
	struct block_stream *blocks = &self->blocks;

	blocks->expanded.size = blocks->handed_out = 0;
	while (!blocks->expanded.size && !blocks->has_ended) {
		size_t wanted, taken;

		if (!self->codec->read_block(blocks, &wanted))
			return DAMAGED;
		if (blocks->held.failed || blocks->expanded.failed)
			return WANTS_TOO_MUCH;
		if (wanted <= blocks->held.size) {
			blocks->held.size = 0;
			continue;
		}
		taken = MIN(wanted - blocks->held.size, step->in_left);
		if (!taken) {
			blocks->has_ended = step->is_last && blocks->may_end && !blocks->held.size;
			break;
		}
		buffer_put(&blocks->held, step->in, taken);
		step->in += taken;
		step->in_left -= taken;
	}
	return GOES_ON;
}

static enum outcome run_blocks(struct decompressor *self, struct step *step)
{
	struct block_stream *blocks = &self->blocks;
	enum outcome outcome =
		blocks->handed_out == blocks->expanded.size ? gather_block(self, step) : GOES_ON;
	size_t size = MIN(blocks->expanded.size - blocks->handed_out, step->out_left);

	if (outcome != GOES_ON)
		return outcome;
	if (size)
		memcpy(step->out, blocks->expanded.data + blocks->handed_out, size);
	blocks->handed_out += size;
	step->out_left -= size;
	return blocks->has_ended && blocks->handed_out == blocks->expanded.size ? STREAM_ENDED :
										  GOES_ON;
}

static const struct codec codecs[] = {
	[COMPRESSION_GZIP] = { "\x1f\x8b\x08", 3, start_gzip, run_gzip },
	[COMPRESSION_BZIP2] = { "BZh", 3, start_bzip2, run_bzip2 },
	/* lzma has no magic. Every packager leaves these settings as they are. */
	[COMPRESSION_LZMA] = { "\x5d\0\0", 3, start_lzma, run_xz },
	[COMPRESSION_XZ] = { "\3757zXZ", 6, start_xz, run_xz },
	[COMPRESSION_ZSTD] = { "\x28\xb5\x2f\xfd", 4, start_zstd, run_zstd },
	[COMPRESSION_LZ4] = { "\x04\x22\x4d\x18", 4, start_lz4, run_lz4 },
	[COMPRESSION_LZ4_LEGACY] = { LZ4_LEGACY_MAGIC, 4, start_blocks, run_blocks,
				     lz4_legacy_read },
	[COMPRESSION_LZO] = { LZOP_MAGIC, 9, start_blocks, run_blocks, lzop_read },
};

enum compression compression_of(struct bytes contents)
{
	for (enum compression kind = COMPRESSION_GZIP; kind < ARRAY_SIZE(codecs); kind++) {
		if (bytes_start_with(contents, codecs[kind].magic, codecs[kind].magic_size))
			return kind;
	}
	/* pzstd starts with a skippable frame. */
	return bytes_start_with(contents, "\x50\x2a\x4d\x18", 4) ? COMPRESSION_ZSTD :
								   COMPRESSION_NONE;
}

enum compression compression_find(struct bytes contents, size_t *at)
{
	bool is_first_byte[UINT8_MAX + 1] = { 0 };

	for (enum compression kind = COMPRESSION_GZIP; kind < ARRAY_SIZE(codecs); kind++)
		is_first_byte[(uint8_t)codecs[kind].magic[0]] = true;
	for (; *at < contents.size; ++*at) {
		struct bytes rest = { contents.data + *at, contents.size - *at };
		enum compression kind =
			is_first_byte[*rest.data] ? compression_of(rest) : COMPRESSION_NONE;

		/* Code often has lzma's three bytes. A real dictionary's size is a power of two. */
		if (kind == COMPRESSION_LZMA &&
		    (rest.size < 5 || __builtin_popcount(load_u32(rest.data + 1, false)) != 1))
			continue;
		if (kind != COMPRESSION_NONE)
			return kind;
	}
	return COMPRESSION_NONE;
}

struct pp_error *error_dictionary_too_large(void)
{
	return error_new(
		PP_ELIMIT,
		"it is compressed with too large a dictionary (xz from 512 MiB, zstd above 256 MiB); expand it by hand");
}

struct pp_error *error_expands_too_much(void)
{
	return error_new(
		PP_ELIMIT,
		"it expands more than %d times, which no real file does; expand what is needed by hand",
		EXPANSION_LARGEST_RATIO);
}

struct pp_error *decompressor_create(enum compression kind, unsigned int threads,
				     struct decompressor **out)
{
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return error_no_memory();
	(*out)->codec = &codecs[kind];
	(*out)->threads = threads;
	(*out)->at_end = true;
	return NULL;
}

void decompressor_destroy(struct decompressor *self)
{
	if (!self)
		return;
	inflateEnd(&self->gzip);
	BZ2_bzDecompressEnd(&self->bzip2);
	lzma_end(&self->xz);
	ZSTD_freeDStream(self->zstd);
	LZ4F_freeDecompressionContext(self->lz4);
	block_stream_deinit(&self->blocks);
	free(self);
}

/* One call of the library. */
static struct pp_error *take_step(struct decompressor *self, struct bytes *input, bool is_last,
				  uint8_t *into, size_t size, size_t *got)
{
	struct step step = { .out = into, .out_left = MIN(size, LARGEST_STEP), .is_last = is_last };
	enum outcome outcome;
	size_t consumed;

	*got = 0;
	while (self->at_end && input->size && !input->data[0])
		*input = bytes_from(*input, 1);
	if (self->at_end && !input->size)
		return NULL;
	if (self->at_end && !self->codec->start(self))
		return error_no_memory();
	step.in = input->data;
	step.in_left = MIN(input->size, LARGEST_STEP);
	outcome = self->codec->run(self, &step);
	consumed = MIN(input->size, LARGEST_STEP) - step.in_left;
	*got = MIN(size, LARGEST_STEP) - step.out_left;
	*input = bytes_from(*input, consumed);
	self->consumed += consumed;
	self->produced += *got;
	self->at_end = outcome == STREAM_ENDED;
	if (self->produced > EXPANSION_ALWAYS_ALLOWED &&
	    self->produced / EXPANSION_LARGEST_RATIO > self->consumed)
		return error_expands_too_much();
	if (self->at_end)
		self->verified = self->produced;
	if (self->at_end || (outcome == GOES_ON && (consumed || *got || !input->size)))
		return NULL;
	/* Further on it is more likely damage. */
	if (outcome == WANTS_TOO_MUCH && !self->produced)
		return error_dictionary_too_large();
	if (self->verified && self->verified == self->produced)
		return error_new(PP_ECORRUPT,
				 "its compressed data ends in bytes that cannot be read");
	return error_new(PP_EMISMATCH, "its compressed data is damaged");
}

struct pp_error *decompressor_read(struct decompressor *self, struct bytes *input, uint8_t *into,
				   size_t size, size_t *got)
{
	bool is_last = !input->size;

	do {
		TRY(take_step(self, input, is_last, into, size, got));
	} while (!*got && input->size && !self->at_end);
	if (is_last && !*got && !self->at_end)
		return error_new(PP_ECORRUPT, "its compressed data is cut short");
	return NULL;
}

struct pp_error *decompressor_feed(struct decompressor *self, struct bytes input,
				   struct spool *sink)
{
	size_t got;

	/* A library may hold output back even when it has no input left. */
	do {
		struct pp_error *error =
			take_step(self, &input, false, self->block, BLOCK_SIZE, &got);
		struct pp_error *failure = spool_write(sink, self->block, got);

		if (failure)
			error_free(take(error));
		TRY(failure ?: error);
	} while (input.size || got == BLOCK_SIZE);
	return NULL;
}

static struct pp_error *read_stream(struct decompressor *self, struct bytes input, size_t limit,
				    struct buffer *out)
{
	do {
		struct pp_error *error;
		size_t got;

		if (!buffer_reserve(out, BLOCK_SIZE))
			return error_no_memory();
		error = decompressor_read(self, &input, (uint8_t *)out->data + out->size,
					  out->capacity - out->size - 1, &got);
		out->size += got;
		TRY(error);
		if (out->size > limit)
			return error_new(PP_ELIMIT,
					 "it expands to more than %zu MiB; expand it by hand",
					 limit >> 20);
	} while (!self->at_end);
	return NULL;
}

struct pp_error *decompress_stream(enum compression kind, struct bytes input, size_t limit,
				   struct buffer *out)
{
	struct decompressor *self;
	struct pp_error *error;

	TRY(decompressor_create(kind, 1, &self));
	error = read_stream(self, input, limit, out);
	decompressor_destroy(self);
	return error;
}

struct pp_error *blob_decompress(struct blob *blob, const char *temp_dir, bool *is_cut)
{
	auto_spool struct spool spool = { .temp_dir = temp_dir };

	return blob_decompress_through(blob, &spool, is_cut);
}

struct pp_error *blob_decompress_through(struct blob *blob, struct spool *spool, bool *is_cut)
{
	enum compression kind = compression_of(blob->bytes);
	struct decompressor *decompressor;
	struct pp_error *error = NULL;
	struct blob expanded;

	if (kind == COMPRESSION_NONE)
		return NULL;
	TRY(blob_map_rest(blob));
	TRY(decompressor_create(kind, 1, &decompressor));
	for (size_t at = 0; at < blob->bytes.size && !error; at += LARGEST_STEP) {
		struct bytes part = { blob->bytes.data + at,
				      MIN(blob->bytes.size - at, LARGEST_STEP) };

		error = decompressor_feed(decompressor, part, spool);
		blob_release(blob, part);
	}
	/* All output has come, but a format with no mark for its end has to be told. */
	if (!error && !decompressor->at_end)
		error = decompressor_read(decompressor, &(struct bytes){ 0 }, decompressor->block,
					  BLOCK_SIZE, &(size_t){ 0 });
	decompressor_destroy(decompressor);
	if (error && error->code == PP_EMISMATCH) {
		error_free(error);
		return error_new(PP_ECORRUPT,
				 "its compressed data is damaged; copy the file again");
	}
	if (error && (!is_cut || error->code != PP_ECORRUPT))
		return error;
	if (!succeeded(error))
		*is_cut = true;
	TRY(spool_finish(spool, &expanded));
	blob_deinit(blob);
	*blob = expanded;
	return NULL;
}
