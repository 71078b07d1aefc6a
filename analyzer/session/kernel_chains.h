/* The kernel's part of each sample, as evidence for placing and checking images. */
#pragma once

#include "analyzer/kernel/space/kernel_space.h"
#include "formats/perf/capture.h"

struct kernel_chain_source kernel_chains_of(struct capture *capture);
