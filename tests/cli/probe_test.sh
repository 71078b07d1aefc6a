# shellcheck shell=sh disable=SC2016 # $params and the like are for postperf
# Addresses were checked with objdump, and locations with llvm-dwarfdump.

images=testdata/probe

# usage: probe ARCH ARGUMENT...
probe() {
	arch=$1
	shift
	postperf probe -k "$images/$arch/vmlinux" "$@"
}

# usage: defines ARCH SPEC DEFINITION...
defines() {
	run probe "$1" -D "$2"
	shift 2
	printf '%s\n' "$@" | expect_out
}

# usage: refuses ARCH SPEC TEXT...
refuses() {
	run_status 1 probe "$1" -D "$2"
	shift 2
	expect_empty "$T/out"
	err_has "$@"
}

test_function_that_exists_only_as_a_clone() {
	for arch in x86_64 i386 arm64 arm s390x; do
		defines $arch slab_alloc 'p:probe/slab_alloc slab_alloc.constprop.0+0'
	done
	defines x86_64 slab_alloc%return 'r:probe/slab_alloc__return slab_alloc.constprop.0+0'
	defines x86_64 slab_alloc.constprop.0 'p:probe/slab_alloc_constprop_0 slab_alloc.constprop.0+0'
	run probe x86_64 -F 'slab_*'
	echo slab_alloc.constprop.0 | expect_out
}

test_clone_that_lost_its_first_argument() {
	defines x86_64 'slab_alloc $params' \
		'p:probe/slab_alloc slab_alloc.constprop.0+0 mode=\9:s32 item=%di:x64 count=%si:s64'
	defines s390x 'item_weight item scale' 'p:probe/item_weight item_weight.isra.0+0 scale=%r3:s32'
	expect_one_message 'item is not passed to this clone'
}

test_cold_piece_and_padding_are_no_entries() {
	defines x86_64 checked 'p:probe/checked checked+0'
	defines x86_64 '*copy_page' 'p:probe/copy_page copy_page+0'
	refuses x86_64 checked.cold 'no entry of a function'
	refuses x86_64 __pfx_copy_page+0 'padding'
	defines x86_64 checked.cold+0 'p:probe/checked_cold checked.cold+0'
}

test_part_does_not_count_a_call_twice() {
	defines arm maybe_work 'p:probe/maybe_work work_once+0' 'p:probe/maybe_work_1 work_again+0'
	defines arm maybe_work.part.0 'p:probe/maybe_work_part_0 maybe_work.part.0+0'
}

test_duplicates_are_counted_from_stext() {
	defines x86_64 dup 'p:probe/dup _stext+400' 'p:probe/dup_1 _stext+944'
	expect_one_message 'only for the build of vmlinux with id'
	defines x86_64 dup@b.c 'p:probe/dup _stext+944'
	refuses x86_64 dup@c.c 'not in c.c'
}

test_name_in_vmlinux_and_in_a_module() {
	run probe x86_64 --images $images/x86_64 -D shared_name
	expect_out <<-'EOF'
		p:probe/shared_name _stext+1024
		p:probe/shared_name_1 demo_fs:shared_name+0
	EOF
	printf 'ffffffff81000000 T _stext\nffffffffc0000000 t wide\t[other]\n' >"$T/kallsyms"
	run probe x86_64 --kallsyms "$T/kallsyms" -D wide
	out_matches '^p:probe/wide _stext\+[0-9]+$'
}

test_static_function_around_a_copy_may_recur_in_an_unseen_module() {
	run probe arm64 -D count_shown
	out_matches '^p:probe/count_shown _stext\+[0-9]+$'
	defines arm64 show 'p:probe/show show+0'
	printf 'ffff800008010000 T _stext\nffff800008020000 T _etext\nffff800001000000 t other\t[other]\n' >"$T/kallsyms"
	run probe arm64 --kallsyms "$T/kallsyms" -D count_shown
	echo 'p:probe/count_shown show+12' | expect_out
}

test_duplicates_in_a_module_need_a_unique_symbol_below() {
	run probe x86_64 -m $images/x86_64/demo-fs.ko -D init_once -D rare -D cleanup_module
	expect_out <<-'EOF'
		p:probe/init_once demo_fs:shared_name+32
		p:probe/rare demo_fs:shared_name+64
		p:probe/rare_1 demo_fs:shared_name+96
		p:probe/cleanup_module demo_fs:cleanup_module+0
	EOF
	err_has 'no unique one below'
}

test_inlined_copies_that_cannot_be_probed_have_reasons() {
	defines x86_64 'helper amount' 'p:probe/helper use_item+59 amount=%r12:s32'
	err_has 'helper inlined at enter_kernel+4: it is in noinstr code' \
		'helper inlined at start_kernel+9: it is in init code'
	run postperf probe -m $images/arm/demo-fs.ko -D helper
	echo 'p:probe/helper demo_fs:demo_mount+12' | expect_out
	expect_one_message 'demo_fs:init_module+0: it is in init code'
}

test_entry_is_taken_and_passed_by_every_call() {
	defines ppc64le 'use_item count' 'p:probe/use_item use_item+8 count=%gpr4:s64'
	defines ppc64le dup@a.c 'p:probe/dup _stext+472'
	defines x86_64 use_item 'p:probe/use_item use_item+0'
	defines x86_64 use_item+4 'p:probe/use_item use_item+4'
	defines arm64 'use_item count' 'p:probe/use_item use_item+0 count=%x1:s64'
	refuses arm64 use_item+8 'the ftrace site' 'use_item+12 runs as often'
}

test_offset_is_kept_or_refused() {
	for arch in x86_64 arm64 s390x ppc64le; do
		defines $arch long_function+0x300 'p:probe/long_function long_function+768'
		refuses $arch use_item+1 'no instruction boundary'
	done
	refuses x86_64 wide+0x300 'past its end'
	run probe ppc64le -D use_item+4
	expect_one_message 'direct calls enter after it'
}

test_overwritten_parameter_says_where_it_can_be_had() {
	refuses x86_64 'overwritten:4 first' 'no longer in the register' 'can be had at overwritten+0'
}

test_bitfield_in_an_anonymous_structure() {
	defines x86_64 'use_item item->state' 'p:probe/use_item use_item+0 state=+16(%di):b5@3/32'
	defines i386 'use_item item->state' 'p:probe/use_item use_item+0 state=+16(%ax):b5@3/32'
	defines s390x 'use_item item->state' 'p:probe/use_item use_item+0 state=+16(%r2):b5@24/32'
}

test_wide_value_is_never_halved() {
	refuses arm 'wide value' 'split over two registers' 'lo=%r0 hi=%r1'
	refuses i386 'wide%return $retval' 'split over two registers'
	refuses arm 'wide %r0:u64' 'half of a value'
	defines arm 'use_item item->total' 'p:probe/use_item use_item+0 total=+32(%r0):x64'
	defines arm 'wide value:u32' 'p:probe/wide wide+0 value=%r0:u32'
}

test_assembly_function_is_found_by_its_symbol() {
	defines x86_64 'copy_page $arg2' 'p:probe/copy_page copy_page+0 arg1=$arg2'
	defines arm 'copy_page to=$arg2' 'p:probe/copy_page copy_page+0 to=%r1'
	refuses x86_64 'copy_page to' 'no DWARF describes the function'
}

test_module_function_is_found_among_the_images() {
	for how in '-D demo_mount' '-D demo-fs:demo_mount' '-m demo_fs -D demo_mount'; do
		# shellcheck disable=SC2086 # several words
		run probe x86_64 --images $images/x86_64 $how mount_count counter
		echo 'p:probe/demo_mount demo_fs:demo_mount+0 mount_count=@mount_count:s32 counter=@counter:s32' | expect_out
	done
	refuses x86_64 demo_mount 'give that with -m'
}

test_module_that_is_given_twice_is_probed_once() {
	cp $images/x86_64/demo-fs.ko "$T"
	run postperf probe -m $images/x86_64/demo-fs.ko -m "$T/demo-fs.ko" -D demo_mount
	echo 'p:probe/demo_mount demo_fs:demo_mount+0' | expect_out
	printf 'elf machine=x86_64 type=rel\nsection size=4\nsymbol name=f size=4\nbuild_id id=1234\n' |
		mkelf "$T/demo_fs.ko"
	run_status 1 postperf probe -m "$T/demo-fs.ko" -m "$T/demo_fs.ko" -D demo_mount
	expect_one_message 'demo_fs: two builds were given'
}

test_symbol_of_an_unseen_kernel_must_be_one_word() {
	run postperf probe -m $images/x86_64/demo-fs.ko -D 'demo_mount @jiffies+8'
	echo 'p:probe/demo_mount demo_fs:demo_mount+0 arg1=@jiffies+8' | expect_out
	run_status 1 postperf probe -m $images/x86_64/demo-fs.ko -D 'demo_mount @a;b'
	expect_one_message '@ takes an address, or a symbol'
}

test_no_inlines_also_leaves_out_their_lines() {
	for action in -D -L; do
		run_status 1 probe x86_64 --no-inlines $action helper:2
		expect_one_message 'leave out --no-inlines'
	done
}

test_inlined_return_and_empty_line_give_the_nearest_lines() {
	refuses x86_64 helper%return 'inlined everywhere' 'helper:2 and helper:4'
	refuses x86_64 use_item:3 'no code' 'use_item:2 and use_item:5'
	refuses x86_64 a.c:57 'no code' 'a.c:55 and a.c:58'
}

test_lines_and_patterns() {
	defines x86_64 'use_item:5 sum' 'p:probe/use_item_L5 use_item+36 sum=%ax:s64'
	defines x86_64 'mine:line=a.c:58' 'p:mine/line use_item+36'
	defines x86_64 demo.h:32 'p:probe/helper_L32 use_item+59'
	run probe x86_64 -s $images/src -D 'use_item;sum+=*'
	echo 'p:probe/use_item use_item+36' | expect_out
	run_status 2 probe x86_64 -D 'use_item;sum+=*'
	expect_one_message 'needs the source'
}

test_origin_in_another_unit() {
	for image in gcc5 gcc-lto gcc5-dwz; do
		run postperf probe -k testdata/dwarf/$image --images testdata/dwarf/shared.dwz -D middle:3
		printf 'p:probe/middle_L3 _start+26\np:probe/middle_L3_1 second+14\n' | expect_out
	done
}

# usage: make_kernel DIES SYMBOL_KEYS
# The one function of its DWARF is f at 0x1020, whose children DIES start at offset 0x24.
make_kernel() {
	unit=011101.1101.120b.0000 # 1: low_pc, high_pc
	function=022e01.1101.120b.0308.0000 # 2: the same, and a name
	linked_block=030b01.0113.0000 # 3: sibling
	block=040b01.0000 # 4: no attribute
	variable=053400.0308.4913.1c0b.0000 # 5: name, type, const_value
	type=062400.0b0b.3e0b.0000 # 6: byte_size, encoding. The int at 0x15 is one.
	abbreviations=$(echo "$unit$function$linked_block$block$variable${type}00" | tr -d .)
	dies=$(echo "01.2010000000000000.10 060405 02.2010000000000000.10.6600 $1 0000" | tr -d '. ')
	mkelf "$T/vmlinux" <<-EOF
		elf machine=x86_64
		section addr=0x1000 size=0x30 fill=0x90
		symbol $2
		section name=.debug_abbrev flags=0 data=$abbreviations
		section name=.debug_info flags=0 words=7+$((${#dies} / 2)) data=04000000000008$dies
	EOF
}

test_sibling_links_that_lead_to_children_take_no_time() {
	blocks=$(for i in $(seq 43); do printf '03%02x000000' $((0x24 + 5 * i)); done)
	make_kernel "$blocks 05.7800.15000000.07" 'name=f value=0x1020 size=0x10'
	run timeout 60 postperf probe -k "$T/vmlinux" --json -D 'f x'
	expect_equal "$(jq -r '.probes[].definition' "$T/out")" 'p:probe/f f+0 x=\7:s32'
}

test_block_that_left_no_code_hides_no_variable() {
	make_kernel '05.7800.15000000.01 04 05.7800.15000000.02 05.7900.15000000.03 00' \
		'name=f value=0x1020 size=0x10'
	run postperf probe -k "$T/vmlinux" -D 'f x y'
	printf '%s\n' 'p:probe/f f+0 x=\1:s32 y=\3:s32' | expect_out
}

test_return_probe_needs_a_symbol_at_the_entry() {
	make_kernel '' 'name=label value=0x1000'
	run_status 1 postperf probe -k "$T/vmlinux" -D 'f%return $retval'
	expect_one_message 'no probe at label+32' 'not the entry of a function'
}

test_functions_that_the_kernel_refuses() {
	for arch in x86_64 arm64; do
		refuses $arch blacklisted 'on the kprobe blacklist'
		refuses $arch untraced 'notrace'
		refuses $arch static_branch 'jump-label site'
	done
	defines s390x untraced 'p:probe/untraced untraced+0'
}

test_unsteppable_instruction_moves_the_site() {
	defines arm64 mask_interrupts 'p:probe/mask_interrupts critical+24'
	defines s390x mask_interrupts 'p:probe/mask_interrupts critical+10'
	run probe arm -v -D mask_interrupts
	echo 'p:probe/mask_interrupts critical+16' | expect_out
	err_has 'critical+12 is a barrier'
}

test_members_items_and_casts() {
	defines s390x 'use_item item->owner->name item->label:ustring item->grid[1][2] item->total:u16 item[0].weight:u64' \
		'p:probe/use_item use_item+0 name=+4(+24(%r2)):string label=+0(+32(%r2)):ustring grid=+14(%r2):s16 total=+46(%r2):u16 weight=+0(%r2):u32'
	defines x86_64 'use_item item->grid[1] item->weight@user item->weight' \
		'p:probe/use_item use_item+0 grid=+10(%di):s16[3] weight=+u0(%di):s32 weight_1=+0(%di):s32'
}

test_parameters_on_the_stack() {
	defines x86_64 'many last' 'p:probe/many many+0 last=+24(%sp):s32'
	defines i386 'many last' 'p:probe/many many+0 last=+24($stack):s32'
	defines s390x 'many last' 'p:probe/many many+0 last=+188(%r15):s32'
	defines ppc64le 'many last' 'p:probe/many many+8 last=+96(%gpr1):s32'
	defines arm64 'spilled second' 'p:probe/spilled spilled+0 second=%x1:s64'
}

test_stack_slot_is_not_read_before_the_prologue_fills_it() {
	defines x86_64 'in_frame second local.id' 'p:probe/in_frame in_frame+0 second=%si:s64'
	expect_one_message 'local.id is not set yet'
	defines x86_64 'in_frame:5 second local.id' \
		'p:probe/in_frame_L5 in_frame+49 second=+8(%sp):s64 id=+16(%sp):s32'
	defines s390x 'in_frame:5 second' 'p:probe/in_frame_L5 in_frame+38 second=+160(%r15):s64'
}

test_globals_are_named_as_kallsyms_allows() {
	defines x86_64 'consume first_owner.name' 'p:probe/consume consume+0 name=@first_owner+4:string'
	defines s390x 'consume first_owner.id' 'p:probe/consume consume+0 id=@_stext+3328:s32'
	refuses x86_64 'consume per_cpu_count' 'per-CPU'
}

test_syntax_follows_the_readme_of_the_image() {
	defines x86_64 'use_item%return count $retval' \
		'r:probe/use_item__return use_item+0 count=$arg2:s64 retval=$retval:s64'
	refuses arm64 'use_item%return count' 'gone when the function returns'
	refuses x86_64 'observe pointer:symstr' 'README does not list'
}

test_argument_that_is_too_long() {
	next='->a_rather_long_chain[999]'
	refuses x86_64 "use_item item$next$next$next$next$next$next$next$next$next" 'the kernel reads 63'
}

test_mistakes_get_the_nearest_names() {
	refuses x86_64 slab_aloc 'did you mean slab_alloc?'
	refuses x86_64 helpr 'did you mean helper?'
	refuses x86_64 'use_item cuont' 'did you mean count'
	refuses x86_64 'use_item item->wieght' 'did you mean weight?'
	refuses x86_64 'use_item item.weight' 'use ->'
	refuses x86_64 'use_item item->grid[2]' 'outside an array of 2'
	refuses x86_64 'use_item %rdi' 'no register %rdi'
	refuses x86_64 'consume%return $retval' 'returns void'
}

test_wrong_usage() {
	for spec in '' a.c f:x: m.ko:f f+1:2 f%ret a.b=f 'use_item count:u7' 'use_item common_pid=count'; do
		run_status 2 probe x86_64 -D "$spec"
	done
	run_status 2 probe x86_64 -D wide -F
	run_status 2 postperf probe -D wide
	expect_one_message 'give its vmlinux with -k'
	run_status 1 probe x86_64 -m $images/arm/demo-fs.ko -D wide
	expect_one_message 'is for arm'
}

test_keep_going_gives_the_rest() {
	run_status 1 probe x86_64 -D wide -D absent
	expect_empty "$T/out"
	run probe x86_64 --keep-going -D wide -D absent -D wide
	printf 'p:probe/wide wide+0\np:probe/wide_1 wide+0\n' | expect_out
}

test_lines_and_variables_are_listed() {
	run probe x86_64 -s $images/src -L use_item:1-5
	expect_out <<-'EOF'
		<use_item@a.c:1>
		      1  {
		      2          long sum = slab_alloc(9, item, count);

		                 /* No code on this line. */
		      5          sum += item_weight(item, (int)sum);
	EOF
	run probe x86_64 -V use_item:6
	out_has '@<use_item+59>' 'struct item*	item' 'long int	count	# it is no longer'
}

test_json_has_the_site_and_the_refusals() {
	run probe x86_64 --json -D helper
	expect_equal "$(jq -c '[.schema, .release, (.probes[] | .address, .file, .line, (.build_id | length)), [.refused[].symbol]]' "$T/out")" \
		'[1,"6.1.0-demo","0xffffffff8100028b","demo.h",32,40,["enter_kernel","start_kernel"]]'
}

test_boot_forms() {
	run probe x86_64 --format cmdline -D 'consume value' -D wide%return
	echo 'kprobe_event=p:probe/consume,consume+0,value=%di:s64;r:probe/wide__return,wide+0' | expect_out
	run probe x86_64 --format bootconfig -D 'wide%return $retval'
	printf 'ftrace.event.kprobes.wide__return {\n\tprobes = "wide+0%%return retval=$retval:x64"\n\tenable\n}\n' | expect_out
	run_status 1 probe arm -q --format cmdline -D '* $vars'
	expect_one_message 'the whole command line holds 1024'
}

# A directory stands in for tracefs, and functions for the target's uname and od.
run_script() {
	running=$1 loaded=$2
	shift 2
	TRACING=$T/tracing sh -c "uname() { echo $running; }; od() { echo $loaded; }; . $T/probes.sh" script "$@"
}

test_script_checks_the_target_then_adds_and_removes() {
	id=$(probe x86_64 --json -D wide | jq -r '.probes[0].build_id')
	probe x86_64 --format shell -D 'slab_alloc mode' | sed "s|/sys/kernel/notes|$T/probes.sh|" >"$T/probes.sh"
	mkdir -p "$T/tracing/events/probe/slab_alloc"
	: >"$T/tracing/kprobe_events"
	run_status 1 run_script 6.2.0 "$id"
	err_has 'for Linux 6.1.0-demo, and this is 6.2.0'
	run_status 1 run_script 6.1.0-demo 1234
	err_has "with id $id"
	expect_empty "$T/tracing/kprobe_events"
	run run_script 6.1.0-demo "$id"
	out_has 'perf record -a -g -e probe:slab_alloc -o' 'trace-cmd record -T -e probe:slab_alloc -o' "cat $T/tracing/trace >" 'postperf script -i'
	expect_equal "$(tail -n 1 "$T/tracing/kprobe_events")" 'p:probe/slab_alloc slab_alloc.constprop.0+0 mode=\9:s32'
	expect_equal "$(cat "$T/tracing/events/probe/slab_alloc/enable")" 1
	run run_script 6.1.0-demo "$id" remove
	expect_equal "$(tail -n 1 "$T/tracing/kprobe_events")" -:probe/slab_alloc
	expect_equal "$(cat "$T/tracing/events/probe/slab_alloc/enable")" 0
}
