/* The errors for a specification that stands for no site. Each says what could be asked instead. */
#pragma once

#include "analyzer/probe/target/target.h"

/* No image has its function or file. */
must_check struct pp_error *absence_explain_name(struct probe_target *target,
						 const struct probe_spec *spec);

/* Its line or pattern has no code. */
must_check struct pp_error *absence_explain_line(struct probe_target *target,
						 const struct probe_spec *spec);

/* Its function is only ever inlined, so it has lines, but no offsets and no return. */
must_check struct pp_error *absence_explain_inlined(struct probe_target *target,
						    const struct probe_spec *spec);
