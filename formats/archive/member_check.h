/* The checksums of single members that libarchive does not verify: cpio's, and a .deb's. */
#pragma once

#include <nettle/md5.h>

#include "formats/base/hash_table.h"
#include "formats/io/blob.h"

/* The md5sums file of a .deb. A zeroed one is empty. */
struct md5sums {
	struct buffer text;
	struct hash_table lines; /* by path */
};

must_check struct pp_error *md5sums_parse(struct md5sums *sums, struct bytes text);
/* The 32 digits that are listed for @path, or NULL. */
const char *md5sums_find(const struct md5sums *sums, const char *path);
/* The path in one of ->lines. */
const char *md5sums_path(const char *line);
void md5sums_deinit(struct md5sums *sums);

/* Zeroed, with the wanted values set where there are any. */
struct member_check {
	uint32_t wanted_sum;
	const char *wanted_md5;
	bool has_started;
	uint32_t sum;
	struct md5_ctx md5;
};

/* Only members that are used are checked, so the work starts here, with the bytes read so far. */
void member_check_start(struct member_check *check, struct bytes head);
void member_check_add(struct member_check *check, struct bytes part);
/* At the member's end. True too if the check was not started. */
bool member_check_finish(struct member_check *check);
