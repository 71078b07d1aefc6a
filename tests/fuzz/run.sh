#!/bin/sh
# usage: tests/fuzz/run.sh SECONDS NAME...
# Runs each fuzzer from its seeds. What it learns and what it finds stay in build/fuzz/work/NAME.
# The entropic schedule is off, since on the large targets it takes a third of the time.
set -eu

seconds=$1 failed=0
shift
for name; do
	work=build/fuzz/work/$name
	mkdir -p "$work/corpus"
	echo "Fuzzing $name for $seconds seconds; the log is $work/log"
	if setarch "$(uname -m)" -R "build/fuzz/tests/fuzz/${name}_fuzz" -max_total_time="$seconds" \
		-entropic=0 -timeout=25 -artifact_prefix="$work/" "$work/corpus" "testdata/fuzz/$name" \
		>"$work/log" 2>&1; then
		tail -n 2 "$work/log"
	else
		tail -n 60 "$work/log"
		failed=1
	fi
done
exit $failed
