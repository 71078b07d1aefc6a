/* The fields that show code: insn, disasm, brstackinsn, srccode and their kin, as text and as JSON.
 */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"

#define BRANCH_TEXT_WIDTH 30

struct path_printer {
	const struct script_line *line;
	struct buffer *out;
	struct json *json;
	const struct function *function; /* of the last label */
	uint64_t cycles;
};

static struct code_source source_of(const struct script_line *line, unsigned int spelling_field)
{
	return (struct code_source){ line->format->code, &line->worker->code, line->sample,
				     line->fields & spelling_field ? &line->worker->scratch :
								     NULL };
}

static void put_bytes(struct buffer *out, const struct sampled_insn *at)
{
	for (size_t i = 0; i < at->insn.size; i++) {
		buffer_fill(out, ' ', i != 0);
		buffer_put_hex(out, at->bytes[i], 2, '0');
	}
}

/* The sample's own instruction. An event that names no code has none, and lacks none. */
static struct pp_error *read_own_insn(const struct script_line *line, struct sampled_insn *out)
{
	const struct code_source source = source_of(line, FIELD_DISASM);

	*out = (struct sampled_insn){ 0 };
	if (!frame_is_absent(line->sample->leaf))
		TRY(sampled_insn_read(&source, line->sample->ip, out));
	if (!(line->fields & FIELDS_OF_PATH))
		code_reader_end_sample(source.reader);
	return NULL;
}

struct pp_error *script_put_insn(struct buffer *out, const struct script_line *line)
{
	struct sampled_insn at;

	TRY(read_own_insn(line, &at));
	if (line->fields & FIELD_INSNLEN) {
		buffer_puts(out, " ilen: ");
		buffer_put_decimal(out, at.insn.size, 0, ' ');
	}
	if ((line->fields & FIELD_INSN) && at.insn.size) {
		buffer_puts(out, " insn: ");
		put_bytes(out, &at);
	}
	if ((line->fields & FIELD_DISASM) && at.insn.size) {
		buffer_puts(out, "\t\t");
		buffer_puts(out, buffer_string(&line->worker->scratch));
	}
	return NULL;
}

static struct pp_error *put_source_line(struct buffer *out, const struct script_line *line,
					const struct frame *frame, const char *before,
					const char *after)
{
	const struct source_line *found;

	TRY(sampled_source_find(line->format->source, frame, &found));
	TRY(sampled_source_skip_repeat(line->format->source, line->sample->task, &found));
	if (found) {
		buffer_printf(out, "%s|%-8" PRIu32 " ", before, found->number);
		buffer_put_safe(out, found->text);
		buffer_puts(out, after);
	}
	return NULL;
}

struct pp_error *script_put_source(struct buffer *out, const struct script_line *line)
{
	return put_source_line(out, line, line->sample->leaf, "\n", "");
}

static void put_label(struct path_printer *printer, const struct frame *frame)
{
	if (!frame->function || frame->function == printer->function)
		return;
	printer->function = frame->function;
	buffer_putc(printer->out, '\t');
	buffer_put_safe(printer->out, frame_name(frame));
	if (frame->place.offset)
		buffer_printf(printer->out, "+%" PRIu64, frame->place.offset);
	buffer_puts(printer->out, ":\n");
}

static void put_outcome(struct path_printer *printer, const struct path_step *step)
{
	const struct branch_entry *branch = &step->branch;

	buffer_printf(printer->out, "#%s%s%s%s", branch->predicted ? " PRED" : "",
		      branch->mispredicted ? " MISPRED" : "", branch->in_transaction ? " INTX" : "",
		      branch->aborted ? " ABORT" : "");
	if (!branch->cycles)
		return;
	printer->cycles += branch->cycles;
	buffer_printf(printer->out, " %u cycles [%" PRIu64 "]", branch->cycles, printer->cycles);
	if (step->count)
		buffer_printf(printer->out, " %.2f IPC", (double)step->count / branch->cycles);
}

static struct pp_error *put_step(void *context, const struct path_step *step)
{
	struct path_printer *printer = context;
	const struct script_line *line = printer->line;
	struct buffer *out = printer->out;
	size_t start;

	if (step->kind >= STEP_MISMATCH) {
		buffer_puts(out, step->kind == STEP_MISMATCH ?
					 "\tmismatch of LBR data and executable\n" :
					 "\t... not reaching sample ...\n");
		return NULL;
	}
	put_label(printer, step->at.frame);
	buffer_putc(out, '\t');
	buffer_put_hex(out, step->at.addr, 16, '0');
	buffer_putc(out, '\t');
	start = out->size;
	if (line->fields & FIELD_BRSTACKDISASM) {
		buffer_puts(out, buffer_string(&line->worker->scratch));
	} else {
		buffer_puts(out, "insn: ");
		put_bytes(out, &step->at);
		buffer_putc(out, ' ');
	}
	if (step->kind == STEP_BRANCH)
		buffer_fill(out, ' ',
			    BRANCH_TEXT_WIDTH - MIN(out->size - start, BRANCH_TEXT_WIDTH));
	if (line->fields & FIELD_BRSTACKINSNLEN)
		buffer_printf(out, "\tilen: %u", step->at.insn.size);
	if (step->kind == STEP_BRANCH) {
		buffer_putc(out, '\t');
		put_outcome(printer, step);
	}
	buffer_putc(out, '\n');
	return line->fields & FIELD_SRCCODE ? put_source_line(out, line, step->at.frame, "", "\n") :
					      NULL;
}

static struct pp_error *walk_path(struct path_printer *printer, path_visitor *visit)
{
	const struct code_source source = source_of(printer->line, FIELD_BRSTACKDISASM);

	TRY(sampled_path_walk(&source, printer->line->format->max_blocks, visit, printer));
	code_reader_end_sample(source.reader);
	return NULL;
}

struct pp_error *script_put_path(struct buffer *out, const struct script_line *line)
{
	buffer_fill(out, '\n', line->rare->branches.size != 0);
	return walk_path(&(struct path_printer){ line, out }, put_step);
}

static struct pp_error *put_insn_json(struct json *json, const struct script_line *line,
				      const struct sampled_insn *at, bool has_text)
{
	struct buffer *text = &line->worker->scratch;

	if (has_text)
		json_string(json, "disasm", at->insn.size ? buffer_string(text) : NULL);
	text->size = 0;
	put_bytes(text, at);
	json_string(json, "insn", at->insn.size ? buffer_string(text) : NULL);
	if (at->insn.size)
		json_uint(json, "insnlen", at->insn.size);
	else
		json_null(json, "insnlen");
	return buffer_check(text);
}

static struct pp_error *put_source_json(struct json *json, const struct script_line *line,
					const struct frame *frame)
{
	const struct source_line *found;

	if (!(line->fields & FIELD_SRCCODE))
		return NULL;
	TRY(sampled_source_find(line->format->source, frame, &found));
	if (!found) {
		json_null(json, "srccode");
		return NULL;
	}
	json_begin_object(json, "srccode");
	json_string(json, "file", found->path);
	json_uint(json, "line", found->number);
	json_string(json, "text", found->text);
	json_end_object(json);
	return NULL;
}

static struct pp_error *put_step_json(void *context, const struct path_step *step)
{
	const struct path_printer *printer = context;
	struct json *json = printer->json;

	json_begin_object(json, NULL);
	if (step->kind >= STEP_MISMATCH) {
		json_string(json, "gap",
			    step->kind == STEP_MISMATCH ? "mismatch" : "not-reaching-sample");
	} else {
		json_address(json, "address", step->at.addr);
		json_string(json, "symbol",
			    step->at.frame->function ? frame_name(step->at.frame) : NULL);
		TRY(put_insn_json(json, printer->line, &step->at,
				  printer->line->fields & FIELD_BRSTACKDISASM));
		json_bool(json, "taken", step->kind == STEP_BRANCH);
		TRY(put_source_json(json, printer->line, step->at.frame));
	}
	if (step->kind == STEP_BRANCH) {
		json_bool(json, "mispredicted", step->branch.mispredicted);
		json_uint(json, "cycles", step->branch.cycles);
	}
	json_end_object(json);
	return NULL;
}

struct pp_error *script_json_code(struct json *json, const struct script_line *line)
{
	struct sampled_insn at;

	if (line->fields & FIELDS_OF_INSN) {
		TRY(read_own_insn(line, &at));
		TRY(put_insn_json(json, line, &at, line->fields & FIELD_DISASM));
	}
	if (line->fields & FIELDS_OF_PATH) {
		json_begin_array(json, "brstackinsn");
		TRY(walk_path(&(struct path_printer){ line, .json = json }, put_step_json));
		json_end_array(json);
	}
	return put_source_json(json, line, line->sample->leaf);
}
