# shellcheck shell=sh
# Captures that fill, empty and outdate every cache, checked against the model that made them.

KERNEL_ID=0123456789012345678901234567890123456789

# usage: make_inputs SAMPLES STACKS DEPTH
# Each stack comes twelve times running, then again much later. It runs in one of 500 functions, or
# in generated code whose name changes every 1,000 samples. $T/stacks has each sample's names.
make_inputs() {
	awk -v id=$KERNEL_ID 'BEGIN {
		print "elf machine=x86_64\nlet text=0xffffffff81000000\nbuild_id id=" id
		print "section addr=text size=32000 fill=0x90\nsymbol name=_text type=notype value=text"
		print "symbol name=_etext type=notype value=text+32000"
		for (i = 0; i < 500; i++)
			print "symbol name=f" i " size=64 value=text+" i * 64
	}' | mkelf "$T/vmlinux"
	awk -v id=$KERNEL_ID -v samples="$1" -v stacks="$2" -v depth="$3" -v model="$T/stacks" 'BEGIN {
		print "let text=0xffffffff81000000 made=0xffffffffc0000000"
		print "header arch=x86_64\nbuild_id id=" id "\nevent sample=ip,tid,time,callchain period=1"
		print "mmap time=0 pid=-1 start=text len=32000 pgoff=text path=[kernel.kallsyms]_text"
		for (i = 0; i < samples; i++) {
			if (i % 1000 == 0)
				print "ksymbol addr=made len=64 name=made" i
			stack = 1 + int(i / 12) % stacks
			if (!(stack in chain)) {
				seed = stack
				for (level = 0; level < depth; level++) {
					seed = seed * 48271 % 2147483647
					chain[stack] = chain[stack] ",text+" (seed % 500 * 64 + 1 + seed % 61)
					names[stack] = names[stack] "f" seed % 500 " "
				}
			}
			is_made = stack % 3 == 0
			print "sample chain=kernel" (is_made ? ",made+9" : "") chain[stack]
			print (is_made ? "made" (i - i % 1000) " " : "") names[stack] >model
		}
	}' | mkcapture "$T/perf.data"
}

analyse() {
	run postperf "$@" -i "$T/perf.data" -k "$T/vmlinux" --strict
}

test_script_names_every_frame_while_stacks_come_and_go() {
	make_inputs 24000 1500 100
	analyse script -j1 -F ip,sym,symoff,dso
	awk 'NF { printf "%s ", substr($2, 1, index($2, "+") - 1); open = 1; next } open { print ""; open = 0 }' \
		"$T/out" | cmp "$T/stacks" -
	mv "$T/out" "$T/one-thread"
	analyse script -j3 -F ip,sym,symoff,dso
	cmp "$T/one-thread" "$T/out"
}

test_flat_report_counts_every_sample() {
	make_inputs 120000 7000 1
	cut -d' ' -f1 "$T/stacks" | sort | uniq -c | awk '{ print $1, $2 }' >"$T/expected"
	for threads in 1 3; do
		analyse report -j$threads --no-children -g none -n -s sym
		awk '/^ / { print $2, $4 }' "$T/out" | sort -k2 >"$T/counts"
		expect_same "$T/expected" "$T/counts"
	done
}

test_summed_stacks_are_those_recorded() {
	make_inputs 36000 1000 60
	awk '{ path = $1; for (i = 2; i <= NF; i++) path = $i ";" path; count[path]++ }
		END { for (path in count) print path, count[path] }' "$T/stacks" | sort >"$T/expected"
	analyse export -j3 --format folded
	cut -d';' -f2- "$T/out" | sort >"$T/folded"
	expect_same "$T/expected" "$T/folded"
}

# Each change comes in the middle of a long run of samples that are otherwise alike.
test_flat_report_notices_every_change_in_a_run() {
	mkcapture "$T/perf.data" <<-EOF
		event sample=id,ip,tid,time,cpu,period,callchain name=first
		event sample=id,ip,tid,time,cpu,period,callchain name=second
		comm pid=7 name=before
		comm pid=8 name=other
		default ip=0x10 mode=user pid=7 period=1
		sample repeat=500
		sample repeat=300 pid=8
		sample repeat=200 event=1
		sample repeat=400 period=5 cpu=1
		sample repeat=150 time=9000000000
		comm pid=7 name=after time=9000000000
		sample repeat=250 time=9000000000
		sample repeat=350 time=9000000001
	EOF
	run postperf report -i "$T/perf.data" -q --no-children -g none -s comm -n --show-total-period
	expect_equal "$(awk 'NF { print $2, $3, $4 }' "$T/out" | xargs)" \
		'1050 2650 before 600 600 after 300 300 other 200 200 before'
	run postperf report -i "$T/perf.data" -q --no-children -g none -s comm -n --cpu 1
	expect_equal "$(awk 'NF { print $2, $3 }' "$T/out")" '400 before'
}

# usage: expect_objects_of_stacks <EXPECTED
expect_objects_of_stacks() {
	run postperf export --format folded -i "$T/perf.data"
	sed 's/^[^;]*;//' "$T/out" | sort >"$T/stacks"
	expect_same - "$T/stacks"
}

# Every sample has the same command and the same bytes in its chain.
test_equal_chains_are_told_apart_by_their_maps() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		default start=0x1000 len=0x1000 name=same chain=kernel,0xffffffff81000010,user,0x1010
		comm pid=7
		comm pid=8
		mmap2 pid=7 path=/first
		mmap2 pid=8 path=/second
		sample repeat=500 pid=7
		sample repeat=300 pid=8
		mmap2 pid=8 path=/third
		sample repeat=200 pid=8
		comm pid=7 exec
		comm pid=8 exec
		sample repeat=150 pid=7
		sample repeat=120 pid=8
	EOF
	expect_objects_of_stacks <<-EOF
		[first];[unknown] 650
		[second];[unknown] 300
		[third];[unknown] 320
	EOF
}

test_equal_cookies_of_two_threads_are_told_apart() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		default pid=7 len=0x1000 name=same
		comm
		fork tid=8 ppid=7 ptid=7
		mmap2 start=0x1000 path=/first
		mmap2 start=0x2000 path=/second
		sample repeat=500 chain=kernel,0xffffffff81000010,deferred,5
		sample repeat=300 chain=kernel,0xffffffff81000010,deferred,5 tid=8
		callchain_deferred cookie=5 chain=user,0x1010
		callchain_deferred cookie=5 chain=user,0x2010 tid=8
	EOF
	expect_objects_of_stacks <<-EOF
		[first];[unknown] 500
		[second];[unknown] 300
	EOF
}

# Two threads scout a file this large, each from a guess at where a record starts.
test_stack_dumps_are_counted_and_ordered_by_two_threads() {
	head -c 8192 /dev/zero >"$T/dump"
	awk -v dump="$T/dump" 'BEGIN {
		print "event period=1 sample=ip,tid,time,regs_user,stack_user regs_user=1 stack_size=8192"
		for (i = 1; i <= 2400; i++) {
			print "sample ip=1 mode=user regs=0 stack=@" dump " time=" (i * 601 % 2400 + 1) "000"
			if (i % 100 == 0) print "mmap2 start=0x1000 len=0x1000 path=/lib repeat=" i / 4
		}
	}' | mkcapture "$T/perf.data"
	[ "$(wc -c <"$T/perf.data")" -gt $((16 << 20)) ] || fail 'the capture is too small to be shared out'
	run postperf script -j2 -F time -i "$T/perf.data"
	seq -f '0.%06g:' 2400 >"$T/expected"
	tr -d ' ' <"$T/out" | expect_same "$T/expected" -
}
