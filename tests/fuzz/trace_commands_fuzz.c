/* A trace, through the commands that use its fields. Text lets the fuzzer change any one of them.
 */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/whole_command.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	put_on_stdin(data, size);
	run(&cmd_latency, "-j1 --histogram --slowest 2 -s +waker,caller,error,sym");
	run(&cmd_latency, "-j1 --json -s comm --slowest 1 --time 10.0001,");
	run(&cmd_latency, "-j1 --list --begin sys_enter --end sys_exit --key id");
	run(&cmd_trace, "-j1 -S --errno-summary --arch x86_64");
	run(cmd_sched.subcommands[0], "-j1");
	run(cmd_sched.subcommands[1], "-j1 -S -w -M -n -V --state");
	run(cmd_lock.subcommands[0], "-j1");
	run(&cmd_report, "-j1 -s trace,prev_state --filter prev_pid>1||next_comm~k*||vec&1");
	run(&cmd_script, "-j1 -e wall-clock,latency");
	run(&cmd_export, "-j1 --format perfetto");
	run(&cmd_html, "-j1");
	run(&cmd_export, "-j1 --format firefox");
	run(&cmd_diff, "-j1 -e off-cpu --children --fail-above 1 /dev/stdin /dev/stdin");
	return 0;
}
