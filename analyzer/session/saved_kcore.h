/* The copy of the kernel's code that came with a capture. */
#pragma once

#include "analyzer/session/analysis.h"
#include "formats/kernel/kcore.h"

/* @out stays empty if there is none; one that cannot be used is left out with a warning. */
must_check struct pp_error *analysis_read_kcore(struct analysis *analysis, struct kcore *out);
