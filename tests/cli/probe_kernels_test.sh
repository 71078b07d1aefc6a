# shellcheck shell=sh disable=SC2016 # $arg1 and the like are for postperf
# A probe does what it says on the kernel that it is for, or is refused.

images=testdata/probe

# usage: defines VMLINUX_OR_MODULE SPEC PLACE_AND_ARGUMENTS [OPTION...]
defines() {
	case $1 in *.ko) option=-m ;; *) option=-k ;; esac
	image=$1 spec=$2 wanted=$3
	shift 3
	run postperf probe $option "$image" -D "$spec" "$@"
	expect_equal "$wanted" "$(cut -d ' ' -f 2- "$T/out" | paste -sd ' ')"
}

# usage: refuses VMLINUX SPEC TEXT [OPTION...]
refuses() {
	image=$1 spec=$2 wanted=$3
	shift 3
	run_status 1 postperf probe -k "$image" -D "$spec" "$@"
	expect_empty "$T/out"
	err_has "$wanted"
}

# usage: make_kernel <MORE_RECIPE
# An x86-64 kernel of no-ops with f at its start. The recipe goes on in its .text.
make_kernel() {
	{
		cat <<-EOF
			elf machine=x86_64 type=exec
			let text=0xffffffff81000000
			section name=.text addr=text size=0x40 fill=0x90
			symbol name=_stext value=text type=notype
			symbol name=f value=text size=8
			symbol name=_etext value=text+0x3f type=notype
		EOF
		cat
	} | mkelf "$T/vmlinux"
}

test_argument_on_the_stack_is_read_from_its_slot() {
	defines $images/arm64/vmlinux 'many x=$arg8 y=$arg9' 'many+0 x=$arg8 y=$stack0'
	defines $images/ppc64le/vmlinux 'many x=$arg9:s32' 'many+8 x=$stack12:s32'
	defines $images/arm/vmlinux 'many x=$arg9' 'many+0 x=$stack4'
	defines $images/x86_64/vmlinux 'many x=$arg9' 'many+0 x=$arg9'
	defines $images/arm/demo-fs.ko 'demo_mount x=$arg1' 'demo_fs:demo_mount+0 x=%r0'
}

test_numbered_argument_of_a_clone_is_that_of_the_source() {
	defines $images/x86_64/vmlinux 'slab_alloc a=$arg1 b=$arg2' 'slab_alloc.constprop.0+0 a=\9:s32 b=%di:x64'
	refuses $images/x86_64/vmlinux 'slab_alloc +8($arg2)' 'may have changed the arguments'
	refuses $images/x86_64/vmlinux 'checked.cold+0 $arg1' 'only at the entry'
	refuses $images/s390x/vmlinux 'item_weight%return $retval' 'return nothing'
}

test_signed_bitfield_keeps_its_sign_or_is_refused() {
	need_program gcc
	[ "$(uname -m)" = x86_64 ] || skip 'needs a compiler for x86-64'
	echo 'struct s { int byte : 8, small : 3; }; int f(struct s *p) { return p->small; }' >"$T/m.c"
	gcc -O2 -g -c -o "$T/m.ko" "$T/m.c"
	defines "$T/m.ko" 'f p->byte p->small:u' 'm:f+0 byte=+0(%di):s8 small=+0(%di):b3@8/32'
	run_status 1 postperf probe -m "$T/m.ko" -D 'f p->small'
	err_has 'without its sign'
}

test_split_dwarf_gives_every_copy_or_no_list() {
	need_program gcc
	[ "$(uname -m)" = x86_64 ] || skip 'needs a compiler for x86-64'
	echo 'int f(int x) { return x * 5; } int g(int x) { return f(x) ^ x; }' >"$T/m.c"
	for version in 4 5; do
		gcc -O2 -gdwarf-$version -gsplit-dwarf -c -o "$T/m.ko" "$T/m.c"
		run postperf probe -m "$T/m.ko" -D 'f x'
		out_has 'm:f+0 x=%di:s32' 'm:g+0 x=%di:s32'
		rm "$T/m.dwo"
		run_status 1 postperf probe -m "$T/m.ko" -D f
		expect_one_message 'm.dwo was not found' --no-inlines
		defines "$T/m.ko" f m:f+0 --no-inlines
	done
}

test_copies_in_a_module_with_no_symbol_for_them_are_found() {
	run postperf probe -k $images/arm/vmlinux --images $images/arm -D helper
	out_has ' use_item+' ' demo_fs:demo_mount+12'
}

test_every_module_is_searched_for_inlined_copies() {
	mkdir "$T/modules"
	for name in $(seq 10 79); do
		sed "s/demo_fs/demo_$name/" $images/arm/demo-fs.ko >"$T/modules/demo_$name.ko"
	done
	run postperf probe -k $images/arm/vmlinux --images "$T/modules" -D helper
	expect_equal 70 "$(grep -c ':demo_mount+12$' "$T/out")"
}

test_module_of_another_release_or_of_two_builds_is_refused() {
	mkdir "$T/a" "$T/b"
	sed 's/6\.1\.0-demo/6.2.0-demo/; s/demo_fs/demo_up/' $images/x86_64/demo-fs.ko >"$T/demo_up.ko"
	refuses $images/x86_64/vmlinux demo_mount 'was built for Linux 6.2.0-demo' -m "$T/demo_up.ko"
	for id in a b; do
		printf 'elf machine=x86_64 type=rel\nsection size=4 fill=0x90\nsymbol name=g size=4\nbuild_id id=%s\n' "123$id" |
			mkelf "$T/$id/twice.ko"
	done
	refuses $images/x86_64/vmlinux g 'twice: the images have several builds' --images "$T/a" --images "$T/b"
	refuses $images/x86_64/vmlinux twice:g 'several builds' --images "$T/a" --images "$T/b"
	defines $images/x86_64/vmlinux wide wide+0 --images "$T/a" --images "$T/b"
	cp $images/x86_64/vmlinux "$T/a"
	cp testdata/btf/dwarf/vmlinux "$T/b"
	run_status 1 postperf probe --images "$T/a" --images "$T/b" -D start_kernel
	err_has 'several builds of the kernel'
}

test_names_that_a_clang_kernel_cuts_are_not_used() {
	make_kernel <<-EOF
		symbol name=f.llvm.1 value=text+8 size=8
		symbol name=g.llvm.2 value=text+16 size=8
		symbol name=h value=text+24 size=8
		symbol name=h.3 value=text+32 size=8
		section name=.rodata addr=text+0x1000 flags=alloc strings="Linux version 6.1.0 (clang version 17)"
	EOF
	defines "$T/vmlinux" '[fgh]' '_stext+0 _stext+8 _stext+16 _stext+24 _stext+32'
}

test_repeated_symbol_is_no_operand() {
	refuses $images/x86_64/vmlinux 'wide @dup' 'several symbols called dup'
}

test_boot_form_needs_the_code_that_reads_it() {
	echo 'symbol name=init_kprobe_trace value=text+8 size=8' | make_kernel
	refuses "$T/vmlinux" f 'would ignore' --format cmdline
	echo 'symbol name=set_kprobe_boot_events value=text+8 size=8' | make_kernel
	defines "$T/vmlinux" f kprobe_event=p:probe/f,f+0 --format cmdline
	refuses "$T/vmlinux" f CONFIG_BOOTTIME_TRACING --format bootconfig
	echo 'symbol name=trace_boot_init value=text+8 size=8' | make_kernel
	run postperf probe -k "$T/vmlinux" --format bootconfig -D f
	out_has 'probes = "f+0"'
	run_status 1 postperf probe -m $images/arm/demo-fs.ko --format bootconfig -D demo_mount
	expect_one_message 'give the vmlinux'
}

test_kernel_without_kprobe_events_gets_no_definition() {
	echo 'section name=.rodata addr=text+0x1000 flags=alloc strings="tracing mini-HOWTO:"' | make_kernel
	refuses "$T/vmlinux" f CONFIG_KPROBE_EVENTS
}

test_init_code_is_probed_at_boot_unless_it_has_run() {
	make_kernel <<-EOF
		symbol name=set_kprobe_boot_events value=text+8 size=8
		section name=.init.text addr=text+0x1000 size=16 fill=0x90
		symbol name=soon value=text+0x1000 size=8
		symbol name=later value=text+0x1008 size=8
		section name=.init.data addr=text+0x2000 size=16 flags=alloc
		symbol name=__initcall__kmod_a__1_2_soonearly value=text+0x2000 type=notype
		symbol name=__initcall__kmod_b__1_2_init_kprobe_trace_early1 value=text+0x2004 type=notype
		symbol name=__initcall__kmod_c__1_2_later4 value=text+0x2008 type=notype
	EOF
	defines "$T/vmlinux" later kprobe_event=p:probe/later,later+0 --format cmdline
	refuses "$T/vmlinux" later 'dropped once it has run'
	refuses "$T/vmlinux" soon 'has already run' --format cmdline
}

test_init_code_of_a_module_is_probed_before_it_loads() {
	defines $images/x86_64/demo-fs.ko init_module demo_fs:init_module+0
	expect_one_message 'load the module afterwards'
	run postperf probe -m $images/arm/demo-fs.ko --format cmdline -D helper
	out_has demo_fs:demo_mount+12 demo_fs:init_module+0
}

test_s390_refuses_an_instruction_that_may_fault() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=s390x type=exec
		section name=.text addr=0x100000 data=b9040012e32010000004b904003207fe
		symbol name=f value=0x100000 size=16
		section name=__ex_table addr=0x200000 flags=alloc align=4 words=0xfff00004,0xfff0000a,0x10000
	EOF
	refuses "$T/vmlinux" f+4 'may fault'
	defines "$T/vmlinux" f+10 f+10
}

test_conditional_instruction_is_probed_only_by_its_offset() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=arm type=exec
		section name=.text addr=0x1000 words=0x12800001,0x12800001,0xe12fff1e
		symbol name=f value=0x1000 size=12
	EOF
	refuses "$T/vmlinux" f 'a conditional instruction'
	defines "$T/vmlinux" f+4 f+4
}
