/* The perf-PID.map that a JIT runtime writes: a line "START SIZE NAME" for each piece of code. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/base/warnings.h"

/*
 * The image's addresses are those of run time. The map has no times, so code whose place was used
 * again under another name is left unnamed. @name is for messages; @arch may be NULL.
 */
must_check struct pp_error *image_from_jit_map(struct bytes text, const char *name,
					       const struct arch *arch, struct warnings *warnings,
					       struct image **out);
