#!/bin/sh
# Remakes testdata/images from the s390x machine: split files, packages, and programs with a PLT.
# case-v1.tar.zst is never remade: it shows that old bundles still open.
set -eu

here=testdata/images
root=testdata/machines/s390x/root
release=6.1.0-demo
objcopy=s390x-linux-gnu-objcopy
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SOURCE_DATE_EPOCH=1700000000

# usage: split FILE OUTPUT STRIP_OPTION...
split() {
	whole=$1 output=$2
	shift 2
	$objcopy --only-keep-debug --compress-debug-sections=zlib "$whole" "$output.debug"
	$objcopy "$@" --add-gnu-debuglink="$output.debug" "$whole" "$output"
}

make_split_files() {
	split $root/boot/vmlinux-$release $here/split/vmlinux --strip-all
	split $root/lib/modules/$release/kernel/demo_fs.ko $here/split/demo_fs.ko --strip-debug
	split $root/usr/bin/reader $here/split/reader --strip-all
	$objcopy -R .note.gnu.build-id $root/usr/bin/reader "$work/reader"
	split "$work/reader" $here/no-id/reader --strip-all
	$objcopy --strip-debug $here/split/reader.debug "$work/mini"
	xz "$work/mini"
	$objcopy --add-section .gnu_debugdata="$work/mini.xz" $here/split/reader $here/mini/reader
}

make_dwz_files() {
	cp $root/usr/bin/reader "$work/one" && cp $root/usr/bin/reader "$work/two"
	dwz -m $here/dwz/common.debug -M /usr/lib/debug/.dwz/common.debug "$work/one" "$work/two"
	cp "$work/one" $here/dwz/reader
}

make_deb() {
	mkdir -p "$work/deb/DEBIAN" "$work/deb/usr/lib/debug"
	cp -r $root/boot $root/lib "$work/deb/usr/lib/debug"
	printf '%s\n' "Package: linux-image-$release-dbg" 'Version: 1' 'Architecture: s390x' \
		'Maintainer: postperf' 'Description: A test fixture' >"$work/deb/DEBIAN/control"
	dpkg-deb --root-owner-group -Zxz -b "$work/deb" $here/kernel.deb >/dev/null
}

# As Fedora has it: a whole vmlinux, and only the debug part of each module.
make_rpm() {
	modules=$work/payload/usr/lib/debug/lib/modules/$release
	mkdir -p "$modules/kernel"
	cp $root/boot/vmlinux-$release "$modules/vmlinux"
	for name in demo_fs demo_hash; do
		$objcopy --only-keep-debug $root/lib/modules/$release/kernel/$name.ko \
			"$modules/kernel/$name.ko.debug"
	done
	rpmbuild --quiet -bb --target s390x -D "_topdir $work/rpm" -D "payload $work/payload" \
		-D '_buildhost demo' -D '_build_id_links none' -D '__os_install_post %nil' \
		-D '_binary_payload w19.zstdio' -D 'use_source_date_epoch_as_buildtime 1' \
		-D 'clamp_mtime_to_source_date_epoch 1' $here/src/kernel.spec >/dev/null
	cp "$work"/rpm/RPMS/s390x/*.rpm $here/kernel.rpm
}

# usage: make_plt NAME TRIPLE FLAG...
# NAME.txt has objdump's view of the stubs. On ppc64 it says name@plt for the lazy binder's branches.
make_plt() {
	name=$1 cross=$2
	shift 2
	set -- -O1 -nostdlib -shared -fPIC -Wl,-z,max-page-size=4096,-z,noseparate-code,-z,norelro "$@"
	"$cross-gcc" "$@" -o "$work/libcallee.so" -Wl,-soname,libcallee.so $here/src/callee.c
	"$cross-gcc" "$@" -o "$here/plt/$name" $here/src/caller.c "$work/libcallee.so"
	"$cross-objdump" -d "$here/plt/$name" |
		sed -E '/<__glink_PLTresolve>:/q; s/<[0-9a-f]+\.plt_call\.([a-z]+)>/<\1@plt>/' |
		sed -nE 's/^0*([0-9a-f]+) <([a-z]+@plt)>:$/\1 \2/p' >"$here/plt/$name.txt"
}

rm -rf $here/split $here/no-id $here/mini $here/dwz $here/plt
mkdir $here/split $here/no-id $here/mini $here/dwz $here/plt
make_split_files
make_dwz_files
make_deb
make_rpm
make_plt x86_64 x86_64-linux-gnu -fcf-protection=none
make_plt x86_64-ibt x86_64-linux-gnu -fcf-protection=full -Wl,-z,ibtplt
make_plt i386 x86_64-linux-gnu -m32
make_plt arm64 aarch64-linux-gnu
make_plt arm64-pac aarch64-linux-gnu -mbranch-protection=standard -Wl,-z,pac-plt
make_plt arm arm-linux-gnueabihf
make_plt s390x s390x-linux-gnu
make_plt ppc64le powerpc64le-linux-gnu
make_plt riscv64 riscv64-linux-gnu
chmod 644 $here/split/* $here/no-id/* $here/mini/* $here/dwz/* $here/plt/*
