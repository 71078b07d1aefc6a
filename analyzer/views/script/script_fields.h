/* The fields of script's lines: what each is, and which of them an event gets. */
#pragma once

#include "formats/base/json.h"
#include "formats/base/text.h"
#include "formats/perf/events.h"

#define MOST_SCRIPT_FIELDS 64

/* Only a field that other code has to ask about needs one of these. */
enum field_flag {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_MISC = 1 << 4,
	FIELD_TIME = 1 << 5,
	FIELD_PERIOD = 1 << 6,
	FIELD_EVENT = 1 << 7,
	FIELD_IP = 1 << 8,
	FIELD_SYM = 1 << 9,
	FIELD_SYMOFF = 1 << 10,
	FIELD_DSO = 1 << 11,
	FIELD_SRCLINE = 1 << 12,
	FIELD_BRSTACK = 1 << 13,
	FIELD_BRSTACKSYM = 1 << 14,
	FIELD_BRSTACKOFF = 1 << 15,
	FIELD_TOD = 1 << 16,
	FIELD_DSOFF = 1 << 17,
	FIELD_INSN = 1 << 18,
	FIELD_INSNLEN = 1 << 19,
	FIELD_DISASM = 1 << 20,
	FIELD_BRSTACKINSN = 1 << 21,
	FIELD_BRSTACKINSNLEN = 1 << 22,
	FIELD_BRSTACKDISASM = 1 << 23,
	FIELD_SRCCODE = 1 << 24,
	FIELD_IREGS = 1 << 25,
	FIELD_UREGS = 1 << 26,
};

#define FIELDS_OF_INSN (FIELD_INSN | FIELD_INSNLEN | FIELD_DISASM)
#define FIELDS_OF_PATH (FIELD_BRSTACKINSN | FIELD_BRSTACKINSNLEN | FIELD_BRSTACKDISASM)

/* Where a field stands in the line. Within one place, the order is the table's. */
enum field_place {
	AFTER_EVENT,
	BEFORE_FRAMES,
	AT_FRAMES,
	AFTER_FRAMES,
};

enum field_trait {
	DEFAULT_ALWAYS = 1 << 0,
	DEFAULT_IF_COUNTER = 1 << 1, /* any event but a tracepoint */
	DEFAULT_IF_RAW = 1 << 2,
	DEFAULT_IF_CHAIN = 1 << 3,
	ONLY_IF_TRACEPOINT = 1 << 4,
	KEEPS_ITS_COLUMN = 1 << 5, /* once asked for, even in events that did not record it */
};

struct script_line;
typedef struct pp_error *field_printer(struct buffer *out, const struct script_line *line);

struct script_field {
	const char *name;
	unsigned int flag, traits;
	/* NULL if the start of the line or another field prints it. Neighbours may share one. */
	field_printer *put;
	enum field_place place;
	uint64_t needs; /* any of these sample fields */
	const char *record_option; /* of perf record, which gives them */
};

/* The table, in script_sample.c. It ends with a NULL name. */
extern const struct script_field script_fields[];

struct field_choice {
	bool is_empty;
	unsigned int flags;
	field_printer *printers[MOST_SCRIPT_FIELDS + 1]; /* in order, until NULL */
};

/* The name at @index, or NULL after the last. */
const char *script_field_name(size_t index);

/* perf's defaults, as the values of each -F in @lists change them. Errors are PP_EUSAGE. */
must_check struct pp_error *script_fields_for(const struct perf_event *event,
					      const string_vector *lists, bool shows_chain,
					      struct field_choice *out);

/* Refuses a field that was asked for by name and that no event recorded. */
must_check struct pp_error *script_fields_check(const struct event_list *events,
						const string_vector *lists);
