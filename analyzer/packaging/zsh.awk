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

function print_arguments(c,    o) {
	print "\t_arguments -s -S \\"
	for (o = first[c]; o <= last[c]; o++) {
		if (letter[o] != "")
			print_spelling(o, "-" letter[o], "+")
		print_spelling(o, "--" long[o], "=")
		if (has_opposite[o])
			print_spelling(o, "--no-" long[o])
	}
	print "\t\t'*:file:_files'\n\t;;"
}

# The second word of a command may come after options.
function print_cases(w,    c, seconds) {
	for (c = first_command[w]; c <= last_command[w]; c++) {
		if (second_word[c] != "")
			seconds = seconds " " second_word[c]
		print "'" word[w] " '*" (second_word[c] == "" ? "" : "' " second_word[c] " '*") ")"
		print_arguments(c)
	}
	if (seconds != "")
		print "'" word[w] " '*)\n\tif [[ $words[CURRENT-1] == -* ]]; then _files; else compadd" \
			seconds "; fi\n\t;;"
}

END {
	print "#compdef postperf"
	print "if ((CURRENT == 2)); then"
	print "\tlocal -a subcommands=("
	for (w = 1; w <= words; w++)
		print "\t\t'" word[w] ":" quoted(summary[w]) "'"
	print "\t)"
	print "\t_describe command subcommands"
	print "\treturn"
	print "fi"
	print "shift words"
	print "((CURRENT--))"
	print "case \"$words[1]  $words[2,CURRENT-1] \" in"
	for (w = 1; w <= words; w++)
		print_cases(w)
	print "esac"
}
