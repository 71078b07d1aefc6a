# shellcheck shell=sh

text() {
	printf '%s\0' "$@" | od -An -v -tx1 | tr -d ' \n'
}

# usage: number WIDTH VALUE...
number() {
	width=$1
	shift
	for value; do
		printf "%0$((width * 2))x" "$value" | fold -w2 | tac | tr -d '\n'
	done
}

sized() {
	printf %s "$(number "$1" $((${#2} / 2)))$2"
}

# usage: packed_file PATH TYPE CODE_ADDR SYMBOL_ADDR NAME [CODE_OFFSET]
packed_file() {
	sized 4 "$(text "$1")$(number 4 "$2")$(number 8 "$3")$(number 4 1)$(number 8 "$4")$(number 4 0x20)$(text "$5")${6:+$(number 8 "$6")}"
}

# usage: expect_names NAME... <RECIPE
expect_names() {
	{
		echo 'header arch=aarch64'
		echo 'event sample=ip,tid,time'
		echo 'mmap pid=-1 start=0 len=-1 path=[kernel.kallsyms]'
		echo 'mmap2 start=0x10000 len=0x4000 pgoff=0x1000 path=/lib.so'
		sed 's/^sample ip=0x[0-9a-f]*$/& mode=user/'
	} | mkcapture "$T/perf.data"
	run postperf script -i "$T/perf.data" -F ip,sym,symoff
	expect_equal "$* " "$(awk '{ printf "%s ", $2 }' "$T/out")"
}

test_packed_symbols_name_programs_the_kernel_and_modules() {
	expect_names f+0x4 '[unknown]' g+0x8 schedule+0x10 probe+0x2 <<-EOF
		feature bit=128 data=$(packed_file /lib.so 2 0x5200 0x5300 f 0x1200)$(packed_file /old.so 2 0x7000 0x7100 g)$(
			packed_file '[kernel.kallsyms]' 0 0 0xffffff8000001000 schedule)$(packed_file /a.ko 1 0x40 0x60 probe 0x1000)
		mmap2 start=0x20000 len=0x4000 path=/old.so
		mmap mode=kernel pid=-1 start=0xffffff7000000000 len=0x4000 path=/a.ko
		sample ip=0x10304
		sample ip=0x10320
		sample ip=0x20108
		sample ip=0xffffff8000001010 mode=kernel
		sample ip=0xffffff7000001022 mode=kernel
	EOF
}

test_protocol_buffer_symbols_name_programs() {
	# path, type, code address 0x80, a symbol at 0x90 of 16 bytes, an unknown field, code offset 0x1000
	expect_names f+0x4 <<-EOF
		feature bit=132 data=$(sized 4 0a072f6c69622e736f1002188001220808900110101a016678013203088020)
		sample ip=0x10014
	EOF
}

test_jit_symbols_have_their_run_time_addresses() {
	expect_names method+0x4 script+0x8 <<-EOF
		feature bit=128 data=$(packed_file cache:1-2 2 0 0x90100 method 0)$(packed_file perf-1.map 4 0 0xa0000 script)
		comm name=node exec
		mmap2 start=0x90000 len=0x40 pgoff=0x77 prot=0x4000 path=cache:1-2
		mmap2 start=0x90100 len=0x40 pgoff=0x77 prot=0x4000 path=cache:1-2
		sample ip=0x90104
		sample ip=0xa0008
	EOF
}

test_symbols_in_records_are_joined_when_split() {
	expect_names f+0x4 <<-EOF
		record type=32770 data=$(number 8 2 9 0x400)$(text /lib.so)
		record type=32772 data=$(number 4 32771 0)$(number 8 0x410)
		record type=32772 data=$(number 8 16 9)$(text f)000000000000
		record type=32773
		sample ip=0x10014
	EOF
}

test_a_damaged_table_keeps_the_files_before_it() {
	expect_names f+0x4 <<-EOF
		feature bit=128 data=$(packed_file /lib.so 2 0 0 f)ffff000041
		sample ip=0x10004
	EOF
	expect_one_message 'simpleperf embedded in it is damaged'
}

test_meta_info_names_the_events_that_perf_cannot() {
	mkcapture "$T/perf.data" <<-EOF
		event name="" type=2 config=55
		feature bit=129 data=$(text clockid monotonic event_type_info sched:sched_switch,2,55)
	EOF
	run postperf evlist -i "$T/perf.data"
	expect_equal sched:sched_switch "$(cat "$T/out")"
}
