#include <sched.h>

#include "formats/base/threads/thread.h"
#include "tests/support/unit.h"

static void *read_affinity(void *cpus)
{
	return sched_getaffinity(0, sizeof(cpu_set_t), cpus) ? NULL : cpus;
}

static void assert_thread_has_the_callers_cpus(void)
{
	cpu_set_t ours, its;
	pthread_t thread;
	void *result;

	assert_non_null(read_affinity(&ours));
	assert_true(thread_start(&thread, read_affinity, &its));
	assert_int_equal(pthread_join(thread, &result), 0);
	assert_ptr_equal(result, &its);
	assert_true(CPU_EQUAL(&ours, &its));
}

TEST(started_thread_is_not_kept_off_any_cpu)
{
	assert_thread_has_the_callers_cpus();
}

TEST(thread_starts_with_one_cpu_and_stays_on_it)
{
	cpu_set_t all, one;

	assert_non_null(read_affinity(&all));
	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_thread_has_the_callers_cpus();
	assert_int_equal(sched_setaffinity(0, sizeof(all), &all), 0);
}

RUN_TESTS(cmocka_unit_test(started_thread_is_not_kept_off_any_cpu),
	  cmocka_unit_test(thread_starts_with_one_cpu_and_stays_on_it))
