#!/bin/sh
# Checks the rules of docs/architecture.md that a compiler cannot. Needs the release build.
set -eu

# formats <- arch-* <- analyzer <- analyzer/cli, and only one file knows the architectures.
backward_includes() {
	grep -rn --include='*.[ch]' '^#include "' formats arch-* analyzer | awk -F '[:"]' '
		function layer(path) {
			if (path ~ /^formats\//) return 1
			if (path ~ /^arch-/) return 2
			if (path ~ /^analyzer\/cli\//) return 4
			if (path ~ /^analyzer\//) return 3
			return 5
		}
		function top(path) { return substr(path, 1, index(path, "/")) }
		layer($4) > layer($1) || $4 ~ /\.\.\// ||
		(layer($4) == 2 && top($4) != top($1) && $1 != "analyzer/architectures.c") {
			print $1 ":" $2 ": may not include " $4
		}'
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
	calls 'dwfl_.*' 'libdwfl searches the host'
	calls 'system|popen|fork|vfork|exec[lv]p?e?|posix_spawnp?|dlopen' 'postperf runs nothing else'
	calls '(__)?v?printf(_chk)?|puts|putchar|perror|stdout|stderr|_?exit|(secure_)?getenv' \
		'only analyzer/cli prints, exits or reads the environment' ! -path 'analyzer/cli/*'
)
[ -z "$found" ] || {
	echo "$found"
	exit 1
}
