/* What was taken out of one archive. It lies in a file with no name, or in the user's cache. */
#pragma once

#include "analyzer/inputs.h"
#include "analyzer/locate/roots/kernel_package.h"
#include "analyzer/locate/roots/wants.h"
#include "formats/archive/archive_reader.h"
#include "formats/base/warnings.h"

struct member {
	struct member_summary summary;
	bool is_kept;
	bool is_in_image; /* of a container, which decides whether it is seen */
	uint64_t offset, size; /* in its store */
	struct blob cached; /* its file in the cache, if it came from there */
	struct blob contents; /* borrowed from one of those */
};

/* A zeroed one is empty. */
struct unpacked {
	VECTOR(struct member) members; /* in the archive's order; also those not kept */
	VECTOR(struct blob) stores; /* the members that each call kept */
	struct blob index; /* of the cache */
	struct arena arena;
	const char *damage; /* why the archive could not be read to its end; or NULL */

	/* These let a later call go on where the last has paused. */
	struct blob archive;
	struct archive_reading reading;
	struct kernel_package package;
	uint64_t kept_bytes;
};

struct unpack_request {
	const char *name; /* for messages */
	const struct wants *wants;
	const char *key; /* a kernel package is read only until it has no more of this; or NULL */
	const struct inputs *inputs;
	struct warnings *warnings;
	bool is_layer; /* of a container's image */
};

/* Adds members from out->archive. Call unpacked_deinit() also on failure. */
must_check struct pp_error *unpack(const struct unpack_request *request, struct unpacked *out);

/* Adds those files of a kernel package with @key that lie near its end, and skips all between. */
must_check struct pp_error *unpack_from_end(const char *key, struct unpacked *out);

/* Whether a further call of unpack() may add more. */
static inline bool unpacked_is_partial(const struct unpacked *unpacked)
{
	return unpacked->reading.paused;
}

void unpacked_deinit(struct unpacked *unpacked);
