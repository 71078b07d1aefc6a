#!/bin/sh
# usage: record.sh PROGRAM OUTPUT, on a machine that runs it. Then xz the output.
# The i386 capture is from an x86_64 kernel, and arm/on-arm64.data.xz from an arm64 one.
set -eu
cp "$1" /stacks
chmod +x /stacks
perf record -q -N -e cpu-clock:u -F "${RATE:-499}" --call-graph dwarf,8192 --no-bpf-event -o "$2" /stacks
