# shellcheck shell=sh
# stat report: the counts of perf stat record.
. tests/support/perf.sh

COUNTS=testdata/capture-seeds/counts.txt

# usage: counts_of_a_task [FORMAT_FIELD...]
# One task's final counts. An event has the index of its row, and the last could not be opened.
counts_of_a_task() {
	case $* in *endian=big*) any_cpu=00000001ffff0000 place=0xffffffff00000000 ;; *) any_cpu=00000100ffff0000 place=0xffffffff ;; esac
	awk -v any_cpu=$any_cpu -v place=$place '
		BEGIN { print "header arch=x86_64 version=6.1 cpus=2 cmdline=\"perf stat record app\"\nfeature bit=19 words=0" }
		{ printf "event name=%s type=%s config=%s sample=identifier sample_id_all=0\n", $1, $2, $3 }
		NF > 3 { readings = readings sprintf("record type=76 words=%d,%s,%s,2000000000,%s\n", NR, place, $4, $5) }
		END {
			print "record type=78 words=0,1 data=6d73656300000000\nrecord type=78 words=1,1,0x3eb0c6f7a0b5ed8d"
			print "record type=73 words=1,100,0,0\nrecord type=74 data=" any_cpu "\nrecord type=75 words=3,0,1,1,0,2,1"
			print readings "record type=77 words=1,4000000000"
		}' <<-EOF | mkcapture "$T/perf.data" "$@"
			task-clock 1 1 2000000000 2000000000
			page-faults 1 2 5000 2000000000
			cycles 0 0 1500000000 500000000
			instructions 0 1 9000000000 2000000000
			branches 0 4 1000000000 1000000000
			branch-misses 0 5 30000000 2000000000
			cache-references 0 2 8000 2000000000
			cache-misses 0 3 1000 2000000000
			L1-dcache-loads 3 0 400 2000000000
			L1-dcache-load-misses 3 0x10000 100 2000000000
			bus-cycles 0 6 0 0
			ref-cycles 0 9
		EOF
}

# usage: stat_same_as_perf SED_SCRIPT OPTION...
# A later perf derives other metrics, so with one of those only the counts are compared.
stat_same_as_perf() {
	edit=$1
	shift
	run_perf stat "$@" -i "$T/perf.data"
	perf_has_our_layout || edit='s/ *#.*//; s/,[0-9.]*,[^,]*$//; s/ *([0-9.]*%)//; s/  */ /g; s/ $//'
	sed "$edit" "$T/err" >"$T/theirs"
	expect_has "$T/theirs" cycles
	run postperf stat "$@" -i "$T/perf.data"
	sed "$edit" "$T/out" | expect_same "$T/theirs" -
}

test_totals_are_perfs() {
	counts_of_a_task
	stat_same_as_perf '' report
	stat_same_as_perf '' -x, report
}

test_cpus_and_intervals_are_perfs() {
	mkcapture "$T/perf.data" <$COUNTS
	# perf's metrics of an interval are not that interval's.
	for grouping in -A --per-core --per-die --per-socket; do
		stat_same_as_perf 's/^\( [^#]*[a-z]\)  *\(#[^(]*\)\{0,1\}/\1 /; s/ $//' report $grouping
	done
	run_perf script -i "$T/perf.data"
	grep -v cycles "$T/out" >"$T/theirs"
	run postperf script -i "$T/perf.data"
	grep -v cycles "$T/out" | expect_same "$T/theirs" -
}

test_counts_are_scaled_in_either_byte_order() {
	counts_of_a_task
	run postperf stat report -x, "$T/perf.data"
	out_has '6000000000,,cycles,500000000,25.00,3.000,GHz' '9000000000,,instructions,2000000000,100.00,1.50,insn per cycle' \
		'2000.00,msec,task-clock,2000000000,100.00,0.500,CPUs utilized' '<not counted>,,bus-cycles' '<not supported>,,ref-cycles'
	mv "$T/out" "$T/little"
	counts_of_a_task endian=big layout=pipe
	run postperf stat report -x, "$T/perf.data"
	expect_same "$T/little" "$T/out"
	run postperf stat report -x, --no-scale "$T/perf.data"
	out_has '1500000000,,cycles'
}

test_an_interval_has_its_own_counts_and_metrics() {
	mkcapture "$T/perf.data" <$COUNTS
	run postperf stat report -x, "$T/perf.data"
	out_has '0.100000000,CPU0,200000000,,cycles,50000000,50.00,2.000,GHz' '0.200000000,CPU1,20000000,,cycles,50000000,50.00,0.200,GHz' \
		'0.200000000,CPU1,100.00,msec,cpu-clock,100000000,100.00,1.000,CPUs utilized'
	expect_empty "$T/err"
	need_program jq
	run postperf stat report --json --per-socket "$T/perf.data"
	expect_equal '[0,40000000,20000000,0.2]' "$(jq -c '.intervals[1].counts[1] | [.socket, .value, .raw, .metric.value + 0]' "$T/out")"
}

test_a_reading_names_its_cpu_by_index_or_by_number() {
	for edit in '' 's/\(type=76 words=.\),1,/\1,5,/; s/\(type=76 words=.\),0,/\1,1,/'; do
		sed "s/type=74 data=.*/type=74 data=0000020001000500/; $edit" $COUNTS | mkcapture "$T/perf.data"
		run postperf stat report -x, "$T/perf.data"
		out_has 'CPU1,400000000,,instructions' 'CPU5,50000000,,instructions'
	done
}

test_a_newer_perf_numbers_its_groupings_otherwise() {
	sed 's/version=6.1/version=6.12.3/; s/type=75 words=3,0,0/type=75 words=3,0,6/' $COUNTS | mkcapture "$T/perf.data"
	run postperf stat report "$T/perf.data"
	out_has S0-D0-C1
}

test_what_the_file_cannot_tell_is_refused() {
	counts_of_a_task
	run_status 1 postperf stat report -A "$T/perf.data"
	expect_one_message 'no count for each CPU' 'record with -a'
	mkcapture "$T/perf.data" <$COUNTS
	run_status 1 postperf stat report --per-node "$T/perf.data"
	expect_one_message 'does not say where'
	run_status 1 postperf stat report testdata/machines/arm64/perf.data
	expect_one_message 'no counts' 'postperf report'
	run_status 2 postperf stat record true
	expect_one_message 'on the target' 'postperf stat report'
}

test_other_commands_point_to_it() {
	counts_of_a_task
	run postperf report "$T/perf.data"
	err_has 'postperf stat report'
	postperf doctor "$T/perf.data" >"$T/out" || :
	tr -s ' \n' '  ' <"$T/out" >"$T/words"
	expect_has "$T/words" 'postperf stat report'
}
