# shellcheck shell=sh
# shellcheck disable=SC2153 # MACHINES comes from tests/support/cli.sh

MACHINE=testdata/machines/s390x
ROOT=$MACHINE/root

# usage: same_results 'COMMAND [OPTION]...' INPUT...
# The command prints the same from case.tar.zst alone as from the inputs.
same_results() {
	words=$1
	shift
	# shellcheck disable=SC2086 # a list of words
	postperf $words "$@" >"$T/expected"
	# shellcheck disable=SC2086
	run postperf $words -i "$T/case.tar.zst"
	expect_same "$T/expected" "$T/out"
}

repack() {
	(cd "$T/files" && tar -c postperf-bundle.txt perf.data kernel/*/* .build-id/*/* "$@") |
		zstd >"$T/changed.tar.zst"
}

unpack_new_bundle() {
	postperf bundle -i $MACHINE/perf.data --symfs $ROOT -o "$T/case.tar.zst"
	mkdir "$T/files"
	zstd -d <"$T/case.tar.zst" | tar -x -C "$T/files"
}

test_bundle_gives_the_same_results_on_every_machine() {
	for arch in $MACHINES; do
		set -- -i "testdata/machines/$arch/perf.data" --symfs "testdata/machines/$arch/root"
		run postperf bundle "$@" -o "$T/case.tar.zst"
		same_results report "$@"
		same_results annotate "$@"
		same_results 'script -F +srcline' "$@"
		out_has hash_round demo_hash.c: vfs_read count_lines
		expect_empty "$T/err"
	done
}

test_symbols_only_gives_the_same_names_without_code_or_lines() {
	for arch in $MACHINES; do
		set -- -i "testdata/machines/$arch/perf.data" --symfs "testdata/machines/$arch/root"
		run postperf bundle --symbols-only "$@" -o "$T/case.tar.zst"
		expect_one_message 'before you pass the bundle on'
		same_results script "$@"
		run postperf doctor --json -i "$T/case.tar.zst"
		expect_equal '[null,null]' "$(jq -c '.images[] |
			select(.name == "[kernel.kallsyms]") | [.code_file, .debug_file]' "$T/out")"
	done
}

test_symbols_only_still_tells_a_last_call_from_an_interrupt() {
	mkelf "$T/vmlinux" <<-EOF
		elf machine=x86_64 type=exec
		section addr=0xffffffff81000000 data=909090e8f8ffffff90909090909090c39090909090909090
		symbol name=_text value=0xffffffff81000000 type=notype
		symbol name=never_returns value=0xffffffff81000000 size=8
		symbol name=next value=0xffffffff81000008 size=8
		symbol name=interrupted value=0xffffffff81000010 size=8
		build_id id=3333333333333333333333333333333333333333
	EOF
	mkcapture "$T/perf.data" <<-EOF
		header arch=x86_64
		build_id path=[kernel.kallsyms] id=3333333333333333333333333333333333333333
		event period=1
		mmap pid=-1 start=0xffffffff81000000 len=24 pgoff=0xffffffff81000000 path=[kernel.kallsyms]_text
		sample chain=kernel,0xffffffff81000001,0xffffffff81000010,0xffffffff81000008
	EOF
	run postperf bundle --symbols-only -i "$T/perf.data" -k "$T/vmlinux" -o "$T/case.tar.zst"
	expect_one_message 'before you pass the bundle on'
	run postperf script -i "$T/case.tar.zst"
	out_has 'interrupted+0x0' 'never_returns+0x8'
}

test_bundle_holds_only_what_the_samples_need() {
	mkcapture "$T/perf.data" <<-EOF
		include $MACHINE/machine.txt
		sample chain=kernel,hash_round.i3,vfs_read.ret2
	EOF
	for option in '' --all-modules; do
		postperf bundle $option -i "$T/perf.data" --symfs $ROOT | zstd -d | tar -t |
			sed 's|.*/||' | LC_ALL=C sort | tr '\n' ' ' >"$T/members"
		expect_equal "${option:+demo_fs.ko }demo_hash.ko perf.data postperf-bundle.txt vmlinux " \
			"$(cat "$T/members")"
	done
}

test_bundle_is_the_same_for_any_threads_and_paths() {
	cp -r $ROOT "$T/elsewhere"
	postperf bundle -j1 -i $MACHINE/perf.data --symfs $ROOT -o "$T/one"
	postperf bundle -j8 -i $MACHINE/perf.data --images "$T/elsewhere" -o "$T/two"
	postperf bundle -i "$T/one" -o "$T/three"
	cmp "$T/one" "$T/two"
	cmp "$T/one" "$T/three"
}

test_bundle_keeps_options_saved_files_and_jit_maps() {
	printf 'ffffffff83%06x T %s\n' 0 _text 0 _stext 256 saved_name 4096 _etext >"$T/symbols"
	echo '7000 100 compiled' >"$T/perf-1.map"
	mkcapture "$T/perf.data" layout=dir <<-EOF
		event period=1
		mmap pid=-1 start=0xffffffff83000000 len=0x1000 pgoff=0xffffffff83000000 path=[kernel.kallsyms]_text
		mmap2 start=0x7000 len=0x1000 path=//anon
		sample chain=kernel,0xffffffff83000110,user,0x7010
	EOF
	set -- -i "$T/perf.data" --kallsyms "$T/symbols" --images "$T/perf-1.map" --arch arm64
	run postperf bundle "$@" -o "$T/case.tar.zst"
	same_results script "$@"
	out_has saved_name compiled
	run postperf doctor -i "$T/case.tar.zst"
	out_has ', arm64, '
}

test_kallsyms_stays_one_whatever_its_directory_is_called() {
	mkdir "$T/System.maps"
	echo 'ffffffff83000000 T _text' >"$T/System.maps/kallsyms"
	run postperf bundle -i $MACHINE/perf.data --kallsyms "$T/System.maps/kallsyms" -o "$T/case.tar.zst"
	zstd -d <"$T/case.tar.zst" | tar -t >"$T/members"
	expect_has "$T/members" saved/00/kallsyms
}

test_missing_program_does_not_take_its_namesake_from_the_bundle() {
	mkcapture "$T/perf.data" <<-EOF
		format endian=big
		include $MACHINE/addresses.txt
		event period=1
		mmap2 pid=1 start=reader.base len=0x1000 path=/usr/bin/reader
		mmap2 pid=2 start=reader.base len=0x1000 path=/opt/reader
		sample pid=1 chain=user,count_lines.i4
		sample pid=2 chain=user,count_lines.i4
	EOF
	mkdir -p "$T/root/usr/bin" && cp testdata/images/no-id/* "$T/root/usr/bin"
	for option in '' --symbols-only; do
		run postperf bundle $option -i "$T/perf.data" --symfs "$T/root" -o "$T/case.tar.zst"
		same_results script -i "$T/perf.data" --symfs "$T/root"
		out_has count_lines '[unknown] (/opt/reader)'
	done
}

# The counts are those of testdata/machines/src/samples.txt.
test_version_1_bundle_opens() {
	run postperf script -i testdata/images/case-v1.tar.zst -G -F ip,sym
	expect_empty "$T/err"
	expect_equal 100 "$(wc -l <"$T/out")"
	expect_equal '42 18 10' "$(grep -c hash_round "$T/out") $(grep -c copy_bytes "$T/out") $(grep -c count_lines "$T/out")"
}

test_damaged_bundle_is_refused() {
	unpack_new_bundle
	repack
	run postperf script -i "$T/changed.tar.zst"
	echo 1 >"$T/files/kallsyms" && repack kallsyms
	run_status 1 postperf script -i "$T/changed.tar.zst"
	expect_one_message 'kallsyms is not in its manifest'
	printf X | dd of="$(echo "$T"/files/kernel/*/vmlinux)" bs=1 seek=900 conv=notrunc 2>/dev/null
	repack
	run_status 1 postperf script -i "$T/changed.tar.zst"
	expect_one_message changed.tar.zst 'vmlinux does not match its checksum'
	rm "$T"/files/kernel/*/vmlinux && repack
	run_status 1 postperf script -i "$T/changed.tar.zst"
	expect_one_message 'vmlinux is missing'
	sed -i /vmlinux/d "$T/files/postperf-bundle.txt" && repack
	run_status 1 postperf script -i "$T/changed.tar.zst"
	expect_one_message 'manifest is damaged'
}

test_cut_bundle_is_refused() {
	postperf bundle -i $MACHINE/perf.data --symfs $ROOT -o "$T/case.tar.zst"
	size=$(wc -c <"$T/case.tar.zst")
	for length in 1000 $((size / 2)) $((size - 20)); do
		head -c $length "$T/case.tar.zst" >"$T/cut.tar.zst"
		run_status 1 postperf script -i "$T/cut.tar.zst"
		expect_one_message cut.tar.zst 'cut short'
	done
}

test_later_version_is_refused() {
	unpack_new_bundle
	sed -i '1s/1$/2/' "$T/files/postperf-bundle.txt" && repack
	run_status 1 postperf script -i "$T/changed.tar.zst"
	expect_one_message 'bundle of version 2' 'use a later postperf'
}

test_failed_bundle_leaves_no_file() {
	mkdir "$T/empty"
	run_status 1 postperf bundle -i "$T/absent" -o "$T/empty/case.tar.zst"
	expect_equal '' "$(ls -A "$T/empty")"
}
