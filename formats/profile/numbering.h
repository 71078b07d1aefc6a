/* Numbers keys, or strings, from 0 in the order in which they are first met. Zeroed means empty. */
#pragma once

#include "formats/base/text.h"

struct numbering {
	struct hash_table by_key;
	VECTOR(uint64_t) keys; /* by number */
};

must_check struct pp_error *numbering_add(struct numbering *numbering, uint64_t key, uint32_t *out);
void numbering_deinit(struct numbering *numbering);

struct string_numbering {
	struct string_pool pool;
	struct numbering pointers;
	string_vector texts; /* by number; as buffer_put_safe() spells them */
};

/* NULL counts as "". */
must_check struct pp_error *string_numbering_add(struct string_numbering *numbering,
						 const char *text, uint32_t *out);
void string_numbering_deinit(struct string_numbering *numbering);
