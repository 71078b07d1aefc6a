#include "analyzer/views/tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "formats/base/text.h"
#include "formats/io/blob.h"

#define ESCAPE_DELAY_MS 50

static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGBUS, SIGSEGV, SIGABRT };

/* A signal handler may not call curses, so what it needs to restore the terminal is saved here. */
static struct {
	SCREEN *screen;
	FILE *keyboard;
	struct termios modes;
	char farewell[256];
	struct sigaction previous[ARRAY_SIZE(fatal_signals)];
} terminal;

static void restore_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &terminal.previous[i], NULL);
}

static void on_fatal_signal(int number)
{
	write_fully(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
	tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
	restore_signals();
	raise(number);
}

static int add_to_farewell(int c)
{
	size_t length = strlen(terminal.farewell);

	if (length + 1 < sizeof(terminal.farewell))
		terminal.farewell[length] = (char)c;
	return c;
}

static void guard_signals(void)
{
	const char *const steps[] = { exit_attribute_mode, cursor_normal, keypad_local,
				      exit_ca_mode };
	struct sigaction action = { .sa_handler = on_fatal_signal };

	memset(terminal.farewell, 0, sizeof(terminal.farewell));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		if (steps[i])
			tputs(steps[i], 1, add_to_farewell);
	}
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		if (terminal.previous[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
}

struct pp_error *terminal_open(bool wants_color, struct terminal_traits *out)
{
	/* The capture may have come through stdin. */
	terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal.keyboard)
		return error_from_errno(errno, "--tui: cannot read keys from /dev/tty");
	tcgetattr(STDOUT_FILENO, &terminal.modes);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], NULL, &terminal.previous[i]);
	setlocale(LC_CTYPE, "");
	terminal.screen = newterm(NULL, stdout, terminal.keyboard);
	if (!terminal.screen || !cursor_address) {
		terminal_close();
		return error_new(
			PP_EUNSUPPORTED,
			"--tui: cannot draw on a terminal of type '%s'; set TERM, or leave out --tui",
			getenv("TERM") ?: "");
	}
	guard_signals();
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	out->is_utf8 = text_equal(nl_langinfo(CODESET), "UTF-8");
	out->has_color =
		wants_color && has_colors() && start_color() == OK && use_default_colors() == OK;
	return NULL;
}

void terminal_close(void)
{
	if (!terminal.keyboard)
		return;
	if (terminal.screen) {
		endwin();
		delscreen(take(terminal.screen));
	}
	restore_signals();
	if (terminal.keyboard != stdin)
		fclose(terminal.keyboard);
	terminal.keyboard = NULL;
	setlocale(LC_CTYPE, "C");
}
