# shellcheck shell=sh
# shellcheck disable=SC3045 # dash and bash both have ulimit -v
# Captures that are too large to map whole, or to keep in memory. Holes make most of their size.

SAMPLES=testdata/machines/src/samples.txt
IMAGES=testdata/machines/x86_64/root
HOLE=5000000000

# usage: put_u64 NUMBER FILE OFFSET
put_u64() {
	for shift in 0 8 16 24 32 40 48 56; do
		printf '%b' "\\0$(printf %o $(($1 >> shift & 255)))"
	done | dd of="$2" bs=1 seek="$3" conv=notrunc 2>/dev/null
}

# usage: get_u64 FILE OFFSET
get_u64() {
	od -An -tu8 --endian=little -j "$2" -N 8 "$1" | xargs
}

# usage: make_large FEATURES
# Makes $T/large.data of $T/perf.data, whose hardware trace of 8 bytes grows by a hole.
make_large() {
	at=$(LC_ALL=C grep -abo 'the hole' "$T/perf.data" | cut -d: -f1)
	cp "$T/perf.data" "$T/patched"
	put_u64 $((HOLE + 8)) "$T/patched" $((at - 40))
	if [ "$1" != 0 ]; then
		table=$(($(get_u64 "$T/patched" 40) + $(get_u64 "$T/patched" 48)))
		put_u64 $(($(get_u64 "$T/patched" 48) + HOLE)) "$T/patched" 48
		for entry in $(seq $table 16 $(($(get_u64 "$T/patched" $table) - 16))); do
			put_u64 $(($(get_u64 "$T/patched" "$entry") + HOLE)) "$T/patched" "$entry"
		done
	fi
	head -c "$at" "$T/patched" >"$T/large.data"
	truncate -s +$HOLE "$T/large.data"
	tail -c +$((at + 1)) "$T/patched" >>"$T/large.data"
}

# usage: small_with_trace [FORMAT_FIELD]
small_with_trace() {
	printf 'auxtrace size=8 payload=74686520686f6c65\ninclude %s\n' $SAMPLES | capture_on x86_64 "$@"
}

# usage: same_for_both ARGUMENT...
same_for_both() {
	postperf "$@" -j2 -i "$T/perf.data" --symfs $IMAGES >"$T/expected" 2>/dev/null
	expect_has "$T/expected" vfs_read
	[ "$VARIANT" != release ] || ulimit -v 1000000
	run postperf "$@" -j2 -i "$T/large.data" --symfs $IMAGES
	expect_same "$T/expected" "$T/out"
	expect_one_message 'hardware trace'
}

test_file_of_5_gb_opens_in_1_gb_of_address_space() {
	small_with_trace && make_large 1
	same_for_both script
	same_for_both report
	run postperf report -i "$T/large.data" --header-only
	out_has 'hostname : demo-x86_64'
}

test_so_does_one_in_the_form_of_a_pipe() {
	small_with_trace layout=pipe && make_large 0
	same_for_both script
}

test_firefox_export_keeps_every_sample_of_a_long_capture() {
	mkcapture "$T/short.data" <<-EOF
		event sample=ip,tid,time,period
		sample pid=1 ip=0x1000 time=1000000 period=3
		sample pid=2 ip=0x2000 time=1999999 period=5
	EOF
	stretch "$T/short.data" 1 >"$T/long.data"
	count=$(postperf script -i "$T/long.data" -q -F pid | grep -c 1)
	[ "$count" -gt 10000 ] || fail "only $count samples"
	run postperf export --format firefox -i "$T/long.data" -o "$T/out.json"
	expect_equal "[$count,$((count - 1)),$((count * 3))] [$count,$((count - 1)),$((count * 5))]" \
		"$(jq -c '.threads[].samples | [(.stack | length), (.time[-1] | floor), (.weight | add)]' \
			"$T/out.json" | xargs)"
}
