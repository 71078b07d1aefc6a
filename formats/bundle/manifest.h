/* The text that heads a bundle: its version, the options it was made with, and its checksums. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/text.h"

#define BUNDLE_MANIFEST "postperf-bundle.txt"
#define BUNDLE_VERSION 1

struct manifest_file {
	const char *path;
	uint64_t size, checksum;
	bool was_named; /* by an option of its own, which makes it more trusted */
};

/* The options that change results and name no file. */
struct manifest_options {
	const char *arch;
	bool has_kaslr_offset;
	uint64_t kaslr_offset;
	bool ignore_vmlinux, no_infer, no_rewind;
};

/* A zeroed one is empty. */
struct manifest {
	struct manifest_options options;
	VECTOR(struct manifest_file) files;
};

void manifest_put(const struct manifest *manifest, struct buffer *out);

/* Strings go into @arena. A later version is PP_EUNSUPPORTED. */
must_check struct pp_error *manifest_parse(struct bytes text, struct arena *arena,
					   struct manifest *out);

void manifest_deinit(struct manifest *manifest);
