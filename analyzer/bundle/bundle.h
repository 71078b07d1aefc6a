/* Makes a bundle: a capture with just the images that it needs. */
#pragma once

#include "analyzer/bundle/bundle_writer.h"
#include "analyzer/session/analysis.h"

struct bundle_options {
	bool symbols_only;
	bool all_modules; /* also those with no samples */
};

/*
 * Walks the capture. A bundle of symbols is opened again before it is written, and keeps as much
 * code as it takes to give the same frames.
 */
must_check struct pp_error *bundle_make(struct analysis *analysis,
					const struct bundle_options *options,
					const struct byte_sink *sink);
