# shellcheck shell=sh disable=SC2016 # $retval and the like are for postperf
# Offsets were checked with readelf.

root=testdata/machines/s390x/root

test_uprobes_are_written_for_foreign_programs() {
	for machine in s390x x86_64 arm64 ppc64le; do
		postperf probe --symfs testdata/machines/$machine/root -x /usr/bin/reader \
			-D 'read_block fd block[1] $arg1'
	done >"$T/out"
	expect_out <<-'EOF'
		p:probe_reader/read_block /usr/bin/reader:0x1f8 fd=%r2:s32 arg3=%r2
		p:probe_reader/read_block /usr/bin/reader:0x1f1 fd=%di:s32 block=+4624(%ip):x8 arg3=%di
		p:probe_reader/read_block /usr/bin/reader:0x1f4 fd=%x0:s32 block=+4677(%pc):x8 arg3=%x0
		p:probe_reader/read_block /usr/bin/reader:0x200 fd=%gpr3:s32 block=+4873(%nip):x8 arg3=%gpr3
	EOF
}

test_uprobe_has_the_path_on_the_target() {
	run postperf probe -x $root/usr/bin/reader --target-path /srv/a-b -D 'read_block%return $retval'
	echo 'r:probe_a/read_block__return /srv/a-b:0x1f8 retval=$retval:s64' | expect_out
	run postperf probe --symfs $root/ -x $root/usr/bin/reader -D read_block --json
	out_has '"path"' ' /usr/bin/reader:0x1f8'
	run_status 2 postperf probe -x $root/usr/bin/reader --target-path '/srv/a b' -D main
	expect_one_message 'no path with a blank'
}

test_uprobe_offset_counts_in_the_file() {
	mkelf "$T/app" <<-EOF
		elf machine=x86_64
		section addr=0x401000 offset=0x2000 size=32 data=90f0ff07c3 fill=0xc3
		symbol name=count value=0x401000 size=5
		symbol name=choose value=0x401010 size=1 type=ifunc
	EOF
	run postperf probe -x "$T/app" --target-path /app -D count+4
	echo 'p:probe_app/count /app:0x2004' | expect_out
	run_status 1 postperf probe -x "$T/app" -D count+1
	err_has 'lock or segment prefix'
	run_status 1 postperf probe -x "$T/app" -D choose
	err_has 'an indirect function'
}

test_what_takes_no_uprobe_is_refused() {
	run_status 1 postperf probe --symfs testdata/machines/arm/root -x /usr/bin/reader -D read_block
	err_has 'Thumb code'
	run_status 2 postperf probe -x $root/boot/vmlinux-6.1.0-demo -D main
	expect_one_message 'give a kernel with -k'
	run_status 2 postperf probe --symfs $root -x /usr/bin/reader -D main --format cmdline
	expect_one_message 'for kprobes alone'
	run_status 1 postperf probe --symfs $root -x /usr/bin/absent -D main
	expect_one_message 'no program under --symfs'
}

test_uprobe_script_checks_the_build() {
	cp $root/usr/bin/reader "$T/reader"
	run postperf probe -x "$T/reader" -D read_block --format shell -o "$T/probes.sh"
	mkdir -p "$T/tracing/events/probe_reader/read_block"
	: >"$T/tracing/uprobe_events"
	cp testdata/machines/arm64/root/usr/bin/reader "$T/reader"
	run_status 1 env TRACING="$T/tracing" sh "$T/probes.sh"
	err_has 'another build' 'build id'
	expect_empty "$T/tracing/uprobe_events"
	cp $root/usr/bin/reader "$T/reader"
	run env TRACING="$T/tracing" sh "$T/probes.sh"
	expect_equal "p:probe_reader/read_block $T/reader:0x1f8" "$(tail -n 1 "$T/tracing/uprobe_events")"
}

test_unoptimised_method_is_probed_after_its_prologue() {
	need_program g++
	cat >"$T/cart.cc" <<-EOF
		namespace shop {
		struct Cart { int items; int total(int price); };
		int Cart::total(int price) { return items * price; }
		}
	EOF
	g++ -g -shared -fPIC -nostdlib "$T/cart.cc" -o "$T/cart.so"
	run postperf probe -x "$T/cart.so" -D 'Cart::total price this->items' --json
	out_has 'price=' 'items=+0('
	out_lacks '"offset": 0' '"offset":0'
}

# A program that links to an exported variable gets a copy of it, which the library then uses too.
test_exported_variable_of_a_library_is_refused() {
	need_program gcc
	[ "$(uname -m)" = x86_64 ] || skip 'needs an x86-64 host'
	echo 'int shown; static int kept; int step(void) { return shown++ + kept++; }' >"$T/count.c"
	gcc -g -shared -fPIC -nostdlib "$T/count.c" -o "$T/count.so"
	run postperf probe -x "$T/count.so" -D 'step kept'
	out_has '(%ip):s32'
	run_status 1 postperf probe -x "$T/count.so" -D 'step shown'
	expect_has "$T/err" 'is exported'
}
