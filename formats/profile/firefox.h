/* The Firefox Profiler's processed format. The viewer upgrades this version to its own. */
#pragma once

#include "formats/io/output.h"
#include "formats/profile/stack_set.h"

/* The samples are in time order. Each counts once, or with @weighs_period by its period. */
must_check struct pp_error *firefox_write(const struct stack_set *set, bool weighs_period,
					  struct output *output);
