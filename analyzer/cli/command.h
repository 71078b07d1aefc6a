/* What a command is, and what it is handed. Each lives in commands/cmd_NAME.c. */
#pragma once

#include "analyzer/cli/options.h"
#include "analyzer/intervals/custom_pair.h"
#include "analyzer/session/filter_options.h"
#include "formats/base/warnings.h"
#include "formats/io/output.h"

/* The shared options that a command takes. */
enum command_traits {
	TAKES_CAPTURE = 1 << 0, /* -i */
	TAKES_CAPTURE_OPERAND = 1 << 1, /* the first operand stands for -i, and there is no other */
	TAKES_IMAGES = 1 << 2,
	TAKES_FILTERS = 1 << 3,
	TAKES_JSON = 1 << 4,
	TAKES_WEIGHT = 1 << 5,
	TAKES_PAIRS = 1 << 6, /* --begin, --end and --key */
};

struct invocation {
	const char *capture; /* NULL if none was named */
	struct inputs inputs;
	struct filter_options filters;
	struct custom_pair custom_pair;
	string_vector operands;
	bool vmlinux_is_default; /* it is from POSTPERF_OPTIONS */
	bool json;
	bool quiet;
	unsigned int verbosity;
	struct output output;
	struct warnings warnings; /* printed after the results */
	struct arena arena; /* lasts as long as the command */
};

struct command {
	const char *name;
	const char *summary; /* one line, for the list of commands */
	const char *usage; /* what follows "postperf NAME" */
	const char *description; /* a paragraph and an example, for --help */
	unsigned int traits;
	const struct option_spec *options; /* offsets into the settings; may be NULL */
	size_t settings_size;
	const void *defaults; /* of the settings; NULL for zeros */
	/* PP_EUSAGE exits with 2. PP_ECHECK exits with 3 and keeps the output. */
	struct pp_error *(*run)(struct invocation *call, void *settings);
	/* Optional: it takes that command's options too, and its settings start that one's. */
	const struct command *extends;
	/* In place of @run: commands named "NAME WORD", and then NULL. */
	const struct command *const *subcommands;
};

static inline size_t command_settings_size(const struct command *command)
{
	return (command->extends ?: command)->settings_size;
}

/* In the order of --help. */
/* clang-format off */
#define COMMANDS(X) \
	X(report) \
	X(script) \
	X(latency) \
	X(sched) \
	X(trace) \
	X(lock) \
	X(mem) \
	X(c2c) \
	X(stat) \
	X(annotate) \
	X(probe) \
	X(doctor) \
	X(maps) \
	X(kallsyms) \
	X(buildid_list) \
	X(evlist) \
	X(export) \
	X(html) \
	X(diff) \
	X(bundle)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command cmd_##name;
COMMANDS(DECLARE_COMMAND)
