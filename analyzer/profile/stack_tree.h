/* Sums a profile's rows into a call tree. */
#pragma once

#include "analyzer/profile/profile.h"
#include "formats/profile/call_tree.h"

/* The frame that every stack starts with. The last two need a profile that is by thread. */
enum stack_root {
	ROOT_NONE,
	ROOT_COMM,
	ROOT_PID, /* "comm-PID" */
	ROOT_TID, /* "comm-PID/TID" */
};

enum stack_naming {
	NAMING_BARE, /* functions of one name are one, whatever their image */
	NAMING_WITH_IMAGE,
	NAMING_PORTABLE, /* to match another capture's: see frame_put_portable_name() */
	NAMING_PORTABLE_BARE,
};

enum stack_measure {
	MEASURE_NOTHING,
	MEASURE_SAMPLES,
	MEASURE_PERIOD,
};

/* Inlined functions are frames too, if the profile's sources were found with them. */
struct stack_tree_options {
	const struct perf_event *event;
	enum stack_root root;
	enum stack_naming naming;
	bool is_inverted; /* the sampled function first, and the task last */
	bool hides_inlines; /* even if their sources were found */
	enum stack_measure measures[CALL_WEIGHTS]; /* what is added to each weight */
	bool (*leaves_out)(const void *context, const struct profile_row *row); /* optional */
	const void *context;
};

/* The caller finishes @tree, perhaps after adding another profile. */
must_check struct pp_error *stack_tree_add(struct call_tree *tree, const struct profile *profile,
					   const struct stack_tree_options *options);

/* False if counting @event's samples gives the same shares as summing their periods. */
bool profile_periods_differ(const struct profile *profile, const struct perf_event *event);

/* The first event that has samples, after @previous if that is not NULL; or NULL. */
const struct perf_event *profile_next_event(const struct profile *profile,
					    const struct perf_event *previous);
