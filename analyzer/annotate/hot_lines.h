/* A listing's samples summed by source line. */
#pragma once

#include "analyzer/annotate/listing.h"

struct hot_line {
	const struct source_frame *frame; /* the innermost */
	struct weight *counts; /* for each event */
	double percent; /* of the function, for the event in which it is hottest */
};

struct hot_lines {
	VECTOR(struct hot_line) lines; /* hottest first */
	struct arena arena;
};

/* @hot is zeroed, and needs hot_lines_deinit() also on failure. */
must_check struct pp_error *hot_lines_init(struct hot_lines *hot, const struct listing *listing);
void hot_lines_deinit(struct hot_lines *hot);
