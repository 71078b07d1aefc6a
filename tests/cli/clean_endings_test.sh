# shellcheck shell=sh
# Trouble from outside ends a run cleanly: no partial output and no temporary file is left.

# Its script is far longer than a pipe holds. Outputs and temporary files go to $T/place.
write_long_capture() {
	echo 'sample repeat=60000 pid=100 chain=kernel,hash_round,hash_update.ret1,user,main.ret1' |
		capture_on s390x
	mkdir "$T/place"
	export TMPDIR="$T/place"
}

expect_nothing_left() {
	expect_equal '' "$(ls -A "$T/place")"
}

# usage: wait_until COMMAND...
wait_until() {
	tries=0
	until "$@"; do
		[ $((tries += 1)) -lt 3000 ] || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

has_partial_output() {
	[ -n "$(ls -A "$T/place")" ]
}

test_full_disk_on_stdout_is_an_error() {
	[ -c /dev/full ] || skip 'there is no /dev/full'
	write_long_capture
	for command in script report; do
		run_status 1 sh -c 'exec "$@" >/dev/full' sh postperf $command "$T/perf.data" --symfs "$ROOT"
		expect_one_message 'standard output' 'No space left'
	done
}

test_output_that_does_not_fit_leaves_the_old_file() {
	write_long_capture
	echo old >"$T/place/out.txt"
	run_status 1 sh -c 'ulimit -f 64 && exec "$@"' sh \
		postperf script "$T/perf.data" --symfs "$ROOT" -o "$T/place/out.txt"
	expect_one_message out.txt 'too large'
	expect_equal old "$(cat "$T/place"/*)"
}

test_temporary_file_that_does_not_fit_is_an_error() {
	mkdir "$T/place"
	echo 'sample repeat=300000' | capture_on s390x
	zstd -q1 "$T/perf.data"
	run_status 1 sh -c 'ulimit -f 64 && exec "$@"' sh \
		env TMPDIR="$T/place" postperf report "$T/perf.data.zst"
	expect_one_message 'temporary file' TMPDIR
	expect_nothing_left
}

test_failed_run_writes_no_output_file() {
	mkdir "$T/place"
	run_status 1 postperf report -i LICENSE -o "$T/place/out.txt"
	expect_nothing_left
}

test_closed_pipe_ends_quietly() {
	write_long_capture
	{
		postperf script "$T/perf.data" --symfs "$ROOT" -j4 2>"$T/err"
		echo $? >"$T/status"
	} | head -n 1 >"$T/out"
	out_has reader
	expect_equal 0 "$(cat "$T/status")"
	expect_empty "$T/err"
}

# A shell starts a background command with SIGINT ignored, which env undoes.
test_signal_removes_the_partial_output() {
	env --default-signal=INT true || skip 'env is too old'
	mkdir "$T/place"
	mkfifo "$T/fifo"
	for signal in INT:130 TERM:143 HUP:129; do
		env --default-signal postperf script -i - -o "$T/place/out.txt" <"$T/fifo" &
		exec 3>"$T/fifo"
		wait_until has_partial_output
		kill -s "${signal%:*}" $!
		status=0
		wait $! || status=$?
		exec 3>&-
		expect_equal "${signal#*:}" $status
		expect_nothing_left
	done
}

# Once its first byte arrives, script is stuck on the full pipe with most of the capture unread.
test_capture_that_shrinks_is_an_error() {
	write_long_capture
	{
		status=0
		postperf script "$T/perf.data" --symfs "$ROOT" -j1 2>"$T/err" || status=$?
		echo $status >"$T/status"
	} | {
		head -c 1 >/dev/null
		truncate -s 0 "$T/perf.data"
		cat >/dev/null
	}
	expect_equal 1 "$(cat "$T/status")"
	expect_one_message shrank
	expect_nothing_left
}

# Root reads anything, unless it gives up the capabilities for that.
without_privilege() {
	if [ "$(id -u)" = 0 ]; then
		setpriv --bounding-set -dac_override,-dac_read_search "$@"
	else
		"$@"
	fi
}

test_unreadable_capture_is_an_error_and_unreadable_image_a_warning() {
	cp -r testdata/machines/s390x "$T/copy"
	chmod 0 "$T/copy/root/usr/bin/reader"
	without_privilege test ! -r "$T/copy/root/usr/bin/reader" || skip 'every file is readable here'
	run without_privilege postperf report "$T/copy/perf.data" --symfs "$T/copy/root"
	out_has hash_round
	err_has reader 'Permission denied'
	chmod 0 "$T/copy/perf.data"
	run_status 1 without_privilege postperf report "$T/copy/perf.data"
	expect_one_message perf.data 'permission denied' chmod
}

test_fifo_among_the_images_is_not_opened() {
	cp -r testdata/machines/s390x/root "$T/root"
	rm "$T/root/usr/bin/reader"
	mkfifo "$T/root/usr/bin/reader" "$T/root/vmlinux" "$T/root/demo_fs.ko"
	for option in --symfs --images; do
		run timeout 60 postperf report testdata/machines/s390x/perf.data $option "$T/root"
		out_has hash_round demo_fs_read copy_bytes
		err_has /usr/bin/reader
	done
}

test_fifo_in_a_capture_directory_is_not_opened() {
	echo sample | capture_on s390x layout=dir
	mkfifo "$T/perf.data/data.7"
	run_status 1 timeout 60 postperf report "$T/perf.data"
	expect_one_message data.7 'not a regular file'
}
