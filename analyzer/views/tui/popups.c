/* Menus, texts and questions, drawn over a page. */
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/tui/paint.h"

#define LONGEST_ANSWER 256
#define WRAP_WIDTH 72

struct popup {
	VECTOR(struct bytes) lines;
	size_t widest;
};

static void draw_item(const void *context, size_t index, struct styled_line *line)
{
	struct bytes text = ((const struct popup *)context)->lines.items[index];

	buffer_putc(&line->text, ' ');
	buffer_put(&line->text, text.data, text.size);
}

/* Returns the area inside the box. A window too small for a box is taken whole. */
static struct area paint_frame(struct screen *screen, const struct popup *popup, const char *title)
{
	struct area all = whole_screen(), box;

	box.height = (int)MIN(popup->lines.count + 2, (size_t)all.height);
	box.width = (int)MIN(MAX(popup->widest, strlen(title) + 2) + 4, (size_t)all.width);
	box.top = (all.height - box.height) / 2;
	box.left = (all.width - box.width) / 2;
	if (box.height < 3 || box.width < 8)
		return all;
	paint_box(screen, box);
	styled_line_clear(&screen->scratch);
	buffer_printf(styled(&screen->scratch, STYLE_HEADING), " %s ", title);
	paint_line(screen,
		   (struct area){ box.top, box.left + 2, 1,
				  MIN((int)screen->scratch.text.size, box.width - 4) },
		   &screen->scratch, 0, false);
	return (struct area){ box.top + 1, box.left + 1, box.height - 2, box.width - 2 };
}

static size_t run_popup(struct screen *screen, struct page *page, const char *title,
			const char *text, bool is_menu)
{
	auto_vector struct popup popup = { 0 };
	struct list list = { .draw = draw_item, .context = &popup };

	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		if (!succeeded(vector_push(&popup.lines, (struct bytes){ (const uint8_t *)text,
									 (size_t)(end - text) })))
			return NO_CHOICE;
		popup.widest = MAX(popup.widest, (size_t)(end - text));
	}
	list.count = popup.lines.count;
	for (;;) {
		struct area inside;
		int key;

		paint_page(screen, page);
		inside = paint_frame(screen, &popup, title);
		paint_list(screen, inside, &list, is_menu);
		key = read_key(screen);
		/* With no selection to see, the arrows scroll at once. */
		if (!is_menu)
			list.selected =
				list.top + (key == PRESS_DOWN ? (size_t)inside.height - 1 : 0);
		if (key == PRESS_NOTHING || list_move(&list, key, (size_t)inside.height))
			continue;
		if (key == PRESS_ENTER && list.count)
			return list.selected;
		for (size_t i = 0; is_menu && i < list.count; i++) {
			const char shortcut[] = { (char)key, ' ', ' ' };

			if (bytes_start_with(popup.lines.items[i], shortcut, sizeof(shortcut)))
				return i;
		}
		if (!is_menu || key == PRESS_ESCAPE || key == 'q')
			return NO_CHOICE;
	}
}

size_t screen_choose(struct screen *screen, struct page *page, const char *title, const char *items)
{
	return run_popup(screen, page, title, items, true);
}

void screen_show(struct screen *screen, struct page *page, const char *title, const char *text)
{
	run_popup(screen, page, title, text, false);
}

/* Breaks what was put from @start on at spaces. */
static void wrap(struct buffer *text, size_t start)
{
	size_t last_space = 0;

	for (size_t at = start; at < text->size; at++) {
		if (text->data[at] == ' ')
			last_space = at;
		if (at - start >= WRAP_WIDTH && last_space > start) {
			text->data[last_space] = '\n';
			start = last_space + 1;
		}
	}
}

void screen_show_warnings(struct screen *screen, struct page *page)
{
	auto_buffer struct buffer text = { 0 };

	warnings_sort(screen->warnings);
	vector_for_each(warning, &screen->warnings->list) {
		size_t start;

		if (warning->severity == SEVERITY_DETAIL)
			continue;
		buffer_puts(&text, text.size ? "\n" : "");
		start = text.size;
		buffer_put_safe(&text, warning->text);
		wrap(&text, start);
		buffer_putc(&text, '\n');
	}
	screen_show(screen, page, "Warnings and notes",
		    text.size ? buffer_string(&text) : "There are none.\n");
}

void screen_show_header(struct screen *screen, struct page *page)
{
	auto_buffer struct buffer text = { 0 };

	if (screen->capture)
		put_capture_header(&text, screen->capture);
	else
		buffer_puts(&text, "These listings are from images alone, with no capture.\n");
	screen_show(screen, page, "Header", buffer_string(&text));
}

static void erase_character(struct buffer *text)
{
	while (text->size && (text->data[--text->size] & 0xc0) == 0x80)
		continue;
}

bool screen_ask(struct screen *screen, struct page *page, const char *question,
		struct buffer *answer)
{
	auto_buffer struct buffer typed = { 0 };
	auto_buffer struct buffer shown = { 0 };

	for (int key = PRESS_NOTHING; key != PRESS_ENTER;) {
		shown.size = 0;
		buffer_puts(&shown, question);
		buffer_put_safe(&shown, buffer_string(&typed));
		buffer_putc(&shown, '_');
		paint_page(screen, page);
		paint_status(screen, buffer_string(&shown), "");
		key = read_key(screen);
		if (key == PRESS_ESCAPE)
			return false;
		if (key == PRESS_BACKSPACE)
			erase_character(&typed);
		else if (key >= ' ' && key <= UINT8_MAX && typed.size < LONGEST_ANSWER)
			buffer_putc(&typed, (char)key);
	}
	answer->size = 0;
	buffer_put(answer, typed.data, typed.size);
	return true;
}
