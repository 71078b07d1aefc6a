# shellcheck shell=sh
# Bad input gets one message that names the file, the cause and the next step.

CAPTURE=testdata/machines/s390x/perf.data

# usage: expect_refused PATH TEXT...
expect_refused() {
	for command in report script evlist; do
		run_status 1 postperf $command -i "$1"
		expect_one_message "$@"
		expect_empty "$T/out"
	done
}

test_missing_path() {
	expect_refused "$T/absent" 'no such file' -i
}

test_no_perf_data_in_the_working_directory() {
	cd "$T" || exit
	run_status 1 postperf report
	expect_one_message perf.data -i
}

test_empty_file() {
	: >"$T/empty"
	expect_refused "$T/empty" 'is empty' again
}

test_text_file() {
	expect_refused LICENSE 'not a perf.data capture' 'perf record'
}

test_image_given_as_the_capture() {
	expect_refused testdata/machines/arm/root/usr/bin/reader 'ELF file' --images
}

test_directory_of_something_else() {
	expect_refused docs directory 'perf record'
}

test_header_alone() {
	head -c 60 $CAPTURE >"$T/stub"
	expect_refused "$T/stub" again
}

test_missing_images() {
	for option in --symfs --images -k --kallsyms; do
		run_status 1 postperf report -i $CAPTURE $option "$T/absent"
		expect_one_message "$T/absent"
	done
}

test_wrong_usage_exits_with_2() {
	run_status 2 postperf report -i $CAPTURE --chidlren
	expect_one_message --chidlren --children 'postperf report --help'
	run_status 2 postperf report -i $CAPTURE --sort colour
	expect_one_message colour
	run_status 2 postperf script -i $CAPTURE -F colour
	expect_one_message colour
	run_status 2 postperf script $CAPTURE $CAPTURE
	expect_one_message 'one capture'
	run_status 2 postperf script -i
	expect_one_message 'needs a value'
}

test_strict_turns_a_warning_into_status_3() {
	run postperf report -i $CAPTURE
	mv "$T/out" "$T/lenient"
	run_status 3 postperf report -i $CAPTURE --strict
	expect_same "$T/lenient" "$T/out"
	run postperf report -i $CAPTURE --strict --symfs testdata/machines/s390x/root
}

test_output_may_not_replace_an_input() {
	cp $CAPTURE "$T/perf.data"
	run_status 2 postperf script -i "$T/perf.data" -o "$T/perf.data"
	expect_one_message 'is an input'
	expect_same $CAPTURE "$T/perf.data"
}

test_output_may_not_replace_one_side_of_a_diff() {
	echo 'ffffffff81000000 T _text' | tee "$T/kallsyms" >"$T/kept"
	run_status 2 postperf diff $CAPTURE $CAPTURE --kallsyms-b "$T/kallsyms" -o "$T/kallsyms"
	expect_one_message 'is an input'
	expect_same "$T/kept" "$T/kallsyms"
	cp $CAPTURE "$T/perf.data" && cp $CAPTURE "$T/perf.data.old"
	(cd "$T" && run_status 2 postperf diff -o perf.data.old)
	expect_one_message 'may be an input'
	expect_same $CAPTURE "$T/perf.data.old"
}

test_output_may_not_replace_an_image_under_a_root() {
	cp -R testdata/machines/s390x/root "$T/root"
	run_status 2 postperf script -i $CAPTURE --symfs "$T/root" -o "$T/root/usr/bin/reader"
	expect_one_message 'may be an input'
	expect_same testdata/machines/s390x/root/usr/bin/reader "$T/root/usr/bin/reader"
}
