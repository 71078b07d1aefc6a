# shellcheck shell=sh
# Boot images that are made of the common machines' kernels give what their vmlinux gives.

FUNCTIONS='spin_lock timer_interrupt die cpu_idle rest_init copy_bytes vfs_read sys_read'

# usage: use_machine ARCH
use_machine() {
	MACHINE=testdata/machines/$1 arch=$1
	VMLINUX=$MACHINE/root/boot/vmlinux-6.1.0-demo MODULES=$MACHINE/root/lib
	start=$(sed -n 's/^let _text=slide+//p' "$MACHINE/addresses.txt")
	case $1 in
	s390x) shape="endian=big base=$start" ;;
	arm) shape="word=4 base=$start-0x8000" ;;
	arm64) shape="base=$start-0x10000" ;;
	*) shape="base=$start" ;;
	esac
	postperf script -q -i "$MACHINE/perf.data" -k "$VMLINUX" --images "$MODULES" >"$T/expected"
}

# usage: make_memory KALLSYMS_FIELDS|none [MEMORY_FIELDS [VMLINUX_FIELDS]]
# Writes $T/memory. Its notes come after those of a vdso, as in a real kernel.
make_memory() {
	mkelf "$T/vdso" <<-EOF
		elf machine=$arch type=dyn
		build_id id=0102030405060708
	EOF
	{
		echo "memory $shape ${2:-}"
		echo "vmlinux file=$VMLINUX ${3:-}"
		case $arch in
		arm64) echo "put at=$start-0x10000+0x38 text=ARMd" ;;
		x86_64) echo 'symbol at=0x40 type=A name=cpu_number' ;;
		esac
		case $arch in arm*) echo "put at=$start-0x1000 data=@$T/vdso" ;; esac
		echo "put at=$start+0xffc words=0"
		echo 'fillers count=600'
		[ "$1" = none ] || echo "kallsyms $1"
	} | mkmemory "$T/memory"
}

size_of() { wc -c <"$1"; }

# Writes $T/stripped: x86's $T/memory as an ELF file with no symbol table.
make_stripped() {
	head -c 400 "$T/memory" >"$T/text"
	tail -c +401 "$T/memory" | head -c 112 >"$T/rodata"
	tail -c +513 "$T/memory" | head -c 25 >"$T/init"
	tail -c +4097 "$T/memory" >"$T/tables"
	mkelf "$T/stripped" <<-EOF
		elf machine=x86_64 type=exec
		section name=.text addr=$start data=@$T/text
		section name=.rodata addr=$start+400 data=@$T/rodata flags=alloc
		section name=.init.text addr=$start+512 data=@$T/init
		section name=.tables addr=$start+4096 data=@$T/tables flags=alloc
		build_id id=$(sed -n 's/.*kallsyms. id=//p' "$MACHINE/header.txt")
	EOF
}

# usage: wrap KIND INPUT OUTPUT
wrap() {
	size=$(size_of "$2")
	case $1 in
	bzimage) set -- "$@" 'put at=0x1f1 data=01' 'put at=0x202 text=HdrS data=0f02' \
		"put at=0x248 words=0x20,$size+4" "put at=0x420 data=@$2" 'put words=123456,7,7' ;;
	zimage) set -- "$@" "put at=0x24 words=0x016f2818,0,$size+0x200" \
		'put at=0x100 data=fd377a585a00001f8b08' "put at=0x1fd data=@$2" 'put words=123456' ;;
	s390) set -- "$@" 'put at=0x10008 text=S390EP data=28b52ffd' "put at=0x10100 data=@$2" \
		'put words=1,2,3' ;;
	zboot) set -- "$@" 'put text=MZ data=0000' "put text=zimg words=0x100,$size" \
		"put at=0x100 data=@$2" 'put words=1,2,3' ;;
	uboot) set -- "$@" 'memory endian=big' "put words=0x27051956,0,0,$size,0,0,0 data=05020200" \
		"put at=64 data=@$2" ;;
	android0) set -- "$@" "put text=ANDROID! words=$size" 'put at=36 words=2048' \
		"put at=2048 data=@$2" 'put text=ramdisk' ;;
	android4) set -- "$@" "put text=ANDROID! words=$size" 'put at=40 words=4' "put at=4096 data=@$2" ;;
	unified) set -- "$@" 'put text=MZ' 'put at=0x3c words=0x40' 'put text=PE data=000064860200' \
		'put at=0x58 text=.osrel' 'put at=0x80 text=.linux' \
		"put at=0x88 words=$size,0,$size+16,0x200" "put at=0x200 data=@$2" 'put words=0,0,0,0' ;;
	vendor) set -- "$@" "put text=UNCOMPRESSED_IMG data=010203" "put data=@$2" ;;
	esac
	output=$3
	shift 3
	printf '%s\n' "$@" | mkmemory "$output"
}

expect_frames() {
	run postperf script -i "$MACHINE/perf.data" --images "$MODULES" "$@"
	expect_same "$T/expected" "$T/out"
	err_lacks kernel.kallsyms
}

instructions() {
	# shellcheck disable=SC2086
	postperf annotate --json --no-source "$@" $FUNCTIONS |
		jq -r '.functions[].instructions[] | "\(.address) \(.mnemonic)"'
}

expect_code() {
	instructions -k "$VMLINUX" >"$T/listing"
	instructions "$@" >"$T/out"
	out_matches ' (ret|br|bx)$'
	expect_same "$T/listing" "$T/out"
}

test_every_layout_of_kallsyms() {
	while read -r machine fields; do
		use_machine "$machine"
		make_memory "${fields%%;*}" "${fields#*;}"
		case $machine in
		x86_64) make_stripped && cp "$T/stripped" "$T/kernel" ;;
		s390x) gzip <"$T/memory" >"$T/packed" && wrap s390 "$T/packed" "$T/kernel" ;;
		arm) wrap uboot "$T/memory" "$T/kernel" ;;
		*) cp "$T/memory" "$T/kernel" ;;
		esac
		echo "$machine $fields" >&2
		expect_frames -k "$T/kernel"
		expect_code -k "$T/kernel"
	done <<-EOF
		x86_64 form=words wide;
		x86_64 form=percpu wide;
		x86_64 form=percpu order;
		x86_64 form=percpu addresses_last;
		s390x form=words wide;
		s390x form=offsets wide;
		s390x form=offsets order;relocation=12
		s390x form=offsets addresses_last;
		s390x form=relative addresses_last align=4;
		arm form=words align=16;
		arm form=offsets;
		arm form=offsets addresses_last;
		arm form=words addresses_last;
		arm form=relative addresses_last;
		arm64 form=words wide align=256;relocation=1027
		arm64 form=offsets wide align=256;
		arm64 form=offsets order;relocation=1027
		arm64 form=relative addresses_last align=4;
		arm64 form=relative addresses_last align=4;relocation=1027
	EOF
}

test_every_compression() {
	need_program lz4
	need_program lzop
	use_machine x86_64
	make_memory form=percpu && make_stripped
	for tool in gzip bzip2 lzma xz zstd lzop 'lzop -9' 'lzop --crc32' lz4 'lz4 -l'; do
		$tool -c <"$T/stripped" >"$T/packed"
		wrap bzimage "$T/packed" "$T/vmlinuz"
		expect_frames -k "$T/vmlinuz"
		expect_frames -k "$T/packed"
	done
	use_machine arm
	make_memory form=offsets
	for tool in gzip bzip2 lzma xz zstd lzop 'lz4 -l'; do
		$tool -c <"$T/memory" >"$T/packed"
		wrap zimage "$T/packed" "$T/zImage"
		expect_frames -k "$T/zImage"
	done
}

# lz4's legacy format has no mark for its end, and the kernel's build appends the size.
test_lz4_that_ends_with_a_full_block() {
	need_program lz4
	use_machine arm64
	make_memory form=offsets
	truncate -s 8M "$T/memory"
	lz4 -lc <"$T/memory" >"$T/Image.lz4"
	expect_frames -k "$T/Image.lz4"
	printf '\0\0\200\0' >>"$T/Image.lz4"
	expect_frames -k "$T/Image.lz4"
}

test_every_wrapper_and_their_cut_ends() {
	use_machine arm64
	make_memory form=offsets
	zstd -c <"$T/memory" >"$T/packed"
	wrap zboot "$T/packed" "$T/zboot"
	wrap unified "$T/zboot" "$T/unified"
	wrap android0 "$T/packed" "$T/android0"
	wrap android4 "$T/memory" "$T/android4"
	wrap uboot "$T/packed" "$T/uboot"
	wrap vendor "$T/memory" "$T/vendor"
	expect_frames --images "$T/vendor"
	for file in zboot unified android0 android4 uboot; do
		expect_frames --images "$T/$file"
		head -c $(($(size_of "$T/$file") - 200)) "$T/$file" >"$T/cut"
		run_status 1 postperf script -i "$MACHINE/perf.data" -k "$T/cut"
		expect_one_message "$T/cut: is a boot image that is cut short"
	done
}

test_found_in_systems_and_packages_and_kept_in_bundles() {
	use_machine arm64
	make_memory form=offsets
	for path in boot/vmlinuz-6.1.0-demo usr/lib/modules/6.1.0-demo/vmlinuz; do
		rm -rf "$T/root" && mkdir -p "$T/root/etc" "$T/root/${path%/*}"
		gzip <"$T/memory" >"$T/root/$path"
		expect_frames --symfs "$T/root"
		tar -C "$T/root" -cf "$T/package.tar" .
		expect_frames --images "$T/package.tar"
	done
	for option in '' --symbols-only; do
		postperf bundle -q -i "$MACHINE/perf.data" -k "$T/memory" --images "$MODULES" $option \
			-o "$T/case.tar.zst"
		run postperf script -i "$T/case.tar.zst"
		expect_same "$T/expected" "$T/out"
	done
}

test_vmlinux_is_preferred() {
	use_machine arm64
	make_memory form=offsets
	for first in -k --images; do
		run postperf doctor --json -i "$MACHINE/perf.data" $first "$T/memory" --images "$VMLINUX"
		expect_equal "$VMLINUX $VMLINUX" "$(jq -r '.images[] | select(.name == "[kernel.kallsyms]") |
			"\(.code_file) \(.symbol_file)"' "$T/out")"
	done
}

test_matched_by_build_id_or_by_samples() {
	use_machine arm64
	make_memory form=offsets
	mkcapture "$T/other.data" <<-EOF
		include $MACHINE/addresses.txt
		header arch=aarch64 release=6.1.0-demo
		build_id path=[kernel.kallsyms] id=99887766554433221100 mode=kernel
		event period=1
		mmap pid=-1 start=_text len=0x1f0 pgoff=_text path=[kernel.kallsyms]_text
		sample chain=kernel,vfs_read.i2
	EOF
	run postperf script -i "$T/other.data" -k "$T/memory"
	err_has refused 'where the capture has 99887766554433221100'
	mkcapture "$T/perf.data" <<-EOF
		include $MACHINE/addresses.txt
		event period=1
		sample chain=kernel,vfs_read.ret1,vfs_read.ret2,vfs_read.ret3,sys_read.ret1
		sample chain=kernel,die.i1,die.ret1,timer_interrupt.ret1,rest_init.ret1,start_kernel.ret1
		sample chain=kernel,die.i2,vfs_read.ret1
	EOF
	run_frames -k "$T/memory"
	out_has 'sys_read+0x28 ([kernel.kallsyms])'
	err_has 'slide 0x2400000 was inferred'
}

test_padding_and_data_have_no_name() {
	use_machine arm64
	make_memory form=offsets '' data_symbols
	capture_on arm64 <<-EOF
		sample chain=kernel,_etext-4
		sample chain=kernel,_etext+8
		sample chain=kernel,sys_read.i1
	EOF
	run_frames -k "$VMLINUX"
	mv "$T/out" "$T/expected"
	run_frames -k "$T/memory"
	expect_same "$T/expected" "$T/out"
	expect_equal 1 "$(grep -c '+0x' "$T/out")"
}

test_last_byte_of_a_jump_is_not_taken_for_padding() {
	mkmemory "$T/kernel" <<-EOF
		memory base=0xffffffff81000000
		symbol name=_text
		symbol name=startup_64
		put data=31c0ebcccccccccc
		symbol name=runs_on
		put data=31c09090
		symbol name=returns
		put data=c30f1f00
		symbol name=_etext
		kallsyms
	EOF
	run postperf annotate --json -k "$T/kernel" startup_64 runs_on returns
	expect_equal 'xor jmp,xor nop nop,ret' \
		"$(jq -r '[.functions[] | [.instructions[].mnemonic] | join(" ")] | join(",")' "$T/out")"
}

test_architecture_with_no_folder_gets_names() {
	mkmemory "$T/memory" <<-EOF
		memory base=0xffffffff80100000
		symbol name=_text
		put at=0xffffffff80100ffc words=0
		symbol name=_stext
		symbol name=handle_sys
		put words=0x03e00008,0
		symbol name=_etext
		fillers count=600
		kallsyms
	EOF
	xz --check=crc32 "$T/memory"
	mkelf "$T/vmlinuz" <<-EOF
		elf machine=8 word=8 type=exec
		section name=.text addr=0xffffffff81260000 size=16
		section name=.data addr=0xffffffff81260010 flags=alloc,write data=@$T/memory.xz
	EOF
	mkcapture "$T/perf.data" <<-EOF
		header arch=mips64
		event period=1
		mmap pid=-1 start=0xffffffff80101000 len=8 pgoff=0xffffffff80101000 path=[kernel.kallsyms]_stext
		sample chain=kernel,0xffffffff80101004
	EOF
	run_frames -k "$T/vmlinuz"
	echo 'handle_sys+0x4 ([kernel.kallsyms])' | expect_out
}

test_riscv_image_gets_names() {
	mkmemory "$T/Image" <<-EOF
		memory base=0xffffffff80000000
		symbol name=_start
		put at=0xffffffff80000038 data=52534305
		put at=0xffffffff80001ffc words=0
		symbol name=_stext
		symbol name=handle_exception
		put words=0x13,0x8067
		symbol name=_etext
		kallsyms addresses_last
	EOF
	mkcapture "$T/perf.data" <<-EOF
		header arch=riscv64
		event period=1
		mmap pid=-1 start=0xffffffff80002000 len=8 pgoff=0xffffffff80002000 path=[kernel.kallsyms]_stext
		sample chain=kernel,0xffffffff80002004
	EOF
	run_frames -k "$T/Image"
	echo 'handle_exception+0x4 ([kernel.kallsyms])' | expect_out
}

test_code_with_no_kallsyms_takes_a_saved_list() {
	for machine in x86_64 arm64; do
		use_machine $machine
		make_memory none
		kernel=$T/memory
		[ $machine = arm64 ] || { make_stripped && kernel=$T/stripped; }
		run postperf script -i "$MACHINE/perf.data" -k "$kernel"
		err_has 'is a kernel that has no symbol table and no kallsyms'
		postperf kallsyms -q -i "$MACHINE/perf.data" -k "$VMLINUX" >"$T/kallsyms"
		if [ $machine = arm64 ]; then
			echo 'ffff80000a4101f0 R linux_banner' >>"$T/kallsyms"
		else
			expect_code -k "$kernel" --kallsyms "$T/kallsyms"
		fi
		expect_frames -k "$kernel" --kallsyms "$T/kallsyms"
		run postperf annotate -i "$MACHINE/perf.data" -k "$kernel" --kallsyms "$T/kallsyms" vfs_read
		out_has spin_lock
		# The list of another build, in which one function has moved.
		sed 's/. T spin_lock$/c T spin_lock/' "$T/kallsyms" >"$T/other"
		run_status 1 postperf annotate -k "$kernel" --kallsyms "$T/other" vfs_read
	done
}

test_files_that_are_no_use_say_why() {
	use_machine arm
	head -c 9000 "$MACHINE/perf.data" | tail -c 8000 >"$T/noise"
	run_status 1 postperf script -i "$MACHINE/perf.data" -k "$T/noise"
	expect_one_message 'holds no Linux kernel'
	gzip <"$T/noise" >"$T/packed" && wrap uboot "$T/packed" "$T/ramdisk"
	run_status 1 postperf script -i "$MACHINE/perf.data" -k "$T/ramdisk"
	expect_one_message 'holds no Linux kernel'
	make_memory form=offsets
	xz <"$T/memory" >"$T/packed"
	printf damage | dd of="$T/packed" bs=1 seek=20000 conv=notrunc 2>/dev/null
	wrap zimage "$T/packed" "$T/zImage"
	run_status 1 postperf script -i "$MACHINE/perf.data" -k "$T/zImage"
	expect_one_message 'is a boot image that is damaged'
}

test_numbered_labels_do_not_spoil_a_saved_list() {
	use_machine x86_64
	make_memory none && make_stripped
	postperf kallsyms -q -i "$MACHINE/perf.data" -k "$VMLINUX" >"$T/kallsyms"
	printf 'ffffffffc0900000 r .L14472\0021\t[xor]\n' >>"$T/kallsyms"
	expect_frames -k "$T/stripped" --kallsyms "$T/kallsyms"
	err_lacks 'cannot be read' 'no kallsyms'
}
