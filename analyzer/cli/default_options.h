/* POSTPERF_OPTIONS: options that say where a case's files are, set once for every command. */
#pragma once

#include "analyzer/cli/command.h"

/*
 * Call it after the command line is parsed. Applies each default that the command takes and that
 * the command line, whose options are @given, does not override.
 */
must_check struct pp_error *default_options_apply(const struct option_table *tables,
						  size_t table_count, const option_uses *given,
						  struct invocation *call);
