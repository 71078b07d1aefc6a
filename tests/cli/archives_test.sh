# shellcheck shell=sh
# Packages and archives, as images and as the capture.

MACHINE=testdata/machines/s390x
ROOT=$MACHINE/root
READER=$ROOT/usr/bin/reader
DEB=testdata/images/kernel.deb

# usage: names ARGUMENT...
# These inputs give what the machine's capture and root give, with no warning.
names() {
	postperf script -i $MACHINE/perf.data --symfs $ROOT >"$T/expected"
	expect_has "$T/expected" 'hash_round+0xc ([demo_hash])' 'vfs_read+0x38' 'main+0x16'
	run postperf script "$@"
	expect_same "$T/expected" "$T/out"
	expect_empty "$T/err"
}

test_deb_rpm_and_tar_name_what_the_root_names() {
	names -i $MACHINE/perf.data --images $READER --images $DEB
	names -i $MACHINE/perf.data --images $READER --images testdata/images/kernel.rpm
	for compressor in cat gzip xz zstd; do
		tar -c -C $MACHINE root | $compressor >"$T/sent"
		names -i $MACHINE/perf.data --images "$T/sent"
	done
}

test_directory_of_packages() {
	mkdir "$T/in" && cp $DEB $READER "$T/in"
	names -i $MACHINE/perf.data --images "$T/in"
}

test_package_inside_an_archive_with_the_capture() {
	cp $DEB $READER $MACHINE/perf.data "$T"
	tar -czf "$T/case.tgz" -C "$T" kernel.deb reader perf.data
	names -i "$T/case.tgz"
	names -i - <"$T/case.tgz"
}

test_zstd_payload_that_starts_with_a_compressed_file() {
	cp -r $ROOT "$T/root"
	seq 999999 | gzip -1 | gzip -1 >"$T/root/changelog.gz"
	tar -c -C "$T/root" changelog.gz boot lib usr | zstd >"$T/data.tar.zst"
	tar -cf "$T/outer.tar" -C "$T" data.tar.zst
	names -i $MACHINE/perf.data --images "$T/outer.tar"
}

test_output_of_perf_archive() {
	sed -n 's/^build_id path=\(.*\) id=/\1 /p' $MACHINE/header.txt | while read -r path id; do
		file=$ROOT$path
		[ -f "$file" ] || file=$ROOT/boot/vmlinux-6.1.0-demo
		link=$T/store/.build-id/$(echo "$id" | sed 's|..|&/|')
		mkdir -p "$T/store/$path/$id" "$(dirname "$link")"
		cp "$file" "$T/store/$path/$id/elf"
		ln -s "../../$path/$id" "$link"
	done
	need_program bzip2
	tar -cjf "$T/perf.data.tar.bz2" -C "$T/store" .
	names -i $MACHINE/perf.data --images "$T/perf.data.tar.bz2"
}

test_capture_directory_inside_an_archive() {
	mkdir "$T/case"
	cat $MACHINE/machine.txt testdata/machines/src/samples.txt | mkcapture "$T/case/perf.data" layout=dir
	cp -r $ROOT "$T/case"
	tar -cf "$T/case.tar" -C "$T" case
	names -i "$T/case.tar"
}

test_archive_with_no_capture_or_several_says_so() {
	run_status 1 postperf script -i $DEB
	expect_one_message 'no capture in it' --images
	cp $MACHINE/perf.data "$T/a.data" && cp $MACHINE/perf.data "$T/b.data"
	tar -cf "$T/two.tar" -C "$T" a.data b.data
	run_status 1 postperf script -i "$T/two.tar"
	expect_one_message 'holds 2 captures (a.data, b.data)'
	tar -rf "$T/two.tar" -C $MACHINE perf.data root
	names -i "$T/two.tar"
}

# usage: pack_sosreport TEXT_ADDRESS
pack_sosreport() {
	mkdir -p "$T/sosreport-demo/proc"
	printf '%016x T %s\n' $(($1)) _text $(($1)) _stext $(($1 + 0x100)) saved_name $(($1 + 0x1000)) _etext \
		>"$T/sosreport-demo/proc/kallsyms"
	tar -cJf "$T/sos.tar.xz" -C "$T" sosreport-demo
}

test_sosreport_supplies_the_kallsyms_of_the_same_boot_only() {
	mkcapture "$T/perf.data" <<-EOF
		header arch=x86_64
		event period=1
		mmap pid=-1 start=0xffffffff83000000 len=0x1000 pgoff=0xffffffff83000000 path=[kernel.kallsyms]_text
		sample chain=kernel,0xffffffff83000110
	EOF
	pack_sosreport -0x7d000000
	run postperf script -i "$T/perf.data" --images "$T/sos.tar.xz"
	out_has saved_name+0x10
	pack_sosreport -0x7d000010
	run postperf script -i "$T/perf.data" --images "$T/sos.tar.xz"
	out_lacks saved_name
	err_has 'sos.tar.xz(sosreport-demo/proc/kallsyms)'
}

test_members_cannot_lead_outside() {
	mkdir -p "$T/in/usr/bin" "$T/work/deeper" && cp $READER "$T/outside"
	ln -s "$T/outside" "$T/in/usr/bin/reader"
	echo text >"$T/in/vmlinux"
	tar -cPf "$T/bad.tar" -C "$T/in" --transform 's|^vmlinux|../../vmlinux|' usr vmlinux
	run postperf script -i $MACHINE/perf.data --images "$T/bad.tar" --cache "$T/work/deeper"
	out_lacks count_lines
	err_has 'bad.tar(vmlinux): is not an ELF file'
	expect_equal "$T/in/vmlinux" "$(find "$T" -name vmlinux)"
}

test_hard_link_in_an_archive() {
	cp -r $ROOT "$T/root" && ln "$T/root/usr/bin/reader" "$T/root/a-twin"
	tar -cf "$T/root.tar" -C "$T/root" a-twin boot lib usr
	names -i $MACHINE/perf.data --images "$T/root.tar"
}

test_nothing_is_left_behind_and_the_archive_is_read_once() {
	release_only
	mkdir "$T/tmp"
	TMPDIR=$T/tmp run strace -f -o "$T/trace" -e trace=/^mmap,execve -y postperf script \
		-i $MACHINE/perf.data --images $DEB
	out_has hash_round vfs_read
	expect_equal '' "$(ls -A "$T/tmp")"
	# Once for its first bytes, and once to be read.
	expect_equal 2 "$(grep -c 'kernel\.deb>' "$T/trace")"
	expect_equal 1 "$(grep -c 'execve(' "$T/trace")"
}

test_cache_keeps_what_is_needed_and_survives_damage() {
	mkcapture "$T/small.data" <<-EOF
		format endian=big
		event period=1
		include $MACHINE/addresses.txt
		$(grep -v demo_ $MACHINE/maps.txt)
		sample chain=kernel,vfs_read.i2
	EOF
	run postperf script -i "$T/small.data" --images $DEB --cache "$T/cache"
	expect_equal 2 "$(find "$T/cache" -type f | wc -l)" # the index and vmlinux
	set -- -i $MACHINE/perf.data --images $READER --images $DEB --cache "$T/cache"
	names "$@"
	expect_equal 4 "$(find "$T/cache" -type f | wc -l)"
	find "$T/cache" -type f -exec touch -t 200101010000 {} +
	names "$@"
	expect_equal '' "$(find "$T/cache" -type f -mtime -1)"
	for file in "$T"/cache/*/[0-9]*; do
		printf damage | dd of="$file" bs=1 seek=2 conv=notrunc 2>/dev/null
	done
	names "$@"
}

test_cut_archive_gives_what_comes_before_the_cut() {
	tar -cf "$T/whole.tar" -C $ROOT boot usr
	head -c $(($(wc -c <$ROOT/boot/vmlinux-6.1.0-demo) + 4096)) "$T/whole.tar" >"$T/cut.tar"
	run postperf script -i $MACHINE/perf.data --images "$T/cut.tar"
	err_has 'cut.tar: it is damaged or cut short at usr/bin/reader'
	out_has vfs_read
	out_lacks count_lines
}

test_archives_nested_too_deep_are_refused() {
	tar -cf "$T/1.tar" -C $MACHINE root
	for i in 2 3 4 5; do
		tar -cf "$T/$i.tar" -C "$T" $((i - 1)).tar
	done
	names -i $MACHINE/perf.data --images "$T/4.tar"
	run_status 1 postperf script -i $MACHINE/perf.data --images "$T/5.tar"
	expect_one_message '5.tar: it holds archives more than 4 deep'
}

test_cpio_and_zip_name_what_the_root_names() {
	cp -r $ROOT "$T/root"
	seq 999999 >"$T/root/a-long-file"
	ln "$T/root/usr/bin/reader" "$T/root/z-twin" && ln -s boot "$T/root/link"
	for format in newc crc odc; do
		(cd "$T/root" && find . | sort | cpio --quiet -o -H $format) >"$T/sent"
		names -i $MACHINE/perf.data --images "$T/sent"
	done
	for option in -0 -1 -fz; do
		# Written to a pipe, a member has its sizes after its contents.
		(cd "$T/root" && zip -qr $option "$T/file$option.zip" . && zip -qr $option - . | cat >"$T/pipe.zip")
		names -i $MACHINE/perf.data --images "$T/file$option.zip"
		names -i $MACHINE/perf.data --images "$T/pipe.zip"
	done
}

test_file_that_is_only_called_an_archive_is_reported() {
	echo '<html>404</html>' >"$T/kernel.deb"
	run postperf script -i $MACHINE/perf.data --images "$T/kernel.deb"
	err_has 'kernel.deb: it is cut short, damaged or no archive'
}

# usage: flip FILE
flip() {
	LC_ALL=C sed -i 's/hash_round/hash_sound/g' "$1"
}

# usage: disbelieved ARCHIVE MESSAGE
disbelieved() {
	run postperf script -i $MACHINE/perf.data --images "$1" --cache "$T/cache"
	out_lacks hash_sound hash_round
	err_has "${1##*/}: " "$2"
}

# usage: stored_gzip <FILE
# Stored blocks leave a name where it can be changed. gzip itself supplies the checksum.
stored_gzip() {
	mkdir -p "$T/blocks" && tee "$T/plain" | split -b 512 -a 4 - "$T/blocks/"
	printf '\37\213\10\0\0\0\0\0\0\3'
	for block in "$T"/blocks/*; do
		printf '\0\0\2\377\375' && cat "$block"
	done
	printf '\1\0\0\377\377' && gzip <"$T/plain" | tail -c 8
}

test_no_member_is_used_if_the_checksum_of_the_stream_fails() {
	tar -c -C $ROOT lib | stored_gzip >"$T/sent.tgz"
	head -c 5000000 /dev/zero | gzip >"$T/padding"
	names -i $MACHINE/perf.data --images "$T/sent.tgz" --images $ROOT/boot --images $READER
	flip "$T/sent.tgz"
	disbelieved "$T/sent.tgz" 'its compressed data is damaged; nothing in it is used'
	# Here the checksum lies far behind the end of the tar.
	for compressor in gzip bzip2 xz zstd; do
		{ tar -c -C $ROOT lib && gzip -d <"$T/padding"; } | $compressor >"$T/far.tar"
		printf XXX | dd of="$T/far.tar" bs=1 seek=$(($(wc -c <"$T/far.tar") - 4)) conv=notrunc 2>/dev/null
		disbelieved "$T/far.tar" 'nothing in it is used'
	done
}

test_compressed_capture_that_fails_its_checksum_is_refused() {
	{ gzip <$MACHINE/perf.data | head -c -8 && printf 12345678; } >"$T/perf.data.gz"
	run_status 1 postperf script -i "$T/perf.data.gz"
	expect_one_message 'perf.data.gz: its compressed data is damaged'
}

test_checksums_of_zip_and_cpio_members_are_verified() {
	need_program cpio
	need_program zip
	tar -cf "$T/inner.tar" -C $ROOT lib && cp -r $ROOT/lib "$T"
	for member in lib inner.tar; do
		(cd "$T" && zip -qr0 $member.zip $member && find $member | cpio --quiet -o -H crc >$member.cpio)
		flip "$T/$member.zip" && flip "$T/$member.cpio"
		disbelieved "$T/$member.zip" CRC
		disbelieved "$T/$member.cpio" 'does not match its checksum'
	done
}

test_md5sums_of_a_deb_are_verified() {
	(cd $ROOT && find lib -type f -exec md5sum {} +) >"$T/md5sums"
	tar -czf "$T/control.tar.gz" -C "$T" ./md5sums && tar -cf "$T/data.tar" -C $ROOT ./lib
	(cd "$T" && echo 2.0 >debian-binary && ar rcS sent.deb debian-binary control.tar.gz data.tar)
	names -i $MACHINE/perf.data --images "$T/sent.deb" --images $ROOT/boot --images $READER
	flip "$T/sent.deb"
	disbelieved "$T/sent.deb" 'does not match its checksum'
}

test_digests_of_an_rpm_are_verified() {
	{ cat testdata/images/kernel.rpm && printf '\0'; } >"$T/payload.rpm"
	disbelieved "$T/payload.rpm" 'does not match its rpm digest'
	LC_ALL=C sed 's/cpio/cpi0/' testdata/images/kernel.rpm >"$T/header.rpm"
	disbelieved "$T/header.rpm" 'does not match its rpm digest'
}

test_payload_for_large_files_is_not_called_damaged() {
	printf 07070X00000000 >"$T/payload.cpio"
	run_status 1 postperf script -i $MACHINE/perf.data --images "$T/payload.cpio"
	expect_one_message rpm2archive
}

test_zip_with_a_name_in_utf_8() {
	need_program zip
	folder=$(printf 'donn\303\251es')
	mkdir "$T/$folder" && cp $READER "$T/$folder"
	(cd "$T" && zip -q sent.zip "$folder/reader")
	# This flag says that the name is UTF-8.
	printf '\10' | dd of="$T/sent.zip" bs=1 seek=7 conv=notrunc 2>/dev/null
	LC_ALL=C names -i $MACHINE/perf.data --images "$T/sent.zip" --images $DEB
}
