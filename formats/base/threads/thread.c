#include "formats/base/threads/thread.h"

#include <sched.h>

/* Fails if the caller has only one CPU. */
static bool start_elsewhere(pthread_t *thread, cpu_set_t cpus, void *(*run)(void *), void *argument)
{
	int own = sched_getcpu();
	pthread_attr_t attr;
	bool has_started;

	if (own < 0 || CPU_COUNT(&cpus) < 2 || pthread_attr_init(&attr))
		return false;
	CPU_CLR((size_t)own, &cpus);
	has_started = !pthread_attr_setaffinity_np(&attr, sizeof(cpus), &cpus) &&
		      !pthread_create(thread, &attr, run, argument);
	pthread_attr_destroy(&attr);
	return has_started;
}

struct start {
	cpu_set_t allowed;
	void *(*run)(void *);
	void *argument;
};

/*
 * The new thread widens its own CPU set. If its creator did, the thread might have ended already.
 */
static void *run_anywhere(void *argument)
{
	struct start start = *(struct start *)argument;

	free(argument);
	sched_setaffinity(0, sizeof(start.allowed), &start.allowed);
	return start.run(start.argument);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	struct start *start = malloc(sizeof(*start));

	if (start) {
		*start = (struct start){ .run = run, .argument = argument };
		if (!sched_getaffinity(0, sizeof(start->allowed), &start->allowed) &&
		    start_elsewhere(thread, start->allowed, run_anywhere, start))
			return true;
	}
	free(start);
	return !pthread_create(thread, NULL, run, argument);
}
