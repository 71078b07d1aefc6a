# shellcheck shell=sh
# trace-cmd's files, as mktrace writes them.

# usage: trace [FORMAT_FIELD...] <RECIPE
trace() {
	{ echo 'include testdata/ftrace/target.txt' && cat; } | mktrace "$T/trace.dat" "$@"
}

# Leaves script's lines in $T/out, with single spaces.
show() {
	run postperf script -i "$T/trace.dat" "$@"
	awk 'NF { $1 = $1; print }' "$T/out" >"$T/lines" && mv "$T/lines" "$T/out"
}

ticks() {
	awk -v count="$1" 'BEGIN { for (n = 1; n <= count; n++) print "tick cpu=" n % 2, "n=" n }'
}

# usage: overwrite OFFSET COUNT
overwrite() {
	yes X | head -c "$2" | dd of="$T/trace.dat" bs=1 seek="$1" conv=notrunc status=none
}

test_every_form_of_the_file_gives_the_same_events() {
	for form in version=6 'version=6 endian=big word=4' word=4 'endian=big compress=zstd' compress=zlib; do
		# shellcheck disable=SC2086
		mktrace "$T/trace.dat" $form <testdata/ftrace/events.txt
		show --strict
		expect_empty "$T/err"
		expect_out <<-EOF
			my reader 7 [000] 5.000000: probe:read: (vfs_read+0x0) fd=-3
			c0000201 vfs_read+0x1 ([kernel.kallsyms])
			d0000010 fs_read+0x10 ([demo_fs])
			c0000320 sys_read+0x20 ([kernel.kallsyms])
			401000 [unknown] ([unknown])
			my reader 7 [000] 5.000001: demo:tick: n=1
			c0000404 on_timer+0x4 ([kernel.kallsyms])
			c0000208 vfs_read+0x8 ([kernel.kallsyms])
			forgotten 9 [001] 5.500000: sched:sched_switch: prev_comm=forgotten prev_pid=9 prev_state=1 ==> next_pid=7
			my reader 7 [000] 6.000000: ftrace:function: schedule <-- sys_read
			my reader 7 [000] 7.000000: ftrace:funcgraph_entry: --> fs_read (2)
			my reader 7 [000] 7.000001: ftrace:print: sys_read: a long text, which does not fit the five bits that the header of an entry has for its length, and so has a word for it
			my reader 7 [000] 7.000002: ftrace:bprint: sys_read: got 42
		EOF
	done
}

test_trace_cmd_reads_the_same_tasks_and_times_and_its_report_reads_back() {
	need_program trace-cmd
	for form in version=6 'endian=big word=4' compress=zstd; do
		# shellcheck disable=SC2086
		mktrace "$T/trace.dat" $form <testdata/ftrace/events.txt
		trace-cmd report -N -t -i "$T/trace.dat" >"$T/report"
		postperf script -q --ns -F tid,cpu,time -i "$T/report" >"$T/theirs"
		run postperf script --ns -F tid,cpu,time -i "$T/trace.dat"
		expect_equal 7 "$(wc -l <"$T/out")"
		expect_out <"$T/theirs"
	done
}

test_instances_are_merged_by_time_and_keep_their_own_stacks() {
	for form in version=6 compress=zstd; do
		trace $form <<-EOF
			tick time=1000 n=1
			stack time=5000 frames=schedule+1
			instance name=second
			tick time=2000 n=2
			stack time=3000 frames=vfs_read+1
		EOF
		show -F trace,ip,sym
		expect_equal 'n=1 c0000101 schedule n=2 c0000201 vfs_read' "$(xargs <"$T/out")"
		expect_one_message 'its 2 instances' second 'are read as one'
	done
}

test_lost_events_are_counted_and_marked_where_they_were() {
	trace <<-EOF
		tick n=1
		page lost=5
		stack frames=schedule
		tick n=2
	EOF
	show -F trace,ip,sym --show-lost-events
	expect_equal 'n=1 PERF_RECORD_LOST lost 5 n=2' "$(xargs <"$T/out")"
	err_has 'the kernel dropped 5 records' 'trace-cmd record -b' 'left out 1 stack'
	printf 'page uncounted\ntick\n' | trace
	show
	expect_one_message 'dropped at least 1 records'
	trace <<-'EOF'
		option id=2 text="CPU: 0\x0aentries: 1\x0aoverrun: 30\x0acommit overrun: 0\x0adropped events: 4\x0a"
		page uncounted
		tick
	EOF
	show
	expect_one_message 'dropped 34 records'
}

test_options_move_and_scale_the_clock() {
	printf 'option id=7 text=500\noption id=14 data=03000000010000000000000000000000\ntick time=2000000000000\n' | trace
	show --ns -F time
	echo '3000.000000500:' | expect_out
	printf 'option id=4 text="local [x86-tsc]"\ntick\n' | trace
	show
	expect_one_message 'its clock counts ticks'
}

test_a_cut_file_gives_every_whole_event_and_one_warning() {
	# Each CPU has two pages, and a page holds 253 ticks of 16 bytes.
	for form in version=6 version=7; do
		ticks 1000 | trace $form
		start=$((($(wc -c <"$T/trace.dat") / 4096 - 4) * 4096))
		truncate -s $((start + 2 * 4096 + 16 + 10 * 16 + 7)) "$T/trace.dat"
		show -F cpu,trace
		expect_one_message 'it is cut short. Kept: 510 whole events'
		expect_equal '[001] n=19' "$(grep -F '[001]' "$T/out" | tail -n 1)"
	done
	{ ticks 2 | trace && printf '\017\0\0'; } >"$T/tail" && cat "$T/tail" >>"$T/trace.dat"
	show
	expect_one_message 'it is cut short. Kept: 2 whole events'
	head -c 300 "$T/trace.dat" >"$T/start"
	run_status 1 postperf script -i "$T/start"
	expect_one_message 'cut short or damaged before its first event'
}

test_statistics_tell_whose_pages_are_left_when_the_table_of_cpus_is_cut_off() {
	trace compress=zstd cpus=4 <<-'EOF'
		option id=2 text="CPU: 0\x0aentries: 0\x0a"
		option id=2 text="CPU: 1\x0aentries: 1\x0a"
		option id=2 text="CPU: 3\x0aentries: 1\x0a"
		tick cpu=3 n=1
		tick cpu=1 n=2
	EOF
	truncate -s -130 "$T/trace.dat"
	show -F cpu,trace
	expect_equal '[003] n=1 [001] n=2' "$(xargs <"$T/out")"
	expect_one_message 'it is cut short' 'their numbers are inferred'
}

test_damage_costs_only_its_page_or_chunk() {
	ticks 1000 | trace version=6
	overwrite $(($(wc -c <"$T/trace.dat") - 4 * 4096 + 16 + 100 * 16)) 64
	show -F trace --show-lost-events
	expect_one_message 'damaged bytes, the first at offset' 'Kept: 847 whole events'
	out_has 'n=200' 'n=508' 'n=1000' 'PERF_RECORD_LOST lost 0'
	run postperf doctor -i "$T/trace.dat"
	out_has 'some records are damaged'
	echo 'tick repeat=6000' | trace compress=zstd cpus=1
	overwrite 4100 16
	show
	expect_one_message 'damaged bytes' 'Kept: 3470 whole events'
}

test_a_latency_tracer_leaves_text_in_the_file() {
	for form in version=6 compress=zstd; do
		printf '%s\n' 'latency text="# tracer: irqsoff\x0a  cat-12    1d..1.   35us+: schedule <-sys_read\x0a"' | trace $form
		show
		echo 'cat 12 [001] 0.000035: function: schedule <-sys_read' | expect_out
	done
}

test_every_command_takes_it_in_every_wrapping() {
	mktrace "$T/trace.dat" compress=zstd <testdata/ftrace/events.txt
	cp testdata/ftrace/trace.txt "$T"
	tar -C "$T" -czf "$T/both.tgz" trace.txt trace.dat
	for capture in trace.dat trace.txt; do
		postperf script -i "$T/$capture" >"$T/plain"
		tar -C "$T" -cJf "$T/one.txz" $capture
		run postperf bundle -i "$T/$capture" -o "$T/bundle"
		for wrapped in one.txz bundle; do
			run postperf script -i "$T/$wrapped"
			expect_out <"$T/plain"
		done
		gzip <"$T/$capture" | postperf script -i - | expect_same "$T/plain" -
		run postperf export -i "$T/$capture" --format folded
		out_matches 'sys_read.*;vfs_read'
		run postperf diff "$T/$capture" "$T/$capture"
		run postperf html -i "$T/$capture" -o "$T/page.html"
		run postperf doctor --strict -i "$T/$capture"
		out_lacks 'no build ids' 'frame pointers'
		run_status 2 postperf script -i "$T/bundle" -o "$T/$capture"
	done
	run postperf report --header -s sym -i "$T/both.tgz"
	out_has 6.1.0-demo x86_64 fs_read
}

test_an_empty_or_unknown_file_says_what_to_do() {
	trace </dev/null
	show
	expect_one_message 'no samples' 'tracing_on'
	trace version=8 </dev/null
	run_status 1 postperf script -i "$T/trace.dat"
	expect_one_message 'version 8' 'trace-cmd convert'
}
