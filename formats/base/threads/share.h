/* Shares numbered jobs out among threads. */
#pragma once

#include "formats/base/error.h"

/* @thread is below the number of threads, and no two jobs have the same one at a time. */
typedef struct pp_error *shared_job(void *context, size_t index, unsigned int thread);

/*
 * Runs @job for each index below @count, starting them in order. The caller is the first of at most
 * @threads, and does all the jobs if no other can be had. No job starts after one has failed, and
 * the error is that of the lowest index, so it does not depend on scheduling.
 */
must_check struct pp_error *threads_share(unsigned int threads, size_t count, shared_job *job,
					  void *context);
