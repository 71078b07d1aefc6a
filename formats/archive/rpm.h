/* An rpm: its headers are taken off, and its payload is held against the digests in them. */
#pragma once

#include <nettle/md5.h>
#include <nettle/sha2.h>

#include "formats/base/buffer.h"

#define RPM_MAGIC "\xed\xab\xee\xdb"

/* A zeroed one is at the start of a package. */
struct rpm {
	enum {
		RPM_LEAD,
		RPM_SIGNATURE,
		RPM_HEADER,
		RPM_PAYLOAD
	} part;
	struct buffer pending; /* what has come of a part before the payload */
	bool has_md5, has_sha256;
	uint8_t wanted_md5[MD5_DIGEST_SIZE]; /* of the header and the payload */
	char wanted_sha256[2 * SHA256_DIGEST_SIZE]; /* of the payload, in hexadecimal */
	struct md5_ctx md5;
	struct sha256_ctx sha256;
};

/* Gives the payload, by the rules of decompressor_read(). */
must_check struct pp_error *rpm_read(struct rpm *rpm, struct bytes *input, uint8_t *into,
				     size_t size, size_t *got);
void rpm_deinit(struct rpm *rpm);
