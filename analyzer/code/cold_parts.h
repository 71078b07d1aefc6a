/* Which function each f.cold or f.cold.N of an image was split from. */
#pragma once

#include "analyzer/image/image.h"

struct cold_part {
	uint64_t owner_addr, addr;
	const struct symbol *owner, *symbol;
};

typedef VECTOR(struct cold_part) cold_part_vector;

/* A part whose owner cannot be told from others of its name is left out. */
struct cold_parts {
	cold_part_vector by_owner, by_addr;
};

must_check struct pp_error *image_cold_parts(struct image *image, const struct cold_parts **out);

/* The function that @symbol was split from; @symbol itself if it is no cold part. */
const struct symbol *cold_parts_owner(const struct cold_parts *parts, const struct symbol *symbol);

/* The parts of the function at @owner_addr, in address order. */
const struct cold_part *cold_parts_of(const struct cold_parts *parts, uint64_t owner_addr,
				      size_t *count);
