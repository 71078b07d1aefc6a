# shellcheck shell=sh
# mem report and c2c report. The offsets of members are those that pahole prints for data.c.
. tests/support/perf.sh
. tests/support/terminal.sh

D=testdata/memory
FIELDS=ip,tid,time,addr,cpu,weight,data_src

# Writes $T/perf.data: sharing.txt and then stdin.
sharing() {
	ln -sfn "$PWD/testdata/machines/x86_64/root" "$ROOT"
	cat $D/sharing.txt - | mkcapture "$T/perf.data"
}

# usage: accesses [FORMAT_FIELD...] <RECIPE
accesses() {
	cat $D/accesses.txt - | mkcapture "$T/perf.data" "$@"
}

# usage: rows COMMAND [OPTION...]
# Leaves the rows of a report on $T/perf.data in $T/out, with single spaces.
rows() {
	run postperf "$@" -i "$T/perf.data"
	awk '$1 ~ /%$/ { $1 = $1; print }' "$T/out" >"$T/rows"
	mv "$T/rows" "$T/out"
}

# usage: query FILTER COMMAND [OPTION...]
query() {
	filter=$1
	shift
	need_program jq
	run postperf "$@" -i "$T/perf.data" --json
	jq -c "$filter" "$T/out" >"$T/answer"
	mv "$T/answer" "$T/out"
}

# usage: names OPTION...
# The data symbols, for samples whose weights fall.
names() {
	rows mem report -s symbol_daddr "$@"
	cut -d' ' -f4- "$T/out" >"$T/names"
	mv "$T/names" "$T/out"
}

# Without what docs/differences-from-perf.md lists: widths, and the columns that perf fills with dashes.
squeezed() {
	sed '/^# (\(Tip:\|Cannot load tips\)/d; /^# \.\.\./d; s/,ipc_null//; s/IPC *\[IPC Coverage\]//
		s/  - *- *$//; s/,local_p_stage_cyc//; s/Local Retire Latency//; s/  */ /g; s/ $//; /^#\?$/d' "$T/out"
}

# usage: like_perf [OPTION...]
# With no images, so that every symbol is an address.
like_perf() {
	run_perf "$@" -i "$T/perf.data" --stdio
	squeezed | sed "${ONLY:-}" >"$T/perf.out"
	grep -q '%' "$T/perf.out" || fail "perf printed no results: $(cat "$T/err")"
	run postperf "$@" -i "$T/perf.data" --stdio
	squeezed | sed "${ONLY:-}" | expect_same "$T/perf.out" -
}

test_mem_report_is_perfs() {
	sharing </dev/null
	# Newer versions end each row with another latency.
	ONLY='s/\( N\/A 0\) 0$/\1/'
	like_perf mem report
	like_perf report --mem-mode
	like_perf mem report -s mem,snoop,tlb,locked
	like_perf mem report -s weight,local_weight
	like_perf report --mem-mode -s dcacheline,dso_daddr
	like_perf report --mem-mode -s phys_daddr,symbol_daddr,sym
	like_perf mem -t store report
}

test_c2c_report_is_perfs() {
	sharing </dev/null
	like_perf c2c report --no-source
	like_perf c2c report --no-source -d lcl -NN -c dso
	like_perf c2c report --no-source -d rmt -N -c pid,tid,iaddr
}

test_peer_snoops_are_perfs_and_rank_lines_where_there_are_no_hitms() {
	{
		grep -v '^sample' $D/sharing.txt
		echo 'sample ip=main.i1 addr=0x7000000 data_src=PEER weight=60 repeat=3'
		echo 'sample ip=main.i2 addr=0x7000048 data_src=REMOTE_PEER weight=200 cpu=2'
	} | mkcapture "$T/perf.data"
	query '[.display, [.lines[].counts | .local_peer, .remote_peer]]' c2c report
	expect_equal '["peer",[3,0,0,1]]' "$(cat "$T/out")"
	ONLY='1,/c2c details/d'
	like_perf c2c report --no-source -d peer -N
}

test_latency_weighs_and_a_plain_report_says_so() {
	sharing </dev/null
	rows mem report -e loads -s snoop
	# 1261, 712 and 220 of 2193 cycles.
	expect_out <<-EOF
		57.50% 9 HitM
		32.47% 5 None
		10.03% 1 Hit
	EOF
	err_lacks 'is a memory profile'
	rows report -e loads -s snoop
	out_has '60.00% HitM'
	err_has "'postperf mem report' weighs each access by its latency"
	rows report -e loads -s snoop --weight latency
	out_has '57.50% HitM'
	rows mem report -e loads -H -s weight,mem
	out_has '28.27% 2 620'
	run postperf mem report -i "$T/perf.data" -e loads -x , -F overhead,snoop -q
	out_has ' 57.50% ,HitM'
	run postperf export -i "$T/perf.data" --symfs "$ROOT" -e loads --weight latency --format folded
	out_has 'reader;read_block 1078'
}

test_all_three_latencies_and_the_page_size_in_both_byte_orders() {
	for endian in little big; do
		accesses endian=$endian <<-EOF
			event name=loads sample=ip,tid,addr,weight_struct,data_src,data_page_size
			sample ip=0x1000 addr=8 data_src=LFB weight=0x0003000200000009 data_page_size=0x200000 repeat=2
		EOF
		rows mem --data-page-size report -s mem,weight,local_ins_lat,ins_lat,local_retire_lat
		echo '100.00% 2 LFB/MAB hit 18 2 4 3 2M' | expect_out
	done
}

test_plain_weight_takes_no_latency_from_another_event() {
	mkcapture "$T/perf.data" <<-EOF
		event name=whole sample=identifier,ip,tid,time,weight_struct
		event name=plain sample=identifier,ip,tid,time,weight
		sample ip=0x1000 mode=user weight=0x7000000000001 repeat=48
		sample ip=0x1000 mode=user weight=1 repeat=48 event=1
	EOF
	run postperf report -q -j1 -i "$T/perf.data" -s local_retire_lat
	expect_equal "$(awk 'NF { print $2 }' "$T/out" | xargs)" '7 0'
}

test_every_part_of_data_src_is_decoded() {
	# The first is a locked load that hit RAM on another socket, in region 9, after a walk of the
	# page tables; it was forwarded, and blocked by data and address. The second says nothing.
	accesses <<-EOF
		event name=loads sample=$FIELDS
		sample ip=0x1000 weight=2 data_src=0x25e7a8a000042
		sample ip=0x1000 weight=1 data_src=0x1e05080021
	EOF
	rows mem report -s mem,snoop,tlb,locked,blocked
	expect_out <<-EOF
		66.67% 1 Remote socket, same board RAM hit Fwd Walker hit Yes Data Addr
		33.33% 1 N/A N/A N/A N/A N/A
	EOF
	query 'select(.access) | .access' script
	expect_out <<-EOF
		{"operation":["LOAD"],"level":["RAM"],"hit":true,"remote":true,"hops":"socket, same board","region":"memory 1","snoop":["Fwd"],"tlb":["Walker"],"tlb_hit":true,"locked":true,"blocked":["Data","Addr"]}
		{"operation":null,"level":null,"hit":null,"remote":null,"hops":null,"region":null,"snoop":null,"tlb":null,"tlb_hit":null,"locked":null,"blocked":null}
	EOF
}

test_members_of_a_foreign_kernel() {
	accesses endian=big <<-EOF
		include $D/s390x.txt
		header arch=s390x
		event name=loads sample=$FIELDS
		mmap time=0 pid=-1 tid=0 start=_text len=_etext-_text pgoff=_text path=[kernel.kallsyms]_text
		default pid=0 mode=kernel ip=touch data_src=HITM
		sample weight=20 addr=queues+128+4
		sample weight=19 addr=queues+9
		sample weight=18 addr=queues+42
		sample weight=17 addr=queues+56+8
		sample weight=16 addr=queues+72
		sample weight=15 addr=queues+80
		sample weight=14 addr=queues+81
		sample weight=13 addr=hidden.0+48
		sample weight=12 addr=zeroed+128
		sample weight=11 addr=ticks
	EOF
	names -k $D/s390x
	expect_out <<-EOF
		queues[1].nr_running
		queues[0]+0x9
		queues[0].load[3]+0x2
		queues[0].fair.weights[1][1]
		queues[0].{next|count}
		queues[0].{is_idle|is_online}
		queues[0].depth
		hidden.0.fair.clock
		zeroed[1].lock
		ticks+0x0
	EOF
	query .line_size c2c report
	expect_equal 256 "$(cat "$T/out")"
}

test_zeroed_data_of_a_program_is_named_in_the_anonymous_map_after_it() {
	accesses <<-EOF
		include $D/program.txt
		let base=0x555500000000 copy=0x7f0000000000
		event name=loads sample=$FIELDS
		mmap2 time=0 start=base len=0x1000 path=/program prot=5 flags=2
		mmap2 time=0 start=base+0x1000 len=0x1000 path=/program prot=3 flags=2
		mmap2 time=0 start=base+0x2000 len=0x8000 path=//anon prot=3 flags=2
		# The file is also mapped just to be read.
		mmap2 time=0 start=copy len=0x1000 path=/program prot=1 flags=2
		mmap2 time=0 start=copy+0x1000 len=0x8000 path=//anon prot=3 flags=2
		default mode=user ip=base+touch data_src=L1
		sample weight=9 addr=base+queues+4
		sample weight=8 addr=base+zeroed+128
		sample weight=7 addr=base+zeroed+0x1f80+16
		sample weight=6 addr=base+0x4000
		sample weight=5 addr=copy+0x1100
	EOF
	names --symfs $D
	expect_out <<-EOF
		queues[0].nr_running
		zeroed[1].lock
		zeroed[63].load[0]
		0x0000555500004000
		0x00007f0000001100
	EOF
}

test_per_cpu_variables_from_dwarf_and_from_btf() {
	mkcapture "$T/perf.data" <$D/kernel.txt
	expect_same $D/perf.data "$T/perf.data"
	for kernel in x86_64 x86_64-btf; do
		rows mem report -s symbol_daddr -k $D/$kernel
		out_has '25.00% 3 [k] runqueues.nr_running' 'current_task+0x0' 'cpu_number+0x0'
		err_has 'per-CPU variables are named for 2 of its CPUs'
	done
	out_has 'queues+0x80'
	err_has 'named without their members'
	query '.lines[1].data' c2c report -k $D/x86_64
	expect_out <<-EOF
		{"name":"runqueues.nr_running","variable":"runqueues","type":"struct queue","dso":"[kernel.kallsyms]","cpu":1,"inferred":true}
	EOF
	rows mem report -s symbol_daddr -k $D/x86_64 --no-infer
	out_lacks runqueues
}

test_per_cpu_area_needs_evidence() {
	{
		grep -v '^sample' $D/kernel.txt
		cat <<-EOF
			# One sample that may be late, an area that starts inside a page, and no named operand.
			sample ip=slide+by_address addr=cpu0+cpu_number data_src=L1 weight=6 exact=0
			sample ip=slide+by_address addr=cpu0+0x10008+cpu_number data_src=L1 weight=5
			sample ip=slide+by_register addr=cpu0+0x20000+8 data_src=L1 weight=4
			# Two that may be late, but agree.
			sample ip=slide+by_address addr=cpu1+cpu_number data_src=L1 weight=3 exact=0
			sample ip=slide+by_distance addr=cpu1+current_task data_src=L1 weight=2 exact=0
		EOF
	} | mkcapture "$T/perf.data"
	names -k $D/x86_64
	expect_out <<-EOF
		0xffff8881000000c0
		0xffff8881000100c8
		0xffff888100020008
		cpu_number+0x0
		current_task+0x0
	EOF
}

test_a_line_is_the_memory_and_not_its_address() {
	accesses <<-EOF
		event name=loads sample=$FIELDS
		default time=0 prot=3 len=0x2000
		mmap2 pid=1 start=0x10000 path=//anon flags=2
		mmap2 pid=2 start=0x10000 path=//anon flags=2
		mmap2 pid=1 start=0x20000 path=/dev/zero inode=7 flags=1
		mmap2 pid=2 start=0x50000 path=/dev/zero inode=7 flags=1 pgoff=0x1000
		mmap2 pid=2 start=0x20000 path=/dev/zero inode=8 flags=1
		default mode=user ip=0x1000 data_src=HITM
		sample pid=1 addr=0x21000 repeat=4
		sample pid=2 addr=0x50008 repeat=3
		sample pid=2 addr=0x21000 repeat=3
		sample pid=1 addr=0x10000 repeat=2
		sample pid=2 addr=0x10000
	EOF
	query '.lines[] | [.address, .pid, .counts.local_hitm]' c2c report
	expect_out <<-EOF
		["0x21000",null,7]
		["0x21000",null,3]
		["0x10000",1,2]
		["0x10000",2,1]
	EOF
	rows mem report -s dcacheline
	expect_equal '7 3 2 1' "$(cut -d' ' -f2 "$T/out" | xargs)"
}

test_line_size_is_the_headers() {
	# One cache: level 1, lines of 128 bytes, "Data".
	sharing <<-EOF
		feature bit=20 data=01000000010000000100000080000000400000000800000004000000446174610000000000000000
	EOF
	query '[.line_size, .lines[1].address]' c2c report
	expect_equal '[128,"0x7001000"]' "$(cat "$T/out")"
	query .line_size c2c report --double-cl
	expect_equal 256 "$(cat "$T/out")"
}

test_a_remote_hitm_is_not_counted_as_ram_too() {
	# As Skylake gives one: a hit in a remote L4, with no older bits for the level.
	accesses <<-EOF
		event name=loads sample=$FIELDS
		sample ip=0x1000 addr=0x2000 data_src=0x2868800042
	EOF
	query '.counts | [.remote_hitm, .remote_ram]' c2c report
	expect_equal '[1,0]' "$(cat "$T/out")"
}

test_wrong_input_is_explained() {
	plain=testdata/machines/x86_64/perf.data
	run_status 1 postperf mem report -i $plain
	expect_one_message "record with 'perf mem record'"
	run_status 1 postperf c2c report -i $plain
	expect_one_message "record with 'perf c2c record'"
	run_status 2 postperf report -i $plain -s snoop
	expect_one_message '--sort snoop needs' 'perf mem record'
	run_status 2 postperf mem -p report -i $D/perf.data
	err_has --phys-data
	run_status 2 postperf mem record ls
	expect_one_message 'run it with perf on the target'
	run_status 2 postperf c2c report -i $D/perf.data -d all
	err_has peer
	run postperf c2c report -i $D/perf.data -d rmt
	err_has 'no line is contended by that measure'
}

test_browser_weighs_by_latency() {
	start "postperf mem report --tui -i $PWD/$D/perf.data -k $PWD/$D/x86_64 -s symbol_daddr,sym"
	sees '45.00%'
	sees 'runqueues.nr_running'
}

test_a_missing_image_that_only_data_touches_is_reported() {
	sharing <<-EOF
		mmap2 time=0 start=0x9000000 len=0x1000 path=/lib/absent.so prot=5 flags=2
		mmap2 time=0 start=0x9001000 len=0x1000 path=/lib/absent.so prot=3 flags=2 pgoff=0x1000
		mmap2 time=0 start=0xa000000 len=0x1000 path=/var/table.db prot=3 flags=1
		sample ip=main.i1 addr=0x9001000 data_src=HITM
		sample ip=main.i1 addr=0xa000000 data_src=HITM
	EOF
	for command in mem c2c; do
		run postperf $command report -i "$T/perf.data" --symfs "$ROOT"
		expect_one_message '/lib/absent.so: its variables are unnamed'
	done
}
