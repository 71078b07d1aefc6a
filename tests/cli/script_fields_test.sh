# shellcheck shell=sh
# script's times, registers, instructions and other records, and -D: against perf, and by their values.
. tests/support/perf.sh

# usage: capture_with ARCH EVENT_FIELDS [FORMAT_FIELD...] <RECIPE
capture_with() {
	machine=testdata/machines/$1 event=$2
	shift 2
	ln -sfn "$PWD/$machine/root" "$ROOT"
	{
		printf '%s\n' "include $machine/header.txt" "event period=1000 $event" "include $machine/maps.txt" 'default pid=100'
		cat
	} | mkcapture "$T/perf.data" "$@"
}

script() {
	run postperf script -i "$T/perf.data" --symfs "$ROOT" "$@"
}

expect_json() {
	need_program jq
	expect_equal "$2" "$(jq -c "$1" "$T/out" | paste -sd ' ')"
}

three_samples() {
	# The clock stood at 5 s at 23:59:59 UTC on 28 February 2024.
	capture_with x86_64 clockid=1 <<-EOF
		feature bit=29 words=0x100000001,1709164799000000000,5000000000
		sample time=5500000000 chain=user,count_lines.i3
		sample time=5500250000 chain=user,count_lines.i4
		sample time=7000000000 chain=kernel,vfs_read.i7
	EOF
}

test_relative_times() {
	three_samples
	script --json --deltatime
	expect_json .deltatime '0 250000 1499750000'
	run_status 2 postperf script --reltime --deltatime
	same_as_perf script --reltime
	same_as_perf script --deltatime --ns
}

test_relative_times_are_the_same_with_any_jobs() {
	echo 'sample repeat=30000 chain=user,main.i1' | capture_on x86_64
	script -j4 --deltatime -F time
	expect_equal '1 0.000000: 29999 0.000001:' "$(uniq -c "$T/out" | xargs)"
}

test_time_of_day() {
	three_samples
	run env TZ=Asia/Tokyo postperf script -F tod "$T/perf.data"
	printf '%s \n' '2024-02-28 23:59:59.500000' '2024-02-28 23:59:59.500250' '2024-02-29 00:00:01.000000' | expect_out
	run_status 1 postperf script -F +tod testdata/machines/arm64/perf.data
	expect_one_message 'record with -k'
	export TZ=UTC
	same_as_perf script -F comm,tod,time
}

test_registers_and_page_sizes() {
	for row in 'arm64 0x1e0000001 x0,x29,lr,sp,pc' 'arm 0xf001 r0,ip,sp,lr,pc' 'ppc64le 0x1b00000003 r0,r1,nip,msr,ctr,link' \
		's390x 0x300018001 R0,R15,FP0,MASK,PC' 'riscv64 0x80000407 pc,ra,sp,a0,t6' 'x86_64 0x810181 AX,SP,IP,R8,R15'; do
		# shellcheck disable=SC2086 # several words
		set -- $row
		values=$(seq -s, "$(echo "$3" | awk -F, '{ print NF }')")
		echo "sample ip=main mode=user regs=$values intr_regs=$values data_page_size=2097152 code_page_size=4096" |
			capture_with "$1" "sample=ip,tid,time,regs_user,regs_intr,data_page_size,code_page_size regs_user=$2 regs_intr=$2"
		script --json -F +uregs
		expect_json '(.uregs | keys_unsorted | join(",")), first(.uregs[]), .data_page_size' "\"$3\" \"0x1\" 2097152"
	done
	same_as_perf script -F ip,iregs,uregs,data_page_size,code_page_size
}

test_instructions() {
	three_samples
	script -G -F ip,dsoff,disasm
	out_has "(/usr/bin/reader+0x22a)		mov \$0x0,%edx" '([kernel.kallsyms]+0x'
	out_matches 'call [a-z_]+\+0x0$'
	err_has 'kernel instructions of 33.33%' --kcore
	script --json -F +insn,+dsoff --symbols count_lines
	expect_json '[.insn, .insnlen, .dsoff]' '["ba 00 00 00 00",5,"0x22a"] ["48 8d 35 ca 11 00 00",7,"0x22f"]'
	run postperf script -F insn,insnlen "$T/perf.data"
	out_has ' ilen: 0'
	err_has 'instructions are missing from 100.00% of samples'
	same_as_perf script -F +insn,+insnlen --symbols count_lines
}

test_a_call_in_a_module_names_its_relocation() {
	echo 'sample chain=kernel,demo_fs_read.ret1-5' | capture_on x86_64
	script -F disasm
	out_matches '^		call [a-z_]+$'
}

test_a_poke_counts_from_its_time() {
	capture_on x86_64 <<-EOF
		sample chain=kernel,vfs_read.i1
		text_poke addr=vfs_read.i1 old_len=1 new_len=1 bytes=90cc
		sample chain=kernel,vfs_read.i1
	EOF
	script -F insn
	printf ' insn: %s\n' 90 cc | expect_out
}

# main calls count_lines, which goes once round its loop and returns. The newest branch is first.
branch_capture() {
	capture_with x86_64 'sample=ip,tid,time,branch_stack branch_type=8' <<-EOF
		sample mode=user ip=main.i6 branches=count_lines+0x32,main.i5,0x41,count_lines+0x2d,count_lines.i5,0x72,main.i4,count_lines,0x32
	EOF
}

test_instructions_between_branches() {
	branch_capture
	script -F brstackdisasm --max-blocks 1
	out_has 'jne count_lines+0x16' '# MISPRED 4 cycles [11] 2.50 IPC'
	out_lacks 'call count_lines'
	script --json -F +brstackinsn,+brstackoff
	expect_json '(.brstackinsn | length, map(select(.taken).cycles)), .branches[0].to.dsoff' '26 [3,7,4] "0x270"'
	perf_has_our_layout || return 0
	same_as_perf script -F ip,brstackinsn
	same_as_perf script -F ip,brstackinsnlen --max-blocks 1
	# perf gives offsets only while it has not opened the program.
	run_perf script -F brstackoff -i "$T/perf.data"
	mv "$T/out" "$T/theirs"
	script -F brstackoff
	expect_same "$T/theirs" "$T/out"
}

test_branches_that_do_not_fit_the_code() {
	capture_with x86_64 'sample=ip,tid,time,branch_stack branch_type=8' <<-EOF
		sample mode=user ip=main.i6 branches=count_lines+1,main,0,main.i4,count_lines,0
	EOF
	script -F brstackinsn
	out_has 'mismatch of LBR data and executable' '... not reaching sample ...'
}

test_source_lines() {
	capture_on x86_64 <<-EOF
		default pid=100
		sample repeat=2 chain=user,count_lines.i4
		sample chain=user,main.i1
	EOF
	script -F tid,srccode --source-dir testdata/machines/src
	line() { printf '|%-8d %s\n' "$1" "$(sed -n "$1p" testdata/machines/src/reader.c | expand)"; }
	printf '%s\n' '  100 ' "$(line 18)" '  100 ' '  100 ' "$(line 24)" | expect_out
	script -F tid,srccode
	err_has '--source-dir'
}

other_records() {
	capture_with x86_64 '' <<-EOF
		sample time=3000 chain=user,main.i1
		namespaces time=4000 count=7 links=4,1,4,2,4,3,4,4,4,5,4,6,4,7
		round
		cgroup time=2000 cgroup=7 path=/system.slice
		ksymbol time=5000 addr=0xffffffffa0000000 len=64 name=bpf_prog_1
		bpf_event time=6000 program=12
		text_poke time=7000 mode=kernel addr=vfs_read.i1 old_len=1 new_len=1 bytes=90cc
		round
	EOF
}

test_other_records() {
	other_records
	script -F time --ns --show-round-events --show-cgroup-events
	expect_equal '0.000003000: PERF_RECORD_FINISHED_ROUND 0.000002000: PERF_RECORD_CGROUP cgroup: 7 /system.slice PERF_RECORD_FINISHED_ROUND' "$(xargs <"$T/out")"
	same_as_perf script -G --show-namespace-events --show-cgroup-events --show-bpf-events --show-text-poke-events
	same_as_perf script -G --show-round-events --show-cgroup-events
}

test_switching_on_and_off() {
	mkcapture "$T/perf.data" <<-EOF
		event name=work
		event name=begin
		event name=end
		$(for event in 0 1 0 2 0 1 0; do echo "sample event=$event ip=1"; done)
	EOF
	run postperf script -F event --switch-on begin --switch-off end "$T/perf.data"
	expect_equal 'work: work:' "$(xargs <"$T/out")"
	run_status 2 postperf script --switch-on nothing "$T/perf.data"
	set -- script -F time,event --switch-on begin --switch-off end --show-on-off-events -i "$T/perf.data"
	run_perf "$@"
	xargs <"$T/out" >"$T/theirs"
	run postperf "$@"
	xargs <"$T/out" | expect_same "$T/theirs" -
}

test_raw_dump() {
	fields=identifier,ip,tid,time,addr,cpu,period,callchain,branch_stack,regs_user,stack_user,weight,data_src,phys_addr
	capture_with x86_64 "sample=$fields branch_type=8 regs_user=0x181 stack_size=16 flags=exclude_callchain_user" <<-EOF
		id_index count=1 entries=1,0,0,-1
		time_conv shift=31 mult=5 zero=9
		sample chain=kernel,vfs_read.i1 branches=main.i4,count_lines,0x32 regs=1,2,3 stack_words=1,2 weight=9 addr=0x1000
		lost lost=3
		aux offset=16 size=32 flags=1
		switch out
		exit ppid=1 ptid=1
	EOF
	script -D
	out_has '@perf.data [0x' 'PERF_RECORD_SAMPLE(IP, 0x1): 100/100' '.... SP    0x0000000000000002' ' ... thread: reader:100' 'vfs_read+0x2'
	run postperf report -D -i "$T/perf.data"
	out_has 'PERF_RECORD_LOST: id:1: lost:3' 'Aggregated stats'
	perf_has_our_layout || return 0
	for command in 'script -G' report; do
		edit='s/: unhandled!$//; s|@/.*/|@|; /^#*$/d; /^# To display/d; /dso: /d; /cpu-clock: /d'
		# shellcheck disable=SC2086 # several words
		set -- $command -D -i "$T/perf.data"
		run_perf "$@"
		sed "$edit" "$T/out" >"$T/theirs"
		run postperf "$@"
		sed "$edit" "$T/out" | expect_same "$T/theirs" -
	done
}

test_raw_dump_has_every_record_of_any_form() {
	for form in layout=file layout=pipe layout=dir compress=81; do
		rm -rf "$T/perf.data"
		mkcapture "$T/perf.data" $form <testdata/capture-seeds/records.txt
		run postperf report -D -i "$T/perf.data"
		expect_equal "$(awk '$1 == "TOTAL" { n += $3 } $1 == "COMPRESSED" { n -= $3 } END { print n }' "$T/out")" "$(grep -c '\]: event: ' "$T/out")"
	done
}

test_perfs_scripts_are_exports() {
	three_samples
	for row in flamegraph:flamegraph stackcollapse:folded gecko:firefox; do
		run postperf export --format "${row#*:}" -i "$T/perf.data"
		mv "$T/out" "$T/export"
		run postperf script report "${row%:*}" -i "$T/perf.data"
		expect_same "$T/export" "$T/out"
	done
	run postperf script -i "$T/perf.data" report flamegraph -- --allow-download --title Mine
	out_has Mine
	run_status 2 postperf script report sctop
	expect_one_message 'flamegraph, stackcollapse or gecko'
}
