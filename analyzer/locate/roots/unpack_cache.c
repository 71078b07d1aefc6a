#include "analyzer/locate/roots/unpack_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/archive/checksum.h"
#include "formats/base/cursor.h"

/* Raised whenever the index, or the way in which members are summarized, changes. */
#define CACHE_VERSION 3
#define STEP ((size_t)4 << 20)
#define CHECKSUM_SIZE 8

struct entry_name {
	char text[64];
};

struct pp_error *unpack_cache_open(struct unpack_cache *cache, const char *cache_dir,
				   const struct blob *archive)
{
	auto_close int top = -1;
	struct entry_name name;
	uint64_t checksum;

	TRY(blob_checksum(archive, &checksum));
	/* An archive may hold a private capture, so each user has entries of their own. */
	snprintf(name.text, sizeof(name.text), "v%d-%016" PRIx64 "-%zu-%u", CACHE_VERSION, checksum,
		 archive->bytes.size, (unsigned int)geteuid());
	if (!mkdir(cache_dir, 0777) || errno == EEXIST)
		top = open(cache_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (top >= 0 && (!mkdirat(top, name.text, 0700) || errno == EEXIST))
		cache->fd = openat(top, name.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
	return cache->fd < 0 ? error_from_errno(errno, "--cache: %s", cache_dir) : NULL;
}

void unpack_cache_close(struct unpack_cache *cache)
{
	close_indirect(&cache->fd);
}

static struct entry_name name_of_member(size_t index)
{
	struct entry_name name;

	snprintf(name.text, sizeof(name.text), "%zu", index);
	return name;
}

/* Each file ends with its checksum, so one that a killed run left half written is never used. */
static bool load_file(const struct unpack_cache *cache, const char *name, struct blob *whole,
		      struct blob *contents)
{
	auto_close int fd = openat(cache->fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	uint64_t checksum;

	if (fd < 0 || !succeeded(blob_map_fd(fd, name, whole)) || whole->bytes.size < CHECKSUM_SIZE)
		return false;
	*contents = blob_borrow(
		whole, (struct bytes){ whole->bytes.data, whole->bytes.size - CHECKSUM_SIZE });
	return succeeded(blob_checksum(contents, &checksum)) &&
	       checksum == load_u64(whole->bytes.data + contents->bytes.size, false);
}

static struct member_summary read_summary(struct cursor *cursor)
{
	struct member_summary summary = { .path = cursor_string(cursor) };

	summary.link = cursor_string(cursor);
	summary.link = summary.link[0] ? summary.link : NULL;
	summary.kind = cursor_u8(cursor);
	summary.is_bundled = cursor_u8(cursor);
	summary.is_hard_link = cursor_u8(cursor);
	summary.may_be_unlisted = cursor_u8(cursor);
	summary.build_id = build_id_from(cursor_bytes(cursor, cursor_u8(cursor)));
	return summary;
}

static void put_summary(struct buffer *out, const struct member_summary *summary)
{
	const char *link = summary->link ?: "";

	buffer_put(out, summary->path, strlen(summary->path) + 1);
	buffer_put(out, link, strlen(link) + 1);
	buffer_putc(out, (char)summary->kind);
	buffer_putc(out, (char)summary->is_bundled);
	buffer_putc(out, (char)summary->is_hard_link);
	buffer_putc(out, (char)summary->may_be_unlisted);
	buffer_putc(out, (char)summary->build_id.size);
	buffer_put(out, summary->build_id.bytes, summary->build_id.size);
}

bool unpack_cache_load(const struct unpack_cache *cache, const struct wants *wants,
		       struct unpacked *out)
{
	struct cursor cursor;
	struct blob index;

	if (!load_file(cache, "index", &out->index, &index))
		return false;
	for (cursor = cursor_over(index.bytes, false); cursor.left;) {
		struct member *member;

		if (!succeeded(
			    vector_push(&out->members, (struct member){ read_summary(&cursor) })))
			return false;
		member = vector_last(&out->members);
		member->is_kept = !member->summary.link && wants_member(wants, &member->summary);
		if (member->is_kept &&
		    !load_file(cache, name_of_member(out->members.count - 1).text, &member->cached,
			       &member->contents))
			return false;
	}
	return !cursor.overrun;
}

/* The old file is unlinked, not overwritten, since another run may have it mapped. */
static struct pp_error *store_file(const struct unpack_cache *cache, const char *name,
				   const struct blob *contents)
{
	uint8_t trailer[CHECKSUM_SIZE];
	auto_close int fd = -1;
	uint64_t checksum;
	int number = 0;

	TRY(blob_checksum(contents, &checksum));
	store_uint(trailer, sizeof(trailer), false, checksum);
	unlinkat(cache->fd, name, 0);
	fd = openat(cache->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno == EEXIST ? NULL : error_from_errno(errno, "cannot create a file");
	for (size_t at = 0; at < contents->bytes.size && !number; at += STEP) {
		struct bytes part = { contents->bytes.data + at,
				      MIN(contents->bytes.size - at, STEP) };

		number = write_fully(fd, part.data, part.size);
		blob_release(contents, part);
	}
	number = number ?: write_fully(fd, trailer, sizeof(trailer));
	if (!number)
		return NULL;
	unlinkat(cache->fd, name, 0);
	return error_from_errno(number, "cannot write a file");
}

struct pp_error *unpack_cache_store(const struct unpack_cache *cache,
				    const struct unpacked *unpacked)
{
	auto_buffer struct buffer index = { 0 };

	for (size_t i = 0; i < unpacked->members.count; i++) {
		const struct member *member = &unpacked->members.items[i];

		put_summary(&index, &member->summary);
		if (member->is_kept)
			TRY(store_file(cache, name_of_member(i).text, &member->contents));
	}
	TRY(buffer_check(&index));
	return store_file(cache, "index", &(struct blob){ .bytes = buffer_bytes(&index) });
}
