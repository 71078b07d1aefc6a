# shellcheck shell=sh
# From a kernel or module address to a name: slides, layouts, stubs and code made at run time.

X86=testdata/machines/x86_64
S390=testdata/machines/s390x

# usage: module NAME MACHINE <SECTIONS
module() {
	mkdir -p "$T/images"
	{ echo "elf machine=$2 type=rel" && cat && echo "build_id id=$(printf %s "$1" | od -An -tx1 | tr -d ' ')"; } |
		mkelf "$T/images/$1.ko"
}

# usage: record ARCH <RECORDS
record() {
	{ [ "$1" != s390x ] || echo 'format endian=big' && echo "header arch=$1" && echo 'event period=1' && cat; } |
		mkcapture "$T/perf.data"
}

test_slide_follows_from_either_anchor() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=x86_64 type=exec
		section name=.text addr=0xffffffff81000000 size=0x3000
		symbol name=_text value=0xffffffff81000000 type=notype
		symbol name=_stext value=0xffffffff81001000 type=notype
		symbol name=schedule value=0xffffffff81002000 size=0x100
		section name=.init.text addr=0xffffffff83000000 size=0x100
		symbol name=start_kernel value=0xffffffff83000000 size=0x100
		build_id id=01
	EOF
	for anchor in _text+0+0 _text+0x1e00000+0 _stext+0x1e00000+0x1000; do
		sum=${anchor#*+}
		record x86_64 <<-EOF
			let base=0xffffffff81000000+${sum%+*} anchor=0xffffffff81000000+$sum
			build_id path=[kernel.kallsyms] id=01
			mmap pid=-1 time=0 start=anchor pgoff=anchor len=0x2000 path=[kernel.kallsyms]${anchor%%+*}
			sample chain=kernel,base+0x2010,base+0x2000020
		EOF
		run_frames -k "$T/vmlinux"
		expect_out <<-EOF
			schedule+0x10 ([kernel.kallsyms])
			start_kernel+0x20 ([kernel.kallsyms])
		EOF
	done
}

test_resident_sections_close_up_over_init_code() {
	module m x86_64 <<-EOF
		section name=.text size=0x101 align=16
		symbol name=hot value=0 size=0x101
		section name=.init.text size=0x500 align=16
		symbol name=init_module value=0 size=0x500
		section name=.text.unlikely size=0x21 align=1
		symbol name=cold value=0 size=0x21
		section name=.noinstr.text size=0x40 align=64
		symbol name=bare value=0 size=0x40
	EOF
	record x86_64 <<-EOF
		mmap2 pid=-1 time=0 start=0xffffffffc0000000 len=0x2000 path=/m.ko build_id=6d
		sample chain=kernel,0xffffffffc0000100
		sample chain=kernel,0xffffffffc0000101
		sample chain=kernel,0xffffffffc0000148
	EOF
	run_frames --images "$T/images"
	expect_out <<-EOF
		hot+0x100 ([m])
		cold+0x0 ([m])
		bare+0x8 ([m])
	EOF
}

test_length_that_runs_over_a_neighbour_takes_nothing_from_it() {
	for name in a b; do
		module $name x86_64 <<-EOF
			section name=.text size=0x2000
			symbol name=in_$name value=0 size=0x2000
		EOF
	done
	a='mmap2 pid=-1 time=0 start=0xffffffffc0000000 len=0x9000 path=/a.ko build_id=61'
	b='mmap2 pid=-1 time=0 start=0xffffffffc0003000 len=0x3000 path=/b.ko build_id=62'
	for order in "$a|$b" "$b|$a"; do
		echo "$order|sample chain=kernel,0xffffffffc0003010|sample chain=kernel,0xffffffffc0000010" |
			tr '|' '\n' | record x86_64
		run_frames --images "$T/images"
		expect_out <<-EOF
			in_b+0x10 ([b])
			in_a+0x10 ([a])
		EOF
	done
}

test_length_that_is_too_short_loses_no_name() {
	module a x86_64 <<-EOF
		section name=.text size=0x3000
		symbol name=far value=0x2000 size=0x1000
	EOF
	record x86_64 <<-EOF
		mmap2 pid=-1 time=0 start=0xffffffffc0000000 len=0 path=/a.ko build_id=61
		sample chain=kernel,0xffffffffc0002010
	EOF
	run_frames --images "$T/images"
	echo 'far+0x10 ([a])' | expect_out
}

test_s390_module_is_the_same_from_its_base_or_its_text() {
	for map in 'start=demo_fs.base len=0x4000' 'start=demo_fs.text len=0x4000' 'start=demo_fs.text len=0x3fb0'; do
		mkcapture "$T/perf.data" <<-EOF
			include $S390/header.txt
			event period=1
			mmap pid=-1 time=0 $map path=/lib/modules/6.1.0-demo/kernel/demo_fs.ko
			sample chain=kernel,verify_block,demo_fs_read+6
			sample chain=kernel,demo_fs.text-8
			sample chain=kernel,verify_block.ret1,demo_fs_read.ret2
			sample chain=kernel,copy_bytes.i3,demo_fs_read.ret1
		EOF
		run_frames --symfs $S390/root
		out_has 'verify_block+0x0 ([demo_fs])' 'demo_fs_read+0x6 ([demo_fs])' '@plt+0x'
	done
}

test_s390_code_stays_unnamed_if_nothing_shows_the_entry_size() {
	mkcapture "$T/perf.data" <<-EOF
		include $S390/header.txt
		event period=1
		mmap pid=-1 time=0 start=demo_fs.base len=0x4000 path=/lib/modules/6.1.0-demo/kernel/demo_fs.ko
		sample chain=kernel,demo_fs_read
	EOF
	run_frames --symfs $S390/root
	echo '[unknown] ([demo_fs])' | expect_out
	err_has 'too few samples' --proc-sections
}

test_file_offset_of_text_plays_no_part() {
	module m s390x <<-EOF
		section name=.text offset=0x68 size=0x14000 align=8 fill=7
		symbol name=f value=0x13088 size=0x1de
	EOF
	record s390x <<-EOF
		mmap2 pid=-1 time=0 start=0x3ff80296d20 len=0x20000 path=/m.ko build_id=6d
		sample chain=kernel,0x3ff802a9da8
		sample chain=kernel,0x3ff802a9f84
		sample chain=kernel,0x3ff802a9f86
	EOF
	run_frames --images "$T/images"
	expect_out <<-EOF
		f+0x0 ([m])
		f+0x1dc ([m])
		[unknown] ([m])
	EOF
}

test_stubs_are_named_for_their_targets() {
	module m s390x <<-EOF
		section name=.text size=0x100 align=8 fill=7
		symbol name=f value=0 size=0x100
		reloc offset=2 type=20 symbol=mutex_lock
		reloc offset=10 type=26 symbol=jiffies
		reloc offset=18 type=20 symbol=kfree
		reloc offset=26 type=20 symbol=mutex_lock
	EOF
	record s390x <<-EOF
		mmap2 pid=-1 time=0 start=0x3ff80000000+56 len=0x2000 path=/m.ko build_id=6d
		sample chain=kernel,0x3ff80000000+8
		sample chain=kernel,0x3ff80000000+8+22+6
	EOF
	run_frames --images "$T/images"
	expect_out <<-EOF
		mutex_lock@plt+0x0 ([m])
		kfree@plt+0x6 ([m])
	EOF
	module m ppc64le <<-EOF
		section name=.text size=0x104 align=16
		symbol name=f value=0 size=0x104
		reloc offset=0 type=10 symbol=first
		reloc offset=8 type=10 symbol=second
		section name=.stubs flags=alloc,code size=0 align=8
	EOF
	record ppc64le <<-EOF
		mmap2 pid=-1 time=0 start=0xc008000000000000 len=0x20000 path=/m.ko build_id=6d
		sample chain=kernel,0xc008000000000108
	EOF
	run_frames --images "$T/images"
	echo 'second@plt+0x0 ([m])' | expect_out
}

test_arm64_entries_exist_only_for_targets_out_of_reach() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=arm64 type=exec
		section name=.text addr=0xffff800080000000 size=0x100
		symbol name=_stext value=0xffff800080000000 type=notype
		symbol name=kfree value=0xffff800080000010 size=0x10
		build_id id=01
	EOF
	module m arm64 <<-EOF
		section name=.text size=0x44 align=4
		symbol name=f value=0 size=0x44
		reloc offset=0 type=283 symbol=in_another_module
		reloc offset=4 type=283 symbol=kfree
		section name=.plt flags=alloc,code size=1 align=1
	EOF
	for case in 0xffff800000000000:kfree@plt 0xffff80007f000000:.plt; do
		record "arm64 cpuid=0x410fd0c0" <<-EOF
			mmap2 pid=-1 time=0 start=0xffff800080000000 pgoff=0xffff800080000000 len=0x100 path=[kernel.kallsyms]_stext build_id=01
			mmap2 pid=-1 time=0 start=${case%:*} len=0x2000 path=/m.ko build_id=6d
			sample chain=kernel,${case%:*}+0x84
		EOF
		run_frames -k "$T/vmlinux" --images "$T/images"
		echo "${case#*:}+0x4 ([m])" | expect_out
	done
}

test_function_beats_markers_and_mapping_symbols() {
	markers=$(for name in "\$a" "\$x" "\$d" .L7 __noinstr_text_start __kprobes_text_end; do
		echo "symbol name=$name value=0x10 type=notype"
	done)
	for symbols in "$markers|symbol name=f value=0x10 size=8" "symbol name=f value=0x10 size=8|$markers" \
		"$markers|symbol name=f value=0x10 type=notype"; do
		echo "section name=.text size=0x20|$symbols" | tr '|' '\n' | module m arm64
		record arm64 <<-EOF
			mmap2 pid=-1 time=0 start=0xffff800000000000 len=0x1000 path=/m.ko build_id=6d
			sample chain=kernel,0xffff800000000014
		EOF
		run_frames --images "$T/images"
		echo 'f+0x4 ([m])' | expect_out
	done
}

test_short_alias_hides_nothing_of_a_long_one() {
	module m arm64 <<-EOF
		section name=.text size=0x20
		symbol name=entry value=0 size=8
		symbol name=__table value=0 size=0x20
	EOF
	record arm64 <<-EOF
		mmap2 pid=-1 time=0 start=0xffff800000000000 len=0x1000 path=/m.ko build_id=6d
		sample chain=kernel,0xffff800000000004
		sample chain=kernel,0xffff800000000014
	EOF
	run_frames --images "$T/images"
	printf '%s ([m])\n' entry+0x4 __table+0x14 | expect_out
}

test_first_thunk_of_an_array_has_its_own_name() {
	module m arm64 <<-EOF
		section name=.text size=0x20
		symbol name=thunk_array value=0 size=0x20 type=notype
		symbol name=thunk_a value=0 size=0 type=notype
		symbol name=thunk_b value=0x10 size=0 type=notype
	EOF
	record arm64 <<-EOF
		mmap2 pid=-1 time=0 start=0xffff800000000000 len=0x1000 path=/m.ko build_id=6d
		sample chain=kernel,0xffff800000000004
		sample chain=kernel,0xffff800000000014
	EOF
	run_frames --images "$T/images"
	printf '%s ([m])\n' thunk_a+0x4 thunk_b+0x4 | expect_out
}

test_last_call_belongs_to_its_function_and_an_interrupt_to_the_next() {
	module m arm64 <<-EOF
		section name=.text words=0xd503201f,0x94000000,0xd503201f,0xd65f03c0,0xd503201f,0x94000000
		symbol name=dies value=0 size=8
		symbol name=returns value=8 size=8
		symbol name=interrupted value=16 size=8
		section name=.text.unlikely words=0xd503201f align=4
		symbol name=cold value=0 size=4
	EOF
	record arm64 <<-EOF
		let m=0xffff800000000000
		mmap2 pid=-1 time=0 start=m len=0x1000 path=/m.ko build_id=6d
		sample chain=kernel,m+24,m+8,m+16,m+24
	EOF
	run_frames --images "$T/images"
	printf '%s ([m])\n' cold+0x0 dies+0x8 interrupted+0x0 interrupted+0x8 | expect_out
}

test_generated_code_is_named_while_it_exists() {
	record x86_64 <<-EOF
		let at=0xffffffffc0100000
		sample chain=kernel,at+4
		ksymbol addr=at len=0x20 name=bpf_prog_1_first type=1
		sample chain=kernel,at+4
		sample chain=kernel,at+0x20
		ksymbol addr=at len=0x20 name=bpf_prog_1_first type=1 unregister
		sample chain=kernel,at+4
		ksymbol addr=at len=0x40 name=ftrace_trampoline type=2
		sample chain=kernel,at+4
	EOF
	run_frames
	expect_out <<-EOF
		[unknown] ([unknown])
		bpf_prog_1_first+0x4 (bpf_prog_1_first)
		[unknown] ([unknown])
		[unknown] ([unknown])
		ftrace_trampoline+0x4 (ftrace_trampoline)
	EOF
}

# usage: sections_with LOADER_FUNCTION LENGTH
sections_with() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=x86_64 type=exec
		section name=.text addr=0xffffffff81000000 size=0x100
		symbol name=_text value=0xffffffff81000000 type=notype
		symbol name=load_module value=0xffffffff81000010 size=0x10
		symbol name=$1 value=0xffffffff81000020 size=0x10
		build_id id=01
	EOF
	module m x86_64 <<-EOF
		section name=.text size=0x1100 align=16
		symbol name=f value=0 size=0x1100
		section name=.data flags=alloc,write size=9 align=8
		section name=.rodata flags=alloc size=0x11 align=1
		section name=.modinfo flags=alloc strings=license=MIT
		section name=__jump_table flags=alloc,write size=16 align=8
		section name=.rodata.cst8 flags=alloc size=8 align=8
		section name=.init.data flags=alloc,write size=8
		section name=.bss type=nobits flags=alloc,write size=4 align=32
	EOF
	record x86_64 <<-EOF
		mmap2 pid=-1 time=0 start=0xffffffff81000000 pgoff=0xffffffff81000000 len=0x100 path=[kernel.kallsyms]_text build_id=01
		mmap2 pid=-1 time=0 start=0xffffffffc0000000 len=$2 path=/m.ko build_id=6d
	EOF
	run postperf maps --sections -i "$T/perf.data" -k "$T/vmlinux" --images "$T/images"
	tr -s ' ' <"$T/out" >"$T/squeezed"
	mv "$T/squeezed" "$T/out"
}

test_data_follows_the_code_in_one_allocation() {
	sections_with module_get_offset 0x6000
	expect_out <<-EOF
		m .text 0xffffffffc0000000 0x1100 recorded
		m .rodata 0xffffffffc0002000 0x11 replayed
		m .rodata.cst8 0xffffffffc0002018 0x8 replayed
		m __jump_table 0xffffffffc0003000 0x10 replayed
		m .data 0xffffffffc0004000 0x9 replayed
		m .bss 0xffffffffc0004020 0x4 replayed
		# unknown in m: .init.data
	EOF
}

test_data_is_unknown_if_the_loader_splits_modules_or_the_length_disagrees() {
	for loader in 'module_get_offset_and_type 0x6000' 'module_get_offset 0x16000'; do
		sections_with "${loader% *}" "${loader#* }"
		expect_out <<-EOF
			m .text 0xffffffffc0000000 0x1100 recorded
			# unknown in m: .rodata .rodata.cst8 __jump_table .data .bss .init.data
		EOF
	done
}

test_kernel_start_of_zero_gives_way_to_the_offset_field() {
	mkcapture "$T/perf.data" <<-EOF
		include $X86/header.txt
		event period=1
		mmap pid=-1 time=0 start=0 len=-1 pgoff=_text path=[kernel.kallsyms]_text
		sample chain=kernel,vfs_read+4
	EOF
	run_frames --symfs $X86/root
	echo 'vfs_read+0x4 ([kernel.kallsyms])' | expect_out
}

test_maps_gives_the_slide_and_each_module() {
	run postperf maps -i $X86/perf.data --symfs $X86/root
	out_has '# KASLR slide: 0x1e00000 (recorded)'
	out_matches '^demo_fs +0xffffffffc0010000 0x[0-9a-f]+ recorded +build-id +[0-9a-f]{40} .*/demo_fs.ko$'
	run postperf maps -i $S390/perf.data --symfs $S390/root --json --sections
	expect_equal "$(jq -r '.modules[0] | .name, (.sections[] | select(.name == ".text") | .address, .source)' "$T/out" | xargs)" \
		'demo_fs 0x3ff80010050 recorded'
}

test_rebuilt_kallsyms_names_what_the_images_do() {
	for arch in $MACHINES; do
		machine=testdata/machines/$arch
		postperf kallsyms -i "$machine/perf.data" --symfs "$machine/root" -o "$T/kallsyms"
		postperf script -i "$machine/perf.data" -F ip,sym,symoff,dso --symfs "$machine/root" | grep '(\[' >"$T/expected"
		postperf script -i "$machine/perf.data" -F ip,sym,symoff,dso -q --kallsyms "$T/kallsyms" | grep '(\[' >"$T/actual"
		expect_has "$T/actual" hash_round+ start_kernel+
		expect_same "$T/expected" "$T/actual"
	done
	run postperf kallsyms -i $X86/perf.data --symfs $X86/root --json
	expect_equal "$(jq -r '.symbols[] | select(.name == "verify_block") | .address, .type, .module' "$T/out" | xargs)" \
		'0xffffffffc0010000 t demo_fs'
}

test_kallsyms_with_no_image_says_what_it_needs() {
	run_status 1 postperf kallsyms -i $X86/perf.data
	expect_one_message --symfs
}
