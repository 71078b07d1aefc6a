/* A saved kallsyms, module list or section list, as it is held against a capture and its images. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/whole_command.h"

#define MAPPED "-j1 -i testdata/machines/s390x/perf.data "
#define RESTRICTED "-j1 -i testdata/inference/restricted.data "
#define IMAGES "--symfs testdata/machines/s390x/root "

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	put_on_stdin(data, size);
	run(&cmd_report, MAPPED "--kallsyms /dev/stdin");
	run(&cmd_report, RESTRICTED "--kallsyms /dev/stdin");
	run(&cmd_maps, MAPPED IMAGES "--sections --kallsyms /dev/stdin");
	run(&cmd_maps, MAPPED IMAGES "--proc-modules /dev/stdin");
	run(&cmd_kallsyms, MAPPED IMAGES "--proc-sections /dev/stdin");
	run(&cmd_probe, "--arch s390x --kallsyms /dev/stdin -D vfs_read -D hash_round+4");
	return 0;
}
