# Reads each command's help, after a line "@command NAME SUMMARY", for the END rule of another file.
# The help of a word such as sched describes each command that starts with it.
#   1..words: word[w], summary[w], first_command[w] to last_command[w]
#   1..commands: name[c], second_word[c], usage[c], about[c] (lines), first[c] to last[c] (its options)
#   each option: group[o], letter[o], long[o], has_opposite[o], value[o], is_optional[o], help[o]

function is_path(o) { return value[o] ~ /^(FILE|PATH|DIR)/ }

/^@command / {
	word[++words] = $2
	summary[words] = substr($0, length($1 $2) + 3)
	first_command[words] = commands + 1
	next
}

/^usage: / {
	c = last_command[words] = ++commands
	second_word[c] = $4 ~ /^[a-z]/ ? $4 : ""
	name[c] = $3 (second_word[c] == "" ? "" : " " $4)
	usage[c] = substr($0, length($1 $2 name[c]) + 4)
	first[c] = options + 1
	title = heading = ""
	next
}

# A heading belongs to the description unless an option follows it.
/^(  -., |      )--[[a-z]/ && (title != "" || heading != "") {
	if (heading != "")
		title = heading
	heading = ""
	o = last[commands] = ++options
	group[o] = title
	letter[o] = $1 ~ /^-.,$/ ? substr($1, 2, 1) : ""
	spelling = substr($0, 9)
	if (match(spelling, /  +/)) {
		help[o] = substr(spelling, RSTART + RLENGTH)
		spelling = substr(spelling, 1, RSTART - 1)
	}
	has_opposite[o] = sub(/^\[no-\]/, "", spelling)
	long[o] = spelling
	sub(/ .*/, "", long[o])
	value[o] = substr(spelling, length(long[o]) + 2)
	is_optional[o] = value[o] ~ /^\[.*\]$/
	next
}

title != "" && /^ / {
	sub(/^ +/, "")
	help[o] = help[o] (help[o] == "" ? "" : " ") $0
	next
}

{
	if (title == "" && heading != "")
		about[commands] = about[commands] heading ":\n"
	heading = /^[A-Z].*:$/ ? substr($0, 1, length($0) - 1) : ""
	if (title == "" && heading == "")
		about[commands] = about[commands] $0 "\n"
}
