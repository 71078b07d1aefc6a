#!/bin/sh
# usage: tests/run.sh 'VARIANT...' TEST_FILE...
# Runs test files that make has built, side by side, and shows what failed and the totals.
set -eu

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
	log=$0/$1-$(echo "$2" | tr / -).log
	sh tests/run_file.sh "$1" "$2" >"$log" 2>&1 </dev/null ||
		echo "not ok - ended with status $?" >>"$log"
	grep -aq "^ok \|^not ok " "$log" || echo "not ok - holds no test" >>"$log"
	if grep -aq "^not ok " "$log"; then
		printf "FAIL  %-8s%s\n%s\n" "$1" "$2" "$(grep -av "^ok " "$log" | sed "s/^/      /")"
	elif [ "${2%.txt}" = "$2" ]; then
		printf "ok    %-8s%s\n" "$1" "$2"
	fi' "$logs" <"$logs/jobs"

find "$logs" -name '*.log' -exec cat {} + | awk '
	/^(not )?ok .*# SKIP/ { skipped++; next }
	/^ok / { passed++ }
	/^not ok / { failed++ }
	END {
		printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
		exit failed || !passed
	}'
