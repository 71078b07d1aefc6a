#!/bin/sh
# usage: need.sh check|install GROUP...
# Finds what the named groups need and this machine lacks. "check" names the packages and fails.
# "install" gets them with apt-get, saying so first; where there is no apt-get it acts as "check".
set -eu

# GROUP, how to look for it, what to look for (a library with its least version), Debian's package, Fedora's package
requirements() {
	cat <<-EOF
		build program ${CC:-cc} gcc gcc
		build header stdio.h libc6-dev glibc-devel
		build program ${PKG_CONFIG:-pkg-config} pkg-config pkgconf-pkg-config
		build library libelf >= 0.176 libelf-dev elfutils-libelf-devel
		build library libdw >= 0.176 libdw-dev elfutils-devel
		build library capstone >= 4.0 libcapstone-dev capstone-devel
		build library libzstd >= 1.4.0 libzstd-dev libzstd-devel
		build library liblzma >= 5.2 liblzma-dev xz-devel
		build library liblz4 >= 1.8 liblz4-dev lz4-devel
		build library zlib >= 1.2.9 zlib1g-dev zlib-devel
		build library libxxhash >= 0.8.0 libxxhash-dev xxhash-devel
		build header bzlib.h libbz2-dev bzip2-devel
		build library nettle >= 3.4 nettle-dev nettle-devel
		build library libarchive >= 3.3 libarchive-dev libarchive-devel
		build library jansson >= 2.11 libjansson-dev jansson-devel
		build library libbpf >= 0.6 libbpf-dev libbpf-devel
		build library libseccomp >= 2.5 libseccomp-dev libseccomp-devel
		build library ncursesw >= 6.0 libncurses-dev ncurses-devel
		demangle header libiberty/demangle.h libiberty-dev -
		test library cmocka libcmocka-dev libcmocka-devel
		test program strace strace strace
		test program protoc protobuf-compiler protobuf-compiler
		test program xz xz-utils xz
		test program zstd zstd zstd
		test program bzip2 bzip2 bzip2
		test program lz4 lz4 lz4
		test program lzop lzop lzop
		test program cpio cpio cpio
		test program zip zip zip
		test program jq jq jq
		test program xmllint libxml2-utils libxml2
		test program tmux tmux tmux
		fuzz program clang clang clang
		fuzz package libclang-rt-dev libclang-rt-dev compiler-rt
		deb program dpkg-shlibdeps dpkg-dev dpkg-dev
		testdata program x86_64-linux-gnu-gcc gcc-x86-64-linux-gnu -
		testdata program i686-linux-gnu-gcc gcc-i686-linux-gnu -
		testdata program s390x-linux-gnu-gcc gcc-s390x-linux-gnu -
		testdata program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu -
		testdata program arm-linux-gnueabihf-gcc gcc-arm-linux-gnueabihf -
		testdata program powerpc64le-linux-gnu-gcc gcc-powerpc64le-linux-gnu -
		testdata program riscv64-linux-gnu-gcc gcc-riscv64-linux-gnu -
		testdata program dwz dwz dwz
		testdata program pahole pahole dwarves
		testdata program llvm-symbolizer-14 llvm-14 -
		testdata program rpmbuild rpm rpm-build
		testdata package binutils-multiarch binutils-multiarch -
		testdata program clang clang clang
		lint program clang-format-14 clang-format-14 -
		lint program clang-tidy-14 clang-tidy-14 -
		lint program clang clang clang
		lint program shellcheck shellcheck ShellCheck
		lint program groff groff-base groff-base
		lint program zsh zsh zsh
		lint program make make make
		lint program git git git
		javascript program eslint eslint -
		javascript program tsc node-typescript typescript
		peers program perf linux-perf perf
		peers program trace-cmd trace-cmd trace-cmd
		peers package binutils-multiarch binutils-multiarch -
		peers program node nodejs nodejs
		peers program chromium chromium chromium
		peers program chromium-headless-shell chromium-headless-shell -
		peers program go golang-go golang
		peers package libdevel-nytprof-perl libdevel-nytprof-perl perl-Devel-NYTProf
		lab program python3 python3 python3
		lab package kmod kmod kmod
		lab program /usr/bin/time time time
		lab package binutils-multiarch binutils-multiarch -
	EOF
}

# The first word of a command such as "ccache gcc" is the program.
is_present() {
	case $1 in
	program) command -v "${2%% *}" ;;
	library) ${PKG_CONFIG:-pkg-config} --exists "$2" ;;
	header) ${CC:-cc} -E -include "$2" -xc /dev/null ;;
	package) ! command -v dpkg-query || dpkg-query -W -f '${Status}' "$2" | grep 'ok installed' ;;
	esac >/dev/null 2>&1 </dev/null
}

# Sets $debian and $fedora to the packages that the groups in $1 lack.
find_missing() {
	debian='' fedora='' too_old=''
	while read -r group kind rest; do
		case " $1 " in *" $group "*) ;; *) continue ;; esac
		is_present "$kind" "${rest% * *}" && continue
		if [ "$kind" = library ] && is_present library "${rest%% *}"; then
			too_old="$too_old${too_old:+, }${rest% * *}"
		fi
		packages=${rest#"${rest% * *}" }
		case "$debian " in *" ${packages% *} "*) continue ;; esac
		debian="$debian ${packages% *}"
		[ "${packages#* }" = - ] || fedora="$fedora ${packages#* }"
	done <<-EOF
		$(requirements)
	EOF
}

# A machine that has just booted often runs apt by itself. apt-get can wait for dpkg's lock, but not
# for those on its lists and its downloads, so this tries again for up to ten minutes.
apt_get() {
	tries=0
	until said=$($sudo env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" 2>&1 >&3); do
		case $said in *'Could not get lock'*) tries=$((tries + 1)) ;; *) tries=300 ;; esac
		[ $tries -lt 300 ] || { echo "$said" && return 1; }
		[ $tries -gt 1 ] || echo 'Waiting for another program to finish with apt.'
		sleep 2
	done
	[ -z "$said" ] || echo "$said"
} 3>&2 >&2

action=$1
shift
find_missing "$*"
[ -n "$debian" ] || exit 0

sudo=''
[ "$(id -u)" = 0 ] || sudo=sudo
if [ "$action" = install ] && command -v apt-get >/dev/null && command -v "${sudo:-sh}" >/dev/null; then
	echo "Installing with ${sudo:+sudo }apt-get:$debian" >&2
	apt_get update || echo 'Going on with the package lists at hand.' >&2
	# shellcheck disable=SC2086 # one word a package
	apt_get install -y --no-install-recommends $debian
	exit
fi

# Demangling is optional, so it alone stops nothing.
[ "$debian" != ' libiberty-dev' ] || exit 0
{
	echo 'Some packages are missing. Install them, then run make again:'
	echo "  Debian, Ubuntu:  apt-get install$debian"
	[ -z "$fedora" ] || echo "  Fedora, RHEL:    dnf install$fedora"
	[ -z "$too_old" ] || echo "Some are installed but too old. The build needs $too_old."
} >&2
exit 1
