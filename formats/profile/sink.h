/* Where a writer puts its bytes, so that a large output is never in memory at once. */
#pragma once

#include "formats/base/buffer.h"

struct sink {
	struct buffer *text;
	/* May empty @text. */
	struct pp_error *(*drain)(void *context);
	void *context;
};

static inline must_check struct pp_error *sink_drain(const struct sink *sink)
{
	return buffer_check(sink->text) ?: sink->drain(sink->context);
}
