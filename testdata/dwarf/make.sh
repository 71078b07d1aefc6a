#!/bin/sh
# Remakes one program in each form that DWARF comes in. NAME.lines has what llvm-symbolizer says of
# every address of its code: "OFFSET FUNCTION FILE:LINE", and the same for each caller.
set -eu

compile() {
	"$@" -O2 -ffile-prefix-map="$PWD"=/src -fno-asynchronous-unwind-tables -nostdlib first.c second.c
}

describe() {
	llvm-objdump-14 -h "$1" | awk '$2 == ".text" { print $3, $4 }' | {
		read -r size start
		seq $((0x$start)) $((0x$start + 0x$size - 1))
	} | llvm-symbolizer-14 --basenames --functions=short -e "$1" | awk -v RS= '
		!/\?\?/ { line = NR - 1; for (i = 1; i <= NF; i++) { sub(/:[0-9]+$/, "", $i); line = line " " $i }
			print line }' >"$1.lines"
}

# llvm-symbolizer is misled by discarded code, so it is asked about a build that has none.
program() {
	name=$1
	shift
	for discarded in -U -D; do
		compile "$@" "$discarded"DISCARDED -o "$name" -static-pie -fpie -ffunction-sections \
			-Wl,--gc-sections,-u,second,--build-id=none,-z,noseparate-code,-z,norelro
		[ "$discarded" = -D ] || describe "$name"
	done
}

program gcc5 gcc -gdwarf-5
program gcc4 gcc -gdwarf-4
program gcc5-64bit gcc -gdwarf-5 -gdwarf64
program gcc-lto gcc -g -flto
program clang5 clang -gdwarf-5
program clang4 clang -gdwarf-4
compile s390x-linux-gnu-gcc -g -r -o s390x.ko
compile arm-linux-gnueabihf-gcc -g -marm -r -o arm.ko
describe s390x.ko
describe arm.ko

objcopy --compress-debug-sections=zlib gcc5 gcc5-zlib
objcopy --compress-debug-sections=zlib-gnu gcc5 gcc5-zdebug
objcopy --compress-debug-sections=zstd gcc5 gcc5-zstd
s390x-linux-gnu-objcopy --compress-debug-sections=zlib s390x.ko s390x-zlib.ko
cp gcc5 gcc5-dwz
cp gcc5 twin
dwz -m shared.dwz -M shared.dwz gcc5-dwz twin
rm twin

cp gcc5 gcc5-sup
cp gcc5 twin
dwz -5 -m shared.sup -M shared.sup gcc5-sup twin
rm twin
cat gcc5-dwz shared.dwz >../fuzz/dwarf/with-dwz
cat gcc5-sup shared.sup >../fuzz/dwarf/with-sup

# Each folder has a program and its .dwo files. Its code is that of the program of the same name.
split() {
	name=$1
	shift
	mkdir -p "split/$name"
	cp first.c second.c inner.h "split/$name"
	(
		cd "split/$name"
		compile "$@" -gsplit-dwarf -fpie -ffunction-sections -c
		"$1" first.o second.o -o app -nostdlib -static-pie \
			-Wl,--gc-sections,-u,second,--build-id=none,-z,noseparate-code,-z,norelro
		rm ./*.[och]
		chmod 644 app
	)
}
split gcc5 gcc -gdwarf-5
split gcc4 gcc -gdwarf-4
split clang5 clang -gdwarf-5
split clang4 clang -gdwarf-4
dwp -o split/gcc4.dwp split/gcc4/*.dwo
llvm-dwp-14 -o split/clang5.dwp split/clang5/*.dwo

# The seeds of the fuzzer are programs that hold their own split units.
for name in gcc4 clang5; do
	# shellcheck disable=SC2046 # each is two words
	objcopy $(for section in $(llvm-objdump-14 -h "split/$name.dwp" | grep -o '\.debug_[a-z_.]*'); do
		llvm-objcopy-14 --dump-section "$section=part$section" "split/$name.dwp" part.copy
		echo --add-section "$section=part$section"
	done) "split/$name/app" "../fuzz/split_dwarf/$name"
	rm part.*
done

# These two share some names and no DIEs.
small() {
	gcc -ffile-prefix-map="$PWD"=/src -shared -nostdlib -Wl,--build-id=none,-z,noseparate-code,-z,norelro "$@"
}
echo 'static inline int long_shared_name(int x) { return x * x; } int main(int x, char **v) { return long_shared_name(x); }' >one.c
echo 'int long_shared_name(void) { return 1; } int main(void) { return 0; }' >twin.c
small -g -O2 one.c -o gcc5-strings
small -g twin.c -o twin
dwz -m strings.dwz -M strings.dwz gcc5-strings twin
rm one.c twin.c twin

# As in an arm64 kernel, the no-ops that start each function have no row.
printf 'int before(void)\n{ return 1; }\n\nint after(void)\n{ return 2; }\n' |
	gcc -g -O2 -xc - -ffile-prefix-map="$PWD"=/src -S -o - | sed 's/^after:$/& nop; nop/' |
	small -xassembler - -o gcc5-no-ops
chmod 644 gcc* clang* ./*.ko ./*.dwz ./*.sup
