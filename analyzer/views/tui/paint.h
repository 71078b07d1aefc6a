/* Drawing and key reading, which screen.c and popups.c share. */
#pragma once

#include "analyzer/views/tui/screen.h"

struct area {
	int top, left, height, width;
};

struct area whole_screen(void);

void paint_init_colors(void);
/* On the first row of @area. */
void paint_line(const struct screen *screen, struct area area, const struct styled_line *line,
		size_t skipped_columns, bool is_reversed);
/* Scrolls so that the selection is in sight. */
void paint_list(struct screen *screen, struct area area, struct list *list, bool shows_selection);
void paint_page(struct screen *screen, struct page *page);
void paint_status(struct screen *screen, const char *left, const char *right);
void paint_box(const struct screen *screen, struct area area);
void paint_flush(void);

/* How many rows of @page's list are in sight. */
size_t page_height(const struct page *page);

/* Shows what was painted, and waits. */
int read_key(struct screen *screen);
/* False if @key is not one that moves about. */
bool list_move(struct list *list, int key, size_t height);
