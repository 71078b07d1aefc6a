# shellcheck shell=sh disable=SC2016 # $arg2 and the like are for postperf
# What RISC-V has and the other architectures lack. Layouts follow the kernel's module-sections.c.

TEXT=0xffffffff80002000
CALL_PLT=19
GOT_HI20=20

# usage: module <SECTIONS
module() {
	{ echo 'elf machine=riscv64 type=rel' && cat && echo 'build_id id=6d'; } | mkelf "$T/m.ko"
}

# usage: kernel FUNCTION...
kernel() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=riscv64 type=exec
		section name=.text addr=$TEXT size=0x100
		symbol name=_text value=$TEXT type=notype
		symbol name=memcpy value=$TEXT+0x10 size=0x10
		symbol name=__memcpy value=$TEXT+0x10 size=0x10
		symbol name=kfree value=$TEXT+0x20 size=0x10
		symbol name=$1 value=$TEXT+0x30 size=0x10
		build_id id=01
	EOF
}

# usage: frames_at BASE OFFSET...
frames_at() {
	base=$1
	shift
	{
		printf '%s\n' 'header arch=riscv64' 'event period=1'
		echo "mmap2 pid=-1 time=0 start=$TEXT pgoff=$TEXT len=0x100 path=[kernel.kallsyms]_text build_id=01"
		echo "mmap2 pid=-1 time=0 start=$base len=0x3000 path=/m.ko build_id=6d"
		printf "sample chain=kernel,$base+%s\n" "$@"
	} | mkcapture "$T/perf.data"
	run_frames --images "$T/m.ko" -k "$T/vmlinux"
}

# Five names are called from .text, and one of them from .text.unlikely too.
module_with_plt() {
	{
		echo 'section name=.text size=0x44 align=2 fill=1'
		printf "reloc offset=0 type=$CALL_PLT symbol=%s\n" memcpy kfree __memcpy other more kfree
		echo "reloc offset=8 type=$GOT_HI20 symbol=jiffies"
		echo 'section name=.plt flags=alloc,write size=1'
		echo 'section name=.got flags=alloc,write size=1'
		echo 'section name=.got.plt flags=alloc,write size=1'
		echo 'section name=.text.unlikely size=0x40 align=2 fill=1'
		echo 'symbol name=cold value=0 size=0x40'
		echo "reloc offset=0 type=$CALL_PLT symbol=kfree"
	} | module
}

test_plt_is_sized_as_the_kernels_loader_counts() {
	module_with_plt
	kernel schedule
	frames_at 0xffffffff01000000 0x80 0x80+84+2
	printf '%s ([m])\n' .plt+0x0 cold+0x2 | expect_out
	kernel cmp_rela
	frames_at 0xffffffff01000000 0x80+84+2
	echo 'cold+0xe ([m])' | expect_out
}

test_targets_out_of_reach_have_one_stub_each() {
	module_with_plt
	kernel schedule
	frames_at 0xffffffd000000000 0x80 0x80+12+4 0x80+24
	printf '%s ([m])\n' memcpy@plt+0x0 kfree@plt+0x4 .plt+0x0 | expect_out
}

test_tables_are_read_only_data() {
	module_with_plt
	kernel schedule
	frames_at 0xffffffff01000000 0
	echo 'm .got 0xffffffff01001000' >"$T/sections"
	run postperf maps --sections -i "$T/perf.data" --images "$T/m.ko" -k "$T/vmlinux" --proc-sections "$T/sections"
	out_matches '\.got\.plt +0xffffffff01001040'
}

test_mapping_symbols_and_labels_are_never_names() {
	module <<-'EOF'
		section name=.text size=0x40 align=2 fill=1
		symbol name=f value=0 size=0x20
		symbol name=$xrv64i2p1_c2p0 value=0 type=notype
		symbol name=.LBB3 value=4 type=notype
		symbol name=$d value=0x20 type=notype
		symbol name=.L9 value=0x22 type=notype
	EOF
	kernel schedule
	frames_at 0xffffffff01000000 0 6 0x24
	printf '%s ([m])\n' f+0x0 f+0x6 '[unknown]' | expect_out
}

test_listing_names_both_parts_of_an_address_and_marks_sites() {
	for image in '-m testdata/annotate/riscv64.ko' '-k testdata/annotate/riscv64.elf'; do
		# shellcheck disable=SC2086 # an option and its value
		run postperf annotate $image work
		out_matches 'ld +a1,[0-9]+\(s1\) .*<counters\+0x8>$'
		out_matches '→ jalr .*<outside>$'
		out_matches '→ jr .*<next>$'
		out_matches 'a0,a0.*"hello\\n"$'
		out_has 'jump label to 42' '.word  0x0100000f'
		expect_equal '4 2' "$(grep -c 'patchable: ftrace' "$T/out") $(grep -c 'patchable: alternative' "$T/out")"
	done
}

test_probe_steps_over_the_ftrace_site_and_keeps_its_arguments() {
	set -- postperf probe -k testdata/probe/riscv64/vmlinux -D
	run "$@" 'use_item count $arg2'
	echo 'p:probe/use_item use_item+8 count=%a1:s64 arg2=%a1' | expect_out
	run "$@" 'many last'
	echo 'p:probe/many many+8 last=+0(%sp):s32' | expect_out
	run_status 1 "$@" use_item+4
	err_has 'inside the ftrace site' 'use_item+8 runs as often'
	run_status 1 "$@" use_item%return
	err_has 'a return probe cannot be moved'
}

# usage: probe_with FUNCTION SPEC
probe_with() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=riscv64 type=exec
		section name=.text addr=$TEXT size=0x40 words=0x10001,0x10001,0x80820001
		symbol name=_stext value=$TEXT type=notype
		symbol name=f value=$TEXT size=12
		symbol name=register_kprobe value=$TEXT+0x10 size=4
		symbol name=$1 value=$TEXT+0x20 size=4
		section name=__mcount_loc flags=alloc addr=$TEXT+0x1000 words=0x80002000,0xffffffff
	EOF
	postperf probe -k "$T/vmlinux" -D "$2"
}

test_what_takes_a_probe_follows_the_kernels_functions() {
	for function in kprobe_ftrace_handler arch_ftrace_get_symaddr; do
		run probe_with $function f%return
		out_has 'r:probe/f__return f+0'
	done
	run probe_with simulate_c_j f+10
	out_has 'f+10'
	run_status 1 probe_with schedule f+10
	err_has 'only later kernels can step'
}

test_a_kallsyms_alone_is_read_past_its_labels() {
	{
		printf 'ffffffff8000%s\n' '2000 T _stext' '2000 T do_trap_ecall_u' '2100 t within_notrace_func' \
			'2200 T register_kprobe' '3000 T _etext'
		printf 'ffffffff0100%b\t[m]\n' '0000 t f' '0000 t $xrv64i2p1' '0008 t .LFB1' '0010 t .L1\00021' '0040 t g'
	} >"$T/kallsyms"
	run postperf probe --kallsyms "$T/kallsyms" -m m -D 'f $arg2'
	echo 'p:probe/f m:f+8 arg1=%a1' | expect_out
	printf '%s\n' 'header arch=riscv64' 'event period=1' 'sample chain=kernel,0xffffffff01000020' |
		mkcapture "$T/perf.data"
	run_frames --kallsyms "$T/kallsyms"
	echo 'f+0x20 ([m])' | expect_out
}
