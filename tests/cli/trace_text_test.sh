# shellcheck shell=sh
# The text of tracefs and of trace-cmd report.

SAMPLE=testdata/ftrace/trace.txt

# Runs script on stdin, and leaves its lines in $T/out with single spaces.
show() {
	run postperf script -i - "$@"
	awk 'NF { $1 = $1; print }' "$T/out" >"$T/lines" && mv "$T/lines" "$T/out"
}

test_a_stack_goes_to_its_event_across_an_interrupt() {
	show --strict <$SAMPLE
	expect_empty "$T/err"
	expect_out <<-EOF
		my reader 7 [000] 10.000100: read: (vfs_read+0x0/0x100) fd=3 name="a b"
		0 vfs_read ([kernel.kallsyms])
		0 sys_read ([kernel.kallsyms])
		my reader 7 [000] 10.000110: softirq_raise: vec=1 [action=TIMER]
		0 on_timer ([kernel.kallsyms])
		0 vfs_read ([kernel.kallsyms])
		kworker/0:1-ev 21 [001] 10.000130: block_rq_issue: 8,16 WS 4096 () 2048 + 8 [kworker/0:1]
		my reader 7 [000] 10.000140: read__return: (sys_read+0x20/0x100 <- vfs_read) result=-11
		my reader 7 [000] 10.000150: sched_switch: prev_comm=my reader prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
	EOF
}

test_it_reads_the_same_however_it_was_saved() {
	postperf script -i $SAMPLE >"$T/clean"
	while read -r change; do
		sh -c "$change" <$SAMPLE >"$T/changed"
		run postperf script -i "$T/changed"
		expect_empty "$T/err"
		expect_out <"$T/clean"
	done <<-'EOF'
		grep -v '^#'
		sed -E 's/\] [d.][.a-z0-9]{4} /] /'
		sed -E 's/ +\[0+([01])\] / \1/'
		sed 's/$/\r/'
		tr '\n' '\r'
		iconv -t UTF-16
		tr -s ' '
		sed 's/^/> /'
		sed 's/^/[  812.000001] /'
		sed 's/read/\x1b[1mread\x1b[m/'
		sed 's/ /\xc2\xa0/g'
		sed G
		head -c -1
		echo 'root@demo:~# cat trace' && cat && printf '^C\nroot@demo:~# '
	EOF
}

test_columns_of_each_layout() {
	show --ns -F comm,pid,tid,cpu,time,event,trace <<-EOF
		a-1-12 (     10) [003] ..... 1.5: first: x=1
		<...>-13 (-------) [003] 2.000000001: second: x=2
		other:            b-14    [000]d..2. 3.25: (+750) third: x=3
		<...>-15 [000] 4.0: sched_switch: prev_comm=c prev_pid=15 prev_prio=1 prev_state=S ==> next_comm=d next_pid=2 next_prio=1
		b-14 [000] 5.0: vfs_read <-sys_read
		b-14 [000] 6.0: sys_read(fd: 3, count: 1f)
		b-14 [000] 7.0: sys_read -> 0xfffffffffffffff5
	EOF
	expect_out <<-EOF
		a-1 10/12 [003] 1.500000000: first: x=1
		:13 13/13 [003] 2.000000001: second: x=2
		b 14/14 [000] 3.250000000: third: x=3
		c 15/15 [000] 4.000000000: sched_switch: prev_comm=c prev_pid=15 prev_prio=1 prev_state=S ==> next_comm=d next_pid=2 next_prio=1
		b 14/14 [000] 5.000000000: function: vfs_read <-sys_read
		b 14/14 [000] 6.000000000: sys_enter_read: fd: 3, count: 1f
		b 14/14 [000] 7.000000000: sys_exit_read: 0xfffffffffffffff5
	EOF
}

test_frames_keep_what_the_text_says_and_no_more() {
	show -F ip,sym,symoff,dso <<-EOF
		a-1 [000] 1.0: e: x=1
		a-1 [000] 1.1: kernel_stack: <stack trace >
		=> schedule (ffffffff81000123)
		=> [FTRACE TRAMPOLINE]
		=> fs_read+0x1c/0x40 [demo_fs]
		a-1 [000] 1.2: <user stack trace>
		=>  <00007f0000001000>
	EOF
	expect_out <<-EOF
		ffffffff81000123 schedule ([kernel.kallsyms])
		0 fs_read+0x1c ([demo_fs])
		7f0000001000 [unknown] ([unknown])
	EOF
}

test_the_function_graph_becomes_entries_and_exits() {
	show -F tid,time,event,trace <<-EOF
		1.000000 |  0)  cat-17  |               |  vfs_read() {
		1.000002 |  0)  cat-17  |   3.500 us    |    fs_read();
		1.000006 |  0)  cat-17  |               |    /* tick: n=1 */
		1.000020 |  0)  cat-17  | + 20.000 us   |  }
		1.000030 |  0)  cat-17  | + 99.000 us   |  } /* sys_read */
	EOF
	expect_out <<-EOF
		17 1.000000: funcgraph_entry: --> vfs_read (0)
		17 1.000002: funcgraph_entry: --> fs_read (1)
		17 1.000005: funcgraph_exit: <-- fs_read (1) duration=3500
		17 1.000006: tick: n=1
		17 1.000020: funcgraph_exit: <-- vfs_read (0) duration=20000
		17 1.000030: funcgraph_exit: <-- sys_read (0) duration=99000
	EOF
	printf ' -----\n 1)  sh-2  =>  cat-17\n -----\n 1)   0.250 us    |  f();\n' | show -F comm,tid,trace
	printf 'cat 17 --> f (0)\ncat 17 <-- f (0) duration=250\n' | expect_out
	expect_one_message 'has no times' funcgraph-abstime
}

test_lost_events_are_counted_and_marked() {
	show -F cpu,trace --show-lost-events <<-EOF
		a-1 [001] 1.0: e: x=1
		CPU:1 [LOST 20 EVENTS]
		a-1 [001] 2.0: e: x=2
		CPU:0 [3 EVENTS DROPPED]
		a-1 [000] 3.0: e: x=3
	EOF
	expect_equal '[001] x=1 [001] PERF_RECORD_LOST lost 20 [001] x=2 [000] PERF_RECORD_LOST lost 3 [000] x=3' "$(xargs <"$T/out")"
	expect_one_message 'dropped 23 records'
	sed 's|7/7|7/107|' $SAMPLE | show
	expect_one_message 'dropped 100 records'
}

test_a_cut_or_damaged_text_gives_every_whole_event_and_one_warning() {
	head -c -30 $SAMPLE | show
	expect_one_message 'it is cut short. Kept: 4 whole events'
	out_lacks sched_switch
	{ cat $SAMPLE && tail -n 1 $SAMPLE | head -c -2; } | show
	expect_one_message 'it is cut short. Kept: 5 whole events'
	sed '15s/\[001.*/???/' $SAMPLE | show
	expect_one_message 'skipped 1 damaged line, the first at line 15. Kept: 4 whole events'
	sed 14q $SAMPLE | show
	expect_one_message 'its header counts 7 entries, and it has 4'
}

test_other_text_is_no_trace() {
	postperf script -i $SAMPLE >"$T/script"
	printf '1) call f();\n' >>"$T/script"
	run_status 1 postperf script -i "$T/script"
	expect_one_message "nor a trace.dat or ftrace's text"
}

test_an_event_that_names_no_code_has_no_symbol() {
	run postperf report --no-children -g none -s sym -e block_rq_issue -i $SAMPLE
	out_has '[?] [unknown]'
}

test_words_are_fields_to_sort_and_filter_by() {
	run postperf report -q --no-children -g none -s sector,rwbs --filter 'nr_sector == 8' -e block_rq_issue -i $SAMPLE
	out_matches '100.00% +2048 +WS'
}
