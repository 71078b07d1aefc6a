/*
 * Samples with their stacks, addresses and lines: what most writers here take. Items
 * refer to each other by index. Strings are borrowed and untrusted; NULL means unknown.
 */
#pragma once

#include "formats/base/build_id.h"
#include "formats/base/text.h"
#include "formats/profile/code_kind.h"
#include "formats/profile/sample_log.h"

#define NO_INDEX UINT32_MAX
#define NO_OFFSET UINT64_MAX

struct stack_image {
	const char *path, *short_name;
	struct build_id build_id;
};

/* Where a part of an image was in memory. Of several processes, one speaks for all. */
struct stack_mapping {
	const char *path;
	struct build_id build_id;
	uint64_t start, limit, file_offset;
	bool has_lines;
};

struct stack_function {
	const char *name, *linkage_name, *file;
	uint32_t start_line; /* 0 if unknown */
	uint32_t image; /* or NO_INDEX */
};

struct stack_line {
	uint32_t function;
	uint32_t line; /* 0 if unknown */
};

struct stack_location {
	uint64_t address; /* in its mapping; for a caller, inside the call */
	uint64_t offset; /* from the start of the image, or NO_OFFSET */
	uint64_t symbol_offset, symbol_size; /* likewise, of the symbol around it */
	uint32_t image, mapping; /* or NO_INDEX */
	enum code_kind kind;
	const struct stack_line *lines; /* innermost first; the last has the symbol */
	size_t line_count; /* at least 1 */
};

struct stack_path {
	const uint32_t *locations; /* innermost first */
	size_t depth;
};

struct stack_task {
	const char *comm;
	int32_t pid, tid;
};

struct stack_event {
	const char *name;
	bool counts_time; /* its periods are nanoseconds */
	uint64_t samples, period;
	const char *field; /* that its periods are the values of; or NULL */
};

enum span_owner {
	SPAN_OF_TASK,
	SPAN_OF_CPU,
	SPAN_OF_MACHINE,
};

/* Something that lasted, such as a wait. */
struct stack_span {
	uint64_t begin, end;
	const char *kind, *name, *detail;
	const char *track; /* kinds that never overlap may share one */
	uint32_t task, cpu, path; /* the last two may be NO_INDEX */
	enum span_owner owner;
	bool is_turn; /* the task was on the CPU, so it belongs to both */
	bool may_nest; /* one that lies within another is a part of it */
};

/* A zeroed set is empty. */
struct stack_set {
	const char *host, *release, *arch, *cpu_description;
	uint32_t cpu_count;
	uint64_t first_time, last_time;
	bool periods_differ; /* within an event, so that a count of samples is no cost */
	VECTOR(struct stack_image) images;
	VECTOR(struct stack_mapping) mappings; /* the main program's first */
	VECTOR(struct stack_function) functions;
	VECTOR(struct stack_location) locations;
	VECTOR(struct stack_path) paths;
	VECTOR(struct stack_task) tasks;
	VECTOR(struct stack_event) events;
	struct sample_log samples;
	struct spool spool; /* of @samples */
	VECTOR(struct stack_span) spans; /* by beginning, an outer one first */
	struct string_pool storage;
};

static inline struct pp_error *stack_set_each_sample(const struct stack_set *set,
						     logged_sample_visitor *visit, void *context)
{
	return sample_log_each(&set->samples, &set->spool, visit, context);
}

void stack_set_deinit(struct stack_set *set);

#define auto_stack_set cleanup(stack_set_deinit)
