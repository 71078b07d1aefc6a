# shellcheck shell=sh
# JIT code: the memory that holds it, maps under another pid, and jitdumps.

base=0x7f0000000000

# usage: put WIDTH NUMBER...
put() {
	width=$1
	shift
	for number; do
		for i in $(seq "$width"); do
			[ "${order:-}" = big ] && shift=$((8 * (width - i))) || shift=$((8 * (i - 1)))
			printf '%b' "\\0$(printf %o $((number >> shift & 255)))"
		done
	done
}

# usage: dump_header MACHINE [PADDING]
dump_header() {
	put 4 0x4a695444 1 40 "$1" "${2:-0}" 1 && put 8 0 0
}

# usage: load SECOND OFFSET INDEX NAME BYTE...
load() {
	time=$(($1 * 1000000000)) addr=$((base + $2)) index=$3 name=$4
	shift 4
	put 4 0 $((57 + ${#name} + $#)) && put 8 $time 0 $addr $addr $# "$index"
	printf '%s\0' "$name" && put 1 "$@"
}

# usage: move SECOND OFFSET INDEX
move() {
	put 4 1 64 && put 8 $(($1 * 1000000000)) 0 $((base + $2)) 0 $((base + $2)) 0 "$3"
}

# usage: lines OFFSET FILE_IN_PRINTF FILE_SIZE OFFSET:LINE...
lines() {
	addr=$((base + $1)) file=$2 size=$3
	shift 3
	put 4 2 $((32 + $# * (17 + size))) && put 8 0 $addr $#
	for entry; do
		put 8 $((addr + ${entry%:*})) && put 4 "${entry#*:}" 0 && printf '%b\0' "$file"
	done
}

# The place of "old" is used again by "new", which then moves.
write_dump() {
	dump_header "${1:-62}"
	load 2 0x100 1 old 0x90 0x90 0x90 0xc3
	lines 0x100 app.js 6 0:7 3:8
	load 4 0x100 2 new 0x48 0xff 0xcf 0x75 0xfb 0xc3
	move 6 0x200 2
}

# usage: write_capture EVENT_KEYS [ARCH]
write_capture() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1 $1
		header arch=${2:-x86_64}
		default pid=42
		mmap2 start=0x7e0000000000 len=0x1000 path=/srv/jit-1.dump
		mmap2 start=$base len=0x1000 prot=7 path=//anon
		sample time=1500000000 chain=user,$base+0x100
		sample time=3000000000 chain=user,$base+0x100
		sample time=5000000000 chain=user,$base+0x100
		sample time=5000000001 chain=user,$base+0x103
		sample time=7000000000 chain=user,$base+0x203
	EOF
}

# usage: expect_names NAMES OPTION...
expect_names() {
	wanted=$1
	shift
	run_frames "$@"
	expect_equal "$wanted" "$(cut -d ' ' -f 1 "$T/out" | xargs)"
}

timed='[unknown] old+0x0 new+0x0 new+0x3 new+0x3'

test_dump_names_code_by_its_time() {
	write_dump >"$T/jit-1.dump"
	write_capture 'clockid=1 flags=use_clockid'
	expect_names "$timed" --images "$T/jit-1.dump"
	expect_empty "$T/err"
	run postperf report -i "$T/perf.data" --images "$T" --no-children -g none -s sym
	out_matches '60.00% +\[\.\] new'
	run postperf report -i "$T/perf.data" --images "$T" --no-children -g none -s srcline
	out_matches '40.00% +app.js:8'
	out_matches '20.00% +app.js:7'
	order=big write_dump 22 >"$T/renamed"
	write_capture 'clockid=1 flags=use_clockid' s390x
	expect_names "$timed" --images "$T/renamed"
}

test_dump_with_another_clock_names_only_what_is_certain() {
	write_dump >"$T/jit-1.dump"
	write_capture ''
	expect_names '[unknown] [unknown] [unknown] [unknown] new+0x3' --images "$T/jit-1.dump"
	expect_one_message 'record with -k mono'
}

test_dump_gives_code_and_goes_into_a_bundle() {
	write_dump >"$T/jit-1.dump"
	write_capture 'clockid=1 flags=use_clockid'
	run postperf annotate -i "$T/perf.data" --images "$T/jit-1.dump" new --json
	out_has '"dec"' '"0x7f0000000103"' '"0x7f0000000203"'
	for depth in '' --symbols-only; do
		run postperf bundle -i "$T/perf.data" --images "$T/jit-1.dump" $depth -o "$T/bundle$depth"
		expect_names "$timed" -i "$T/bundle$depth"
	done
	run_status 1 postperf annotate -i "$T/bundle--symbols-only" new
	err_has 'no code'
}

test_lines_of_v8_are_shifted_back_and_their_lost_file_is_found() {
	{
		dump_header 62 0xdeadbeef
		lines 0x100 'a\0b\01c' 5 0x40:7 0x43:8
		load 1 0x100 1 'JS:*f /a.js:1:2' 0x90 0x90 0x90 0xc3
	} >"$T/jit-42.dump"
	write_capture 'clockid=1 flags=use_clockid'
	run postperf report -i "$T/perf.data" --images "$T/jit-42.dump" --no-children -g none -s srcline
	out_matches '60.00% +a.js:7'
	out_matches '20.00% +a.js:8'
}

test_missing_cut_and_foreign_dumps_are_told() {
	write_capture 'clockid=1 flags=use_clockid'
	run postperf doctor -i "$T/perf.data"
	out_has 'images.tar.gz /srv/jit-1.dump'
	write_dump | head -c -10 >"$T/jit-42.dump"
	expect_names '[unknown] old+0x0 new+0x0 new+0x3 [unknown]' --images "$T/jit-42.dump"
	expect_one_message 'its last 54 bytes are cut short'
	write_dump 183 >"$T/jit-42.dump"
	run_frames --images "$T/jit-42.dump"
	err_has 'jit-42.dump is not used: it is for'
}

test_code_in_shared_memory_is_jit_code_but_a_program_there_is_not() {
	printf '%s\n' '1000 4000 method' >"$T/perf-1.map"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 start=0x1000 len=0x1000 pgoff=0x8000 prot=5 flags=1 path="/memfd:code (deleted)"
		mmap2 start=0x2000 len=0x1000 prot=5 flags=1 path=/dev/shm/code
		mmap2 start=0x3000 len=0x1000 prot=7 flags=2 path="/dev/hugepages/code (deleted)"
		mmap2 start=0x4000 len=0x1000 prot=5 flags=2 path=/dev/shm/program
		sample chain=user,0x1010,0x2010,0x3010,0x4010
	EOF
	expect_names 'method+0x10 method+0x1010 method+0x2010 [unknown]' --images "$T/perf-1.map"
}

test_map_under_another_pid_is_used_if_one_process_fits() {
	mkdir -p "$T/one/tmp" "$T/one/etc" "$T/two"
	echo '1000 40 first' >"$T/one/tmp/perf-1.map"
	echo '2000 40 second' >"$T/two/perf-1.map"
	echo '3000 40 shared' >"$T/perf-7.map"
	printf '%s\n' '1000 40 a' '8000 40 b' '9000 40 c' >"$T/perf-8.map"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 pid=42 start=0x1000 len=0x1000 path=//anon
		mmap2 pid=42 start=0x3000 len=0x1000 path=//anon
		mmap2 pid=43 start=0x2000 len=0x2000 path=//anon
		sample pid=42 chain=user,0x1010
		sample pid=43 chain=user,0x2010
		sample pid=43 chain=user,0x3010
	EOF
	expect_names 'first+0x10 second+0x10 [unknown]' --symfs "$T/one" --images "$T/two" \
		--images "$T/perf-7.map" --images "$T/perf-8.map"
	err_has 'tmp/perf-1.map is inferred to be of process 42' 'its addresses fit 2 processes' \
		'perf-8.map is not used: it fits no process'
	tar -cf "$T/two.tar" -C "$T" two
	expect_names '[unknown] second+0x10 [unknown]' --images "$T/two.tar"
	expect_names '[unknown] [unknown] [unknown]' --images "$T/two" --no-infer
	echo '2000 40 other_run' >"$T/two/perf-2.map"
	expect_names '[unknown] [unknown] [unknown]' --images "$T/two"
	err_has 'both fit process 43'
	echo '9000 40 stale' >"$T/perf-42.map"
	run_frames --images "$T/perf-42.map"
	err_has 'none of its addresses is in the JIT code of process 42'
}

test_recompiled_method_is_one_function() {
	printf '%s\n' '1000 40 Cart.total' '1800 80 Cart.total' >"$T/perf-1.map"
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		comm name=java
		mmap2 start=0x1000 len=0x1000 path=//anon
		sample chain=user,0x1010
		sample chain=user,0x1810 repeat=2
	EOF
	run postperf export --format folded -i "$T/perf.data" --images "$T/perf-1.map"
	echo 'java;Cart.total 3' | expect_out
}

test_very_many_maps_never_hide_a_file() {
	awk 'BEGIN {
		print "event period=1\nmmap2 start=" 8192 * 5000 + 4096 " len=0x1000 path=/lib"
		for (i = 1; i <= 6000; i++) print "mmap2 start=" 8192 * i " len=0x1000 path=//anon"
		print "sample chain=user," 8192 * 5000 + 4100 "," 8192 * 5999 + 4 "," 8192 * 9 + 4100
	}' | mkcapture "$T/perf.data"
	run_frames
	printf '[unknown] (%s)\n' /lib /tmp/perf-1.map '[unknown]' | expect_out
}

test_map_comes_back_over_a_file_among_very_many() {
	awk 'BEGIN {
		print "event period=1"
		for (i = 1; i <= 6000; i++) print "mmap2 start=" 8192 * i " len=0x1000 path=//anon"
		print "default len=0x1000 start=" 8192 * 5900 "\nmmap2 path=//anon repeat=2"
		print "mmap2 path=/lib\nsample chain=user," 8192 * 5900 + 4
		print "mmap2 path=//anon\nsample chain=user," 8192 * 5900 + 4
	}' | mkcapture "$T/perf.data"
	run_frames
	printf '[unknown] (%s)\n' /lib /tmp/perf-1.map | expect_out
}

# As perf writes it: no addresses in the unit, and a sequence that ends at its last row.
test_injected_file_has_lines() {
	mkelf "$T/jitted-1-1.so" <<-EOF
		elf machine=x86_64 type=dyn
		section addr=0x1000 offset=0x1000 size=32 fill=0x90
		symbol name=hot value=0x1000 size=32
		section name=.debug_abbrev flags= data=0111001006000000
		section name=.debug_info flags= data=0c000000020000000000080100000000
		section name=.debug_line flags= data=3700000002001b0000000101fb0e0d00010101010000000100000100682e6a73000000000000090200100000000000000306010210030201000101
	EOF
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		mmap2 start=$base+0x100 len=32 pgoff=0x1000 path=/opt/jitted-1-1.so
		sample chain=user,$base+0x104
		sample chain=user,$base+0x114 repeat=3
	EOF
	run postperf report -i "$T/perf.data" --images "$T/jitted-1-1.so" --no-children -g none -s srcline
	out_matches '75.00% +h.js:9'
	out_matches '25.00% +h.js:7'
}
