/*
 * The bytes on their way to libarchive. It reserves whatever a header asks for, so they pass
 * through a window of fixed size, where each header can be checked before libarchive reads it.
 */
#pragma once

#include <archive.h>

#include "formats/base/bytes.h"
#include "formats/base/error.h"

/* The largest name, link or extended header. */
#define ARCHIVE_LARGEST_FIELD ((size_t)1 << 20)
/* Holds any member's header: a zip's has two parts of up to 64 KiB. */
#define ARCHIVE_LOOKAHEAD ((size_t)132 << 10)

struct byte_source {
	/* Gives nothing only at the end. What it counts in @got is used even if it fails. */
	struct pp_error *(*read)(void *context, uint8_t *into, size_t size, size_t *got);
	void *context;
};

struct archive_input;

must_check struct pp_error *archive_input_create(struct byte_source source,
						 struct archive_input **out);
void archive_input_destroy(struct archive_input *input);

/* What lies at @position, where the consumer is: ARCHIVE_LOOKAHEAD bytes or more, or all. */
struct bytes archive_input_peek(struct archive_input *input, uint64_t position);

/* The next block, valid until the next call; empty at the end. For a consumer that keeps none. */
struct bytes archive_input_next(struct archive_input *input);

/* Makes @archive the consumer. False is libarchive's failure. */
bool archive_input_feed(struct archive_input *input, struct archive *archive);

/* Brackets the reading of one member's headers, which may be chained or hold a map of holes. */
void archive_input_start_headers(struct archive_input *input, uint64_t position);
void archive_input_end_headers(struct archive_input *input);

/* Reads the source to its end. Returns a copy of its failure, which libarchive cannot pass on. */
must_check struct pp_error *archive_input_drain(struct archive_input *input);
/* Whether libarchive has asked for more than there is. */
bool archive_input_ran_dry(const struct archive_input *input);

error_maker struct pp_error *archive_header_too_large(void);
