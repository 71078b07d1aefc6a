/* Picks the command, parses its options, runs it, and turns the outcome into an exit status. */
#include <signal.h>
#include <unistd.h>

#include "analyzer/cli/default_options.h"
#include "analyzer/cli/heap.h"
#include "analyzer/cli/messages.h"
#include "analyzer/cli/overwrite.h"
#include "analyzer/cli/pager.h"
#include "analyzer/cli/perf_commands.h"
#include "analyzer/cli/shared_options.h"
#include "analyzer/cli/version.h"
#include "formats/io/blob.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_CHECK
};

#define ADDRESS(name) &cmd_##name,
static const struct command *const commands[] = { COMMANDS(ADDRESS) };

static const struct output *results; /* for the signal handler */

static void on_fatal_signal(int number)
{
	static const char shrank[] =
		"postperf: an input file shrank or became unreadable while it was being read; run again when nothing is writing it\n";

	output_abandon(results);
	pager_abandon(number);
	if (number == SIGBUS) {
		write_fully(STDERR_FILENO, shrank, sizeof(shrank) - 1);
		_exit(EXIT_FAILED);
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void handle_signals(void)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGBUS };

	/* A failed write is reported where it happens. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (signal(fatal[i], on_fatal_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	}
}

static void put_overview(struct buffer *out)
{
	buffer_puts(
		out,
		"usage: postperf COMMAND [OPTION]...\n\n"
		"Analyses a perf.data or ftrace capture away from the machine that recorded it.\n\n"
		"Commands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		buffer_printf(out, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
	buffer_puts(out,
		    "\nExample:\n  postperf report -i perf.data --symfs target-root/\n\n"
		    "'postperf COMMAND --help' lists a command's options. POSTPERF_OPTIONS holds\n"
		    "defaults for those that say where the target's files are, such as --symfs.\n");
}

static struct pp_error *find_command(const char *name, const struct command **out)
{
	const char *nearest = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (text_equal(commands[i]->name, name)) {
			*out = commands[i];
			return NULL;
		}
		if (text_distance(name, commands[i]->name, 2) <= 2)
			nearest = commands[i]->name;
	}
	TRY(perf_command_pointer(name));
	if (nearest)
		return error_new(PP_EUSAGE, "unknown command '%s'; did you mean '%s'?", name,
				 nearest);
	return error_new(PP_EUSAGE, "unknown command '%s'; 'postperf --help' lists the commands",
			 name);
}

static struct pp_error *choose_color(struct invocation *call, const char *when)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");

	if (!when || text_equal(when, "auto"))
		call->output.color = call->output.is_terminal && !(no_color && *no_color) && term &&
				     !text_equal(term, "dumb");
	else if (!*when || text_equal(when, "always"))
		call->output.color = true;
	else if (!text_equal(when, "never"))
		return error_new(PP_EUSAGE, "--color takes auto, always or never, not '%s'", when);
	return NULL;
}

static struct pp_error *prepare(const struct command *command, struct invocation *call,
				const struct general_options *general,
				const struct option_table *tables, size_t table_count)
{
	if (command->traits & TAKES_CAPTURE_OPERAND) {
		size_t allowed = call->capture ? 0 : 1;

		if (call->operands.count > allowed)
			return error_new(PP_EUSAGE, "unexpected operand '%s': %s reads one capture",
					 call->operands.items[allowed], command->name);
		if (call->operands.count)
			call->capture = call->operands.items[0];
	}
	TRY(overwrite_check(general->output_path, command, call, tables, table_count));
	if (general->output_path && !text_equal(general->output_path, "-")) {
		output_deinit(&call->output);
		TRY(output_open(&call->output, general->output_path));
	}
	call->output.clear_terminal = progress_line_end;
	call->inputs.temp_dir = getenv("TMPDIR");
	if (!call->quiet)
		call->inputs.progress = progress_line();
	return choose_color(call, general->color);
}

/* Parsing errors point to the command's help. */
static struct pp_error *with_help_hint(struct pp_error *error, const struct command *command)
{
	struct pp_error *hinted;

	if (!error || error->code != PP_EUSAGE)
		return error;
	hinted = error_new(PP_EUSAGE, "%s (see 'postperf %s --help')", error->message,
			   command->name);
	error_free(error);
	return hinted;
}

static struct pp_error *check_strict(const struct warnings *warnings)
{
	vector_for_each(warning, &warnings->list) {
		if (warning->severity == SEVERITY_WARNING)
			return error_new(PP_ECHECK, "there were warnings, and --strict was given");
	}
	return NULL;
}

static struct pp_error *run_command(const struct command *command, char **arguments,
				    struct invocation *call)
{
	void *settings = arena_alloc(&call->arena, command_settings_size(command));
	struct option_table tables[MOST_OPTION_TABLES];
	struct general_options general = { 0 };
	auto_vector option_uses given = { 0 };
	struct pp_error *error;
	size_t count;

	if (!settings)
		return error_no_memory();
	if (command->defaults)
		memcpy(settings, command->defaults, command->settings_size);
	count = command_option_tables(command, settings, call, &general, tables);
	error = with_help_hint(
		options_parse(tables, count, arguments, &call->arena, &call->operands, &given),
		command);
	if (!error && !general.help)
		error = default_options_apply(tables, count, &given, call);
	if (general.no_pager)
		call->output.redirect = NULL;
	if (!error && general.help) {
		buffer_printf(&call->output.text, "usage: postperf %s %s\n\n%s\n", command->name,
			      command->usage, command->description);
		options_put_help(&call->output.text, tables, count);
	} else if (!error) {
		error = prepare(command, call, &general, tables, count) ?:
				command->run(call, settings);
		if (!error && general.strict)
			error = check_strict(&call->warnings);
	}
	options_release(tables, count);
	return error;
}

/* The first word of a command stands for each command that starts with it. */
static struct pp_error *show_help(const struct command *command, struct invocation *call)
{
	if (!command->subcommands)
		return run_command(command, (char *[]){ "--help", NULL }, call);
	for (const struct command *const *sub = command->subcommands; *sub; sub++) {
		if (sub != command->subcommands)
			buffer_puts(&call->output.text, "\n");
		TRY(show_help(*sub, call));
	}
	return NULL;
}

/* As in perf, options may come before the second word, and three of its letters are enough. */
static struct pp_error *find_subcommand(char **arguments, const struct command **command)
{
	const struct command *parent = *command;
	auto_buffer struct buffer name = { 0 };

	for (char **word = arguments; *word; word++) {
		if (word > arguments &&
		    (text_equal(word[-1], "-i") || text_equal(word[-1], "--input")))
			continue;
		name.size = 0;
		buffer_printf(&name, "%s %s", parent->name, *word);
		for (const struct command *const *sub = parent->subcommands; *sub; sub++) {
			if (strlen(*word) < 3 ||
			    !text_starts_with((*sub)->name, buffer_string(&name)))
				continue;
			*command = *sub;
			for (; *word; word++)
				word[0] = word[1];
			return NULL;
		}
		TRY(perf_command_pointer(buffer_string(&name)));
	}
	for (char **word = arguments; *word; word++) {
		if (text_equal(*word, "--help") || text_equal(*word, "-h"))
			return NULL;
	}
	return error_new(PP_EUSAGE, "%s needs a second word: postperf %s %s", parent->name,
			 parent->name, parent->usage);
}

static struct pp_error *dispatch(char **arguments, struct invocation *call)
{
	const struct command *command = NULL;
	const char *word;

	/* perf takes this option before the command. */
	if (*arguments && text_equal(*arguments, "--no-pager"))
		arguments++;
	else
		pager_offer(&call->output);
	word = arguments[0];
	if (!word)
		return error_new(PP_EUSAGE,
				 "no command given; 'postperf --help' lists the commands");
	if (text_equal(word, "--version") || text_equal(word, "version")) {
		put_version(&call->output.text);
		return NULL;
	}
	if (text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help")) {
		if (!arguments[1]) {
			put_overview(&call->output.text);
			return NULL;
		}
		TRY(find_command(arguments[1], &command));
		if (command->subcommands && arguments[2])
			TRY(find_subcommand(arguments + 2, &command));
		return show_help(command, call);
	}
	TRY(find_command(word, &command));
	if (command == &cmd_script)
		TRY(perf_script_as_export(arguments + 1, &command));
	if (command->subcommands)
		TRY(find_subcommand(arguments + 1, &command));
	if (command->subcommands)
		return show_help(command, call);
	return run_command(command, arguments + 1, call);
}

/* Returns one and frees the other. A reader who leaves early does not undo a verdict. */
static struct pp_error *graver(struct pp_error *earlier, struct pp_error *later)
{
	bool later_wins = later && (!earlier || later->code != PP_ESTOPPED);

	error_free(later_wins ? earlier : later);
	return later_wins ? later : earlier;
}

static enum exit_status conclude(struct invocation *call, struct pp_error *error)
{
	enum exit_status status = EXIT_DONE;

	if (!error || error->code == PP_ECHECK)
		error = graver(error, output_commit(&call->output));
	error = graver(error, pager_finish());
	progress_line_end();
	if (!call->quiet)
		message_print_warnings(&call->warnings,
				       call->verbosity ? SEVERITY_DETAIL : SEVERITY_NOTE);
	if (error && error->code != PP_ESTOPPED) {
		message_print("", error->message);
		status = error->code == PP_EUSAGE ? EXIT_USAGE :
			 error->code == PP_ECHECK ? EXIT_CHECK :
						    EXIT_FAILED;
	}
	error_free(error);
	return status;
}

int main(int argc, char **argv)
{
	static struct invocation call = { .warnings = WARNINGS_INIT };
	enum exit_status status;

	heap_prepare();
	results = &call.output;
	handle_signals();
	status = conclude(&call,
			  output_open(&call.output, NULL) ?: dispatch(argv + (argc > 0), &call));
	output_deinit(&call.output);
	warnings_deinit(&call.warnings);
	vector_deinit(&call.operands);
	arena_deinit(&call.arena);
	return (int)status;
}
