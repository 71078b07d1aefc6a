/* The public library's walk over samples. */
#pragma once

#include "analyzer/library/handles.h"

/* It has no sources. */
struct postperf_frame public_frame(const struct frame *frame);
