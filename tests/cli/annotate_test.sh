# shellcheck shell=sh

fixtures=testdata/annotate
demo=testdata/machines/x86_64
base=0xffffffff81a00000

# usage: query JQ_FILTER
query() {
	jq -r "$1" "$T/out"
}

# usage: at OFFSET JQ_FILTER
at() {
	query ".functions[0].instructions[] | select(.offset == $(($1))) | $2"
}

# A kernel whose .text starts with _text. Its contents and symbols come from stdin.
make_vmlinux() {
	{
		echo "elf machine=x86_64"
		echo "let base=$base"
		echo 'build_id id=1111111111111111111111111111111111111111'
		cat
		echo 'symbol name=_text value=base type=notype section=.text'
	} | mkelf "$T/vmlinux"
}

# usage: make_capture PATH SLIDE [EVENT_LINES]; the samples come from stdin, and use "text".
make_capture() {
	{
		echo "let text=$base+$2"
		echo 'header arch=x86_64'
		echo 'build_id path=[kernel.kallsyms] id=1111111111111111111111111111111111111111 mode=kernel'
		echo "${3:-event name=cycles period=1}"
		echo 'default mode=kernel'
		echo 'mmap pid=-1 start=text len=0x1000 pgoff=text path=[kernel.kallsyms]_text'
		cat
	} | mkcapture "$1"
}

annotate_capture() {
	run postperf annotate -i "$T/perf.data" -k "$T/vmlinux" "$@"
}

nops() {
	printf '90%.0s' $(seq "$1")
}

make_entry_code() {
	make_vmlinux <<-EOF
		section addr=base size=0x200 data=$(nops $((0x128)))730f fill=0x90
		symbol name=entry value=base+0x20 size=315 type=notype
		symbol name=return_via_sysret value=base+0xe6 type=notype
	EOF
}

test_jump_counts_from_the_function_and_not_from_an_inner_label() {
	make_entry_code
	make_capture "$T/perf.data" 0x200000 <<-EOF
		sample ip=text+0x21
		sample ip=text+0x139 repeat=3
	EOF
	annotate_capture
	out_matches '↓ jae +119$'
	out_matches '^ +75.00 119: +nop$'
	out_matches '^ +return_via_sysret:$'
	out_has 'ffffffff81c00020 <entry>:'
	run postperf annotate --json -k "$T/vmlinux" entry
	expect_equal '{"address":"0xffffffff81a00139","symbol":"entry","offset":281,"inside":true}' \
		"$(at 0x108 '.target | tojson')"
}

test_inner_label_lists_the_function_around_it() {
	make_entry_code
	run postperf annotate --json -k "$T/vmlinux" return_via_sysret
	expect_equal 'return_via_sysret entry 315' "$(query '.functions[0] | "\(.symbol) \(.name) \(.size)"')"
}

test_jumps_to_a_neighbour_and_a_cold_part_leave_by_name() {
	run postperf annotate --json -k $fixtures/x86_64.elf work
	expect_equal 'work.cold+0x8 work.cold 8 false' \
		"$(at 0x1c '"\(.operands) \(.target.symbol) \(.target.offset) \(.target.inside)"')"
	expect_equal 'next false' "$(at 0x30 '"\(.operands) \(.target.inside)"')"
	expect_equal work.cold "$(query '.functions[0].cold_parts[].symbol')"
	run postperf annotate --json -k $fixtures/x86_64.elf work.cold
	expect_equal 'work.cold 3' "$(query '.functions[0] | "\(.symbol) \(.instructions | length)"')"
}

test_module_branches_follow_their_relocations() {
	for arch in x86_64 i386 s390x arm64 arm ppc64le riscv64; do
		run postperf annotate --json -m $fixtures/$arch.ko work
		expect_equal 'null outside 0,0x8 work.cold 8' "$(query '[.functions[0].instructions[].target |
			select(. and (.symbol == "outside" or .symbol == "work.cold")) |
			"\(.address) \(.symbol) \(.offset)"] | join(",")')"
	done
}

test_big_endian_arm_module_keeps_its_addends_in_little_endian_code() {
	# BE8; "bl ." with R_ARM_CALL, then "bx lr".
	mkelf "$T/be8.ko" <<-EOF
		elf machine=arm type=rel endian=big flags=0x05800000
		section name=.text data=feffffeb1eff2fe1
		symbol name=work value=0 size=8
		reloc offset=0 type=28 symbol=outside
	EOF
	run postperf annotate -m "$T/be8.ko" work
	out_matches 'bl +outside$'
}

test_return_thunk_is_a_return_with_a_target() {
	run postperf annotate --json -m $fixtures/x86_64.ko work
	expect_equal 'return __x86_return_thunk' "$(at 0x2e '"\(.flow) \(.target.symbol)"')"
}

test_unknown_opcode_is_shown_as_bytes_and_the_listing_goes_on() {
	make_vmlinux <<-EOF
		section addr=base data=900631c0c3
		symbol name=odd value=base size=5
	EOF
	make_capture "$T/perf.data" 0 <<-EOF
		sample ip=text+1
		sample ip=text+2 repeat=2
		sample ip=text+3
	EOF
	annotate_capture
	out_matches '^ +25.00 +\.byte +0x06 +# not decoded$'
	out_matches '^ +75.00 +xor +%eax,%eax$'
	annotate_capture --json
	expect_equal 'nop,,xor,ret' "$(query '[.functions[0].instructions[].mnemonic] | join(",")')"
}

test_arrows_need_no_other_program() {
	program=$(command -v postperf)
	run env PATH= "$program" annotate -k $fixtures/arm64.elf work
	out_has '↑ b.ne   1c' '↓ cbz    x0, 30' '↓ tbz    w2, #0, 44'
}

test_no_op_branch_has_no_arrow_and_its_own_address() {
	run postperf annotate -k $fixtures/s390x.elf work
	out_matches '^ +jgnop +1000020 '
	out_matches '^ +jgnop +1000042 '
}

test_function_without_samples_is_listed() {
	make_entry_code
	make_capture "$T/perf.data" 0 </dev/null
	annotate_capture entry
	out_has 'Samples: 0 ' '↓ jae'
}

test_misspelt_name_gets_the_nearest() {
	run_status 1 postperf annotate -k $fixtures/x86_64.elf wrok
	expect_one_message "x86_64.elf: no function 'wrok'; did you mean work?"
	run_status 1 postperf annotate -i $demo/perf.data --symfs $demo/root hash_rond
	expect_one_message 'did you mean hash_round?'
	run postperf annotate -k $fixtures/x86_64.elf --skip-missing wrok next
	out_has '<next>:'
	err_has 'did you mean work?'
}

test_thumb_function_with_a_sample_on_its_first_byte() {
	mkelf "$T/program" <<-EOF
		elf machine=arm type=dyn
		section addr=0x1000 offset=0x1000 data=10b501df0148007810bd00bf34120000
		symbol name=first value=0x1001 size=16
	EOF
	mkcapture "$T/perf.data" word=4 <<-EOF
		header arch=armv7l
		event name=cycles period=1
		mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/program mode=user
		sample ip=0x401000 mode=user
	EOF
	run postperf annotate -i "$T/perf.data" --symfs "$T"
	out_matches '^ 100.00 +push +\{r4, lr\}$'
	# There is no $d symbol: the load shows where the data is.
	out_matches '\.word +0x00001234$'
}

test_literal_before_thumb_code_is_no_it_instruction() {
	# ldr r0, =-0.6f; b over it; the literal, which ends as an IT does; adds; bx lr; again.
	mkelf "$T/program" <<-EOF
		elf machine=arm type=dyn
		section addr=0x1000 data=004801e09a9919bf013070479a9919bf10b510bd
		symbol name=first value=0x1001 size=16
		symbol name=second value=0x1011 size=4
	EOF
	run postperf annotate --json -x "$T/program" first second
	expect_equal 'adds bx' "$(at 8 .mnemonic) $(at 10 .mnemonic)"
	expect_equal 'push pop' "$(query '[.functions[1].instructions[].mnemonic] | join(" ")')"
}

test_short_jumps_with_the_same_prefixes_keep_their_own_names() {
	make_vmlinux <<-EOF
		section addr=base data=2e2e2e74002e2e2e75002e2e2eeb00c3
		symbol name=padded value=base size=16
	EOF
	run postperf annotate --json -k "$T/vmlinux" padded
	expect_equal 'je jne jmp ret' "$(query '[.functions[0].instructions[].mnemonic | split(" ")[-1]] | join(" ")')"
}

test_address_amid_the_operands_follows_the_instruction() {
	mkelf "$T/program" <<-EOF
		elf machine=s390x
		section addr=0x1000 data=c73010000010c73010000010
		symbol name=preload value=0x1000 size=12
	EOF
	run postperf annotate -x "$T/program" preload
	out_has 'bpp    3,1020,0(%r1)' 'bpp    3,1026,0(%r1)'
}

test_listings_agree_with_objdump() {
	need_program objdump
	compared=0
	for arch in x86_64 i386 s390x arm64 arm ppc64le riscv64; do
		objdump -d --no-show-raw-insn --disassemble=work $fixtures/$arch.elf >"$T/dump" 2>&1 || continue
		sed -n 's/^ *\([0-9a-f]*\):\t\([a-z][^ \t]*\).*/0x\1 \2/p' "$T/dump" >"$T/theirs"
		run postperf annotate --json -k $fixtures/$arch.elf work
		query '.functions[0].instructions[] | select(.data | not) |
			"\(.address) \(.mnemonic | split(" ")[0])"' >"$T/ours"
		# objdump takes PowerPC's jump table for code.
		grep -v ' f[a-z]*\.\?$' "$T/theirs" | expect_same - "$T/ours"
		compared=$((compared + 1))
	done
	[ $compared -gt 0 ] || skip 'this objdump knows none of the architectures'
}

test_functions_come_hottest_first_with_their_cold_samples() {
	make_vmlinux <<-EOF
		section addr=base size=12 fill=0x90
		symbol name=one value=base size=4
		symbol name=two value=base+4 size=4
		symbol name=two.cold value=base+8 size=4 bind=local
	EOF
	make_capture "$T/perf.data" 0 <<-EOF
		sample ip=text repeat=3
		sample ip=text+4 repeat=2
		sample ip=text+9 repeat=2
	EOF
	annotate_capture --json
	expect_equal 'two 4,one 3' "$(query '[.functions[] | "\(.symbol) \(.samples)"] | join(",")')"
	expect_equal 50 "$(query '.functions[0].cold_parts[0].instructions[1].events[0].percent + 0')"
	annotate_capture --percent-limit 50
	out_lacks '<one>'
	annotate_capture --percent-type global-hits one
	out_has 42.86
}

test_static_functions_of_one_name_keep_their_own_cold_parts() {
	make_vmlinux <<-EOF
		section addr=base size=16 fill=0x90
		symbol name=a.c type=file bind=local section=abs
		symbol name=dup value=base size=4 bind=local section=.text
		symbol name=dup.cold value=base+12 size=4 bind=local section=.text
		symbol name=b.c type=file bind=local section=abs
		symbol name=dup value=base+4 size=4 bind=local section=.text
		symbol name=dup.cold value=base+8 size=4 bind=local section=.text
	EOF
	run postperf annotate --json -k "$T/vmlinux" dup
	expect_equal '00:0c 04:08' "$(query '[.functions[] |
		"\(.address[-2:]):\(.cold_parts[].address[-2:])"] | join(" ")')"
}

test_cold_part_with_two_names_counts_once() {
	make_vmlinux <<-EOF
		section addr=base size=8 fill=0x90
		symbol name=work value=base size=4
		symbol name=work.cold.1 value=base+4 size=4 bind=local
		symbol name=work.cold.2 value=base+4 size=4 bind=local
	EOF
	echo 'sample ip=text+5 repeat=3' | make_capture "$T/perf.data" 0
	annotate_capture --json
	expect_equal '3 1' "$(query '.functions[0] | "\(.samples) \(.cold_parts | length)"')"
}

test_samples_in_a_cold_part_do_not_rename_its_function() {
	make_vmlinux <<-EOF
		section addr=base size=12 fill=0x90
		symbol name=__work.cold value=base+4 size=4 bind=local
		symbol name=__work value=base+8 size=4 bind=local
		symbol name=work value=base+8 size=4
	EOF
	make_capture "$T/perf.data" 0 <<-EOF
		sample ip=text+4
		sample ip=text+8
	EOF
	annotate_capture --json
	expect_equal 'work 2' "$(query '.functions[] | "\(.symbol) \(.samples)"')"
}

test_each_event_has_a_column() {
	make_entry_code
	make_capture "$T/perf.data" 0 "$(printf 'event name=cycles period=1\nevent name=misses period=1')" <<-EOF
		sample ip=text+0x20 period=30
		sample ip=text+0x21 period=10
		sample ip=text+0x21 event=1 period=7
	EOF
	annotate_capture
	out_matches '^ +75.00 +0.00 +nop$'
	out_matches '^ +25.00 +100.00 +nop$'
	annotate_capture -n
	out_matches '^ +1 +1 +nop$'
	annotate_capture --show-total-period --color=always
	out_has "$(printf '\033[31m      7\033[m')"
}

test_jump_lines_in_ascii() {
	make_vmlinux <<-EOF
		section addr=base data=740590ffc875fcc3
		symbol name=loop value=base size=8
	EOF
	run postperf annotate -k "$T/vmlinux" --jump-lines --ascii loop
	expect_out <<-'EOF'
		loop() vmlinux
		       ffffffff81a00000 <loop>:
		,--    v je     7
		|        nop
		|,> 3:   dec    %eax
		|`-    ^ jne    3
		`-> 7: < ret
	EOF
}

# ftrace's call, an absolute address, a jump label that is off, and a return.
make_patchable_kernel() {
	make_vmlinux <<-EOF
		section addr=base data=e81b00000048c7c72000a081669031c0c3 size=0x30 fill=0xcc
		symbol name=work value=base size=17
		symbol name=__fentry__ value=base+0x20 size=1
		section name=__mcount_loc addr=base+0x1000 width=8 words=base
		section name=__jump_table addr=base+0x2000 words=12-0x2000,16-0x2004,0,0
	EOF
}

make_kcore_capture() {
	mkdir -p "$T/perf.data/kcore_dir"
	echo 'sample ip=text+5' | make_capture "$T/perf.data/data" 0x200000
	mkelf "$T/perf.data/kcore_dir/kcore" <<-EOF
		elf machine=${1:-x86_64} type=core
		section addr=$base+0x200000 data=0f1f44000048c7c72000c081eb0231c0c3 size=0x30 fill=0xcc
	EOF
	printf '%s\n' 'ffffffff81c00000 T _text' 'ffffffff81c00000 T work' 'ffffffff81c00020 T __fentry__' \
		'ffffffff81c00030 T _etext' >"$T/perf.data/kcore_dir/kallsyms"
}

test_patchable_places_are_marked_without_a_kcore() {
	make_patchable_kernel
	run postperf annotate -k "$T/vmlinux" work
	out_matches 'call +__fentry__ +# patchable: ftrace$'
	out_matches '# patchable: jump label to 10$'
	out_matches '^10: ← ret$'
}

test_kcore_shows_what_ran_and_what_the_file_had() {
	make_patchable_kernel
	make_kcore_capture
	annotate_capture
	out_matches 'nopl .*# patched: ftrace$'
	out_matches 'in the file: call +__fentry__$'
	out_matches '↓ jmp +10 +# patched: jump label$'
	# An address that only slid is no patch.
	out_matches '^ 100.00 +mov +.0xffffffff81c00020,%rdi$'
	annotate_capture --json
	expect_equal 'kcore 0,12' "$(query '.functions[0] |
		"\(.code) \([.instructions[] | select(.patched).offset] | join(","))"')"
}

test_kcore_and_kallsyms_are_enough() {
	make_kcore_capture
	run postperf annotate -i "$T/perf.data" --ignore-vmlinux
	out_has '<work>:' 'from kcore' '↓ jmp    10'
	out_lacks patched
}

test_unusable_kcore_falls_back_to_the_file() {
	make_patchable_kernel
	make_kcore_capture arm64
	annotate_capture
	out_has 'patchable: ftrace'
	err_has 'not of an x86_64 machine'
}

test_names_without_code_say_what_to_supply() {
	make_kcore_capture
	rm "$T/perf.data/kcore_dir/kcore"
	run_status 1 postperf annotate -i "$T/perf.data" work
	err_has 'symbols but no code' '--kcore'
	run postperf annotate -i "$T/perf.data"
	err_has '100.0% of samples are not listed'
}

test_text_pokes_are_applied_in_order() {
	make_patchable_kernel
	make_capture "$T/perf.data" 0x200000 <<-EOF
		text_poke addr=text+12 old_len=2 new_len=2 bytes=6690eb00
		text_poke addr=text+12 old_len=2 new_len=2 bytes=eb00eb02
		sample ip=text+12
	EOF
	annotate_capture
	out_matches '100.00 +↓ jmp +10 +# patched: jump label; 2 text pokes$'
	out_matches 'in the file: xchg'
	out_matches 'before the poke: jmp +e$'
	out_matches 'call +__fentry__ +# patchable: ftrace$'
}

test_branch_records_give_counts_and_cycles() {
	make_vmlinux <<-EOF
		section addr=base data=740590ffc875fcc3
		symbol name=loop value=base size=8
	EOF
	# Newest first. Flags: 1 is mispredicted, 2 predicted, and cycles start at bit 4.
	make_capture "$T/perf.data" 0 \
		'event name=cycles period=1 sample=identifier,ip,tid,time,period,branch_stack branch_type=8' <<-EOF
			sample ip=text branches=text+7,text,0x92,text+5,text+3,0x62,text+5,text+3,0x21,text+5,text+3,0x42,text+5,text+3,2
		EOF
	annotate_capture
	out_matches 'jne +3 +# taken 4 \(75.0%\), mispredicted 25.0%; 4.0 cycles from 3, IPC 0.50$'
	annotate_capture --json
	expect_equal '4 1 1' "$(at 5 '.branch | "\(.taken) \(.not_taken) \(.mispredicted)"')"
	expect_equal '3 9' "$(at 7 '.branch.blocks[0] | "\(.instructions) \(.cycles + 0)"')"
}

test_source_has_the_inlined_chain_and_its_text() {
	module=$demo/root/lib/modules/6.1.0-demo/kernel/demo_hash.ko
	run postperf annotate --json -m $module --source-dir testdata/machines/src hash_round
	expect_equal 'rotate:6 hash_round:12' "$(query '.functions[0].instructions[] | select(.mnemonic == "rol") |
		[.source[] | "\(.function):\(.line)"] | join(" ")')"
	recorded=$(query '.functions[0].instructions[0].source[0].file')
	mkdir -p "$T/tree/$(dirname "$recorded")"
	sed '6s|$| // copied|' testdata/machines/src/demo_hash.c >"$T/tree/$recorded"
	run postperf annotate -m $module --prefix "$T/tree" hash_round
	out_matches 'demo_hash.c:6 in rotate\(\) +return .* // copied$'
	run postperf annotate -m $module --prefix testdata/machines/src --prefix-strip 99 hash_round
	out_has 'return value << 5'
	run postperf annotate -m $module --source-dir "$T/tree/absent" hash_round
	err_has 'none of the source files'
	run postperf annotate -m $module --no-source hash_round
	out_lacks demo_hash.c
}

test_module_is_found_by_name() {
	run postperf annotate --symfs $demo/root -m demo_fs demo_fs_read
	out_has 'demo_fs_read() [demo_fs]'
	run_status 1 postperf annotate --symfs $demo/root -m absent demo_fs_read
	err_has '[absent]: no such module'
}

test_plt_call_has_a_name() {
	for arch in x86_64 i386 s390x arm64 arm ppc64le riscv64; do
		run postperf annotate -x $fixtures/$arch.so greet
		out_matches '→ .*puts@plt$'
	done
}

test_hostile_name_stays_text() {
	make_vmlinux <<-'EOF'
		section addr=base data=e801000000c3c3
		symbol name=caller value=base size=6
		symbol name="\x1b[2J" value=base+6 size=1
	EOF
	run postperf annotate -k "$T/vmlinux" caller
	out_has 'call   \x1b[2J'
}

test_function_of_many_instructions() {
	make_vmlinux <<-EOF
		section addr=base size=200000 fill=0x74
		symbol name=huge value=base size=200000
	EOF
	run postperf annotate -k "$T/vmlinux" --jump-lines huge
	expect_equal 100002 "$(wc -l <"$T/out")"
}

test_threads_do_not_change_the_output() {
	run postperf annotate -i $demo/perf.data --symfs $demo/root -j1
	mv "$T/out" "$T/one"
	run postperf annotate -i $demo/perf.data --symfs $demo/root -j4
	expect_same "$T/one" "$T/out"
}

test_wrong_usage() {
	run_status 2 postperf annotate -m $fixtures/x86_64.ko
	run_status 2 postperf annotate -k $fixtures/x86_64.elf --percent-type odd work
	run_status 2 postperf annotate -k $fixtures/x86_64.elf --prefix-strip 1 work
}
