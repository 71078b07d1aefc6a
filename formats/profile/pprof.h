/* pprof's profile.proto, gzipped. */
#pragma once

#include "formats/io/output.h"
#include "formats/profile/stack_set.h"

/* Every sample has a value for every event, so their number is limited. */
#define PPROF_MOST_EVENTS 256

/* Each event has two sample types, its samples and its period; @shows_period picks the default. */
must_check struct pp_error *pprof_write(const struct stack_set *set, bool shows_period,
					struct output *output);
