/* Samples and other records as the lines of `perf script`. These are a walk's callbacks. */
#pragma once

#include "analyzer/views/script/script_fields.h"
#include "analyzer/walk/walk.h"
#include "formats/io/output.h"

struct event_format {
	bool shows_chain;
	struct bytes name; /* padded, with its colon */
	struct field_choice fields;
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
};

/* The fields that name a task. */
struct task_prefix {
	const struct task *task;
	const struct event_format *format;
	struct buffer text;
};

/* The text of a number that seldom changes from one sample to the next. */
struct steady_number {
	uint64_t value;
	size_t size; /* 0 until there is one */
	char text[32];
};

struct script_worker {
	struct arena arena; /* texts of frames, which the other workers use too */
	struct buffer scratch;
	struct task_prefix prefixes[1024];
	struct steady_number second, period, cpus[64];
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
must_check struct pp_error *script_finish_worker(void *context, void *worker);

/* What every line starts with: the task, CPU and time. */
void script_put_start(struct buffer *out, const struct script_format *format,
		      struct script_worker *worker, const struct event_format *event,
		      const struct task *task, const struct perf_sample *raw);

/* The lines of @sample's stack, or with no chain its one frame. */
field_printer script_put_frames;

/* "name+0x1c", as far as @fields ask for it. */
void script_put_symbol(struct buffer *out, const char *name, const struct place *place,
		       unsigned int fields);
/* "(name)" */
void script_put_object(struct buffer *out, const struct place *place);

field_printer script_put_branches;
