#!/bin/sh
# usage: tests/run_file.sh VARIANT TEST_FILE
# Runs one test file of any kind, and prints "ok" or "not ok" for each case in it.
set -u

VARIANT=$1 file=$2
program=build/$VARIANT/tests/c_tests
scratch=$(mktemp -d) || exit
trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

# A sanitizer's exit status must not pass for one of postperf's own.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
export VARIANT PATH="$PWD/build/$VARIANT/bin:$PATH" LC_ALL=C TMPDIR="$scratch"
unset MAKEFLAGS MAKELEVEL MFLAGS

# Older sanitizer run times crash at random where the kernel randomises many address bits.
launcher=''
if [ "$VARIANT" != release ] && setarch "$(uname -m)" -R true 2>/dev/null; then
	launcher="setarch $(uname -m) -R"
fi

# The limit only keeps a hang from stopping the suite.
launch() {
	# shellcheck disable=SC2086 # several words, or none
	timeout --foreground 900 $launcher "$@"
}

# usage: run_case NAME COMMAND...
run_case() {
	name=$1
	shift
	T=$(mktemp -d) && export T
	launch "$@" >"$scratch/log" 2>&1
	case $? in
	0) echo "ok - $name" ;;
	77) echo "ok - $name # SKIP $(tail -n 1 "$scratch/log")" ;;
	*) echo "not ok - $name" && head -n 100 "$scratch/log" | sed 's/^/# /' ;;
	esac
}

case $file in
*_test.c)
	CMOCKA_MESSAGE_OUTPUT=TAP launch "$program" "$file" >"$scratch/log" 2>&1
	status=$?
	cat "$scratch/log"
	grep -av '# SKIP' "$scratch/log" | grep -aq '^not ok ' || exit $status
	;;
*_fuzz.c)
	run_case seeds "$program" "$file" "testdata/fuzz/$(basename "$file" _fuzz.c)"/*
	;;
*_test.sh)
	# shellcheck disable=SC2013,SC2016 # names are words; the script is for the inner shell
	for function in $(sed -n 's/^\(test_[A-Za-z0-9_]*\) *().*/\1/p' "$file"); do
		run_case "$function" sh -euc '. tests/support/cli.sh; . "$0"; "$1"' "$file" "$function"
	done
	;;
*.txt)
	# shellcheck disable=SC2016 # for the inner shell
	run_case output sh -euc '. tests/support/cli.sh; check_transcript "$0"' "$file"
	;;
esac
