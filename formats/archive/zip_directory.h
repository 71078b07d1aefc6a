/*
 * Where the members of a zip lie in it, which libarchive does not tell. A loader maps a library
 * straight from the archive, so only members that are stored uncompressed are listed.
 */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/vector.h"

struct stored_member {
	uint64_t offset; /* of its contents in the zip */
	struct bytes name, contents;
	uint32_t crc;
};

typedef VECTOR(struct stored_member) stored_members;

/* By offset. PP_ECORRUPT if @zip has no directory. Entries after any damage are left out. */
must_check struct pp_error *zip_list_stored(struct bytes zip, stored_members *out);

bool stored_member_is_whole(const struct stored_member *member);
