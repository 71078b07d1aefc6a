# shellcheck shell=sh
# Finding images: each place and form, and each refusal.

MACHINE=testdata/machines/s390x
ROOT=$MACHINE/root
VMLINUX=$ROOT/boot/vmlinux-6.1.0-demo
MODULES=$ROOT/lib/modules/6.1.0-demo/kernel
READER=$ROOT/usr/bin/reader
SPLIT=testdata/images/split

id_of() {
	sed -n "s|^build_id path=.*$1.* id=||p" $MACHINE/header.txt
}

# usage: names ARGUMENT...
# The machine's capture with these images gives what its root gives, with no warning.
names() {
	postperf script -i $MACHINE/perf.data --symfs $ROOT >"$T/expected"
	expect_has "$T/expected" 'hash_round+0xc ([demo_hash])' 'vfs_read+0x38' 'main+0x16'
	run postperf script -i $MACHINE/perf.data "$@"
	expect_same "$T/expected" "$T/out"
	expect_empty "$T/err"
}

# usage: put FILE PATH
put() {
	mkdir -p "$(dirname "$T/$2")"
	cp "$1" "$T/$2"
}

# usage: record_program PATH [MMAP_FIELD]
record_program() {
	mkcapture "$T/perf.data" <<-EOF
		format endian=big
		include $MACHINE/addresses.txt
		header arch=s390x
		event period=1
		mmap2 pid=1 start=reader.base len=0x1000 path="$1" ${2:-}
		sample chain=user,count_lines.i4
	EOF
}

# usage: other_build OUTPUT TYPE [MACHINE]
other_build() {
	mkelf "$1" <<-EOF
		elf machine=${3:-s390x} type=$2
		section size=0x1000
		symbol name=decoy size=0x1000
		build_id id=1111111111111111111111111111111111111111
	EOF
}

test_files_are_taken_one_by_one() {
	names -k $VMLINUX --images $MODULES/demo_fs.ko --images $MODULES/demo_hash.ko --images $READER
}

test_renamed_files_are_found_by_build_id() {
	put $VMLINUX in/a && put $MODULES/demo_fs.ko in/b.ko && put $MODULES/demo_hash.ko in/c
	put $READER in/deep/d
	names --images "$T/in"
}

test_build_tree() {
	put $VMLINUX tree/vmlinux && put $MODULES/demo_fs.ko tree/fs/demo/demo_fs.ko
	put $MODULES/demo_hash.ko tree/crypto/demo_hash.ko && put $READER tree/usr/reader
	put $READER tree/scripts/kallsyms
	other_build "$T/tree/vmlinux.o" rel
	names --images "$T/tree"
	names --symfs "$T/tree"
}

# usage: fill_store PATTERN
# In PATTERN, ID is a build id, and AB/CD the same with a slash.
fill_store() {
	for pair in kallsyms=$VMLINUX demo_fs=$MODULES/demo_fs.ko demo_hash=$MODULES/demo_hash.ko \
		reader=$READER; do
		id=$(id_of "${pair%=*}")
		put "${pair#*=}" "$(echo "$1" | sed "s|AB/CD|$(echo "$id" | sed 's|..|&/|')|; s|ID|$id|")"
	done
}

test_build_id_stores_and_debuginfod_cache() {
	fill_store perf/.build-id/AB/CD/elf
	names --buildid-dir "$T/perf"
	fill_store gdb/.build-id/AB/CD.debug
	names --images "$T/gdb"
	names --images "$T/gdb/.build-id"
	fill_store cache/debuginfod_client/ID/debuginfo
	names --images "$T/cache/debuginfod_client"
	names --images "$T/cache"
}

test_binary_cache_of_simpleperf() {
	put $VMLINUX binary_cache/vmlinux && put $READER binary_cache/usr/bin/reader
	cp $MODULES/*.ko "$T/binary_cache"
	names --images "$T/binary_cache"
}

test_suse_compressed_vmlinux_joins_its_debug_file() {
	cp -r $ROOT "$T/root" && rm "$T"/root/boot/*
	gzip <$SPLIT/vmlinux >"$T/root/boot/vmlinux-6.1.0-demo.gz"
	put $SPLIT/vmlinux.debug root/usr/lib/debug/boot/vmlinux-6.1.0-demo.debug
	names --symfs "$T/root"
	run postperf doctor -i $MACHINE/perf.data --symfs "$T/root"
	out_matches 'code +.*/vmlinux-6.1.0-demo.gz$'
	out_matches 'symbols +.*/vmlinux-6.1.0-demo.debug$'
}

test_vmlinux_is_found_when_the_capture_says_nothing_of_its_machine() {
	mkcapture "$T/perf.data" killed <<-EOF
		include $MACHINE/machine.txt
		sample chain=kernel,hash_round.i3,vfs_read.ret2
	EOF
	run postperf script -i "$T/perf.data" --symfs $ROOT
	out_has 'hash_round+0xc ([demo_hash])' 'vfs_read+0x38 ([kernel.kallsyms])'
}

test_module_is_found_in_any_spelling_and_compression() {
	sed 's|demo_fs\.ko|demo-fs.ko.zst|' $MACHINE/maps.txt >"$T/maps"
	mkcapture "$T/perf.data" <<-EOF
		include $MACHINE/header.txt
		event period=1
		$(cat "$T/maps")
		sample chain=kernel,verify_block.i2
	EOF
	for form in debug=cat xz=xz gz=gzip zst=zstd xz=gzip; do
		rm -rf "$T/in" && mkdir "$T/in"
		"${form#*=}" <$MODULES/demo_fs.ko >"$T/in/demo_fs.ko.${form%=*}"
		run postperf script -i "$T/perf.data" --images "$T/in"
		out_matches ' verify_block\+0x[0-9a-f]+ \(\[demo_fs\]\)'
	done
}

test_vmlinux_of_another_build_is_refused_with_both_ids() {
	other_build "$T/vmlinux" exec
	run postperf script -i $MACHINE/perf.data -k "$T/vmlinux"
	err_has "refused $T/vmlinux: has build id 1111111111111111111111111111111111111111 where the capture has $(id_of kallsyms)"
	out_lacks decoy
	run postperf script -i $MACHINE/perf.data -k "$T/vmlinux" --symfs $ROOT
	expect_one_message "refused $T/vmlinux"
	out_has vfs_read
}

test_module_of_another_build_is_refused_with_both_ids() {
	cp -r $ROOT "$T/root"
	other_build "$T/root/lib/modules/6.1.0-demo/kernel/demo_hash.ko" rel
	run postperf script -i $MACHINE/perf.data --symfs "$T/root"
	expect_one_message '[demo_hash]' 49.00% 1111111111111111111111111111111111111111 "$(id_of demo_hash)"
	out_lacks decoy
}

test_refusal_is_said_even_where_a_kallsyms_gives_the_names() {
	postperf kallsyms -i $MACHINE/perf.data --symfs $ROOT | grep -v -e @plt -e " .got" >"$T/kallsyms"
	cp -r $ROOT "$T/root" && rm "$T"/root/boot/*
	{ head -c 514 /dev/zero && echo HdrS; } >"$T/root/boot/vmlinuz-6.1.0-demo"
	other_build "$T/root/lib/modules/6.1.0-demo/kernel/demo_hash.ko" rel
	run postperf script -i $MACHINE/perf.data --symfs "$T/root" --kallsyms "$T/kallsyms"
	out_has hash_round vfs_read
	err_has '[demo_hash]: refused' "$(id_of demo_hash)"
	err_lacks vmlinuz
}

test_stripped_programs_get_one_note() {
	run postperf script --strict -i $MACHINE/perf.data -k $VMLINUX --images $MODULES --images $SPLIT/reader
	expect_one_message '/usr/bin/reader: unnamed frames in 85.00% of samples: its file is stripped'
}

test_images_of_another_architecture_are_refused() {
	run postperf script -i $MACHINE/perf.data --symfs testdata/machines/arm64/root
	err_has 'vmlinux-6.1.0-demo: is for arm64, but the capture is from s390x' "$(id_of kallsyms)" \
		'demo_hash.ko: is for arm64'
	out_lacks vfs_read hash_round
}

test_module_for_another_release_is_refused_with_no_build_id() {
	mkelf "$T/a.ko" <<-EOF
		elf machine=x86_64 type=rel
		section size=0x100
		symbol name=decoy size=0x100
		section name=.modinfo flags=alloc strings="name=a|vermagic=5.10.0 SMP"
	EOF
	mkcapture "$T/perf.data" <<-EOF
		header arch=x86_64 release=6.1.0
		event period=1
		mmap pid=-1 start=0xffffffffc0000000 len=0x1000 path=[a]
		sample chain=kernel,0xffffffffc0000010
	EOF
	run postperf script -i "$T/perf.data" --images "$T/a.ko"
	err_has 'was built for Linux 5.10.0, but the capture is from 6.1.0'
	out_lacks decoy
}

test_release_that_starts_another_is_not_taken_for_it() {
	mkdir "$T/in"
	mkelf "$T/in/a.ko" <<-EOF
		elf machine=arm type=rel
		section size=0x100
		symbol name=decoy size=0x100
		section name=.modinfo flags=alloc strings="name=a|vermagic=6.1.0-armmp SMP"
	EOF
	printf '%s T %s\n' c0300000 _text c0300000 _stext c0300100 decoy c0301000 _etext >"$T/in/System.map-6.1.0-armmp-lpae"
	for case in armmp-lpae:bf000010 armmp:c0300110; do
		mkcapture "$T/perf.data" <<-EOF
			header arch=arm release=6.1.0-${case%:*}
			event period=1
			mmap pid=-1 start=0xc0300000 len=0x1000 pgoff=0xc0300000 path=[kernel.kallsyms]_stext
			mmap pid=-1 start=0xbf000000 len=0x1000 path=/lib/modules/6.1.0-${case%:*}/kernel/a.ko
			sample chain=kernel,0x${case#*:}
		EOF
		run postperf script -i "$T/perf.data" --images "$T/in"
		out_has "${case#*:} [unknown]"
	done
}

test_stripped_file_joins_its_debug_file_and_the_decoy_is_explained() {
	put $SPLIT/reader in/b/reader && put $SPLIT/reader.debug in/c/reader.debug
	mkdir "$T/in/a" "$T/in/z"
	other_build "$T/in/a/reader" dyn && other_build "$T/in/z/reader" dyn
	names -k $VMLINUX --images $MODULES --images "$T/in"
	run postperf doctor -i $MACHINE/perf.data --images "$T/in" --json
	jq -r '.images[] | select(.name == "/usr/bin/reader") |
		.code_file, .symbol_file, (.refused[] | .file + ": " + .why)' "$T/out" >"$T/found"
	why="has build id 1111111111111111111111111111111111111111 where the capture has $(id_of reader)"
	expect_same - "$T/found" <<-EOF
		$T/in/b/reader
		$T/in/c/reader.debug
		$T/in/a/reader: $why
		$T/in/z/reader: $why
	EOF
}

test_debug_files_alone_give_the_names() {
	names -k $SPLIT/vmlinux.debug --images $SPLIT/reader.debug --images $SPLIT/demo_fs.ko.debug \
		--images $MODULES/demo_hash.ko
}

test_last_call_of_a_function_keeps_its_name_in_a_debug_file() {
	mkelf "$T/tool.debug" <<-EOF
		elf machine=x86_64 type=dyn
		section addr=0 size=0x20 type=nobits
		symbol name=never_returns value=0 size=0x10
		symbol name=next value=0x10 size=0x10
		section name=.dynamic addr=0x2000 size=16 type=nobits flags=alloc,write
	EOF
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 start=0x1000 len=0x1000 path=/tool
		sample chain=user,0x1004,0x1010
	EOF
	run postperf script -i "$T/perf.data" --images "$T/tool.debug"
	out_has never_returns+0x4 never_returns+0x10
}

test_debuglink_joins_files_with_no_build_id_only_if_the_checksum_holds() {
	record_program /usr/bin/reader
	put testdata/images/no-id/reader root/usr/bin/reader
	put testdata/images/no-id/reader.debug root/usr/bin/.debug/reader.debug
	run postperf script -i "$T/perf.data" --symfs "$T/root"
	out_has count_lines+
	echo changed >>"$T/root/usr/bin/.debug/reader.debug"
	run postperf doctor -i "$T/perf.data" --symfs "$T/root"
	out_has '/usr/bin/reader: stripped' 'no .gnu_debuglink checksum ties it'
}

test_gnu_debugdata_names_a_stripped_program() {
	record_program /usr/bin/reader
	run postperf script -i "$T/perf.data" --images $SPLIT/reader
	out_lacks count_lines
	run postperf script -i "$T/perf.data" --images testdata/images/mini/reader
	out_has count_lines+
}

test_dwz_file_is_found_and_missed() {
	record_program /usr/bin/reader
	postperf script -i "$T/perf.data" --images $READER -F ip,srcline >"$T/expected"
	expect_has "$T/expected" reader.c:
	put testdata/images/dwz/reader root/usr/bin/reader
	run postperf doctor -i "$T/perf.data" --symfs "$T/root"
	out_matches 'dwz +not found'
	mkdir "$T/bin"
	printf '#!/bin/sh\necho testdata/images/dwz/common.debug\n' >"$T/bin/debuginfod-find"
	chmod +x "$T/bin/debuginfod-find"
	run postperf doctor --fetch-script -i "$T/perf.data" --symfs "$T/root"
	PATH=$T/bin:$PATH sh "$T/out" "$T/fetched"
	run postperf script -i "$T/perf.data" --symfs "$T/root" --images "$T/fetched" -F ip,srcline
	expect_same "$T/expected" "$T/out"
	put testdata/images/dwz/common.debug root/usr/lib/debug/.dwz/common.debug
	run postperf script -i "$T/perf.data" --symfs "$T/root" -F ip,srcline
	expect_same "$T/expected" "$T/out"
}

test_namesakes_with_no_build_id_are_not_guessed_between() {
	record_program /usr/bin/reader
	put $READER in/one/reader
	mkdir "$T/in/two" && other_build "$T/in/two/reader" dyn
	run postperf script -i "$T/perf.data" --images "$T/in"
	out_lacks count_lines decoy
	expect_one_message 'is one of several builds of that name'
	mv "$T/in/one" "$T/in/bin"
	run postperf script -i "$T/perf.data" --images "$T/in"
	out_has count_lines+
}

test_deleted_program_is_found_by_its_build_id_or_its_name() {
	record_program '/usr/bin/reader (deleted)' "build_id=$(id_of reader)"
	run postperf script -i "$T/perf.data" --symfs $ROOT
	out_has count_lines+
	record_program '/usr/bin/reader (deleted)'
	run postperf script -i "$T/perf.data" --symfs $ROOT
	out_lacks count_lines+
	err_has 'may be the successor'
	run postperf doctor -i "$T/perf.data"
	out_has 'deleted or replaced' /proc/PID/map_files
	out_lacks 'tar -chzf'
}

test_paths_and_links_stay_inside_the_root() {
	put $READER outside/reader
	mkdir -p "$T/root/usr/bin"
	ln -s "$T/outside/reader" "$T/root/usr/bin/absolute"
	ln -s ../../../outside/reader "$T/root/usr/bin/relative"
	ln -s ../outside "$T/root/directory"
	ln -s loop "$T/root/loop"
	for path in /../outside/reader /usr/bin/absolute /usr/bin/relative /directory/reader /loop; do
		record_program $path "build_id=$(id_of reader)"
		for option in --symfs --images; do
			run postperf script -i "$T/perf.data" $option "$T/root"
			out_lacks count_lines
		done
	done
	err_has 'is a link to nothing inside'
}

test_absolute_link_is_followed_inside_the_root() {
	put $READER root/opt/v2/program
	mkdir -p "$T/root/usr" && ln -s /opt/v2 "$T/root/usr/bin" && ln -s program "$T/root/opt/v2/tool"
	record_program /usr/bin/tool
	run postperf script -i "$T/perf.data" --symfs "$T/root"
	out_has count_lines+
}

test_fifo_among_the_images_does_not_block() {
	mkdir -p "$T/root/usr/bin" && mkfifo "$T/root/usr/bin/reader" "$T/root/vmlinux"
	run timeout 60 postperf script -i $MACHINE/perf.data --images "$T/root"
	err_has '/usr/bin/reader: unnamed frames'
	run_status 1 timeout 60 postperf script -i $MACHINE/perf.data --images "$T/root/vmlinux"
	expect_one_message 'not a regular file'
}

test_boot_image_is_explained() {
	{ head -c 514 /dev/zero && echo HdrS; } >"$T/vmlinuz"
	{ head -c 56 /dev/zero && echo ARMd; } | gzip >"$T/Image.gz"
	for file in vmlinuz Image.gz; do
		run_status 1 postperf script -i $MACHINE/perf.data -k "$T/$file"
		expect_one_message "$T/$file: is a boot image that is cut short"
	done
	mkdir -p "$T/root/usr" && put "$T/vmlinuz" root/boot/vmlinuz-6.1.0-demo
	run postperf script -i $MACHINE/perf.data --symfs "$T/root"
	err_has 'vmlinuz-6.1.0-demo: is a boot image'
	run postperf script -i $MACHINE/perf.data -k $SPLIT/vmlinux
	err_has 'has no symbol table and no kallsyms'
}

test_placeholder_system_map_is_explained() {
	echo 'ffffffffffffffff B The real System.map is in the linux-image-<version>-dbg package' >"$T/System.map"
	for option in --kallsyms -k; do
		run_status 1 postperf script -i $MACHINE/perf.data $option "$T/System.map"
		expect_one_message "is Debian's placeholder" linux-image-RELEASE-dbg
	done
}

test_unusable_paths_get_one_message() {
	for option in --images --symfs --buildid-dir -k; do
		run_status 1 postperf script -i $MACHINE/perf.data $option "$T/absent"
		expect_one_message "$option: $T/absent: no such file"
	done
	run_status 1 postperf script -i $MACHINE/perf.data --symfs testdata/images/kernel.deb
	expect_one_message 'with --images'
	run_status 1 postperf script -i $MACHINE/perf.data --images $MACHINE/perf.data
	expect_one_message 'is a capture'
}

test_hundreds_of_missing_images_give_four_warnings() {
	{
		echo 'event period=1'
		for i in $(seq 200); do
			echo "mmap2 pid=$i start=0x1000 len=0x1000 path=/bin/p$i"
			echo "sample pid=$i chain=user,0x1010 repeat=$((i == 7 ? 201 : 1))"
		done
	} | mkcapture "$T/perf.data"
	run postperf script -i "$T/perf.data"
	expect_equal 4 "$(wc -l <"$T/err")"
	err_has '/bin/p7: unnamed frames in 50.25%' '197 more images, each in at most 0.25%' doctor
}

test_jit_code_is_named_from_its_map() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 pid=42 start=0x7f0000000000 len=0x10000 path=//anon
		mmap2 pid=43 start=0x7f0000000000 len=0x10000 path=//anon
		default pid=42
		sample chain=user,0x7f0000000110
		sample chain=user,0x7f0000000180
		sample chain=user,0x7f0000000210
		sample chain=user,0x7f0000000310
		sample pid=43 chain=user,0x7f0000000110
	EOF
	mkdir -p "$T/root/tmp" "$T/root/usr"
	printf '%s\r\n' '7f0000000100 40 LazyCompile:*main app.js:1' '0x7f0000000200 0x20 Lfoo;::bar' \
		'7f0000000300 40 old' '7f0000000300 30 new' >"$T/root/tmp/perf-42.map"
	for images in --symfs=root --images=root --images=root/tmp/perf-42.map; do
		run postperf script -i "$T/perf.data" "${images%=*}" "$T/${images#*=}" -G -F ip,sym,symoff
		sed 's/^ *//' "$T/out" >"$T/names"
		expect_same - "$T/names" <<-EOF
			7f0000000110 LazyCompile:*main app.js:1+0x10
			7f0000000180 [unknown]
			7f0000000210 Lfoo;::bar+0x10
			7f0000000310 [unknown]
			7f0000000110 [unknown]
		EOF
		err_has '2 pieces of code share their addresses' /tmp/perf-43.map
	done
}

test_jit_pieces_that_clash_stay_unnamed_whatever_lies_between() {
	printf '%s\n' '1000 800 interpreter' '1100 200 old' '1110 10 part' '1200 200 new' '1500 10 handler' \
		'2000 40 thrice' '2000 40 thrice' '2000 40 thrice' '2000 30 once' >"$T/perf-1.map"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 start=0x1000 len=0x2000 path=//anon
		sample chain=user,0x1210
		sample chain=user,0x1504
		sample chain=user,0x2010
	EOF
	run_frames --images "$T/perf-1.map"
	printf '%s (/tmp/perf-1.map)\n' interpreter+0x210 handler+0x4 '[unknown]' | expect_out
}

test_vdso_is_named_from_vmlinux_or_by_build_id() {
	id=2222222222222222222222222222222222222222
	mkelf "$T/vdso" <<-EOF
		elf machine=x86_64 type=dyn
		section addr=0x400 offset=0x400 size=0x100
		symbol name=__vdso_clock_gettime value=0x400 size=0x100
		build_id id=$id
	EOF
	mkelf "$T/vmlinux" <<-EOF
		elf machine=x86_64 type=exec
		section addr=0xffffffff81000000 size=0x100
		symbol name=_text value=0xffffffff81000000 size=0x100
		section name=.rodata flags=alloc addr=0xffffffff81002000 data=@$T/vdso
		build_id id=3333333333333333333333333333333333333333
	EOF
	put "$T/vdso" "store/.build-id/22/${id#22}/vdso"
	put "$T/vdso" root/lib/modules/6.1.0/vdso/vdso64.so
	for case in "$id -k vmlinux" '00 -k vmlinux' "$id --buildid-dir store" "$id --symfs root" \
		'44 -k vmlinux'; do
		# shellcheck disable=SC2086 # three words
		set -- $case
		mkcapture "$T/perf.data" <<-EOF
			header arch=x86_64 release=6.1.0
			build_id path=[kernel.kallsyms] id=3333333333333333333333333333333333333333
			build_id path=[vdso] id=$1
			event period=1
			mmap2 start=0x7fff00000000 len=0x2000 path=[vdso]
			sample chain=user,0x7fff00000410
		EOF
		run postperf script -i "$T/perf.data" "$2" "$T/$3"
		if [ "$1" = 44 ]; then
			out_has '[unknown] ([vdso])'
		else
			out_has '__vdso_clock_gettime+0x10 ([vdso])'
		fi
	done
}

test_plt_stubs_are_named_as_objdump_names_them() {
	for list in testdata/images/plt/*.txt; do
		program=${list%.txt}
		{
			echo 'event period=1'
			echo "mmap2 start=0 len=0x1000 path=/${program##*/}"
			sed 's/^\([0-9a-f]*\) .*/sample chain=user,0x\1+4/' "$list"
		} | mkcapture "$T/perf.data" endian="$([ "${program##*/}" = s390x ] && echo big || echo little)"
		run postperf script -i "$T/perf.data" --images "$program" -G -F ip,sym,symoff
		expect_equal "$(awk '{ print $2 "+0x4" }' "$list")" "$(awk '{ print $2 }' "$T/out")"
	done
}

# objdump has only an address for it; it lies between the stubs of second and first.
test_plt_stub_of_an_indirect_function_is_named() {
	second=$(sed -n 's/ second@plt//p' testdata/images/plt/x86_64.txt)
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 start=0 len=0x1000 path=/x86_64
		sample chain=user,0x$second+16
	EOF
	run postperf script -i "$T/perf.data" --images testdata/images/plt/x86_64
	out_has 'chosen@plt+0x0'
}

test_one_module_is_found_without_opening_the_others() {
	release_only
	cp -r $ROOT "$T/root" && mkdir "$T/root/lib/modules/6.1.0-demo/moved"
	for i in $(seq 100); do
		cp $MODULES/demo_fs.ko "$T/root/lib/modules/6.1.0-demo/kernel/other$i.ko"
	done
	mv "$T/root/lib/modules/6.1.0-demo/kernel/demo_fs.ko" "$T/root/lib/modules/6.1.0-demo/moved"
	rm "$T/root/usr/bin/reader"
	run strace -f -o "$T/trace" -e trace=open,openat postperf script -i $MACHINE/perf.data --images "$T/root"
	out_has verify_block
	expect_has "$T/trace" moved/demo_fs.ko
	expect_lacks "$T/trace" kernel/other
}
