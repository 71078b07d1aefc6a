#!/bin/sh
# usage: tests/clean_root.sh DIRECTORY [MIRROR]
# Checks a release in new Debian roots under DIRECTORY: the README's commands, and an install from
# git, from the source archive and from the package, each with its sources gone. Needs root and
# debootstrap. It tests what is committed, and leaves the roots for inspection.
set -eu

[ $# -ge 1 ] || { echo "usage: $0 DIRECTORY [MIRROR]" >&2 && exit 2; }
work=$(realpath "$1")
mkdir "$work"

# usage: inside ROOT SCRIPT
# The mounts live in a namespace of their own, so none outlasts the script. The caller's CC and the
# like stay outside.
inside() {
	echo "== $1: $2"
	# shellcheck disable=SC2016 # for the inner shell
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root http_proxy="${http_proxy-}" \
		unshare --mount sh -c 'mount -t proc proc "$0/proc" && mount -t devpts devpts "$0/dev/pts" &&
		exec chroot "$0" sh -ec "$1"' "$work/$1" "$2"
}

works='postperf report -i /s390x/perf.data --symfs /s390x/root --strict | grep -m1 hash_round'

debootstrap --variant=minbase bookworm "$work/source" ${2:+"$2"}
cp -r testdata/machines/s390x "$work/source"
cp -a "$work/source" "$work/package"
git clone -q --bare . "$work/source/postperf.git"

inside source 'apt-get -qq update && apt-get -qq install -y --no-install-recommends git make'
inside source 'git clone -q file:///postperf.git /src && cd /src && make demo'
inside source 'cd /src && make -s install dist && mv postperf-*.tar.gz / && make -s deb && mv ./*.deb /'
inside source "mv /src /moved && $works"
inside source 'tar -xf postperf-*.tar.gz && cd postperf-*/ && make -s uninstall && ! command -v postperf'
inside source "make -s -j$(nproc) -C postperf-*/ install && rm -r postperf-*/ && $works"

cp "$work"/source/postperf_*.deb "$work/package"
inside package "apt-get -qq update && apt-get -qq install -y /postperf_*.deb && $works"

# Last, so that the packages which only the tests need cannot hide one that the build needs.
inside source 'mv /moved /src && cd /src && make test'
echo 'The release works in a clean root.'
