/* What identifies one build of a file. */
#pragma once

#include "formats/base/bytes.h"

/* perf keeps no more than this, so longer ids are compared by their start. */
#define BUILD_ID_MAX 20

struct build_id {
	uint8_t size; /* 0: there is none */
	uint8_t bytes[BUILD_ID_MAX]; /* zero after @size */
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

/* An id of all zeros counts as none. */
struct build_id build_id_from(struct bytes bytes);

/* Old recorders pad a short id with zeros and store no size, so sizes are not compared. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, BUILD_ID_MAX) == 0;
}

/* For use within one expression: printf("%s", build_id_text(id).hex). */
struct build_id_text build_id_text(const struct build_id *id);
