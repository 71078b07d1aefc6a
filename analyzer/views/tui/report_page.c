/* report --tui: the table, its zooms and its menu. */
#include <inttypes.h>

#include "analyzer/profile/zoom.h"
#include "analyzer/views/tui/browser.h"
#include "analyzer/views/tui/listing_page.h"
#include "analyzer/views/tui/report_tree.h"

static const char keys_help[] =
	"Arrows, PgUp, PgDn, Space, Home, End   move\n"
	"Enter, m    a menu of what can be done with this line\n"
	"+           open or fold one level of the call graph\n"
	"e           open or fold all levels under this line\n"
	"E  C        open or fold every call graph\n"
	"c           who calls this function, or its usual graph again\n"
	"a           annotate this function\n"
	"t           zoom into a thread or command, or out\n"
	"d  k        zoom into this image, or the kernel with its modules, or out\n"
	"/           only the symbols that hold a text; none for all\n"
	"Escape      undo the latest zoom or search\n"
	"Tab, S-Tab  the next event, or the one before\n"
	"L           leave out lines and calls below a percentage\n"
	"n           the column of sample counts\n"
	"P           write the table, as it is folded, to perf.hist.N\n"
	"i           what the capture says of its machine\n"
	"w           warnings\n"
	"q           leave\n";

enum zoom_kind {
	ZOOM_TASK,
	ZOOM_IMAGE,
	ZOOM_NAME,
	ZOOM_KIND_COUNT,
};

struct browser {
	struct screen screen;
	struct page page;
	const struct profile *whole;
	const struct report_options *options;
	const struct annotate_options *annotate;
	struct report_style style;
	struct listing_style listing_style;
	double threshold; /* of the graphs */
	struct task_zoom task;
	struct entry_filter filter;
	struct buffer search;
	unsigned int zoomed_at[ZOOM_KIND_COUNT], zoom_clock; /* 0: not zoomed that way */
	/* These are rebuilt when the user zooms into a task. */
	struct profile *narrowed;
	struct report *report;
	struct annotator *annotator; /* once it is needed */
	size_t table;
	struct report_tree tree;
};

void browser_profile_options(struct profile_options *options)
{
	options->by_thread = options->by_stack = options->with_branches = true;
}

static void draw_row(const void *tree, size_t index, struct styled_line *line)
{
	report_tree_draw(tree, index, line);
}

static void put_title(struct browser *browser)
{
	const struct report_table *table = browser->tree.table;
	const struct task *task = browser->task.task;
	struct buffer *out = &browser->page.title.text;
	struct weight all = { 0 };

	out->size = 0;
	if (task) {
		buffer_puts(out, browser->task.whole_command ? "Command: " : "Thread: ");
		buffer_put_safe(out, task->comm);
		if (!browser->task.whole_command)
			buffer_printf(out, "(%d)", task->tid);
		buffer_puts(out, ", ");
	}
	if (browser->zoomed_at[ZOOM_IMAGE]) {
		buffer_puts(out, "DSO: ");
		buffer_put_safe(out, browser->filter.object ? browser->filter.object->short_name :
							      "the kernel");
		buffer_puts(out, ", ");
	}
	if (browser->filter.name_part) {
		buffer_puts(out, "Symbol: *");
		buffer_put_safe(out, browser->filter.name_part);
		buffer_puts(out, "*, ");
	}
	for (size_t i = 0; i < table->event_count; i++)
		weight_add(&all, table->totals[i]);
	buffer_printf(out, "Samples: %" PRIu64 " of event%s '", all.samples,
		      table->event_count > 1 ? "s" : "");
	for (size_t i = 0; i < table->event_count; i++) {
		buffer_puts(out, i ? ", " : "");
		buffer_put_safe(out, table->events[i]->name);
	}
	buffer_putc(out, '\'');
	if (browser->report->tables.count > 1)
		buffer_printf(out, " (%zu of %zu: Tab)", browser->table + 1,
			      browser->report->tables.count);
	buffer_printf(out, ", Event count (approx.): %" PRIu64, all.period);
}

static const struct tree_row *selected_row(const struct browser *browser)
{
	const struct list *list = &browser->page.list;

	return list->selected < browser->tree.rows.count ?
		       &browser->tree.rows.items[list->selected] :
		       NULL;
}

/*
 * Rebuilds the rows. The selection stays on its row, or moves to the parent if the row was folded
 * away.
 */
static struct pp_error *lay_out(struct browser *browser)
{
	struct tree_row was =
		selected_row(browser) ? *selected_row(browser) : (struct tree_row){ 0 };
	struct list *list = &browser->page.list;
	size_t rows_above = list->selected - list->top;

	TRY(report_tree_lay_out(&browser->tree, &browser->filter));
	list->count = browser->tree.rows.count;
	list->selected = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct tree_row *row = &browser->tree.rows.items[i];

		if (row->entry == was.entry &&
		    (!row->node || (row->node == was.node && row->scope <= was.scope)))
			list->selected = i;
	}
	list->top = list->selected - MIN(list->selected, rows_above);
	report_tree_draw_heading(&browser->tree, &browser->page.heading);
	put_title(browser);
	return NULL;
}

static struct pp_error *show_table(struct browser *browser, size_t index)
{
	browser->table = index;
	report_tree_deinit(&browser->tree);
	TRY(report_tree_init(&browser->tree, browser->report, &browser->report->tables.items[index],
			     &browser->style));
	TRY(report_tree_set_threshold(&browser->tree, browser->threshold));
	browser->page.list = (struct list){ .draw = draw_row, .context = &browser->tree };
	return lay_out(browser);
}

static void drop_report(struct browser *browser)
{
	report_tree_deinit(&browser->tree);
	annotator_destroy(take(browser->annotator));
	report_destroy(take(browser->report));
	profile_destroy(take(browser->narrowed));
}

static void mark_zoom(struct browser *browser, enum zoom_kind kind, bool is_zoomed)
{
	browser->zoomed_at[kind] = is_zoomed ? ++browser->zoom_clock : 0;
}

static struct pp_error *zoom_task(struct browser *browser, struct task_zoom zoom)
{
	const struct perf_event *event = browser->tree.table->events[0];
	auto_profile struct profile *narrowed = NULL;
	auto_report struct report *report = NULL;
	size_t table = 0;

	screen_busy(&browser->screen, "Summing...");
	if (zoom.task)
		TRY(profile_zoom(browser->whole, zoom, &narrowed));
	TRY(report_build(narrowed ?: browser->whole, browser->options, &report));
	if (!report->tables.count) {
		screen_say(&browser->screen, "That thread has nothing for this report");
		return NULL;
	}
	drop_report(browser);
	browser->narrowed = take(narrowed);
	browser->report = take(report);
	browser->task = zoom;
	mark_zoom(browser, ZOOM_TASK, zoom.task);
	for (size_t i = 0; i < browser->report->tables.count; i++) {
		if (browser->report->tables.items[i].events[0] == event)
			table = i;
	}
	return show_table(browser, table);
}

static bool has_key(const struct browser *browser, unsigned int traits)
{
	return report_key_traits(browser->options) & traits;
}

/* Otherwise a line's scope is just one of those that it sums. */
static bool lines_are_functions(const struct browser *browser)
{
	return has_key(browser, KEY_IS_SYMBOL | KEY_IS_WITHIN_SYMBOL);
}

static bool lines_are_of_one_image(const struct browser *browser)
{
	return has_key(browser, KEY_IS_IMAGE | KEY_IS_SYMBOL);
}

/* If the row sums several threads, asks the user which one to zoom into. */
static struct pp_error *choose_task(struct browser *browser, const struct task *task)
{
	const char *comm = has_key(browser, KEY_IS_COMM) ? task->comm : NULL;
	auto_vector thread_share_vector threads = { 0 };
	auto_buffer struct buffer items = { 0 };
	size_t choice;

	if (has_key(browser, KEY_IS_THREAD))
		return zoom_task(browser, (struct task_zoom){ task });
	TRY(profile_threads(browser->whole, comm, &threads));
	if (threads.count == 1)
		return zoom_task(browser, (struct task_zoom){ threads.items->task });
	if (comm)
		buffer_printf(&items, "All %zu threads of this name\n", threads.count);
	vector_for_each(thread, &threads) {
		buffer_printf(&items, "%8" PRIu64 " samples  ", thread->samples);
		buffer_put_safe(&items, thread->task->comm);
		buffer_printf(&items, "(%d)\n", thread->task->tid);
	}
	choice =
		screen_choose(&browser->screen, &browser->page, "Zoom into", buffer_string(&items));
	if (choice == NO_CHOICE)
		return NULL;
	if (comm && choice == 0)
		return zoom_task(browser, (struct task_zoom){ task, true });
	return zoom_task(browser,
			 (struct task_zoom){ threads.items[choice - (comm != NULL)].task });
}

static struct pp_error *zoom_image(struct browser *browser, const struct object *object,
				   bool kernel_only)
{
	if ((object || kernel_only) && !lines_are_of_one_image(browser)) {
		screen_say(&browser->screen,
			   "These lines mix images; sort by dso or sym to zoom into one");
		return NULL;
	}
	browser->filter.object = object;
	browser->filter.kernel_only = kernel_only;
	mark_zoom(browser, ZOOM_IMAGE, object || kernel_only);
	return lay_out(browser);
}

static struct pp_error *apply_search(struct browser *browser)
{
	browser->filter.name_part = browser->search.size ? buffer_string(&browser->search) : NULL;
	mark_zoom(browser, ZOOM_NAME, browser->search.size);
	TRY(lay_out(browser));
	if (!browser->page.list.count)
		screen_say(&browser->screen, "No symbol matches; Escape shows all again");
	return NULL;
}

static struct pp_error *ask_search(struct browser *browser)
{
	if (!lines_are_functions(browser))
		return error_new(PP_EUSAGE, "These lines mix functions; sort by sym to search");
	if (!screen_ask(&browser->screen, &browser->page, "Symbol to show: ", &browser->search))
		return NULL;
	return apply_search(browser);
}

static struct pp_error *zoom_out(struct browser *browser)
{
	enum zoom_kind latest = ZOOM_TASK;

	for (enum zoom_kind kind = ZOOM_TASK; kind < ZOOM_KIND_COUNT; kind++) {
		if (browser->zoomed_at[kind] > browser->zoomed_at[latest])
			latest = kind;
	}
	if (!browser->zoomed_at[latest]) {
		screen_say(&browser->screen, "There is no zoom to undo; q leaves");
		return NULL;
	}
	if (latest == ZOOM_NAME) {
		browser->search.size = 0;
		return apply_search(browser);
	}
	return latest == ZOOM_IMAGE ? zoom_image(browser, NULL, false) :
				      zoom_task(browser, (struct task_zoom){ 0 });
}

static struct pp_error *annotate_row(struct browser *browser, const struct tree_row *row)
{
	const struct frame *frame = tree_row_scope(row)->frame;
	struct listed_function function;

	if (!row->node && !lines_are_functions(browser))
		return error_new(PP_EUSAGE,
				 "This line is not one function's; sort by sym to annotate");
	TRY(annotator_function_at(&frame->place, &function));
	if (!function.symbol)
		return error_new(PP_ENOTFOUND,
				 "%s: no image has a function here; see 'postperf doctor'",
				 frame_object_short_name(frame));
	screen_busy(&browser->screen, "Decoding...");
	if (!browser->annotator)
		TRY(annotator_create(browser->annotate, browser->narrowed ?: browser->whole,
				     browser->screen.warnings, &browser->annotator));
	return browse_listing(&browser->screen, browser->annotator, &function,
			      &browser->listing_style);
}

static struct pp_error *show_callers(struct browser *browser, const struct tree_row *row)
{
	size_t index = row->node ? report_tree_find_entry(&browser->tree, row) :
				   browser->page.list.selected;

	if (!lines_are_functions(browser))
		return error_new(PP_EUSAGE,
				 "These lines mix functions; sort by sym to see callers");
	if (index == SIZE_MAX)
		return error_new(
			PP_ENOTFOUND,
			"This function has no line of its own here; zoom out, or use --children");
	page_select(&browser->page, index);
	if (!row->node || !tree_row_shows_callers(selected_row(browser)))
		TRY(report_tree_turn(&browser->tree, selected_row(browser)));
	else
		TRY(report_tree_fold(&browser->tree, selected_row(browser), true, false));
	return lay_out(browser);
}

static struct pp_error *fold_all(struct browser *browser, bool open)
{
	vector_for_each(row, &browser->tree.rows) {
		if (!row->node)
			TRY(report_tree_fold(&browser->tree, row, open, true));
	}
	return lay_out(browser);
}

static struct pp_error *ask_limit(struct browser *browser)
{
	auto_buffer struct buffer answer = { 0 };
	double limit;
	char *end;

	if (!screen_ask(&browser->screen, &browser->page,
			"Leave out lines below this percentage: ", &answer))
		return NULL;
	limit = strtod(buffer_string(&answer), &end);
	if (*end || !(limit >= 0 && limit <= 100))
		return error_new(PP_EUSAGE, "Not a percentage: %s", buffer_string(&answer));
	browser->style.percent_limit = browser->threshold = limit;
	TRY(report_tree_set_threshold(&browser->tree, limit));
	return lay_out(browser);
}

static struct pp_error *save_table(struct browser *browser)
{
	auto_buffer struct buffer text = { 0 };

	styled_line_put(&text, &browser->page.title, false);
	styled_line_put(&text, &browser->page.heading, false);
	for (size_t i = 0; i < browser->tree.rows.count; i++) {
		report_tree_draw(&browser->tree, i, &browser->screen.scratch);
		styled_line_put(&text, &browser->screen.scratch, false);
	}
	return screen_save(&browser->screen, "perf.hist", true, &text);
}

/* Returns the key that does what was chosen. */
static int choose_action(struct browser *browser, const struct tree_row *row)
{
	const struct frame_scope *scope = tree_row_scope(row);
	auto_buffer struct buffer items = { 0 };
	char keys[8] = "";
	size_t count = 0, choice;

	if (scope->name && (row->node || lines_are_functions(browser))) {
		buffer_puts(&items, "a  Annotate ");
		buffer_put_safe(&items, frame_name(scope->frame));
		buffer_putc(&items, '\n');
		keys[count++] = 'a';
	}
	if (browser->options->graph.is_wanted) {
		buffer_printf(&items, "+  %s the call graph\n",
			      tree_row_is_open(&browser->tree, row) ? "Fold" : "Open");
		keys[count++] = '+';
		buffer_puts(&items, "c  Show who calls this\n");
		keys[count++] = 'c';
	}
	buffer_printf(&items, "t  Zoom %s\n",
		      browser->task.task ? "out of the thread" : "into a thread");
	keys[count++] = 't';
	if (lines_are_of_one_image(browser)) {
		buffer_puts(&items, "d  Zoom ");
		buffer_puts(&items, browser->zoomed_at[ZOOM_IMAGE] ? "out of the image" : "into ");
		buffer_put_safe(&items, browser->zoomed_at[ZOOM_IMAGE] ? "" : scope->object_name);
		buffer_putc(&items, '\n');
		keys[count++] = 'd';
	}
	choice = screen_choose(&browser->screen, &browser->page, "Actions", buffer_string(&items));
	return choice < count ? keys[choice] : PRESS_NOTHING;
}

static struct pp_error *press_on_row(struct browser *browser, const struct tree_row *row, int key)
{
	const struct object *object = tree_row_scope(row)->frame->place.object;

	if (key == PRESS_ENTER || key == 'm')
		key = choose_action(browser, row);
	if (key > 0 && key <= UINT8_MAX && strchr("+-ec", key) &&
	    !browser->options->graph.is_wanted)
		return error_new(PP_EUSAGE, "There are no call graphs; record with -g");
	switch (key) {
	case 'c':
		return show_callers(browser, row);
	case '+':
	case '-':
	case 'e':
		TRY(report_tree_fold(&browser->tree, row,
				     key != '-' && !tree_row_is_open(&browser->tree, row),
				     key == 'e'));
		return lay_out(browser);
	case 'a':
		return annotate_row(browser, row);
	case 't':
		return browser->task.task ? zoom_task(browser, (struct task_zoom){ 0 }) :
					    choose_task(browser, tree_row_subject(row)->task);
	case 'd':
		return zoom_image(browser, browser->zoomed_at[ZOOM_IMAGE] ? NULL : object, false);
	default:
		return NULL;
	}
}

static struct pp_error *press(struct browser *browser, int key)
{
	size_t tables = browser->report->tables.count;

	switch (key) {
	case PRESS_ESCAPE:
		return zoom_out(browser);
	case PRESS_TAB:
	case PRESS_BACK_TAB:
		if (tables == 1)
			return error_new(PP_EUSAGE, "There is no other event");
		return show_table(browser,
				  (browser->table + (key == PRESS_TAB ? 1 : tables - 1)) % tables);
	case 'E':
	case 'C':
		return fold_all(browser, key == 'E');
	case 'k':
		return zoom_image(browser, NULL, !browser->filter.kernel_only);
	case '/':
		return ask_search(browser);
	case 'L':
		return ask_limit(browser);
	case 'n':
		browser->style.shows_samples ^= true;
		return lay_out(browser);
	case 'P':
		return save_table(browser);
	case 'i':
		screen_show_header(&browser->screen, &browser->page);
		return NULL;
	case 'w':
		screen_show_warnings(&browser->screen, &browser->page);
		return NULL;
	case '?':
	case 'h':
		screen_show(&browser->screen, &browser->page, "Keys", keys_help);
		return NULL;
	default:
		return selected_row(browser) ? press_on_row(browser, selected_row(browser), key) :
					       NULL;
	}
}

static void browser_deinit(struct browser *browser)
{
	screen_close(&browser->screen);
	drop_report(browser);
	page_deinit(&browser->page);
	buffer_deinit(&browser->search);
}

struct pp_error *browse_report(const struct output *output, const struct profile *profile,
			       const struct report_options *options,
			       const struct report_style *style,
			       const struct annotate_options *annotate)
{
	cleanup(browser_deinit) struct browser browser = {
		.page.hint =
			"?: keys  +: call graph  c: callers  a: annotate  /: search  Enter: menu",
		.whole = profile,
		.options = options,
		.annotate = annotate,
		.style = *style,
		.threshold = options->graph.threshold,
		.listing_style = { .margin = MARGIN_SELECTED_JUMP,
				   .shows_source = annotate->source_dir || annotate->prefix },
	};

	TRY(report_build(profile, options, &browser.report));
	if (!browser.report->tables.count)
		return error_new(
			PP_ENOTFOUND,
			"%s: no samples to browse; check the filters, and see 'postperf report --stats'",
			profile->analysis->capture->name);
	TRY(screen_open(&browser.screen, output, profile->analysis->capture,
			profile->analysis->warnings));
	TRY(show_table(&browser, 0));
	for (int key; (key = screen_next_key(&browser.screen, &browser.page)) != 'q' &&
		      !browser.screen.is_gone;)
		TRY(screen_complain(&browser.screen, press(&browser, key)));
	return NULL;
}
