/* perf's commands that postperf lacks, and what does their job here. */
#pragma once

#include "formats/base/error.h"

/* A PP_EUSAGE error that points the way, or NULL if perf has no command @name, as "sched map". */
must_check struct pp_error *perf_command_pointer(const char *name);

struct command;

/* Turns the @arguments of "script report flamegraph" and its kin into export's, in place. */
must_check struct pp_error *perf_script_as_export(char **arguments, const struct command **command);
