/*
 * Source lines and inlined functions for many addresses of an image at once. Each compilation unit
 * is read once, in bounded memory. Any number of threads may ask, each with its own pool.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/base/warnings.h"

/* A position in one function. Any string may be NULL. */
struct source_frame {
	const char *function; /* as in the source */
	const char *linkage_name; /* mangled; most C functions have none */
	const char *file; /* absolute, or relative to @compile_dir */
	const char *compile_dir;
	uint32_t line; /* 0 if unknown */
	uint32_t function_line; /* on which the function is declared; likewise */
	uint32_t column; /* likewise */
	const char *path; /* @file joined to @compile_dir, as it is shown */
	const uint8_t *md5; /* of the file that was compiled */
};

/*
 * frames[0] has the address's own line, in the innermost function. Each later frame is the place
 * that the one before was inlined into, so the last is in the function that has the symbol.
 */
struct source_location {
	const struct source_frame *frames;
	size_t count; /* 0 if DWARF says nothing of the address */
};

enum source_detail {
	SOURCE_LINE_ONLY, /* one frame with no function, which is quicker */
	SOURCE_WITH_INLINES,
	SOURCE_FOR_TEXT, /* the same, but a function's line is given only if it is in the frame's
			    file */
};

struct source_request {
	const uint64_t *link_addrs; /* in any order, with repeats; a return address less 1 */
	size_t count;
	enum source_detail detail;
	struct warnings *warnings; /* told if the DWARF cannot be used; may be NULL */
	struct source_reader **reader; /* or NULL: see below */
};

/*
 * Reaching a unit of a kernel takes milliseconds the first time. So a caller with many requests for
 * one image gives each the same ->reader, which starts as NULL, and frees it before the image goes.
 */
void source_reader_destroy(struct source_reader *reader);

/* Fills @out[i] for each address. Frames and strings live in @pool, and outlive the image. */
must_check struct pp_error *source_lines_find(struct image *image,
					      const struct source_request *request,
					      struct string_pool *pool,
					      struct source_location *out);
