/* Makes the symbols that simpleperf embeds in a capture name its frames. */
#pragma once

#include "analyzer/locate/locator.h"
#include "formats/simpleperf/simpleperf.h"

/* Each takes a NULL @arch if the capture does not say. @simpleperf outlives what they make. */

/* Offers each user object its symbols, and the kernel its kallsyms. Before the first search. */
must_check struct pp_error *embedded_symbols_offer(const struct simpleperf *simpleperf,
						   const struct object_table *objects,
						   const struct arch *arch,
						   struct locator *locator);

/* The symbols of the kernel and its modules, by run-time address. NULL if there are none. */
must_check struct pp_error *embedded_kernel_symbols(const struct simpleperf *simpleperf,
						    const struct arch *arch, struct image **out);
