#include "analyzer/views/counts/counts_view.h"
#include "formats/base/json.h"

struct writer {
	struct output *output;
	struct json json;
};

static void put_place(struct json *json, const struct count_place *place)
{
	const struct {
		const char *key;
		int32_t number;
	} parts[] = { { "node", place->node }, { "socket", place->socket }, { "die", place->die },
		      { "core", place->core }, { "cpu", place->cpu },	    { "tid", place->tid } };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].number >= 0)
			json_int(json, parts[i].key, parts[i].number);
	}
	if (place->comm)
		json_string(json, "comm", place->comm);
}

static void put_row(struct json *json, const struct count_row *row)
{
	json_begin_object(json, NULL);
	json_string(json, "event", row->event->event->name);
	put_place(json, &row->place);
	json_string(json, "state",
		    row_was_counted(row)     ? "counted" :
		    row->event->is_supported ? "not-counted" :
					       "not-supported");
	if (!row_was_counted(row))
		json_null(json, "value");
	else if (row->event->scale == 1)
		json_uint(json, "value", row->count);
	else
		json_number(json, "value", (double)row->count * row->event->scale, 6);
	json_string(json, "unit", row->event->unit);
	json_uint(json, "raw", row->sum.value);
	json_uint(json, "enabled_ns", row->sum.enabled);
	json_uint(json, "running_ns", row->sum.running);
	if (row->metric.unit) {
		json_begin_object(json, "metric");
		json_number(json, "value", row->metric.value, 6);
		json_string(json, "unit", row->metric.unit);
		json_bool(json, "is_percent", row->metric.form >= METRIC_PERCENT);
		json_end_object(json);
	} else {
		json_null(json, "metric");
	}
	json_end_object(json);
}

static struct pp_error *put_round(void *context, const struct count_round *round)
{
	struct writer *writer = context;
	struct json *json = &writer->json;

	json_begin_object(json, NULL);
	json_uint(json, "end_ns", round->time);
	json_uint(json, "duration_ns", round->duration);
	json_begin_array(json, "counts");
	vector_for_each(row, &round->rows) {
		put_row(json, row);
		TRY(output_drain(writer->output));
	}
	json_end_array(json);
	json_end_object(json);
	return NULL;
}

struct pp_error *put_counts_json(struct output *output, const struct capture *capture,
				 const struct count_options *options)
{
	struct writer writer = { output, json_begin_document(&output->text, 4) };

	json_begin_array(&writer.json, "command");
	vector_for_each(word, &capture->features.command_line)
		json_string(&writer.json, NULL, *word);
	json_end_array(&writer.json);
	json_begin_array(&writer.json, "intervals");
	TRY(counts_walk(capture, options, put_round, &writer));
	json_end_array(&writer.json);
	json_end_object(&writer.json);
	return NULL;
}
