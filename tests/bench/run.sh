#!/bin/sh
# usage: tests/bench/run.sh [CASE...]
# Makes large inputs under build/, and times postperf on each at one and at ten times a size.
# RUNS is how many runs each figure is the best of. PERF is the program to compare with, or "";
# its columns stay empty if it fails or takes over two minutes.
set -eu

runs=${RUNS:-3} perf=${PERF-$(command -v perf || true)}
recipes=$PWD/tests/bench/recipes.awk formats=$PWD/testdata/intervals/formats.txt
PATH=$PWD/build/release/bin:$PATH
work=$(mktemp -d "$PWD/build/bench.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

recipe() {
	awk -v make="$1" -v size="${2:-0}" -f "$recipes"
}

# usage: make_inputs KIND SIZE [FORMAT_FIELD]
# Writes small/ for a tenth of SIZE and large/ for all of it. Each is a root with a perf.data.
make_inputs() {
	rm -rf small large
	for place in small:$(($2 / 10)) "large:$2"; do
		size=${place#*:} place=${place%:*}
		mkdir -p "$place/lib/modules/6.1.0"
		recipe "$1" "$size" | mkcapture "$place/perf.data" "${3:-}"
		case $1 in
		long_function) recipe long_function_image "$size" | mkelf "$place/vmlinux" ;;
		*) ln vmlinux "$place/vmlinux" ;;
		esac
		[ "$1" = modules ] || continue
		for number in $(seq "$size"); do
			recipe module "$number" | mkelf "$place/lib/modules/6.1.0/m$number.ko"
		done
	done
	sync # or writing them out would take a core from the job
}

# usage: row LABEL alone|compared ARGUMENT...
# --strict makes sure that what is timed is the naming of samples, and not a refusal.
row() {
	label=$1 company=$2 theirs=''
	shift 2
	small=$(measure "$runs" postperf "$@" -i small/perf.data --images small $strictness)
	large=$(measure "$runs" postperf "$@" -i large/perf.data --images large $strictness)
	if [ "$company" = compared ] && [ -n "$perf" ]; then
		# perf sched wants its input before its second word, and takes no images.
		case $1 in
		sched) set -- sched -i perf.data "$2" ;;
		*) set -- "$@" -i perf.data --symfs . -k vmlinux ;;
		esac
		theirs=$(cd large && measure 1 timeout 120 "$perf" "$@") || theirs=''
	fi
	print_row
}

print_row() {
	echo "$small $large $theirs" | awk -v label="$label" '{
		printf "%-44s %7.3f %7.3f %6.1fx %6.0f %6.0f %5.1fx", label, $1, $3, $3 / $1, $2, $4, $4 / $2
		print NF == 4 ? "" : sprintf(" %7.2f %6.0f %6.1fx", $5, $6, $5 / $3)
	}'
}

sample_rows() {
	row "1,300,000 samples$1: flat report" compared report --stdio --no-children -g none
	row "1,300,000 samples$1: graph" compared report --stdio
	row "1,300,000 samples$1: script" compared script
}

thread_row() {
	for threads in 1 2; do
		measure "$runs" postperf script -i large/perf.data --images large -j$threads
	done | awk 'NR == 1 { one = $1 } END { printf "  script on two threads is %.2f times as fast as on one\n", one / $1 }'
}

# usage: hard_case KIND SIZE LABEL
hard_case() {
	make_inputs "$1" "$2"
	row "$3: report" alone report
	row "$3: script" alone script
}

# Its peer is trace-cmd, which takes perf's columns.
ftrace_row() {
	theirs=''
	recipe ftrace 100000 | mktrace small.dat compress=zstd cpus=4
	recipe ftrace 1000000 | mktrace large.dat compress=zstd cpus=4
	small=$(measure "$runs" postperf script -i small.dat --strict)
	large=$(measure "$runs" postperf script -i large.dat --strict)
	if command -v trace-cmd >/dev/null; then
		theirs=$(measure 1 timeout 120 trace-cmd report -i large.dat) || theirs=''
	fi
	label='1,000,000 events: script, against trace-cmd'
	print_row
}

switch_row() {
	mktrace formats version=6 <"$formats"
	make_inputs switches 5000000
	row '5,000,000 switches: sched latency' compared sched latency
	row '5,000,000 switches: report -e off-cpu' alone report -e off-cpu
}

# Each job has 2 GB of address space.
huge_rows() (
	make_inputs samples 130000
	stretch large/perf.data 450 >small/perf.data
	stretch small/perf.data 4500 >large/perf.data
	# shellcheck disable=SC3045 # dash and bash both have it
	ulimit -v 2000000
	row '4.5 GB: flat report' alone report --no-children -g none
	row '4.5 GB: Firefox export' alone export --format firefox -o /dev/null
)

run_case() {
	strictness=--strict
	case $1 in
	plain) make_inputs samples 1300000; sample_rows ''; thread_row ;;
	zstd) make_inputs samples 1300000 compress=81; sample_rows ', zstd' ;;
	processes) strictness=-q; hard_case processes 100000 '100,000 processes' ;;
	jit) strictness=-q; hard_case jit 1000000 '1,000,000 JIT maps' ;;
	modules) hard_case modules 5000 '5,000 modules' ;;
	deep) hard_case deep 1000 'stacks 1,000 deep' ;;
	distinct) hard_case distinct 1000000 '1,000,000 distinct stacks' ;;
	switches) switch_row ;;
	huge) huge_rows ;;
	function) make_inputs long_function 100000; row '100,000 instructions: annotate' alone annotate ;;
	ftrace) ftrace_row ;;
	*) echo "$0: there is no case '$1'" >&2 && exit 2 ;;
	esac
}

[ $# != 0 ] || set -- plain zstd processes jit modules deep distinct huge switches function ftrace
recipe vmlinux | mkelf vmlinux
echo "$(postperf --version | sed 1q), $(nproc) cores, best of $runs${perf:+; $("$perf" --version), one run}"
printf '%-44s %-23s %-20s %s\n' '' '  seconds' '  peak MiB' "${perf:+   perf}" \
	'Full size, and job' '  tenth    full  growth' ' tenth   full growth' "${perf:+seconds    MiB   ratio}"
for name; do
	run_case "$name"
done
