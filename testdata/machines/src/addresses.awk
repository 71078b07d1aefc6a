# Turns "objdump -dw" into recipe lines, with each address relative to the variable named by base:
# F, its first instructions F.i0 to F.i7, and the return address of each call, F.ret1 and so on.
# A second function of one name is F.2.
BEGIN { FS = "\t" }

# A RISC-V module keeps its local labels.
/^[0-9a-f]+ <(\.L|L0\^A).*>:$/ { next }

/^[0-9a-f]+ <.*>:$/ {
	split($0, label, /[ <>]+/)
	name = label[2] (seen[label[2]]++ ? "." seen[label[2]] : "")
	printf "%slet %s=%s+0x%s", started++ ? "\n" : "", name, base, label[1]
	instructions = calls = 0
}

/^ *[0-9a-f]+:\t/ {
	gsub(/[ :]/, "", $1)
	gsub(/ /, "", $2)
	if (instructions < 8)
		printf " %s.i%d=%s+0x%s", name, instructions++, base, $1
	if ($3 ~ /^(call|bl|blx|blr|bctrl|brasl|basr|jalr?)( |$)/)
		printf " %s.ret%d=%s+0x%s+%d", name, ++calls, base, $1, length($2) / 2
}

END { print "" }
