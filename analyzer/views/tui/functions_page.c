/* annotate --tui: the functions to choose from. */
#include "analyzer/symbols/demangle.h"
#include "analyzer/views/tui/browser.h"
#include "analyzer/views/tui/listing_page.h"

#define IMAGE_WIDTH 20

static const char keys_help[] = "Arrows, PgUp, PgDn, Space, Home, End   move\n"
				"Enter, a    annotate the function\n"
				"/           only the names that hold a text; none for all\n"
				"i           what the capture says of its machine\n"
				"w           warnings\n"
				"q, Escape   leave\n";

struct chooser {
	const struct annotator *annotator;
	const ranked_vector *all;
	ranked_vector shown;
	bool demangles;
	struct buffer search;
	struct page page;
};

static void put_name(struct buffer *out, const struct chooser *chooser, const char *name)
{
	auto_buffer struct buffer plain = { 0 };

	buffer_put_safe(out, chooser->demangles && demangle(&plain, name) ? buffer_string(&plain) :
									    name);
}

static void draw_function(const void *context, size_t index, struct styled_line *line)
{
	const struct chooser *chooser = context;
	const struct ranked_function *ranked = &chooser->shown.items[index];
	const struct object *object = ranked->function.object;

	buffer_printf(styled(line, heat_style(ranked->percent)), "%7.2f%%", ranked->percent);
	buffer_put_decimal(styled(line, STYLE_PLAIN), ranked->samples, 9, ' ');
	buffer_puts(&line->text, "  ");
	buffer_put_safe_padded(&line->text,
			       object ? object->short_name :
					annotator_image_name(chooser->annotator, &ranked->function),
			       -IMAGE_WIDTH);
	buffer_puts(&line->text, "  ");
	put_name(&line->text, chooser, ranked->function.name);
}

static struct pp_error *apply_search(struct chooser *chooser)
{
	auto_buffer struct buffer name = { 0 };

	chooser->shown.count = 0;
	vector_for_each(ranked, chooser->all) {
		name.size = 0;
		put_name(&name, chooser, ranked->function.name);
		if (strstr(buffer_string(&name), buffer_string(&chooser->search)))
			TRY(vector_push(&chooser->shown, *ranked));
	}
	chooser->page.list =
		(struct list){ chooser->shown.count, .draw = draw_function, .context = chooser };
	return NULL;
}

static void chooser_deinit(struct chooser *chooser)
{
	vector_deinit(&chooser->shown);
	buffer_deinit(&chooser->search);
	page_deinit(&chooser->page);
}

struct pp_error *browse_functions(const struct output *output, struct warnings *warnings,
				  struct annotator *annotator, const ranked_vector *functions,
				  bool demangles, const struct listing_style *style)
{
	cleanup(chooser_deinit) struct chooser chooser = { annotator, functions,
							   .demangles = demangles };
	auto_screen struct screen screen = { 0 };
	struct listing_style kept = *style;
	struct page *page = &chooser.page;

	if (kept.margin == MARGIN_NONE)
		kept.margin = MARGIN_SELECTED_JUMP;
	TRY(screen_open(&screen, output, annotator_capture(annotator), warnings));
	if (functions->count == 1)
		return browse_listing(&screen, annotator, &functions->items->function, &kept);
	page->hint = "?: keys  Enter: annotate  /: search  q: leave";
	buffer_printf(&page->title.text, "%zu functions", functions->count);
	buffer_printf(styled(&page->heading, STYLE_HEADING), "Overhead  Samples  %-*s  Symbol",
		      IMAGE_WIDTH, "Shared Object");
	TRY(apply_search(&chooser));
	for (int key; (key = screen_next_key(&screen, page)) != 'q' && key != PRESS_ESCAPE;) {
		if ((key == PRESS_ENTER || key == 'a') && chooser.shown.count)
			TRY(screen_complain(
				&screen,
				browse_listing(&screen, annotator,
					       &chooser.shown.items[page->list.selected].function,
					       &kept)));
		else if (key == '/' &&
			 screen_ask(&screen, page, "Symbol to show: ", &chooser.search))
			TRY(apply_search(&chooser));
		else if (key == '?' || key == 'h')
			screen_show(&screen, page, "Keys", keys_help);
		else if (key == 'i')
			screen_show_header(&screen, page);
		else if (key == 'w')
			screen_show_warnings(&screen, page);
	}
	return NULL;
}
