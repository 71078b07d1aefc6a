#!/bin/sh
# Remakes images that have BTF. Each of dwarf/ has a twin in bare/ with no DWARF.
# shellcheck disable=SC2086 # flags are lists of words
set -eu

cd testdata/btf
common="-O2 -g -ffreestanding -fno-stack-protector -fno-pie -fno-asynchronous-unwind-tables -ffile-prefix-map=$PWD=/src"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf dwarf bare
mkdir dwarf bare

# usage: make_bare NAME [PAHOLE_OPTION...]
make_bare() {
	name=$1
	shift
	pahole --btf_encode_detached "$scratch/$name" "$@" "dwarf/$name"
	llvm-objcopy-14 --strip-debug --add-section .BTF="$scratch/$name" "dwarf/$name" "bare/$name"
	chmod 644 "dwarf/$name" "bare/$name"
}

# Clang builds for every architecture, and records __user.
while read -r arch flags; do
	clang $common $flags -c -o "dwarf/$arch.ko" src/calls.c
	make_bare "$arch.ko"
done <<-EOF
	x86_64 --target=x86_64-linux-gnu
	i386 --target=i686-linux-gnu -mregparm=3 -freg-struct-return
	arm64 --target=aarch64-linux-gnu
	arm --target=arm-linux-gnueabi -march=armv7-a -marm
	s390x --target=s390x-linux-gnu
	ppc64le --target=powerpc64le-linux-gnu
EOF

x86_64-linux-gnu-gcc $common -mcmodel=kernel -fno-ipa-icf -nostdlib -static -no-pie -o dwarf/vmlinux src/kernel.c src/twin.c \
	-Wl,--defsym=LINK_ADDRESS=0xffffffff81000000,-T,../probe/src/vmlinux.lds,-n,--no-warn-rwx-segments,--build-id=sha1
make_bare vmlinux
x86_64-linux-gnu-gcc $common -mcmodel=kernel -c -o dwarf/toyfs.ko src/toyfs.c
make_bare toyfs.ko --btf_base "$scratch/vmlinux"
