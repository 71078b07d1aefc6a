/*
 * --cache: a directory for each archive, named by a hash of its contents. It holds an index of
 * all the members, and those that some run has needed, named by their numbers.
 */
#pragma once

#include "analyzer/locate/roots/unpacked.h"

struct unpack_cache {
	int fd; /* of the archive's directory, or -1 */
};

must_check struct pp_error *unpack_cache_open(struct unpack_cache *cache, const char *cache_dir,
					      const struct blob *archive);
void unpack_cache_close(struct unpack_cache *cache);

/* False, with @out half filled, unless the cache has every wanted member, undamaged. */
bool unpack_cache_load(const struct unpack_cache *cache, const struct wants *wants,
		       struct unpacked *out);

must_check struct pp_error *unpack_cache_store(const struct unpack_cache *cache,
					       const struct unpacked *unpacked);
