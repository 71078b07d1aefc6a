/* The table and the verdict of a diff, in the words that its other forms use. */
#include "analyzer/views/html/page_data.h"

static void put_text(struct json *json, const char *key, struct buffer *text)
{
	json_safe_string(json, key, buffer_string(text));
	text->size = 0;
}

static void put_entry(struct json *json, const struct diff_view *view,
		      const struct diff_entry *entry, struct buffer *text)
{
	json_begin_object(json, NULL);
	json_safe_string(json, "title", entry->title);
	json_safe_string(json, "image", entry->name ? entry->image : "");
	diff_put_remarks(text, entry);
	put_text(json, "remarks", text);
	json_number(json, "change", entry->change, 6);
	json_number(json, "noise", entry->noise, 6);
	json_bool(json, "isNoise", diff_entry_is_noise(entry));
	json_bool(json, "hasFailed", entry->has_failed);
	json_begin_array(json, "sides");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct diff_part *part = &entry->parts[side];

		json_begin_object(json, NULL);
		json_string(json, "text", diff_figure(view, entry, side).text);
		json_number(json, "cost", view->diff->is_relative ? part->percent : part->cost, 6);
		json_safe_string(json, "symbol", part->symbols.count ? *part->symbols.items : NULL);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "places");
	for (size_t index = 0; diff_put_place(text, view, entry, index); index++)
		put_text(json, NULL, text);
	json_end_array(json);
	json_end_object(json);
}

struct pp_error *page_put_diff(struct json *json, const struct diff_view *view,
			       const string_vector *host_paths)
{
	const struct diff *diff = view->diff;
	auto_buffer struct buffer text = { 0 };

	json_begin_object(json, "diff");
	json_string(json, "outcome", diff_outcome_word(diff));
	json_hostless_string(json, "verdict", diff->verdict.text, host_paths);
	json_hostless_string(json, "caveat", diff->verdict.caveat, host_paths);
	json_bool(json, "isRelative", diff->is_relative);
	json_bool(json, "ignoresTasks", view->options->ignores_images);
	diff_put_legend(&text, view);
	put_text(json, "legend", &text);
	json_begin_array(json, "sides");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		diff_put_side(&text, view, side);
		put_text(json, NULL, &text);
	}
	json_end_array(json);
	json_begin_array(json, "entries");
	put_entry(json, view, &diff->total, &text);
	vector_for_each(entry, &diff->entries) {
		if (diff_is_shown(view, *entry))
			put_entry(json, view, *entry, &text);
	}
	json_end_array(json);
	json_end_object(json);
	return buffer_check(&text);
}
