# shellcheck shell=sh
# Compares postperf with perf, whose layout it promises. A test skips itself where perf is missing.

# usage: run_perf COMMAND [OPTION...]
# Leaves perf's output in $T/out. An empty home keeps the user's settings and build-id cache out.
run_perf() {
	need_program perf
	# Ubuntu's perf is a wrapper, which fails if the package for the running kernel is missing.
	perf --version >/dev/null 2>&1 || skip 'perf does not work here'
	run env HOME="$T" PERF_CONFIG_NOSYSTEM=1 perf --no-pager "$@"
}

# Removes what docs/differences-from-perf.md lists: a module's path, and the tip that ends a report.
# postperf has the layout of perf 6.1. Other versions pad columns differently, give user frames by
# their run-time address and mark some kernel callers [.], so with those the rest is compared.
without_known_differences() {
	case $(perf --version) in
	*' 6.1' | *' 6.1.'*) loosely='' ;;
	*) loosely='s/^\t *[0-9a-f]* //; s/\[[k.]\] //; s/  */ /g; s/^ //; s/ $//' ;;
	esac
	sed 's|(/[^ ]*/\([^/ ]*\)\.ko)|([\1])|; /^# (\(Tip:\|Cannot load tips\)/d;'"$loosely" "$T/out" |
		awk '{ line[NR] = $0 } !/^#?$/ { last = NR } END { for (i = 1; i <= last; i++) print line[i] }'
}

# usage: same_as_perf COMMAND [OPTION...]
# Both read $T/perf.data with the images in $ROOT, as capture_on leaves them, and must print the same.
same_as_perf() {
	set -- "$@" -i "$T/perf.data" --symfs .
	# perf wants the file of -k both in the current directory and under --symfs.
	cd "$ROOT" || exit
	run_perf "$@" -k boot/vmlinux-6.1.0-demo
	without_known_differences >"$T/perf.out"
	grep -q '^[^#]' "$T/perf.out" || fail "perf printed no results: $(cat "$T/err")"
	run postperf "$@"
	cd "$OLDPWD" || exit
	without_known_differences | expect_same "$T/perf.out" -
}

# Whether the installed perf is 6.1, for the layouts that later versions changed in more than padding.
perf_has_our_layout() {
	need_program perf
	case $(perf --version) in *' 6.1' | *' 6.1.'*) ;; *) false ;; esac
}
