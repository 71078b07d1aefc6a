#include "analyzer/views/tui/listing_page.h"

#include "analyzer/views/listing/listing_text.h"

#define LONGEST_FILE_STEM 200

static const char keys_help[] =
	"Arrows, PgUp, PgDn, Space, Home, End   move\n"
	"Enter       follow a jump or a call; on a return, go back\n"
	"Escape      go back to where Enter was pressed, or leave\n"
	"H           the hottest instruction\n"
	"Tab, S-Tab  the next cooler or hotter one\n"
	"/  n  N     search; the next match; the one before\n"
	"s           show or hide source\n"
	"f           source files with their directories\n"
	"j  J        the selected jump's line; all jumps' lines\n"
	"o           offsets at targets, at all instructions, or addresses\n"
	"r           each instruction's bytes\n"
	"t           percentages, samples or periods\n"
	"p  b        of the function or the capture; by period or by samples\n"
	"P           write the listing to FUNCTION.annotation\n"
	"i           what the capture says of its machine\n"
	"w           warnings\n"
	"q           leave\n";

/* A place that Escape comes back to. */
struct visit {
	struct listing *listing;
	bool owns_listing;
	uint32_t insn;
	size_t rows_above; /* on the screen */
};

struct browser {
	struct screen *screen;
	struct annotator *annotator;
	struct listing_style *style;
	VECTOR(struct visit) visits; /* the last is on the screen */
	struct listing_view view;
	struct page page;
	struct buffer search;
};

static struct listing *current_listing(const struct browser *browser)
{
	return vector_last(&browser->visits)->listing;
}

/* The view's first row is the page's heading, and the list has the rest. */
static const struct listing_row *selected_row(const struct browser *browser)
{
	return &browser->view.rows.items[browser->page.list.selected + 1];
}

static void draw_row(const void *view, size_t index, struct styled_line *line)
{
	listing_view_draw(view, index + 1, line);
}

static void select_insn(struct browser *browser, uint32_t insn)
{
	size_t row = insn;

	while (browser->view.rows.items[row].kind != ROW_INSN ||
	       browser->view.rows.items[row].insn != insn)
		row++;
	page_select(&browser->page, row - 1);
}

static void put_title(struct browser *browser)
{
	const struct listing *listing = current_listing(browser);
	const struct listing_style *style = browser->style;
	struct buffer *title = &browser->page.title.text;

	title->size = 0;
	buffer_put_safe(title, listing->name);
	buffer_puts(title, "  ");
	buffer_put_safe(title, listing->image_name);
	for (size_t i = 0; i < listing->event_count; i++) {
		buffer_puts(title, i ? ", " : "  Samples: ");
		buffer_put_decimal(title, listing->totals[i].samples, 0, ' ');
		buffer_puts(title, " of ");
		buffer_put_safe(title, listing->events[i].event->name);
	}
	if (!listing->event_count)
		return;
	if (style->counts == COLUMN_PERCENT)
		buffer_printf(title, "  [%s]", percent_type_name(style->percent_type));
	else
		buffer_puts(title, style->counts == COLUMN_SAMPLES ? "  [samples]" : "  [period]");
}

static void remember_position(struct browser *browser)
{
	struct visit *visit = vector_last(&browser->visits);

	visit->insn = selected_row(browser)->insn;
	visit->rows_above = browser->page.list.selected - browser->page.list.top;
}

/* Lays the last visit's listing out afresh, at the position that it remembers. */
static struct pp_error *show_visit(struct browser *browser)
{
	const struct visit *visit = vector_last(&browser->visits);
	struct list *list = &browser->page.list;

	if (browser->style->shows_source && !visit->listing->has_source) {
		screen_busy(browser->screen, "Reading source lines...");
		TRY(annotator_add_source(browser->annotator, visit->listing, 1));
	}
	listing_view_deinit(&browser->view);
	TRY(listing_view_init(&browser->view, visit->listing, browser->style));
	*list = (struct list){ browser->view.rows.count - 1, .left = list->left, .draw = draw_row,
			       .context = &browser->view };
	put_title(browser);
	listing_view_draw(&browser->view, 0, &browser->page.heading);
	select_insn(browser, visit->insn);
	if (visit->rows_above != SIZE_MAX)
		list->top = list->selected - MIN(list->selected, visit->rows_above);
	return NULL;
}

static void drop_visit(struct browser *browser)
{
	struct visit *visit = &browser->visits.items[--browser->visits.count];

	if (visit->owns_listing) {
		listing_deinit(visit->listing);
		free(visit->listing);
	}
}

/* Whether instruction @a comes before @b when they go from hot to cold. */
static bool is_hotter(const struct listing *listing, uint32_t a, uint32_t b)
{
	double heat_a = listing_heat(listing, listing->insns.items[a].counts);
	double heat_b = listing_heat(listing, listing->insns.items[b].counts);

	return heat_a > heat_b || (heat_a == heat_b && a < b);
}

/*
 * The next hotter or colder sampled instruction after @from. With NO_INSN, the first in that order.
 */
static uint32_t next_by_heat(const struct listing *listing, uint32_t from, bool cooler)
{
	uint32_t best = NO_INSN;

	for (uint32_t i = 0; i < listing->insns.count; i++) {
		if (listing->insns.items[i].counts && i != from &&
		    (from == NO_INSN || is_hotter(listing, from, i) == cooler) &&
		    (best == NO_INSN || is_hotter(listing, i, best) == cooler))
			best = i;
	}
	return best;
}

static void go_to_hot(struct browser *browser, int key)
{
	const struct listing *listing = current_listing(browser);
	bool cooler = key != PRESS_BACK_TAB;
	uint32_t insn =
		key == 'H' ? NO_INSN : next_by_heat(listing, selected_row(browser)->insn, cooler);

	if (insn == NO_INSN)
		insn = next_by_heat(listing, NO_INSN, cooler);
	if (insn == NO_INSN)
		screen_say(browser->screen, "This function has no samples");
	else
		select_insn(browser, insn);
}

/* Starts at @link_addr if that is given, and else where it is hottest. */
static struct pp_error *open_function(struct browser *browser,
				      const struct listed_function *function,
				      const uint64_t *link_addr)
{
	struct visit visit = { calloc(1, sizeof(*visit.listing)), true, .rows_above = SIZE_MAX };
	struct pp_error *error;

	error = visit.listing ? vector_push(&browser->visits, visit) : error_no_memory();
	if (error) {
		free(visit.listing);
		return error;
	}
	error = annotator_list(browser->annotator, function, visit.listing);
	if (error) {
		drop_visit(browser);
		return error;
	}
	visit.insn = link_addr ? listing_find(visit.listing, *link_addr) :
				 next_by_heat(visit.listing, NO_INSN, true);
	vector_last(&browser->visits)->insn = visit.insn == NO_INSN ? 0 : visit.insn;
	return show_visit(browser);
}

static struct pp_error *follow(struct browser *browser, const struct listing_target *target)
{
	struct listed_function function;
	uint64_t link_addr;

	remember_position(browser);
	if (target->insn != NO_INSN) {
		TRY(vector_push(&browser->visits, (struct visit){ current_listing(browser) }));
		select_insn(browser, target->insn);
		return NULL;
	}
	TRY(annotator_follow(browser->annotator, &target->place, &function, &link_addr));
	return open_function(browser, &function, &link_addr);
}

static struct pp_error *go_back(struct browser *browser)
{
	drop_visit(browser);
	return browser->visits.count ? show_visit(browser) : NULL;
}

static struct pp_error *press_enter(struct browser *browser)
{
	const struct listing_row *row = selected_row(browser);
	const struct listing_insn *insn = &current_listing(browser)->insns.items[row->insn];
	const struct listing_target *target = insn->target ?: insn->site_target;

	if (row->kind == ROW_INSN && insn->flow == FLOW_RETURN) {
		while (!vector_last(&browser->visits)->owns_listing)
			drop_visit(browser);
		return go_back(browser);
	}
	if (row->kind == ROW_INSN && target)
		return screen_complain(browser->screen, follow(browser, target));
	screen_say(browser->screen, "Only a direct jump or call can be followed");
	return NULL;
}

static void find_next(struct browser *browser, bool forward)
{
	const char *wanted = buffer_string(&browser->search);
	struct styled_line *line = &browser->screen->scratch;
	const struct list *list = &browser->page.list;

	for (size_t step = 1; *wanted && step <= list->count; step++) {
		size_t row = (list->selected + (forward ? step : list->count - step)) % list->count;

		draw_row(&browser->view, row, line);
		if (strstr(buffer_string(&line->text), wanted)) {
			page_select(&browser->page, row);
			return;
		}
	}
	if (*wanted)
		screen_say(browser->screen, "Not found: %s", wanted);
	else
		screen_say(browser->screen, "Press / to search");
}

static struct pp_error *save_listing(struct browser *browser)
{
	const struct listing *listing = current_listing(browser);
	struct listing_style style = *browser->style;
	auto_buffer struct buffer text = { 0 };
	auto_buffer struct buffer name = { 0 };

	/*
	 * The name comes from an untrusted image, so keep it from naming a file in another
	 * directory.
	 */
	for (const char *c = listing->function.name; *c && name.size < LONGEST_FILE_STEM; c++) {
		buffer_putc(&name, (char)(is_word_char(*c) || (*c == '.' && name.size) ? *c : '_'));
	}
	buffer_puts(&name, ".annotation");
	if (style.margin == MARGIN_SELECTED_JUMP)
		style.margin = MARGIN_NONE;
	TRY(listing_put_text(&text, listing, &style, false));
	TRY(buffer_check(&name));
	return screen_save(browser->screen, buffer_string(&name), false, &text);
}

/* Returns false if @key is not one of the keys that change the style. */
static bool change_style(struct listing_style *style, int key)
{
	switch (key) {
	case 's':
		style->shows_source ^= true;
		break;
	case 'f':
		style->shows_full_paths ^= true;
		break;
	case 'r':
		style->shows_bytes ^= true;
		break;
	case 'j':
		style->margin =
			style->margin == MARGIN_SELECTED_JUMP ? MARGIN_NONE : MARGIN_SELECTED_JUMP;
		break;
	case 'J':
		style->margin =
			style->margin == MARGIN_ALL_JUMPS ? MARGIN_SELECTED_JUMP : MARGIN_ALL_JUMPS;
		break;
	case 'o':
		style->addresses = (style->addresses + 1) % (ADDRESS_ALL_ABSOLUTE + 1);
		break;
	case 't':
		style->counts = (style->counts + 1) % (COLUMN_PERIOD + 1);
		break;
	case 'p':
		style->percent_type.is_global ^= true;
		break;
	case 'b':
		style->percent_type.by_samples ^= true;
		break;
	default:
		return false;
	}
	return true;
}

static struct pp_error *restyle(struct browser *browser, int key)
{
	if (!change_style(browser->style, key))
		return NULL;
	remember_position(browser);
	if (key == 's' && browser->style->shows_source &&
	    !image_may_have_lines(current_listing(browser)->function.image))
		screen_say(
			browser->screen,
			"This image has no DWARF; supply its debug file with --images or --symfs");
	return show_visit(browser);
}

static struct pp_error *press(struct browser *browser, int key)
{
	switch (key) {
	case PRESS_ENTER:
		return press_enter(browser);
	case PRESS_ESCAPE:
	case PRESS_BACKSPACE:
		return go_back(browser);
	case 'H':
	case PRESS_TAB:
	case PRESS_BACK_TAB:
		go_to_hot(browser, key);
		return NULL;
	case '/':
		if (screen_ask(browser->screen, &browser->page, "Search: ", &browser->search))
			find_next(browser, true);
		return NULL;
	case 'n':
	case 'N':
		find_next(browser, key == 'n');
		return NULL;
	case 'P':
		return save_listing(browser);
	case 'i':
		screen_show_header(browser->screen, &browser->page);
		return NULL;
	case 'w':
		screen_show_warnings(browser->screen, &browser->page);
		return NULL;
	case '?':
	case 'h':
		screen_show(browser->screen, &browser->page, "Keys", keys_help);
		return NULL;
	default:
		return restyle(browser, key);
	}
}

static void browser_deinit(struct browser *browser)
{
	while (browser->visits.count)
		drop_visit(browser);
	vector_deinit(&browser->visits);
	listing_view_deinit(&browser->view);
	page_deinit(&browser->page);
	buffer_deinit(&browser->search);
}

struct pp_error *browse_listing(struct screen *screen, struct annotator *annotator,
				const struct listed_function *function, struct listing_style *style)
{
	cleanup(browser_deinit) struct browser browser = {
		screen,
		annotator,
		style,
		.page.hint = "?: keys  Enter: follow  Esc: back  H: hottest  s: source",
	};

	style->is_ascii |= !screen->traits.is_utf8;
	TRY(open_function(&browser, function, NULL));
	while (browser.visits.count) {
		const struct listing_row *row = selected_row(&browser);
		int key;

		browser.view.selected = row->kind == ROW_INSN ? row->insn : NO_INSN;
		key = screen_next_key(screen, &browser.page);
		if (key == 'q')
			break;
		TRY(press(&browser, key));
	}
	return NULL;
}
