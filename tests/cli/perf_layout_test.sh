# shellcheck shell=sh
# report and script print what perf prints, and diff finds the same changes.
. tests/support/perf.sh
. tests/support/views.sh

# perf orders equal rows by addresses in its own memory, so no two rows here have the same shares.
capture_without_ties() {
	capture_on "$1" <<-EOF
		default pid=100 cpu=0
		sample repeat=31 chain=kernel,hash_round.i3,hash_update.ret1,vfs_read.ret2,user,main.ret1
		sample repeat=7 chain=kernel,hash_update.i5,vfs_read.ret2,user,main.ret1
		sample repeat=18 chain=kernel,copy_bytes.i3,vfs_read.ret2,user,main.ret1
		sample repeat=3 chain=kernel,vfs_read.i2,user,main.ret1
		sample repeat=10 chain=user,count_lines.i4,main.ret2
		sample repeat=1 chain=user,main.i1
		sample repeat=13 pid=0 cpu=1 chain=kernel,cpu_idle.i2
	EOF
}

test_report_tables() {
	for arch in x86_64 s390x; do
		capture_without_ties $arch
		same_as_perf report --stdio -g none
		same_as_perf report --stdio -g none --no-children
	done
	for options in '-n --show-total-period' '-s dso' '-s pid,sym' '-s cpu' '-t ,' '--comms reader' \
		'--percent-limit 10' '-C 1'; do
		# shellcheck disable=SC2086 # several words
		same_as_perf report --stdio -g none --no-children $options
	done
}

test_report_call_graphs() {
	capture_without_ties x86_64
	same_as_perf report --stdio
	for graph in caller callee fractal flat folded; do
		same_as_perf report --stdio --no-children -g $graph
	done
}

test_script_samples() {
	for arch in x86_64 s390x arm; do
		capture_without_ties $arch
		same_as_perf script
	done
	same_as_perf script -G
	same_as_perf script -F comm,pid,tid,cpu,time,event --ns
	same_as_perf script -F tid,period,ip,sym,symoff,dso --max-stack 2
}

# postperf's table has other columns, so this compares the figures.
test_diff_shares_and_changes() {
	printf '%s\n' '200 parse' '610 draw' '190 sort' | program_capture a /bin/app
	printf '%s\n' '150 parse' '260 draw' '90 sort' | program_capture b /bin/app
	run_perf diff -c delta -s symbol --symfs "$T/a" "$T/a.data" "$T/b.data"
	awk '!/^#/ && NF { print $4, $1, $2 }' "$T/out" | tr -d % | sort >"$T/theirs"
	expect_has "$T/theirs" 'parse 20.00 +10.00'
	run postperf diff --relative --symfs "$T/a" "$T/a.data" "$T/b.data"
	awk '!/^#/ && NF { print $NF, $1, $3 }' "$T/out" | tr -d % | sort | expect_same "$T/theirs" -
}

test_diff_computations() {
	printf '%s\n' '200 parse' '610 draw' '190 sort' '0 new' | program_capture a /bin/app
	printf '%s\n' '150 parse' '260 draw' '70 sort' '20 new' | program_capture b /bin/app
	for options in '-c delta' '-c delta-abs -b' '-c ratio -p' '-c wdiff:2,3' '-c ratio -s sym -C app'; do
		# shellcheck disable=SC2086
		set -- diff $options --symfs "$T/a" "$T/a.data" "$T/b.data"
		run_perf "$@"
		awk '!/^#/ && NF { $1 = $1; print }' "$T/out" >"$T/theirs"
		expect_has "$T/theirs" parse
		run postperf "$@"
		awk '!/^#/ && NF { $1 = $1; print }' "$T/out" | expect_same "$T/theirs" -
	done
}
