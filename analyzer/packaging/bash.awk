# Completion for bash, from what help.awk read. Where it offers nothing, bash offers file names.

function long_options(c,    o, list) {
	for (o = first[c]; o <= last[c]; o++)
		list = list " --" long[o] (has_opposite[o] ? " --no-" long[o] : "")
	return substr(list, 2)
}

# The second word of a command may come after options.
function print_cases(w,    c, seconds) {
	for (c = first_command[w]; c <= last_command[w]; c++) {
		if (second_word[c] != "")
			seconds = seconds second_word[c] " "
		print "\t\t'" word[w] " '*" (second_word[c] == "" ? "" : "' " second_word[c] " '*") \
			") options='" long_options(c) "' ;;"
	}
	if (seconds != "")
		print "\t\t'" word[w] " '*) [[ ${COMP_WORDS[COMP_CWORD - 1]} == -* ]] || words='" seconds "' options=--help ;;"
}

END {
	for (w = 1; w <= words; w++)
		names = names word[w] " "
	print "# bash completion for " version
	print "_postperf() {"
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]} words='' options=''"
	print "\tif [ \"$COMP_CWORD\" -eq 1 ] || [ \"${COMP_WORDS[1]}\" = help ]; then"
	print "\t\twords='" names "' options='--help --version'"
	print "\telse"
	print "\t\tcase \"${COMP_WORDS[1]}  ${COMP_WORDS[*]:2:COMP_CWORD-2} \" in"
	for (w = 1; w <= words; w++)
		print_cases(w)
	print "\t\tesac"
	print "\tfi"
	print "\t[[ $word != -* ]] || words=$options"
	print "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
	print "}"
	print "complete -o default -F _postperf postperf"
}
