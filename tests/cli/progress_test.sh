# shellcheck shell=sh
# A run is as long as its test likes, since it reads a FIFO that the test holds open.
. tests/support/terminal.sh

demo=$PWD/testdata/machines/x86_64
report="postperf report -i - --symfs $demo/root --no-children -g none -o result"

# usage: start_held COMMAND. Returns once the command has the FIFO as its stdin.
start_held() {
	mkfifo "$T/fifo"
	start "{ $1; } <fifo"
	exec 3>"$T/fifo"
}

release() {
	cat "$demo/perf.data" >&3
	exec 3>&-
	expect_restored 0
	expect_has "$T/result" hash_round
}

# Holds the run for twice the time after which a line is due.
expect_no_line() {
	sleep 2
	sees 'shell output'
	out_lacks working
	[ ! -e "$T/status" ] || fail 'the run ended early'
}

test_long_run_shows_a_line_that_moves_and_is_wiped() {
	start_held "$report"
	sees '^working \([1-9][0-9]* s\)$'
	loses '\(1 s\)'
	sees '^working '
	release
	out_lacks working
}

# The script is far longer than a pipe holds, and is read a piece at a time until the bar is seen.
test_step_of_known_length_has_a_bar() {
	echo 'sample repeat=200000 pid=100 chain=kernel,hash_round,user,main.ret1' | capture_on s390x
	start "postperf script -j1 --symfs $ROOT | while head -c 50000 >/dev/null && [ ! -e seen ]; do sleep 0.1; done"
	sees '^\[#* +\] +[0-9]+% resolving samples \([0-9]+ s\)$'
	touch "$T/seen"
	expect_restored 0
	out_lacks resolving
}

test_redirected_stderr_gets_nothing() {
	start_held "$report 2>messages"
	expect_no_line
	release
	expect_empty "$T/messages"
}

test_quiet_run_shows_nothing() {
	start_held "$report -q"
	expect_no_line
	release
}

test_password_prompt_is_left_alone() {
	start_held "stty -echo </dev/tty; echo Password:; $report; stty echo </dev/tty"
	sees Password:
	expect_no_line
	release
}
