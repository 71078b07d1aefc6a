#include "analyzer/cli/messages.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "formats/base/threads/lock.h"
#include "formats/io/blob.h"

#define QUIET_MS 1000
#define REDRAW_MS 100
#define STALE_MS 2000 /* an activity that is silent for so long has given way to another */
#define BAR_WIDTH 24
#define WIPE_LINE "\r\033[K"

/*
 * A thread of its own draws the line, since much long work cannot say how far it is: reading a
 * pipe, or a call into libdw.
 */
static struct {
	pthread_mutex_t lock;
	uint64_t started_ms, updated_ms;
	char activity[256];
	uint64_t done, total;
	bool is_drawn, has_ended;
} line = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void remember_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
	hold_lock(&line.lock);

	(void)context;
	snprintf(line.activity, sizeof(line.activity), "%s", activity);
	line.done = done;
	line.total = total;
	line.updated_ms = now_ms();
}

/* A pager or a password prompt in the same pipeline turns the echo off while it has the screen. */
static bool terminal_is_taken(void)
{
	struct termios modes;

	return !tcgetattr(STDERR_FILENO, &modes) && !(modes.c_lflag & ECHO);
}

static void put_bar(struct buffer *text)
{
	double share = (double)line.done / (double)line.total;
	size_t filled = (size_t)(share * BAR_WIDTH);

	buffer_putc(text, '[');
	buffer_fill(text, '#', filled);
	buffer_fill(text, ' ', BAR_WIDTH - filled);
	buffer_printf(text, "] %3.0f%% ", 100 * share);
	buffer_put_safe(text, line.activity);
}

/* False once the line has ended. */
static bool draw(void)
{
	auto_buffer struct buffer text = { 0 };
	hold_lock(&line.lock);
	uint64_t now = now_ms();

	if (line.has_ended || terminal_is_taken())
		return !line.has_ended;
	/* Wrapping is off while it is drawn, so that a narrow terminal does not scroll. */
	buffer_puts(&text, WIPE_LINE "\033[?7l");
	if (line.done < line.total && now - line.updated_ms < STALE_MS)
		put_bar(&text);
	else
		buffer_puts(&text, "working");
	buffer_printf(&text, " (%" PRIu64 " s)\033[?7h", (now - line.started_ms) / 1000);
	if (!text.failed)
		line.is_drawn |= !write_fully(STDERR_FILENO, text.data, text.size);
	return true;
}

static void sleep_ms(long ms)
{
	nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}

static void *keep_drawing(void *unused)
{
	sleep_ms(QUIET_MS);
	while (draw())
		sleep_ms(REDRAW_MS);
	return unused;
}

/* The thread takes no signal, since the browser counts on a resize to interrupt its own read. */
static bool start_drawing(void)
{
	sigset_t all, before;
	pthread_t thread;
	bool has_started;

	line.started_ms = now_ms();
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	has_started = !pthread_create(&thread, NULL, keep_drawing, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (has_started)
		pthread_detach(thread);
	return has_started;
}

struct progress progress_line(void)
{
	bool is_shown = isatty(STDERR_FILENO) && start_drawing();

	return (struct progress){ .update = is_shown ? remember_progress : NULL };
}

void progress_line_end(void)
{
	hold_lock(&line.lock);

	if (line.is_drawn)
		write_fully(STDERR_FILENO, WIPE_LINE, strlen(WIPE_LINE));
	line.is_drawn = false;
	line.has_ended = true;
}

void message_print(const char *label, const char *text)
{
	auto_buffer struct buffer message = { 0 };

	progress_line_end();
	buffer_put_safe(&message, text);
	fprintf(stderr, "postperf: %s%s\n", label,
		message.failed ? "out of memory" : buffer_string(&message));
}

void message_print_warnings(struct warnings *warnings, enum severity loudest)
{
	warnings_sort(warnings);
	vector_for_each(warning, &warnings->list) {
		if (warning->severity <= loudest)
			message_print(warning->severity == SEVERITY_WARNING ? "warning: " :
									      "note: ",
				      warning->text);
	}
}
