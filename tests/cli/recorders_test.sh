# shellcheck shell=sh
# What newer, older and unusual recorders write, and that every view makes the same of it.
. tests/support/views.sh

IMAGES=testdata/machines/x86_64/root

# usage: capture_of EVENT_LINE... <RECIPE
capture_of() {
	{
		echo 'include testdata/machines/x86_64/header.txt'
		printf 'event %s\n' "$@"
		echo 'include testdata/machines/x86_64/maps.txt'
		cat
	} | mkcapture "$T/perf.data"
}

view() {
	run postperf "$@" -i "$T/perf.data" --symfs $IMAGES
}

# The raw field in hexadecimal, from little-endian words of 8 bytes.
raw_words() {
	for word; do
		printf '%016x' "$word" | fold -w2 | awk '{ all = $0 all } END { printf "%s", all }'
	done
	echo 00000000
}

test_off_cpu_sample_is_in_its_raw_field() {
	echo 'sample pid=100 chain=user,count_lines.i1,main.ret1' | capture_of 'name=cpu-clock'
	chain=$(tail -c +105 "$T/perf.data" | od -An -v -tx8 -w8 | grep -A2 fffffffffffffe00 | sed '1d; s/ /0x/')
	# shellcheck disable=SC2086 # two words
	capture_of 'name=offcpu-time type=1 config=10 sample=identifier,ip,tid,time,cpu,period,raw' <<-EOF
		sample pid=0 mode=kernel ip=cpu_idle period=1 raw=$(raw_words $((100 << 32 | 100)) 700 3 -512 $chain 0)
		sample pid=0 mode=user ip=0 period=0 raw=$(raw_words $((100 << 32 | 100)) 300 3 -512 $chain 0) time=0xffffffff00000001
		sample pid=0 mode=user ip=0 raw=$(raw_words 100 300 99)
	EOF
	view export --format folded
	echo 'reader;main;count_lines 1000' | expect_out
	err_has 'skipped 1 samples'
	view report --no-children -g none --show-total-period -s comm,sym
	out_matches ' 1000 +reader +\[\.\] count_lines'
}

test_closing_samples_are_in_no_part_of_the_time() {
	capture_of name=cpu-clock 'name=offcpu-time type=1 config=10' <<-EOF
		$(printf 'sample pid=100 time=%d000000000 chain=user,count_lines.i1\n' 1 2 3 4)
		sample event=1 pid=100 time=0xffffffff00000000 chain=user,main.i1
	EOF
	view export --format jsonl --time 50%-100%
	expect_equal '3000000000 4000000000' "$(jq .time "$T/out" | xargs)"
	view export --format jsonl -e offcpu-time --time 0%-100%
	expect_equal null "$(jq .time "$T/out")"
	view export --format firefox -e offcpu-time
	expect_equal 3000 "$(jq '.threads[0].samples.time[0] | floor' "$T/out")"
}

test_guest_records_leave_the_host_alone() {
	capture_of name=cpu-clock <<-EOF
		comm pid=100 name=guest exec mode=guest_user
		fork pid=100 mode=guest_kernel
		sample pid=100 chain=user,count_lines.i1,main.ret1
	EOF
	view export --format folded
	echo 'reader;main;count_lines 1' | expect_out
	view script --show-task-events
	expect_equal 0 "$(grep -c 'reader.*guest' "$T/out" || :)"
}

test_old_magic_opens_in_both_byte_orders() {
	for form in 'endian=little' 'endian=big' 'endian=little layout=pipe' 'endian=big layout=pipe'; do
		# shellcheck disable=SC2086 # several words
		echo 'sample pid=100 chain=kernel,copy_bytes.i1,user,main.ret1' | (capture_on x86_64 $form)
		printf PERFFILE | dd of="$T/perf.data" conv=notrunc status=none
		view export --format folded
		echo 'reader;main;copy_bytes 1' | expect_out
		expect_empty "$T/err"
	done
}

test_a_cut_list_of_maps_is_told_and_its_stale_entry_unused() {
	capture_of name=cpu-clock <<-EOF
		mmap2 pid=100 start=0x7f0000000000 len=0xffff810000001000 path=/lib/a.so misc=0x1002
		sample pid=100 chain=user,0x7f0000100000
	EOF
	view export --format folded
	echo 'reader;[unknown] 1' | expect_out
	expect_one_message --proc-map-timeout
}

test_doctor_knows_why_there_are_no_samples() {
	for row in '76 counts-only' '70 hardware-trace'; do
		echo "record type=${row% *} data=0000000000000000" | capture_of name=cpu-clock
		postperf doctor --json -i "$T/perf.data" >"$T/out" || :
		out_has "\"${row#* }\""
		out_lacks 'record for longer'
	done
}

test_core_types_are_one_profile() {
	capture_of 'name=cpu_atom/cycles/P type=0 period=10' 'name=cpu_atom/instructions/ type=0 config=1' \
		'name=cpu_core/cycles/P type=0 period=10' 'name=cpu_core/instructions/ type=0 config=1' <<-EOF
			sample event=0 pid=100 chain=user,main.i1
			sample event=0 pid=100 chain=user,count_lines.i1
			sample event=2 pid=100 chain=user,count_lines.i1 repeat=6
			sample event=3 pid=100 chain=user,main.i1 repeat=5
		EOF
	view export --format folded -e cycles
	printf 'reader;count_lines 7\nreader;main 1\n' | expect_out
	view export --format folded -e cpu_core/cycles
	echo 'reader;count_lines 6' | expect_out
	view export --format firefox
	expect_equal '["reader (cycles:P)",8]' "$(jq -c '.threads[0] | [.name, .samples.length]' "$T/out")"
	view html
	unpack_page "$T/out"
	expect_equal '[["cycles:P",8],["instructions",5]]' "$(jq -c '.captures[0].events | map([.name, (.cells.counts | add)])' "$T/out")"
	view annotate count_lines
	out_has cycles:P
	out_lacks cpu_atom/cycles
	run postperf diff "$T/perf.data" "$T/perf.data" --symfs $IMAGES -S count_lines --relative
	out_matches '87.50%.*count_lines'
}

test_exports_weigh_by_period_where_periods_differ() {
	capture_of 'name=cycles type=0 freq=4000' <<-EOF
		sample pid=100 chain=user,main.i1 period=10 repeat=9
		sample pid=100 chain=user,count_lines.i1 period=910
	EOF
	view export --format folded
	printf 'reader;count_lines 910\nreader;main 90\n' | expect_out
	view export --format folded --weight samples
	printf 'reader;count_lines 1\nreader;main 9\n' | expect_out
	view export --format flamegraph
	out_has '910 events, 91.00%'
	view export --format firefox
	expect_equal 1000 "$(jq '.threads[0].samples.weight | add' "$T/out")"
	run postperf diff "$T/perf.data" "$T/perf.data" --symfs $IMAGES --format folded
	out_has 'count_lines 910 910'
}

test_pprof_has_recorded_mappings_with_the_program_first() {
	need_program go
	capture_of name=cpu-clock <<-EOF
		comm pid=7 name=app exec
		mmap2 pid=7 start=0x555000001000 len=0x3000 pgoff=0x1000 path=/opt/app
		mmap2 pid=7 start=0x7f0000002000 len=0x8000 pgoff=0x2000 path=/lib/libz.so.1
		sample pid=7 chain=user,0x7f0000002010 repeat=3
		sample pid=100 chain=kernel,sys_read.i1
	EOF
	view export --format pprof -o "$T/profile"
	run env GOCACHE="${GOCACHE:-$T/go}" go tool pprof -raw "$T/profile"
	out_has '1: 0x555000001000/0x555000004000/0x1000 /opt/app' \
		'0x7f0000002000/0x7f000000a000/0x2000 /lib/libz.so.1' ': 0x7f0000002010 M='
	line=$(grep -n '^[a-zA-Z].* sys_read(.*[^;]$' testdata/machines/src/kernel_fs.c)
	out_matches "sys_read .*kernel_fs.c:37.* s=${line%%:*}"
}

test_the_sampled_function_is_the_leaf() {
	while read -r ip mode chain stack; do
		echo "sample pid=100 exact ip=$ip mode=$mode chain=$chain" | capture_of 'name=cycles:P type=0 precise=3'
		view export --format folded --root none
		echo "$stack 1" | expect_out
	done <<-EOF
		copy_bytes.i1 kernel kernel,demo_fs_read.ret1,vfs_read.ret2 vfs_read;demo_fs_read;copy_bytes
		copy_bytes.i1 kernel kernel,copy_bytes.i3,demo_fs_read.ret1 demo_fs_read;copy_bytes
		demo_fs_read.i1 kernel kernel,copy_bytes.i3,demo_fs_read.ret1,vfs_read.ret2 vfs_read;demo_fs_read
		copy_bytes.i1 kernel kernel,verify_block,demo_fs_read.ret1 demo_fs_read;copy_bytes
		copy_bytes.i1 kernel kernel,verify_block.i1,demo_fs_read.ret1,vfs_read.ret2 vfs_read;demo_fs_read;copy_bytes
		hash_round.i1 kernel kernel,copy_bytes.i3 hash_round
		copy_bytes.i1 kernel user,main.ret1 main;copy_bytes
		count_lines.i1 user kernel,sys_read.i1,user,count_lines.i4,main.ret1 main;count_lines
	EOF
}

test_separated_report_has_no_quotes_or_formulas() {
	capture_of name=cpu-clock <<-'EOF'
		comm pid=201 name="=A1"
		comm pid=202 name=\x22a,b
		comm pid=203 name=a;@b-c
		sample pid=201 chain=kernel,cpu_idle.i1 repeat=3
		sample pid=202 chain=kernel,cpu_idle.i1 repeat=2
		sample pid=203 chain=kernel,cpu_idle.i1
	EOF
	view report -q -t , -s comm -g none --no-children
	expect_equal '\x3dA1 \x22a.b a;\x40b-c' "$(cut -s -d, -f2 "$T/out" | tr -s ' \n' ' ' | sed 's/ $//')"
}

test_direction_overrides_are_escaped() {
	capture_of name=cpu-clock <<-'EOF'
		comm pid=201 name=\xc3\xa9\xe2\x80\xaeb\xe2\x81\xa7
		sample pid=201 chain=kernel,cpu_idle.i1
	EOF
	view script
	out_has 'é\xe2\x80\xaeb\xe2\x81\xa7'
	view export --format jsonl
	out_has 'é\u202eb\u2067'
	view export --format firefox
	expect_equal 'é\xe2\x80\xaeb\xe2\x81\xa7' "$(jq -r '.threads[0].name' "$T/out")"
	view export --format pprof
	gzip -d <"$T/out" >"$T/profile"
	expect_has "$T/profile" 'é\xe2\x80\xaeb'
}
