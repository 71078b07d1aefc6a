# shellcheck shell=sh
# The names that script and report give to addresses.

# Each name in the recipe stands for an address that objdump gave.
test_every_frame_of_the_common_machines_has_its_functions_name() {
	awk '$1 == "sample" {
		count = split($3, frames, /[=,]/)
		for (n = substr($2, 8); n-- > 0;)
			for (i = 2; i <= count; i++)
				if (sub(/\..*/, "", frames[i]) || frames[i] !~ /^(kernel|user)$/) print frames[i]
	}' testdata/machines/src/samples.txt >"$T/expected"
	for arch in $MACHINES; do
		capture_on "$arch" <testdata/machines/src/samples.txt
		expect_same "testdata/machines/$arch/perf.data" "$T/perf.data"
		run_frames --symfs "$ROOT" --no-inline
		expect_empty "$T/err"
		sed 's/+.*//' "$T/out" | expect_same "$T/expected" -
	done
}

test_foreign_pipe_capture_without_images_stays_raw_and_says_what_to_supply() {
	mkcapture "$T/perf.data" layout=pipe <<-EOF
		header arch=x86_64 release=$(uname -r)
		event
		mmap time=0 pid=-1 start=0xffffffff81000000 len=0x1000000 pgoff=0xffffffff81000000 path=[kernel.kallsyms]_text
		mmap2 time=0 start=0x400000 len=0x100000 path=/bin/sh
		sample chain=kernel,0xffffffff81100000,user,0x405000
	EOF
	run postperf script -i "$T/perf.data" -F ip,sym,dso
	out_has 'ffffffff81100000 [unknown] ([kernel.kallsyms])' '[unknown] (/bin/sh)'
	err_has vmlinux --symfs
}

test_thumb_function_is_named_from_its_first_byte() {
	echo 'sample pid=100 chain=user,count_lines' | capture_on arm
	run_frames --symfs "$ROOT"
	echo 'count_lines+0x0 (/usr/bin/reader)' | expect_out
}

test_mode_decides_between_a_program_and_a_module_at_one_address() {
	capture_on s390x <<-EOF
		mmap2 pid=100 start=hash_round-count_lines+reader.base len=0x1000 path=/usr/bin/reader
		sample pid=100 chain=kernel,hash_round+4
		sample pid=100 chain=user,hash_round+4
		sample pid=100 chain=kernel,hash_round,user,hash_round
	EOF
	run_frames --symfs "$ROOT" --no-inline
	expect_out <<-EOF
		hash_round+0x4 ([demo_hash])
		count_lines+0x4 (/usr/bin/reader)
		hash_round+0x0 ([demo_hash])
		count_lines+0x0 (/usr/bin/reader)
	EOF
}

test_two_static_functions_of_one_name_get_two_different_rows() {
	for arch in $MACHINES; do
		printf 'sample repeat=3 ip=flush.i2\nsample ip=flush.2.i2\n' | capture_on "$arch"
		run postperf report -i "$T/perf.data" --symfs "$ROOT" -s sym --no-children -g none
		out_matches '75\.00% .* flush'
		out_matches '25\.00% .* flush'
		expect_equal 2 "$(sed -n 's/.*% .*flush/flush/p' "$T/out" | sort -u | wc -l)"
	done
}

test_files_of_one_path_are_told_apart_by_build_id() {
	capture_on x86_64 <<-EOF
		mmap2 pid=200 start=reader.base len=0x1000 path=/usr/bin/reader build_id=0102030405060708
		sample pid=100 chain=user,main
		sample pid=200 chain=user,main
	EOF
	run_frames --symfs "$ROOT"
	printf '%s (/usr/bin/reader)\n' main+0x0 '[unknown]' | expect_out
	err_has 0102030405060708
}

test_control_characters_in_names_do_not_reach_the_output() {
	capture_on x86_64 <<-'EOF'
		comm pid=9 name=a\x1b[2Jb
		mmap2 pid=9 start=0x1000 len=0x1000 path=/x\x1b\x0ay
		sample pid=9 chain=user,0x1010
	EOF
	for command in script report; do
		run postperf $command -i "$T/perf.data"
		out_has 'a\x1b[2Jb' 'x\x1b\x0ay'
		out_lacks "$(printf '\033')"
		err_lacks "$(printf '\033')"
	done
}
