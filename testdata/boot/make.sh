#!/bin/sh
# Makes the manual's example of a boot image, and the seeds of the fuzzers that read such files.
set -eu

T=$(mktemp -d) seeds=testdata/fuzz/boot_image
trap 'rm -rf "$T"' EXIT
# shellcheck source=tests/cli/boot_image_test.sh
. tests/cli/boot_image_test.sh

# usage: small MEMORY_FIELDS KALLSYMS_FIELDS HEADER
small() {
	mkmemory - <<-EOF
		memory base=0x100000 $1
		symbol name=_text
		put at=0x100038 data=$3
		symbol name=_stext
		symbol name=vector_swi
		fillers count=6
		symbol name=_etext
		put text="Linux version 6.1.0" data=00
		kallsyms $2
	EOF
}

use_machine x86_64
make_memory form=percpu && make_stripped
xz <"$T/stripped" >"$T/packed"
wrap bzimage "$T/packed" testdata/boot/vmlinuz-6.1.0-demo

small relocation=1027 'form=offsets order' 41524d64 >$seeds/arm64
small 'endian=big' 'form=words wide' 41524d64 >$seeds/old
small '' 'form=relative addresses_last align=4' 52534305 >$seeds/riscv
# The tables of alternatives and of ftrace's sites, which no symbol leads to.
mkmemory $seeds/tables <<-EOF
	memory base=0x100000
	symbol name=_text
	put at=0x100038 data=41524d64
	symbol name=_stext
	fillers count=6
	symbol name=_etext
	symbol name=_sinittext
	put words=0,0
	symbol name=_einittext
	put words=-64,-64,0x04040000 repeat=16
	put words=0x100048 width=8 repeat=1024
	put text="Linux version 6.1.0" data=00
	kallsyms form=offsets
EOF
small word=4 form=offsets 00000000 >"$T/arm"
mkelf $seeds/stripped <<-EOF
	elf machine=x86_64 type=exec
	section name=.text addr=0x100000 data=@$seeds/riscv
EOF
for kind in bzimage zimage zboot uboot android0 unified s390; do
	wrap $kind "$T/arm" $seeds/$kind
done
lz4 -lc <"$T/arm" >testdata/fuzz/compressed/lz4-legacy
lz4 -c <"$T/arm" >testdata/fuzz/compressed/lz4
touch -d @0 "$T/arm" && lzop -nc <"$T/arm" >testdata/fuzz/compressed/lzop
wrap zimage testdata/fuzz/compressed/lz4-legacy $seeds/packed
