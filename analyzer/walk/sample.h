/* A resolved sample, as every consumer of a walk sees it. */
#pragma once

#include "analyzer/session/analysis.h"

/* Tasks and frames last as long as the analysis; the rest only while the sample is visited. */
struct sample {
	const struct perf_sample *raw;
	const struct perf_event *event; /* of a derived sample, not that of @raw */
	uint64_t period;
	struct moment moment; /* whose tasks and maps apply */
	struct bytes detail; /* what a stage added: see stage_put() */
	uint64_t ip; /* after rewinding */
	enum pebs_outcome rewind;
	const struct task *task;
	const struct frame *leaf;
	/*
	 * The stack, innermost first, in two parts so that tasks share the kernel's. Either may be
	 * NULL, but not both. With no call chain, it is the leaf alone.
	 */
	const struct stack *parts[2];
};

/* Where and when addresses are to be understood. */
struct address_context {
	const struct address_space *space; /* NULL for the kernel's part, which all tasks share */
	uint64_t clock;
	enum cpu_mode mode; /* of a chain that does not start with a marker */
};

/* The frame of a running address, which need not come from a sample. */
must_check struct pp_error *resolve_address(struct analysis *analysis,
					    const struct address_context *context, uint64_t addr,
					    const struct frame **out);

/* The functions below take a sample as the walk gave it, not a copy. */

/* An address of @sample whose mode is not recorded, such as a branch's end: user code if mapped. */
must_check struct pp_error *resolve_code_address(const struct sample *sample, uint64_t addr,
						 const struct frame **out);
/* The same for the address of data. */
must_check struct pp_error *resolve_data_address(const struct sample *sample, uint64_t addr,
						 struct place *out);

/* The map of @sample's process that holds @addr, or NULL; and whether it may be the kernel's. */
const struct mapping *sample_mapping_at(const struct sample *sample, uint64_t addr);
bool sample_may_be_kernel(const struct sample *sample, uint64_t addr);

/* As capture_cgroup_of(). */
const char *sample_cgroup(const struct sample *sample);

/* The format of @sample's raw data, or NULL if it has none; and that data. */
const struct tracepoint *sample_tracepoint(const struct analysis *analysis,
					   const struct sample *sample);
struct trace_record sample_trace_record(const struct sample *sample);
/* Appends what the format makes of it, or nothing. The text is as untrusted as the capture. */
must_check struct pp_error *sample_put_trace(const struct analysis *analysis,
					     const struct sample *sample, struct buffer *out);

/* Makes text of a stack. The same stack and @style must always give the same text. */
struct stack_printer {
	unsigned int style;
	struct pp_error *(*print)(const struct stack_printer *printer, const struct stack *stack,
				  struct buffer *out);
};

/* Puts the text of one part of @sample. That of a frequent stack is remembered, and only copied. */
must_check struct pp_error *sample_put_stack(const struct sample *sample, size_t part,
					     const struct stack_printer *printer,
					     struct buffer *out);

/* The sampled address to show. 0 if the capture gives only a name. */
static inline uint64_t sample_address(const struct sample *sample)
{
	return unlikely(sample->leaf->place.is_only_named) ? frame_address(sample->leaf) :
							     sample->ip;
}
