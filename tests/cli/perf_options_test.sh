# shellcheck shell=sh
# The less common options of report, annotate and probe, against perf where it has a layout for them.
. tests/support/perf.sh

# No two rows have the same shares, and the CPUs are in sockets 1 and 2.
uneven_capture() {
	pad=$(printf '%0122d' 0)
	capture_on x86_64 <<-EOF
		feature bit=13 data=0100000040000000302d31${pad}020000004000000030${pad}00004000000031${pad}000000000000010000000100000002000000
		default pid=100 cpu=0
		sample repeat=31 chain=kernel,hash_round.i3,hash_update.ret1,vfs_read.ret2,user,main.ret1
		sample repeat=7 chain=kernel,hash_update.i5,vfs_read.ret2,user,main.ret1
		sample time=1250000000 repeat=18 chain=kernel,copy_bytes.i3,vfs_read.ret2,user,main.ret1
		sample repeat=3 chain=kernel,vfs_read.i2,user,main.ret1
		sample repeat=10 chain=user,count_lines.i4,main.ret2
		sample repeat=1 chain=user,main.i1
		sample repeat=13 pid=0 cpu=1 chain=kernel,cpu_idle.i2
	EOF
}

report() {
	run postperf report -i "$T/perf.data" --symfs "$ROOT" "$@"
}

# usage: each_as_perf OPTIONS_FOR_ALL OPTIONS...
each_as_perf() {
	common=$1
	shift
	for options; do
		# shellcheck disable=SC2086 # several words
		same_as_perf report --stdio $common $options
	done
}

test_fields_and_widths() {
	uneven_capture
	each_as_perf '-g none' '-F overhead,sample,sym' '-F sym,period' '-F overhead_children,overhead_sys,sym' \
		'--show-cpu-utilization -s sym -n' '-w 10,20,4,6,7'
	each_as_perf '-g none --no-children' '-F sample,dso -s sym' '-F +period' '-s sample,sym' '-s sym,overhead' \
		'-w 3,3,0,8 -n' '-w 12,3,30,30 -t ,' '--show-cpu-utilization -s dso -t ,'
	report --json --show-cpu-utilization -s comm --no-children
	expect_equal '59 11' "$(jq -r '.tables[0].entries[0] | "\(.overhead_sys[0].samples) \(.overhead_us[0].samples)"' "$T/out")"
	run_status 2 postperf report -w wide
	expect_one_message "'wide'"
}

test_hierarchy() {
	uneven_capture
	each_as_perf --hierarchy '-g none' '-s comm,sym -n' '-g none -t ,' '-g none --percent-limit 40' '-g none -s sym'
	report -H --json -s comm,dso,sym
	expect_equal 'reader 70 [demo_hash] 38 hash_round 31' "$(jq -r '.tables[0].entries[0] |
		[.comm, .self[0].samples, (.entries[0] | .dso, .self[0].samples, (.entries[0] | .symbol.name, .self[0].samples))] |
		join(" ")' "$T/out")"
}

test_parents_and_symbol_filter() {
	uneven_capture
	each_as_perf '-g none' '--symbol-filter=_ --no-children' '-s parent -p vfs' '-s parent -p hash' '-p hash --no-children' \
		'-p hash_u --no-children -x -s sym'
	report -q -g none -s dso --symbol-filter hash_r --percentage relative
	expect_equal '100.00% 100.00% [demo_hash]' "$(xargs <"$T/out")"
	report --symbol-filter 'hash*'
	err_has 'takes plain text'
	run_status 2 postperf report -i "$T/perf.data" -p '('
	expect_one_message 'no regular expression'
}

test_time_socket_and_sizes() {
	uneven_capture
	each_as_perf '-g none --no-children' '-s time,sym' '-s time,comm --time-quantum 50ms --ns' '-s socket' '-s dso_size,dso'
	report -g none --no-children -s socket,sym
	out_matches '15.66% +002 +.k. cpu_idle'
	# perf adds empty columns for the IPC to this key.
	report -q -g none --no-children -s symbol_size
	awk 'NF { print $1, $2 }' "$T/out" >"$T/ours"
	cd "$ROOT" || exit
	run_perf report -i "$T/perf.data" --symfs . -k boot/vmlinux-6.1.0-demo --stdio -q -g none --no-children -s symbol_size
	awk 'NF { print $1, $2 }' "$T/out" | expect_same - "$T/ours"
	run_status 2 postperf report -i "$T/perf.data" -s time --time-quantum soon
	expect_one_message "'soon'"
}

test_tasks_and_maps() {
	capture_on x86_64 <<-EOF
		mmap2 pid=100 start=0x10000 len=0x4000 pgoff=0x1000 inode=7 path=/lib/wide.so
		mmap2 pid=100 start=0x11000 len=0x1000 inode=8 path=/lib/narrow.so
		fork pid=101 ppid=100 ptid=100
		fork pid=101 tid=102 ppid=101 ptid=101
		comm pid=101 tid=102 name=helper
		sample pid=100 chain=user,main.i1
	EOF
	each_as_perf '' --tasks --mmaps
	report --mmaps --json
	expect_equal '101 0x12000 0x3000' "$(jq -r '.tasks[3] | "\(.ppid) \(.maps[2].start) \(.maps[2].offset)"' "$T/out")"
}

test_counts_by_thread() {
	mkcapture "$T/perf.data" <<-EOF
		event name=cpu-clock type=1 config=0 read=enabled,running,id
		sample pid=7 ip=0x1000
		record type=8 pid=7 words=0x700000007,1234,1,1,1
		record type=8 pid=7 words=0x800000007,50,1,1,1
		record type=8 pid=7 words=0x800000007,6,1,1,1
	EOF
	run_perf report --stdio -T -i "$T/perf.data"
	sed -n '/PID/,$p' "$T/out" >"$T/theirs"
	expect_has "$T/theirs" 1234 56
	run postperf report -T -i "$T/perf.data"
	sed -n '/PID/,$p' "$T/out" | expect_same "$T/theirs" -
}

test_topology() {
	uneven_capture
	run_perf report --header-only -I -i "$T/perf.data"
	grep 'sibling\|Core ID' "$T/out" >"$T/theirs"
	expect_has "$T/theirs" 'Socket ID 2'
	report --header-only -I
	grep 'sibling\|Core ID' "$T/out" | expect_same "$T/theirs" -
	report --header-only -I --json
	expect_equal 1 "$(jq '.header.topology.cpus[0].socket' "$T/out")"
}

branch_capture() {
	ln -sfn "$PWD/testdata/machines/x86_64/root" "$ROOT"
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/x86_64/header.txt
		event period=1000 sample=ip,tid,time,cpu,period,callchain,branch_stack branch_type=8
		include testdata/machines/x86_64/maps.txt
		feature bit=15 words=0
		default pid=100 cpu=0 chain=kernel,hash_round.i3,hash_update.ret1,vfs_read.ret2,user,main.ret1
		sample repeat=3 branches=hash_update.i5,hash_round,0x52,hash_update.i2,hash_update.i4,0x71,vfs_read.i6,hash_update,2
		sample branches=hash_update.i5,hash_round,0x91,hash_update.i2,hash_update.i4,0x72,vfs_read.i6,hash_update,2
	EOF
}

# Of 52 cycles, one block took 7 four times, and the other 5, 5, 5 and 9. perf 6.1 crashes with
# this option, so the layout here is that which perf 7.3 prints.
test_total_cycles() {
	branch_capture
	report --total-cycles
	grep '^# *Sampled\|^# \.\.\|^ .*%' "$T/out" >"$T/ours"
	expect_same - "$T/ours" <<-EOF
		# Sampled Cycles%  Sampled Cycles  Avg Cycles%  Avg Cycles                                                   [Program Block Range]         Shared Object
		# ...............  ..............  ...........  ..........  ......................................................................  ....................
		           53.85%              28       53.85%           7                                      [demo_hash.c:18 -> demo_hash.c:17]           [demo_hash]
		           46.15%              24       46.15%           6                                      [demo_hash.c:17 -> demo_hash.c:17]           [demo_hash]
	EOF
	report --total-cycles --json
	expect_equal '52 4' "$(jq -r '.tables[0] | "\(.cycles) \(.blocks[0].runs)"' "$T/out")"
}

test_branch_history() {
	branch_capture
	report --branch-history -q
	sed -n '/---/,$s/^ *-*//p' "$T/out" | sed '/^$/d; s/ [a-z_]*[.c:+]*[0-9][0-9]*//' >"$T/graph"
	expect_same - "$T/graph" <<-EOF
		hash_round
		hash_update (predicted:75.0% cycles:6)
		hash_update
		hash_update (predicted:25.0% cycles:7)
		hash_update
		vfs_read
		hash_update
		vfs_read
		main
	EOF
}

test_intel_syntax_is_objdumps() {
	need_program x86_64-linux-gnu-objdump
	file=testdata/machines/x86_64/root/usr/bin/reader
	for function in count_lines main; do
		run postperf annotate -M intel -x $file --json $function
		jq -r '.functions[0].instructions[] | select(.target | not) | "\(.mnemonic) \(.operands)"' "$T/out" | awk '{ $1 = $1 } 1' >>"$T/ours"
		x86_64-linux-gnu-objdump -M intel --no-show-raw-insn --disassemble=$function $file |
			sed -n 's/ *#.*//; /</d; s/^ *[0-9a-f]*:\t//p' | awk '{ $1 = $1 } 1' >>"$T/theirs"
	done
	expect_has "$T/theirs" ' PTR ['
	expect_same "$T/theirs" "$T/ours"
}

probe() {
	run postperf probe -k testdata/probe/x86_64/vmlinux "$@"
}

test_probe_adds_nothing_and_filters_names() {
	probe -F 'slab_*'
	first=$(head -n 1 "$T/out")
	tail -n +2 "$T/out" >"$T/rest"
	probe -F --filter "(slab_* | none) & !$first"
	expect_same "$T/rest" "$T/out"
	probe --add "$first"
	out_has " $first+0"
	err_has 'nothing was added'
	probe -n "$first"
	err_lacks 'nothing was added'
	run_status 2 postperf probe -F --filter '(a'
	expect_one_message "not '(a'"
}

# perf names the function where postperf names its symbol, and leaves out the constant.
test_probe_ranges_are_perfs() {
	probe -V slab_alloc --range
	out_matches 'mode.@<slab_alloc.constprop.0..0-36.>'
	sed -n '/mode/d; s/.*\t\(.*\)\t@<slab_alloc.constprop.0\(.*\)>.*/\1 \2/p' "$T/out" | sort >"$T/ours"
	run_perf probe -k "$PWD/testdata/probe/x86_64/vmlinux" -V slab_alloc.constprop.0 --range
	sed -n 's/.*\t\(.*\)\t@<slab_alloc\(.*\)>.*/\1 \2/p' "$T/out" | sort >"$T/theirs"
	expect_has "$T/theirs" '+['
	expect_same "$T/theirs" "$T/ours"
}

test_inlined_functions_get_rows() {
	file=testdata/dwarf/gcc5
	# addr2line gives two names for an address in inlined code, the inner one first.
	for address in $(objdump -d $file | sed -n 's/^ *\([0-9a-f]*\):.*/\1/p'); do
		addr2line -fi -e $file "$address" >"$T/names"
		[ "$(wc -l <"$T/names")" -le 2 ] || break
	done
	# shellcheck disable=SC2046 # the segment's offset and address
	set -- $(readelf -lW $file | awk '$1 == "LOAD" && / E / { print $2, $3, $5 }')
	mkcapture "$T/perf.data" <<-EOF
		event sample=ip,tid,time,period
		build_id path=/gcc5 mode=user id=$(readelf -n $file | sed -n 's/.*Build ID: //p')
		mmap2 pid=1 start=$2 len=0x1000 pgoff=$1 path=/gcc5
		sample mode=user ip=0x$address
	EOF
	run postperf report -i "$T/perf.data" --symfs testdata/dwarf -s sym --inline
	out_has "100.00%  [.] $(head -n 1 "$T/names") (inlined)"
}

test_what_is_missing_names_its_nearest_equivalent() {
	run_status 2 postperf report --asm-raw
	expect_one_message 'an option of postperf annotate'
	run_status 2 postperf report --socket-filter 0
	expect_one_message 'postperf lacks' --cpu
	# Every option of the installed perf is taken, or is answered with advice.
	for command in report annotate probe; do
		need_program perf
		for option in $(perf $command -h 2>&1 | sed -n 's/^ *\(-., \)\?\(--[a-z0-9-]*\).*/\2/p'); do
			postperf $command "$option" --help >/dev/null 2>>"$T/messages" || true
		done
	done
	expect_has "$T/messages" --itrace
	expect_lacks "$T/messages" 'unknown option' 'leave it out'
}
