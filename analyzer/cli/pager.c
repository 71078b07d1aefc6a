#include "analyzer/cli/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/cli/messages.h"
#include "analyzer/cli/shell_words.h"

#define SHELL_SYNTAX "|&;<>()$`*?[#=\n"
#define SHELL_CANNOT_RUN 126 /* and 127 if it finds no such program */

static struct {
	volatile pid_t pid;
	int fd;
} pager;

/* One row is left for the prompt. A sequence that sets a colour takes no room. */
static bool outgrows_screen(const struct output *output)
{
	struct winsize size = { 0 };
	size_t row = 1, column = 0;

	if (ioctl(output->fd, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
		size = (struct winsize){ 24, 80 };
	for (size_t i = 0; i < output->text.size && row <= size.ws_row; i++) {
		char c = output->text.data[i];

		if (c == '\033') {
			while (i + 1 < output->text.size && output->text.data[i] != 'm')
				i++;
		} else if (c == '\n' || ((c & 0xc0) != 0x80 && ++column > size.ws_col)) {
			row++;
			column = c != '\n';
		}
	}
	return row > size.ws_row;
}

/* POSIX lets PAGER be any shell command, but a plain one needs no shell. */
static struct pp_error *pager_arguments(struct arena *arena, string_vector *out)
{
	const char *const by_shell[] = { "/bin/sh", "-c", getenv("PAGER"), NULL };

	if (!strpbrk(by_shell[2], SHELL_SYNTAX))
		return shell_words_of("PAGER", arena, out);
	for (size_t i = 0; i < ARRAY_SIZE(by_shell); i++)
		TRY(vector_push(out, by_shell[i]));
	return NULL;
}

/* Without these options, less would show colours as escape sequences and fold wide tables. */
static struct pp_error *pager_environment(string_vector *out)
{
	for (char **variable = environ; *variable; variable++)
		TRY(vector_push(out, *variable));
	if (!getenv("LESS"))
		TRY(vector_push(out, "LESS=FRSX"));
	return vector_push(out, NULL);
}

/* Returns an errno value. The pager does not inherit the signals that we ignore or block. */
static int spawn(char *const *arguments, char *const *variables, int input)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;
	int number;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	number =
		posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ?:
			posix_spawnp(&pid, *arguments, &actions, &attributes, arguments, variables);
	if (!number)
		pager.pid = pid;
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return number;
}

static struct pp_error *start(struct output *output)
{
	cleanup(arena_deinit) struct arena arena = { 0 };
	auto_vector string_vector arguments = { 0 };
	auto_vector string_vector variables = { 0 };
	int ends[2], number;

	TRY(pager_arguments(&arena, &arguments));
	TRY(pager_environment(&variables));
	if (!*arguments.items)
		return NULL;
	if (pipe2(ends, O_CLOEXEC))
		return error_from_errno(errno, "cannot make a pipe to the pager");
	pager.fd = ends[1];
	number = spawn((char *const *)arguments.items, (char *const *)variables.items, ends[0]);
	close(ends[0]);
	if (number) {
		close(ends[1]);
		return error_from_errno(number, "the results are not paged: PAGER names %s",
					*arguments.items);
	}
	output->fd = pager.fd;
	return NULL;
}

static bool start_if_long(struct output *output)
{
	struct pp_error *error;

	if (!outgrows_screen(output))
		return false;
	progress_line_end();
	error = start(output);
	if (error)
		message_print("note: ", error->message);
	error_free(error);
	return true;
}

void pager_offer(struct output *output)
{
	const char *command = getenv("PAGER");

	if (output->is_terminal && command && *command)
		output->redirect = start_if_long;
}

static int wait_for_pager(void)
{
	int status = 0;

	close(pager.fd);
	while (waitpid(pager.pid, &status, 0) < 0 && errno == EINTR)
		continue;
	pager.pid = 0;
	return status;
}

struct pp_error *pager_finish(void)
{
	int status = pager.pid ? wait_for_pager() : 0;

	if (!WIFEXITED(status) || WEXITSTATUS(status) < SHELL_CANNOT_RUN ||
	    WEXITSTATUS(status) > SHELL_CANNOT_RUN + 1)
		return NULL;
	return error_new(PP_EIO,
			 "the command in PAGER could not be run; correct it, or use --no-pager");
}

/* The keyboard's signals reach the pager too, and it may well go on after them. */
void pager_abandon(int number)
{
	if (!pager.pid)
		return;
	if (number == SIGTERM || number == SIGHUP)
		kill(pager.pid, number);
	wait_for_pager();
}
