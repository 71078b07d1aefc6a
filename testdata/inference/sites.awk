# Turns "objdump -dwr" into a line for each function:
#   IMAGE SECTION FUNCTION START, then some instruction starts, then RETURN:TARGET for each call.
# Numbers are hexadecimal: link addresses for vmlinux, offsets for a module, to which lead is added
# in .text. The target of an indirect call is "*".
function number(text,    i, value) {
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

# Only the last six digits take part in the sum, since awk has no 64-bit integers.
function address(text, plus,    cut) {
	cut = length(text) > 8 ? length(text) - 6 : 0
	return sprintf(cut ? "%s%06x" : "%s%x", substr(text, 1, cut),
		number(substr(text, cut + 1)) + plus + (section == ".text" ? lead : 0))
}

function finish() {
	if (line)
		print line calls
	line = calls = ""
}

BEGIN { FS = "\t" }

/^Disassembly of section/ { split($0, word, /[ :]/); section = word[4] }

# A RISC-V module keeps its local labels.
/^[0-9a-f]+ <(\.L|L0\^A).*>:$/ { next }

/^[0-9a-f]+ <.*>:$/ {
	finish()
	split($0, word, /[ <>]+/)
	sub(/^0+/, "", word[1])
	line = image " " section " " word[2] " " address(word[1])
	count = has_ended = 0
}

/^ *[0-9a-f]+:\t/ && !has_ended {
	gsub(/[ :]/, "", $1)
	gsub(/ /, "", $2)
	if (++count % 4 == 2)
		line = line " " address($1)
	if ($3 == "auipc")
		paired = $0 ~ /R_RISCV_CALL/ ? $NF : ""
	has_ended = $3 ~ /^(ret|br|bx|\.long|\.word)( |$)/ || ($3 == "pop" && $4 ~ /pc/) || $3 ~ /^blr *$/ && $4 == ""
	if (has_ended || $3 !~ /^(call|bl|blx|blr|bctrl|brasl|basr|jalr?)( |$)/)
		next
	target = "*"
	if ($0 ~ /R_[A-Z0-9_]+/)
		target = $NF
	else if ($3 == "jalr" && paired && length($2) == 8)
		target = paired
	else if (match($0, /<[^>]*>/))
		target = substr($0, RSTART + 1, RLENGTH - 2)
	sub(/[-+]0x.*/, "", target)
	calls = calls " " address($1, length($2) / 2) ":" target
}

END { finish() }
