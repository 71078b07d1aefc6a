/* What each of the browser's pages is made of: a title, a list, a status line and pop-ups. */
#pragma once

#include "analyzer/views/style/styled_line.h"
#include "analyzer/views/tui/terminal.h"
#include "formats/base/warnings.h"
#include "formats/io/output.h"
#include "formats/perf/capture.h"

/* Keys other than characters. */
enum {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 27,
	PRESS_UP = 0x100,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_BACKSPACE,
	PRESS_NOTHING, /* such as a resize: only draw again */
};

struct list {
	size_t count, selected, top;
	size_t left; /* columns scrolled away */
	void (*draw)(const void *context, size_t index, struct styled_line *line);
	const void *context;
};

/* One screen of the browser. Pop-ups are drawn over it. */
struct page {
	struct styled_line title;
	struct styled_line heading; /* of the columns; may be empty */
	struct list list;
	const char *hint; /* the status line when there is no message */
};

void page_deinit(struct page *page);

struct screen {
	struct terminal_traits traits;
	const struct capture *capture; /* or NULL */
	struct warnings *warnings;
	struct buffer message; /* safe text, shown until the next key */
	struct styled_line scratch;
	bool is_gone; /* no more keys will come, so each is Escape */
};

must_check struct pp_error *screen_open(struct screen *screen, const struct output *output,
					const struct capture *capture, struct warnings *warnings);
void screen_close(struct screen *screen);

#define auto_screen cleanup(screen_close)

/* Replaces the message on the status line. Control characters are escaped here. */
void screen_say(struct screen *screen, const char *format, ...) printf_like(2, 3);
/* Consumes @error and shows it, unless it is NULL or a lack of memory: that is returned. */
must_check struct pp_error *screen_complain(struct screen *screen, struct pp_error *error);
/* Shows @activity at once, before something that may take a moment. */
void screen_busy(struct screen *screen, const char *activity);

/* Draws @page and waits. Keys that move about are acted on, and come back as PRESS_NOTHING. */
int screen_next_key(struct screen *screen, struct page *page);

/* Selects @index, and brings it to the middle if it was out of sight. */
void page_select(struct page *page, size_t index);

#define NO_CHOICE SIZE_MAX

/*
 * A menu of lines of safe text, each ended by a newline. A line that starts with a key and two
 * spaces is chosen by that key. Returns the index, or NO_CHOICE.
 */
size_t screen_choose(struct screen *screen, struct page *page, const char *title,
		     const char *items);
/* The same only to be read. */
void screen_show(struct screen *screen, struct page *page, const char *title, const char *text);
void screen_show_warnings(struct screen *screen, struct page *page);
void screen_show_header(struct screen *screen, struct page *page);

/* Reads a line into @answer. False, with @answer as it was, if the user gives up. */
bool screen_ask(struct screen *screen, struct page *page, const char *question,
		struct buffer *answer);

/*
 * Writes @text to a new file in the current directory, and says so or why not. Its name is the
 * first free one of STEM, STEM.1 and so on; with @numbers_first, STEM.0 takes the place of STEM.
 */
must_check struct pp_error *screen_save(struct screen *screen, const char *stem, bool numbers_first,
					const struct buffer *text);
