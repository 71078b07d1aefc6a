/* Packs a capture with the files that the locator has used for it so far. */
#pragma once

#include "analyzer/locate/locator.h"
#include "formats/archive/archive_writer.h"
#include "formats/perf/capture_files.h"

/* Roughly from the smallest bundle to the largest. */
enum bundle_depth {
	BUNDLE_SYMBOLS,
	BUNDLE_PROGRAM_CODE,
	BUNDLE_KERNEL_CODE,
	BUNDLE_ALL_CODE,
	BUNDLE_WHOLE_FILES,
};

must_check struct pp_error *bundle_write(struct locator *locator,
					 const struct capture_files *capture,
					 enum bundle_depth depth, const struct byte_sink *sink);

/* Says which files of the target such a bundle holds, each kind after "; ". */
void bundle_put_private_files(struct locator *locator, enum bundle_depth depth, struct buffer *out);
