/* Draws one row of a listing. */
#include "analyzer/code/kernel_tables.h"
#include "analyzer/image/source_text.h"
#include "analyzer/views/listing/listing_view.h"

#define MNEMONIC_WIDTH 7
#define NOTE_COLUMN 34 /* from the mnemonic */
#define SOURCE_TEXT_COLUMN 28
#define DEEPEST_INDENT 8

enum glyph {
	GLYPH_UP,
	GLYPH_DOWN,
	GLYPH_AWAY,
	GLYPH_BACK,
	GLYPH_VERTICAL,
	GLYPH_HORIZONTAL,
	GLYPH_TOP,
	GLYPH_BOTTOM,
	GLYPH_TEE,
	GLYPH_CROSS,
	GLYPH_ARRIVE,
	GLYPH_NONE,
};

struct pen {
	const struct listing_view *view;
	struct styled_line *line;
	size_t text_start; /* where the mnemonic is */
	bool has_note;
};

static void put_glyph(const struct pen *pen, enum glyph glyph)
{
	static const char *const unicode[] = { "↑", "↓", "→", "←", "│", "─",
					       "┌", "└", "├", "┼", "▶", " " };

	if (pen->view->style.is_ascii)
		buffer_putc(&pen->line->text, "^v><|-,`+-> "[glyph]);
	else
		buffer_puts(&pen->line->text, unicode[glyph]);
}

static void put_spaces(const struct pen *pen, size_t count)
{
	buffer_fill(styled(pen->line, STYLE_PLAIN), ' ', count);
}

static void pad_text_to(const struct pen *pen, size_t column)
{
	size_t width = pen->line->text.size - pen->text_start;

	put_spaces(pen, width + 2 < column ? column - width : 2);
}

/* Returns the largest of the instruction's shares among the events. */
static double put_counts(const struct pen *pen, const struct weight *counts)
{
	const struct listing_view *view = pen->view;
	double hottest = 0;

	for (size_t i = 0; i < view->listing->event_count; i++) {
		double percent;
		struct buffer *out;

		if (!counts) {
			put_spaces(pen, view->count_width + 1);
			continue;
		}
		percent = listing_percent(view->listing, &counts[i], i, view->style.percent_type);
		hottest = MAX(hottest, percent);
		out = styled(pen->line, heat_style(percent));
		if (view->style.counts == COLUMN_PERCENT)
			buffer_printf(out, "%*.2f", (int)view->count_width, percent);
		else
			buffer_put_decimal(out,
					   view->style.counts == COLUMN_SAMPLES ?
						   counts[i].samples :
						   counts[i].period,
					   view->count_width, ' ');
		put_spaces(pen, 1);
	}
	return hottest;
}

static struct margin_cell margin_at(const struct listing_view *view, uint32_t index)
{
	const struct listing_insn *selected;
	const struct listing_target *target;

	if (view->lines.cells)
		return view->lines.cells[index];
	if (view->selected == NO_INSN)
		return (struct margin_cell){ 0 };
	selected = &view->listing->insns.items[view->selected];
	target = selected->flow == FLOW_CALL ? NULL : selected->target ?: selected->site_target;
	if (!target || target->insn == NO_INSN)
		return (struct margin_cell){ 0 };
	return single_jump_cell(view->selected, target->insn, index);
}

static enum glyph lane_glyph(struct margin_cell cell, unsigned int lane, bool is_crossed)
{
	bool above = cell.above >> lane & 1, below = cell.below >> lane & 1;

	if (cell.joins >> lane & 1)
		return above && below ? GLYPH_TEE :
		       above	      ? GLYPH_BOTTOM :
		       below	      ? GLYPH_TOP :
					GLYPH_HORIZONTAL;
	if (is_crossed)
		return above ? GLYPH_CROSS : GLYPH_HORIZONTAL;
	return above ? GLYPH_VERTICAL : GLYPH_NONE;
}

static void put_margin(const struct pen *pen, const struct listing_row *row)
{
	unsigned int lanes = pen->view->lines.lane_count;
	struct margin_cell cell;

	if (!lanes)
		return;
	cell = margin_at(pen->view, row->insn);
	if (row->kind != ROW_INSN)
		cell = (struct margin_cell){ .above = row->kind < ROW_INSN ? cell.above :
									     cell.below };
	styled(pen->line, STYLE_MARGIN);
	for (unsigned int lane = lanes; lane--;)
		put_glyph(pen, lane_glyph(cell, lane, cell.joins >> lane));
	put_glyph(pen, cell.is_target ? GLYPH_ARRIVE : cell.joins ? GLYPH_HORIZONTAL : GLYPH_NONE);
	put_spaces(pen, 1);
}

static void put_address(const struct pen *pen, const struct listing_insn *insn)
{
	const struct listing_view *view = pen->view;
	enum address_column kind = view->style.addresses;
	struct buffer *out;

	if (!insn || (kind == ADDRESS_AT_TARGETS && !insn->is_jumped_to)) {
		put_spaces(pen, view->address_width + 2);
		return;
	}
	out = styled(pen->line, insn->is_jumped_to ? STYLE_LABEL : STYLE_NOTE);
	buffer_put_hex(out, kind == ADDRESS_ALL_ABSOLUTE ? insn->addr : insn->offset,
		       view->address_width, ' ');
	buffer_putc(out, ':');
	put_spaces(pen, 1);
}

static void put_bytes(const struct pen *pen, struct bytes bytes)
{
	size_t width = pen->view->bytes_width, shown = MIN(bytes.size, width / 3);

	for (size_t i = 0; i < shown; i++) {
		buffer_put_hex(styled(pen->line, STYLE_NOTE), bytes.data[i], 2, '0');
		buffer_putc(&pen->line->text, ' ');
	}
	put_spaces(pen, width - 3 * shown);
}

static enum glyph arrow_of(const struct listing_insn *insn)
{
	if (insn->flow == FLOW_RETURN)
		return GLYPH_BACK;
	if (listing_is_local_jump(insn))
		return insn->target->place.addr > insn->addr ? GLYPH_DOWN : GLYPH_UP;
	return insn->flow == FLOW_CALL || insn->flow == FLOW_JUMP ? GLYPH_AWAY : GLYPH_NONE;
}

static struct buffer *begin_note(struct pen *pen, enum text_style style)
{
	if (pen->has_note) {
		buffer_puts(styled(pen->line, STYLE_NOTE), "; ");
	} else {
		pad_text_to(pen, NOTE_COLUMN);
		buffer_puts(styled(pen->line, style), "# ");
	}
	pen->has_note = true;
	return styled(pen->line, style);
}

static void put_place_safely(struct buffer *out, const struct listing_place *place)
{
	auto_buffer struct buffer name = { 0 };

	listing_put_place(&name, place);
	buffer_put_safe(out, buffer_string(&name));
}

static void put_string(struct buffer *out, const char *text)
{
	buffer_puts(out, " \"");
	for (; *text; text++) {
		const char *special = strchr("\n\t\1\"\\", *text);

		if (special)
			buffer_putc(out, '\\');
		buffer_putc(out, (char)(*text == '\n' ? 'n' :
					*text == '\t' ? 't' :
					*text == '\1' ? '1' :
							*text));
	}
	buffer_putc(out, '"');
}

static void put_references(struct pen *pen, const struct listing_insn *insn)
{
	/*
	 * In an unplaced module an address is only an offset in some section, so the name is shown
	 * alone.
	 */
	bool has_addresses = pen->view->listing->parts.items->address_kind != ADDRESSES_IN_SECTION;

	for (size_t i = 0; i < insn->reference_count; i++) {
		const struct listing_place *place = &insn->references[i];
		const char *name = place->symbol ?: place->section;
		bool shows_address = place->has_addr && (has_addresses || !name);
		struct buffer *out;

		if (!shows_address && !place->string && name && strstr(insn->operands, name))
			continue;
		out = begin_note(pen, STYLE_NOTE);
		if (shows_address)
			buffer_put_hex(out, place->addr, 0, ' ');
		if (name) {
			buffer_puts(out, shows_address ? " <" : "<");
			put_place_safely(out, place);
			buffer_putc(out, '>');
		}
		if (place->string)
			put_string(out, place->string);
	}
}

static void put_text(struct pen *pen, const struct listing_insn *insn, enum text_style style)
{
	struct buffer *out = styled(pen->line, style);

	buffer_put_safe_padded(out, insn->mnemonic[0] ? insn->mnemonic : ".byte",
			       insn->operands[0] ? -(MNEMONIC_WIDTH - 1) : 0);
	if (insn->operands[0]) {
		buffer_putc(out, ' ');
		buffer_put_safe(out, insn->operands);
	}
	if (!insn->mnemonic[0])
		buffer_puts(begin_note(pen, STYLE_NOTE), "not decoded");
	put_references(pen, insn);
}

/* With a kcore, the places that stayed as they were need no warning. */
static void put_patch_notes(struct pen *pen, const struct listing_insn *insn)
{
	bool is_certain = pen->view->listing->parts.items[insn->part].origin == CODE_FROM_KCORE;
	const struct listing_target *target = insn->site_target;
	const char *separator = ": ";
	struct buffer *out;

	if (insn->is_patched || (insn->sites && (!is_certain || target))) {
		out = begin_note(pen, STYLE_PATCH);
		buffer_puts(out, insn->is_patched ? "patched" : "patchable");
		for (enum site_kind kind = 0; kind < SITE_PATCHED_KINDS; kind++) {
			if (insn->sites >> kind & 1) {
				buffer_printf(out, "%s%s", separator, site_kind_name(kind));
				separator = ", ";
			}
		}
		if (target)
			buffer_puts(out, " to ");
		if (target && target->is_inside)
			buffer_put_hex(out, target->place.addr - (insn->addr - insn->offset), 0,
				       ' ');
		else if (target)
			put_place_safely(out, &target->place);
	}
	if (insn->pokes)
		buffer_printf(begin_note(pen, STYLE_PATCH), "%zu text poke%s", insn->pokes->count,
			      insn->pokes->count == 1 ? "" : "s");
}

static void put_branch_notes(struct pen *pen, const struct listing_insn *insn)
{
	const struct listing_branch *branch = insn->branch;
	uint64_t judged = branch->predicted + branch->mispredicted;
	struct buffer *out = begin_note(pen, STYLE_SOURCE);

	buffer_puts(out, "taken ");
	buffer_put_decimal(out, branch->taken, 0, ' ');
	if (insn->is_conditional && branch->reached)
		buffer_printf(out, " (%.1f%%)", percent_of(branch->left, branch->reached));
	if (branch->mispredicted)
		buffer_printf(out, ", mispredicted %.1f%%",
			      percent_of(branch->mispredicted, judged));
	for (size_t i = 0; i < MIN(branch->block_count, 3); i++) {
		const struct listing_block *block = &branch->blocks[i];
		double cycles = (double)block->cycles / (double)MAX(block->timed, 1);

		if (!block->timed)
			continue;
		out = begin_note(pen, STYLE_SOURCE);
		buffer_printf(out, "%.1f cycles from ", cycles);
		buffer_put_hex(out, pen->view->listing->insns.items[block->first].offset, 0, ' ');
		buffer_printf(out, ", IPC %.2f", (block->last - block->first + 1) / cycles);
	}
}

/* A function's own samples leave these out, so a percentage is always of the whole capture. */
static void put_beneath(struct pen *pen, const struct listing_insn *insn)
{
	const struct listing_style *style = &pen->view->style;
	const struct listing *listing = pen->view->listing;
	struct buffer *out = begin_note(pen, STYLE_WARM);

	buffer_puts(out, insn->flow == FLOW_CALL ? "beneath:" : "interrupted:");
	for (size_t i = 0; i < listing->event_count; i++) {
		struct weight weight = insn->beneath[i];

		buffer_putc(out, ' ');
		if (style->counts == COLUMN_PERCENT)
			buffer_printf(out, "%.2f%%",
				      weight_percent(weight, listing->events[i].total,
						     style->percent_type.by_samples));
		else
			buffer_put_decimal(out,
					   style->counts == COLUMN_SAMPLES ? weight.samples :
									     weight.period,
					   0, ' ');
	}
	buffer_puts(out, style->counts == COLUMN_PERCENT ? " of the capture" : "");
}

void listing_put_source_line(struct buffer *out, const struct source_frame *frame,
			     const struct listing_style *style)
{
	buffer_put_safe(out, style->shows_full_paths ? frame->path : text_basename(frame->file));
	buffer_putc(out, ':');
	buffer_put_decimal(out, frame->line, 0, ' ');
}

static void draw_insn(struct pen *pen, const struct listing_insn *insn, double percent)
{
	put_address(pen, insn);
	put_bytes(pen, insn->bytes);
	put_glyph(pen, arrow_of(insn));
	put_spaces(pen, 1);
	pen->text_start = pen->line->text.size;
	put_text(pen, insn, heat_style(percent));
	if (insn->beneath && pen->view->listing->event_count)
		put_beneath(pen, insn);
	put_patch_notes(pen, insn);
	if (insn->branch)
		put_branch_notes(pen, insn);
	if (pen->view->style.shows_hot_lines && insn->counts && insn->source.count &&
	    insn->source.frames->file)
		listing_put_source_line(begin_note(pen, STYLE_SOURCE), insn->source.frames,
					&pen->view->style);
}

static void draw_replaced(struct pen *pen, const struct listing_insn *insn, const char *when)
{
	put_address(pen, NULL);
	put_bytes(pen, insn->bytes);
	put_spaces(pen, 4);
	pen->text_start = pen->line->text.size - 2;
	buffer_puts(styled(pen->line, STYLE_PATCH), when);
	put_text(pen, insn, STYLE_NOTE);
}

static void draw_source(struct pen *pen, const struct listing_insn *insn, size_t index)
{
	const struct source_frame *frame = &insn->source.frames[index];
	const char *text = insn->source_texts ? insn->source_texts[index] : NULL;
	size_t depth = insn->source.count - 1 - index;
	struct buffer *out;

	put_address(pen, NULL);
	pen->text_start = pen->line->text.size;
	put_spaces(pen, MIN(depth, DEEPEST_INDENT));
	out = styled(pen->line, STYLE_SOURCE);
	listing_put_source_line(out, frame, &pen->view->style);
	if (depth && frame->function) {
		buffer_puts(out, " in ");
		buffer_put_safe(out, frame->function);
		buffer_puts(out, "()");
	}
	if (text) {
		pad_text_to(pen, SOURCE_TEXT_COLUMN);
		buffer_put_safe(styled(pen->line, STYLE_SOURCE), text + strspn(text, " "));
	}
}

static void draw_heading(struct pen *pen, const struct listing_part *part)
{
	const struct arch *arch = pen->view->listing->function.image->arch;
	struct buffer *out;

	put_address(pen, NULL);
	pen->text_start = pen->line->text.size;
	out = styled(pen->line, STYLE_HEADING);
	buffer_put_hex(out, part->addr, 2 * (size_t)arch->word_size, '0');
	buffer_puts(out, " <");
	buffer_put_safe(out, part->name);
	buffer_puts(out, ">:");
	if (part->address_kind == ADDRESSES_IN_SECTION) {
		buffer_puts(begin_note(pen, STYLE_NOTE), "in ");
		buffer_put_safe(out, part->section);
	}
	if (part->origin == CODE_FROM_KCORE)
		buffer_puts(begin_note(pen, STYLE_NOTE), "from kcore");
}

static void put_column_titles(const struct pen *pen)
{
	static const char *const titles[] = { "Percent", "Samples", "Period" };
	const struct listing_view *view = pen->view;

	for (size_t i = 0; i < view->listing->event_count; i++)
		buffer_printf(&pen->line->text, "%*s ", (int)view->count_width,
			      titles[view->style.counts]);
}

void listing_view_draw(const struct listing_view *view, size_t index, struct styled_line *line)
{
	const struct listing_row *row = &view->rows.items[index];
	const struct listing *listing = view->listing;
	const struct listing_insn *insn = &listing->insns.items[row->insn];
	struct pen pen = { view, line };
	double percent = 0;

	styled_line_clear(line);
	if (index)
		percent = put_counts(&pen, row->kind == ROW_INSN ? insn->counts : NULL);
	else
		put_column_titles(&pen);
	put_margin(&pen, row);
	switch (row->kind) {
	case ROW_BLANK:
		break;
	case ROW_HEADING:
		draw_heading(&pen, &listing->parts.items[insn->part]);
		break;
	case ROW_LABEL:
		put_address(&pen, NULL);
		buffer_put_safe(styled(line, STYLE_LABEL), insn->labels[row->index]);
		buffer_putc(&line->text, ':');
		break;
	case ROW_SOURCE:
		draw_source(&pen, insn, row->index);
		break;
	case ROW_INSN:
		draw_insn(&pen, insn, percent);
		break;
	case ROW_IN_FILE:
		draw_replaced(&pen, &listing->insns.items[row->owner].patch->was[row->index],
			      "in the file: ");
		break;
	case ROW_BEFORE_POKE:
		draw_replaced(&pen, &insn->pokes->before[row->index], "before the poke: ");
		break;
	}
}
