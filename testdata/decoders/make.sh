#!/bin/sh
# make.sh SAMPLER COUNT DIRECTORY
# Has objdump spell COUNT instructions of every row of each opcode table, into DIRECTORY/MACHINE.txt.
set -eu

sampler=$1 count=$2 directory=$3
samples=$(mktemp)
trap 'rm -f "$samples"' EXIT

spell() {
	machine=$1
	shift
	"$sampler" "$machine" "$count" >"$samples"
	# With no symbols to go by, objdump puts 0x before a target. It also leaves the bracket
	# of an s390 nop open when that has an index and no base.
	case $machine in
	s390x | ppc64le) bare='s/0x//g' ;;
	*) bare='/\tbc*\./s/0x//' ;;
	esac
	objdump -D -z -b binary --insn-width=16 "$@" "$samples" |
		sed -n -e "$bare" -e '/([^)]*$/d' \
			-e 's/^ *\([0-9a-f]*:\t[0-9a-f ]*[0-9a-f]\) *\t/\1\t/p' >"$directory/$machine.txt"
}

spell x86_64 -m i386:x86-64
spell s390x -m s390:64-bit
spell ppc64le -m powerpc:common64 -EL -M power10,any
spell arm64 -m aarch64
spell arm -m arm
spell thumb -m arm -M force-thumb
