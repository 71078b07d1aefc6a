# shellcheck shell=sh
. tests/support/views.sh

# usage: run_diff STATUS [OPTION...]
run_diff() {
	status=$1
	shift
	run_status "$status" postperf diff "$T/a.data" "$T/b.data" --symfs-a "$T/a" --symfs-b "$T/b" "$@"
}

plant_regression() {
	printf '%s\n' '2000 parse.isra.0' '6000 draw' '1990 sort' '10 gone' | program_capture a /bin/app
	printf '%s\n' '5200 draw' '2900 parse.constprop.3' '100 parse.constprop.3.cold' '1800 sort' | program_capture b /bin/app
}

test_planted_regression_is_found_across_clones() {
	plant_regression
	run_diff 3 --fail-above 5 --relative
	# parse has a quarter of the samples, so its z is 3.023, and its noise 3.023 * sqrt(.25 * .75 * 2 / 10000) + 1 / 10000.
	out_matches '^ +20.00% +30.00% +\+10.00 ! +1.86 +app +parse  \(parse.isra.0 -> parse.constprop.3, parse.constprop.3.cold\)$'
	out_matches '^ +0.10% +- +-0.10 '
	err_has '1 function grew by more than --fail-above 5; the most: parse, from 20.00% to 30.00%'
	run_diff 0 --fail-above 11 --json
	expect_equal '["parse",10,false,2000,3000,["parse.isra.0"]]' \
		"$(jq -c '.functions[0] | [.symbol, .change, .within_noise, .a.samples, .b.samples, .a.symbols]' "$T/out")"
}

# usage: draw_samples N
# The Nth run of 5000 draws, from one stream and one distribution over 100 functions.
draw_samples() {
	awk -v run="$1" 'BEGIN {
		x = 1
		for (i = 0; i < 5000 * run; i++) x = x * 16807 % 2147483647
		for (i = 0; i < 5000; i++) { x = x * 16807 % 2147483647; count[int(100 * (x / 2147483647) ^ 3)]++ }
		for (f = 0; f < 100; f++) print count[f] + 0, "f" f
	}'
}

test_recordings_of_one_load_pass() {
	for first in 1 3 5 7 9; do
		draw_samples $first | program_capture a /bin/app
		draw_samples $((first + 1)) | program_capture b /bin/app
		run_diff 0 --fail-above 0
		out_has '0 of 100 functions changed'
		out_matches '\+0\.[3-9][0-9]% ~'
	done
	run_diff 0 --hide-noise
	out_lacks ' app '
}

test_few_samples_prove_nothing() {
	printf '%s\n' '2 f' '8 g' | program_capture a /bin/app
	printf '%s\n' '6 f' '4 g' | program_capture b /bin/app
	run_diff 0 --fail-above 1
	out_has '+40.00% ~' 'Passed:'
	out_matches 'to see one of 1% would take about [0-9]{6} samples a side, where A has 10 and B has 10'
}

test_one_long_period_is_noise() {
	capture_on s390x <<-EOF
		sample repeat=1000 pid=100 ip=vfs_read
	EOF
	mv "$T/perf.data" "$T/before.data"
	capture_on s390x <<-EOF
		sample repeat=1000 pid=100 ip=vfs_read
		sample pid=100 ip=copy_bytes period=100000000
	EOF
	run postperf diff "$T/before.data" "$T/perf.data" --symfs "$ROOT" --fail-above 1
	out_matches '\+10.00% ~.*copy_bytes'
}

test_architectures_compare_with_their_own_images() {
	a=testdata/machines/s390x b=testdata/machines/arm
	run postperf diff $a/perf.data $b/perf.data --symfs-a $a/root --images-b $b/root --children --json --strict
	expect_equal '["s390x",[0],88.2353]' \
		"$(jq -c '[.a.arch, ([.functions[].change] | unique), (.functions[] | select(.symbol == "vfs_read").b.percent)]' "$T/out")"
}

test_recursion_counts_once_and_filters_set_the_base() {
	capture_on s390x <<-EOF
		sample pid=100 chain=kernel,vfs_read.i2,vfs_read.ret1,vfs_read.ret2
		sample repeat=3 pid=7 chain=kernel,cpu_idle.i2
	EOF
	set -- postperf diff "$T/perf.data" "$T/perf.data" --symfs "$ROOT" --children --pid 100 --relative
	run "$@"
	out_matches '25.00% +25.00% .*vfs_read'
	run "$@" --percentage relative
	out_matches '100.00% +100.00% .*vfs_read'
}

test_library_versions_match_and_programs_do_by_name() {
	echo '50 memcpy' | program_capture a /lib/libc-2.31.so
	echo '50 memcpy' | program_capture b /lib/libc.so.6
	run_diff 0 --fail-above 0
	out_matches '50.00 us +50.00 us .* libc.so +memcpy'
	echo '50 memcpy' | program_capture b /bin/other
	run_diff 3 --fail-above 0
	run_diff 0 --fail-above 0 --by-name
}

test_differential_flame_graph_shows_both_sides() {
	plant_regression
	run_diff 0 --format flamegraph
	out_has 'parse in app: 20.00% to 30.00% (+10.00)' 'gone in app: 0.10% to 0.00% (-0.10)'
	expect_equal '25.00000% #f05c5c' "$(xmllint --xpath 'concat(//*[*="parse"]/@width, " ", //*[*="parse"]/*/@fill)' "$T/out")"
	run_diff 0 --format folded
	expect_out <<-EOF
		app;draw 6000 5200
		app;gone 10 0
		app;parse 2000 3000
		app;sort 1990 1800
	EOF
}

test_flame_graph_is_coloured_by_cost() {
	printf '%s\n' '100 f' '100 g' | program_capture a /bin/app
	printf '%s\n' '300 f' '100 g' | program_capture b /bin/app
	run_diff 0 --format flamegraph
	out_has 'f in app: 50.00% to 150.00% (+100.00)' 'g in app: 50.00% to 50.00% (+0.00)'
	run_diff 0 --format flamegraph --relative
	out_has 'g in app: 50.00% to 25.00% (-25.00)'
}

test_percent_limit_of_zero_draws_every_frame() {
	printf '%s\n' '20000 wide' '1 narrow' | program_capture a /bin/app
	program_capture b /bin/app <"$T/a.lines"
	run_diff 0 --format flamegraph
	out_lacks 'narrow in app'
	run_diff 0 --format flamegraph --percent-limit 0
	out_has 'narrow in app'
}

# The table is far longer than a pipe holds.
test_reader_that_leaves_early_does_not_hide_a_regression() {
	awk 'BEGIN { for (i = 0; i < 200; i++) printf "1 f%05000d\n", i }' | program_capture a /bin/app
	echo '200 grown' | program_capture b /bin/app
	{
		status=0
		postperf diff "$T/a.data" "$T/b.data" --symfs-a "$T/a" --symfs-b "$T/b" --fail-above 1 \
			2>"$T/err" || status=$?
		echo $status >"$T/status"
	} | head -n 1 >"$T/out"
	expect_equal 3 "$(cat "$T/status")"
	expect_one_message 'the most: grown, by 100.00% of A'
}

test_hostile_names_cannot_reach_the_terminal() {
	hostile_capture
	printf '%s\n' '500 line\x0abreak\x1b[31m' | program_capture b /bin/app
	run_status 3 postperf diff "$T/hostile.data" "$T/b.data" --symfs-a "$T/hostile" --symfs-b "$T/b" --fail-above 1
	out_has 'line\x0abreak\x1b[31m'
	expect_one_message 'line\x0abreak\x1b[31m'
}

test_wrong_usage_and_empty_captures_are_explained() {
	run_status 2 postperf diff only-one
	expect_one_message 'two captures'
	run_status 2 postperf diff -c app a b
	expect_one_message --compute --comms
	run_status 2 postperf diff --per 0 a b
	expect_one_message 'above zero'
	run_status 2 postperf diff --per-a 1 a b
	expect_one_message 'go together'
	run_status 2 postperf diff -s symbol_from a b
	expect_one_message 'not branches'
	mkdir "$T/empty"
	run_status 1 postperf diff "$T/empty" b
	expect_one_message 'holds no recording'
	capture_on s390x </dev/null
	run_status 1 postperf diff -q "$T/perf.data" testdata/machines/s390x/perf.data
	expect_one_message "$T/perf.data" 'no samples'
}

test_advice_for_a_missing_capture_is_for_diff() {
	run_status 1 postperf diff testdata/machines/s390x/perf.data "$T/nope"
	err_has 'nope: no such file' 'postperf diff OLD NEW'
	err_lacks ' -i '
}
