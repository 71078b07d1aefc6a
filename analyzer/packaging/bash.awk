# Completion for bash, from what help.awk read. Where it offers nothing, bash offers file names.

END {
	for (c = 1; c <= commands; c++)
		names = names name[c] " "
	print "# bash completion for " version
	print "_postperf() {"
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]} words=''"
	print "\tif [ \"$COMP_CWORD\" -eq 1 ] || [ \"${COMP_WORDS[1]}\" = help ]; then"
	print "\t\twords='" names "--help --version'"
	print "\telif [[ $word == -* ]]; then"
	print "\t\tcase ${COMP_WORDS[1]} in"
	for (c = 1; c <= commands; c++) {
		words = ""
		for (o = first[c]; o <= last[c]; o++)
			words = words " --" long[o] (has_opposite[o] ? " --no-" long[o] : "")
		print "\t\t" name[c] ") words='" substr(words, 2) "' ;;"
	}
	print "\t\tesac"
	print "\tfi"
	print "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
	print "}"
	print "complete -o default -F _postperf postperf"
}
