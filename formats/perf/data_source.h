/* PERF_SAMPLE_DATA_SRC in words: what a sampled access was, and which level of memory served it. */
#pragma once

#include "formats/base/buffer.h"

/* As in "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A". */
void data_source_put(struct buffer *out, uint64_t source);
