# shellcheck shell=sh
# An output replaces no input, and is no more readable than its capture.

machine=testdata/machines/x86_64

# usage: is_kept FILE COMMAND [OPTION...]
is_kept() {
	kept=$1
	shift
	cp "$kept" "$T/before"
	run_status 2 postperf "$@" -o "$kept"
	expect_one_message "$kept" 'an input'
	cmp "$kept" "$T/before"
}

# usage: gets_mode MODE COMMAND [OPTION...]
gets_mode() {
	mode=$1
	shift
	run postperf "$@" -o "$T/result"
	expect_equal "$mode" "$(stat -c %a "$T/result")"
	rm "$T/result"
}

test_captures_and_packages_are_kept_wherever_they_are() {
	gzip <$machine/perf.data >"$T/old.gz"
	cp testdata/images/kernel.deb testdata/images/kernel.rpm "$T"
	ln -s kernel.deb "$T/link"
	for file in old.gz kernel.deb kernel.rpm link; do
		is_kept "$T/$file" script -i $machine/perf.data
	done
	is_kept "$T/kernel.deb" bundle -i $machine/perf.data
}

test_only_a_bundle_replaces_a_bundle() {
	run postperf bundle -i $machine/perf.data -o "$T/case.tar.zst"
	run postperf bundle -i $machine/perf.data -o "$T/case.tar.zst"
	is_kept "$T/case.tar.zst" report -i $machine/perf.data
	is_kept "$T/case.tar.zst" bundle -i $machine/perf.data --images "$T"
}

test_text_that_a_search_finds_is_kept_and_results_beside_it_are_not() {
	mkdir -p "$T/root/proc" "$T/root/tmp"
	echo 'ffffffff81000000 T _text' >"$T/root/saved"
	echo 'module .text 0x1000' >"$T/root/sections"
	echo '1000 10 jitted' >"$T/root/tmp/perf-7.map"
	ln -s root/sections "$T/link"
	for file in root/saved root/sections root/tmp/perf-7.map link; do
		is_kept "$T/$file" script -i $machine/perf.data --images "$T/root"
	done
	is_kept "$T/root/tmp/perf-7.map" script -i $machine/perf.data --symfs /
	echo earlier >"$T/root/result"
	run postperf evlist -i $machine/perf.data -o "$T/root/result"
	run postperf script -i $machine/perf.data --symfs "$T/root" -o "$T/root/result"
}

test_source_files_are_kept() {
	mkdir "$T/src"
	echo 'int x;' | tee "$T/src/vector" "$T/elsewhere.c" >"$T/src/listing.txt"
	set -- probe -k testdata/probe/x86_64/vmlinux -s "$T/src" -D wide
	is_kept "$T/src/vector" "$@"
	is_kept "$T/elsewhere.c" "$@"
	run postperf "$@" -o "$T/src/listing.txt"
}

test_result_is_no_more_readable_than_the_capture() {
	umask 022
	for mode in 644 640 600; do
		install -m $mode $machine/perf.data "$T/perf.data"
		gets_mode $mode script -i "$T/perf.data"
	done
	gets_mode 600 bundle -i "$T/perf.data"
	gets_mode 600 html -i "$T/perf.data"
	gets_mode 600 diff $machine/perf.data "$T/perf.data"
	gzip <$machine/perf.data | gets_mode 600 export --format folded -i -
	echo earlier >"$T/result"
	gets_mode 600 report -i "$T/perf.data"
	gets_mode 644 probe -k testdata/probe/x86_64/vmlinux -D wide
}

test_cache_is_private() {
	umask 022
	run postperf bundle -i $machine/perf.data --symfs $machine/root -o "$T/case.tar.zst"
	run postperf script -i "$T/case.tar.zst" --cache "$T/cache"
	expect_equal '600 700' "$(find "$T/cache" -mindepth 1 -printf '%m\n' | sort -u | xargs)"
}
