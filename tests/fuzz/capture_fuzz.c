/* A whole capture, from its header to the text of the commands that read it. */
#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/cli/shared_options.h"
#include "formats/io/blob.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recipe.h"

#define IMAGES "--symfs testdata/machines/s390x/root -j1"

static void run(const struct command *command, const char *line)
{
	struct invocation call = { .capture = "-", .warnings = WARNINGS_INIT };
	void *settings = must_have(arena_alloc(&call.arena, command->settings_size));
	struct option_table tables[MOST_OPTION_TABLES];
	auto_vector string_vector words = { 0 };
	struct general_options general = { 0 };
	size_t count = command_option_tables(command, settings, &call, &general, tables);

	if (command->defaults)
		memcpy(settings, command->defaults, command->settings_size);
	must(text_split(line, ' ', &call.arena, &words));
	must(vector_push(&words, NULL));
	must(options_parse(tables, count, (char **)words.items, &call.arena, &call.operands, NULL));
	must(output_open(&call.output, "/dev/null"));
	lseek(STDIN_FILENO, 0, SEEK_SET);
	error_free(command->run(&call, settings));
	output_deinit(&call.output);
	options_release(tables, count);
	warnings_deinit(&call.warnings);
	arena_deinit(&call.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int fd = memfd_create("capture", 0);

	if (fd < 0 || write_fully(fd, data, size) || dup2(fd, STDIN_FILENO) < 0)
		abort();
	run(&cmd_script, IMAGES " --header --show-mmap-events --show-task-events "
				"--show-switch-events --show-lost-events");
	run(&cmd_script, "-j1 -F +addr,+brstacksym");
	run(&cmd_report, IMAGES " --group");
	run(&cmd_report, "-j1 --stats");
	run(&cmd_evlist, "-v");
	run(&cmd_latency, "-j1 --histogram --slowest 2");
	run(&cmd_trace, "-j1 -S --errno-summary");
	run(cmd_sched.subcommands[1], "-j1 -S -w -M -n -V --state");
	run(&cmd_export, "-j1 --format perfetto");
	return 0;
}
