#!/bin/sh
# usage: deb.sh WORK_DIR VERSION OUTPUT_DIR
# Makes a package of what was installed in WORK_DIR/debian/postperf.
set -eu
umask 022

version=$2 output=$(realpath "$3") root=debian/postperf
docs=$root/usr/share/doc/postperf
cd "$1"

strip --strip-unneeded $root/usr/bin/postperf $root/usr/lib/*/libpostperf.so.0
gzip -9n $root/usr/share/man/man1/postperf.1
{
	cat $docs/LICENSE
	printf '\n%s\n' 'The binaries include libiberty, which is under the LGPL: see docs/demangling.md.'
} >$docs/copyright
mkdir $root/DEBIAN
echo 'Source: postperf' >debian/control
depends=$(dpkg-shlibdeps -O $root/usr/bin/postperf $root/usr/lib/*/libpostperf.so.0)

(cd $root && find usr -type f | sort | xargs md5sum) >$root/DEBIAN/md5sums
echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
echo "libpostperf 0 postperf (>= $version)" >$root/DEBIAN/shlibs
cat >$root/DEBIAN/control <<EOF
Package: postperf
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: ${depends#*=}
Section: devel
Priority: optional
Description: analyse perf and ftrace captures away from the target
 Names, annotates, reports and compares the samples of a Linux perf.data or
 trace.dat from another machine, given that machine's kernel, modules and
 programs. It also measures waits, and writes kprobe and uprobe definitions
 for that machine. Includes libpostperf.
EOF
dpkg-deb --root-owner-group --build $root "$output"
