# shellcheck shell=sh
# What happens before any command runs.

test_help_goes_to_stdout() {
	run postperf --help
	out_has 'usage: postperf COMMAND'
	expect_empty "$T/err"
}

test_no_command_is_wrong_usage() {
	run_status 2 postperf
	expect_one_message 'no command given' 'postperf --help'
	expect_empty "$T/out"
}

test_unknown_command_is_wrong_usage() {
	run_status 2 postperf frobnicate
	expect_one_message "unknown command 'frobnicate'" 'postperf --help'
}

test_first_word_gives_the_help_of_each_command_that_it_starts() {
	run postperf sched --help
	out_has 'usage: postperf sched latency ' --pids 'usage: postperf sched timehist ' --wakeups
	run postperf help c2c
	out_has --coalesce
	run postperf help sched latency
	out_has --pids
	out_lacks --wakeups
}

test_key_that_the_capture_cannot_serve_lists_no_others() {
	run_status 2 postperf report -i testdata/machines/s390x/perf.data -s cgroup
	expect_one_message --all-cgroups
	err_lacks 'also has'
}

test_weight_says_which_captures_have_a_latency() {
	run_status 2 postperf report -i testdata/machines/s390x/perf.data --weight latency
	expect_one_message 'perf mem record'
}
