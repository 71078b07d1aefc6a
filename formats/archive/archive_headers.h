/*
 * Looks at a member's header before libarchive does. A few bytes there can make libarchive reserve
 * gigabytes, and only those fields are checked; it bounds the others itself.
 */
#pragma once

#include "formats/archive/archive_input.h"

struct archive_format {
	int (*enable)(struct archive *archive);
	size_t first_header; /* its position */
	/* Optional. A @header that is cut short is left to libarchive. */
	struct pp_error *(*check)(struct bytes header);
};

/* By the first bytes of an archive. The oldest tar has no magic, so anything may be one. */
const struct archive_format *archive_format_of(struct bytes head);

/* A field of at most 16 characters, which @header holds. */
uint64_t archive_number_at(struct bytes header, size_t offset, size_t width, int base);

bool archive_has_tar_magic(struct bytes header);

/* The sum of the bytes of a member, if @header is of the form of cpio that has one; else 0. */
uint32_t archive_cpio_sum(struct bytes header);
