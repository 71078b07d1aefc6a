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
