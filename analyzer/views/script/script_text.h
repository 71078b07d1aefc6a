/* Samples and other records as the lines of `perf script`. These are a walk's callbacks. */
#pragma once

#include "analyzer/views/script/sampled_code.h"
#include "analyzer/views/script/sampled_source.h"
#include "analyzer/views/script/script_fields.h"
#include "analyzer/walk/walk.h"
#include "formats/io/output.h"

struct event_format {
	bool shows_chain;
	struct bytes name; /* padded, with its colon */
	struct field_choice fields;
};

enum time_origin {
	SINCE_BOOT,
	SINCE_FIRST_LINE,
	SINCE_LAST_LINE,
};

/* What the earlier lines leave to the later ones. A walk that uses it has one thread. */
struct script_history {
	uint64_t origin; /* of the next time; 0 until a line had one */
	size_t untimed_records; /* how many have had their turn */
	bool is_switched_on, is_switched_off;
};

/* Shared by the workers, and read-only during the walk. */
struct script_format {
	struct analysis *analysis;
	struct output *output;
	struct event_format *events; /* by event->index */
	bool in_nanoseconds;
	bool shows_inlines;
	bool shows_source_paths;
	size_t max_stack;
	size_t max_blocks; /* 0 for no limit */
	unsigned int all_fields; /* the flags of what any event shows */
	uint64_t shown_records; /* a bit for each type of the kernel's */
	bool shows_rounds;
	enum time_origin time_origin;
	const struct perf_event *switch_on, *switch_off; /* either may be NULL */
	bool shows_on_off;
	const struct arch *arch; /* set if registers are shown and it is known */
	struct script_history *history;
	struct sampled_code *code; /* NULL unless a field needs it */
	struct sampled_source *source; /* likewise */
};

static inline bool script_needs_history(const struct script_format *format)
{
	return format->time_origin || format->switch_on || format->switch_off ||
	       format->shows_rounds || format->source;
}

/* The start of a line, as far as it stays the same from one sample of a task to the next. */
struct line_start {
	const struct task *task;
	const struct event_format *format;
	uint32_t cpu;
	uint64_t second;
	struct buffer text;
};

/* The period and the name of the event, which follow that. */
struct event_words {
	const struct event_format *format;
	uint64_t period;
	struct buffer text;
};

struct script_worker {
	struct arena arena; /* texts of frames, which the other workers use too */
	struct buffer scratch;
	struct code_reader code;
	struct line_start starts[1024];
	struct event_words last_event;
};

/* What a field's printer is given. */
struct script_line {
	const struct sample *sample;
	const struct rare_sample_fields *rare;
	unsigned int fields; /* the flags of all that are shown */
	const struct script_format *format;
	struct script_worker *worker;
};

must_check struct pp_error *script_put_sample(void *context, void *worker,
					      const struct sample *sample, struct buffer *out);
must_check struct pp_error *script_put_record(void *context, void *worker,
					      const struct other_record *other, struct buffer *out);
/* As script_put_sample(), for a format that needs the history. */
must_check struct pp_error *script_put_sample_in_turn(void *context, void *worker,
						      const struct sample *sample,
						      struct buffer *out);
must_check struct pp_error *script_finish_worker(void *context, void *worker);

/* What every line starts with: the task, CPU and time. */
void script_put_start(struct buffer *out, const struct script_format *format,
		      struct script_worker *worker, const struct event_format *event,
		      const struct task *task, const struct perf_sample *raw);
/* What follows that in a sample's line: the period and the event's name. */
void script_put_event(struct buffer *out, struct script_worker *worker,
		      const struct event_format *event, uint64_t period);

/* The lines of @sample's stack, or with no chain its one frame. */
field_printer script_put_frames;

/* "name+0x1c", as far as @fields ask for it. */
void script_put_symbol(struct buffer *out, const char *name, const struct place *place,
		       unsigned int fields);
/* "(name)", or with an @offset "(name+0x1c)". */
void script_put_object(struct buffer *out, const struct place *place, const uint64_t *offset);
/* The same, with the offset if @fields ask for it. */
void script_put_object_of(struct buffer *out, const struct frame *frame, unsigned int fields);

/* Where the address lies in its file. False if that takes a file which was not given. */
bool place_file_offset(const struct place *place, uint64_t *out);
bool frame_file_offset(const struct frame *frame, uint64_t *out);

field_printer script_put_branches;

/* "4K", or "N/A" for 0, after a space. */
void script_put_page_size(struct buffer *out, uint64_t size);

/* script_history.c */

/* Whether @event's sample lies between --switch-on and --switch-off. Call it once for each. */
bool script_is_switched_on(const struct script_format *format, const struct perf_event *event);
/* @time from the format's origin. Call it once for each line. */
int64_t script_relative_time(const struct script_format *format, uint64_t time);
void script_put_relative_time(struct buffer *out, const struct script_format *format,
			      uint64_t time);
/* The date and time in UTC. False, with nothing put, for a made-up @time. */
bool script_put_time_of_day(struct buffer *out, const struct script_format *format, uint64_t time);
/* The next record with no time that lies before @position, or NULL. */
const struct record *script_next_untimed(const struct script_format *format, uint64_t position);
void script_put_rounds(struct buffer *out, const struct script_format *format, uint64_t position);

/* script_records.c: what follows the name of one of the kernel's records, without the newline. */
must_check struct pp_error *script_put_record_body(struct buffer *out, struct analysis *analysis,
						   const struct other_record *other);

/* script_registers.c */

struct named_register {
	char name[16];
	uint64_t value;
};

/* Fills @out with those in @mask, and returns how many there are. @arch may be NULL. */
size_t name_registers(const struct arch *arch, const struct sampled_registers *registers,
		      uint64_t mask, bool big_endian, struct named_register out[64]);
field_printer script_put_intr_registers, script_put_user_registers;
void script_json_registers(struct json *json, const struct script_line *line);

/* script_code.c */
field_printer script_put_insn, script_put_path, script_put_source;
must_check struct pp_error *script_json_code(struct json *json, const struct script_line *line);
