# shellcheck shell=sh
# Input past a limit is refused, and no claim in a file decides how much memory is taken.

# Half a gigabyte of address space. The time limit only turns a hang into a failure.
confined() {
	sh -c 'ulimit -v 524288 && exec timeout 120 "$@"' sh postperf "$@" -j2
}

test_compression_bomb_is_refused() {
	release_only
	{ printf PERFILE2 && head -c 1G /dev/zero; } | zstd -q1 >"$T/bomb"
	run_status 1 confined report "$T/bomb"
	expect_one_message bomb 'expands more than'
}

test_huge_compression_window_is_refused() {
	release_only
	# A frame header that asks for 2 GB, then one empty block.
	printf '\050\265\057\375\000\250\001\000\000' >"$T/wide"
	run_status 1 confined report "$T/wide"
	expect_one_message wide
}

test_too_many_events_are_refused() {
	release_only
	echo 'event repeat=65537' | mkcapture "$T/perf.data" attr_size=64
	run_status 1 confined report "$T/perf.data"
	expect_one_message perf.data 65536 events
}

test_sizes_in_the_header_are_not_trusted() {
	release_only
	# Each of the header's sizes and offsets in turn becomes huge.
	for offset in 8 16 24 32 40 48 56 64; do
		cp testdata/machines/x86_64/perf.data "$T/perf.data"
		printf '\370\377\377\377\377\377\377\177' |
			dd of="$T/perf.data" bs=1 seek=$offset conv=notrunc status=none
		confined script "$T/perf.data" >"$T/out" 2>"$T/err" || expect_equal 1 $?
		err_lacks 'out of memory' 'Cannot allocate'
	done
}

test_counts_in_records_and_features_are_not_trusted() {
	release_only
	capture_on x86_64 <<-EOF
		feature bit=12 data=ffffffff80000000
		feature bit=16 data=ffffffff
		feature bit=17 data=ffffffff
		sample repeat=9 ip=panic
		record type=9 misc=1 trailer=0 words=1,panic,1,5,0,1,0x1fffffffffffffff
		id_index count=0x1fffffffffffffff
		callchain_deferred
		sample repeat=9 ip=panic
	EOF
	run confined report "$T/perf.data" --symfs "$ROOT" -n --no-children -g none
	out_matches '100\.00% +18 .* panic'
	err_has damaged
}

test_deepest_possible_stack_is_kept_whole() {
	release_only
	awk 'BEGIN { printf "sample chain=kernel,panic"; for (i = 1; i < 8100; i++) printf ",vfs_read.ret2" }' |
		capture_on x86_64
	run confined script "$T/perf.data" --symfs "$ROOT" --no-inline
	expect_equal 8099 "$(grep -c vfs_read "$T/out")"
	run confined report "$T/perf.data" --symfs "$ROOT"
	out_matches '^ +100\.00% +0\.00% .* vfs_read'
}

test_running_out_of_memory_is_one_message() {
	release_only
	awk 'BEGIN { for (i = 0; i < 300000; i++) print "mmap2 start=" i "000 len=100 path=/" i }' |
		capture_on x86_64 compress=81
	# Find the least address space in which the program starts, and give it little more.
	limit=16384
	until sh -c "ulimit -v $limit && postperf --version" >/dev/null 2>&1; do
		[ $((limit += 8192)) -lt 524288 ] || fail 'postperf does not start'
	done
	run_status 1 sh -c "ulimit -v $((limit + 16384)) && exec postperf report -j1 '$T/perf.data'"
	expect_one_message memory
}
