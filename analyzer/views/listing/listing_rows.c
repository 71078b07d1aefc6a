/* Which rows a listing has, and how wide their columns are. */
#include "analyzer/views/listing/listing_view.h"

#define LEAST_COUNT_WIDTH 7

static struct pp_error *add_row(struct listing_view *view, enum row_kind kind, size_t insn,
				size_t index)
{
	return vector_push(&view->rows,
			   (struct listing_row){ kind, (uint32_t)insn, (uint32_t)index });
}

/* The strings come from one pool, so equal strings have equal pointers. */
static bool is_same_frame(const struct source_frame *a, const struct source_frame *b)
{
	return a->line == b->line && a->file == b->file && a->function == b->function;
}

/* Adds a row for each source frame that the previous instruction did not have, outermost first. */
static struct pp_error *add_source_rows(struct listing_view *view, size_t insn,
					struct source_location before)
{
	struct source_location now = view->listing->insns.items[insn].source;
	size_t shared = 0;

	while (shared < MIN(now.count, before.count) &&
	       is_same_frame(&now.frames[now.count - 1 - shared],
			     &before.frames[before.count - 1 - shared]))
		shared++;
	if (shared == now.count && shared < before.count)
		shared--;
	for (size_t i = now.count - shared; i--;) {
		if (now.frames[i].file)
			TRY(add_row(view, ROW_SOURCE, insn, i));
	}
	return NULL;
}

/*
 * The original instructions are shown after the last instruction of the patch that replaced them.
 */
static struct pp_error *add_patch_rows(struct listing_view *view, size_t last, size_t owner)
{
	const struct listing *listing = view->listing;
	const struct listing_insn *insn = &listing->insns.items[last];
	bool goes_on = last + 1 < listing->insns.count && insn[1].is_patched && !insn[1].patch;

	for (size_t i = 0;
	     insn->is_patched && !goes_on && i < listing->insns.items[owner].patch->was_count;
	     i++) {
		TRY(add_row(view, ROW_IN_FILE, last, i));
		vector_last(&view->rows)->owner = (uint32_t)owner;
	}
	for (size_t i = 0; insn->pokes && i < insn->pokes->before_count; i++)
		TRY(add_row(view, ROW_BEFORE_POKE, last, i));
	return NULL;
}

static struct pp_error *add_part_rows(struct listing_view *view, const struct listing_part *part)
{
	struct source_location source = { 0 };
	size_t patch_owner = 0;

	if (part->first)
		TRY(add_row(view, ROW_BLANK, part->first, 0));
	TRY(add_row(view, ROW_HEADING, part->first, 0));
	for (size_t i = part->first; i < part->first + part->count; i++) {
		const struct listing_insn *insn = &view->listing->insns.items[i];

		for (size_t label = 0; label < insn->label_count; label++)
			TRY(add_row(view, ROW_LABEL, i, label));
		if (view->style.shows_source && insn->source.count && !insn->is_data) {
			TRY(add_source_rows(view, i, source));
			source = insn->source;
		}
		TRY(add_row(view, ROW_INSN, i, 0));
		if (insn->patch)
			patch_owner = i;
		TRY(add_patch_rows(view, i, patch_owner));
	}
	return NULL;
}

static size_t digits_of(uint64_t value, unsigned int base)
{
	size_t digits = 1;

	while (value /= base)
		digits++;
	return digits;
}

static void measure(struct listing_view *view)
{
	const struct listing *listing = view->listing;
	const struct listing_style *style = &view->style;

	view->count_width = LEAST_COUNT_WIDTH;
	for (size_t i = 0; style->counts != COLUMN_PERCENT && i < listing->event_count; i++) {
		struct weight total = listing->totals[i];

		view->count_width = MAX(
			view->count_width,
			digits_of(style->counts == COLUMN_SAMPLES ? total.samples : total.period,
				  10));
	}
	vector_for_each(part, &listing->parts) {
		uint64_t start = style->addresses == ADDRESS_ALL_ABSOLUTE ? part->addr : 0;

		view->address_width =
			MAX(view->address_width, digits_of(start + part->size - 1, 16));
	}
	for (size_t i = 0; style->shows_bytes && i < listing->insns.count; i++)
		view->bytes_width = MAX(view->bytes_width, 3 * listing->insns.items[i].bytes.size);
}

struct pp_error *listing_view_init(struct listing_view *view, const struct listing *listing,
				   const struct listing_style *style)
{
	*view = (struct listing_view){ .listing = listing, .style = *style, .selected = NO_INSN };
	measure(view);
	vector_for_each(part, &listing->parts)
		TRY(add_part_rows(view, part));
	if (style->margin == MARGIN_ALL_JUMPS)
		return jump_lines_init(&view->lines, listing);
	view->lines.lane_count = style->margin == MARGIN_SELECTED_JUMP;
	return NULL;
}

void listing_view_deinit(struct listing_view *view)
{
	vector_deinit(&view->rows);
	jump_lines_deinit(&view->lines);
}
