/* A whole capture, from its header to the text of the commands that read it. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/whole_command.h"

#define IMAGES "--symfs testdata/machines/s390x/root -j1"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	put_on_stdin(data, size);
	run(&cmd_script, IMAGES " --header --show-mmap-events --show-task-events "
				"--show-switch-events --show-lost-events");
	run(&cmd_script, "-j1 -F +addr,+brstacksym");
	run(&cmd_report, IMAGES " --group");
	run(&cmd_report, "-j1 --stats");
	run(&cmd_report, "-j1 --mmaps -I");
	run(&cmd_report, "-j1 -H -T -s socket,time,parent,dso_size -w 3,3,3");
	run(&cmd_report, "-j1 --branch-history");
	run(&cmd_report, "-j1 --total-cycles");
	run(&cmd_script, IMAGES " -D -F +disasm,+dsoff");
	run(&cmd_script, IMAGES " --show-round-events --deltatime -F +brstackinsn");
	run(&cmd_report, "-j1 -D");
	run(cmd_stat.subcommands[0], "-j1");
	run(cmd_stat.subcommands[0], "-j1 --per-core --json");
	run(&cmd_evlist, "-v");
	run(&cmd_latency, "-j1 --histogram --slowest 2");
	run(&cmd_trace, "-j1 -S --errno-summary");
	run(cmd_sched.subcommands[1], "-j1 -S -w -M -n -V --state");
	run(cmd_mem.subcommands[0], IMAGES " -s +dcacheline,weight");
	run(cmd_c2c.subcommands[0], IMAGES " -NN --show-all -c pid,tid,iaddr");
	run(&cmd_export, "-j1 --format perfetto");
	run(&cmd_html, "-j1");
	return 0;
}
