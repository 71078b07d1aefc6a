# shellcheck shell=sh
# The HTML page. The tests in tests/browser drive it in Chromium, on the inputs that are made here.
. tests/support/views.sh

X86=testdata/machines/x86_64
READ=verify_block.ret1,demo_fs_read.ret2,vfs_read.ret2,sys_read.ret1,user,read_block.i2,main.ret1,_start.ret1

# usage: make_capture NAME [EVENT_LINE...] <SAMPLES
make_capture() {
	name=$1
	shift
	{
		echo "include $X86/header.txt"
		echo 'header cpudesc="Demo CPU at 3 GHz"'
		printf '%s\n' "${@:-event name=cpu-clock type=1 config=0 period=1000000}"
		echo "include $X86/maps.txt"
		echo 'comm time=0 pid=200 name=writer'
		echo 'mmap2 time=0 pid=200 start=reader.base len=0x1000 path=/usr/bin/reader'
		echo 'comm time=0 pid=100 tid=101 name=reader'
		cat
	} | mkcapture "$T/$name.data"
}

# Two seconds of two events, with periods, tasks, CPUs and stacks that follow no common rhythm.
make_busy_capture() {
	awk -v read=$READ 'BEGIN {
		split("hash_round.i3,hash_update.ret1 hash_update.i5 hash_update.i2 spin_lock.i2,hash_update.ret1 copy_bytes.i3", tops)
		split("100 100 100 101 200 200", ids)
		for (i = 0; i <= 400; i++) {
			seed = (seed * 75 + 74) % 65537
			task = 1 + 2 * (seed % 3)
			printf "sample time=%.0f cpu=%d event=%d period=%d ", 1e9 + i * 5e6, int(seed / 3) % 2, i % 7 == 3, 500 + seed % 997
			if (i % 11 == 5)
				print "pid=0 chain=kernel,cpu_idle.i2,rest_init.ret1,start_kernel.ret1"
			else
				print "pid=" ids[task], "tid=" ids[task + 1], "chain=kernel," tops[1 + int(seed / 6) % 5] "," read
		}
	}' | make_capture busy 'event name=cpu-clock type=1 config=0 freq=200' 'event name=page-faults type=1 config=2 freq=200'
}

# reader sleeps twenty times, ever longer. A kernel thread sleeps with nothing to do.
make_waits_capture() {
	mktrace "$T/formats" version=6 endian=little <testdata/intervals/formats.txt
	fields=sample=identifier,ip,tid,time,cpu,period,callchain,raw
	awk -v read=$READ '
		function switch_(ms, cpu, from, state, to, top) {
			printf "sample time=%d000000 cpu=%d pid=%d raw_words=1,0,0,%d,120,%d,0,0,%d,120 chain=kernel,%s\n",
				ms, cpu, from, from, state, to, top (from < 100 ? ",rest_init.ret1" : "," read)
		}
		function wake(ms, task) {
			printf "sample event=1 time=%d000000 cpu=1 pid=200 raw_words=0,0,0,%d chain=user,count_lines.i1\n", ms, task
		}
		BEGIN {
			print "comm time=0 pid=9 name=kworker/1:0"
			switch_(1000, 1, 9, 128, 200, "flush.i2")
			for (i = 1; i <= 20; i++) {
				at = 1000 + 37 * i
				switch_(at, 0, 100, 1 + i % 2, 0, i % 3 ? "copy_bytes.i3" : "spin_lock.i2")
				wake(at + 8 + i, 100)
				switch_(at + 10 + i + i % 4, 0, 0, 0, 100, "cpu_idle.i2")
			}
			switch_(1800, 1, 200, 0, 9, "flush.i2")
			switch_(1810, 1, 9, 0, 200, "flush.i2")
			switch_(1815, 1, 200, 0, 9, "flush.i2")
		}' | make_capture waits "feature bit=1 data=@$T/formats" \
		"event name=sched:sched_switch type=2 config=1 period=1 $fields" \
		"event name=sched:sched_waking type=2 config=2 period=1 $fields"
}

make_small_captures() {
	make_capture empty </dev/null
	echo 'sample pid=100 chain=kernel,sys_read.i1' | make_capture inline
	awk 'BEGIN { printf "sample pid=100 period=0 chain=kernel"; while (i++ < 4000) printf ",vfs_read.ret1"; print "" }' |
		make_capture deep
	make_capture recursion <<-EOF
		sample pid=100 period=3 chain=kernel,vfs_read.i2,vfs_read.ret1,vfs_read.ret1,sys_read.ret1
		sample pid=100 period=1 chain=kernel,cpu_idle.i2
	EOF
	make_capture needle <<-EOF
		sample pid=100 repeat=5000 chain=kernel,copy_bytes.i3,$READ
		sample pid=100 chain=kernel,flush.i2,timer_interrupt.ret1,copy_bytes.i3,$READ
	EOF
}

# Writes $T/refused.html from files in a directory whose name must stay at home.
make_refused_page() {
	mkdir "$T/secret"
	(cd testdata/machines && cp s390x/root/boot/vmlinux* s390x/root/lib/modules/*/kernel/demo_fs.ko s390x/perf.data \
		arm/root/lib/modules/*/kernel/demo_hash.ko "$T/secret")
	run postperf html "$T/secret/perf.data" --images "$T/secret" -o "$T/refused.html"
}

make_hostile_page() {
	hostile_capture
	run postperf html "$T/hostile.data" --symfs "$T/hostile" -o "$T/hostile.html" --title '</title><script>alert(1)'
}

make_diff_page() {
	sed 's/repeat=18/repeat=118/' testdata/machines/src/samples.txt | make_capture slower
	run_status 3 postperf diff $X86/perf.data "$T/slower.data" --symfs $X86/root --fail-above 5 --format html -o "$T/diff.html"
}

# A sanitizer build writes the same pages, so the browser would only repeat the release build's run.
test_in_a_browser() {
	release_only
	need_program chromium
	need_program node
	make_busy_capture
	make_waits_capture
	make_small_captures
	make_refused_page
	make_hostile_page
	make_diff_page
	echo '9 a_name_that_is_far_wider_than_any_telephone_and_has_no_place_where_it_could_break' |
		program_capture long /opt/a_directory_with_a_long_name/and_a_program_with_a_longer_one_that_goes_on_and_on
	run postperf html "$T/long.data" --symfs "$T/long" -o "$T/long-names.html"
	node tests/support/browser.js tests/browser/*_test.js
}

test_every_machine_has_its_totals_and_code() {
	need_program jq
	for arch in $MACHINES; do
		on_machine "$arch" html -o "$T/page.html"
		unpack_page "$T/page.html"
		expect_equal '[100,true]' "$(jq -c '.captures[0] | [(.events[0].cells.counts | add),
			(.labels[] | select(.name == "hash_round").listing == 0)]' "$T/out")"
	done
}

test_the_page_names_no_directory_of_the_host() {
	make_refused_page
	truncate -s -900 "$T/secret/perf.data"
	run postperf html "$T/secret/perf.data" --images "$T/secret/" -o "$T/cut.html"
	run_status 1 postperf diff "$T/secret/perf.data" $X86/perf.data --images "$T/secret" --fail-above 1 --format html -o "$T/diff.html"
	for page in refused cut diff; do
		unpack_page "$T/$page.html"
		expect_has "$T/out" '"findings"'
		expect_lacks "$T/out" secret
	done
}

test_hostile_names_are_spelt_out() {
	make_hostile_page
	unpack_page "$T/hostile.html"
	expect_has "$T/out" 'line\\x0abreak\\x1b[31m'
	expect_lacks "$T/out" "$(printf '\033')" "$(printf '\377')"
}

test_what_the_filters_leave_out_is_not_in_the_page() {
	on_machine x86_64 html --comms swapper -o "$T/page.html"
	unpack_page "$T/page.html"
	expect_has "$T/out" cpu_idle
	expect_lacks "$T/out" reader count_lines hash_round
}

test_the_page_is_the_same_anywhere() {
	make_busy_capture
	make_waits_capture
	make_diff_page
	cp -r $X86/root "$T/copy"
	for name in busy waits; do
		run postperf html "$T/$name.data" --symfs $X86/root -j 1 -o "$T/page.html"
		run postperf html "$T/$name.data" --symfs "$T/copy" -j 4
		cmp "$T/page.html" "$T/out"
	done
}

# Samples that are alike and near in time are one number, however many they are.
test_the_page_grows_far_slower_than_the_capture() {
	echo "sample pid=100 repeat=250000 chain=kernel,copy_bytes.i3" | make_capture many
	run postperf html "$T/many.data" --symfs $X86/root -o "$T/page.html"
	unpack_page "$T/page.html"
	need_program jq
	expect_equal '[250000,true]' "$(jq -c '.captures[0].events[0].cells.counts | [add, length <= 20001]' "$T/out")"
}
