/* The fields of a sample's first line. */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"
#include "formats/perf/data_source.h"

static void put_task(struct buffer *out, const struct event_format *event, const struct task *task)
{
	if (event->fields & FIELD_COMM) {
		buffer_put_safe_padded(out, task->comm,
				       event->shows_chain && (event->fields & FIELD_IP) ? 0 : 16);
		buffer_putc(out, ' ');
	}
	if ((event->fields & FIELD_PID) && (event->fields & FIELD_TID))
		buffer_printf(out, "%5" PRId32 "/%-5" PRId32 " ", task->pid, task->tid);
	else if (event->fields & (FIELD_PID | FIELD_TID))
		buffer_printf(out, "%5" PRId32 " ",
			      event->fields & FIELD_PID ? task->pid : task->tid);
}

static void put_misc(struct buffer *out, const struct perf_sample *raw)
{
	static const char *const letters[MISC_MODE_MASK + 1] = {
		"", "K", "U", "H", "G", "g", "", ""
	};

	buffer_printf(out, "%-6s", letters[sample_mode(raw)]);
}

/* @last is always used with the same layout: the number, between a few characters. */
static inline void put_steady(struct buffer *out, struct steady_number *last, uint64_t value,
			      const char *before, size_t width, char pad, const char *after)
{
	size_t start = out->size;

	if (!buffer_reserve(out, sizeof(last->text)))
		return;
	if (likely(last->value == value && last->size)) {
		memcpy(out->data + start, last->text, sizeof(last->text));
		out->size += last->size;
		return;
	}
	buffer_puts(out, before);
	buffer_put_decimal(out, value, width, pad);
	buffer_puts(out, after);
	last->value = value;
	last->size = out->size - start;
	memcpy(last->text, out->data + start, last->size);
}

void script_put_start(struct buffer *out, const struct script_format *format,
		      struct script_worker *worker, const struct event_format *event,
		      const struct task *task, const struct perf_sample *raw)
{
	struct task_prefix *prefix =
		&worker->prefixes[hash_u64((uintptr_t)task) % ARRAY_SIZE(worker->prefixes)];

	if (prefix->task != task || prefix->format != event) {
		prefix->task = task;
		prefix->format = event;
		prefix->text.size = 0;
		put_task(&prefix->text, event, task);
		out->failed |= prefix->text.failed;
	}
	buffer_put(out, prefix->text.data, prefix->text.size);
	if ((event->fields & FIELD_CPU) && raw->cpu == NO_CPU)
		buffer_puts(out, "[-01] ");
	else if (event->fields & FIELD_CPU)
		put_steady(out, &worker->cpus[raw->cpu % ARRAY_SIZE(worker->cpus)], raw->cpu, "[",
			   3, '0', "] ");
	if (event->fields & FIELD_MISC)
		put_misc(out, raw);
	if (event->fields & FIELD_TIME) {
		uint64_t ns = raw->time % NS_PER_SECOND;

		put_steady(out, &worker->second, raw->time / NS_PER_SECOND, "", 5, ' ', ".");
		buffer_put_decimal(out, format->in_nanoseconds ? ns : ns / 1000,
				   format->in_nanoseconds ? 9 : 6, '0');
		buffer_puts(out, ": ");
	}
}

/* As in perf, only a fault's address is named. */
static struct pp_error *put_data_address(struct buffer *out, const struct sample *sample,
					 unsigned int fields)
{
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
		buffer_putc(out, ' ');
		script_put_object(out, &place);
	}
	return NULL;
}

static void put_page_size(struct buffer *out, uint64_t size)
{
	const char *unit = "BKMGT";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		buffer_printf(out, " %" PRIu64 "%c", size, *unit);
	else
		buffer_puts(out, " N/A");
}

static void put_rewind(struct buffer *out, const struct sample *sample)
{
	static const char *const outcomes[] = {
		[PEBS_NOT_PRECISE] = "none", [PEBS_EXACT] = "exact",
		[PEBS_BY_BRANCH] = "branch", [PEBS_BY_PROOF] = "proof",
		[PEBS_LEFT_ALONE] = "left",
	};

	buffer_printf(out, "recorded=%" PRIx64 " rewind=%s ", sample->raw->ip,
		      outcomes[sample->rewind]);
}

/* The rare fields that come before the frames. */
static struct pp_error *put_details(struct buffer *out, const struct sample *sample,
				    unsigned int fields)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample->raw);

	if (fields & FIELD_REWIND)
		put_rewind(out, sample);
	if (fields & FIELD_ADDR)
		TRY(put_data_address(out, sample, fields));
	if (fields & FIELD_DATA_SRC) {
		buffer_printf(out, "%16" PRIx64 " ", rare->data_source);
		data_source_put(out, rare->data_source);
	}
	if (fields & FIELD_WEIGHT)
		buffer_put_decimal(out, rare->weight, 16, ' ');
	if (fields & FIELD_INS_LAT)
		buffer_put_decimal(out, rare->insn_latency, 16, ' ');
	return NULL;
}

/* And those after. */
static struct pp_error *put_trailer(struct buffer *out, const struct sample *sample,
				    unsigned int fields)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample->raw);

	if (fields & (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF))
		TRY(script_put_branches(out, sample, fields));
	if (fields & FIELD_PHYS_ADDR)
		buffer_put_hex(out, rare->phys_addr, 16, ' ');
	if (fields & FIELD_DATA_PAGE_SIZE)
		put_page_size(out, rare->data_page_size);
	if (fields & FIELD_CODE_PAGE_SIZE)
		put_page_size(out, rare->code_page_size);
	return NULL;
}

struct pp_error *script_put_sample(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	const unsigned int details =
		FIELD_REWIND | FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT;
	const struct script_format *format = context;
	const struct event_format *event = &format->events[sample->event->index];

	if (!event->fields)
		return NULL;
	script_put_start(out, format, worker, event, sample->task, sample->raw);
	if (event->fields & FIELD_PERIOD)
		put_steady(out, &((struct script_worker *)worker)->period, sample->period, "", 10,
			   ' ', " ");
	if (event->fields & FIELD_EVENT)
		buffer_put(out, event->name.data, event->name.size);
	if (event->fields & FIELD_TRACE)
		TRY(script_put_trace(out, format, worker, sample));
	if (event->fields & details)
		TRY(put_details(out, sample, event->fields));
	if (event->fields & FIELD_IP)
		TRY(script_put_frames(out, format, worker, sample));
	if (event->fields >= FIELD_BRSTACK)
		TRY(put_trailer(out, sample, event->fields));
	buffer_putc(out, '\n');
	return NULL;
}
