/* Writes a .tar.zst whose bytes follow from its members alone: it has no owners and no times. */
#pragma once

#include "formats/base/progress.h"
#include "formats/io/blob.h"

struct archive_item {
	const char *path;
	const struct blob *contents;
};

struct byte_sink {
	struct pp_error *(*write)(void *context, const void *data, size_t size);
	void *context;
};

/* @level is zstd's. */
must_check struct pp_error *archive_write_items(const struct archive_item *items, size_t count,
						int level, const struct progress *progress,
						const struct byte_sink *sink);
