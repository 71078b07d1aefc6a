# shellcheck shell=sh
# A kernel's .deb is read only as far as needed. Damage further on shows how far that was.

MACHINE=testdata/machines/s390x
ROOT=$MACHINE/root
VMLINUX=boot/vmlinux-6.1.0-demo
MODULES=lib/modules/6.1.0-demo/kernel

# usage: make_deb NAME DIRECTORY FILE...
# FILTER changes the list of digests.
make_deb() {
	name=$1 directory=$2
	shift 2
	(cd "$directory" && md5sum "$@") | sed "${FILTER:-}" >"$T/md5sums"
	tar -czf "$T/control.tar.gz" -C "$T" ./md5sums
	tar -c -C "$directory" "$@" | gzip -1 >"$T/data.tar.gz"
	(cd "$T" && echo 2.0 >debian-binary && ar rcS "$name" debian-binary control.tar.gz data.tar.gz)
}

# Spoils gzip's checksum, which comes at the very end.
spoil_end() {
	printf four | dd of="$1" bs=1 seek=$(($(wc -c <"$1") - 8)) conv=notrunc 2>/dev/null
}

make_debug_deb() {
	cp -r $ROOT "$T/root" && cp $ROOT/$MODULES/demo_fs.ko "$T/root/$MODULES/unused.ko"
	make_deb debug.deb "$T/root" $VMLINUX $MODULES/demo_fs.ko $MODULES/demo_hash.ko $MODULES/unused.ko
	spoil_end "$T/debug.deb"
}

test_reading_stops_after_the_last_file_that_is_needed() {
	make_debug_deb
	postperf script -i $MACHINE/perf.data --symfs $ROOT -F +srcline >"$T/expected"
	run postperf script -i $MACHINE/perf.data --images $ROOT/usr --images "$T/debug.deb" -F +srcline
	expect_same "$T/expected" "$T/out"
	expect_empty "$T/err"
	# A cache takes all of it. What has its own digest is good all the same.
	run postperf script -i $MACHINE/perf.data --images $ROOT/usr --images "$T/debug.deb" -F +srcline \
		--cache "$T/cache"
	expect_same "$T/expected" "$T/out"
	expect_one_message 'debug.deb: its compressed data is damaged'
}

test_missing_program_is_not_sought_in_a_kernel_package() {
	make_debug_deb
	run postperf script -i $MACHINE/perf.data --images "$T/debug.deb"
	out_has vfs_read hash_round
	err_lacks damaged
}

test_file_with_no_digest_waits_for_the_checksum_at_the_end() {
	FILTER=/vmlinux/d make_debug_deb
	run postperf script -i $MACHINE/perf.data --images "$T/debug.deb"
	out_lacks vfs_read hash_round
	err_has 'debug.deb: its compressed data is damaged; nothing in it is used'
}

test_smallest_archive_comes_first() {
	tar -czf "$T/small.tgz" -C $ROOT .
	tar -cf "$T/large.tar" -C $ROOT .
	for order in 'small.tgz large.tar' 'large.tar small.tgz'; do
		run postperf doctor -i $MACHINE/perf.data --images "$T/${order% *}" --images "$T/${order#* }"
		out_has "small.tgz($VMLINUX)"
		out_lacks 'large.tar('
	done
}

# usage: with_module_that_has SYMBOL_LINE
# The ordinary package has the module, and the debug package has a damaged copy after vmlinux.
with_module_that_has() {
	mkdir -p "$T/root/$MODULES" "$T/root/boot" && cp $ROOT/$VMLINUX "$T/root/boot"
	mkelf "$T/root/$MODULES/tiny.ko" <<-EOF
		elf machine=s390x type=rel
		section name=.text size=64
		symbol name=tiny_work size=64
		section name=.modinfo flags=alloc size=16
		$1
	EOF
	make_deb ordinary.deb "$T/root" $MODULES/tiny.ko
	FILTER='/tiny/s/^..../0000/' make_deb debug.deb "$T/root" $VMLINUX $MODULES/tiny.ko
	mkcapture "$T/perf.data" <<-EOF
		format endian=big
		event period=1
		include $MACHINE/addresses.txt
		$(grep -v demo_ $MACHINE/maps.txt)
		mmap pid=-1 start=0x3ff80010000 len=0x1000 path=/$MODULES/tiny.ko
		sample chain=kernel,0x3ff80010010,vfs_read.i3
	EOF
	set -- -i "$T/perf.data" --images "$T/debug.deb" --images "$T/ordinary.deb"
	run postperf report "$@" -s srcline
	err_has 'tiny.ko does not match its checksum'
	run postperf report "$@"
	out_has tiny_work vfs_read
}

test_names_alone_need_no_module_from_the_debug_package() {
	with_module_that_has 'symbol name=license type=object bind=local size=16'
	err_lacks checksum
}

test_unless_the_module_may_have_lost_symbols() {
	with_module_that_has ''
	err_has 'tiny.ko does not match its checksum'
}

test_vdso_is_taken_from_the_end_without_what_comes_before() {
	vdso=lib/modules/6.1.0-demo/vdso/vdso64.so
	mkdir -p "$T/root/$MODULES" "$T/root/${vdso%/*}"
	cp -r $ROOT/boot "$T/root"
	head -c 6000000 /dev/zero >"$T/root/$MODULES/filler.ko"
	mkelf "$T/root/$vdso" <<-EOF
		elf machine=s390x type=dyn
		build_id id=00112233445566778899aabbccddeeff00112233
		section addr=0x400 offset=0x400 size=64
		symbol name=read_the_clock bind=local value=0x400 size=64
	EOF
	mkcapture "$T/perf.data" <<-EOF
		format endian=big
		event period=1
		header arch=s390x
		build_id path=[vdso] id=00112233445566778899aabbccddeeff00112233
		mmap2 start=0x3ffe0010000 len=0x1000 path=[vdso]
		sample chain=user,0x3ffe0010410
	EOF
	(cd "$T/root" && md5sum $VMLINUX $MODULES/filler.ko $vdso) >"$T/md5sums"
	tar -czf "$T/control.tar.gz" -C "$T" ./md5sums
	tar -c -C "$T/root" ./$VMLINUX ./$MODULES/filler.ko ./$vdso | xz -0 --block-size=512KiB >"$T/data.tar.xz"
	second_block=$(xz --robot -lv "$T/data.tar.xz" | awk '$1 == "block" && $3 == 2 { print $5 }')
	printf spoilt | dd of="$T/data.tar.xz" bs=1 seek="$second_block" conv=notrunc 2>/dev/null
	(cd "$T" && echo 2.0 >debian-binary && ar rcS debug.deb debian-binary control.tar.gz data.tar.xz)
	run postperf script -i "$T/perf.data" --images "$T/debug.deb"
	out_has read_the_clock+0x10
	expect_empty "$T/err"
	# It is believed only if it has the listed sum.
	sed -i '/vdso/s/^..../0000/' "$T/md5sums" && tar -czf "$T/control.tar.gz" -C "$T" ./md5sums
	(cd "$T" && ar rcS debug.deb control.tar.gz)
	run postperf script -i "$T/perf.data" --images "$T/debug.deb"
	out_lacks read_the_clock
}
