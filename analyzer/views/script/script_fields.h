/* Which fields script prints for each event: perf's defaults, as -F changes them. */
#pragma once

#include "formats/base/text.h"
#include "formats/perf/events.h"

enum script_field {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_MISC = 1 << 4,
	FIELD_TIME = 1 << 5,
	FIELD_PERIOD = 1 << 6,
	FIELD_EVENT = 1 << 7,
	FIELD_TRACE = 1 << 8,
	FIELD_ADDR = 1 << 9,
	FIELD_DATA_SRC = 1 << 10,
	FIELD_WEIGHT = 1 << 11,
	FIELD_INS_LAT = 1 << 12,
	FIELD_IP = 1 << 13,
	FIELD_SYM = 1 << 14,
	FIELD_SYMOFF = 1 << 15,
	FIELD_DSO = 1 << 16,
	FIELD_SRCLINE = 1 << 17,
	FIELD_BRSTACK = 1 << 18,
	FIELD_BRSTACKSYM = 1 << 19,
	FIELD_BRSTACKOFF = 1 << 20,
	FIELD_PHYS_ADDR = 1 << 21,
	FIELD_DATA_PAGE_SIZE = 1 << 22,
	FIELD_CODE_PAGE_SIZE = 1 << 23,
	FIELD_REWIND = 1 << 24,
};

/* @lists are the values of each -F. Errors are PP_EUSAGE. */
must_check struct pp_error *script_fields_for(const struct perf_event *event,
					      const string_vector *lists, bool shows_chain,
					      unsigned int *out);

/* Refuses a field that was asked for by name and that no event recorded. */
must_check struct pp_error *script_fields_check(const struct event_list *events,
						const string_vector *lists);
