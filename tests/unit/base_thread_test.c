#include <sched.h>

#include "formats/base/threads/share.h"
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

#define JOB_COUNT 1000
#define THREAD_COUNT 3

struct tally {
	size_t first_failing;
	unsigned int runs[JOB_COUNT];
	size_t by_thread[THREAD_COUNT]; /* with no lock, so ThreadSanitizer checks the numbers */
};

static struct pp_error *count_job(void *context, size_t index, unsigned int thread)
{
	struct tally *tally = context;

	tally->runs[index]++;
	tally->by_thread[thread]++;
	return index < tally->first_failing ? NULL : error_new(PP_EIO, "job %zu failed", index);
}

TEST(every_shared_job_runs_once)
{
	for (unsigned int threads = 0; threads <= THREAD_COUNT; threads++) {
		struct tally tally = { JOB_COUNT };

		assert_ok(threads_share(threads, JOB_COUNT, count_job, &tally));
		for (size_t i = 0; i < JOB_COUNT; i++)
			assert_int_equal(tally.runs[i], 1);
		for (size_t i = MAX(threads, 1); i < THREAD_COUNT; i++)
			assert_int_equal(tally.by_thread[i], 0);
	}
}

TEST(first_failing_job_gives_the_error_and_stops_the_rest)
{
	for (int round = 0; round < 50; round++) {
		struct tally tally = { 900 };

		assert_error(threads_share(THREAD_COUNT, JOB_COUNT, count_job, &tally), PP_EIO,
			     "job 900 failed");
		assert_int_equal(tally.runs[899], 1);
		assert_int_equal(tally.runs[900 + THREAD_COUNT], 0);
	}
}

RUN_TESTS(cmocka_unit_test(every_shared_job_runs_once),
	  cmocka_unit_test(first_failing_job_gives_the_error_and_stops_the_rest),
	  cmocka_unit_test(started_thread_is_not_kept_off_any_cpu),
	  cmocka_unit_test(thread_starts_with_one_cpu_and_stays_on_it))
