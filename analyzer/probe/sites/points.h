/* The sites that a specification stands for, each moved to where the kernel takes it or refused. */
#pragma once

#include "analyzer/probe/sites/instances.h"
#include "analyzer/probe/target/kallsyms_names.h"
#include "analyzer/probe/target/spec.h"

struct probe_point {
	struct probe_image *image;
	struct instance instance; /* the copy of the function that it is in */
	uint64_t wanted_addr; /* where DWARF or the user put it */
	uint64_t addr;
	bool is_entry, is_return;
	bool is_exact; /* the user gave the offset, so it may not move */
	const char *file; /* of a line that was asked for; or NULL */
	uint32_t line;
	const char *refusal; /* completes "it is …"; NULL if the kernel takes it */
	struct kernel_place place;
};

typedef VECTOR(struct probe_point) point_vector;

/* Fills @out, by image and address. A @spec that stands for nothing is PP_ENOTFOUND. */
must_check struct pp_error *points_find(struct probe_target *target, const struct probe_spec *spec,
					point_vector *out);

/* Sets ->addr and ->place, or ->refusal, from the fields before them. */
must_check struct pp_error *point_settle(struct probe_point *point);

/* "f+0", or "g inlined at f+12". */
const char *point_describe(const struct probe_point *point);
