/*
 * Where each CPU's copy of the kernel's per-CPU variables lay. No capture records that, but a
 * sample shows it if its instruction names such a variable: the data address is then that CPU's
 * copy.
 */
#pragma once

#include "analyzer/memory/variable_namer.h"
#include "analyzer/session/analysis.h"

struct per_cpu_area {
	uint64_t start;
	uint32_t cpu; /* NO_CPU if the samples do not say */
	uint64_t samples; /* that put it here */
	uint64_t first_offset; /* that one of them named */
	bool is_certain; /* one had its exact instruction, or two named different variables */
};

struct per_cpu_areas {
	struct object *object;
	struct image *kernel;
	struct per_cpu_section section;
	VECTOR(struct per_cpu_area) all; /* by address */
};

/* Walks the capture, if it may tell. @out starts zeroed; free its vector, also after a failure. */
must_check struct pp_error *per_cpu_areas_infer(struct analysis *analysis,
						struct variable_namer *namer,
						struct per_cpu_areas *out);

/* NULL if @runtime_addr is in none. */
const struct per_cpu_area *per_cpu_area_at(const struct per_cpu_areas *areas,
					   uint64_t runtime_addr);
