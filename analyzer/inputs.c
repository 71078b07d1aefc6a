#include "analyzer/inputs.h"

#include <sched.h>

#define MOST_THREADS 256
#define THREADS_OF_HUGE_HOST 16 /* which has more CPUs than a cpu_set_t holds */

/* sysconf() would read /sys. */
unsigned int inputs_thread_count(const struct inputs *inputs)
{
	cpu_set_t cpus;

	if (inputs->threads)
		return MIN(inputs->threads, MOST_THREADS);
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return THREADS_OF_HUGE_HOST;
	return (unsigned int)CPU_COUNT(&cpus);
}
