/* The sizes in a member's header that libarchive would reserve memory for, checked beforehand. */
#pragma once

#include "formats/archive/archive_input.h"

/* An xz or lzma dictionary has to be smaller. `xz -9` uses 64 MiB. */
#define ARCHIVE_DICTIONARY_LIMIT (UINT64_C(512) << 20)

struct archive_format {
	int (*enable)(struct archive *archive);
	size_t first_header; /* its position */
	/* @header is what archive_input_peek() gives. One that is cut short is left to libarchive.
	 */
	struct pp_error *(*check)(struct bytes header);
};

/* By the first bytes of an archive. The oldest tar has no magic, so anything may be one. */
const struct archive_format *archive_format_of(struct bytes head);

bool archive_has_tar_magic(struct bytes header);

error_maker struct pp_error *archive_dictionary_too_large(void);
