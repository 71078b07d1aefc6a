#include "analyzer/cli/messages.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "formats/base/blob.h"
#include "formats/base/lock.h"

#define QUIET_MS 1000
#define REDRAW_MS 100
#define BAR_WIDTH 24
#define WIPE_LINE "\r\033[K"

static struct {
	pthread_mutex_t lock;
	uint64_t next_draw_ms;
	bool is_drawn;
} line = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void draw(void *context, const char *activity, uint64_t done, uint64_t total)
{
	auto_buffer struct buffer text = { 0 };
	double share = done < total ? (double)done / (double)total : 1;
	size_t filled = (size_t)(share * BAR_WIDTH);
	hold_lock(&line.lock);

	(void)context;
	if (now_ms() < line.next_draw_ms)
		return;
	line.next_draw_ms = now_ms() + REDRAW_MS;
	line.is_drawn = true;
	/* Wrapping is off while it is drawn, so that a narrow terminal does not scroll. */
	buffer_puts(&text, WIPE_LINE "\033[?7l[");
	buffer_fill(&text, '#', filled);
	buffer_fill(&text, ' ', BAR_WIDTH - filled);
	buffer_printf(&text, "] %3.0f%% ", 100 * share);
	buffer_put_safe(&text, activity);
	buffer_puts(&text, "\033[?7h");
	write_fully(STDERR_FILENO, text.data, text.size);
}

struct progress progress_line(void)
{
	line.next_draw_ms = now_ms() + QUIET_MS;
	return (struct progress){ .update = isatty(STDERR_FILENO) ? draw : NULL };
}

void progress_line_end(void)
{
	hold_lock(&line.lock);

	if (line.is_drawn)
		write_fully(STDERR_FILENO, WIPE_LINE, strlen(WIPE_LINE));
	line.is_drawn = false;
	line.next_draw_ms = UINT64_MAX;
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
