/* How much a set of samples counts for. */
#pragma once

#include <stdint.h>

struct weight {
	uint64_t samples, period;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}
