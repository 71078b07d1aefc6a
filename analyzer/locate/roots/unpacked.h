/* What was taken out of one archive. It lies in a file with no name, or in the user's cache. */
#pragma once

#include "analyzer/inputs.h"
#include "analyzer/locate/roots/wants.h"
#include "formats/base/warnings.h"

struct member {
	struct member_summary summary;
	bool is_kept;
	bool is_in_image; /* of a container, which decides whether it is seen */
	uint64_t offset, size; /* in ->store */
	struct blob cached; /* its file in the cache, if it came from there */
	struct blob contents; /* borrowed from one of those */
};

/* A zeroed one is empty. */
struct unpacked {
	VECTOR(struct member) members; /* in the archive's order; also those not kept */
	struct blob store; /* the kept members, or the cache's index */
	struct arena arena;
	const char *damage; /* why the archive could not be read to its end; or NULL */
};

struct unpack_request {
	const char *name; /* for messages */
	const struct blob *archive;
	const struct wants *wants;
	const struct inputs *inputs;
	struct warnings *warnings;
	bool is_layer; /* of a container's image */
};

/* Call unpacked_deinit() also on failure. */
must_check struct pp_error *unpack(const struct unpack_request *request, struct unpacked *out);
void unpacked_deinit(struct unpacked *unpacked);
