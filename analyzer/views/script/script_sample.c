/* The table of script's fields, and those of them that are short to print. */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"
#include "formats/perf/data_source.h"

/* As in perf, only a fault's address is named. */
static struct pp_error *put_data_address(struct buffer *out, const struct script_line *line)
{
	const struct sample *sample = line->sample;
	unsigned int fields = line->fields;
	const struct perf_attr *attr = &sample->event->attr;
	struct place place;

	buffer_put_hex(out, sample->raw->addr, 16, ' ');
	if (attr->type != EVENT_SOFTWARE ||
	    (attr->config != SOFTWARE_PAGE_FAULTS && attr->config != SOFTWARE_MINOR_FAULTS &&
	     attr->config != SOFTWARE_MAJOR_FAULTS))
		return NULL;
	TRY(resolve_data_address(sample, sample->raw->addr, &place));
	if (fields & FIELD_SYM) {
		buffer_putc(out, ' ');
		script_put_symbol(out, place.symbol ? place.symbol->name : "[unknown]", &place,
				  fields);
	}
	if (fields & FIELD_DSO) {
		uint64_t offset;
		bool has_offset = (fields & FIELD_DSOFF) && place_file_offset(&place, &offset);

		buffer_putc(out, ' ');
		script_put_object(out, &place, has_offset ? &offset : NULL);
	}
	return NULL;
}

void script_put_page_size(struct buffer *out, uint64_t size)
{
	buffer_putc(out, ' ');
	page_size_put(out, size);
}

static struct pp_error *put_trace(struct buffer *out, const struct script_line *line)
{
	struct buffer *text = &line->worker->scratch;
	size_t start = out->size;

	TRY(sample_put_trace(line->format->analysis, line->sample, out));
	if (likely(is_plain_ascii(bytes_from(buffer_bytes(out), start))))
		return NULL;
	text->size = 0;
	buffer_put(text, out->data + start, out->size - start);
	out->size = start;
	buffer_put_safe(out, buffer_string(text));
	return buffer_check(text);
}

static struct pp_error *put_rewind(struct buffer *out, const struct script_line *line)
{
	static const char *const outcomes[] = {
		[PEBS_NOT_PRECISE] = "none", [PEBS_EXACT] = "exact",
		[PEBS_BY_BRANCH] = "branch", [PEBS_BY_PROOF] = "proof",
		[PEBS_LEFT_ALONE] = "left",
	};

	buffer_printf(out, "recorded=%" PRIx64 " rewind=%s ", line->sample->raw->ip,
		      outcomes[line->sample->rewind]);
	return NULL;
}

static struct pp_error *put_data_source(struct buffer *out, const struct script_line *line)
{
	buffer_printf(out, "%16" PRIx64 " ", line->rare->data_source);
	data_source_put(out, line->rare->data_source);
	return NULL;
}

static struct pp_error *put_weight(struct buffer *out, const struct script_line *line)
{
	buffer_put_decimal(out, line->rare->weight, 16, ' ');
	return NULL;
}

static struct pp_error *put_latency(struct buffer *out, const struct script_line *line)
{
	buffer_put_decimal(out, line->rare->insn_latency, 16, ' ');
	return NULL;
}

static struct pp_error *put_retire_latency(struct buffer *out, const struct script_line *line)
{
	buffer_put_decimal(out, line->rare->stage_latency, 16, ' ');
	return NULL;
}

static struct pp_error *put_cgroup(struct buffer *out, const struct script_line *line)
{
	buffer_putc(out, ' ');
	buffer_put_safe(out, sample_cgroup(line->sample) ?: "unknown");
	return NULL;
}

static struct pp_error *put_phys_addr(struct buffer *out, const struct script_line *line)
{
	buffer_put_hex(out, line->rare->phys_addr, 16, ' ');
	return NULL;
}

static struct pp_error *put_data_page(struct buffer *out, const struct script_line *line)
{
	script_put_page_size(out, line->rare->data_page_size);
	return NULL;
}

static struct pp_error *put_code_page(struct buffer *out, const struct script_line *line)
{
	script_put_page_size(out, line->rare->code_page_size);
	return NULL;
}

#define DEFAULT_FOR_CODE (DEFAULT_IF_COUNTER | DEFAULT_IF_CHAIN)

/* clang-format off */
const struct script_field script_fields[] = {
	{ "comm", FIELD_COMM, DEFAULT_ALWAYS },
	{ "pid", FIELD_PID },
	{ "tid", FIELD_TID, DEFAULT_ALWAYS },
	{ "cpu", FIELD_CPU, DEFAULT_ALWAYS, .needs = SAMPLE_CPU, "-a or --sample-cpu" },
	{ "misc", FIELD_MISC },
	{ "tod", FIELD_TOD, .needs = SAMPLE_TIME, "-T" },
	{ "time", FIELD_TIME, DEFAULT_ALWAYS, .needs = SAMPLE_TIME, "-T" },
	{ "period", FIELD_PERIOD, DEFAULT_IF_COUNTER },
	{ "event", FIELD_EVENT, DEFAULT_ALWAYS },
	{ "trace", 0, DEFAULT_ALWAYS | ONLY_IF_TRACEPOINT, put_trace, AFTER_EVENT },
	{ "addr", 0, DEFAULT_IF_RAW | KEEPS_ITS_COLUMN, put_data_address, BEFORE_FRAMES, SAMPLE_ADDR, "-d" },
	{ "data_src", 0, DEFAULT_IF_RAW, put_data_source, BEFORE_FRAMES, SAMPLE_DATA_SRC, "-d" },
	{ "weight", 0, DEFAULT_IF_RAW, put_weight, BEFORE_FRAMES, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ins_lat", 0, DEFAULT_IF_RAW, put_latency, BEFORE_FRAMES, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "retire_lat", 0, 0, put_retire_latency, BEFORE_FRAMES, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "cgroup", 0, 0, put_cgroup, BEFORE_FRAMES, SAMPLE_CGROUP, "--all-cgroups" },
	{ "ip", FIELD_IP, DEFAULT_FOR_CODE, script_put_frames, AT_FRAMES },
	{ "sym", FIELD_SYM, DEFAULT_FOR_CODE },
	{ "symoff", FIELD_SYMOFF, DEFAULT_FOR_CODE },
	{ "dso", FIELD_DSO, DEFAULT_FOR_CODE },
	{ "dsoff", FIELD_DSOFF },
	{ "srcline", FIELD_SRCLINE },
	{ "iregs", FIELD_IREGS, 0, script_put_intr_registers, AFTER_FRAMES, SAMPLE_REGS_INTR, "-I" },
	{ "uregs", FIELD_UREGS, 0, script_put_user_registers, AFTER_FRAMES, SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", FIELD_BRSTACK, 0, script_put_branches, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstacksym", FIELD_BRSTACKSYM, 0, script_put_branches, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackoff", FIELD_BRSTACKOFF, 0, script_put_branches, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "insn", FIELD_INSN, 0, script_put_insn, AFTER_FRAMES },
	{ "insnlen", FIELD_INSNLEN, 0, script_put_insn, AFTER_FRAMES },
	{ "disasm", FIELD_DISASM, 0, script_put_insn, AFTER_FRAMES },
	{ "brstackinsn", FIELD_BRSTACKINSN, 0, script_put_path, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackinsnlen", FIELD_BRSTACKINSNLEN, 0, script_put_path, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackdisasm", FIELD_BRSTACKDISASM, 0, script_put_path, AFTER_FRAMES, SAMPLE_BRANCH_STACK, "-b" },
	{ "phys_addr", 0, DEFAULT_IF_RAW, put_phys_addr, AFTER_FRAMES, SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", 0, DEFAULT_IF_RAW, put_data_page, AFTER_FRAMES, SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", 0, DEFAULT_IF_RAW, put_code_page, AFTER_FRAMES, SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
	{ "srccode", FIELD_SRCCODE, 0, script_put_source, AFTER_FRAMES },
	{ "rewind", 0, 0, put_rewind, AFTER_EVENT },
	{ 0 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(script_fields) - 1 <= MOST_SCRIPT_FIELDS, "a choice has a bit for each");

struct pp_error *script_put_sample(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	const struct script_format *format = context;
	const struct event_format *event = &format->events[sample->event->index];
	const struct script_line line = { sample, sample_rare_fields(sample->raw),
					  event->fields.flags, format, worker };

	if (event->fields.is_empty)
		return NULL;
	script_put_start(out, format, worker, event, sample->task, sample->raw);
	script_put_event(out, worker, event, sample->period);
	for (field_printer *const *put = event->fields.printers; *put; put++)
		TRY((*put)(out, &line));
	buffer_putc(out, '\n');
	return NULL;
}
