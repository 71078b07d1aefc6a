/* A capture, through the commands that hold its samples against code: inference, PEBS, listings. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/whole_command.h"

#define IMAGES "-j1 --symfs testdata/machines/s390x/root"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	put_on_stdin(data, size);
	run(&cmd_annotate, IMAGES);
	run(&cmd_doctor, IMAGES);
	run(&cmd_export, IMAGES " --format pprof");
	run(&cmd_export, "-j1 --images testdata/inference/x86_64 --format flamegraph");
	run(&cmd_script,
	    "-j1 --symfs testdata/pebs/root -k testdata/pebs/root/boot/vmlinux -F +rewind");
	return 0;
}
