# shellcheck shell=sh
# What is assumed of kernel addresses: the samples choose, and what stays in doubt has no name.

BASE=0xffff80007a000000
STEXT=0xffff800008410000
NEOVERSE=0x410fd0c0
CORTEX_A53=0x410fd034

# usage: record HEADER <RECORDS
record() {
	{ [ "$1" != arch=s390x ] || echo 'format endian=big' && echo "header $1" && echo 'event period=1' && cat; } |
		mkcapture "$T/perf.data"
}

# usage: module NAME MACHINE <SECTIONS
module() {
	{ echo "elf machine=$2 type=rel" && cat && echo "build_id id=$(printf %s "$1" | od -An -tx1 | tr -d ' ')"; } |
		mkelf "$T/$1.ko"
}

# usage: arm64_code SECTION_OPTIONS START
# Twelve functions of 0x80 bytes. Function N has its call in word N * N % 29 + 1.
arm64_code() {
	awk -v options="$1" -v start="$2" 'BEGIN {
		for (word = 0; word < 12 * 32; word++)
			words = words (word ? "," : "") (word % 32 == int(word / 32) ^ 2 % 29 + 1 ? "0x94000000" : "0xd503201f")
		print "section " options " align=4 words=" words
		for (n = 0; n < 12; n++)
			print "symbol name=f" n " value=" start "+" n * 128 " size=128"
	}'
}

# usage: arm64_samples ADDRESS
# Each function is called by the next. What the frames are called goes to $T/expected.
arm64_samples() {
	awk -v at="$1" -v names="$T/expected" 'BEGIN { for (n = 1; n < 12; n++) {
		back = 4 * (n ^ 2 % 29 + 2)
		print "sample chain=kernel," at "+" (n - 1) * 128 "," at "+" n * 128 + back
		printf "f%d+0x0\nf%d+%#x\n", n - 1, n, back >names
	} }'
}

# usage: names ARGUMENT...
names() {
	run_frames "$@"
	cut -d ' ' -f 1 "$T/out" >"$T/names"
}

# usage: expect_names NAME...
expect_names() {
	expect_equal "$(xargs <"$T/names")" "$*"
}

module_with_stubs_first() {
	{
		printf 'section name=%s size=1 flags=alloc,code\n' .plt .text.ftrace_trampoline
		arm64_code name=.text 0
		echo 'reloc offset=4 type=283 symbol=kfree'
	} | module m arm64
}

M_MAP="mmap2 pid=-1 time=0 start=$BASE len=0x2000 path=/m.ko build_id=6d"

test_samples_show_the_size_of_stubs_that_come_before_the_code() {
	module_with_stubs_first
	# Linux 6.1, 6.12, 6.1 without KASLR, and 4.18.
	for text in 24+24 24+12 12+24 32+16; do
		{ echo "$M_MAP" && arm64_samples $BASE+$text; } | record "arch=arm64 cpuid=$NEOVERSE"
		names --images "$T/m.ko"
		expect_same "$T/expected" "$T/names"
	done
}

test_code_behind_stubs_is_unnamed_with_too_few_samples_or_an_unknown_loader() {
	module_with_stubs_first
	printf '%s\n' "$M_MAP" "sample chain=kernel,$BASE+0x200" | record arch=arm64
	run_frames --images "$T/m.ko"
	echo '[unknown] ([m])' | expect_out
	expect_one_message 'too few samples' --proc-sections
	{ echo "$M_MAP" && arm64_samples $BASE+0x64; } | record arch=arm64
	names --images "$T/m.ko"
	expect_lacks "$T/names" +
}

test_samples_show_whether_the_erratum_moved_a_section() {
	{
		echo 'section name=.text size=0x104 align=4'
		echo 'symbol name=hot value=0 size=0x104'
		arm64_code name=.text.unlikely 0
		echo 'reloc offset=0xf8 type=275 symbol=jiffies'
	} | module m arm64
	for case in $CORTEX_A53:0x200 $CORTEX_A53:0x104 $NEOVERSE:0x200; do
		{ echo "$M_MAP" && arm64_samples "$BASE+${case#*:}"; } | record "arch=arm64 cpuid=${case%:*}"
		names --images "$T/m.ko"
		expect_same "$T/expected" "$T/names"
	done
	for case in "$CORTEX_A53:[unknown]" $NEOVERSE:f2+0x4; do
		printf '%s\n' "$M_MAP" "sample chain=kernel,$BASE+8" "sample chain=kernel,$BASE+0x208" |
			record "arch=arm64 cpuid=${case%:*}"
		names --images "$T/m.ko"
		expect_names hot+0x8 "${case#*:}"
	done
}

test_exit_code_takes_no_room_if_modules_cannot_be_unloaded() {
	printf '%s\n' "$M_MAP" "sample chain=kernel,$BASE+0x110" | record arch=x86_64
	for case in 'mod_unload :leave' 'SMP :cold' 'preempt :cold'; do
		module m x86_64 <<-EOF
			section name=.text size=0x100
			section name=.exit.text size=0x40
			symbol name=leave value=0 size=0x40
			section name=.text.unlikely size=0x40
			symbol name=cold value=0 size=0x40
			section name=.modinfo flags=alloc strings="vermagic=6.1.0 ${case%:*}"
		EOF
		names --images "$T/m.ko"
		expect_names "${case#*:}+0x10"
	done
}

test_architecture_with_no_rules_is_named_up_to_what_its_loader_fills() {
	module m 258 <<-EOF
		section name=.text size=0x100
		symbol name=hot value=0 size=0x100
		section name=.plt size=1 flags=alloc
		section name=.text.unlikely size=0x400
		symbol name=cold value=0 size=0x400
		section name=.exit.text size=0x40 align=16
		symbol name=leave value=0 size=0x40
	EOF
	{ echo "$M_MAP" && printf "sample chain=kernel,$BASE+%s\n" 8 0x208 0x608; } | record arch=loongarch64
	names --images "$T/m.ko"
	expect_names hot+0x8 '[unknown]' '[unknown]'
	printf 'm %s\n' ".text $BASE" '.text.unlikely 0xffff80007a000200' >"$T/sections"
	names --images "$T/m.ko" --proc-sections "$T/sections"
	expect_names hot+0x8 cold+0x8 leave+0x8
}

test_ppc64_aliases_share_a_stub() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=ppc64le type=exec
		section name=.text addr=0xc000000000000000 size=0x100
		symbol name=_text value=0xc000000000000000 type=notype
		symbol name=memcpy value=0xc000000000000010 size=0x10
		symbol name=__memcpy value=0xc000000000000010 size=0x10
		symbol name=kfree value=0xc000000000000020 size=0x10
		build_id id=01
	EOF
	{
		echo 'section name=.text size=0x100 align=16'
		printf 'reloc offset=0 type=10 symbol=%s\n' kfree __memcpy memcpy
		echo 'section name=.stubs flags=alloc,code size=0 align=8'
	} | module m ppc64le
	record arch=ppc64le <<-EOF
		mmap2 pid=-1 time=0 start=0xc000000000000000 len=0x100 path=[kernel.kallsyms]_text build_id=01
		mmap2 pid=-1 time=0 start=0xc008000000000000 len=0x20000 path=/m.ko build_id=6d
		sample chain=kernel,0xc008000000000100
		sample chain=kernel,0xc008000000000100+40
	EOF
	names --images "$T/m.ko" -k "$T/vmlinux"
	expect_names memcpy@plt+0x0 kfree@plt+0x0
	names --images "$T/m.ko"
	expect_names memcpy@plt+0x0 .stubs+0x0
}

test_static_call_sites_go_with_the_data_that_the_loader_puts_them_with() {
	module m x86_64 <<-EOF
		section name=.text size=0x100
		section name=.data flags=alloc,write size=0x10 align=8
		section name=.static_call_sites flags=alloc,write size=8
		section name=.bss type=nobits flags=alloc,write size=8 align=8
	EOF
	echo "$M_MAP" | record arch=x86_64
	printf 'm %s\n' ".text $BASE" '.data 0xffff80007b000000' >"$T/sections"
	run postperf maps --sections -i "$T/perf.data" --images "$T/m.ko" --proc-sections "$T/sections"
	out_has '# unknown in m: .static_call_sites .bss'
	echo 'm .static_call_sites 0xffff80007c000000' >>"$T/sections"
	run postperf maps --sections -i "$T/perf.data" --images "$T/m.ko" --proc-sections "$T/sections"
	out_matches '^m +.bss +0xffff80007b000010 '
}

test_kernel_map_with_no_symbol_starts_where_its_length_or_the_samples_say() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=arm64 type=exec
		let stext=0xffff800008010000
		section name=.head.text addr=stext-0x10000 size=0x10000
		symbol name=_text value=stext-0x10000 type=notype
		$(arm64_code 'name=.text addr=stext' stext)
		symbol name=_stext value=stext type=notype
		symbol name=_etext value=stext+0x600 type=notype
		build_id id=01
	EOF
	printf 'ffff800008%s\n' '000000 T _text' '010000 T _stext' '010000 T f0' '010080 T f1' '010600 T _etext' >"$T/System.map"
	map='mmap2 pid=-1 time=0 path=[kernel.kallsyms] build_id=01'
	for start in $STEXT $STEXT-0x10000; do
		{ echo "$map start=$start len=0" && arm64_samples $STEXT; } | record arch=arm64
		names -k "$T/vmlinux"
		expect_same "$T/expected" "$T/names"
	done
	# The map names _text, but has the address and the length that go with _stext.
	{ echo "${map%% build_id*}_text build_id=01 start=$STEXT len=0x600" && arm64_samples $STEXT; } | record arch=arm64
	names -k "$T/vmlinux"
	expect_same "$T/expected" "$T/names"
	for case in "$STEXT len=0x600:f0+0x8" "$STEXT-0x10000 len=0x10600:f0+0x8" "$STEXT len=0:[unknown]"; do
		printf '%s\n' "$map start=${case%:*}" "sample chain=kernel,$STEXT+8" | record arch=arm64
		names -k "$T/vmlinux"
		expect_names "${case#*:}"
		names --kallsyms "$T/System.map"
		expect_names "${case#*:}"
	done
}

test_map_at_zero_is_believed_only_of_a_kernel_that_is_linked_there() {
	printf '%s\n' 'mmap2 pid=-1 time=0 start=0 len=0x2000 path=[kernel.kallsyms]_text build_id=01' \
		'sample chain=kernel,0x1010' | record arch=s390x
	for case in 0:work+0x10 '0x100000:[unknown]'; do
		mkelf "$T/vmlinux" <<-EOF
			elf machine=s390x type=exec
			section name=.text addr=${case%:*} size=0x2000 fill=7
			symbol name=_text value=${case%:*} type=notype
			symbol name=work value=${case%:*}+0x1000 size=0x100
			build_id id=01
		EOF
		names -k "$T/vmlinux"
		expect_names "${case#*:}"
	done
}

test_entry_trampoline_is_named_from_vmlinux() {
	record arch=x86_64 <<-EOF
		include testdata/machines/x86_64/addresses.txt
		mmap pid=-1 time=0 start=_text len=_etext-_text pgoff=_text path=[kernel.kallsyms]_text
		mmap pid=-1 time=0 start=0xfffffe0000006000 len=0x1000 pgoff=vfs_read path=__entry_SYSCALL_64_trampoline
		sample chain=kernel,0xfffffe0000006004
	EOF
	names --symfs testdata/machines/x86_64/root
	expect_names vfs_read+0x4
}

test_records_that_contradict_each_other_count_as_absent() {
	for name in a b; do
		printf '%s\n' 'section name=.text size=0x100 fill=0x90' "symbol name=in_$name value=0 size=0x100" | module $name x86_64
	done
	# One build id for both, then one address for both.
	for case in '0x4000 build_id=61:in_a+0x8 in_b+0x8' '0 build_id=62:[unknown] [unknown]'; do
		record arch=x86_64 <<-EOF
			let base=0xffffffffc0000000
			mmap2 pid=-1 time=0 path=/a.ko len=0x1000 start=base build_id=61
			mmap2 pid=-1 time=0 path=/b.ko len=0x1000 start=base+${case%:*}
			sample chain=kernel,base+8
			sample chain=kernel,base+0x4008
		EOF
		names --images "$T/a.ko" --images "$T/b.ko"
		expect_names "${case#*:}"
	done
}
