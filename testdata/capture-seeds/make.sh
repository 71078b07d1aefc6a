#!/bin/sh
# usage: testdata/capture-seeds/make.sh MKCAPTURE MKTRACE
# Remakes the seeds of the capture, capture_code, features and compressed fuzzers.
set -eu

mkcapture=$1 recipe=testdata/capture-seeds/records.txt seeds=testdata/fuzz

"$mkcapture" $seeds/capture/file <$recipe
"$mkcapture" $seeds/capture/pipe layout=pipe endian=little <$recipe
# Some recorders start a pipe with features, each under a record type of its own.
{
	head -c 16 $seeds/capture/pipe
	printf 'E\0\0\0\0\0\020\0\04\0\0\0abc\0'
	tail -c +17 $seeds/capture/pipe
} >$seeds/capture/early-features
"$mkcapture" $seeds/capture/record-81 compress=81 chunk=500 killed <$recipe
"$mkcapture" $seeds/capture/record-83 compress=83 layout=pipe <$recipe

"$2" $seeds/capture/intervals version=6 <testdata/intervals/formats.txt
"$mkcapture" $seeds/capture/intervals <testdata/capture-seeds/intervals.txt
"$mkcapture" $seeds/capture/counts <testdata/capture-seeds/counts.txt
for cpus in mask:01000100040003000000 range:0200000000000100; do
	sed "s/^record type=74 .*/record type=74 data=${cpus#*:}/" testdata/capture-seeds/counts.txt |
		"$mkcapture" "$seeds/capture/counts-${cpus%:*}"
done

mkdir -p $seeds/capture_code
"$mkcapture" $seeds/capture_code/pebs <testdata/capture-seeds/pebs.txt
"$mkcapture" $seeds/capture_code/patched <testdata/capture-seeds/patched.txt
ln -sf ../../inference/restricted.data $seeds/capture_code/restricted

for program in 'gzip -n' xz zstd; do
	{ $program -c <$recipe && echo again | $program -c; } >"$seeds/compressed/${program% *}"
done

# A feature's number, then its contents.
one='\01\0\0\0' two='\02\0\0\0' zero='\0\0\0\0' text='\04\0\0\0abc\0'
seed() {
	printf '%b' "$2" >"$seeds/features/$1"
}
seed hostname "\03$text"
seed command-line "\013$two$text$text"
seed event-names "\014$one\010\0\0\0$zero$zero$one$text$one$zero"
seed pmus "\020$one$two$text"
seed groups "\021$one$text$zero$two"
seed build-ids "\02$zero\01\0\050\0${one}twenty bytes of id..${zero}abc\0"
