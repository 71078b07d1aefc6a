/* The text that heads a bundle: its version, the options it was made with, and its checksums. */
#pragma once

#include "analyzer/inputs.h"
#include "formats/base/buffer.h"

#define BUNDLE_MANIFEST "postperf-bundle.txt"
#define BUNDLE_VERSION 1

struct manifest_file {
	const char *path;
	uint64_t size, checksum;
	bool was_named; /* by an option of its own, which makes it more trusted */
};

/* A zeroed one is empty. */
struct manifest {
	struct inputs options; /* only those that change results and name no file */
	VECTOR(struct manifest_file) files;
};

void manifest_put(const struct manifest *manifest, struct buffer *out);

/* Strings go into @arena. A later version is PP_EUNSUPPORTED. */
must_check struct pp_error *manifest_parse(struct bytes text, struct arena *arena,
					   struct manifest *out);

/* Sets in @inputs each of the manifest's options that it does not have already. */
void manifest_apply_options(const struct manifest *manifest, struct inputs *inputs);

void manifest_deinit(struct manifest *manifest);
