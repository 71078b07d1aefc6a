#!/bin/sh
# Builds stacks.c for each architecture. Each program comes three times, with the same code and
# build id: with .eh_frame or .ARM.exidx, with .debug_frame alone, and with no table at all.
set -eu
cd "$(dirname "$0")"

build() {
	arch=$1 tools=$2
	shift 2
	mkdir -p "$arch/tables" "$arch/debug_frame" "$arch/bare"
	set -- "$tools-gcc" -O2 -static -nostdlib -no-pie -fno-pie -fno-stack-protector -fno-reorder-functions -Wl,--no-warn-rwx-segments \
		-Wl,--build-id=0x"$(printf %-8s "$arch" | od -An -tx1 | tr -d ' \n')",-z,noseparate-code,-z,max-page-size=4096 \
		-Wl,-T,stacks.ld -ffile-prefix-map="$PWD"=. stacks.c "$@"
	"$@" -fasynchronous-unwind-tables -o "$arch/tables/stacks"
	"$@" -g1 -fno-asynchronous-unwind-tables -fno-unwind-tables -o "$arch/debug_frame/stacks"
	"$tools-objcopy" --strip-debug -R .eh_frame -R .eh_frame_hdr "$arch/debug_frame/stacks" "$arch/bare/stacks"
	"$tools-objcopy" --compress-debug-sections "$arch/debug_frame/stacks"
	# For recipes: each function F, and the return address of each of its calls, F.ret1 and on.
	"$tools-objdump" -d --no-show-raw-insn "$arch/bare/stacks" | awk '
		/>:$/ { name = substr($2, 2, length($2) - 3); calls = called = 0; print "let " name "=0x" $1 }
		/^ *[0-9a-f]+:/ {
			if (called) print "let " name ".ret" ++calls "=0x" substr($1, 1, length($1) - 1)
			called = $2 ~ /^(call|bl|brasl|jal)$/
		}' >"$arch/addresses.txt"
	chmod -x "$arch"/*/stacks
}

build x86_64 x86_64-linux-gnu -Wl,--eh-frame-hdr -fno-omit-frame-pointer
build i386 i686-linux-gnu
build arm64 aarch64-linux-gnu -mbranch-protection=pac-ret
build arm arm-linux-gnueabihf -mthumb
build s390x s390x-linux-gnu -Wl,--eh-frame-hdr
build ppc64le powerpc64le-linux-gnu -Wl,--eh-frame-hdr
build riscv64 riscv64-linux-gnu -Wl,--eh-frame-hdr
