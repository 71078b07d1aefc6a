/* The images of a machine for which there is no capture, as 'probe' and 'annotate' need them. */
#pragma once

#include "analyzer/locate/locator.h"

struct bare_target {
	struct object_table objects;
	struct locator *locator;
};

/* @target is zeroed, and needs bare_target_close() also after a failure. */
must_check struct pp_error *bare_target_open(struct bare_target *target,
					     const struct inputs *inputs,
					     struct warnings *warnings);
void bare_target_close(struct bare_target *target);

/* The module called @name, or the kernel if that is NULL. @build_id may be NULL. */
must_check struct pp_error *bare_target_object(struct bare_target *target, const char *name,
					       const struct build_id *build_id,
					       struct object **out);
