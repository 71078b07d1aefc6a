#include "analyzer/views/report/report_stats.h"

#include <inttypes.h>

#include "analyzer/report/report.h"
#include "analyzer/walk/walk.h"
#include "formats/base/json.h"

static void put_count(struct buffer *out, const char *name, uint64_t count, uint64_t total)
{
	buffer_printf(out, "%16s events: %10" PRIu64, name, count);
	if (total)
		buffer_printf(out, "  (%4.1f%%)", percent_of(count, total));
	buffer_putc(out, '\n');
}

static void put_text(struct buffer *out, const struct capture *capture, uint64_t unknown,
		     const uint64_t *samples)
{
	uint64_t total = unknown;

	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++)
		total += capture->totals.by_type[type];
	buffer_puts(out, "\nAggregated stats:\n");
	put_count(out, "TOTAL", total, 0);
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		if (capture->totals.by_type[type])
			put_count(out, record_type_name(type), capture->totals.by_type[type],
				  total);
	}
	if (unknown)
		put_count(out, "UNKNOWN", unknown, total);
	vector_for_each(event, &capture->events.all) {
		if (!samples[(*event)->index])
			continue;
		buffer_put_safe(out, (*event)->name);
		buffer_puts(out, " stats:\n");
		put_count(out, "SAMPLE", samples[(*event)->index], 0);
	}
}

static void put_json(struct buffer *out, const struct capture *capture, uint64_t unknown,
		     const uint64_t *samples)
{
	struct json json = json_begin_document(out, 2);

	json_begin_object(&json, "records");
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		if (capture->totals.by_type[type])
			json_uint(&json, record_type_name(type), capture->totals.by_type[type]);
	}
	json_end_object(&json);
	json_uint(&json, "unknown_records", unknown);
	json_begin_array(&json, "events");
	vector_for_each(event, &capture->events.all) {
		json_begin_object(&json, NULL);
		json_string(&json, "name", (*event)->name);
		json_uint(&json, "samples", samples[(*event)->index]);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

struct pp_error *put_report_stats(struct buffer *out, bool as_json, struct analysis *analysis)
{
	const struct capture *capture = analysis->capture;
	auto_free uint64_t *samples = calloc(capture->events.all.count + 1, sizeof(*samples));

	if (!samples)
		return error_no_memory();
	TRY(walk_counting(analysis, samples));
	(as_json ? put_json : put_text)(
		out, capture, capture->totals.unknown_records + capture->vendor_records.count,
		samples);
	return NULL;
}
