# Completion for zsh, from what help.awk read.

# For use between single quotes, where _arguments gives brackets and colons a meaning.
function quoted(text) {
	gsub(/\[|\]|:|\\/, "\\\\&", text)
	gsub(/'/, "'\"'\"'", text)
	return text
}

function print_spelling(o, spelling, joiner,    argument) {
	if (value[o] != "") {
		spelling = spelling joiner
		argument = (is_optional[o] ? "::" : ":") quoted(value[o]) ":"
		argument = argument (value[o] == "DIR" ? "_files -/" : is_path(o) ? "_files" : " ")
	}
	print "\t\t'*" spelling "[" quoted(help[o]) "]" argument "' \\"
}

END {
	print "#compdef postperf"
	print "if ((CURRENT == 2)); then"
	print "\tlocal -a subcommands=("
	for (c = 1; c <= commands; c++)
		print "\t\t'" name[c] ":" quoted(summary[c]) "'"
	print "\t)"
	print "\t_describe command subcommands"
	print "\treturn"
	print "fi"
	print "shift words"
	print "((CURRENT--))"
	print "case $words[1] in"
	for (c = 1; c <= commands; c++) {
		print name[c] ")\n\t_arguments -s -S \\"
		for (o = first[c]; o <= last[c]; o++) {
			if (letter[o] != "")
				print_spelling(o, "-" letter[o], "+")
			print_spelling(o, "--" long[o], "=")
			if (has_opposite[o])
				print_spelling(o, "--no-" long[o])
		}
		print "\t\t'*:file:_files'\n\t;;"
	}
	print "esac"
}
