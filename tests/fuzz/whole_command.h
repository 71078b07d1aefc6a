/* For the targets that run commands: each reads the input as its capture, and prints to nowhere. */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/cli/shared_options.h"
#include "formats/io/blob.h"
#include "tests/support/recipe.h"

static inline void put_on_stdin(const uint8_t *data, size_t size)
{
	auto_close int fd = memfd_create("capture", 0);

	if (fd < 0 || write_fully(fd, data, size) || dup2(fd, STDIN_FILENO) < 0)
		abort();
}

static inline void run(const struct command *command, const char *line)
{
	struct invocation call = { .capture = "-", .warnings = WARNINGS_INIT };
	void *settings = must_have(arena_alloc(&call.arena, command_settings_size(command)));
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
	vector_deinit(&call.operands);
	arena_deinit(&call.arena);
}
