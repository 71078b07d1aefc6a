#include "analyzer/views/tui/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/views/tui/paint.h"
#include "formats/io/blob.h"

#define MOST_SAVED_FILES 10000
#define LONGEST_MESSAGE 512

void page_deinit(struct page *page)
{
	styled_line_deinit(&page->title);
	styled_line_deinit(&page->heading);
}

struct pp_error *screen_open(struct screen *screen, const struct output *output,
			     const struct capture *capture, struct warnings *warnings)
{
	output->clear_terminal();
	*screen = (struct screen){ .capture = capture, .warnings = warnings };
	TRY(terminal_open(output->color, &screen->traits));
	if (screen->traits.has_color)
		paint_init_colors();
	return NULL;
}

void screen_close(struct screen *screen)
{
	terminal_close();
	buffer_deinit(&screen->message);
	styled_line_deinit(&screen->scratch);
}

void screen_say(struct screen *screen, const char *format, ...)
{
	char text[LONGEST_MESSAGE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	screen->message.size = 0;
	buffer_put_safe(&screen->message, text);
}

struct pp_error *screen_complain(struct screen *screen, struct pp_error *error)
{
	if (!error || error->code == PP_ENOMEM)
		return error;
	screen_say(screen, "%s", error->message);
	error_free(error);
	return NULL;
}

void screen_busy(struct screen *screen, const char *activity)
{
	paint_status(screen, activity, "");
	paint_flush();
}

int screen_next_key(struct screen *screen, struct page *page)
{
	int key;

	paint_page(screen, page);
	key = read_key(screen);
	if (key != PRESS_NOTHING)
		screen->message.size = 0;
	return list_move(&page->list, key, page_height(page)) ? PRESS_NOTHING : key;
}

void page_select(struct page *page, size_t index)
{
	size_t height = page_height(page);

	page->list.selected = index;
	if (index - page->list.top >= height)
		page->list.top = index - MIN(index, height / 2);
}

/* Returns an errno value. The text comes from a capture, so only its owner may read it. */
static int write_new_file(const char *name, const struct buffer *text)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), number;

	if (fd < 0)
		return errno;
	number = write_fully(fd, text->data, text->size);
	if (close(fd) && !number)
		number = errno;
	if (number)
		unlink(name);
	return number;
}

struct pp_error *screen_save(struct screen *screen, const char *stem, bool numbers_first,
			     const struct buffer *text)
{
	char name[PATH_MAX];
	sigset_t all, before;
	int number = EEXIST;

	TRY(buffer_check(text));
	/* A signal now would leave half a file behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	for (unsigned int i = 0; number == EEXIST && i < MOST_SAVED_FILES; i++) {
		if (i || numbers_first)
			snprintf(name, sizeof(name), "%s.%u", stem, i);
		else
			snprintf(name, sizeof(name), "%s", stem);
		number = write_new_file(name, text);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (number)
		return screen_complain(screen, error_from_errno(number, "cannot write %s", name));
	screen_say(screen, "Wrote %s", name);
	return NULL;
}
