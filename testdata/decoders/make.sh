#!/bin/sh
# make.sh SAMPLER COUNT DIRECTORY
# Has objdump spell COUNT instructions of every row of each opcode table, into DIRECTORY/MACHINE.txt.
# The newest extensions of RISC-V are done only if NEWER_OBJDUMP names one of version 2.45 or later.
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

# objdump learns RISC-V's extensions from a mapping symbol.
spell_riscv() {
	riscv64-linux-gnu-objcopy -I binary -O elf64-littleriscv --add-symbol "\$xrv64gqcvh_$2=.text:0,local" \
		--rename-section .data=.text,code,alloc,load,contents "$samples" "$samples.o"
	"$1" -d -z --insn-width=16 "$samples.o" |
		sed -n -e 's/ [#<].*//' -e 's/^ *\([0-9a-f]*:\t[0-9a-f ]*[0-9a-f]\) *\t/\1\t/p'
	rm "$samples.o"
}

# Version 2.40 takes what it does not know for data, or for vmsge.vx.
known=zicbom_zicbop_zicboz_zihintpause_zawrs_zfh_zba_zbb_zbc_zbs_zk_zks_svinval
"$sampler" riscv64 "$count" >"$samples"
spell_riscv objdump $known | grep -Ev '\.[24]byte|vmsge\.vx' >"$directory/riscv64.txt"
if [ -n "${NEWER_OBJDUMP-}" ]; then
	spell_riscv "$NEWER_OBJDUMP" \
		${known}_zicond_zabha_zacas_zfa_zcmop_zvbb_zvbc_zvkg_zvkned_zvknhb_zvksed_zvksh |
		awk 'NR == FNR { known[$1]; next } !($1 in known)' "$directory/riscv64.txt" - \
			>"$directory/riscv64-newer.txt"
fi
