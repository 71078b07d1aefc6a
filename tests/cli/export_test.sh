# shellcheck shell=sh
# The counts are those of testdata/machines/src/samples.txt.
. tests/support/views.sh

FLAMEGRAPH_PL=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

# One sample in sys_read, at the first instruction that comes from the inlined file_of().
inlined_capture() {
	capture_on x86_64 <<-EOF
		sample pid=100 chain=kernel,sys_read.i1,user,main.ret1
	EOF
}

export_capture() {
	run postperf export -i "$T/perf.data" --symfs "$ROOT" --format "$@"
}

run_pprof() {
	need_program go
	mv "$T/out" "$T/profile.pb.gz"
	run env GOCACHE="${GOCACHE:-$T/go}" go tool pprof "$@" "$T/profile.pb.gz"
}

check_firefox() {
	jq -r -f tests/support/firefox_profile.jq "$T/out" >"$T/faults"
	expect_empty "$T/faults"
}

test_folded_has_one_line_a_stack_on_every_machine() {
	for arch in $MACHINES; do
		on_machine "$arch" export --format folded
		expect_out <<-EOF
			reader;_start;main;count_lines 10
			reader;_start;main;read_block;sys_read;vfs_read;demo_fs_read 3
			reader;_start;main;read_block;sys_read;vfs_read;demo_fs_read;copy_bytes 18
			reader;_start;main;read_block;sys_read;vfs_read;demo_fs_read;verify_block;hash_update 7
			reader;_start;main;read_block;sys_read;vfs_read;demo_fs_read;verify_block;hash_update;hash_round 42
			reader;_start;main;read_block;sys_read;vfs_read;spin_lock 5
			swapper;start_kernel;rest_init;cpu_idle 13
			swapper;start_kernel;rest_init;cpu_idle;timer_interrupt;flush 2
		EOF
	done
}

test_folded_options_shape_the_stacks() {
	on_machine s390x export --format folded --weight period --root tid --max-stack 2 --suffixes -S spin_lock,count_lines
	expect_out <<-EOF
		reader-100/100;main;count_lines 10000000
		reader-100/100;vfs_read_[k];spin_lock_[k] 5000000
	EOF
	on_machine s390x export --format folded --inverted --root pid -S count_lines
	echo 'count_lines;main;_start;reader-100 10' | expect_out
}

test_unnamed_frames_go_by_their_image() {
	run postperf export --format folded --root none --max-stack 1 testdata/machines/s390x/perf.data
	expect_out <<-EOF
		[demo_fs] 3
		[demo_hash] 49
		[kernel.kallsyms] 38
		[reader] 10
	EOF
}

test_inlined_functions_become_frames() {
	inlined_capture
	export_capture folded --inline --suffixes
	echo 'reader;main;sys_read_[k];file_of_[i] 1' | expect_out
	export_capture jsonl --inline --lines
	expect_equal '[["file_of",true,21],["sys_read",false,37]]' "$(jq -c '.stack[:2] | map([.symbol, .inlined, .line])' "$T/out")"
	export_capture firefox
	check_firefox
	expect_equal '[[0,0,1],[37,21]]' "$(jq -c '.threads[0].frameTable | [.inlineDepth, .line[1:]]' "$T/out")"
	export_capture firefox --no-inline
	expect_equal '[37]' "$(jq -c '.threads[0].frameTable.line[1:]' "$T/out")"
}

test_a_tree_has_one_event_and_says_so() {
	two_event_capture
	export_capture folded
	echo 'reader;vfs_read;copy_bytes 3' | expect_out
	err_has 'only cpu-clock was exported'
	export_capture folded -e page-faults
	echo 'reader;main;count_lines 2' | expect_out
	expect_empty "$T/err"
}

test_hostile_names_stay_text() {
	hostile_capture
	set -- postperf export -i "$T/hostile.data" --symfs "$T/hostile" --format
	run "$@" folded --root none
	out_has 'a\x3bb 2' 'line\x0abreak\x1b[31m 5' 'ends\x2012 6' 'bad\xff'
	expect_equal 7 "$(wc -l <"$T/out")"
	run "$@" flamegraph --title '<&>'
	expect_equal 9 "$(xmllint --xpath 'count(//*[@data-depth])' "$T/out")"
	expect_equal 1 "$(xmllint --xpath 'count(//*[text()="</svg>]]>&"])' "$T/out")"
	run "$@" jsonl
	expect_equal 2 "$(jq -s 'map(select(.symbol == "a;b" and .comm == "</script>\u001b[2J")) | length' "$T/out")"
	out_lacks "$(printf '\033')" "$(printf '\377')"
	run "$@" firefox
	check_firefox
	out_lacks "$(printf '\033')" "$(printf '\377')"
}

test_flame_graph_widths_are_shares() {
	on_machine arm export --format flamegraph
	out_has 'hash_round in [demo_hash]: 42 samples, 42.00%' 'all: 100 samples, 100.00%'
	# count_lines, demo_fs_read's copy_bytes and its own 3 samples: 10 and 18 lie to the left.
	expect_equal '28.00000% 42.00000%' "$(xmllint --xpath 'concat(//*[*="hash_round"]/@x, " ", //*[*="hash_round"]/@width)' "$T/out")"
	on_machine arm export --format flamegraph --percent-limit 6
	out_has count_lines
	out_lacks spin_lock
}

test_flamegraph_pl_reads_folded_stacks() {
	[ -f $FLAMEGRAPH_PL ] || skip 'flamegraph.pl is not installed'
	hostile_capture
	run postperf export --format folded -i "$T/hostile.data" --symfs "$T/hostile" -o "$T/folded"
	run perl $FLAMEGRAPH_PL "$T/folded"
	out_has 'all (28 samples' 'ends\x2012 (6 samples'
	expect_empty "$T/err"
}

test_pprof_reads_totals_lines_and_labels() {
	on_machine x86_64 export --format pprof --no-inline
	run_pprof -top -tagfocus comm=reader
	out_has 'of 100 total'
	out_matches '^ *42 42.00% .* 42 42.00% +hash_round$'
	out_matches '^ *0 .* 75 75.00% +vfs_read$'
	out_lacks cpu_idle
	run env GOCACHE="${GOCACHE:-$T/go}" go tool pprof -raw "$T/profile.pb.gz"
	out_has 'samples/count[dflt] cpu-clock/nanoseconds' 'comm:[swapper] cpu:[1] pid:[0] tid:[0]' \
		"[demo_hash] $(sed -n 's/.*demo_hash.* id=\([0-9a-f]*\).*/\1/p' testdata/machines/x86_64/header.txt) [FN]"
	out_matches 'sys_read /src/kernel_fs.c:37'
}

test_pprof_has_every_event() {
	two_event_capture
	export_capture pprof
	run_pprof -top -sample_index page-faults
	out_has 'of 14 total' count_lines
	out_lacks copy_bytes
}

test_firefox_has_threads_stacks_and_times() {
	on_machine ppc64le export --format firefox
	check_firefox
	expect_equal '[["reader","100",85,0,0.084],["swapper/1","0",15,0.085,0.099]]' \
		"$(jq -c '.threads | map([.name, .pid, .samples.length, .samples.time[0, -1]])' "$T/out")"
	expect_equal 'flush timer_interrupt cpu_idle rest_init start_kernel' "$(jq -r '
		.shared.stringArray as $names | .threads[1] as $t
		| [$t.samples.stack[-1] | recurse($t.stackTable.prefix[.]; . != null)
		| $names[$t.funcTable.name[$t.frameTable.func[$t.stackTable.frame[.]]]]] | join(" ")' "$T/out")"
	two_event_capture
	export_capture firefox --weight period
	check_firefox
	expect_equal '[["reader (cpu-clock)",3000],["reader (page-faults)",14]]' \
		"$(jq -c '.threads | map([.name, (.samples.weight | add)])' "$T/out")"
}

test_firefox_names_the_process_of_every_thread() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		comm pid=7 name=server
		comm pid=7 tid=8 name=worker
		comm pid=20 tid=21 name=orphan
		default ip=0x10 mode=user
		sample pid=7 tid=8 repeat=3
		sample pid=7 repeat=2
		sample pid=20 tid=21
	EOF
	run postperf export --format firefox -i "$T/perf.data"
	expect_equal '[["worker","server"],["server","server"],["orphan","[unknown]"]]' \
		"$(jq -c '.threads | map([.name, .processName])' "$T/out")"
}

test_the_firefox_check_can_fail() {
	on_machine arm export --format firefox
	jq '.threads[0].funcTable.name[0] = 999 | del(.meta.interval)' "$T/out" >"$T/broken"
	run jq -r -f tests/support/firefox_profile.jq "$T/broken"
	out_has 'meta.interval is not a number' 'funcTable.name is wrong'
}

test_jsonl_has_one_sample_a_line() {
	on_machine s390x export --format jsonl
	expect_equal 100 "$(wc -l <"$T/out")"
	expect_equal '[1,"demo-s390x","cpu-clock",1000001000,0,100,"reader",1000000,"kernel","hash_round","[demo_hash]",9]' \
		"$(head -n 1 "$T/out" | jq -c '[.schema, .host, .event, .time, .cpu, .tid, .comm, .period, .mode, .symbol, .dso, (.stack | length)]')"
	expect_equal 75 "$(jq -s 'map(select(any(.stack[]; .symbol == "vfs_read"))) | length' "$T/out")"
}

test_output_does_not_depend_on_threads() {
	capture_on s390x <<-EOF
		sample repeat=15000 pid=100 chain=kernel,copy_bytes.i3,vfs_read.ret2,user,main.ret1
		sample repeat=15000 pid=7 cpu=1 chain=kernel,flush.i2,timer_interrupt.ret1
		sample repeat=15000 pid=100 chain=user,count_lines.i4,main.ret2
	EOF
	for format in folded flamegraph pprof firefox jsonl; do
		export_capture $format -j 1 -o "$T/one"
		export_capture $format -j 4
		cmp "$T/one" "$T/out"
	done
}

test_no_samples_give_valid_empty_outputs() {
	capture_on s390x </dev/null
	for format in folded jsonl; do
		export_capture $format
		expect_empty "$T/out"
	done
	export_capture flamegraph
	xmllint --noout "$T/out"
	export_capture firefox
	check_firefox
	export_capture pprof
	gzip -t <"$T/out"
}

test_wrong_usage_is_explained_and_writes_nothing() {
	run_status 2 postperf export
	expect_one_message '--format folded'
	run_status 2 postperf export --format svg -o "$T/file"
	expect_one_message "flamegraph, pprof, firefox, perfetto or jsonl, not 'svg'"
	run_status 2 postperf export --format pprof --inverted
	expect_one_message '--inverted has no meaning for --format pprof'
	run_status 2 postperf export --format perfetto --lines
	expect_one_message '--lines has no meaning for --format perfetto'
	run_status 1 postperf export --format pprof -i "$T/absent" -o "$T/file"
	[ ! -e "$T/file" ] || fail 'a file was left'
}

test_perfetto_gives_no_mode_for_unknown_code() {
	need_program protoc
	printf 'event period=1\nsample pid=7 chain=kernel,0xffffffff81000010\n' | mkcapture "$T/perf.data"
	run postperf export --format perfetto -i "$T/perf.data" -o "$T/trace"
	protoc --decode_raw <"$T/trace" | sed -n '/^  66 {/,/^  }/p' >"$T/out"
	out_has '3: 7'
	out_lacks '5: 2'
}
