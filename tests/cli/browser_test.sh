# shellcheck shell=sh
. tests/support/terminal.sh

demo=$PWD/testdata/machines/x86_64
fixtures=$PWD/testdata/annotate
report="postperf report --tui -i $demo/perf.data --symfs $demo/root"

selection_matches() {
	sed '1d;$d' "$T/styled" | grep -E "$(printf '\033')\[(0;)?7m" | grep -qE -e "$1"
}

selects() {
	await "'$1' selected" selection_matches "$1"
}

search() {
	press /
	terminal send-keys -l "$1"
	press Enter
}

test_jump_is_drawn_and_followed_past_an_inner_label() {
	start "postperf annotate --tui -k $fixtures/arm64.elf work"
	sees inner_label:
	search cbz
	selects 'cbz +x0, 30'
	sees '^┌─ +↓ cbz'
	out_matches '^│ +inner_label:'
	out_matches '^└▶ 30: +dmb'
	press Enter
	selects '30: +dmb'
	press Escape
	selects cbz
	press q
	expect_restored 0
}

test_jump_into_the_cold_part_and_call_to_another_function() {
	start "postperf annotate --tui -k $fixtures/x86_64.elf work"
	sees inner_label:
	search 'js '
	press Enter
	selects 'jmp +work\+0x16'
	press Escape
	search 'jb '
	press Enter
	sees '<next>:'
	out_lacks inner_label
	press Enter
	selects 'jb +next'
	search '*%rax'
	press Enter
	sees 'Only a direct'
}

test_report_opens_a_call_graph_and_annotates() {
	start "$report"
	sees 'Children +Self'
	search demo_fs_read
	loses hash_round
	press +
	sees '^- .*demo_fs_read'
	press e e
	sees hash_round
	press C
	loses hash_round
	press Enter
	sees 'Annotate demo_fs_read'
	press a
	sees '<demo_fs_read>:'
	press Escape
	sees 'Symbol: \*demo_fs_read\*'
	press Escape
	sees hash_round
	press q
	expect_restored 0
}

test_call_from_a_module_is_followed_into_the_kernel() {
	start "postperf annotate --tui -i $demo/perf.data --symfs $demo/root demo_fs_read"
	sees '<demo_fs_read>:'
	search copy_bytes
	press Enter
	sees '^copy_bytes +\[kernel.kallsyms\]'
}

test_hot_instructions_source_and_saving() {
	start "postperf annotate --tui -i $demo/perf.data --symfs $demo/root"
	selects hash_round
	press Enter
	selects '73.81.*rol'
	press Tab
	selects '26.19.*add'
	press Home H
	selects rol
	press s
	sees 'demo_hash.c:6 in rotate'
	press t
	sees '31 +rol'
	press P
	sees 'Wrote hash_round.annotation'
	expect_has "$T/hash_round.annotation" '<hash_round>:' 'demo_hash.c:6'
	echo notes >"$T/hash_round.annotation"
	press P
	sees 'Wrote hash_round.annotation.1'
	expect_equal 'notes 600' "$(cat "$T/hash_round.annotation") $(stat -c %a "$T/hash_round.annotation.1")"
	press '?'
	sees 'the hottest instruction'
}

make_threads_capture() {
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/x86_64/header.txt
		event name=first period=1
		event name=second period=1
		include testdata/machines/x86_64/maps.txt
		comm pid=7 tid=7 name=worker
		comm pid=7 tid=8 name=worker
		comm pid=9 name="\x1b[2Jodd"
		sample pid=7 tid=7 mode=kernel ip=copy_bytes repeat=5
		sample pid=7 tid=8 mode=kernel ip=hash_round repeat=3
		sample pid=9 mode=kernel ip=demo_fs_read repeat=2
		sample pid=9 mode=kernel ip=verify_block event=1
	EOF
}

test_zooming_and_switching_events() {
	make_threads_capture
	start "postperf report --tui --symfs $demo/root"
	selects '50.00%.*copy_bytes'
	sees '\\x1b\[2Jodd'
	out_has '\x1b[2Jodd  [demo_fs]' 'worker      [kernel.kallsyms]'
	press t
	sees 'All 2 threads'
	press Down Down Enter
	sees 'Thread: worker\(8\)'
	loses copy_bytes
	sees hash_round
	press Escape
	selects copy_bytes
	press d
	sees 'DSO: \[kernel.kallsyms\]'
	loses hash_round
	press d Tab
	sees "event 'second'"
	sees verify_block
	press P
	sees 'Wrote perf.hist.0'
	expect_has "$T/perf.hist.0" verify_block
}

test_line_of_many_functions_is_not_taken_for_one() {
	start "$report -s comm"
	selects reader
	press /
	sees 'These lines mix functions'
	press Enter
	sees 'Zoom into a thread'
	out_lacks Annotate 'd  Zoom'
}

test_tiny_window_and_resizing() {
	start "$report"
	sees 'Children +Self'
	for size in '1 1' '5 2' '9 3' '20 5'; do
		terminal resize-window -x "${size% *}" -y "${size#* }"
		press Down + '?' q Enter Escape a End Right q
		[ ! -e "$T/status" ] || fail "it ended in a window of $size"
	done
	terminal resize-window -x 120 -y 40
	press Home
	sees 'Children +Self +Command'
	sees 'Enter: menu'
}

test_without_utf8() {
	start "LC_ALL=C postperf annotate --tui -k $fixtures/arm64.elf work"
	sees inner_label:
	search cbz
	sees '^,- +v cbz'
	out_matches '^`> 30: +dmb'
}

test_capture_on_stdin() {
	start "postperf report --tui -i - --symfs $demo/root <$demo/perf.data"
	sees 'Children +Self'
	press q
	expect_restored 0
}

test_interrupt_restores_the_terminal() {
	start "$report"
	sees 'Children +Self'
	press C-c
	expect_restored 130
}

test_termination_restores_the_terminal() {
	start "sh -c 'echo \$\$ >pid; exec $report'"
	sees 'Children +Self'
	kill "$(cat "$T/pid")"
	expect_restored 143
}

test_needs_a_terminal() {
	run_status 1 postperf report --tui -i "$demo/perf.data"
	expect_one_message 'not a terminal'
	run_status 2 postperf annotate --tui --json -i "$demo/perf.data"
}

test_row_turns_into_its_callers_in_either_order() {
	start "$report -g callee; $report"
	for _ in callee caller; do
		sees 'Children +Self'
		search hash_round
		press c
		sees 'hash_round  is called by:'
		sees '^ +- +42.00% hash_update'
		expect_equal 'hash_update verify_block demo_fs_read vfs_read' \
			"$(sed -n '4,7s/^[-0-9.% ]*\([a-z_]*\).*/\1/p' "$T/out" | xargs)"
		press c
		loses 'is called by'
		press q
		loses 'Symbol: '
	done
}

test_small_function_has_callers_and_the_limit_applies_to_graphs() {
	capture_on s390x <<-EOF
		sample repeat=998 pid=100 chain=kernel,hash_round,user,main.ret1
		sample pid=100 chain=kernel,copy_bytes,vfs_read.ret1
		sample pid=100 chain=kernel,hash_round,hash_update.ret1
	EOF
	start "postperf report --tui --no-children --symfs $ROOT"
	sees '^\+ +0.10% .*copy_bytes'
	press E
	sees vfs_read
	out_lacks hash_update
	press L 0 Enter
	sees '0.10% hash_update'
}

test_header_is_shown_and_calls_have_the_time_beneath_them() {
	start "$report"
	sees 'Children +Self'
	press i
	sees 'os release : 6.1.0-demo'
	press q
	search demo_fs_read
	press a
	sees 'verify_block +# beneath: 49.00% of the capture'
	press t
	sees 'verify_block +# beneath: 49$'
	terminal resize-window -y 8
	press End
	loses verify_block
	out_matches '^Samples .*<demo_fs_read>:'
}
