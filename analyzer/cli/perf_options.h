/* The long options of perf's reading commands, so that one that postperf lacks is called that. */
#pragma once

#include <stdbool.h>

bool is_perf_option(const char *name);
