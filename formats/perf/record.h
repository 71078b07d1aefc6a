/* One record's frame, and the bodies of the records that are not samples. */
#pragma once

#include "formats/base/build_id.h"
#include "formats/base/cursor.h"
#include "formats/perf/abi.h"

#define RECORD_HEADER_SIZE 8
/* How much of a stream is read at a time: several of the largest record, and within a core's cache.
 */
#define STREAM_PIECE_SIZE ((size_t)256 << 10)

struct record {
	uint32_t type;
	uint16_t misc;
	bool big_endian;
	struct bytes body; /* what follows the header */
};

/* The record at the start of @stream. False if its size is impossible or runs past the end. */
static inline bool record_frame(struct bytes stream, bool big_endian, struct record *out)
{
	size_t size;

	if (stream.size < RECORD_HEADER_SIZE)
		return false;
	size = load_u16(stream.data + 6, big_endian);
	out->type = load_u32(stream.data, big_endian);
	out->misc = load_u16(stream.data + 4, big_endian);
	out->big_endian = big_endian;
	out->body = (struct bytes){ stream.data + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE };
	return size >= RECORD_HEADER_SIZE && size <= stream.size;
}

static inline struct bytes stream_piece(struct bytes stream)
{
	return (struct bytes){ stream.data, MIN(stream.size, STREAM_PIECE_SIZE) };
}

/* Frames the record at the start of @stream, and steps over it. */
static inline bool record_next(struct bytes *stream, bool big_endian, struct record *out)
{
	if (!record_frame(*stream, big_endian, out))
		return false;
	stream->data += RECORD_HEADER_SIZE + out->body.size;
	stream->size -= RECORD_HEADER_SIZE + out->body.size;
	return true;
}

static inline struct cursor record_cursor(const struct record *record)
{
	return cursor_over(record->body, record->big_endian);
}

static inline enum cpu_mode record_mode(const struct record *record)
{
	return record->misc & MISC_MODE_MASK;
}

static inline bool mode_is_guest(enum cpu_mode mode)
{
	return mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
}

/* As in `perf report --stats`; NULL if unknown. */
const char *record_type_name(uint32_t type);

/* Each decoder returns false for a body that is too short. Strings point into the record. */

#define MAP_IS_SHARED 1 /* in its flags */

struct mmap_body {
	int32_t pid, tid;
	uint64_t start, length, pgoff;
	uint32_t major, minor, prot, flags;
	uint64_t inode, generation;
	struct build_id build_id;
	const char *path;
	bool is_executable;
};

struct comm_body {
	int32_t pid, tid;
	const char *comm;
};

/* FORK and EXIT */
struct task_body {
	int32_t pid, parent_pid, tid, parent_tid;
};

struct ksymbol_body {
	uint64_t start;
	uint32_t length;
	uint16_t type;
	bool is_removal;
	const char *name;
};

struct cgroup_body {
	uint64_t id;
	const char *path;
};

struct text_poke_body {
	uint64_t addr;
	struct bytes old_bytes, new_bytes;
};

struct build_id_body {
	enum cpu_mode mode;
	struct build_id build_id;
	const char *path;
};

struct deferred_chain_body {
	uint64_t cookie;
	struct bytes entries;
};

bool decode_mmap(const struct record *record, struct mmap_body *out);
bool decode_comm(const struct record *record, struct comm_body *out);
bool decode_task(const struct record *record, struct task_body *out);
bool decode_ksymbol(const struct record *record, struct ksymbol_body *out);
bool decode_cgroup(const struct record *record, struct cgroup_body *out);
bool decode_text_poke(const struct record *record, struct text_poke_body *out);
bool decode_build_id(const struct record *record, struct build_id_body *out);
bool decode_deferred_chain(const struct record *record, struct deferred_chain_body *out);

/* What a LOST or LOST_SAMPLES record counts. */
uint64_t decode_lost(const struct record *record);

/* A LOST record that was made from another format goes on with the times of its gap. */
#define LOST_FROM_AT 16
#define LOST_UNTIL_AT 24
