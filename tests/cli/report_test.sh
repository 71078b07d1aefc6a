# shellcheck shell=sh
# Every expected figure follows by hand from the few samples of its recipe.

# Functions a to d at 0x1000, 0x1100, … of /bin/p. "in_X" is an address inside X.
program() {
	mkdir -p "$T/root/bin"
	mkelf "$T/root/bin/p" <<-EOF
		elf machine=x86_64 type=exec
		section addr=0x1000 offset=0x1000 size=0x400
		symbol name=a value=0x1000 size=0x100
		symbol name=b value=0x1100 size=0x100
		symbol name=c value=0x1200 size=0x100
		symbol name=d value=0x1300 size=0x100
	EOF
	{
		echo "let in_a=0x1010 in_b=0x1110 in_c=0x1210 in_d=0x1310"
		echo "${1:-event name=ticks period=1}"
		echo "comm time=0 pid=1 name=one"
		echo "mmap2 time=0 pid=1 start=0x1000 len=0x1000 pgoff=0x1000 path=/bin/p"
		cat
	} | mkcapture "$T/perf.data"
}

# a calls b and c, and b calls d: ten samples.
tree() {
	program <<-EOF
		sample chain=user,in_d,in_b,in_a repeat=5
		sample chain=user,in_b,in_a repeat=1
		sample chain=user,in_c,in_a repeat=4
	EOF
}

# Without comments, blank lines and the spaces that end a line.
report() {
	run postperf report -i "$T/perf.data" --symfs "$T/root" "$@"
	sed -e '/^#/d' -e 's/ *$//' -e '/^$/d' "$T/out" >"$T/rows"
	mv "$T/out" "$T/whole"
	mv "$T/rows" "$T/out"
}

test_children_add_up_callees() {
	tree
	report -g none -s sym -n
	expect_out <<EOF
   100.00%     0.00%             0  [.] a
    60.00%    10.00%             1  [.] b
    50.00%    50.00%             5  [.] d
    40.00%    40.00%             4  [.] c
EOF
}

test_recursion_counts_once() {
	program <<-EOF
		sample chain=user,in_b,in_b,in_a,in_b,in_a repeat=3
		sample chain=user,in_c
	EOF
	report -g none -s sym
	expect_out <<EOF
    75.00%    75.00%  [.] b
    75.00%     0.00%  [.] a
    25.00%    25.00%  [.] c
EOF
}

test_graph_shows_shares_of_everything() {
	tree
	report -s dso,sym --percent-limit 70 -g graph,0
	expect_out <<EOF
   100.00%     0.00%  p              [.] a
            |
            ---a
               |
               |--60.00%--b
               |          |
               |           --50.00%--d
               |
                --40.00%--c
EOF
}

test_fractal_shows_shares_of_the_parent_and_what_is_hidden() {
	tree
	report -s dso,sym --percent-limit 70 -g fractal,50
	expect_out <<EOF
   100.00%     0.00%  p              [.] a
            |
            ---a
               |
               |--60.00%--b
               |          |
               |           --100.00%--d
                --40.00%--[...]
EOF
}

test_folded_lists_whole_stacks_in_either_order() {
	tree
	report -s comm --no-children -g folded,0,caller,count
	expect_out <<EOF
   100.00%  one
5 a;b;d
4 a;c
1 a;b
EOF
	report -s comm --no-children -g folded,20,callee,period
	expect_out <<EOF
   100.00%  one
5 d;b;a
4 c;a
EOF
}

test_max_stack_keeps_the_innermost_frames() {
	tree
	report -s comm --no-children -g folded,0,caller,count --max-stack 2
	out_has "5 b;d" "4 a;c" "1 a;b"
}

test_unnamed_addresses_get_a_row_each() {
	program <<-EOF
		sample ip=0x1500 mode=user repeat=3
		sample ip=0x1600 mode=user
	EOF
	report --no-children -g none -s dso,sym -t ';'
	expect_out <<EOF
 75.00% ;p            ;[.] 0x0000000000001500
 25.00% ;p            ;[.] 0x0000000000001600
EOF
}

test_filter_on_places_keeps_the_whole_as_base_unless_relative() {
	tree
	report --no-children -g none -s sym --symbols c,b
	expect_out <<EOF
    40.00%  [.] c
    10.00%  [.] b
EOF
	report --no-children -g none -s sym --symbols c,b --percentage relative
	expect_out <<EOF
    80.00%  [.] c
    20.00%  [.] b
EOF
}

test_filters_on_time_cpu_and_task() {
	program <<-EOF
		fork time=1 pid=1 tid=2 ppid=1 ptid=1
		comm time=2 pid=1 tid=2 name=two
		sample time=1000000000 cpu=0 chain=user,in_a
		sample time=2000000000 cpu=1 chain=user,in_b
		sample time=3000000000 cpu=2 tid=2 chain=user,in_c
		sample time=5000000000 cpu=3 tid=2 chain=user,in_d
	EOF
	for pair in '--time 1.5,3:bc' '--time ,2:ab' '--time 50%/2:cd' '-C 0,2-3:acd' \
		'--tid 2:cd' '--pid 1:abcd' '--comms one:ab' '--pid 9:'; do
		# shellcheck disable=SC2086
		report --no-children -g none -s sym ${pair%:*}
		expect_equal "$(sed 's/.*\] //' "$T/out" | tr -d '\n')" "${pair#*:}"
	done
	run_status 2 postperf report -i "$T/perf.data" --time soon
	expect_one_message "--time" soon
}

# The same address and thread twice, which a flat report counts without resolving it again.
test_repeated_address_follows_a_new_map_and_a_new_name() {
	program <<-EOF
		sample chain=user,in_a repeat=300
		mmap2 pid=1 start=0x1000 len=0x100 pgoff=0x1100 path=/bin/p
		sample chain=user,in_a repeat=200
		comm pid=1 name=renamed
		sample chain=user,in_a repeat=70000
	EOF
	report --no-children -g none -s comm,sym -n
	expect_out <<EOF
    99.29%         70000  renamed  [.] b
     0.43%           300  one      [.] a
     0.28%           200  one      [.] b
EOF
}

test_repeated_address_stays_with_its_thread() {
	program <<-EOF
		fork pid=1 tid=2 ppid=1 ptid=1
		sample chain=user,in_a repeat=300
		sample tid=2 chain=user,in_a repeat=100
	EOF
	report --no-children -g none -s tid -n
	expect_out <<EOF
    75.00%           300        1:one
    25.00%           100        2:one
EOF
	report --no-children -g none -s comm -n --tid 1
	expect_out <<EOF
    75.00%           300  one
EOF
}

test_group_reads_become_differences_side_by_side() {
	program "event name=x sample=ip,tid,time,id,read read=id,group
event name=y sample=ip,tid,time,id,read read=id,group
group name=pair leader=0 members=2" <<-EOF
		sample ip=in_a mode=user read=2,10,1,100,2
		sample ip=in_b mode=user read=2,40,1,100,2
		sample ip=in_a mode=user read=2,50,1,400,2
	EOF
	report -s sym
	expect_has "$T/whole" "of events 'pair { x, y }'"
	expect_out <<EOF
    60.00%   0.00%  [.] b
    40.00% 100.00%  [.] a
EOF
	report -s sym -e y --no-group --show-total-period
	expect_out <<EOF
   100.00%           400  [.] a
EOF
}

test_branch_records_are_counted_by_their_ends() {
	program "event name=ticks period=9 sample=ip,tid,time,branch_stack branch_type=8" <<-EOF
		sample ip=in_a mode=user branches=in_a,in_b,0x52,in_b,in_c,0x31 repeat=2
		sample ip=in_a mode=user branches=in_a,in_b,0x52
	EOF
	report -s symbol_from,symbol_to,mispredict,cycles -t ,
	tr -d ' ' <"$T/out" >"$T/bare" && mv "$T/bare" "$T/out"
	expect_out <<EOF
60.00%,[.]a,[.]b,N,5
40.00%,[.]b,[.]c,Y,3
EOF
	report --no-branch-stack -s sym
	out_has "100.00%  [.] a"
}

test_json_has_the_tables_figures() {
	tree
	run postperf report -i "$T/perf.data" --symfs "$T/root" --json
	expect_equal "$(jq -c '[.schema, .tables[0].events[0].samples, (.tables[0].entries[0] |
		.symbol.name, .children[0].samples, [.graph[0].branches[] | .frames[0].name, .total.percent])]' "$T/out")" \
		'[1,10,"a",10,["b",60,"c",40]]'
}

test_wrong_keys_and_missing_records_are_explained() {
	tree
	run_status 2 postperf report -i "$T/perf.data" -s colour
	expect_one_message colour srcline
	run_status 1 postperf report -i "$T/perf.data" -b
	expect_one_message "no branch records"
	run_status 2 postperf report -i "$T/perf.data" --stitch-lbr
	expect_one_message "option of perf that postperf lacks"
}
