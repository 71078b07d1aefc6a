#!/bin/sh
# usage: tests/run.sh 'VARIANT...' TEST_FILE...
# Runs test files that make has built, side by side. Shows what failed, what was skipped, each
# file's CPU time and the totals. If $EXPECTED_SKIPS names a file of reasons, any other skip fails.
set -eu

# The tests must not depend on the habits of whoever runs them.
unset POSTPERF_OPTIONS PAGER

variants=$1
shift
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM

for variant in $variants; do
	for file; do
		echo "$variant $file"
	done
done >"$logs/jobs"

# shellcheck disable=SC2016 # for the inner shell
xargs -r -L1 -P"$(nproc)" sh -c '
	. tests/support/cpu_time.sh
	log=$0/$1-$(echo "$2" | tr / -).log
	sh tests/run_file.sh "$1" "$2" >"$log" 2>&1 </dev/null ||
		echo "not ok - ended with status $?" >>"$log"
	grep -aq "^ok \|^not ok " "$log" || echo "not ok - holds no test" >>"$log"
	sed -n "s|^\(not \)\?ok [0-9 -]*\(.*\) # SKIP *|$1 $2 \2: |p" "$log" >>"$0/skips"
	if grep -av "# SKIP" "$log" | grep -aq "^not ok "; then
		printf "FAIL  %-8s%s\n%s\n" "$1" "$2" "$(grep -av "^ok " "$log" | sed "s/^/      /")"
	elif [ "${2%.txt}" = "$2" ]; then
		measure_cpu "$log.time"
		printf "ok    %-8s%-44s%5s s\n" "$1" "$2" "$cpu_seconds"
	fi' "$logs" <"$logs/jobs"

touch "$logs/skips"
sort "$logs/skips" | awk -v logs="$logs" -v list="${EXPECTED_SKIPS:-}" '
	BEGIN { while (list != "" && (getline reason <list) > 0) expected[reason] }
	list == "" || substr($0, index($0, ": ") + 2) in expected { verdict = "skip" }
	verdict == "" {
		verdict = "FAIL"
		$0 = $0 " (a skip that " list " does not expect)"
		print "not ok" >(logs "/skips.log")
	}
	{ printf "%-6s%-8s%s\n", verdict, $1, substr($0, length($1) + 2); verdict = "" }'

find "$logs" -name '*.log' -exec cat {} + | awk '
	/^(not )?ok .*# SKIP/ { skipped++; next }
	/^ok / { passed++ }
	/^not ok/ { failed++ }
	END {
		printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
		exit failed || !passed
	}'
