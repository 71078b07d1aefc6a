/* The arguments and results of system calls, as perf trace writes them. */
#pragma once

#include "analyzer/walk/sample.h"

/* Those of the call @name, from the event at its entry. Zeros are left out. */
void put_syscall_arguments(struct buffer *out, const struct analysis *analysis, const char *name,
			   const struct perf_sample *entry);
void put_syscall_result(struct buffer *out, const struct analysis *analysis, const char *name,
			int64_t result);
