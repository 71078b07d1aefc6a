# Turns sites.txt into capture recipe lines: a sample for each direct call in the .text of the
# images named in placed, such as "vmlinux alpha". A recipe name IMAGE must give each one's address.
# With names=1 it prints instead what each of those frames is called.
function frame(name, at) {
	return names ? name "\n" : image[name] "+0x" at
}

$2 == ".text" && index(" " placed " ", " " $1 " ") {
	image[$3] = $1
	inside[$3] = $5
	for (i = 6; i <= NF; i++) {
		if (split($i, call, ":") == 2) {
			caller[++count] = $3
			returns[count] = call[1]
			callee[count] = call[2]
		}
	}
}

END {
	for (i = 1; i <= count; i++) {
		if (callee[i] in image)
			printf names ? "%s%s" : "sample chain=kernel,%s,%s\n",
				frame(callee[i], inside[callee[i]]), frame(caller[i], returns[i])
	}
}
