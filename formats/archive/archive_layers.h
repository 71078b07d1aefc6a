/*
 * Takes off what wraps an archive: compression, and an rpm's headers. Left to itself libarchive
 * would stack any number of decoders, grant any xz dictionary and skip gzip's and rpm's checksums.
 */
#pragma once

#include "formats/archive/archive_input.h"

#define ARCHIVE_MOST_LAYERS 4

/* Zeroed, with the first two fields set. */
struct archive_layers {
	unsigned int threads; /* 0: one for each CPU */
	uint64_t *allowance; /* what all layers may still produce */
	struct archive_layer *innermost;
	struct archive_input *input; /* the archive itself, once they are open */
};

/* Call archive_layers_deinit() also on failure. */
must_check struct pp_error *archive_layers_open(struct archive_layers *layers,
						struct byte_source source);

/*
 * Reads every layer to its end, where its checksum is. Consumes @error, which is how the reading of
 * the archive ended, and returns the worst that is known.
 */
must_check struct pp_error *archive_layers_finish(struct archive_layers *layers,
						  struct pp_error *error);
void archive_layers_deinit(struct archive_layers *layers);
