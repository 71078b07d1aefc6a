# shellcheck shell=sh
# Split DWARF and supplementary files give what whole DWARF gives.

D=testdata/dwarf

# usage: sample_instructions PROGRAM
sample_instructions() {
	cp "$1" "$T/app"
	{
		printf 'event period=1\nheader arch=x86_64\n'
		echo 'mmap2 start=0x10000 len=0x1000 path=/opt/app'
		objdump -d --no-show-raw-insn "$1" |
			awk -F '[:\t ]+' '/^ +[0-9a-f]+:/ && !/nop|xchg/ { print "sample chain=user,0x10000+0x" $2 }'
	} | mkcapture "$T/perf.data"
}

# usage: expect_as_whole NAME OPTION...
expect_as_whole() {
	run postperf annotate -x "$D/$1" _start second
	grep -o '[a-z]*\.[ch]:.*' "$T/out" >"$T/whole"
	grep -q 'inner.h:5 in innermost' "$T/whole" || fail 'the whole DWARF has no inlined function'
	shift
	run postperf annotate "$@" _start second
	grep -o '[a-z]*\.[ch]:.*' "$T/out" | expect_same "$T/whole" -
	expect_empty "$T/err"
}

test_dwo_files_beside_the_program() {
	for name in gcc5 gcc4 clang5 clang4; do
		expect_as_whole $name -x $D/split/$name/app
	done
}

test_package_beside_the_program_or_among_the_images() {
	for name in gcc4 clang5; do
		cp $D/split/$name/app "$T/app"
		expect_as_whole $name -x "$T/app" --images $D/split/$name.dwp
		cp $D/split/$name.dwp "$T/app.dwp"
		expect_as_whole $name -x "$T/app"
		rm "$T/app.dwp"
	done
}

test_dwo_files_in_a_directory_an_archive_and_the_target() {
	cp $D/split/gcc5/app "$T/app"
	expect_as_whole gcc5 -x "$T/app" --images $D/split
	tar -cf "$T/parts.tar" -C $D/split gcc5
	expect_as_whole gcc5 -x "$T/app" --images "$T/parts.tar"
	mkdir -p "$T/root/etc" "$T/root/src"
	cp $D/split/gcc5/*.dwo "$T/root/src"
	expect_as_whole gcc5 -x "$T/app" --symfs "$T/root"
}

test_supplementary_file() {
	expect_as_whole gcc5 -x $D/gcc5-sup --images $D/shared.sup
	run postperf annotate -x $D/gcc5-sup second
	expect_one_message 'dwz file'
}

test_missing_and_stale_parts_are_told() {
	need_program objdump
	sample_instructions $D/split/gcc5/app
	cp $D/split/gcc5/first.dwo "$T"
	cp $D/split/clang5/second.dwo "$T"
	run postperf script -i "$T/perf.data" --images "$T/app" --inline
	out_has innermost
	expect_one_message 'second.dwo was not found' 'second.dwo is from another build'
	run postperf doctor -i "$T/perf.data" --images "$T/app"
	out_has 'second.dwo was not found' 'give its .dwp file'
}

test_bundle_holds_the_parts() {
	need_program objdump
	sample_instructions $D/split/gcc5/app
	run postperf script -i "$T/perf.data" --images $D/split/gcc5 --inline
	out_has innermost
	mv "$T/out" "$T/wanted"
	run postperf bundle -i "$T/perf.data" --images $D/split/gcc5 -o "$T/bundle.tar.zst"
	run postperf script -i "$T/bundle.tar.zst" --inline
	expect_out <"$T/wanted"
}
