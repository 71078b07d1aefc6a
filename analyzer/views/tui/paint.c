#include "analyzer/views/tui/paint.h"

#include <curses.h>
#include <errno.h>
#include <wchar.h>

#define SIDEWAYS_STEP 8
#define FARTHEST_SIDEWAYS 4096

struct area whole_screen(void)
{
	return (struct area){ 0, 0, LINES, COLS };
}

void paint_init_colors(void)
{
	static const short colors[STYLE_COUNT] = {
		[STYLE_HOT] = COLOR_RED,       [STYLE_WARM] = COLOR_GREEN,
		[STYLE_LABEL] = COLOR_MAGENTA, [STYLE_SOURCE] = COLOR_CYAN,
		[STYLE_PATCH] = COLOR_YELLOW,  [STYLE_MARGIN] = COLOR_BLUE,
	};

	for (int style = 1; style < STYLE_COUNT; style++)
		init_pair((short)style, (short)(colors[style] ? colors[style] : -1), -1);
}

static void use_style(const struct screen *screen, enum text_style style, bool is_reversed)
{
	bool is_bold = style == STYLE_HEADING || style == STYLE_HOT || style == STYLE_MARGIN;
	attr_t attributes = is_bold ? A_BOLD : style == STYLE_NOTE ? A_DIM : A_NORMAL;

	if (is_reversed)
		attr_set(A_REVERSE, 0, NULL);
	else
		attr_set(attributes, (short)(screen->traits.has_color ? style : 0), NULL);
}

/* The character at @text, or a question mark if the terminal cannot show it. */
static size_t next_character(const struct screen *screen, const char *text, size_t left,
			     wchar_t *out)
{
	size_t length = MAX(utf8_sequence_length(text, left), 1);
	mbstate_t state = { 0 };

	*out = (unsigned char)*text;
	if ((*out >= 0x80 &&
	     (!screen->traits.is_utf8 || mbrtowc(out, text, length, &state) != length)) ||
	    wcwidth(*out) < 1)
		*out = L'?';
	return length;
}

void paint_line(const struct screen *screen, struct area area, const struct styled_line *line,
		size_t skipped_columns, bool is_reversed)
{
	size_t column = 0, run = 0, end = skipped_columns + (size_t)MAX(area.width, 0);

	if (area.height < 1 || area.width < 1)
		return;
	use_style(screen, STYLE_PLAIN, is_reversed);
	mvhline(area.top, area.left, ' ' | (is_reversed ? A_REVERSE : 0), area.width);
	for (size_t at = 0; at < line->text.size && column < end;) {
		wchar_t character;
		size_t width;

		for (; run < line->runs.count && line->runs.items[run].start <= at; run++)
			use_style(screen, line->runs.items[run].style, is_reversed);
		at += next_character(screen, line->text.data + at, line->text.size - at,
				     &character);
		width = (size_t)wcwidth(character);
		if (column >= skipped_columns && column + width <= end)
			mvaddnwstr(area.top, area.left + (int)(column - skipped_columns),
				   &character, 1);
		column += width;
	}
	use_style(screen, STYLE_PLAIN, false);
}

static struct area row_of(struct area area, int row)
{
	return (struct area){ area.top + row, area.left, area.height - row, area.width };
}

void paint_list(struct screen *screen, struct area area, struct list *list, bool shows_selection)
{
	size_t height = (size_t)MAX(area.height, 1);

	list->selected = MIN(list->selected, list->count ? list->count - 1 : 0);
	list->top = MIN(list->top, list->count > height ? list->count - height : 0);
	list->top = MIN(list->top, list->selected);
	if (list->selected - list->top >= height)
		list->top = list->selected - height + 1;
	for (size_t i = list->top; i < MIN(list->count, list->top + height); i++) {
		styled_line_clear(&screen->scratch);
		list->draw(list->context, i, &screen->scratch);
		paint_line(screen, row_of(area, (int)(i - list->top)), &screen->scratch, list->left,
			   shows_selection && i == list->selected);
	}
}

/* In a tiny window the list comes before the heading, the title and the status line. */
static struct area list_area(const struct page *page)
{
	int has_heading = page->heading.text.size && LINES > 4;

	if (LINES < 3)
		return whole_screen();
	return (struct area){ 1 + has_heading, 0, LINES - 2 - has_heading, COLS };
}

size_t page_height(const struct page *page)
{
	return (size_t)MAX(list_area(page).height, 1);
}

void paint_status(struct screen *screen, const char *left, const char *right)
{
	struct styled_line *line = &screen->scratch;
	size_t used = safe_text_width(left) + safe_text_width(right);

	styled_line_clear(line);
	buffer_puts(&line->text, left);
	if (used < (size_t)COLS) {
		buffer_fill(&line->text, ' ', (size_t)COLS - used);
		buffer_puts(&line->text, right);
	}
	paint_line(screen, row_of(whole_screen(), LINES - 1), line, 0, true);
}

void paint_page(struct screen *screen, struct page *page)
{
	struct area body = list_area(page);
	auto_buffer struct buffer position = { 0 };
	size_t warning_count = 0;

	erase();
	if (body.top > 0)
		paint_line(screen, whole_screen(), &page->title, 0, true);
	if (body.top > 1)
		paint_line(screen, row_of(whole_screen(), 1), &page->heading, page->list.left,
			   false);
	paint_list(screen, body, &page->list, true);
	vector_for_each(warning, &screen->warnings->list)
		warning_count += warning->severity == SEVERITY_WARNING;
	if (warning_count)
		buffer_printf(&position, "w: %zu warning%s  ", warning_count,
			      warning_count > 1 ? "s" : "");
	buffer_printf(&position, "%zu/%zu ", page->list.selected + !!page->list.count,
		      page->list.count);
	if (body.top > 0)
		paint_status(screen,
			     screen->message.size ? buffer_string(&screen->message) : page->hint,
			     buffer_string(&position));
}

void paint_box(const struct screen *screen, struct area area)
{
	int bottom = area.top + area.height - 1, right = area.left + area.width - 1;
	const wchar_t *pieces = screen->traits.is_utf8 ? L"─│┌┐└┘ " : L"-|++++ ";

	for (int y = area.top; y <= bottom; y++) {
		for (int x = area.left; x <= right; x++) {
			bool is_side = x == area.left || x == right,
			     is_end = y == area.top || y == bottom;
			int corner = 2 + 2 * (y == bottom) + (x == right);

			mvaddnwstr(y, x,
				   &pieces[is_side && is_end ? corner :
					   is_end	     ? 0 :
					   is_side	     ? 1 :
							       6],
				   1);
		}
	}
}

void paint_flush(void)
{
	refresh();
}

int read_key(struct screen *screen)
{
	static const int names[][2] = {
		{ KEY_UP, PRESS_UP },
		{ KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },
		{ KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP },
		{ KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },
		{ KEY_END, PRESS_END },
		{ KEY_BTAB, PRESS_BACK_TAB },
		{ KEY_ENTER, PRESS_ENTER },
		{ '\r', PRESS_ENTER },
		{ KEY_F(1), '?' },
		{ KEY_BACKSPACE, PRESS_BACKSPACE },
		{ '\b', PRESS_BACKSPACE },
		{ 0x7f, PRESS_BACKSPACE },
	};
	int key;

	errno = 0;
	key = screen->is_gone ? ERR : getch();
	if (key == ERR && errno != EINTR) {
		screen->is_gone = true;
		return PRESS_ESCAPE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i][0] == key)
			return names[i][1];
	}
	if (key == ('L' & 0x1f))
		clearok(curscr, TRUE);
	return key >= 0 && key <= UINT8_MAX ? key : PRESS_NOTHING;
}

bool list_move(struct list *list, int key, size_t height)
{
	size_t last = list->count ? list->count - 1 : 0;

	switch (key) {
	case PRESS_UP:
		list->selected -= list->selected > 0;
		break;
	case PRESS_DOWN:
		list->selected += list->selected < last;
		break;
	case PRESS_PAGE_UP:
		list->selected -= MIN(list->selected, height);
		list->top -= MIN(list->top, height);
		break;
	case PRESS_PAGE_DOWN:
	case ' ':
		list->selected = MIN(list->selected + height, last);
		list->top += height;
		break;
	case PRESS_HOME:
	case PRESS_END:
		list->selected = key == PRESS_HOME ? 0 : last;
		break;
	case PRESS_LEFT:
		list->left -= MIN(list->left, SIDEWAYS_STEP);
		break;
	case PRESS_RIGHT:
		list->left = MIN(list->left + SIDEWAYS_STEP, FARTHEST_SIDEWAYS);
		break;
	default:
		return false;
	}
	return true;
}
