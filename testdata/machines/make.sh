#!/bin/sh
# usage: testdata/machines/make.sh MKCAPTURE ARCH
# Remakes testdata/machines/ARCH. Every address comes from binutils, and none from postperf.
# shellcheck disable=SC2086 # flags are lists of words
set -eu

mkcapture=$1 arch=$2
here=testdata/machines
out=$here/$arch
release=6.1.0-demo
modules=lib/modules/$release/kernel
vmlinux=$out/root/boot/vmlinux-$release
reader=$out/root/usr/bin/reader
endian=little word=8 uname=$arch anchor=_text slide=0 module_size=0x4000
kernel_flags='' module_flags='' user_base=0x5500000000

case $arch in
s390x)
	cross=s390x-linux-gnu endian=big link=0x100000 user_base=0x2aa00000000
	fs_base=0x3ff80010000 hash_base=0x3ff80020000 module_flags=-fPIC
	;;
x86_64)
	cross=x86_64-linux-gnu link=0xffffffff81000000 slide=0x1e00000 user_base=0x555555554000
	fs_base=0xffffffffc0010000 hash_base=0xffffffffc0020000
	kernel_flags='-mcmodel=kernel -mno-red-zone -fcf-protection=none'
	;;
arm64)
	cross=aarch64-linux-gnu uname=aarch64 link=0xffff800008010000 slide=0x2400000 anchor=_stext
	fs_base=0xffff800003010000 hash_base=0xffff800003020000
	;;
arm)
	cross=arm-linux-gnueabihf uname=armv7l word=4 link=0xc0300000 anchor=_stext user_base=0x400000
	fs_base=0xbf010000 hash_base=0xbf020000 kernel_flags=-marm
	;;
ppc64le)
	cross=powerpc64le-linux-gnu link=0xc000000000000000 module_size=0x30000 user_base=0x120000000
	fs_base=0xc008000000400000 hash_base=0xc008000000480000 kernel_flags=-mtraceback=no
	;;
riscv64)
	cross=riscv64-linux-gnu link=0xffffffff80002000 slide=0x4000000 user_base=0x555555554000
	fs_base=0xffffffff04e10000 hash_base=0xffffffff04e20000 kernel_flags='-mcmodel=medany -mno-relax'
	;;
*) echo "$0: unknown architecture: $arch" >&2 && exit 2 ;;
esac

# usage: compile OUTPUT ARGUMENT...
compile() {
	output=$PWD/$1
	shift
	(cd $here/src && "$cross-gcc" -O1 -g -nostdlib -ffreestanding -fno-stack-protector \
		-ffile-prefix-map="$PWD"=/src -DRELEASE="\"$release\"" -Wl,--build-id=sha1 -o "$output" "$@")
	chmod 644 "$output"
}

build_images() {
	kernel_flags="$kernel_flags -fno-pie -fno-asynchronous-unwind-tables"
	compile $vmlinux $kernel_flags -static -no-pie kernel_core.c kernel_fs.c \
		-Wl,--defsym=LINK_ADDRESS=$link,-T,vmlinux.lds,-n,--no-warn-rwx-segments
	for name in demo_fs demo_hash; do
		compile $out/root/$modules/$name.ko $kernel_flags $module_flags -DNAME="\"$name\"" -r $name.c
	done
	compile $reader -fpie -pie reader.c \
		-Wl,--no-dynamic-linker,-z,max-page-size=4096,-z,noseparate-code,-z,norelro
}

# usage: bytes_before_text MODULE
# The s390 loader starts a module with a GOT and a PLT.
bytes_before_text() {
	[ $arch = s390x ] || { echo 0 && return; }
	"$cross-readelf" -rW "$1" | awk -f $here/src/s390_lead.awk
}

# usage: addresses VARIABLE OBJDUMP_ARGUMENT...
addresses() {
	base=$1
	shift
	"$cross-objdump" -dw "$@" | awk -v base=$base -f $here/src/addresses.awk
}

build_id() {
	"$cross-readelf" -nW "$1" | sed -n 's/.*Build ID: //p'
}

write_addresses() {
	echo "let slide=$slide reader.base=$user_base module_size=$module_size"
	"$cross-nm" $vmlinux | awk '$3 ~ /^_(s|e|)text$/ { print "let " $3 "=slide+0x" $1 }'
	addresses slide $vmlinux
	for module in demo_fs=$fs_base demo_hash=$hash_base; do
		name=${module%=*}
		file=$out/root/$modules/$name.ko
		echo "let $name.base=${module#*=} $name.text=$name.base+$(bytes_before_text $file)"
		addresses $name.text -j .text $file
	done
	addresses reader.base -j .text $reader
}

write_header() {
	cat <<-EOF
		format endian=$endian word=$word
		include $out/addresses.txt
		header hostname=demo-$arch release=$release version=6.1 arch=$uname cpus=2 memory=1048576
		header cmdline="perf record -a -g"
		build_id path=[kernel.kallsyms] id=$(build_id $vmlinux)
	EOF
	for path in $modules/demo_fs.ko $modules/demo_hash.ko usr/bin/reader; do
		echo "build_id path=/$path id=$(build_id $out/root/$path)"
	done
}

write_maps() {
	cat <<-EOF
		mmap time=0 pid=-1 tid=0 start=$anchor len=_etext-$anchor pgoff=$anchor path=[kernel.kallsyms]$anchor
		mmap time=0 pid=-1 tid=0 start=demo_fs.text len=module_size path=/$modules/demo_fs.ko
		mmap time=0 pid=-1 tid=0 start=demo_hash.text len=module_size path=/$modules/demo_hash.ko
		comm time=0 pid=100 name=reader
		mmap2 time=0 pid=100 start=reader.base len=0x1000 path=/usr/bin/reader
	EOF
}

rm -rf $out
mkdir -p $out/root/boot $out/root/usr/bin $out/root/$modules
build_images
write_addresses >$out/addresses.txt
write_header >$out/header.txt
write_maps >$out/maps.txt
printf '%s\n' "include $out/header.txt" 'event period=1000000' "include $out/maps.txt" >$out/machine.txt
cat $out/machine.txt $here/src/samples.txt | "$mkcapture" $out/perf.data
