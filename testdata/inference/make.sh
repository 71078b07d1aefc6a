#!/bin/sh
# usage: testdata/inference/make.sh MKCAPTURE ARCH
# Remakes a kernel and modules with enough calls to infer from, and sites.txt from binutils.
# shellcheck disable=SC2086 # flags are lists of words
set -eu

mkcapture=$1 arch=$2
here=testdata/inference
out=$here/$arch
flags='' module_flags=''

case $arch in
s390x) cross=s390x-linux-gnu link=0x100000 module_flags=-fPIC ;;
x86_64) cross=x86_64-linux-gnu link=0xffffffff81000000 flags='-mcmodel=kernel -fcf-protection=none' ;;
arm64) cross=aarch64-linux-gnu link=0xffff800008010000 ;;
arm) cross=arm-linux-gnueabihf link=0xc0300000 flags=-marm ;;
ppc64le) cross=powerpc64le-linux-gnu link=0xc000000000000000 flags=-mtraceback=no ;;
riscv64) cross=riscv64-linux-gnu link=0xffffffff80002000 flags='-mcmodel=medany -mno-relax' ;;
*) echo "$0: unknown architecture: $arch" >&2 && exit 2 ;;
esac

# usage: compile NAME SEED OUTPUT ARGUMENT...
compile() {
	name=$1 seed=$2 output=$3
	shift 3
	awk -v name="$name" -v seed="$seed" -f $here/program.awk |
		"$cross-gcc" -Os -nostdlib -ffreestanding -fno-stack-protector -fno-pie \
			-fno-asynchronous-unwind-tables $flags "$@" -Wl,--build-id=sha1 -o "$output" -x c -
	chmod 644 "$output"
}

# usage: bytes_before_text MODULE
bytes_before_text() {
	[ $arch = s390x ] || { echo 0 && return; }
	"$cross-readelf" -rW "$1" | awk -f testdata/machines/src/s390_lead.awk
}

# usage: list_sites IMAGE FILE LEAD
list_sites() {
	"$cross-objdump" -dwr "$2" | awk -v image="$1" -v lead="$3" -f $here/sites.awk
}

rm -rf $out
mkdir -p $out
for kernel in 1:$out/vmlinux 2:$out/other-build; do
	compile kernel "${kernel%%:*}" "${kernel#*:}" -static -no-pie \
		-Wl,--defsym=LINK_ADDRESS=$link,-T,testdata/machines/src/vmlinux.lds,-n,--no-warn-rwx-segments
done
list_sites vmlinux $out/vmlinux 0 >$out/sites.txt
# The twins have the same code, so nothing can tell them apart.
for module in alpha=11 beta=12 gamma=13 twin1=14 twin2=14; do
	file=$out/${module%=*}.ko
	compile "${module%=*}" "${module#*=}" $file $module_flags -r
	list_sites "${module%=*}" $file "$(bytes_before_text $file)" >>$out/sites.txt
done

[ $arch = x86_64 ] || exit 0
{
	echo 'header arch=x86_64 release=6.1.0-demo'
	echo 'event period=1000000'
	echo 'let vmlinux=0x1e00000 alpha=0xffffffffc0123000'
	awk -v placed='vmlinux alpha' -f $here/samples.awk $out/sites.txt
} | "$mkcapture" $here/restricted.data
