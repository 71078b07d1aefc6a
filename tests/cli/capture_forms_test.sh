# shellcheck shell=sh
# The forms that a capture comes in, whole or not.

SAMPLES=testdata/machines/src/samples.txt

# usage: expect_usual_script OPTION...
# The output is that of the x86_64 machine's own capture, which a golden file checks.
expect_usual_script() {
	images=testdata/machines/x86_64/root
	postperf script -i $images/../perf.data --symfs $images >"$T/usual"
	run postperf script --symfs $images "$@"
	expect_same "$T/usual" "$T/out"
}

test_twelve_forms_give_equal_output() {
	for endian in little big; do
		for layout in file pipe; do
			for compress in 0 81 83; do
				capture_on x86_64 endian=$endian layout=$layout compress=$compress chunk=999 <$SAMPLES
				expect_usual_script -i "$T/perf.data"
				expect_empty "$T/err"
			done
		done
	done
}

test_directory_of_threads_gives_equal_output() {
	capture_on x86_64 layout=dir compress=81 <$SAMPLES
	expect_usual_script "$T/perf.data"
	expect_empty "$T/err"
}

test_ordinary_capture_opens_on_stdin() {
	capture_on x86_64 <$SAMPLES
	expect_usual_script -i - <"$T/perf.data"
	gzip <"$T/perf.data" | gzip -d | expect_usual_script -i -
}

test_compressed_file_opens_under_any_name() {
	for program in gzip xz zstd; do
		$program -c <testdata/machines/x86_64/perf.data >"$T/capture"
		expect_usual_script -i "$T/capture"
		expect_empty "$T/err"
	done
}

test_killed_and_cut_capture_keeps_every_whole_record() {
	for arch in $MACHINES; do
		echo 'sample repeat=5 pid=100 chain=kernel,hash_round,hash_update.ret1,sys_read.ret1' |
			capture_on "$arch" killed
		truncate -s -20 "$T/perf.data"
		run_frames --symfs "$ROOT" --no-inline
		expect_equal 4 "$(grep -c '^hash_round+0x0 (\[demo_hash\])' "$T/out")"
		expect_equal 4 "$(grep -c '^sys_read+' "$T/out")"
		expect_equal 1 "$(grep -c "$T/perf.data" "$T/err")"
		err_has killed '4 samples' '76 bytes'
		run_status 3 postperf script -i "$T/perf.data" --symfs "$ROOT" --strict
	done
}

test_newer_attributes_records_and_features_are_passed_over() {
	for layout in file pipe; do
		capture_on x86_64 attr_size=400 layout=$layout <<-EOF
			feature bit=200 words=1,2,3
			record type=140 words=3
			include $SAMPLES
			record type=55 words=1,2
			round
		EOF
		expect_usual_script -i "$T/perf.data" --strict
		expect_one_message '2 records of unknown types'
	done
}

test_damaged_feature_costs_only_itself() {
	for layout in file pipe; do
		printf 'feature bit=11 data=ffffff7f00000000\ninclude %s\n' $SAMPLES |
			capture_on x86_64 layout=$layout
		expect_usual_script -i "$T/perf.data"
		expect_one_message CMDLINE
		run postperf report -i "$T/perf.data" --header-only
		out_has 'hostname : demo-x86_64' 'name = cpu-clock'
	done
}

test_payload_of_a_hardware_trace_is_not_taken_for_records() {
	printf 'auxtrace size=16 payload=09000000010010000000000000000000\ninclude %s\n' $SAMPLES |
		capture_on x86_64
	expect_usual_script -i "$T/perf.data"
	expect_one_message 'hardware trace' 'perf inject --itrace'
}
