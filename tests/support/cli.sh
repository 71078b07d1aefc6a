# shellcheck shell=sh
# What shell tests are given. Each test_* function runs in its own "sh -eu" at the top of the tree,
# with an empty directory in $T, and with postperf and the tools of tests/tools on the PATH.

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

# Sanitizers work neither under strace nor under "ulimit -v".
release_only() {
	[ "$VARIANT" = release ] || skip 'needs the release build'
}

need_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# usage: run_status STATUS COMMAND...
# Leaves the command's output in $T/out and $T/err, and fails on any other exit status.
run_status() {
	wanted_status=$1 actual_status=0
	shift
	echo "+ $*" >&2
	"$@" >"$T/out" 2>"$T/err" || actual_status=$?
	[ "$actual_status" = "$wanted_status" ] ||
		fail "exit status $actual_status, not $wanted_status; stderr: $(cat "$T/err")"
}

run() {
	run_status 0 "$@"
}

# usage: expect_same EXPECTED_FILE ACTUAL_FILE
expect_same() {
	diff -au "$1" "$2" >&2 || fail "$2 is not as expected"
}

# All of the output, from stdin.
expect_out() {
	expect_same - "$T/out"
}

expect_empty() {
	[ ! -s "$1" ] || fail "$1 should be empty, and has: $(head -n 20 "$1")"
}

# usage: expect_has FILE TEXT...
expect_has() {
	searched=$1
	shift
	for text; do
		grep -aqF -e "$text" "$searched" || fail "no '$text' in: $(head -n 40 "$searched")"
	done
}

# usage: expect_lacks FILE TEXT...
expect_lacks() {
	searched=$1
	shift
	[ -f "$searched" ] || fail "$searched does not exist"
	for text; do
		if grep -aF -e "$text" "$searched" >&2; then
			fail "'$text' should not be in $searched"
		fi
	done
}

out_has() { expect_has "$T/out" "$@"; }
out_lacks() { expect_lacks "$T/out" "$@"; }
err_has() { expect_has "$T/err" "$@"; }
err_lacks() { expect_lacks "$T/err" "$@"; }

# usage: out_matches EXTENDED_REGEX
out_matches() {
	grep -aqE -e "$1" "$T/out" || fail "nothing matches '$1' in: $(head -n 40 "$T/out")"
}

# usage: expect_equal EXPECTED ACTUAL
expect_equal() {
	[ "$1" = "$2" ] || fail "expected '$1', got '$2'"
}

# stderr is one line, which holds each TEXT.
expect_one_message() {
	[ "$(wc -l <"$T/err")" -eq 1 ] || fail "expected one message, got: $(cat "$T/err")"
	err_has "$@"
}

# A golden file is "$ COMMAND", then its stdout, then its stderr and status if there are any.
check_transcript() {
	command=$(sed -n '1s/^\$ //p' "$1") status=0
	[ -n "$command" ] || fail "the first line must be '\$ COMMAND'"
	{
		printf '$ %s\n' "$command"
		sh -c "$command" 2>"$T/err" || status=$?
		[ ! -s "$T/err" ] || { echo '[stderr]' && cat "$T/err"; }
		[ "$status" = 0 ] || echo "[exit $status]"
	} >"$T/out"
	[ -z "${UPDATE_GOLDEN:-}" ] || cp "$T/out" "$1"
	expect_same "$1" "$T/out"
}

export MACHINES='s390x x86_64 arm64 arm ppc64le riscv64' ROOT="$T/machine-root"

# usage: capture_on ARCH [FORMAT_FIELD...] <RECIPE
# Writes $T/perf.data: that common machine's maps and then the recipe. Its images are in $ROOT.
capture_on() {
	machine=testdata/machines/$1
	ln -sfn "$PWD/$machine/root" "$ROOT"
	shift
	{ echo "include $machine/machine.txt" && cat; } | mkcapture "$T/perf.data" "$@"
}

# usage: run_frames [OPTION...]
# Runs script on $T/perf.data, and leaves one "SYMBOL+OFFSET (OBJECT)" a frame in $T/out.
run_frames() {
	run postperf script -i "$T/perf.data" -F ip,sym,symoff,dso "$@"
	awk 'NF { print $2, $3 }' "$T/out" >"$T/frames"
	mv "$T/frames" "$T/out"
}

# usage: remove_section_headers ELF_FILE
# Zeroes the table's offset, its length and the index of its names, as sstrip does.
remove_section_headers() {
	word=$(($(od -An -j4 -N1 -tu1 "$1") * 4))
	dd if=/dev/zero of="$1" bs=1 seek=$((24 + 2 * word)) count=$word conv=notrunc status=none
	dd if=/dev/zero of="$1" bs=1 seek=$((36 + 3 * word)) count=4 conv=notrunc status=none
}
