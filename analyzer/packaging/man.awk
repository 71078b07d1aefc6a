# The manual page: the template, with its @...@ lines filled in from what help.awk read.

function roff(text,    parts, count, i) {
	count = split(text, parts, /\\/)
	for (text = parts[i = 1]; i < count;)
		text = text "\\e" parts[++i]
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return (text ~ /^\./ ? "\\&" : "") text
}

function print_option(o,    spelling) {
	spelling = (letter[o] == "" ? "" : "-" letter[o] ", ") "--" (has_opposite[o] ? "[no-]" : "") long[o]
	print ".TP\n\\fB" roff(spelling) "\\fR" (value[o] == "" ? "" : " \\fI" roff(value[o]) "\\fR")
	print roff(help[o])
}

# Indented lines are examples.
function print_about(c,    lines, count, i, in_example) {
	count = split(about[c], lines, "\n")
	for (i = 1; i <= count; i++) {
		if ((lines[i] ~ /^ /) != in_example)
			print (in_example = !in_example) ? ".EX" : ".EE"
		if (lines[i] != "")
			print roff(lines[i])
		else if (lines[i + 1] != "")
			print ".PP"
	}
}

function print_word(w,    c) {
	print ".SS \"" roff(word[w]) ": " roff(summary[w]) "\""
	for (c = first_command[w]; c <= last_command[w]; c++) {
		if (c > first_command[w])
			print ".PP"
		print_command(c)
	}
}

function print_command(c,    o, shared) {
	print "\\fBpostperf " roff(name[c]) "\\fR " roff(usage[c])
	print_about(c)
	for (o = first[c]; o <= last[c]; o++) {
		if (group[o] == "Options")
			print_option(o)
		else if (o == first[c] || group[o] != group[o - 1])
			shared = shared (shared == "" ? "" : "; ") tolower(group[o])
	}
	print ".PP\nShared options: " roff(shared) "."
}

function print_shared_group(wanted,    o, seen) {
	print ".SS \"" roff(wanted) "\""
	for (o = 1; o <= options; o++) {
		if (group[o] == wanted && !seen[long[o]]++)
			print_option(o)
	}
}

END {
	while ((getline line <template) > 0) {
		sub(/@VERSION@/, version, line)
		if (line == "@COMMANDS@") {
			for (w = 1; w <= words; w++)
				print_word(w)
		} else if (line == "@SHARED_OPTIONS@") {
			for (o = 1; o <= options; o++) {
				if (group[o] != "Options" && !printed[group[o]]++)
					print_shared_group(group[o])
			}
		} else {
			print line
		}
	}
}
