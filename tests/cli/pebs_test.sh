# shellcheck shell=sh
# Places are the labels of testdata/pebs/*.s, whose addresses come from nm.

ROOT=testdata/pebs/root

address_of() {
	sed -n "s/^let $1=0x//p" testdata/pebs/addresses.txt | grep . || fail "no label $1"
}

# record SAMPLE_FIELDS: the event and the header's cpuid may be set in $event and $cpuid.
record() {
	mkcapture "$T/perf.data" "layout=${layout:-file}" <<EOF
include testdata/pebs/addresses.txt
header arch=x86_64 cpuid=${cpuid:-GenuineIntel,6,26,5}
event sample=identifier,ip,tid,time,cpu,callchain,branch_stack ${event:-type=0 precise=1 branch_type=8}
mmap time=0 pid=-1 tid=0 start=0xffffffff81000000 len=0x1000 pgoff=0xffffffff81000000 path=[kernel.kallsyms]_text
mmap time=0 pid=-1 tid=0 start=0xffffffffc0000000 len=0x1000 path=/demo.ko
mmap2 time=0 pid=100 start=0x400000 len=0x2000 path=/program
mmap2 time=0 pid=100 start=0x8048000 len=0x1000 path=/i386
sample pid=100 $1
EOF
	if [ -e "$T/kcore" ]; then
		mkdir -p "$T/perf.data/kcore_dir"
		cp "$T/kcore" "$T/perf.data/kcore_dir/kcore"
	fi
}

script() {
	run postperf script -i "$T/perf.data" --symfs "$ROOT" -k "$ROOT/boot/vmlinux" "$@"
}

# expect_rewind MODE RECORDED BRANCH METHOD RESULT: BRANCH is FROM,TO or "none".
expect_rewind() {
	branches=
	[ "$3" = none ] || branches="branches=$3,0"
	record "chain=$1,$2 $branches ${more:-}"
	script -G -F ip,rewind
	expect_equal "recorded=$(address_of "$2") rewind=$4 $(address_of "$5")" \
		"$(tr -s ' \n' '  ' <"$T/out" | sed 's/^ //; s/ $//')"
}

expect_left() {
	expect_rewind "$1" "$2" "${3:-none}" left "$2"
}

# expect_chain RECORDED_CHAIN BRANCH PLACE...
expect_chain() {
	record "chain=$1 branches=$2,0"
	shift 2
	script -F ip
	# In a chain, a user address is printed as an offset in its file.
	for place; do address_of "$place"; done | sed 's/^400*//' >"$T/expected"
	tr -d ' \t' <"$T/out" | grep . >"$T/actual"
	expect_same "$T/expected" "$T/actual"
}

# The running kernel has lfence and a nop for the alternative, and a nop at the ftrace site.
with_kcore() {
	layout=dir
	mkelf "$T/kcore" <<EOF
elf machine=x86_64 type=core
section name=.text addr=0xffffffff81000000 data=0f1f440000536690ffc0ffc00faee8908b07ffc05bffd00f1f00ffc0c3
EOF
}

test_target_of_a_loops_back_edge_goes_to_the_branch() {
	expect_rewind user loop back_edge,loop branch back_edge
}

test_walk_from_the_target_passes_a_branch_not_taken() {
	expect_rewind user call call,outer branch back_edge
	expect_rewind user loop call,outer branch second
}

test_walk_passes_a_system_call() {
	expect_rewind user after_syscall leaf_return,returned branch syscall
}

test_bytes_that_read_backward_as_a_call_do_not_mislead() {
	expect_rewind user after_ambiguous call,ambiguous branch ambiguous
	expect_rewind user after_ambiguous none proof ambiguous
}

test_walk_gives_up_if_it_does_not_land() {
	expect_left user loop call,second+2
}

test_walk_gives_up_at_an_unconditional_branch() {
	expect_left user returned back_edge,loop
	expect_left user exit call,repeat
}

test_walk_gives_up_if_the_target_lies_ahead() {
	expect_left user loop call,exit
}

test_walk_gives_up_across_images() {
	expect_left user loop call,i386_first
	expect_left kernel module_rejoin kernel_caller,ftrace_site
}

test_handlers_return_goes_back_to_the_kernel() {
	expect_rewind user loop kernel_returned,loop branch kernel_returned
	expect_chain user,loop,cleanup kernel_returned,loop kernel_returned loop cleanup
	run postperf report -i "$T/perf.data" --no-children -g none -s sym
	out_has '[k]'
	event='type=0 precise=1 branch_type=8 flags=exclude_kernel'
	expect_left user loop kernel_returned,loop
}

test_nothing_else_moves_across_privilege_levels() {
	expect_left user loop kernel_caller,ftrace_site
	expect_left user loop 0,loop
	expect_left kernel ftrace_site syscall,ftrace_site
}

test_walk_goes_as_far_as_a_page() {
	expect_rewind user page_away call,long branch long_last
	expect_rewind user past_page call,long proof page_away
}

test_aborted_transaction_is_no_record() {
	more=branches=back_edge,loop,8
	expect_left user loop
}

test_filtered_branch_stacks_are_no_record() {
	for filter in 0x10 0x808; do
		event="type=0 precise=1 branch_type=$filter"
		expect_left user loop back_edge,loop
		expect_rewind user decrement call,second proof loop
		# A handler's return is a way in that the code does not show.
		expect_left user decrement 0,decrement
	done
}

test_proof_takes_what_falls_through() {
	expect_rewind user second none proof outer
	expect_rewind user call none proof back_edge
	expect_rewind user switch_load none proof switch
	expect_rewind user within_case none proof first_case
	expect_rewind user before_pad none proof cleanup
	expect_rewind user after_lucky none proof lucky
}

test_proof_leaves_a_functions_first_byte() {
	expect_left user leaf
	expect_rewind user leaf call,leaf branch call
}

test_proof_leaves_what_a_branch_or_a_return_reaches() {
	for place in loop returned after_syscall repeat after_padding from_cold from_neighbour; do
		expect_left user "$place"
	done
}

test_proof_leaves_the_targets_of_tables_and_exceptions() {
	for place in relative_case absolute_case computed landing_pad; do
		expect_left user "$place"
	done
}

test_proof_needs_a_function_that_decodes() {
	expect_left user before_data
	expect_left user unnamed
}

test_proof_leaves_the_middle_of_an_instruction() {
	record chain=user,second+1
	script -G -F ip,rewind
	out_has rewind=left
}

test_i386_function_with_a_register_jump_is_not_proved() {
	expect_rewind user i386_second none proof i386_first
	expect_left user i386_case
}

test_exact_samples_stay() {
	more=exact
	expect_rewind user decrement call,loop exact decrement
}

test_other_events_and_amd_stay() {
	for event in "type=0 branch_type=8" "type=1 precise=2 branch_type=8"; do
		expect_rewind user decrement call,loop none decrement
	done
	event='' cpuid=AuthenticAMD,23,49,0
	expect_rewind user decrement call,loop none decrement
}

test_capture_of_unknown_architecture_stays() {
	mkcapture "$T/perf.data" <<EOF
event type=0 precise=2
sample pid=100 chain=user,0x401000
EOF
	run postperf script -i "$T/perf.data" -G -F ip,rewind
	out_has "recorded=401000 rewind=none"
}

test_no_rewind_turns_it_off() {
	record "chain=user,loop branches=back_edge,loop,0"
	script -G -F ip --no-rewind
	expect_equal "$(tr -d ' \n' <"$T/out")" "$(address_of loop)"
	err_lacks PEBS
}

test_one_line_counts_the_methods() {
	record "chain=user,loop exact
sample pid=100 chain=user,loop branches=back_edge,loop,0 repeat=2
sample pid=100 chain=user,second repeat=3
sample pid=100 chain=user,loop repeat=4"
	script
	err_has "1 exact, 2 rewound by branch record, 3 rewound by proof, 4 left alone"
}

test_call_leaves_its_caller_once() {
	expect_chain user,leaf,returned,cleanup call,leaf call cleanup
	expect_chain user,leaf,cleanup call,leaf call cleanup
}

test_recursive_call_keeps_the_older_caller() {
	expect_chain user,recursive,recursive_returned,cleanup recursive_call,recursive \
		recursive_call recursive_returned cleanup
}

test_return_gets_its_caller_back() {
	expect_chain user,returned,cleanup leaf_return,returned leaf_return returned cleanup
}

test_module_rewinds_by_record_and_by_proof() {
	expect_rewind kernel module_rejoin kernel_caller,module_site branch module_next
	expect_rewind kernel module_next none proof module_branch
	expect_left kernel module_rejoin
}

test_kernel_walk_knows_that_an_ftrace_call_was_off() {
	expect_rewind kernel after_ftrace kernel_caller,ftrace_site branch ftrace_site
	expect_rewind kernel fixup kernel_caller,ftrace_site branch after_load
}

test_kernel_proof_leaves_fixups_and_patched_jumps() {
	expect_rewind kernel after_load none proof after_alternative
	for place in after_ftrace switch_target fixup; do
		expect_left kernel "$place"
	done
}

test_alternative_needs_the_kcore() {
	expect_left kernel after_alternative kernel_caller,ftrace_site
	rm "$T/perf.data"
	with_kcore
	record "chain=kernel,alternative+3 branches=kernel_caller,ftrace_site,0
sample pid=100 chain=kernel,alternative+3"
	script -G -F ip,rewind
	out_matches "rewind=branch +$(address_of alternative)"
	out_matches "rewind=proof +$(address_of alternative)"
}

test_patched_return_thunk_counts_as_a_return() {
	expect_chain kernel,kernel_returned thunk_jump,kernel_returned thunk_jump kernel_returned
	expect_chain kernel,return_thunk,kernel_returned thunk_jump,return_thunk \
		thunk_jump kernel_returned
}

test_patched_retpoline_counts_as_a_call() {
	expect_chain kernel,kernel_caller,retpoline+2,kernel_returned retpoline,kernel_caller \
		retpoline kernel_returned
}
