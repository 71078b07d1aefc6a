# shellcheck shell=sh

hex() {
	od -An -v -tx1 | tr -d ' \n'
}

# usage: number WIDTH VALUE, in the byte order of $endian
number() {
	byte=0
	while [ $byte -lt "$1" ]; do
		[ "$endian" = big ] && place=$(($1 - 1 - byte)) || place=$byte
		printf %02x $((($2 >> 8 * place) & 255))
		byte=$((byte + 1))
	done
}

sized() {
	number "$1" $((${#2} / 2))
	printf %s "$2"
}

# The tracing data for one tracepoint, demo:event, whose id is 7 and whose print line is $1.
tracing_data() {
	printf '\027\010Dtracing0.6\0' | hex
	[ "$endian" = big ] && printf 0108 || printf 0008
	number 4 4096
	for header in header_page header_event; do
		printf '%s\0' $header | hex
		number 8 0
	done
	number 4 0
	number 4 1
	printf 'demo\0' | hex
	number 4 1
	sized 8 "$({
		printf 'name: event\nID: 7\nformat:\n'
		printf '\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n' 'unsigned short common_type' 0 2 0 \
			'int count' 4 4 1 'void * site' 8 8 0 'u8 mac[4]' 16 4 0 '__data_loc char[] name' 20 4 0
		printf '\nprint fmt: %s\n' "$1"
	} | hex)"
	number 4 0
	sized 4 "$(echo '0x1234 : "constant"' | hex)"
}

# usage: record COUNT SITE [NAME_LENGTH]
record() {
	echo "$(number 2 7)0000$(number 4 "$1")$(number 8 "$2")0a0b0c0d$(number 4 $((${3:-4} << 16 | 24)))611b6200"
}

# usage: expect_text PRINT_LINE RECORD TEXT
expect_text() {
	mkcapture "$T/perf.data" "endian=$endian" <<-EOF
		event name="" type=2 config=7 sample=ip,tid,time,raw
		feature bit=1 data=$(tracing_data "$1")
		ksymbol addr=0x5000 len=0x100 name=made_up
		sample ip=0x5000 raw=$2
	EOF
	run postperf script -i "$T/perf.data" -F event,trace
	expect_equal "demo:event: $3" "$(cat "$T/out")"
	expect_empty "$T/err"
}

# shellcheck disable=SC2016
test_formats_print_in_either_byte_order() {
	for endian in little big; do
		expect_text '"%d %s %pS", REC->count, __get_str(name), REC->site' "$(record 258 0x5010)" \
			'258 a\x1bb made_up+0x10'
		expect_text '"%s %s", __print_flags(REC->count, "|", { 1, "A" }, { 1 << 1, "B" }), REC->site' \
			"$(record 3 0x1234)" 'A|B constant'
		expect_text '"%s %d", __print_hex(REC->mac, REC->count), REC->mac[3]' "$(record 2 0)" '0a 0b 13'
	done
}

test_what_cannot_be_known_is_a_question_mark() {
	endian=little
	for value in '1 / REC->count' '2 % 0' 'REC->absent' 'unknown(REC->count, 1)' 'REC->mac[99999]' 'jiffies - 1' '1 +' \
		"$(printf '(%.0s' $(seq 500))1$(printf ')%.0s' $(seq 500))"; do
		expect_text "\"%d and %lx\", $value, REC->site" "$(record 0 0x99)" '? and 99'
	done
}

test_a_print_line_that_cannot_be_read_lists_the_fields() {
	endian=little
	expect_text '"unterminated' "$(record 0 0x99)" 'count=0 site=0x99 mac={10,11,12,13} name=a\x1bb'
}

test_records_that_point_outside_themselves_lose_only_that_value() {
	endian=big
	expect_text '"%s %d", __get_str(name), REC->count' "$(record 1 0 999)" '? 1'
	expect_text '"%s %d", __print_hex(REC->mac, REC->count), REC->count' "$(record 9999 0)" '? 9999'
}

test_cut_tracing_data_costs_only_the_text() {
	endian=little
	mkcapture "$T/perf.data" <<-EOF
		event name=demo:event type=2 config=7 sample=ip,tid,time,raw
		feature bit=1 data=$(tracing_data '"text"' | cut -c1-200)
		ksymbol addr=0x5000 len=0x100 name=made_up
		sample ip=0x5000 raw=$(record 1 0)
	EOF
	run postperf script -i "$T/perf.data" -F event,trace
	expect_equal 'demo:event: ' "$(cat "$T/out")"
	expect_one_message 'tracepoint formats are damaged'
}

# Four samples: the counts are 10, 10, 300 and -5, and the last two come from another task and site.
counted_capture() {
	endian=big
	mkcapture "$T/perf.data" endian=big <<-EOF
		event name="" type=2 config=7 sample=ip,tid,time,cpu,raw
		feature bit=1 data=$(tracing_data '"count=%d site=%pS", REC->count, REC->site')
		ksymbol addr=0x5000 len=0x100 name=made_up
		comm pid=1 name=dd
		comm pid=2 name=cat
		sample pid=1 cpu=0 ip=0x5000 raw=$(record 10 0x5010)
		sample pid=1 cpu=0 ip=0x5000 raw=$(record 10 0x5010)
		sample pid=2 cpu=1 ip=0x5000 raw=$(record 300 0x99)
		sample pid=2 cpu=3 ip=0x5000 raw=$(record -5 0x99)
	EOF
}

report_lines() {
	postperf report -q -i "$T/perf.data" -t '|' "$@" | sed '/^#/d; /^$/d; s/ *| */|/g; s/^ *//; s/ *$//' | paste -sd ';'
}

test_fields_are_sort_keys_and_trace_is_the_default() {
	counted_capture
	expect_equal '50.00%|count=10 site=made_up+0x10;25.00%|count=-5 site=0x99;25.00%|count=300 site=0x99' "$(report_lines)"
	expect_equal '50.00%|made_up+0x10|10;25.00%|0x99|-5;25.00%|0x99|300' "$(report_lines -e 'ev*' -s site,demo:event.count)"
	run postperf report -i "$T/perf.data" -s count --json
	out_matches '"count": *-5'
}

test_a_field_weighs_the_samples() {
	counted_capture
	expect_equal '93.75%|cat;6.25%|dd' "$(report_lines --weight count -s comm)"
	expect_equal 'cat 300;dd 20' "$(postperf export -q -i "$T/perf.data" --format folded --weight count | sed 's/;.* / /' | paste -sd ';')"
	run postperf export -i "$T/perf.data" --format firefox --weight count
	out_has 'cat (count of '
	run postperf diff "$T/perf.data" "$T/perf.data" --weight count --json
	out_matches '"period": *320'
}

test_filters_have_the_syntax_of_the_kernel() {
	counted_capture
	while IFS=';' read -r counts filter; do
		expect_equal "$counts" "$(postperf script -q -i "$T/perf.data" -F trace --filter "$filter" | sed 's/.*count=//; s/ .*//' | paste -sd ,)"
	done <<-'EOF'
		300;count > 10
		-5;count < 0
		-5;count == 0xfffffffb
		10,10;count == 012
		10,10,-5;comm ~ "d*" || count & 1 && cpu == 3
		-5;(comm ~ "d*" || count & 1) && cpu == 3
		300,-5;!(comm == dd)
		10,10;site.function == made_up
		300,-5;event.site == 0x99 && name ~ "a?b"
		10,10,-5;cpu & CPUS{0,2-3}
	EOF
}

test_a_wrong_field_or_filter_lists_the_fields() {
	counted_capture
	for wrong in '--sort=size' '--weight=size' '--weight=name' '--filter=size > 1' '--filter=count = 1' '--filter=count ~ "a"' \
		'--filter=name > 1' '--filter=(count > 1' '--filter=count > many' '--filter=other.count > 1'; do
		run_status 2 postperf report -i "$T/perf.data" "$wrong"
		expect_one_message 'demo:event has count, site, mac, name'
	done
}

test_json_has_typed_fields() {
	counted_capture
	run postperf export -i "$T/perf.data" --format jsonl --filter 'count < 0'
	expect_equal '"fields":{"count":-5,"site":"0x99","mac":[10,11,12,13],"name":"a\u001bb"}' "$(grep -o '"fields":{[^}]*}' "$T/out")"
}

test_a_string_comes_from_the_constants_of_the_image() {
	endian=little
	machine=testdata/machines/x86_64
	vmlinux=$machine/root/boot/vmlinux-6.1.0-demo
	slide=$(sed -n 's/.*slide=\(0x[0-9a-f]*\).*/\1/p' $machine/addresses.txt | head -n 1)
	low=$(readelf -sW $vmlinux | awk '$8 == "linux_banner" { print substr($2, 9) }')
	mkcapture "$T/perf.data" <<-EOF
		$(cat $machine/header.txt)
		event name=demo:event type=2 config=7 sample=ip,tid,time,raw
		feature bit=1 data=$(tracing_data '"%.13s %d", REC->site, REC->count')
		include $machine/maps.txt
		sample pid=100 mode=kernel ip=vfs_read raw=$(record 1 $((0x$low + slide - (1 << 32))))
	EOF
	run postperf script -i "$T/perf.data" -F trace -k $vmlinux
	out_has 'Linux version 1'
	run postperf script -i "$T/perf.data" -F trace
	out_has '? 1'
	err_has 'print ? for names and strings'
}
