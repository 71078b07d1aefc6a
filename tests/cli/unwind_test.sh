# shellcheck shell=sh
# testdata/unwind/stacks.c says what every stack of its captures must be.

fixtures=testdata/unwind
outer='variable large recurse recurse recurse run _start'
signal='handler (return_rt|return_plain|\[unknown\]) interrupted'

# Leaves in $T/stacks one line of names for each sample.
stacks_of() {
	run postperf script -F ip,sym "$@"
	awk 'NF { line = line sep $2; sep = " "; next } line { print line; line = sep = "" }' "$T/out" >"$T/stacks"
}

# usage: expect_whole_stacks CAPTURE VARIANT ENDING
expect_whole_stacks() {
	stacks_of -i "$fixtures/$1.data.xz" --symfs "$fixtures/${1%/*}/$2"
	# A sample may also fall in the outer functions, or in a trampoline whose vdso is not here.
	grep -Ev "^((leaf )?busy )?($signal )?$3\$|^((return_rt|return_plain) )?interrupted $3\$" "$T/stacks" |
		grep -Ev '^(large )?(recurse ){0,3}(run )?_start$|^\[unknown\]$' >"$T/wrong" || true
	# In one of its handlers s390x has SP in an untouched page, so the dumps there are empty.
	[ "$1" != s390x/perf ] || sed -Ei '/^(leaf )?busy$/d' "$T/wrong"
	expect_empty "$T/wrong"
	grep -Eq "^(leaf )?busy $3\$" "$T/stacks" || fail "$1 $2: no plain stack"
	grep -Eq "busy $signal $3\$" "$T/stacks" || fail "$1 $2: no stack through a signal"
}

captures='x86_64/perf i386/perf arm64/perf arm/perf arm/on-arm64 s390x/perf ppc64le/perf riscv64/perf'

test_eh_frame_and_exidx_give_whole_stacks() {
	for capture in $captures; do
		expect_whole_stacks "$capture" tables "$outer"
	done
}

# The names go with the section table, and with them the few steps that need a function's start.
test_exidx_is_found_without_section_headers() {
	cp "$fixtures/arm/tables/stacks" "$T/stacks"
	run postperf script -F ip -i "$fixtures/arm/perf.data.xz" --images "$T/stacks"
	mv "$T/out" "$T/whole"
	remove_section_headers "$T/stacks"
	run postperf script -F ip -i "$fixtures/arm/perf.data.xz" --images "$T/stacks"
	expect_equal 0 "$(diff -d "$T/whole" "$T/out" | grep -c '^>')"
	[ $(($(wc -l <"$T/out") * 10 / $(wc -l <"$T/whole"))) -ge 8 ] || fail 'most frames are lost'
}

test_compressed_debug_frame_gives_whole_stacks() {
	for capture in $captures; do
		expect_whole_stacks "$capture" debug_frame "$outer"
	done
}

test_prologues_stand_in_for_tables() {
	for capture in $captures; do
		ending=$outer
		# With no frame pointer, pushed arguments hide how deep the frame is.
		[ "$capture" != i386/perf ] || ending='variable large recurse'
		expect_whole_stacks "$capture" bare "$ending"
	done
}

test_threads_do_not_change_stacks() {
	run postperf script -j1 -i $fixtures/arm64/perf.data.xz --symfs $fixtures/arm64/tables
	mv "$T/out" "$T/one"
	run postperf script -j4 -i $fixtures/arm64/perf.data.xz --symfs $fixtures/arm64/tables
	expect_same "$T/one" "$T/out"
}

# usage: made_stacks ARCH VARIANT EVENT_KEYS <SAMPLES
made_stacks() {
	{
		echo "include $fixtures/$1/addresses.txt"
		echo "header arch=$1"
		echo "event name=cpu-clock type=1 $3"
		echo 'mmap2 start=0x10000200 len=0x2000 pgoff=0x200 path=/stacks'
		echo 'mmap2 start=0x20000000 len=0x1000 path=//anon'
		echo 'mmap2 start=0x30000000 len=0x1000 path=/missing.so'
		echo 'mmap2 start=0x7000 len=0x1000 path=[stack] data prot=3'
		echo 'default mode=user'
		cat
	} | mkcapture "$T/perf.data"
	stacks_of -i "$T/perf.data" --symfs "$fixtures/$1/$2"
	cp "$T/stacks" "$T/out"
}

# The registers are BP, SP and IP.
x86_dump='sample=ip,tid,time,regs_user,stack_user regs_user=0x1c0 stack_size=64'

test_no_caller_is_invented() {
	made_stacks x86_64 bare "$x86_dump" <<-'EOF'
		sample regs=0,0x7000,leaf stack_words=busy.ret1
		# No call comes before this address, and these are not code.
		sample regs=0,0x7000,leaf stack_words=busy.ret1+1
		sample regs=0,0x7000,leaf stack_words=0x7100
		sample regs=0,0x7000,leaf stack_words=0x50000000
		# A missing library's frame pointer is believed only if it skips no return address.
		sample regs=0x7008,0x7000,0x30000010 stack_words=1,0,busy.ret1
		sample regs=0x7008,0x7000,0x30000010 stack_words=busy.ret1,0,variable.ret1
	EOF
	expect_out <<-'EOF'
		leaf busy
		leaf
		leaf
		leaf
		[unknown] busy
		[unknown]
	EOF
}

test_a_capture_with_no_architecture_takes_its_programs() {
	mkcapture "$T/perf.data" killed <<-EOF
		include $fixtures/x86_64/addresses.txt
		event $x86_dump
		mmap2 start=0x10000200 len=0x2000 pgoff=0x200 path=/stacks
		sample mode=user regs=0,0x7000,leaf stack_words=busy.ret1
	EOF
	stacks_of -i "$T/perf.data" --symfs $fixtures/x86_64/tables
	expect_equal 'leaf busy' "$(cat "$T/stacks")"
}

test_jit_code_is_crossed_by_frame_pointers() {
	made_stacks x86_64 tables "$x86_dump" <<-'EOF'
		sample regs=0x7010,0x7000,0x20000010 stack_words=1,2,0x7028,0x20000100,0x20000200,0,busy.ret1
		# At its first instruction, the frame pointer is still the caller's.
		sample regs=0x7010,0x7000,0x20000000 stack_words=0x20000100,2,0,busy.ret1
	EOF
	expect_out <<-'EOF'
		[unknown] [unknown] busy
		[unknown]
	EOF
}

test_tables_of_a_hidden_map_are_not_used() {
	# With a return address below it, the frame pointer alone is not believed.
	words=busy.ret1,large.ret1,0,variable.ret1
	made_stacks x86_64 tables "$x86_dump" <<-EOF
		sample regs=0x7010,0x7000,leaf stack_words=$words
		mmap2 start=busy len=0x40 path=/missing.so
		sample regs=0x7010,0x7000,leaf stack_words=$words
	EOF
	expect_out <<-'EOF'
		leaf busy variable
		leaf [unknown]
	EOF
}

test_arm64_chain_gets_its_caller_from_the_link_register() {
	made_stacks arm64 tables 'sample=ip,tid,time,callchain,regs_user regs_user=0x40000000' <<-'EOF'
		sample chain=user,leaf,variable.ret1,large.ret1 regs=busy.ret1
		sample chain=user,leaf regs=busy.ret1
		sample chain=user,busy.ret1,variable.ret1,large.ret1 regs=busy.ret1
	EOF
	expect_out <<-'EOF'
		leaf busy variable large
		leaf busy
		busy variable large
	EOF
}

test_powerpc_chain_loses_the_stale_candidate() {
	made_stacks ppc64le tables 'sample=ip,tid,time,callchain' <<-'EOF'
		sample chain=user,leaf,busy.ret1,variable.ret1,large.ret1
		sample chain=user,busy.ret1,busy.ret1,variable.ret1,large.ret1
		sample chain=user,busy.ret1,variable.ret1,variable.ret1,large.ret1
	EOF
	expect_out <<-'EOF'
		leaf busy variable large
		busy variable large
		busy variable large
	EOF
}

test_doctor_says_why_stacks_stopped() {
	run postperf doctor -i $fixtures/s390x/perf.data.xz --symfs $fixtures/s390x/tables
	out_has 'the user stack is deeper than its dump'
}

test_script_prints_stacks_as_json() {
	run postperf script --json -i $fixtures/s390x/perf.data.xz --symfs $fixtures/s390x/tables
	expect_equal 1 "$(jq -s 'map(.schema) | unique | .[]' "$T/out")"
	out_has '"recurse"'
	run_status 2 postperf script --json --show-mmap-events -i $fixtures/s390x/perf.data.xz
}
