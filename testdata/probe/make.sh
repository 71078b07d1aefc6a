#!/bin/sh
# usage: testdata/probe/make.sh ARCH
# Remakes a small vmlinux in which gcc makes clones, parts and cold pieces, and a module for it.
# shellcheck disable=SC2086 # flags are lists of words
set -eu

arch=$1
out=$PWD/testdata/probe/$arch
flags='' module=no

case $arch in
x86_64)
	cross=x86_64-linux-gnu link=0xffffffff81000000 module=yes
	flags='-mcmodel=kernel -mno-red-zone -fcf-protection=branch -pg -mfentry -mrecord-mcount -DHAS_FTRACE'
	;;
i386) cross=i686-linux-gnu link=0xc1000000 flags='-mregparm=3 -gdwarf-4' ;;
arm64)
	cross=aarch64-linux-gnu link=0xffff800008010000
	flags='-mbranch-protection=bti -fpatchable-function-entry=2 -DHAS_FTRACE'
	;;
arm) cross=arm-linux-gnueabihf link=0xc0300000 flags=-marm module=yes ;;
s390x) cross=s390x-linux-gnu link=0x100000 flags='-march=z13 -msoft-float' ;;
ppc64le) cross=powerpc64le-linux-gnu link=0xc000000000000000 flags=-mtraceback=no ;;
riscv64)
	cross=riscv64-linux-gnu link=0xffffffff80002000
	flags='-mcmodel=medany -mno-relax -fpatchable-function-entry=4 -DHAS_FTRACE'
	;;
*) echo "$0: unknown architecture: $arch" >&2 && exit 2 ;;
esac

compile() {
	"$cross-gcc" -O2 -g $flags -nostdlib -ffreestanding -fno-stack-protector -fno-pie \
		-fno-asynchronous-unwind-tables -fno-ipa-icf -ffile-prefix-map="$PWD"=/src \
		-Wa,--noexecstack -Wl,--build-id=sha1 "$@"
}

rm -rf "$out"
mkdir -p "$out"
cd testdata/probe/src
compile -static -no-pie -o "$out/vmlinux" a.c b.c entry.S \
	-Wl,--defsym=LINK_ADDRESS=$link,-T,vmlinux.lds,-n,--no-warn-rwx-segments
[ $module = no ] || compile -r -o "$out/demo-fs.ko" module_a.c module_b.c
chmod 644 "$out"/*
