#include "formats/archive/checksum.h"

#include <xxhash.h>

#define STEP ((size_t)4 << 20)

struct pp_error *blob_checksum(const struct blob *contents, uint64_t *out)
{
	XXH3_state_t *state = XXH3_createState();

	if (!state)
		return error_no_memory();
	XXH3_64bits_reset(state);
	for (size_t at = 0; at < contents->bytes.size; at += STEP) {
		struct bytes part = { contents->bytes.data + at,
				      MIN(contents->bytes.size - at, STEP) };

		XXH3_64bits_update(state, part.data, part.size);
		blob_release(contents, part);
	}
	*out = XXH3_64bits_digest(state);
	XXH3_freeState(state);
	return NULL;
}
