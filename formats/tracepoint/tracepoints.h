/* The tracepoint formats that a capture carries: its "tracing data". Read-only once read. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/cursor.h"
#include "formats/base/vector.h"
#include "formats/tracepoint/trace_format.h"

struct tracepoint {
	uint64_t id; /* the config of its event */
	const char *name; /* system:name */
	struct bytes text; /* as tracefs shows it */
	struct trace_format format;
};

/* A zeroed set is empty. */
struct tracepoints {
	VECTOR(struct tracepoint) all; /* by id */
	bool big_endian;
	uint8_t long_size; /* the kernel's */
	struct bytes kernel_strings; /* lines of ADDRESS : "TEXT" */
	struct arena arena;
};

/* @data must outlive @out. PP_ECORRUPT leaves in @out the formats that came before the damage. */
must_check struct pp_error *tracepoints_read(struct bytes data, struct tracepoints *out);

/*
 * To fill a set by hand: set its byte order and long size, add each format, and finish it. @text
 * must outlive the set. One that has no name and id is passed over.
 */
must_check struct pp_error *tracepoints_add(struct tracepoints *tracepoints, const char *system,
					    struct bytes text);
void tracepoints_finish(struct tracepoints *tracepoints);
void tracepoints_deinit(struct tracepoints *tracepoints);

/* NULL if there is none. */
const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints, uint64_t id);
