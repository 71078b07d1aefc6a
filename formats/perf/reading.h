/* The steps of capture_open(), for the files that carry them out. */
#pragma once

#include "formats/io/spool.h"
#include "formats/perf/capture.h"

/* A capture this small stays mapped, since faulting it in again costs more than it saves. */
#define KEPT_RESIDENT ((size_t)16 << 20)

struct file_range {
	uint64_t offset, size;
};

/* Reads the events and features of @file, and says where its records are. */
must_check struct pp_error *header_read(struct capture *capture, const struct blob *file,
					struct warnings *warnings, struct file_range *records);

/* A part of @file that lasts as long as the capture. Its data is NULL if there is no such part. */
must_check struct pp_error *capture_keep_range(struct capture *capture, const struct blob *file,
					       struct file_range range, struct bytes *out);

/* Takes in a record that carries what a file has in its header. @payload follows it. */
must_check struct pp_error *header_read_record(struct capture *capture, const struct record *record,
					       struct bytes payload, struct warnings *warnings);

/*
 * Before pipes had a feature record, some recorders gave each feature a record type, which later
 * came to mean something else. They start with the host name, before any event.
 */
bool header_is_early_feature(const struct capture *capture, const struct record *record);
must_check struct pp_error *header_read_early_feature(struct capture *capture,
						      const struct record *record,
						      struct warnings *warnings);

/* Indexes the @records of one file, and then whatever its compressed records hold. */
must_check struct pp_error *index_records(struct capture *capture, const struct blob *source,
					  struct file_range records,
					  const struct capture_options *options);

/* The same for records that were made while reading. The capture takes them over. */
must_check struct pp_error *index_spool(struct capture *capture, struct spool *records,
					const struct capture_options *options);

/* Settles the order, once every file is indexed. */
void index_finish(struct capture *capture);

/* Reads the tracing data, and names each tracepoint event that has no name yet. */
must_check struct pp_error *capture_read_tracepoints(struct capture *capture,
						     struct warnings *warnings);

static inline uint64_t deferred_chain_key(int32_t tid, uint64_t cookie)
{
	return hash_u64(cookie) + (uint32_t)tid;
}

/* Whether a record of a type that we do not know is followed by one that we do, or by the end. */
bool unknown_record_is_credible(const struct capture *capture, struct bytes stream);

/* After damage at the start of @stream: how far on sound records begin, or its size. */
size_t find_sound_records(const struct capture *capture, struct bytes stream);

static inline bool is_vendor_record(uint32_t type)
{
	return type >= RECORD_SIMPLEPERF_FIRST && type <= RECORD_SIMPLEPERF_LAST;
}
