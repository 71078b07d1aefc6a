# shellcheck shell=sh
# Inputs for the tests of export, diff and html.

# usage: program_capture NAME PATH <LINES
# Each line is "SAMPLES SYMBOL". Writes $T/NAME.data, and the program at PATH under $T/NAME/.
program_capture() {
	cat >"$T/$1.lines"
	mkdir -p "$(dirname "$T/$1$2")"
	{
		echo 'elf machine=x86_64 type=exec'
		echo 'section addr=0x401000 offset=0x1000 size=0x1000 fill=0x90'
		awk '{ sub(/^[0-9]+ /, ""); print "symbol name=" $0 " value=0x401000+" NR * 16 " size=16" }' "$T/$1.lines"
	} | mkelf "$T/$1$2"
	{
		echo 'header arch=x86_64'
		echo 'event period=1000'
		echo "comm name=${COMM:-app}"
		echo "mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=$2"
		awk '$1 { print "sample repeat=" $1 " chain=user,0x401004+" NR * 16 }' "$T/$1.lines"
	} | mkcapture "$T/$1.data"
}

# Writes $T/hostile.data and $T/hostile/: 28 samples whose names would break a careless writer.
hostile_capture() {
	COMM='</script>\x1b[2J' program_capture hostile /bin/app <<-'EOF'
		1 </svg>]]>&
		2 a;b
		3 \x22quoted\x27\x5c
		4 bad\xff\xef\xbf\xbf
		5 line\x0abreak\x1b[31m
		6 ends\x2012
		7 <img\x20src=x\x20onerror=alert(1)><!--
	EOF
}

# Writes $T/perf.data: samples of two events, 3 of cpu-clock and 2 of page-faults.
two_event_capture() {
	ln -sfn "$PWD/testdata/machines/s390x/root" "$ROOT"
	mkcapture "$T/perf.data" <<-EOF
		include testdata/machines/s390x/header.txt
		event name=cpu-clock type=1 config=0 period=1000
		event name=page-faults type=1 config=2 period=7
		include testdata/machines/s390x/maps.txt
		sample repeat=3 pid=100 chain=kernel,copy_bytes.i3,vfs_read.ret2
		sample repeat=2 pid=100 event=1 chain=user,count_lines.i4,main.ret2
	EOF
}

# usage: on_machine ARCH COMMAND [OPTION...]
on_machine() {
	machine=testdata/machines/$1
	shift
	run postperf "$@" -i "$machine/perf.data" --symfs "$machine/root"
}

# usage: unpack_page FILE
# Leaves the page's data in $T/out.
unpack_page() {
	sed -n '/^<script id="data"/{n;p;}' "$1" | base64 -d | gunzip >"$T/unpacked"
	mv "$T/unpacked" "$T/out"
}
