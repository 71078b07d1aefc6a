/* What printing a tracepoint needs to know of the target, beyond the capture's formats. */
#pragma once

#include "formats/base/bytes.h"

enum trace_name_kind {
	NAME_ENUMERATOR,
	NAME_TYPEDEF,
	NAME_STRUCT,
	NAME_UNION
};

struct trace_definition {
	int64_t value; /* of an enumerator */
	uint64_t size; /* of a type */
	bool is_integer, is_signed;
};

/* Any member may be NULL. What they return lasts as long as the printer. */
struct trace_target {
	/* The symbol around @runtime_addr, or NULL. Is called on any thread. */
	const char *(*symbol)(void *context, uint64_t runtime_addr, uint64_t time,
			      uint64_t *offset);
	/* The constant string at @runtime_addr, or NULL. Is called on any thread. */
	const char *(*string)(void *context, uint64_t runtime_addr, uint64_t time);
	/* A name that the format of @event uses. Is called on one thread at a time. */
	bool (*define)(void *context, const char *event, enum trace_name_kind kind,
		       const char *name, struct trace_definition *out);
	void *context;
};

/* One event's raw data. */
struct trace_record {
	struct bytes raw;
	uint64_t time;
	bool is_of_user; /* it was taken in user code, as a uprobe's is */
};
