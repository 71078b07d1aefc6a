# shellcheck shell=sh
# Intervals: how they are paired, and each command that shows them. Times are in milliseconds.

FORMATS=testdata/intervals/formats.txt
ASLEEP=kernel,copy_bytes+4,demo_fs_read.ret1,user,main.ret1
WAKING=kernel,demo_fs_read+4,user,count_lines.i1

# usage: record ARCH ID... <RECIPE
# Writes $T/perf.data with those tracepoints, in that order. Task 100 is reader.
record() {
	arch=$1
	shift
	[ "$arch" = s390x ] && order=big || order=little
	mktrace "$T/formats" version=6 "endian=$order" <$FORMATS
	ROOT=testdata/machines/$arch/root
	{
		echo "include testdata/machines/$arch/header.txt"
		echo "feature bit=1 data=@$T/formats"
		for id; do
			name=$(sed -n "s/.*system=\([^ ]*\) name=\([^ ]*\) id=$id .*/\1:\2/p" $FORMATS)
			echo "event name=$name type=2 config=$id ${RATE:-period=1} sample=identifier,ip,tid,time,cpu,period,callchain,raw"
		done
		echo "include testdata/machines/$arch/maps.txt"
		echo 'comm time=0 pid=200 name=writer'
		cat
	} | mkcapture "$T/perf.data"
}

# usage: switch MS CPU FROM STATE TO, as the first event
switch() {
	echo "sample time=${1}000000 cpu=$2 pid=$3 raw_words=1,0,0,$3,120,$4,0,0,$5,120 chain=$ASLEEP"
}

# usage: wake MS CPU WAKER TASK [EVENT [COMMON_FIELDS]]
wake() {
	echo "sample event=${5:-1} time=${1}000000 cpu=$2 pid=$3 raw_words=${6:-0},0,0,$4 chain=$WAKING"
}

# usage: event NUMBER MS TID WORDS [KEY=VALUE...]
event() {
	number=$1 ms=$2 tid=$3 words=$4
	shift 4
	echo "sample event=$number time=${ms}000000 pid=$tid raw_words=0,$words chain=$ASLEEP $*"
}

on_capture() {
	run postperf "$@" -i "$T/perf.data" --symfs "$ROOT"
}

# Leaves "KIND TID BEGIN END NAME [WAKER or ERROR]" in $T/out for each interval.
list() {
	need_program jq
	run postperf latency --list --json "$@"
	jq -r '.intervals[] | [.kind, .tid, .begin_ns / 1e6, .end_ns / 1e6, .name, .waker.comm // .error // empty] | join(" ")' \
		"$T/out" >"$T/list"
	mv "$T/list" "$T/out"
}

list_capture() {
	list -i "$T/perf.data" --symfs "$ROOT" "$@"
}

# reader sleeps twice and is preempted once. A kernel thread sleeps nearly all the time.
record_waits() {
	record "${1:-x86_64}" 1 "${2:-2}" <<-EOF
		comm time=0 pid=9 name=kworker/1:0
		$(switch 1000 0 0 0 100)
		$(switch 1001 1 9 128 200)
		$(switch 1010 0 100 1 0)
		$(wake 1040 1 200 100)
		$(switch 1042 0 0 0 100)
		$(switch 1044 1 200 1 0)
		$(wake 1045 0 100 200)
		$(switch 1050 0 100 256 200)
		$(switch 1058 0 200 1 100)
		$(switch 1060 0 100 2 0)
		$(wake 1070 0 0 100 1 0x08000800080000)
		$(switch 1071 0 0 0 100)
		$(wake 1900 0 100 9)
		$(switch 1901 1 0 0 9)
	EOF
}

test_a_wait_is_blocked_and_then_runnable() {
	for arch in x86_64 s390x; do
		record_waits $arch
		list_capture --tid 100,200 --time ,1.065
		[ "$arch" = x86_64 ] && by='[irq]' || by=swapper
		expect_out <<-EOF
			blocked 100 1010 1040 S writer
			runnable 100 1040 1042 swapper writer
			blocked 200 1044 1045 S reader
			runnable 200 1045 1050 reader reader
			runnable 100 1050 1058 writer
			blocked 100 1060 1070 D $by
		EOF
		err_has 'left open are in no figure: 1 blocked'
	done
}

test_a_wakeup_may_come_before_its_switch_or_not_at_all() {
	record x86_64 1 2 3 4 <<-EOF
		$(switch 1000 0 0 0 100)
		$(wake 1009 1 200 100)
		$(switch 1010 0 100 1 0)
		$(wake 1011 1 200 100 2)
		$(switch 1012 0 0 0 100)
		$(wake 1015 1 200 100)
		$(switch 1020 0 100 1 0)
		$(wake 1025 1 200 100)
		$(wake 1026 1 200 100 2)
		$(switch 1027 0 0 0 100)
		$(switch 1030 0 100 2 0)
		$(switch 1039 0 0 0 100)
		fork time=1040000000 pid=100 tid=101 ppid=100 ptid=100
		$(wake 1041 0 100 101 3)
		$(switch 1044 0 100 16 101)
	EOF
	list_capture
	expect_out <<-EOF
		runnable 100 1010 1012 swapper writer
		blocked 100 1020 1025 S writer
		runnable 100 1025 1027 swapper writer
		blocked 100 1030 1039 D
		runnable 101 1041 1044 reader reader
	EOF
	expect_empty "$T/err"
}

# The loss is told only at 1050, after another CPU has ended a wait that spans it.
test_nothing_is_paired_across_lost_events() {
	record x86_64 1 2 <<-EOF
		$(switch 1000 0 100 1 0)
		$(wake 1005 0 0 100)
		$(switch 1006 0 0 0 100)
		$(switch 1010 0 100 1 0)
		$(switch 1011 1 0 0 200)
		$(wake 1040 0 0 100)
		$(switch 1041 0 0 0 100)
		lost time=1050000000 cpu=1 lost=4
		$(switch 1060 0 100 0 0)
		$(switch 1061 0 0 0 100)
	EOF
	list_capture
	expect_out <<-EOF
		blocked 100 1000 1005 S swapper
		runnable 100 1005 1006 swapper swapper
		runnable 100 1060 1061 swapper
	EOF
	err_has 'events were lost are in no figure: 1 blocked, 1 runnable'
}

# usage: calls_around LINE...
# Task 7 makes three calls on CPU 0. The lines go between the first and the second.
calls_around() {
	calls='a-7 [000] %s: sys_enter: NR 0 (0, 0, 0, 0, 0, 0)\na-7 [000] %s: sys_exit: NR 0 = 0\n'
	# shellcheck disable=SC2059
	{ printf "$calls" 1.0 1.5 && printf '%s\n' "$@" && printf "$calls" 3.0 3.5 5.0 5.5; } >"$T/trace"
	list -i "$T/trace" --arch x86_64
	cut -d ' ' -f 3 "$T/out" | xargs
}

test_a_gap_lasts_until_its_own_buffer_resumes() {
	expect_equal '1000 3000 5000' "$(calls_around 'b-8 [001] 2.0: e: x=1')"
	expect_equal 1000 "$(calls_around 'b-8 [001] 2.0: e: x=1' 'CPU:1 [LOST 9 EVENTS]')"
	expect_equal '3000 5000' "$(calls_around 'one:                b-8 [001] 2.0: e: x=1' \
		'two: CPU:1 [9 EVENTS DROPPED]' 'two:                b-8 [001] 2.5: e: x=1')"
}

test_a_loss_that_only_the_closing_sums_show_lasts_to_the_end() {
	record x86_64 1 2 <<-EOF
		$(switch 1000 0 100 1 0)
		$(wake 1005 0 0 100)
		$(switch 1006 0 0 0 100)
		$(switch 1010 0 100 1 0)
		$(switch 1011 1 0 0 200)
		$(wake 1040 0 0 100)
		lost_samples time=0 lost=4
	EOF
	list_capture
	expect_out <<-EOF
		blocked 100 1000 1005 S swapper
		runnable 100 1005 1006 swapper swapper
	EOF
}

# usage: sleep_twice <RECIPE
# Task 100 sleeps from 990 and from 1010. CPU 1's next events, which are missing, would end the second.
sleep_twice() {
	{
		switch 990 0 100 1 0 && switch 995 0 0 0 100 && switch 996 1 0 0 200
		printf 'round\nround\n'
		switch 1010 0 100 1 0 && switch 1040 0 0 0 100
		cat
	} | record x86_64 1
}

test_nothing_is_paired_across_what_damage_took() {
	switch 1020 1 200 0 0 | sleep_twice
	list -i "$T/perf.data" --kind blocked
	expect_equal '990 1010' "$(cut -d ' ' -f 3 "$T/out" | xargs)"
	{
		echo 'bytes data=ffffffffffff0000ffffffffffff0000'
		switch 1041 1 200 0 0 && printf 'round\nround\n'
		switch 1050 0 100 1 0 && switch 1060 0 0 0 100
	} | sleep_twice
	list -i "$T/perf.data" --kind blocked
	expect_equal '990 1050' "$(cut -d ' ' -f 3 "$T/out" | xargs)"
	echo 'record type=9 words=1 header_size=4000' | sleep_twice
	list -i "$T/perf.data" --kind blocked
	expect_equal 990 "$(cut -d ' ' -f 3 "$T/out" | xargs)"
}

test_sampled_tracepoints_are_not_paired() {
	RATE=freq=99 record_waits
	on_capture doctor
	out_has 'only some events of sched:sched_switch'
	run_status 1 postperf latency -i "$T/perf.data"
	err_has 'only some events of sched:sched_switch were recorded'
}

test_tables_histograms_and_the_slowest() {
	record_waits
	on_capture latency --kind blocked -s comm --histogram --slowest 1
	out_has '# 3 intervals, and 1 left open' \
		'        2   40.000 ms   20.000 ms   10.000 ms   30.000 ms   30.000 ms  reader' \
		'        3   41.000 ms   13.667 ms   10.000 ms   30.000 ms   30.000 ms  (all)' \
		'   16.777 ms   33.554 ms         1  ****' '# Histogram of blocked:  writer' \
		' 30.000 ms  from 1.010000  reader[100]  S, woken by writer[200]' '	demo_fs_read+0x4 ([demo_fs])'
	err_has 'left out 0.899 s in which kernel threads slept'
	on_capture latency --kind blocked --idle -s comm,sym,caller
	out_matches '^ +1 +899.000 ms .* kworker/1:0 +\[k\] copy_bytes +copy_bytes\+0x4$'
	need_program jq
	on_capture latency --json --comms reader --slowest 1 --histogram
	expect_equal '["blocked",2,40000000,20000000,10000000,30000000,2,"writer","demo_fs_read"]' \
		"$(jq -c '.kinds[0] | [.kind, .count, .total_ns, .mean_ns, .median_ns, .p99_ns, (.histogram | length),
			(.slowest[0].waker | .comm, .stack[0].symbol)]' "$T/out")"
}

test_each_kind_is_an_event() {
	record_waits
	for wanted in off-cpu:51 latency:blocked:40 latency:runnable:11; do
		on_capture export --format folded -e "${wanted%:*}" --comms reader
		echo "reader;main;demo_fs_read;copy_bytes ${wanted##*:}000000" | expect_out
	done
	on_capture export --format folded -e off-cpu --comms reader --time 1.02,1.041
	out_has ' 21000000'
	on_capture export --format folded -e latency:blocked --filter 'prev_state == 2'
	out_has ' 10000000'
	on_capture export --format folded -e wall-clock --comms reader
	out_has 'reader;[unknown] 20000000' 'copy_bytes 51000000'
	on_capture report -e off-cpu --comms reader --no-children -g none -s sym
	out_matches '100.00% +\[k\] copy_bytes'
	on_capture report -e off-cpu -s comm
	out_lacks ' 9[0-9].'
	on_capture report -e latency:blocked --tid 100 --no-children -g none -s name,waker,caller
	out_matches '75.00% +S +writer +copy_bytes'
	on_capture report
	out_lacks off-cpu
	err_has 'one of off-cpu, wall-clock, latency:blocked, latency:runnable'
	run_status 1 postperf report -i "$T/perf.data" -e latency:lock
	err_has "perf record -a -g -e lock:contention_begin"
}

test_switch_records_give_waits_without_root() {
	ROOT=testdata/machines/arm64/root
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/arm64/header.txt
		event name=cpu-clock type=1 config=0 period=1000000
		event name=context-switches type=1 config=3 period=1
		include testdata/machines/arm64/maps.txt
		default pid=100
		sample time=1001000000 chain=user,count_lines.i1
		sample event=1 time=1009000000 chain=$ASLEEP
		switch time=1010000000 out
		switch time=1040000000
		switch time=1050000000 out misc=0x4000
		switch time=1053000000
	EOF
	list_capture
	printf 'blocked 100 1010 1040 sleeping\nrunnable 100 1050 1053 [unknown]\n' | expect_out
	on_capture export --format folded -e wall-clock
	expect_out <<-EOF
		reader;[unknown] 3000000
		reader;count_lines 1000000
		reader;main;demo_fs_read;copy_bytes 30000000
	EOF
	expect_empty "$T/err"
}

test_perfs_off_cpu_sums_count_towards_totals_alone() {
	ROOT=testdata/machines/x86_64/root
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/x86_64/header.txt
		event name=offcpu-time type=1 config=10 period=1
		include testdata/machines/x86_64/maps.txt
		sample pid=100 time=2000000000 period=700000000 chain=user,main.ret1
		sample pid=100 time=0xffffffff00000000 period=50000000 chain=user,main.ret1
	EOF
	list_capture
	echo 'blocked 100 1300 2000 sleeping' | expect_out
	on_capture latency
	out_matches '^ +1 +750.000 ms +700.000 ms +700.000 ms'
	on_capture export --format folded -e off-cpu
	echo 'reader;main 750000000' | expect_out
}

# Call 3 is close on x86-64, read on s390x and i386, and io_cancel on arm64 and riscv64.
test_system_calls_have_the_targets_names() {
	for wanted in x86_64:close s390x:read arm64:io_cancel ppc64le:read riscv64:io_cancel; do
		record "${wanted%:*}" 5 6 <<-EOF
			mmap2 time=0 pid=100 start=0x3ff00000000 len=0x1000 path=[vdso]
			$(event 0 1000 100 3)
			$(event 1 1002 100 3,-9)
			$(event 0 1003 100 1023)
			$(event 1 1004 100 1023,0)
			$(event 0 1005 100 3)
		EOF
		list_capture
		printf 'syscall 100 1000 1002 %s EBADF\nsyscall 100 1003 1004 syscall_1023\n' "${wanted#*:}" | expect_out
		err_has 'left open are in no figure: 1 syscall'
	done
	record x86_64 5 6 <<-EOF
		mmap2 time=0 pid=200 start=0xf7f00000 len=0x1000 path=[vdso]
		$(event 0 1000 200 3)
		$(event 1 1002 200 3,1)
	EOF
	list_capture
	echo 'syscall 200 1000 1002 read' | expect_out
}

test_newer_system_calls_are_named_from_the_kernels_table() {
	mktrace "$T/formats" version=6 <$FORMATS
	mkelf "$T/vmlinux" <<-EOF
		elf machine=243 word=8 endian=little
		build_id id=0123456789
		section addr=0xffffffff80000000 size=32
		symbol name=_text type=notype value=0xffffffff80000000
		symbol name=__riscv_sys_ni_syscall value=0xffffffff80000000 size=16
		symbol name=__riscv_sys_invented value=0xffffffff80000010 size=16
		section name=.rodata addr=0xffffffff80001000 width=8 words=$(yes 0xffffffff80000000 | head -n 900 | tr '\n' ,)0xffffffff80000010
		symbol name=sys_call_table type=object value=0xffffffff80001000 size=7208
	EOF
	mkcapture "$T/perf.data" <<-EOF
		header arch=riscv64
		build_id id=0123456789
		feature bit=1 data=@$T/formats
		event name=raw_syscalls:sys_enter type=2 config=5 sample=identifier,tid,time,period,raw
		event name=raw_syscalls:sys_exit type=2 config=6 sample=identifier,tid,time,period,raw
		mmap time=0 pid=-1 start=0xffffffff80000000 len=32 pgoff=0xffffffff80000000 path=[kernel.kallsyms]_text
		$(for call in 82 899 900; do
			echo "sample time=${call}000000 raw_words=0,$call"
			echo "sample event=1 time=${call}000000 raw_words=0,$call,0"
		done)
	EOF
	list -i "$T/perf.data" -k "$T/vmlinux"
	printf 'syscall 1 82 82 fsync\nsyscall 1 899 899 syscall_899\nsyscall 1 900 900 invented\n' | expect_out
}

test_the_other_kinds_in_a_trace_dat() {
	for order in little big; do
		mktrace "$T/trace.dat" endian=$order <<-EOF
			include $FORMATS
			symbol name=flush_work at=0xffff1000
			symbol name=walk_tree at=0xffff2000
			symbol name=the_end at=0xffff3000
			default tid=7 dev=0x800001
			block_rq_issue time=1000000 sector=64 nr_sector=8 rwbs=WS
			block_rq_issue time=2000000 sector=64 nr_sector=8 rwbs=R
			block_rq_issue time=3000000 rwbs=FF
			block_rq_complete time=4000000 sector=64 nr_sector=8 rwbs=R error=-5
			block_rq_complete time=5000000 rwbs=WS
			block_rq_complete time=6000000 sector=-1 rwbs=FF
			block_rq_complete time=7000000 sector=64 nr_sector=8 rwbs=WS
			softirq_entry time=8000000 vec=3
			irq_handler_entry time=9000000 irq=24 name=eth0
			irq_handler_exit time=10000000 irq=24
			softirq_exit time=11000000 vec=3
			workqueue_execute_start time=12000000 work=0x99 function=0xffff1000
			enters time=13000000 __probe_ip=0xffff2000
			enters time=14000000 __probe_ip=0xffff2000
			leaves time=15000000 __probe_func=0xffff2000
			leaves time=16000000 __probe_func=0xffff2000
			workqueue_execute_end time=17000000 work=0x99
			sys_enter_fsync time=18000000 fd=3
			contention_begin time=19000000 lock_addr=0x40 flags=33
			contention_begin time=20000000 lock_addr=0x40 flags=32
			contention_end time=21000000 lock_addr=0x40
			sys_exit_fsync time=22000000 ret=-28
			block_rq_issue time=23000000 rwbs=FF
			block_rq_issue time=24000000 rwbs=FF
			block_rq_complete time=25000000 rwbs=FF
			block_rq_complete time=26000000 rwbs=FF
			block_rq_issue time=27000000 rwbs=FF
			block_rq_complete time=28000000 rwbs=FF
		EOF
		list -i "$T/trace.dat"
		expect_out <<-EOF
			block 7 1 7 8,1 WS
			block 7 2 4 8,1 R EIO
			block 7 3 6 8,1 FF
			softirq 7 8 11 NET_RX
			irq 7 9 10 eth0
			work 7 12 17 flush_work
			function 7 13 16 walk_tree
			function 7 14 15 walk_tree
			syscall 7 18 22 fsync ENOSPC
			lock 7 19 21 mutex
			block 7 27 28 8,1 FF
		EOF
		err_has 'left open are in no figure: 2 block'
	done
}

test_text_gives_intervals() {
	cat >"$T/trace.txt" <<-EOF
		# tracer: nop
		  job-7 [000] d..2. 1.000000: sync: (vfs_fsync+0x4/0x80)
		  job-7 [000] d..2. 1.001000: sched_switch: prev_comm=job prev_pid=7 prev_prio=120 prev_state=D ==> next_comm=swapper/0 next_pid=0 next_prio=120
		  <idle>-0 [000] d.s2. 1.004000: sched_waking: comm=job pid=7 prio=120 target_cpu=000
		  <idle>-0 [000] d..2. 1.005000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=job next_pid=7 next_prio=120
		  job-7 [000] d..2. 1.006000: synced: (do_fsync+0x38/0x70 <- vfs_fsync)
		  job-7 [000] d..2. 1.007000: contention_begin: 00000000a1b2c3d4 (flags=SPIN|READ)
		  job-7 [000] d..2. 1.008000: contention_end: 00000000a1b2c3d4 (ret=0)
	EOF
	list -i "$T/trace.txt" --kind function,blocked,lock
	printf 'function 7 1000 1006 vfs_fsync\nblocked 7 1001 1004 D [softirq]\nlock 7 1007 1008 rwlock:R\n' | expect_out
}

test_the_users_own_pairs() {
	record x86_64 15 13 <<-EOF
		$(event 0 1000 100 1,0)
		$(event 0 1001 100 2,0)
		$(event 1 1003 200 1)
		$(event 1 1007 100 2)
	EOF
	set -- --begin workqueue:workqueue_execute_start --end softirq_entry
	list_capture "$@" --key work=vec
	printf 'custom 100 %s workqueue:workqueue_execute_start\n' '1000 1003' '1001 1007' | expect_out
	on_capture export --format folded "$@" -e latency:custom
	out_has ' 6000000'
	run_status 2 postperf latency -i "$T/perf.data" "$@" --key work
	err_has "irq:softirq_entry has no field 'work'; it has vec,"
	run_status 2 postperf latency -i "$T/perf.data" --begin nothing --end softirq_entry
	err_has 'has no such event'
	run_status 2 postperf latency -i "$T/perf.data" --end softirq_entry
	err_has 'needs both --begin and --end'
}

test_a_capture_without_intervals_says_what_to_record() {
	for command in latency 'sched latency' 'sched timehist'; do
		# shellcheck disable=SC2086
		run_status 1 postperf $command -i testdata/machines/arm/perf.data
		expect_one_message 'perf record -a -g -e sched:sched_switch,sched:sched_waking' --switch-events
	done
	run_status 2 postperf latency --kind blocking
	err_has 'the kinds are blocked, runnable,'
}

test_sched_agrees_with_perf() {
	record_waits x86_64 3
	on_capture sched latency -p
	grep 'reader' "$T/out" >"$T/ours"
	expect_has "$T/ours" '|     20.000 ms |        3 | avg:   3.667 ms | max:   8.000 ms | max start:     1.050000 s | max end:     1.058000 s'
	on_capture sched timehist --state -w --comms reader
	out_matches '^ +1.050000 \[0000\]  reader\[100\] +32.000 +2.000 +8.000 +R +copy_bytes <- demo_fs_read <- main$'
	out_matches '^ +1.045000 \[0000\]  reader\[100\] +awakened: writer\[200\]$'
	on_capture sched timehist -s
	out_matches '^ +reader\[100\] +-1 +3 +20.000 +2.000 +6.666 +10.000 +36.06 +0$' 
	need_program perf
	for view in 'latency -p' 'timehist --no-call-graph'; do
		# Beyond the headings and its first waits, perf takes "R+" for a sleep.
		# shellcheck disable=SC2086
		HOME=$T perf sched -f -i "$T/perf.data" $view 2>/dev/null | head -n 4 >"$T/perfs"
		# shellcheck disable=SC2086
		on_capture sched $view
		head -n 4 "$T/out" | expect_same "$T/perfs" -
	done
}

# Far more records than the two threads of a scan pass between them at once.
test_sched_latency_is_the_same_on_any_number_of_threads() {
	mktrace "$T/formats" version=6 <$FORMATS
	awk -v make=switches -v size=40000 -f tests/bench/recipes.awk | (cd "$T" && mkcapture perf.data)
	for threads in 1 2; do
		run postperf sched latency -i "$T/perf.data" -j$threads
		out_matches 'task1001:1001 +\| +0.400 ms \| +40 \|'
		mv "$T/out" "$T/on-$threads"
	done
	expect_same "$T/on-1" "$T/on-2"
}

test_trace_prints_calls_and_their_sums() {
	record x86_64 5 6 <<-EOF
		$(event 1 1000 100 59,0)
		$(event 0 1001 100 74)
		$(event 0 1002 200 3)
		$(event 1 1003 200 3,-9)
		$(event 1 1007 100 74,0)
		$(event 0 1008 100 74)
		$(event 1 1010 100 74,0)
	EOF
	on_capture trace --max-stack 0
	tr -s ' ' <"$T/out" >"$T/short"
	expect_same - "$T/short" <<-EOF
		 ? ( ): reader/100 ... [continued]: execve()) = 0
		 1.000 ( ): reader/100 fsync() ...
		 2.000 ( 1.000 ms): writer/200 close() = -1 EBADF (Bad file descriptor)
		 1.000 ( 6.000 ms): reader/100 ... [continued]: fsync()) = 0
		 8.000 ( 2.000 ms): reader/100 fsync() = 0
	EOF
	on_capture trace -s --errno-summary
	out_has ' reader (100), 5 events, 71.4%' 'EBADF: 1' \
		'   fsync                  2      0     8.000     2.000     4.000     6.000     50.00%'
	on_capture trace -e '!clo*' --duration 3 --max-stack 0
	expect_equal '1.000 6.000 fsync()' "$(awk '{ print $1, $3, $6 }' "$T/out")"
}

test_lock_contention_names_the_caller() {
	record x86_64 7 8 <<-EOF
		ksymbol time=0 addr=0xffffffffe0000000 len=0x100 name=rwsem_down_write_slowpath
		sample time=1000000000 pid=100 raw_words=0,0x40,4 chain=kernel,0xffffffffe0000010,copy_bytes+4
		$(event 1 1003 100 0x40,0)
	EOF
	on_capture lock contention
	expect_out <<-EOF
		 contended   total wait     max wait     avg wait         type   caller

		         1      3.00 ms      3.00 ms      3.00 ms      rwsem:W   copy_bytes+0x4
	EOF
	on_capture lock con -t -F wait_min
	out_matches '^ +3.00 ms +100   reader$'
	on_capture lock contention -Y mutex
	out_lacks rwsem
}

test_perfs_other_commands_get_a_pointer() {
	run_status 2 postperf kwork report
	expect_one_message 'postperf latency --kind irq,softirq,work'
	run_status 2 postperf sched -f map
	expect_one_message 'postperf sched timehist -V'
	run_status 2 postperf record -a
	expect_one_message 'with perf on the target'
	run_status 2 postperf sched
	expect_one_message 'latency|timehist'
}

test_firefox_gets_markers() {
	need_program jq
	record_waits
	on_capture export --format firefox --tid 100
	expect_equal '' "$(jq -r -f tests/support/firefox_profile.jq "$T/out")"
	expect_equal '["blocked",0,30,"blocked S","woken by writer[200]",5]' \
		"$(jq -c '.shared.stringArray as $names | .threads[0].markers | [$names[.name[0]], .startTime[0] - 10,
			.endTime[0] - 10, .data[0].name, .data[0].detail, .length]' "$T/out")"
}

test_perfetto_gets_tracks_slices_and_samples() {
	need_program protoc
	record_waits
	on_capture export --format perfetto --tid 100
	protoc --decode_raw <"$T/out" | tr -s ' \n' ' ' >"$T/fields"
	expect_has "$T/fields" '60 { 4 { 1: 100 2: 100 5: "reader" }' '60 { 2: "CPU 0"' \
		'8: 1010000000 11 { 22: "blocked" 23: "blocked S" 4 { 10: "detail" 6: "woken by writer[200]" }' \
		'8: 1000000000 11 { 22: "running" 23: "reader"' '8: 1040000000 11 { 9: 2' \
		'5 { 1: 1 2: "main" }' '7 { 1: 1 2: 1 2: 2 2: 3 }' '8: 1010000000 66 { 1: 0 2: 100 3: 100 4: 1 5: 1'
	expect_equal "$(grep -o ' 9: 1 11:' "$T/fields" | wc -l)" "$(grep -o '{ 9: 2 11:' "$T/fields" | wc -l)"
}

test_two_kinds_may_have_a_row_of_the_same_name() {
	cat >"$T/trace" <<-EOF
		a-7 [000] d.h.. 10.000125: irq_handler_entry: irq=9 name=flush
		a-7 [000] d.h.. 10.000126: irq_handler_exit: irq=9 ret=handled
		w-9 [001] ..... 10.000150: workqueue_execute_start: work struct ffff888000002000: function flush
		w-9 [001] ..... 10.000160: workqueue_execute_end: work struct ffff888000002000: function flush
	EOF
	run postperf latency -i "$T/trace"
	out_matches '^ +1 +1.000 us .* flush$'
	out_matches '^ +1 +10.000 us .* flush$'
}
