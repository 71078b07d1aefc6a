/* The hot functions' code. Rows have annotate's text; the page draws counts and jumps itself. */
#include "analyzer/views/html/page_data.h"
#include "analyzer/views/listing/listing_view.h"

struct writer {
	struct json *json;
	const struct page_data *page;
	const struct hot_code *code;
	const struct hot_function *function;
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

/* Branches to another row, and those to another function that the profile has. */
static void put_branches(const struct writer *writer)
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
		const struct hot_function *callee =
			target && target->insn == NO_INSN ?
				hot_code_find(writer->code, &target->place.function) :
				NULL;

		if (!callee)
			continue;
		json_begin_array(json, NULL);
		json_uint(json, NULL, writer->row_of[i]);
		json_safe_string(json, NULL, (*callee->frames.items)->function->label);
		json_safe_string(json, NULL, callee->function.object->name);
		json_end_array(json);
	}
	json_end_array(json);
}

static struct weight weight_in(const struct listing *listing, const struct weight *weights,
			       size_t column)
{
	return weights && column < listing->event_count ? weights[column] : (struct weight){ 0 };
}

static void put_heat(const struct writer *writer, size_t event)
{
	const struct listing *listing = writer->listing;
	size_t column = 0;

	while (column < listing->event_count &&
	       listing->events[column].event != writer->page->options->events[event])
		column++;
	json_begin_array(writer->json, NULL);
	for (size_t i = 0; i < listing->insns.count; i++) {
		struct weight own = weight_in(listing, listing->insns.items[i].counts, column);
		struct weight beneath = weight_in(listing, listing->insns.items[i].beneath, column);

		if (own.samples || beneath.samples)
			put_numbers(writer->json,
				    (uint64_t[]){ writer->row_of[i], own.samples, own.period,
						  beneath.samples, beneath.period },
				    5);
	}
	json_end_array(writer->json);
}

static struct pp_error *put_listing(struct writer *writer)
{
	auto_free uint32_t *row_of = calloc(writer->listing->insns.count, sizeof(*row_of));

	if (!row_of)
		return error_no_memory();
	writer->row_of = row_of;
	json_begin_object(writer->json, "listing");
	TRY(put_rows(writer));
	TRY(put_margin(writer));
	put_branches(writer);
	json_begin_array(writer->json, "heat");
	for (size_t i = 0; i < writer->page->options->event_count; i++)
		put_heat(writer, i);
	json_end_array(writer->json);
	json_end_object(writer->json);
	return NULL;
}

/* The frames' names that lead to the function: its own, a cold part's, an inner label's. */
static struct pp_error *put_names(struct json *json, const struct hot_function *function)
{
	cleanup(hash_table_deinit) struct hash_table seen = { 0 };

	json_begin_array(json, "names");
	vector_for_each(frame, &function->frames) {
		const struct function *named = (*frame)->function;

		if (hash_table_get(&seen, named->id))
			continue;
		TRY(hash_table_put(&seen, named->id, (void *)named));
		json_safe_string(json, NULL, named->label);
	}
	json_end_array(json);
	return NULL;
}

struct pp_error *page_put_listings(struct page_data *page, const struct hot_code *code)
{
	struct json *json = &page->json;

	json_begin_array(json, "code");
	vector_for_each(item, &code->functions) {
		const struct hot_function *function = *item;
		struct writer writer = { json, page, code, function, function->listing };

		if (!function->listing && !function->refusal)
			continue;
		json_begin_object(json, NULL);
		TRY(put_names(json, function));
		json_safe_string(json, "image", function->function.object->name);
		if (function->listing)
			TRY(put_listing(&writer));
		else
			json_safe_string(json, "refusal", function->refusal->message);
		json_end_object(json);
		TRY(output_drain(page->output));
	}
	json_end_array(json);
	return NULL;
}
