/* How long work tells its caller how far it is. */
#pragma once

#include "formats/base/compiler.h"

/* Zeroed means nobody listens. @update may be called from any thread, by several at once. */
struct progress {
	void (*update)(void *context, const char *activity, uint64_t done, uint64_t total);
	void *context;
};

static inline void progress_update(const struct progress *progress, const char *activity,
				   uint64_t done, uint64_t total)
{
	if (progress->update)
		progress->update(progress->context, activity, done, total);
}
