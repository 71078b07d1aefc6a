/* The sort keys that only report has, most of which depend on its options. */
#pragma once

#include <regex.h>

#include "analyzer/profile/sort_keys.h"
#include "formats/perf/topology.h"

#define REPORT_KEY_NAMES "parent,time,socket,symbol_size,dso_size"
#define DEFAULT_PARENT_PATTERN "^sys_|^do_page_fault"

struct capture;

struct report_key_options {
	const char *parent_pattern; /* NULL for the default */
	const char *time_quantum; /* as in 100ms; NULL for that */
	bool in_nanoseconds;
	bool takes_outermost_parent;
	unsigned int max_stack; /* 0 for no limit */
};

/* Zeroed, with the first two set. It must stay in place while its keys are in use. */
struct report_keys {
	const struct capture *capture;
	struct report_key_options options;
	struct sort_key parent, time, socket;
	regex_t pattern;
	uintptr_t *verdicts; /* a cache: functions, each plus 1 if it fits the pattern */
	uint64_t quantum_ns;
	struct topology topology;
};

/* Sets @out to NULL if @name is none of these. Errors are PP_EUSAGE. */
must_check struct pp_error *report_key_make(struct report_keys *keys, const char *name,
					    const struct sort_key **out);
void report_keys_deinit(struct report_keys *keys);

/* Whether a value of the parent key says that no function of the stack fits. */
static inline bool parent_is_other(struct key_value value)
{
	return value.number;
}
