/* What --sort, --fields and --parent make of a report's columns and order. */
#pragma once

#include "analyzer/intervals/interval_keys.h"
#include "analyzer/memory/memory_keys.h"
#include "analyzer/report/report.h"
#include "analyzer/report/report_keys.h"

/* As the user wrote them. A list that starts with + adds to the default. */
struct column_choice {
	string_vector keys, fields;
	bool adds_parent;
	const char *const *default_keys; /* ends with NULL; NULL for those that suit the capture */
};

/* What the keys that are made at run time are made from, and in. */
struct key_source {
	struct analysis *analysis;
	struct event_subset events;
	struct arena *arena;
	struct interval_namer *namer; /* NULL unless the events are intervals */
	struct report_keys *own;
	struct data_namer *data;
};

/* Sets the keys, fields and order of @report, whose other members are set. */
must_check struct pp_error *choose_columns(const struct column_choice *choice,
					   const struct key_source *source,
					   struct report_options *report);
