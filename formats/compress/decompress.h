/* The one decompressor, with one set of limits. A format is a row of the table in decompress.c. */
#pragma once

#include "formats/io/spool.h"

/* Captures with stack dumps shrink a few hundred times; nothing real comes near this. */
#define EXPANSION_LARGEST_RATIO 2000
#define EXPANSION_ALWAYS_ALLOWED (UINT64_C(256) << 20)
/* A dictionary or window has to be smaller. `xz -9` uses 64 MiB. */
#define DICTIONARY_LIMIT (UINT64_C(512) << 20)

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_GZIP,
	COMPRESSION_BZIP2,
	COMPRESSION_LZMA,
	COMPRESSION_XZ,
	COMPRESSION_ZSTD,
	COMPRESSION_LZ4,
	COMPRESSION_LZ4_LEGACY,
	COMPRESSION_LZO, /* as lzop writes it */
};

enum compression compression_of(struct bytes contents);
/* Advances @at to the next place that starts like compressed data. */
enum compression compression_find(struct bytes contents, size_t *at);

/* Input that arrives in pieces. It may be several streams of one kind, with zeros between them. */
struct decompressor;

/* Only xz uses @threads; 0 means one for each CPU. */
must_check struct pp_error *decompressor_create(enum compression kind, unsigned int threads,
						struct decompressor **out);
void decompressor_destroy(struct decompressor *decompressor);

/*
 * Advances @input until some output is in @into, a stream ends, or more input is needed. Empty
 * @input says that no more will come, and then no output means that all is done.
 *
 * What @got counts is there even on failure. PP_EMISMATCH means damage, which puts all of the
 * stream's output in doubt. PP_ECORRUPT means that only the end is lost. PP_ELIMIT refuses a bomb.
 */
must_check struct pp_error *decompressor_read(struct decompressor *decompressor,
					      struct bytes *input, uint8_t *into, size_t size,
					      size_t *got);

/* Expands all of @input, which need not end its stream. */
must_check struct pp_error *decompressor_feed(struct decompressor *decompressor, struct bytes input,
					      struct spool *sink);

/*
 * Appends the stream that starts @input to @out, and ignores whatever follows its end. It fails as
 * decompressor_read() does, and also once @out is past @limit.
 */
must_check struct pp_error *decompress_stream(enum compression kind, struct bytes input,
					      size_t limit, struct buffer *out);

/*
 * Replaces a compressed @blob by its contents, and leaves any other alone. Damage is an error. So
 * is a missing end, unless @is_cut is given: that is then set, and the blob has what could be read.
 */
must_check struct pp_error *blob_decompress(struct blob *blob, const char *temp_dir, bool *is_cut);
/* The same, by way of an empty @spool and with its settings. */
must_check struct pp_error *blob_decompress_through(struct blob *blob, struct spool *spool,
						    bool *is_cut);

error_maker struct pp_error *error_dictionary_too_large(void);
error_maker struct pp_error *error_expands_too_much(void);
