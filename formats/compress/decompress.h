/* gzip, xz and zstd, told apart by magic and expanded into a spool. */
#pragma once

#include "formats/base/spool.h"

/* Captures with stack dumps shrink a few hundred times; nothing real comes near this. */
#define EXPANSION_LARGEST_RATIO 2000
#define EXPANSION_ALWAYS_ALLOWED (UINT64_C(256) << 20)

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_GZIP,
	COMPRESSION_XZ,
	COMPRESSION_ZSTD,
};

enum compression compression_of(struct bytes contents);

/* One stream that arrives in pieces and need not end. */
struct decompressor;

must_check struct pp_error *decompressor_create(enum compression kind, struct decompressor **out);
/* PP_ECORRUPT leaves in @sink what came before the damage. PP_ELIMIT refuses a bomb. */
must_check struct pp_error *decompressor_feed(struct decompressor *decompressor, struct bytes input,
					      struct spool *sink);
void decompressor_destroy(struct decompressor *decompressor);

/*
 * Replaces a compressed @blob by its contents, and leaves any other alone. A cut or damaged stream
 * is an error, unless @damaged is given: that is then set, and the blob has what could be read.
 */
must_check struct pp_error *blob_decompress(struct blob *blob, const char *temp_dir, bool *damaged);
