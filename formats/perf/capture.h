/*
 * A capture in any of its forms, read once to index it: its events and features, the records that
 * change address spaces, and a table of chunks through which any thread can read the samples.
 * Read-only once open.
 */
#pragma once

#include "formats/base/progress.h"
#include "formats/base/warnings.h"
#include "formats/perf/capture_files.h"
#include "formats/perf/features.h"
#include "formats/perf/perf_sample.h"
#include "formats/tracepoint/tracepoints.h"

/* A place in the one order of all records. */
struct moment {
	uint64_t clock; /* the time; or if the capture has none, the position */
	uint64_t position; /* through all the files; breaks ties */
};

static inline bool moment_before(struct moment a, struct moment b)
{
	return a.clock < b.clock || (a.clock == b.clock && a.position < b.position);
}

/* A run of whole records, all of them written by the kernel or skippable by their size. */
struct chunk {
	struct bytes records; /* of a large file, just the size until capture_hold() */
	struct blob source; /* borrowed, or the window of a chunk that is held */
	uint64_t position;
	uint64_t min_clock;
	uint64_t offset; /* in the file */
	bool leaves_memory; /* once it is released */
};

/* A record that changes an address space or a task. */
struct sideband {
	struct moment moment;
	struct record record; /* a copy */
};

/* A record that has no place in time: the recorder's own, or one of an unknown type. */
struct untimed_record {
	uint64_t position;
	struct record record;
};

struct capture_totals {
	uint64_t by_type[RECORD_TYPE_COUNT];
	uint64_t unknown_records;
	uint64_t lost_records, lost_samples;
	bool may_have_lost_more; /* than the kernel counted */
	uint64_t cut_map_lists; /* processes whose maps the recorder had no time to finish */
	uint64_t first_sample_time, last_sample_time;
	uint64_t whole_time; /* the recorder's rounds show that no earlier record comes later */
};

/* What is wrong with the capture's files. */
struct capture_damage {
	bool unfinished; /* the recorder was killed, so there are no features */
	bool cut; /* the end is missing */
	bool bad_compression;
	uint64_t missing_bytes; /* that the header promised */
	uint64_t partial_bytes; /* of a last record that is not whole */
	uint64_t skipped_bytes, skipped_places, first_skipped_offset;
	/* The times that the skipped records may have had; @skipped_until is 0 if it has no bound.
	 */
	uint64_t skipped_from, skipped_until;
	const char *account; /* all of this in the words of another format; or NULL */
};

/* A frame that a capture gives by name. A chain holds its index, plus FIRST_NAMED_FRAME. */
struct named_frame {
	const char *name, *module; /* "" unless the capture says */
	uint64_t addr; /* 0 if unknown */
	uint64_t offset;
	bool has_offset;
	uint32_t function; /* the index of the first frame with this name and module */
};

/* No architecture has code here. */
#define FIRST_NAMED_FRAME UINT64_C(0xfeed000000000000)

struct capture {
	const char *name; /* for messages */
	const struct capture_format *format;
	bool big_endian, is_pipe, has_early_features;
	uint64_t data_offset, data_size; /* from a file's header */
	struct capture_files files;
	VECTOR(struct blob) spools; /* expanded or converted records, and parts of a large file */
	struct event_list events;
	struct features features;
	struct tracepoints tracepoints;
	struct bytes kallsyms; /* the target's, if the file holds it */
	VECTOR(struct named_frame) named_frames;
	VECTOR(struct chunk) chunks; /* by position */
	uint64_t size; /* of all the chunks */
	VECTOR(struct sideband) sideband; /* by moment; but see capture_drop_anonymous_maps() */
	struct arena anonymous_maps; /* the copies of those records */
	VECTOR(struct record) vendor_records; /* simpleperf's own, in file order */
	VECTOR(struct untimed_record) untimed_records; /* by position; no compressed ones */
	struct hash_table deferred_chains;
	struct hash_table cgroups; /* struct cgroup_body, by id */
	struct capture_totals totals;
	struct capture_damage damage;
	struct arena arena;
};

struct capture_options {
	const char *temp_dir;
	unsigned int threads;
	struct progress progress;
	struct warnings *warnings;
	const struct capture_format *const *formats; /* ends with NULL; if NULL, perf.data alone */
};

/* A kind of capture. The reader of any but perf.data fills the capture through capture_writer.h. */
struct capture_format {
	bool (*recognizes)(struct bytes contents);
	/* @file is expanded by now, and lasts as long as the capture. */
	struct pp_error *(*read)(struct capture *capture, const struct blob *file,
				 const struct capture_options *options);
	/* How to record so that the kernel drops nothing, and so that there are samples. */
	const char *loss_remedy, *empty_remedy;
};

extern const struct capture_format perf_data_format;

/* Whether @contents start as a capture does. */
bool is_capture(struct bytes contents);

/* Takes @files over, also on failure. A cut or damaged capture opens, with a warning. */
must_check struct pp_error *capture_open(const char *name, struct capture_files *files,
					 const struct capture_options *options,
					 struct capture **out);
void capture_close(struct capture *capture);

/* Whether the samples of some event have one of @fields. */
bool capture_any_event_has(const struct capture *capture, uint64_t fields);

/* The format of @event's raw data; NULL if it has none. */
static inline const struct tracepoint *capture_tracepoint(const struct capture *capture,
							  const struct perf_event *event)
{
	return event->attr.type == EVENT_TRACEPOINT ?
		       tracepoints_find(&capture->tracepoints, event->attr.config) :
		       NULL;
}

static inline bool capture_names_frame(const struct capture *capture, uint64_t entry)
{
	return entry - FIRST_NAMED_FRAME < capture->named_frames.count;
}

/* Something that is missing from a recording: a name for programs, and two phrases for people. */
struct capture_gap {
	const char *id, *cause, *remedy;
};

#define MOST_CAPTURE_GAPS 2

/* What the way of recording has left out, such as all samples. Returns how many there are. */
size_t capture_find_gaps(const struct capture *capture, struct capture_gap out[MOST_CAPTURE_GAPS]);

/* The time of a record that the kernel wrote; 0 for the rest, which come first. */
uint64_t capture_find_time(const struct capture *capture, const struct record *record);

/* The same, but quick for a sample when all events keep its time in one place. */
static inline uint64_t capture_record_time(const struct capture *capture,
					   const struct record *record)
{
	int offset = capture->events.time_offset;

	if (likely(record->type == RECORD_SAMPLE && offset >= 0 &&
		   (size_t)offset + 8 <= record->body.size))
		return load_u64(record->body.data + offset, record->big_endian);
	return capture_find_time(capture, record);
}

/* All ones also marks a made-up record. */
static inline struct moment capture_moment(const struct capture *capture, uint64_t time,
					   uint64_t position)
{
	if (!capture->events.all_timed)
		return (struct moment){ position, position };
	return (struct moment){ time == UINT64_MAX ? 0 : time, position };
}

static inline uint64_t chunk_position_of(const struct chunk *chunk, const struct record *record)
{
	return chunk->position + (uint64_t)(record->body.data - chunk->records.data);
}

/* Once the sideband has been replayed: takes the maps of //anon out of it, if they take much room.
 */
void capture_drop_anonymous_maps(struct capture *capture);

/* Makes @held a copy of @chunk whose records can be read. */
must_check struct pp_error *capture_hold(const struct capture *capture, const struct chunk *chunk,
					 struct chunk *held);
/* Ends that, so that memory does not follow the file's size. A second call does nothing. */
void chunk_release(struct chunk *held);

#define auto_chunk cleanup(chunk_release)

typedef struct pp_error *record_visitor(void *context, const struct record *record,
					uint64_t position);

/* Visits, in the files' order, the kernel's records whose type has its bit in @types. */
must_check struct pp_error *capture_each_record(const struct capture *capture, uint64_t types,
						record_visitor *visit, void *context);

/* The user part of a call chain that the kernel deferred; empty if it never came. */
struct bytes capture_deferred_chain(const struct capture *capture, int32_t tid, uint64_t cookie);

/* The path of @sample's cgroup: "unknown" if no record gives it, and NULL if none was sampled. */
const char *capture_cgroup_of(const struct capture *capture, const struct perf_sample *sample);

/* An error of usage, unless some samples have a cgroup. @asker is the option that needs them. */
must_check struct pp_error *capture_require_cgroups(const struct capture *capture,
						    const char *asker);

/* The end of the message for a path that leads to no capture. */
#define NAME_THE_CAPTURE "name the capture with -i FILE"
