# shellcheck shell=sh
# The same inputs give the same bytes, and nothing comes from the host.

# Many chunks of interleaved tasks, with many rows of equal weight.
write_busy_capture() {
	awk 'BEGIN {
		count = split("hash_round copy_bytes flush flush.2 cpu_idle spin_lock", leaves, " ")
		for (pid = 200; pid < 250; pid++)
			print "fork ppid=100 pid=" pid "\ncomm name=task" pid % 7 " pid=" pid
		for (i = 0; i < 30000; i++)
			printf "sample pid=%d cpu=%d time=2000000000+%d chain=kernel,%s.i%d,vfs_read.ret%d,user,main.i%d\n",
				200 + i % 50, i % 2, i * 7919 % 20000, leaves[1 + i % count], i % 5, 1 + i % 3, i % 4
	}' | capture_on s390x
}

test_one_thread_and_eight_give_equal_bytes() {
	write_busy_capture
	for command in script report 'report --json' 'report -n -s pid,cpu,sym --no-children'; do
		# shellcheck disable=SC2086 # several words
		set -- postperf $command -i "$T/perf.data" --symfs "$ROOT"
		run "$@" -j1
		out_has copy_bytes
		cat "$T/out" "$T/err" >"$T/serial"
		run "$@" -j8
		cat "$T/out" "$T/err" | cmp - "$T/serial"
	done
}

test_locale_time_zone_and_place_change_nothing() {
	cp -r testdata/machines/s390x "$T/elsewhere"
	for command in report script; do
		run postperf $command --header -i testdata/machines/s390x/perf.data --symfs testdata/machines/s390x/root
		mv "$T/out" "$T/here"
		run env LC_ALL=C.UTF-8 TZ=XYZ-11 COLUMNS=20 HOME=/ postperf $command --header \
			-i "$T/elsewhere/perf.data" --symfs "$T/elsewhere/root"
		expect_same "$T/here" "$T/out"
	done
}

# The capture names this very host's kernel and shell, so that any fallback would find them.
test_no_file_of_the_host_is_touched_and_no_program_is_run() {
	release_only
	strace -o /dev/null true || skip 'strace does not work here'
	capture_on x86_64 <<-EOF
		header release=$(uname -r)
		mmap2 pid=100 start=0x400000 len=0x100000 path=/bin/sh
		mmap2 pid=100 start=0x600000 len=0x1000 path=//anon
		mmap2 pid=100 start=0x700000 len=0x1000 path=[vdso]
		sample pid=100 chain=user,0x405000,0x600010,0x700010
		include testdata/machines/src/samples.txt
	EOF
	for command in report script 'report -s srcline' annotate doctor maps; do
		for images in '' "--symfs $ROOT" "--images $ROOT"; do
			# shellcheck disable=SC2086 # several words
			strace -f -o "$T/trace" -e trace=%file,%network postperf $command -i "$T/perf.data" \
				$images >"$T/out" 2>&1 || [ $? = 1 ]
			expect_equal 1 "$(grep -c 'execve(' "$T/trace")"
			# The loader's work ends where the program first names one of its inputs. libdw
			# resolves /proc/self/fd, and malloc reads the overcommit setting.
			awk -v capture="$T/perf.data" -v root="$ROOT" '
				!/execve/ && (index($0, capture) || index($0, root)) { started = 1; next }
				started && /"\/|socket\(/ && !/readlink(at)?\(.*"\/proc(\/self|\/[0-9]+(\/fd.*)?)?"|"\/proc\/sys\/vm\/overcommit_memory/
				END { if (!started) print "the trace never names the capture" }
			' "$T/trace" >"$T/touched"
			expect_empty "$T/touched"
			expect_lacks "$T/trace" '"/proc/k' '"/proc/modules' '"/sys' '"/boot' '"/lib/modules' /.debug
		done
	done
}
