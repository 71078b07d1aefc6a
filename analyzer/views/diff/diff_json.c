/* A diff as JSON. */
#include "analyzer/views/diff/diff_view.h"
#include "formats/base/json.h"

#define COST_DECIMALS 6

static const char *const side_keys[DIFF_SIDES] = { "a", "b" };

static void put_texts(struct json *json, const char *key, const string_vector *texts)
{
	json_begin_array(json, key);
	vector_for_each(text, texts)
		json_string(json, NULL, *text);
	json_end_array(json);
}

static void put_places(struct json *json, const char *key, const char *name,
		       const struct diff_places *places)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < places->count; i++) {
		json_begin_object(json, NULL);
		json_string(json, name, places->items[i].text);
		if (places->lacks_a) {
			json_null(json, "change");
			json_null(json, "a");
		} else {
			json_number(json, "change", places->items[i].change, 4);
			json_number(json, "a", places->items[i].costs[0], COST_DECIMALS);
		}
		json_number(json, "b", places->items[i].costs[1], COST_DECIMALS);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_figures(struct json *json, const struct diff_entry *entry, bool with_names)
{
	json_number(json, "change", entry->change, 4);
	json_number(json, "noise", entry->noise, 4);
	json_bool(json, "within_noise", diff_entry_is_noise(entry));
	json_bool(json, "failed", entry->has_failed);
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct diff_part *part = &entry->parts[side];

		json_begin_object(json, side_keys[side]);
		json_number(json, "cost", part->cost, COST_DECIMALS);
		json_number(json, "percent", part->percent, 4);
		json_uint(json, "samples", part->weight.samples);
		json_uint(json, "period", part->weight.period);
		if (with_names) {
			put_texts(json, "symbols", &part->symbols);
			put_texts(json, "dsos", &part->images);
		}
		json_end_object(json);
	}
}

static void put_moves(struct json *json, const move_vector *moves)
{
	static const char *const kinds[] = {
		[MOVE_INLINED] = "inlined", [MOVE_OUTLINED] = "outlined", [MOVE_RENAMED] = "renamed"
	};

	json_begin_array(json, "moves");
	vector_for_each(move, moves) {
		json_begin_object(json, NULL);
		json_string(json, "kind", kinds[move->kind]);
		json_string(json, "symbol", move->name);
		json_bool(json, "inferred", move->is_inferred);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_entry(struct json *json, const struct diff_view *view,
		      const struct diff_entry *entry)
{
	const struct diff_options *options = view->options;
	double value;

	json_begin_object(json, NULL);
	json_string(json, "symbol", entry->name);
	json_string(json, "dso", entry->image);
	for (size_t i = 0; i < options->key_count; i++) {
		if (!(options->keys[i]->traits & (KEY_IS_SYMBOL | KEY_IS_IMAGE)))
			json_string(json, options->keys[i]->name, entry->columns[i]);
	}
	json_bool(json, "inferred", entry->is_inferred);
	put_figures(json, entry, true);
	if (diff_compute(view, entry, &value))
		json_number(json, "computed", value, COST_DECIMALS);
	put_moves(json, &entry->moves);
	put_places(json, "paths", "path", &entry->paths);
	put_places(json, "lines", "srcline", &entry->lines);
	json_end_object(json);
}

static void put_side(struct json *json, const struct diff_view *view, size_t side)
{
	const struct diff_side *runs = &view->options->sides[side];
	const struct features *features = &runs->runs->analysis->capture->features;
	const struct diff_summary *summary = &view->diff->sides[side];

	json_begin_object(json, side_keys[side]);
	json_string(json, "event", summary->event->name);
	json_uint(json, "samples", summary->whole.samples);
	json_uint(json, "period", summary->whole.period);
	json_uint(json, "idle_samples", summary->idle_samples);
	json_uint(json, "runs", runs->count);
	json_begin_array(json, "work");
	for (size_t i = 0; i < runs->count && runs->runs[i].work > 0; i++)
		json_number(json, NULL, runs->runs[i].work, COST_DECIMALS);
	json_end_array(json);
	json_number(json, "unnamed", summary->unnamed, 4);
	json_number(json, "lost", summary->lost, 4);
	json_string(json, "host", features->hostname);
	json_string(json, "release", features->release);
	json_string(json, "arch", features->arch);
	json_end_object(json);
}

static void put_verdict(struct json *json, const struct diff_view *view)
{
	static const char *const outcomes[] = { [DIFF_PASSED] = "passed",
						[DIFF_FAILED] = "failed",
						[DIFF_CANNOT_JUDGE] = "cannot-judge" };
	const struct diff_verdict *verdict = &view->diff->verdict;

	if (!verdict->outcome) {
		json_null(json, "verdict");
		return;
	}
	json_begin_object(json, "verdict");
	json_string(json, "outcome", outcomes[verdict->outcome]);
	json_number(json, "fail_above", view->options->limit, 4);
	json_string(json, "text", verdict->text);
	json_string(json, "caveat", verdict->caveat);
	json_uint(json, "samples_needed", verdict->samples_needed);
	json_uint(json, "runs_needed", verdict->runs_needed);
	json_end_object(json);
}

struct pp_error *diff_put_json(const struct diff_view *view, struct output *output)
{
	struct json json = json_begin_document(&output->text, 2);

	for (size_t side = 0; side < DIFF_SIDES; side++)
		put_side(&json, view, side);
	json_bool(&json, "children", view->options->with_children);
	json_bool(&json, "relative", view->diff->is_relative);
	json_string(&json, "unit", view->diff->unit);
	put_verdict(&json, view);
	json_begin_object(&json, "total");
	put_figures(&json, &view->diff->total, false);
	json_end_object(&json);
	json_begin_array(&json, "functions");
	vector_for_each(entry, &view->diff->entries) {
		if (diff_is_shown(view, *entry))
			put_entry(&json, view, *entry);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}
