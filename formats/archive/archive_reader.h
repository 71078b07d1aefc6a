/*
 * Reads a tar, cpio, ar, zip, .deb or .rpm once from start to end. Nothing is written by a
 * member's name, and no other program is run.
 */
#pragma once

#include <limits.h>

#include "formats/base/progress.h"
#include "formats/io/spool.h"

#define ARCHIVE_MOST_MEMBERS 2000000
#define ARCHIVE_DEEPEST_NESTING 4
/* More than a zstd block, of which no part can be expanded without the whole. */
#define ARCHIVE_HEAD_SIZE ((size_t)132 << 10)

struct archive_stream;
struct md5sums;

/* A regular file or a link. Valid during the visit. */
struct archive_member {
	const char *path; /* relative, with no . or .. in it */
	const char *link; /* where it points, or NULL; a hard link is given as an absolute one */
	struct bytes head; /* the first ARCHIVE_HEAD_SIZE bytes */
	struct archive_stream *stream;
	bool is_hard_link;
	bool has_digest; /* a .deb lists its MD5 sum, so it is good once it has been copied */
	const struct md5sums *listing; /* of the payload of a .deb that is in no other archive */
};

typedef struct pp_error *archive_visitor(void *context, const struct archive_member *member);

struct archive_reading {
	unsigned int threads; /* 0: one for each CPU */
	const char *temp_dir;
	struct progress progress;
	const char *activity; /* for @progress */
	/* Optional. Asked, with the visitor's context, before each member that has a listing. */
	bool (*wants_pause)(void *context);
	struct archive_stream *paused; /* what archive_walk() goes on with; or NULL */

	/* Counted over the nested archives too. */
	uint64_t members, name_bytes, expanded_bytes, cpio_links;
	uint64_t layer_allowance; /* what their decompressors may still produce */
};

/*
 * A checksum comes after the bytes that it covers, so nothing may be used before this returns.
 * After PP_ECORRUPT the members before the damage are good. After PP_EMISMATCH none is.
 * After a pause, the same call goes on. Members with a digest of their own are good in any case.
 */
must_check struct pp_error *archive_walk(const struct blob *archive,
					 struct archive_reading *reading, archive_visitor *visit,
					 void *context);

/* Gives up a walk that is paused. */
void archive_reading_deinit(struct archive_reading *reading);

/* A visitor may do one of these with its member, once. */
must_check struct pp_error *archive_member_copy(const struct archive_member *member,
						struct spool *sink);
must_check struct pp_error *archive_member_walk(const struct archive_member *member,
						archive_visitor *visit, void *context);

/* A slash, and then @path as a member has it. False if it is empty or too long. */
bool archive_clean_path(const char *path, char out[PATH_MAX]);
