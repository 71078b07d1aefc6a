/* Chooses the modules that a run of probes needs, and opens them. */
#pragma once

#include "analyzer/probe/target/target.h"

/* Those that the options or @specs name, or else all that may have a copy of what @specs ask for.
 */
must_check struct pp_error *modules_open(struct probe_target *target,
					 const struct probe_spec *specs, size_t spec_count);

/* The open module of that name or path; or NULL. */
struct probe_image *modules_find(struct probe_target *target, const char *name);
