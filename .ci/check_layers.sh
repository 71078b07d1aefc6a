#!/bin/sh
# Checks the rules of docs/architecture.md that a compiler cannot. Needs the release build.
set -eu

# Only one file knows the architectures.
backward_includes() {
	grep -rn --include='*.[ch]' '^#include "' formats arch-* analyzer | awk -F '[:"]' '
		function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
		NR == FNR { if (!/^#/) rank[$0] = FNR; next }
		{ from = folder($1); to = folder($4) }
		!(from in rank) { if (!told[from]++) print from ": is not in .ci/layers.txt"; next }
		!(to in rank) || rank[to] > rank[from] ||
		(to ~ /^arch-/ && to != from && $1 != "analyzer/architectures.c") {
			print $1 ":" $2 ": may not include " $4
		}' .ci/layers.txt -
}

# The resolver and its caches may change without any consumer's knowing.
private_includes() {
	grep -rn --include='*.[ch]' '^#include "analyzer/walk/' analyzer tests |
		grep -Ev '^analyzer/walk/|/(sample|stage|walk|weight)\.h"' |
		sed 's|#include \(.*\)| \1 is private to analyzer/walk|'
}

crowded_folders() {
	find formats arch-* analyzer -type f | sed 's|/[^/]*$||' | sort | uniq -c |
		awk '$1 > 34 { print $2 ": holds " $1 " files; split it by job" }'
}

# usage: calls REGEX WHY FIND_TEST...
calls() {
	names=$1 why=$2
	shift 2
	find formats arch-* analyzer -name '*.c' "$@" | sed 's|^|build/release/|; s|c$|o|' |
		xargs nm -Au 2>&1 | awk -v names="^($names)\$" -v why="$why" '
			$1 == "nm:" { print }
			$NF ~ names { print $1 " uses " $NF ": " why }'
}

found=$(
	backward_includes
	private_includes
	crowded_folders
	calls 'dwfl_.*' 'libdwfl searches the host'
	calls 'system|popen|fork|vfork|exec[lv]p?e?|posix_spawnp?|dlopen' \
		'postperf runs nothing but the pager' ! -path analyzer/cli/pager.c
	calls '(__)?v?printf(_chk)?|puts|putchar|perror|stderr|_?exit' \
		'only analyzer/cli prints messages or exits; results go to a struct output' \
		! -path 'analyzer/cli/*'
	calls 'stdin|stdout|(secure_)?getenv|tc[gs]etattr|newterm|initscr|signal|sigaction' \
		'only analyzer/cli and tui/terminal.c touch the terminal, signals or the environment' \
		! -path 'analyzer/cli/*' ! -path analyzer/views/tui/terminal.c
)
[ -z "$found" ] || {
	echo "$found"
	exit 1
}
