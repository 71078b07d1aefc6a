# shellcheck shell=sh
# The verdicts of diff --fail-above.
. tests/support/views.sh

# usage: side NAME [SAMPLES:STACK | RECIPE_LINE]...
# A stack is "outer>inner", and a name that starts with ? has no image. Writes $T/NAME.data and its
# program, which is the build $BUILD (NAME). $SPARE has symbols with no samples, and $EVENT the event.
side() {
	name=$1
	shift
	id=$(echo "${BUILD:-$name}" | sha1sum | cut -c1-40)
	mkdir -p "$T/images" "$(dirname "$T/$name")"
	printf '%s\n' "$@" >"$T/lines"
	{ sed -n 's/^[0-9]*://p' "$T/lines" && echo "${SPARE:-}"; } | tr '> ' '\n' | grep '^[a-z]' | sort -u >"$T/names"
	awk '{ print "let " $0 "=0x401000+" NR * 16 }' "$T/names" >"$T/addresses"
	{
		printf '%s\n' 'elf machine=x86_64 type=exec' "build_id id=$id" 'section addr=0x401000 offset=0x1000 size=0x1000 fill=0x90'
		awk '{ print "symbol name=" $0 " value=0x401000+" NR * 16 " size=16" }' "$T/names"
	} | mkelf "$T/images/$id"
	{
		printf '%s\n' "${FORMAT:-}" 'header arch=x86_64' "${EVENT:-event period=1000000}" 'comm name=app' 'let nowhere=0x501000' \
			"mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/app build_id=$id" 'mmap2 start=0x501000 len=0x1000 path=/lib/libx.so'
		cat "$T/addresses"
		awk -F '[:>]' '!/^[0-9]+:/ { print; next }
			{ printf "sample repeat=%d chain=user", $1; for (i = NF; i > 1; i--) printf ",%s+4", $i ~ /^\?/ ? "nowhere" : $i; print "" }' "$T/lines"
	} | mkcapture "$T/$name.data"
}

# usage: gate STATUS A B [OPTION...]
gate() {
	status=$1 a=$T/$2 b=$T/$3
	shift 3
	[ -d "$a" ] || a=$a.data b=$b.data
	run_status "$status" postperf diff "$a" "$b" --images "$T/images" --fail-above 2 "$@"
}

test_cost_decides_and_not_share() {
	side a 2000:parse 1500:draw 500:sort
	side twice 4000:parse 3000:draw 1000:sort
	side cheaper 2000:parse 500:sort
	gate 3 a twice
	expect_equal '4000 ms 8000 ms +100.00% ! 7.71% [total]' "$(awk '!/^#/ { $1 = $1; print; exit }' "$T/out")"
	expect_one_message 'the total grew by 100.00%, and 3 functions' 'parse, by 50.00%'
	gate 0 a twice --relative
	gate 0 a cheaper
	gate 3 a cheaper --relative
	gate 3 a twice --json
	expect_equal '["failed","ns",100,4000000000,50,50,true]' \
		"$(jq -c '[.verdict.outcome, .unit, .total.change, .total.a.cost, (.functions[0] | .change, .b.percent, .failed)]' "$T/out")"
}

test_total_fails_when_no_one_function_does() {
	# shellcheck disable=SC2046
	side a $(seq -f '100:f%g' 60) && side b $(seq -f '120:f%g' 60)
	gate 3 a b
	expect_one_message 'the total grew by 20.00%, which is more'
}

test_idle_task_is_no_cost() {
	side a 2000:parse 'sample repeat=1000 pid=0 chain=kernel,0xffffffff81000000'
	side b 2000:parse 'sample repeat=5000 pid=0 chain=kernel,0xffffffff81000000'
	gate 0 a b
	out_has 'B: 2000 samples of cpu-clock (without 5000 idle)'
	gate 3 a b --pid 0
}

test_filters_choose_the_cost_that_counts() {
	side a 2000:parse 2000:draw
	side b 2400:parse 8000:draw
	gate 3 a b -S parse
	err_has 'the total grew by 20.00%'
	gate 3 a b -S parse --percentage absolute
	err_has 'the total grew by 10.00%'
}

test_long_periods_among_short_ones_widen_the_margin() {
	side a 4000:parse
	side b 4000:parse 'sample repeat=2 period=400000000 chain=user,parse+4'
	gate 0 a b
	out_matches '\+20.00% ~.*parse'
}

test_inlining_and_outlining_pass_by_the_stacks() {
	side a '1000:main>caller' '2000:main>caller>callee' '3000:main>other'
	SPARE=callee side b '3000:main>caller' '3000:main>other'
	side dearer '4000:main>caller' '3000:main>other'
	side elsewhere '1000:main>caller' '5000:main>other'
	gate 0 a b
	out_matches '3000 ms +3000 ms .* caller  \[with callee, inlined in B\]'
	gate 0 b a
	out_has '[with callee, outlined in B]'
	gate 0 b a --children
	gate 3 a dearer
	err_has 'caller, by 16.67%'
	gate 3 a elsewhere
	err_has 'other, by 33.33%'
}

test_new_work_is_not_taken_for_a_move() {
	side a '2000:main>find' '2000:main>draw'
	side b '2000:main>find' '600:main>find>is_known' '1400:main>draw'
	gate 3 a b
	err_has 'the most: is_known'
	out_has 'path main > find > is_known: +15.00%'
}

test_renaming_passes_only_if_the_symbols_came_and_went() {
	side a 2000:old 2000:draw
	side b 2030:new 2000:draw
	SPARE=old side kept 2030:new 2000:draw
	gate 0 a b
	out_has 'new  (old -> new)  [renamed; inferred]'
	SPARE=new side a 2000:old 2000:draw
	gate 3 a kept
	side a '2000:main>one>old' '100:main>one' '100:main>two'
	side b '2000:main>two>new' '100:main>one' '100:main>two'
	gate 3 a b
	side split '1000:main>one>left' '1000:main>one>right' '100:main>one' '100:main>two'
	gate 0 a split
}

test_inlining_with_no_stacks_is_inferred_from_equal_costs() {
	side a 1000:caller 1200:one 800:two 3000:other
	side b 3000:caller 3000:other
	side unequal 1600:caller 3000:other
	gate 0 a b
	out_has '[with one, gone in B; inferred]'
	gate 3 a unequal
}

test_new_wrapper_passes_with_children() {
	side a '2000:main>parse' '2000:main>draw'
	side b '2000:main>wrapper>parse' '2000:main>draw'
	gate 0 a b --children
}

# usage: compiled NAME ATTRIBUTE FIRST SECOND [CC_OPTION...]
# A capture with no stacks, in which the two lines of the callee have FIRST and SECOND samples.
compiled() {
	need_program gcc
	need_program objdump
	[ "$(uname -m)" = x86_64 ] || skip 'the program is for x86_64'
	name=$1 how=$2 first=$3 second=$4
	shift 4
	printf '%b\n' "static $how void callee(void) {${EDIT:-}" 'asm("pause");' 'asm("mfence"); }' \
		'void caller(void) { asm("lfence"); callee(); }' 'void _start(void) { asm("sfence"); caller(); }' >"$T/w.c"
	mkdir -p "$T/images"
	(cd "$T" && gcc -nostdlib -static -no-pie -Wl,--build-id "$@" w.c -o "images/$name")
	{
		printf '%s\n' 'header arch=x86_64' 'event period=1000000 sample=ip,tid,time,period' 'comm name=app' \
			"mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/app build_id=$(readelf -n "$T/images/$name" | awk '/Build ID/ { print $3 }')"
		objdump -d --no-show-raw-insn "$T/images/$name" | awk -v pause="$first" -v mfence="$second" '
			{ count = $2 == "pause" ? pause : $2 == "mfence" ? mfence : $2 ~ /^[ls]fence/ ? 1000 : 0 }
			count { print "sample mode=user repeat=" count " ip=0x" substr($1, 1, length($1) - 1) }'
	} | mkcapture "$T/$name.data"
}

INLINED='inline __attribute__((always_inline))'

test_dwarf_or_the_calls_show_inlining() {
	compiled a '' 2000 500 -g
	compiled b "$INLINED" 2000 500 -g
	compiled dearer "$INLINED" 2000 1500 -g
	compiled bare "$INLINED" 2000 500
	gate 0 a b
	out_matches '2500 ms +2500 ms .* callee  \[inlined in B\]'
	gate 0 b a
	gate 3 a dearer
	out_has 'line w.c:3 in callee: +22.22% (500 ms to 1500 ms)'
	out_lacks w.c:2
	gate 3 b dearer
	err_has 'the most: caller'
	gate 3 b dearer --inline
	err_has 'the most: callee'
	gate 0 a bare
	out_has '[with callee, inlined in B]'
	gate 0 b bare --inline
	err_has 'has no DWARF in B'
}

test_lines_are_followed_across_an_edit() {
	compiled a '' 2000 500 -g
	EDIT='\n\n\n' compiled b '' 2000 1500 -g
	gate 3 a b
	out_has 'line w.c:6: +22.22% (500 ms to 1500 ms)'
	out_lacks w.c:5
	compiled bare '' 2000 500
	gate 3 bare b
	out_has 'A has no lines to compare'
	gate 3 a b -s srcline
	out_matches '! .* w.c:5$'
}

test_spread_between_runs_sets_the_margin() {
	for size in 3600 4000 4400; do
		BUILD=a side "old/$size" $size:parse
		BUILD=a side "new/$size" $((size + 500)):parse
		BUILD=a side "steady_old/$size" $((4000 + size / 100)):parse
		BUILD=a side "steady_new/$size" $((4500 + size / 100)):parse
	done
	echo 'three runs' >"$T/old/README"
	cp "$T/new/4400.data" "$T/old/4400.data.old"
	gate 0 old new
	out_has 'A: 12000 samples of cpu-clock in 3 runs' '4000 ms' 'runs a side that differ as these do'
	err_has 'README: was left out' '4400.data.old: was left out'
	gate 3 steady_old steady_new
	run_status 0 postperf diff --old "$T/old/3600.data" --old "$T/old/4400.data" --old "$T/old/4400.data" --new "$T/new" \
		--images "$T/images" --fail-above 2
	out_has 'A: 8000 samples of cpu-clock in 2 runs'
	expect_one_message 'counts once'
	: >"$T/new/empty.data"
	gate 1 old new
	err_has empty.data
}

test_work_divides_each_side() {
	EVENT='event period=1000000
		event name=page-faults type=1 config=2 period=1'
	side a 2000:parse 'sample event=1 repeat=100 chain=user,parse'
	side b 4000:parse 'sample event=1 repeat=200 chain=user,parse'
	gate 3 a b
	gate 0 a b --per 100,200
	out_matches '20.00 ms +20.00 ms'
	gate 0 a b --per-a 100 --per-b 200
	gate 3 a b --per 100
	gate 0 a b --per-event page-faults --strict
	out_has 'B: 4000 samples of cpu-clock for 200 units of work'
	expect_empty "$T/err"
	gate 2 a b --per-event requests
	err_has "--per-event" "no event 'requests'"
}

test_unnamed_cost_stops_the_gate_unless_a_failure_is_plain() {
	side a 4000:parse '400:?'
	side b 4000:parse '400:?'
	side worse 5000:parse '400:?'
	side little 4000:parse '40:?'
	gate 1 a b --format junit -o "$T/report.xml"
	err_has 'cannot judge' '9.09%' libx.so
	expect_equal '1 1' "$(xmllint --xpath 'concat(//testsuite/@tests, " ", count(//testcase/error))' "$T/report.xml")"
	gate 0 a b --dsos app
	gate 0 a b -s dso
	gate 3 a worse
	gate 0 little little
	side lacking 4000:parse
	rm "$T/images/$(echo lacking | sha1sum | cut -c1-40)"
	gate 1 lacking little
}

test_lost_samples_stop_the_gate() {
	side a 4000:parse
	side lossy 3000:parse 'lost lost=1000'
	gate 1 a lossy
	err_has 'was lost, as much as 25.00%' 'larger -m'
	gate 1 lossy a
	side skipping 2500:parse 'sample repeat=500 period=3000000 chain=user,parse+4' 'lost_samples lost=1000'
	gate 0 a skipping
	side skipping 3000:parse 'lost_samples lost=1000'
	gate 1 a skipping
	set --
	for tick in $(seq 20); do
		set -- "$@" "record type=5 words=${tick}00000000,1,1" "record type=6 words=${tick}09000000,1,1"
	done
	side throttled 3820:parse "$@"
	gate 1 a throttled
	err_has 'as much as 4.50%' throttled
	head -c 150000 "$T/a.data" >"$T/cut.data"
	gate 1 a cut --arch-b x86_64
	err_has 'cannot judge' 'copy it again'
	FORMAT='format killed' side killed 3000:parse
	gate 1 a killed --arch-b x86_64
	err_has 'cannot judge' 'the recorder was killed'
}

test_events_must_measure_the_same_thing() {
	side a 2000:parse 2000:draw
	EVENT='event name=cycles type=0 config=0 period=7' side cycles 4000:parse 4000:draw
	EVENT='event name=task-clock type=1 config=1 period=500000' side task 4000:parse 4000:draw
	EVENT='event name=page-faults type=1 config=2 period=1' side faults 2000:parse 2000:draw
	EVENT='event name=cpu-clock:u period=1000000 flags=exclude_kernel' side user 2000:parse 2000:draw
	gate 0 a cycles
	expect_one_message 'units differ' --relative
	gate 0 a task
	out_matches '4000 ms +4000 ms'
	gate 1 a faults
	err_has 'measure different things'
	gate 1 a user
	err_has 'do not both count the kernel'
	run_status 1 postperf diff --old "$T/a.data" --old "$T/faults.data" --new "$T/a.data"
	err_has 'record all the runs alike'
}

test_scatter_in_unchanged_code_widens_its_margin() {
	# shellcheck disable=SC2046
	set -- $(seq -f '370:f%g' 10) $(seq -f '430:g%g' 10) 630:hot
	# shellcheck disable=SC2046
	BUILD=a side a $(seq -f '430:f%g' 10) $(seq -f '370:g%g' 10) 430:hot
	BUILD=a side b "$@"
	side rebuilt "$@"
	gate 0 a b
	gate 3 a rebuilt
}

test_markdown_and_junit_say_where() {
	side a '1000:main>load>parse' '1000:main>save>parse' '2000:main>draw'
	side b '1000:main>load>parse' '2000:main>save>parse' '2000:main>draw'
	gate 3 a b --format markdown
	# shellcheck disable=SC2016
	out_has '### postperf diff: Failed' '| `parse` | `app` | 2000 ms | 3000 ms | +25.00% |' '**failed**' \
		'- `path main > save > parse: +25.00% (1000 ms to 2000 ms)`'
	out_lacks load
	gate 3 a b --format junit
	expect_equal '3 3 2 2' "$(xmllint --xpath 'concat(//@tests, " ", count(//testcase), " ", //@failures, " ", count(//failure))' "$T/out")"
	xmllint --xpath 'string(//testcase[@name="parse"]/failure)' "$T/out" | grep -q 'main > save > parse'
}

test_hostile_names_stay_text() {
	hostile_capture
	printf '%s\n' '500 a|b\x60<b>\x0a#' | program_capture b /bin/app
	set -- postperf diff "$T/hostile.data" "$T/b.data" --symfs-a "$T/hostile" --symfs-b "$T/b" --fail-above 1
	run_status 3 "$@" --format junit
	xmllint --noout "$T/out"
	run_status 3 "$@" --format markdown
	# shellcheck disable=SC2016
	out_has '| `a\|b\x60<b>\x0a#` |'
}
