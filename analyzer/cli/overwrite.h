/* Keeps -o from replacing a file that the run reads or could read. An earlier result may go. */
#pragma once

#include "analyzer/cli/command.h"

/* @tables have been parsed. @output_path may be NULL. Errors are PP_EUSAGE. */
must_check struct pp_error *overwrite_check(const char *output_path, const struct command *command,
					    const struct invocation *call,
					    const struct option_table *tables, size_t table_count);
