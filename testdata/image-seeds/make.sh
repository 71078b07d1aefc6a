#!/bin/sh
# Remakes the seeds of the fuzzers that read saved text files and unwind, and those archives that
# the archive fuzzer could not reach by itself. Nothing is compressed, so that changes get through.
set -eu

work=$(mktemp -d) seeds=$PWD/testdata/fuzz machine=testdata/machines/s390x
trap 'rm -rf "$work"' EXIT
mkdir -p "$seeds/saved_files" "$seeds/unwinding"

target="-q -i $machine/perf.data --symfs $machine/root"
# shellcheck disable=SC2086 # several words
{
	postperf kallsyms $target >"$seeds/saved_files/kallsyms"
	postperf maps --sections $target >"$seeds/saved_files/sections"
}
printf 'demo_%s 16384 0 - Live 0x000003ff800%s0000\n' fs 1 hash 2 >"$seeds/saved_files/modules"

for program in testdata/unwind/*/*/stacks; do
	place=${program#testdata/unwind/} place=${place%/stacks}
	ln -sf "../../${program#testdata/}" "$seeds/unwinding/${place%/*}-${place#*/}"
done

pack() {
	tar --format=ustar --owner=0 --group=0 --numeric-owner --mtime=@0 --sort=name -b1 -cf "$@"
}

mkdir -p "$work/root/usr/bin" "$work/root/boot" "$work/top/usr" "$work/image/a" "$work/image/b"
printf 'elf machine=s390x\nsection addr=0x1000 size=8\nsymbol name=main value=0x1000 size=8\n' |
	mkelf "$work/root/usr/bin/reader"
cd "$work/root"
cp usr/bin/reader boot/vmlinux-6.1.0
ln -s usr/bin bin
find . -exec touch -h -d @0 {} +
rm -f "$seeds/archive/files.zip"
zip -qry0X "$seeds/archive/files.zip" bin usr
for format in bin odc; do
	printf 'bin\nusr/bin/reader\n' | cpio --quiet -o -H $format -R 0:0 --reproducible >"$seeds/archive/$format.cpio"
done
# The binary form has too short a magic number to be taken for an archive, except in a package.
{
	printf '\355\253\356\333\003' && head -c 91 /dev/zero
	for _ in signature header; do
		printf '\216\255\350\001' && head -c 12 /dev/zero
	done
	cat "$seeds/archive/bin.cpio"
} >"$seeds/archive/binary-cpio.rpm"
rm "$seeds/archive/bin.cpio"
ln -sf ../archive/files.zip "$seeds/zip_directory/files.zip"

md5sum boot/vmlinux-6.1.0 usr/bin/reader >../md5sums
pack ../data.tar boot/vmlinux-6.1.0 usr/bin/reader
pack ../image/a/layer.tar bin usr
cd ..
pack control.tar ./md5sums
echo 2.0 >debian-binary
rm -f "$seeds/archive/summed.deb"
ar rcSD "$seeds/archive/summed.deb" debian-binary control.tar data.tar

: >top/.wh.bin
: >top/usr/.wh..wh..opq
pack image/b/layer.tar -C top .wh.bin usr
echo '[{"RepoTags": ["shop:1"], "Layers": ["b/layer.tar", "a/layer.tar", "b/layer.tar"]}]' >image/manifest.json
pack "$seeds/archive/container.tar" -C image a/layer.tar b/layer.tar manifest.json
