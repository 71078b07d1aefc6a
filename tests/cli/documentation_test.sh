# shellcheck shell=sh
# The README and the manual say what is so.

# Writes each "$ " line of a console block to $T/examples/N.command, and what follows to N.expected.
extract_examples() {
	mkdir "$T/examples"
	awk -v to="$T/examples" '
		/^```/ { in_block = $0 == "```console"; file = ""; next }
		!in_block { next }
		continued { print >(file ".command") }
		continued || /^\$ / {
			if (!continued) {
				file = sprintf("%s/%04d", to, ++count)
				printf "# %s:%d\n%s\n", FILENAME, FNR, substr($0, 3) >(file ".command")
				printf "" >(file ".expected")
			}
			continued = /\\$/
			next
		}
		file != "" { print >(file ".expected") }
	' README.md docs/*.md docs/guides/*.md
}

# usage: matches EXPECTED ACTUAL
# A line "..." stands for any lines. Spaces at the ends of lines and blank lines do not count.
matches() {
	awk '
		function fits(w, g) {
			for (; w <= wanted && want[w] !~ /^[ \t]*\.\.\.$/; w++)
				if (g > given || want[w] "" != got[g++] "") return 0
			if (w > wanted) return g > given
			for (; g <= given + 1; g++)
				if (fits(w + 1, g)) return 1
			return 0
		}
		{ sub(/[ \t]+$/, "") }
		$0 == "" { next }
		FILENAME == ARGV[1] { want[++wanted] = $0; next }
		{ got[++given] = $0 }
		END { exit !fits(1, 1) }
	' "$1" "$2"
}

test_matcher_can_fail() {
	printf 'a\n...\nd\n' >"$T/expected"
	printf 'a\nb\nc\nd\n' >"$T/actual"
	matches "$T/expected" "$T/actual"
	for wrong in 'a\nb\n' 'x\nd\n' 'a\nd\ne\n'; do
		printf '%b' "$wrong" >"$T/actual"
		! matches "$T/expected" "$T/actual" || fail "'$wrong' should not match"
	done
}

# Examples run in order in one directory, so one may use a file that an earlier one wrote.
# An example may show stderr after stdout, or leave it out.
test_every_console_example_prints_what_it_shows() {
	extract_examples
	mkdir "$T/tree"
	ln -s "$PWD/testdata" "$(command -v postperf)" "$T/tree"
	cd "$T/tree" || exit
	wrong=0
	for command in "$T"/examples/*.command; do
		expected=${command%.command}.expected status=0
		sh "$command" >"$T/out" 2>"$T/err" || status=$?
		cat "$T/out" "$T/err" >"$T/both"
		[ $status -le 3 ] && matches "$expected" "$T/both" && continue
		[ $status = 0 ] && matches "$expected" "$T/out" && continue
		cat "$command"
		diff -u "$expected" "$T/both" | head -n 30
		wrong=$((wrong + 1))
	done
	expect_equal 0 $wrong
}

# The names by which a link can point at the headings of a page.
anchors_of() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

test_links_lead_somewhere() {
	for page in ./*.md docs/*.md docs/guides/*.md; do
		grep -o '\]([^): ]*\(\.[a-z]\|#\)[^): ]*)' "$page" | sed 's/^..//; s/.$//' |
			while IFS='#' read -r file anchor; do
				target=${page%/*}/${file:-${page##*/}}
				[ -e "$target" ] || fail "$page links to $file, which does not exist"
				[ -z "$anchor" ] || anchors_of "$target" | grep -qxe "$anchor" ||
					fail "$page links to $file#$anchor, which is no heading"
			done
	done
}

test_readme_links_every_page() {
	expect_has README.md docs/*.md docs/guides/*.md
}
