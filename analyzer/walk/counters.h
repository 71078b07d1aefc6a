/*
 * A sample with PERF_SAMPLE_READ stands for one sample of each counter in it, whose period is how
 * far that counter moved since it was last read. A counter that stood still has none.
 */
#pragma once

#include "analyzer/walk/stage.h"

struct stage counter_stage(struct capture *capture);
