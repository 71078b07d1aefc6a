# shellcheck shell=sh
# Programs that are not a plain ELF file at their recorded path, and names that are not plain.

need_program objdump
[ "$(uname -m)" = x86_64 ] || skip 'needs a compiler for x86-64'

# usage: build OUTPUT OPTION...
build() {
	output=$1
	shift
	gcc -O0 -xc - -o "$T/$output" "$@" <<-EOF
		volatile long sink;
		int puts(const char *);
		__attribute__((aligned(4096))) void busy(void) { for (;;) sink++; }
		__attribute__((aligned(4096))) int main(void) { busy(); return puts(""); }
	EOF
}

# usage: capture PROGRAM <RECIPE
# The recipe can use each function's address, `back` after main's first call, and `text` and `size`.
capture() {
	{
		printf 'event period=1 %s\nheader arch=x86_64\n' "${EVENT:-}"
		nm "$T/$1" | awk '$2 == "T" { print "let " $3 "=0x" $1 }'
		objdump -d --no-show-raw-insn --disassemble=main "$T/$1" |
			awk -F '[:\t ]+' 'after { print "let back=0x" $2; exit } { after = /\tcall/ }'
		readelf -lW "$T/$1" | awk '/LOAD.* R E/ { print $3, $6 }' | {
			read -r start size
			echo "let text=$start size=$(((size + 4095) / 4096 * 4096))"
		}
		cat
	} | mkcapture "$T/perf.data"
}

# usage: expect_names NAMES OPTION...
expect_names() {
	wanted=$1
	shift
	run postperf script -i "$T/perf.data" -F ip,sym "$@"
	expect_equal "$wanted" "$(awk 'NF { print $2 }' "$T/out" | uniq | xargs)"
}

TEXT='mmap2 start=text len=size pgoff=0x1000 path=/opt/app'

test_moved_text_is_named_if_a_call_leads_there() {
	build app -no-pie
	for path in //anon '/anon_hugepage (deleted)' '/dev/hugepages/libhugetlbfs.tmp.1 (deleted)'; do
		capture app <<-EOF
			$TEXT
			mmap2 start=busy len=0x1000 path="$path"
			mmap2 start=busy len=0x1000 path="$path"
			sample chain=user,busy+4,back
		EOF
		expect_names 'busy main' --images "$T/app"
		expect_one_message 'its text was moved'
	done
	expect_names '[unknown] main' --images "$T/app" --no-infer
	run postperf doctor -i "$T/perf.data"
	out_has 'a move to huge pages, but its file is missing'
}

test_moved_text_of_a_process_that_was_running() {
	build app -no-pie
	capture app <<-EOF
		mmap2 time=0 start=text len=main-text path=//anon
		mmap2 time=0 start=main len=0x1000 pgoff=main-text+0x1000 path=/opt/app
		sample chain=user,busy+4,back
	EOF
	expect_names 'busy main' --images "$T/app"
}

test_other_code_at_the_same_addresses_stays_unnamed() {
	build app -no-pie
	printf '%s\n' "$TEXT" 'mmap2 start=busy len=0x1000 path=//anon' >"$T/maps"
	printf 'sample chain=user,%s\n' busy+4,back busy+5 busy+6 | cat "$T/maps" - | capture app
	expect_names '[unknown] main [unknown]' --images "$T/app"
	err_lacks 'huge pages'
	echo 'sample chain=user,busy+4' | cat "$T/maps" - | capture app
	expect_names '[unknown]' --images "$T/app"
	err_has 'too few samples bear that out'
}

test_deleted_program_is_in_doubt_if_its_successor_ran() {
	build app -no-pie
	capture app <<-EOF
		mmap2 pid=7 start=text len=size pgoff=0x1000 path="/opt/app (deleted)" inode=1
		$TEXT pid=8 inode=2
		sample pid=7 chain=user,busy+4
		sample pid=8 chain=user,busy+4
	EOF
	expect_names '[unknown] busy' --images "$T/app"
	err_has 'may be another build'
}

test_file_at_a_deleted_programs_path_needs_evidence() {
	mkdir -p "$T/root/opt"
	build root/opt/app -no-pie
	capture root/opt/app <<-EOF
		mmap2 start=text len=size pgoff=0x1000 path="/opt/app (deleted)"
		sample chain=user,busy+4
	EOF
	expect_names '[unknown]' --symfs "$T/root"
	err_has 'may be the successor'
	expect_names busy --symfs "$T/root" --images "$T/root/opt/app"
}

test_deleted_program_under_either_name() {
	build app -no-pie
	capture app <<-EOF
		mmap2 start=text len=size pgoff=0x1000 path="/opt/app (deleted)"
		sample chain=user,busy+4
	EOF
	run postperf bundle -i "$T/perf.data" --images "$T/app" -o "$T/bundle.tar.zst"
	run postperf script -i "$T/bundle.tar.zst"
	out_has busy+
	mv "$T/app" "$T/app (deleted)"
	expect_names busy --images "$T/app (deleted)"
}

test_jit_in_place_of_a_file_of_data_is_no_moved_text() {
	build app -no-pie
	capture app <<-EOF
		mmap2 start=0x900000 len=0x4000 prot=1 data path=/opt/table
		mmap2 start=0x901000 len=0x1000 path=//anon
		sample chain=user,0x901004
	EOF
	expect_names '[unknown]'
	err_lacks 'huge pages'
}

test_no_section_headers() {
	for style in gnu sysv; do
		build whole -no-pie -rdynamic -Wl,--hash-style=$style
		strip -o "$T/app" "$T/whole"
		remove_section_headers "$T/app"
		stub=$(objdump -d "$T/whole" | awk '/<puts@plt>:/ { print $1 }')
		printf '%s\n' "$TEXT" 'sample chain=user,busy+4,back' "sample chain=user,0x$stub" | capture whole
		expect_names 'busy main puts@plt' --images "$T/app"
		run postperf annotate -x "$T/app" main
		out_matches 'call.*busy'
	done
}

test_no_section_headers_and_no_frame_pointers() {
	build app -no-pie -fomit-frame-pointer
	EVENT='sample=ip,tid,time,regs_user,stack_user regs_user=0x1c0 stack_size=64' capture app <<-EOF
		$TEXT
		sample mode=user ip=busy+7 regs=0,0x7000,busy+7 stack_words=back,0,0,0,0,0,0,0
	EOF
	run postperf script -i "$T/perf.data" -F ip --images "$T/app"
	expect_equal 2 "$(grep -c '[0-9]' "$T/out")"
	mv "$T/out" "$T/wanted"
	remove_section_headers "$T/app"
	run postperf script -i "$T/perf.data" -F ip --images "$T/app"
	expect_out <"$T/wanted"
}

# usage: put_in_zip ZIP LIBRARY OPTION...
# The member starts at 0x1000, after two headers of 30 bytes, their names and the padding.
put_in_zip() (
	cd "$T" || exit
	archive=$1 library=$2
	shift 2
	head -c $((4096 - 60 - 3 - ${#library})) /dev/zero >pad
	zip -q -0 -X "$@" "$archive" pad "$library"
)

zip_capture() {
	capture libn.so <<-EOF
		mmap2 start=0x70000000+text len=size pgoff=$2 path=$1
		sample chain=user,0x70000000+busy+4
	EOF
}

test_library_inside_a_zip() {
	build libn.so -shared -fPIC
	for name in base.apk libs.zip; do
		mkdir -p "$T/root/etc" "$T/root/data"
		put_in_zip root/data/$name libn.so
		zip_capture /data/$name 0x2000
		expect_names busy --symfs "$T/root"
		tar -cf "$T/sent.tar" -C "$T/root" data
		expect_names busy --images "$T/sent.tar"
		run postperf script -i "$T/perf.data" --images "$T/root/data/$name"
		out_has "(/data/$name!/libn.so)"
		run postperf bundle -i "$T/perf.data" --symfs "$T/root" -o "$T/bundle.tar.zst"
		run postperf script -i "$T/bundle.tar.zst"
		out_has busy+
	done
	mv "$T/root/data/libs.zip" "$T/release.apk"
	expect_names busy --images "$T/release.apk"
	zip_capture '/data/base.apk!/libn.so' 0x1000
	expect_names busy --symfs "$T/root"
	run postperf doctor -i "$T/perf.data"
	out_has 'ask for the whole archive' 'tar -chzf images.tar.gz /data/base.apk'
}

test_zip_of_another_build_is_refused() {
	build libn.so -shared -fPIC
	put_in_zip base.apk libn.so
	zip_capture /data/base.apk 0x3000
	expect_names '[unknown]' --images "$T/base.apk"
	expect_one_message 'has no library that fits the recorded map'
}

test_file_that_fits_nothing_is_mentioned() {
	build app -no-pie
	build other -O1
	tar -cf "$T/other.tar" -C "$T" other
	printf '%s\n' "$TEXT" 'sample chain=user,busy+4' | capture app
	expect_names busy --images "$T/app" --images "$T/other" --images "$T/other.tar" --strict
	expect_one_message "$T/other, $T/other.tar: fit nothing in the capture"
	run postperf doctor -i "$T/perf.data" --images "$T/other"
	out_has "$T/other: fits nothing"
}

# usage: named_program <LINES, each a symbol and its offset
named_program() {
	{
		printf 'elf machine=x86_64 type=exec\nsection addr=0x401000 offset=0x1000 size=0x1000 fill=0x90\n'
		awk '{ print "symbol name=" $1 " value=0x401000+" $2 " size=16" }'
	} | mkelf "$T/app"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		header arch=x86_64
		mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/opt/app
		sample chain=user,0x401001
	EOF
}

test_folded_function_has_all_its_names() {
	printf '%s\n' 'used 0' 'never_called 0' 'other 16' | named_program
	expect_names never_called --images "$T/app" --symbols used -v
	err_has 'never_called shares its code, and so its samples, with used'
	expect_names '' --images "$T/app" --symbols other
}

test_ocaml_names() {
	# shellcheck disable=SC2016 # the dollar sign is part of the symbol
	echo 'camlShop__Cart__$2b_42 0' | named_program
	expect_names 'Shop.Cart.+_42' --images "$T/app"
}

test_annotate_takes_short_names() {
	printf '%s\n' '_ZN4shop5scoreIdEET_S1_ 0' 'scorn 16' 'main.busy 32' 'f.cold 48' | named_program
	for name in score shop::score 'score<double>'; do
		run postperf annotate -i "$T/perf.data" --images "$T/app" "$name"
		out_has 'shop::score<double>'
	done
	run postperf annotate -x "$T/app" busy
	out_has main.busy
	run_status 1 postperf annotate -x "$T/app" cold
	run_status 1 postperf annotate -i "$T/perf.data" --images "$T/app" scor
	err_has 'did you mean shop::score<double> or scorn?'
}
