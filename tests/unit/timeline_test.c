/* Which task and which map a sample belongs to. Each case runs in both byte orders. */
#include "tests/support/capture_builder.h"
#include "tests/support/listing.h"
#include "tests/support/unit.h"

#define USUAL "event period=1\ndefault len=0x1000 start=0x1000 ip=0x1010\n"
#define SHELL USUAL "comm pid=7 name=sh\nmmap2 pid=7 path=/sh\n"

static void check(const char *recipe, const char *expected)
{
	static const char *const forms[] = { "endian=little", "endian=big" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct capture_builder *builder = capture_builder_create(forms[i]);
		auto_free char *listing = NULL;

		capture_builder_add(builder, "%s", recipe);
		listing = list_built_samples(builder, 1);
		assert_string_equal(listing, expected);
	}
}

TEST(sample_written_before_its_map_and_fork_resolves)
{
	check(USUAL "sample pid=8 time=300 mode=user\n"
		    "fork pid=8 ppid=7 time=200 cpu=1\n"
		    "mmap2 pid=7 time=100 cpu=1 path=/sh\n"
		    "comm pid=7 time=90 cpu=1 name=sh\n",
	      "sh 8 1 /sh+0x10\n");
}

TEST(sample_does_not_see_a_later_map)
{
	check(SHELL "mmap2 pid=7 time=2000000000 path=/new\n"
		    "sample pid=7 time=1999999999 mode=user\n",
	      "sh 7 1 /sh+0x10\n");
}

TEST(equal_times_go_by_file_order)
{
	check(SHELL "default time=2000000000 pid=7\n"
		    "sample mode=user\nmmap2 path=/new\nsample mode=user\n",
	      "sh 7 1 /sh+0x10\nsh 7 1 /new+0x10\n");
}

TEST(made_up_records_come_first_in_file_order)
{
	check(USUAL "sample pid=7 time=5 mode=user\n"
		    "mmap2 pid=7 time=-1 path=/first\n"
		    "mmap2 pid=7 time=0 path=/second\n"
		    "comm pid=7 time=-1 name=sh\n",
	      "sh 7 1 /second+0x10\n");
}

TEST(without_times_the_file_is_the_clock)
{
	static const char *const events[] = { "sample=ip,tid",
					      "sample=ip,tid,time sample_id_all=0" };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		auto_buffer struct buffer recipe = { 0 };

		buffer_printf(&recipe,
			      "event period=1 %s\ndefault pid=7 start=0x1000 len=0x1000\n"
			      "mmap2 path=/a\nsample ip=0x1001 mode=user time=9\n"
			      "mmap2 path=/b\nsample ip=0x1002 mode=user time=8\n",
			      events[i]);
		check(buffer_string(&recipe), ":7 7 1 /a+0x1\n:7 7 1 /b+0x2\n");
	}
}

TEST(threads_share_maps_but_not_names)
{
	check(SHELL "fork pid=7 tid=8\ncomm pid=7 tid=8 name=worker\n"
		    "mmap2 pid=7 tid=8 path=/lib\n"
		    "sample pid=7 mode=user\nsample pid=7 tid=8 mode=user\n",
	      "sh 7 1 /lib+0x10\nworker 8 1 /lib+0x10\n");
}

TEST(child_inherits_the_maps_of_that_instant)
{
	check(SHELL "fork pid=8 ppid=7\nmmap2 pid=7 path=/parent\n"
		    "sample pid=8 mode=user\nmmap2 pid=8 path=/child\n"
		    "sample pid=7 mode=user\nsample pid=8 mode=user\n",
	      "sh 8 1 /sh+0x10\nsh 7 1 /parent+0x10\nsh 8 1 /child+0x10\n");
}

TEST(synthesized_fork_inherits_no_maps)
{
	check(SHELL "fork pid=8 ppid=7 exec\nsample pid=8 mode=user\n", "sh 8 1 ?\n");
}

TEST(exec_starts_empty_except_for_the_callers_of_execve)
{
	check(SHELL "comm pid=7 name=ls exec\n"
		    "sample pid=7 ip=0xffff0000 chain=kernel,0xffff0000,user,0x1010\n"
		    "sample pid=7 mode=user\n",
	      "ls 7 1 ? /sh+0x10\nls 7 1 ?\n");
}

TEST(rename_keeps_the_maps)
{
	check(SHELL "sample pid=7 mode=user\ncomm pid=7 name=renamed\nsample pid=7 mode=user\n",
	      "sh 7 1 /sh+0x10\nrenamed 7 1 /sh+0x10\n");
}

TEST(exit_deletes_nothing)
{
	check(SHELL "fork pid=7 tid=8\nexit pid=7\n"
		    "sample pid=7 mode=user\nsample pid=7 tid=8 mode=user\n",
	      "sh 7 1 /sh+0x10\nsh 8 1 /sh+0x10\n");
}

TEST(reused_pid_is_another_process)
{
	check(SHELL "comm pid=5 name=init\nsample pid=7 mode=user\nexit pid=7\n"
		    "fork pid=7 ppid=5\nsample pid=7 mode=user\n",
	      "sh 7 1 /sh+0x10\ninit 7 1 ?\n");
}

TEST(known_tid_in_another_process_means_a_lost_fork)
{
	check(SHELL "mmap2 pid=9 path=/other\nsample pid=9 tid=7 mode=user\n",
	      ":7 7 1 /other+0x10\n");
}

TEST(later_map_splits_the_one_under_it)
{
	check(SHELL "default pid=7\nmmap2 len=0x3000 pgoff=0x10000 path=/wide\n"
		    "mmap2 start=0x2000 path=/middle\n"
		    "sample chain=user,0x1fff,0x2001,0x3001,0x4001 ip=0x1fff\n",
	      "sh 7 1 /wide+0x10fff /middle+0x1 /wide+0x12001 ?\n");
}

TEST(idle_and_unknown_tasks_have_names_of_their_own)
{
	check(SHELL "sample pid=0\nsample pid=-1\n", "swapper 0 1 ?\n:-1 -1 1 ?\n");
}

TEST(guest_addresses_never_meet_the_hosts_maps)
{
	check(SHELL "mmap pid=-1 time=0 path=[kernel.kallsyms]_text\n"
		    "sample pid=7 mode=guest_user chain=guest_user,0x1010\n"
		    "sample pid=7 mode=guest_kernel chain=guest_kernel,0x1010\n",
	      "sh 7 1 ?\nsh 7 1 ?\n");
}

TEST(counter_reads_become_differences_in_time_order)
{
	check("event sample=id,ip,tid,time,read read=group,id\n"
	      "event sample=id,ip,tid,time,read read=group,id name=faults config=2\n"
	      "group members=2\ndefault pid=0\n"
	      "sample time=20 read=2,150,1,9,2\nsample time=10 read=2,100,1,4,2\n",
	      "swapper 0 100 ?\nswapper 0 4 ?\nswapper 0 50 ?\nswapper 0 5 ?\n");
}

TEST(deferred_user_chain_joins_each_of_its_samples)
{
	check(SHELL "default pid=7 ip=0xffff0000\n"
		    "sample repeat=2 chain=kernel,0xffff0000,deferred,42\n"
		    "callchain_deferred cookie=42 chain=user,0x1020,0x1030\n",
	      "sh 7 1 ? /sh+0x20 /sh+0x30\nsh 7 1 ? /sh+0x20 /sh+0x30\n");
}

RUN_TESTS(cmocka_unit_test(sample_written_before_its_map_and_fork_resolves),
	  cmocka_unit_test(sample_does_not_see_a_later_map),
	  cmocka_unit_test(equal_times_go_by_file_order),
	  cmocka_unit_test(made_up_records_come_first_in_file_order),
	  cmocka_unit_test(without_times_the_file_is_the_clock),
	  cmocka_unit_test(threads_share_maps_but_not_names),
	  cmocka_unit_test(child_inherits_the_maps_of_that_instant),
	  cmocka_unit_test(synthesized_fork_inherits_no_maps),
	  cmocka_unit_test(exec_starts_empty_except_for_the_callers_of_execve),
	  cmocka_unit_test(rename_keeps_the_maps), cmocka_unit_test(exit_deletes_nothing),
	  cmocka_unit_test(reused_pid_is_another_process),
	  cmocka_unit_test(known_tid_in_another_process_means_a_lost_fork),
	  cmocka_unit_test(later_map_splits_the_one_under_it),
	  cmocka_unit_test(idle_and_unknown_tasks_have_names_of_their_own),
	  cmocka_unit_test(guest_addresses_never_meet_the_hosts_maps),
	  cmocka_unit_test(counter_reads_become_differences_in_time_order),
	  cmocka_unit_test(deferred_user_chain_joins_each_of_its_samples))
