/* The hot functions' code. Rows have annotate's text; the page draws counts and jumps itself. */
#include "analyzer/views/html/page_data.h"
#include "analyzer/views/listing/listing_view.h"

struct writer {
	struct json *json;
	struct page_data *page;
	const struct listing *listing;
	uint32_t *row_of; /* by instruction */
};

static bool is_blank(const char *text, size_t length)
{
	while (length && text[length - 1] == ' ')
		length--;
	return !length;
}

/* [PIECE, ..., STYLES]: the last has a letter for the style of each piece. */
static struct pp_error *put_row(struct json *json, const struct styled_line *line)
{
	auto_buffer struct buffer piece = { 0 }, styles = { 0 };
	enum text_style current = STYLE_PLAIN;

	json_begin_array(json, NULL);
	for (size_t i = 0, start = 0; i <= line->runs.count; i++) {
		size_t end = i < line->runs.count ? line->runs.items[i].start : line->text.size;
		enum text_style style = i ? line->runs.items[i - 1].style : STYLE_PLAIN;

		if (end == start)
			continue;
		if (style != current && !is_blank(line->text.data + start, end - start)) {
			if (!is_blank(piece.data, piece.size)) {
				json_string(json, NULL, buffer_string(&piece));
				buffer_putc(&styles, (char)('a' + current));
				piece.size = 0;
			}
			current = style;
		}
		buffer_put(&piece, line->text.data + start, end - start);
		start = end;
	}
	json_string(json, NULL, buffer_string(&piece));
	buffer_putc(&styles, (char)('a' + current));
	json_string(json, NULL, buffer_string(&styles));
	json_end_array(json);
	return buffer_check(&piece) ?: buffer_check(&styles) ?: buffer_check(&line->text);
}

static struct pp_error *put_rows(const struct writer *writer)
{
	const struct listing_style style = { .addresses = ADDRESS_ALL_OFFSETS,
					     .shows_source = true };
	cleanup(listing_view_deinit) struct listing_view view = { 0 };
	auto_styled_line struct styled_line line = { 0 };
	struct listing without_counts = *writer->listing;

	without_counts.event_count = 0;
	TRY(listing_view_init(&view, &without_counts, &style));
	json_begin_array(writer->json, "rows");
	for (size_t i = 0; i < view.rows.count; i++) {
		if (view.rows.items[i].kind == ROW_INSN)
			writer->row_of[view.rows.items[i].insn] = (uint32_t)i;
		listing_view_draw(&view, i, &line);
		TRY(put_row(writer->json, &line));
	}
	json_end_array(writer->json);
	json_begin_array(writer->json, "sourceRows");
	for (size_t i = 0; i < view.rows.count; i++) {
		if (view.rows.items[i].kind == ROW_SOURCE)
			json_uint(writer->json, NULL, i);
	}
	json_end_array(writer->json);
	return NULL;
}

static void put_numbers(struct json *json, const uint64_t *numbers, size_t count)
{
	json_begin_array(json, NULL);
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, numbers[i]);
	json_end_array(json);
}

static struct pp_error *put_margin(const struct writer *writer)
{
	cleanup(jump_lines_deinit) struct jump_lines lines = { 0 };

	TRY(jump_lines_init(&lines, writer->listing));
	json_uint(writer->json, "lanes", lines.lane_count);
	json_begin_array(writer->json, "joins");
	for (size_t i = 0; lines.cells && i < writer->listing->insns.count; i++) {
		struct margin_cell cell = lines.cells[i];

		if (cell.joins)
			put_numbers(writer->json,
				    (uint64_t[]){ writer->row_of[i], cell.joins, cell.above,
						  cell.is_target },
				    4);
	}
	json_end_array(writer->json);
	return NULL;
}

static bool is_called(const char *name, const char *reference)
{
	size_t length = strcspn(reference, "@");

	return strncmp(name, reference, length) == 0 && (!name[length] || name[length] == '@');
}

/* Saves searching every image for the many callees that no sample has. */
static bool may_be_sampled(const struct hot_code *code, const char *reference)
{
	vector_for_each(hot, &code->functions) {
		const struct function *function = (*(*hot)->frames.items)->function;

		if (is_called((*hot)->function.symbol->name, reference) ||
		    is_called(function->name, reference))
			return true;
		for (const struct other_name *other = function->other_names; other;
		     other = other->next) {
			if (is_called(other->name, reference))
				return true;
		}
	}
	return false;
}

/* The function that @target enters, in any image, if a sample has it in its stack. */
static struct pp_error *find_callee(struct page_data *page, const struct listing_target *target,
				    const struct hot_function **out)
{
	struct listed_function function;
	uint64_t link_addr;
	struct pp_error *error;

	if (!target->place.symbol)
		return NULL;
	if ((!target->place.function.symbol || text_ends_with(target->place.symbol, "@plt")) &&
	    !may_be_sampled(&page->code, target->place.symbol))
		return NULL;
	error = annotator_follow(page->annotator, &target->place, &function, &link_addr);
	*out = error ? NULL : hot_code_find(&page->code, &function);
	if (error && error->code == PP_ENOTFOUND)
		error_free(take(error));
	return error;
}

/* One in the function itself, rather than in its cold part. */
static const struct frame *entry_frame(const struct hot_function *function)
{
	vector_for_each(frame, &function->frames) {
		if ((*frame)->function->symbol == function->function.symbol)
			return *frame;
	}
	return *function->frames.items;
}

/* Branches to another row, and those to another function that the profile has. */
static struct pp_error *put_branches(const struct writer *writer)
{
	const insn_vector *insns = &writer->listing->insns;
	struct json *json = writer->json;

	json_begin_array(json, "jumps");
	for (size_t i = 0; i < insns->count; i++) {
		const struct listing_target *target =
			insns->items[i].target ?: insns->items[i].site_target;

		if (target && target->insn != NO_INSN)
			put_numbers(json,
				    (uint64_t[]){ writer->row_of[i], writer->row_of[target->insn] },
				    2);
	}
	json_end_array(json);
	json_begin_array(json, "calls");
	for (size_t i = 0; i < insns->count; i++) {
		const struct listing_target *target = insns->items[i].target;
		const struct hot_function *callee = NULL;
		uint32_t label;

		if (target && target->insn == NO_INSN)
			TRY(find_callee(writer->page, target, &callee));
		if (!callee)
			continue;
		TRY(page_stacks_label(&writer->page->stacks, entry_frame(callee), &label));
		put_numbers(json, (uint64_t[]){ writer->row_of[i], label }, 2);
	}
	json_end_array(json);
	return NULL;
}

static struct pp_error *put_listing(struct page_data *page, const struct listing *listing)
{
	auto_free uint32_t *row_of = calloc(listing->insns.count, sizeof(*row_of));
	const struct writer writer = { page->json, page, listing, row_of };

	if (!row_of)
		return error_no_memory();
	json_begin_object(page->json, NULL);
	TRY(put_rows(&writer));
	TRY(put_margin(&writer));
	TRY(put_branches(&writer));
	json_begin_array(page->json, "insnSteps");
	for (size_t i = 0; i < listing->insns.count; i++)
		json_int(page->json, NULL, (int64_t)row_of[i] - (i ? row_of[i - 1] : 0));
	json_end_array(page->json);
	json_end_object(page->json);
	return NULL;
}

struct pp_error *page_put_listings(struct page_data *page)
{
	json_begin_array(page->json, "listings");
	vector_for_each(listing, &page->code.listings)
		TRY(put_listing(page, listing));
	json_end_array(page->json);
	return NULL;
}
