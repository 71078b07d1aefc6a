/* The options that several commands take. */
#pragma once

#include "analyzer/cli/command.h"

/* Those that are settled before a command runs. */
struct general_options {
	const char *output_path;
	const char *color;
	bool no_pager;
	bool strict;
	bool help;
};

#define MOST_OPTION_TABLES 16

/* Fills @tables with all that @command takes, and returns how many. */
size_t command_option_tables(const struct command *command, void *settings, struct invocation *call,
			     struct general_options *general, struct option_table *tables);
/* The same for the options that POSTPERF_OPTIONS may hold. These tables have no settings. */
size_t default_option_tables(struct option_table *tables);
