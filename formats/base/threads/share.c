#include "formats/base/threads/share.h"

#include <stdatomic.h>

#include "formats/base/threads/thread.h"

struct jobs {
	shared_job *run;
	void *context;
	size_t count;
	atomic_size_t next;
};

struct sharer {
	struct jobs *jobs;
	unsigned int number;
	pthread_t thread;
	struct pp_error *error;
	size_t index; /* of its last job */
};

static void *take_jobs(void *argument)
{
	struct sharer *sharer = argument;
	struct jobs *jobs = sharer->jobs;

	while (!sharer->error && (sharer->index = jobs->next++) < jobs->count)
		sharer->error = jobs->run(jobs->context, sharer->index, sharer->number);
	if (sharer->error)
		jobs->next = jobs->count;
	return NULL;
}

struct pp_error *threads_share(unsigned int threads, size_t count, shared_job *job, void *context)
{
	size_t wanted = MAX(MIN(threads, count), 1), started = 0;
	auto_free struct sharer *others = wanted > 1 ? calloc(wanted - 1, sizeof(*others)) : NULL;
	struct jobs jobs = { job, context, count };
	struct sharer first = { &jobs };

	for (; others && started < wanted - 1; started++) {
		others[started] = (struct sharer){ &jobs, (unsigned int)started + 1 };
		if (!thread_start(&others[started].thread, take_jobs, &others[started]))
			break;
	}
	take_jobs(&first);
	for (size_t i = 0; i < started; i++) {
		pthread_join(others[i].thread, NULL);
		if (others[i].error && (!first.error || others[i].index < first.index)) {
			error_free(first.error);
			first = others[i];
		} else {
			error_free(others[i].error);
		}
	}
	return first.error;
}
