# shellcheck shell=sh
# The test runner names what was skipped, and fails when it should.

# usage: run_runner STATUS <TEST_FILE
run_runner() {
	cat >"$T/example_test.sh"
	run_status "$1" sh tests/run.sh release "$T/example_test.sh"
}

with_a_skip() {
	printf '%s\n' 'test_passes() { true; }' 'test_lacks_a_tool() { need_program absent-tool; }'
}

test_skip_is_named_and_fails_only_if_unexpected() {
	release_only
	export EXPECTED_SKIPS=
	with_a_skip | run_runner 0
	out_matches '^skip .*example_test.sh test_lacks_a_tool: absent-tool is not installed$'
	out_has '1 passed, 0 failed, 1 skipped'

	EXPECTED_SKIPS=$T/expected
	echo 'absent-tool is not installed' >"$EXPECTED_SKIPS"
	with_a_skip | run_runner 0

	echo 'another reason' >"$EXPECTED_SKIPS"
	with_a_skip | run_runner 1
	out_matches '^FAIL .*test_lacks_a_tool: absent-tool is not installed'
}

test_failure_fails_the_run() {
	release_only
	printf '%s\n' 'test_passes() { true; }' 'test_breaks() { fail on purpose; }' | run_runner 1
	out_has 'not ok - test_breaks' 'on purpose' '1 passed, 1 failed'
}
