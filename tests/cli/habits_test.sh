# shellcheck shell=sh
# POSTPERF_OPTIONS and the pager.
. tests/support/terminal.sh

demo=$PWD/testdata/machines/x86_64
long="postperf script -i $demo/perf.data --symfs $demo/root"

test_defaults_give_what_the_command_line_would() {
	$long >"$T/wanted"
	mkdir "$T/my case" && cp -r "$demo/root" "$T/my case/"
	# shellcheck disable=SC2088 # the tilde is for postperf
	for words in "--symfs '$T/my case/root'" "--symfs=\"$T/my case/root\" -j1" '--symfs ~/my\ case/root'; do
		run env HOME="$T" POSTPERF_OPTIONS="$words" postperf script -i "$demo/perf.data"
		expect_out <"$T/wanted"
	done
}

test_command_line_wins_and_verbose_says_what_was_taken() {
	run env POSTPERF_OPTIONS="--symfs $T --no-infer --no-demangle --ignore-vmlinux" \
		postperf script -v -i "$demo/perf.data" --symfs "$demo/root" --demangle -k "$demo"/root/boot/vmlinux-*
	out_has hash_round copy_bytes
	expect_equal 'postperf: note: taken from POSTPERF_OPTIONS: --no-infer' "$(grep POSTPERF_ "$T/err")"
}

test_default_images_add_to_those_of_the_command_line() {
	run env POSTPERF_OPTIONS="--images $demo/root/boot" \
		postperf script -i "$demo/perf.data" --images "$demo/root/lib/modules"
	out_has hash_round copy_bytes
}

test_command_passes_over_the_defaults_that_it_does_not_take() {
	run env POSTPERF_OPTIONS='--source-dir /no/such/tree' postperf evlist -i "$demo/perf.data"
	out_has cpu-clock
}

test_default_vmlinux_does_not_hide_the_capture_from_annotate() {
	POSTPERF_OPTIONS="-k $(echo "$demo"/root/boot/vmlinux-*)"
	export POSTPERF_OPTIONS
	cd "$T" || return
	run postperf annotate copy_bytes
	out_lacks Samples:
	cp "$demo/perf.data" .
	run postperf annotate copy_bytes
	out_has 'Samples: 18 '
}

test_wrong_defaults_are_named() {
	for words in '--sort sym' '-o file' '-i other' '--symfs' '--symfs my case' "--symfs 'open"; do
		run_status 2 env POSTPERF_OPTIONS="$words" postperf report -i "$demo/perf.data"
		expect_has "$T/err" POSTPERF_OPTIONS
	done
}

test_output_does_not_replace_a_default_input() {
	echo 'ffffffff81000000 T _stext' >"$T/names"
	run_status 2 env POSTPERF_OPTIONS="--kallsyms $T/names" postperf report -i "$demo/perf.data" -o "$T/names"
	expect_has "$T/names" _stext
}

test_long_output_on_a_terminal_goes_through_the_pager() {
	$long >"$T/wanted"
	start "PAGER='dd status=none of=paged' $long --color=never"
	expect_restored 0
	out_lacks hash_round
	expect_same "$T/wanted" "$T/paged"
}

test_plain_pager_needs_no_shell_and_may_leave_early() {
	start "PAGER='head -n 2' $long"
	expect_restored 0
	expect_equal 1 "$(grep -c cpu-clock "$T/out")"
}

test_pager_is_not_started_when_it_is_not_wanted() {
	start "export PAGER='touch started'; postperf evlist -i $demo/perf.data; $long >file; $long | cat; $long -o file
		$long --no-pager; postperf --no-pager ${long#postperf}; POSTPERF_OPTIONS=--no-pager $long"
	sees ^finished
	out_has cpu_idle
	[ ! -e "$T/started" ] || fail 'the pager was started'
}

test_missing_pager_loses_nothing() {
	start "PAGER=no-such-pager $long 2>messages"
	sees ^finished
	expect_equal 0 "$(cat "$T/status")"
	out_has cpu-clock
	expect_has "$T/messages" no-such-pager
}

test_shell_command_that_cannot_run_fails() {
	start "PAGER='no-such-pager; exit' $long"
	expect_restored 1
	out_has 'the command in PAGER could not be run'
}
