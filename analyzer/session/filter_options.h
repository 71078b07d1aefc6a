/* Which samples count, as the user wrote it. Zeroed means all. */
#pragma once

#include "formats/base/text.h"

struct filter_options {
	string_vector comms, pids, tids, cpus, dsos, symbols, events, cgroups;
	const char *time;
	string_vector conditions; /* on fields, in the kernel's syntax */
	const char *weight; /* samples, period or a field; NULL is period */
};

/* As a weight: that of a memory access, unless a tracepoint has a field of this name. */
#define LATENCY_WEIGHT "latency"

/* The field that samples are weighed by, or NULL. */
static inline const char *weight_field(const struct filter_options *options)
{
	const char *name = options ? options->weight : NULL;

	return name && !text_equal(name, "samples") && !text_equal(name, "period") ? name : NULL;
}
