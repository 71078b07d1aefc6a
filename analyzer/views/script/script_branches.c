/* Branch records as script prints them: FROM/TO/prediction/transaction/abort/cycles/type. */
#include "analyzer/views/script/script_text.h"

static struct pp_error *put_end(struct buffer *out, const struct sample *sample, uint64_t addr,
				unsigned int fields)
{
	bool is_named = (fields & (FIELD_BRSTACK | FIELD_BRSTACKSYM)) == FIELD_BRSTACKSYM;
	const struct frame *frame = NULL;

	if (!(fields & FIELD_BRSTACK) || (fields & FIELD_DSO))
		TRY(resolve_code_address(sample, addr, &frame));
	if (frame && is_named) {
		script_put_symbol(out, frame_name(frame), &frame->place, FIELD_SYMOFF);
	} else {
		buffer_puts(out, "0x");
		buffer_put_hex(out, frame && !(fields & FIELD_BRSTACK) ? frame->addr : addr, 0,
			       ' ');
	}
	if (frame && (fields & FIELD_DSO))
		script_put_object_of(out, frame, fields);
	buffer_putc(out, '/');
	return NULL;
}

struct pp_error *script_put_branches(struct buffer *out, const struct script_line *line)
{
	const struct sample *sample = line->sample;
	unsigned int fields = line->fields;
	bool is_named = (fields & (FIELD_BRSTACK | FIELD_BRSTACKSYM)) == FIELD_BRSTACKSYM;
	struct branch_entry entry;

	for (size_t i = 0; sample_branch(sample->raw, i, &entry); i++) {
		/* perf runs a name into the field before it; a space keeps the two apart. */
		if (!is_named || (!i && (fields & FIELD_IP)))
			buffer_putc(out, ' ');
		TRY(put_end(out, sample, entry.from, fields));
		TRY(put_end(out, sample, entry.to, fields));
		buffer_puts(out, entry.predicted ? "P/" : entry.mispredicted ? "M/" : "-/");
		buffer_puts(out, entry.in_transaction ? "X/" : "-/");
		buffer_puts(out, entry.aborted ? "A/" : "-/");
		buffer_put_decimal(out, entry.cycles, 0, ' ');
		buffer_putc(out, '/');
		buffer_puts(out, branch_type_name(entry.type));
		buffer_putc(out, ' ');
	}
	return NULL;
}
