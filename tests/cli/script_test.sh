# shellcheck shell=sh
# The layouts are those that perf 6.1 prints for the same fields.

script() {
	run postperf script -q -i "$T/perf.data" "$@"
	sed 's/ *$//' "$T/out" >"$T/trimmed" && mv "$T/trimmed" "$T/out"
}

test_fields_replace_or_adjust_the_default() {
	mkcapture "$T/perf.data" <<-EOF
		event name=ticks period=7 sample=ip,tid,time,cpu,period
		comm time=0 pid=12 tid=13 name=worker
		sample pid=12 tid=13 cpu=3 time=17319076123 ip=0x1234 mode=user
	EOF
	script
	expect_out <<EOF
          worker    13 [003]    17.319076:          7 ticks:              1234 [unknown] ([unknown])
EOF
	script -F pid,tid,time --ns
	expect_out <<EOF
   12/13       17.319076123:
EOF
	script -F -comm,-period,-ip,-cpu,+pid
	expect_out <<EOF
   12/13       17.319076: ticks:
EOF
	run_status 1 postperf script -i "$T/perf.data" -F brstack
	expect_one_message "no 'brstack' field" "record with -b"
	run_status 2 postperf script -i "$T/perf.data" -F colour
	expect_one_message "unknown field 'colour'"
}

test_each_line_has_its_own_cpu_second_and_period() {
	mkcapture "$T/perf.data" <<-EOF
		event name=ticks sample=ip,tid,time,cpu,period
		default pid=12 tid=13 ip=0x1234 mode=user
		sample cpu=3 time=17000001000 period=7
		sample cpu=3 time=17999999999 period=7
		sample cpu=3 time=18000000000 period=7
		sample cpu=1027 time=18000001000 period=7
		sample cpu=3 time=18100002003 period=12345678901
	EOF
	script -F tid,cpu,time,period,event --ns
	expect_out <<EOF
   13 [003]    17.000001000:          7 ticks:
   13 [003]    17.999999999:          7 ticks:
   13 [003]    18.000000000:          7 ticks:
   13 [1027]    18.000001000:          7 ticks:
   13 [003]    18.100002003: 12345678901 ticks:
EOF
}

test_frequent_short_chains_stay_apart() {
	mkcapture "$T/perf.data" <<-EOF
		event sample=ip,tid,time,callchain
		default mode=user repeat=50
		sample ip=0xa chain=user,0xa
		sample ip=0xa chain=user,0xa,0xa
		sample ip=0xa chain=user,0xa,0xb
		sample ip=0xb chain=user,0xb,0xa
		sample ip=0xb chain=0xb,0xb,0xa
		sample ip=0xb chain=0xb
	EOF
	script -F ip
	awk 'NF { printf " %s", $1 } !NF { print "" }' "$T/out" | grep . | uniq -c | tr -s ' ' >"$T/stacks"
	mv "$T/stacks" "$T/out"
	expect_out <<EOF
 50 a
 50 a a
 50 a b
 50 b a
 50 b b a
 50 b
EOF
}

test_other_records_come_in_time_order() {
	mkcapture "$T/perf.data" <<-EOF
		event name=ticks sample=ip,tid,time
		sample time=5000 ip=0x10 mode=user
		lost time=6000 lost=3
		switch time=4000 out
		comm time=1000 name=sh exec
		mmap2 time=2000 start=0x1000 len=0x2000 path=/bin/sh prot=5 flags=2 major=8 minor=1 inode=9
		fork time=3000 pid=2 ppid=1 ptid=1
	EOF
	script -F time,ip --show-mmap-events --show-task-events --show-switch-events --show-lost-events
	expect_out <<EOF
    0.000001: PERF_RECORD_COMM exec: sh:1/1
    0.000002: PERF_RECORD_MMAP2 1/1: [0x1000(0x2000) @ 0 08:01 9 0]: r-xp /bin/sh
    0.000003: PERF_RECORD_FORK(2:2):(1:1)
    0.000004: PERF_RECORD_SWITCH OUT
    0.000005:                10
    0.000006: PERF_RECORD_LOST lost 3
EOF
}

test_deferred_user_chain_joins_each_of_its_samples() {
	capture_on x86_64 <<-EOF
		sample pid=100 chain=kernel,copy_bytes.i1,deferred,77
		sample pid=100 chain=kernel,spin_lock.i1,deferred,77
		sample pid=100 chain=kernel,spin_lock.i1,deferred,78
		callchain_deferred pid=100 cookie=77 chain=user,read_block.i1,main.ret1
	EOF
	script --symfs "$ROOT" -F ip,sym
	expect_equal "$(awk '{ printf "%s ", NF ? $2 : "|" }' "$T/out")" \
		"| copy_bytes read_block main | | spin_lock read_block main | | spin_lock | "
}

test_call_stack_branch_records_are_the_user_chain() {
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/x86_64/header.txt
		event sample=ip,tid,time,callchain,branch_stack branch_type=0x801
		include testdata/machines/x86_64/maps.txt
		sample pid=100 chain=kernel,copy_bytes.i1,user,read_block.i1 branches=main.i1,read_block,0,_start.i1,main,0
	EOF
	script --symfs testdata/machines/x86_64/root -F ip,sym
	expect_equal "$(awk 'NF { printf "%s ", $2 }' "$T/out")" "copy_bytes read_block main _start "
}

test_branch_flags_read_alike_in_both_byte_orders() {
	for endian in little big; do
		mkcapture "$T/perf.data" endian=$endian <<-EOF
			event sample=ip,tid,time,branch_stack branch_type=8
			sample ip=0x30 mode=user branches=0x20,0x30,0x400052,0x8,0x10,0x12d
		EOF
		script -F brstack
		expect_out <<EOF
 0x20/0x30/P/-/-/5/CALL  0x8/0x10/M/X/A/18/
EOF
	done
}

test_data_address_source_and_weight() {
	mkcapture "$T/perf.data" <<-EOF
		event sample=ip,tid,time,addr,weight,data_src
		sample ip=0x30 mode=user addr=0x7000 weight=42 data_src=0x68100142
	EOF
	script -F addr,data_src,weight
	expect_out <<EOF
            7000        68100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A              42
EOF
}

test_source_lines_are_those_of_the_call() {
	capture_on s390x <<-EOF
		sample pid=100 chain=kernel,copy_bytes.i1,demo_fs_read.ret1
	EOF
	script --symfs "$ROOT" -F ip,sym,srcline
	line=$(sed -n '/demo_fs_read/{n;s/.*://p;}' "$T/out")
	file=$(sed -n '/demo_fs_read/{n;s/ *\(.*\):.*/\1/p;}' "$T/out")
	sed -n "${line}p" "testdata/machines/src/$file" >"$T/source"
	expect_has "$T/source" "copy_bytes(to, file->data"
}

# Past the size at which the first pass is split among threads.
test_large_capture_reads_alike_with_one_thread_and_many() {
	mkcapture "$T/perf.data" <<-EOF
		event sample=ip,tid,time,raw
		default raw=$(printf '%02000d' 9)
		sample ip=0x10 mode=user repeat=12000
		comm name=late
		bytes data=00000000000000000000000000000000
		sample ip=0x20 mode=user repeat=15000
	EOF
	for threads in 1 3; do
		script -j$threads -F comm,ip
		expect_equal "$(uniq -c "$T/out" | xargs)" "12000 :1 10 15000 late 20"
		run postperf report -i "$T/perf.data" -j$threads -q -n -s comm
		expect_equal '15000 late 12000 :1' "$(awk 'NF { print $2, $3 }' "$T/out" | xargs)"
	done
}

test_recorded_elf_machine_tells_the_architecture() {
	mkcapture "$T/perf.data" <<-EOF
		header e_machine=40
		event period=1
		sample ip=0x10 mode=user
	EOF
	run_status 1 postperf script -i "$T/perf.data" --arch s390x
	expect_one_message "was recorded on arm, not on s390x"
}
