/*
 * What the target's images add to a tracepoint's text: symbols, constant strings and enumerators.
 * Any number of threads may use it.
 */
#pragma once

#include "analyzer/kernel/space/kernel_space.h"
#include "formats/tracepoint/trace_target.h"

struct trace_names;

/* The arguments outlive it. */
must_check struct pp_error *trace_names_create(struct kernel_space *kernel, struct locator *locator,
					       struct object_table *objects,
					       struct warnings *warnings, struct trace_names **out);
void trace_names_destroy(struct trace_names *names);

struct trace_target trace_names_target(struct trace_names *names);

/* The first error that a look-up met, which gave no answer then; or NULL. */
must_check struct pp_error *trace_names_check(struct trace_names *names);
