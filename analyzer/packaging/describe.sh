#!/bin/sh
# usage: describe.sh POSTPERF man|bash|zsh
# Writes the manual page or a completion script from the program's own help, so none can fall behind.
set -eu

program=$1 format=$2 here=$(dirname "$0")
overview=$("$program" --help)
help=$(
	echo "$overview" | sed -n '/^Commands:/,/^$/s/^  //p' | while read -r name summary; do
		echo "@command $name $summary"
		"$program" "$name" --help || exit
	done
)
echo "$help" | awk -v version="$("$program" --version | sed 1q)" -v template="$here/postperf.1.in" \
	-f "$here/help.awk" -f "$here/$format.awk"
