#include "analyzer/views/diff/diff_text.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/views/report/header_text.h"
#include "formats/base/json.h"

#define WIDEST_IMAGE 32

static const char *const side_keys[DIFF_SIDES] = { "a", "b" };

static bool is_shown(const struct diff_view *view, const struct diff_entry *entry)
{
	return fabs(entry->change) >= view->least_percent &&
	       !(view->hides_noise && diff_entry_is_noise(entry));
}

static const struct features *features_of(const struct diff_view *view, size_t side)
{
	return &view->options->sides[side].profile->analysis->capture->features;
}

void diff_put_side(struct buffer *out, const struct diff_view *view, size_t side)
{
	buffer_printf(out, "%c: %" PRIu64 " samples of %s", side ? 'B' : 'A',
		      view->diff->totals[side].samples, view->options->sides[side].event->name);
	put_machine_facts(out, features_of(view, side));
}

static void put_matched(struct buffer *out, const struct diff_entry *entry)
{
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const string_vector *symbols = &entry->parts[side].symbols;

		buffer_puts(out, side ? " -> " : "  (");
		vector_for_each(symbol, symbols) {
			buffer_puts(out, symbol == symbols->items ? "" : ", ");
			buffer_put_safe(out, *symbol);
		}
		buffer_puts(out, symbols->count ? "" : "none");
	}
	buffer_putc(out, ')');
}

static bool has_other_name(const struct diff_entry *entry, size_t side)
{
	const string_vector *symbols = &entry->parts[side].symbols;

	return symbols->count > 1 || (symbols->count && !text_equal(*symbols->items, entry->name));
}

static void put_row(struct buffer *out, const struct diff_view *view,
		    const struct diff_entry *entry, int image_width)
{
	bool is_noise = diff_entry_is_noise(entry), is_painted = view->color && !is_noise;

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		if (entry->parts[side].weight.samples)
			buffer_printf(out, "%8.2f%%", entry->parts[side].percent);
		else
			buffer_printf(out, "%9s", "-");
	}
	if (is_painted)
		buffer_puts(out, entry->change > 0 ? "\033[31m" : "\033[32m");
	buffer_printf(out, "%+9.2f%s %c%7.2f  ", entry->change, is_painted ? "\033[m" : "",
		      is_noise ? '~' : ' ', entry->noise);
	buffer_put_safe_padded(out, entry->image, -image_width);
	buffer_puts(out, "  ");
	buffer_put_safe(out, entry->name);
	if (has_other_name(entry, 0) || has_other_name(entry, 1))
		put_matched(out, entry);
	buffer_puts(out, entry->is_inferred ? "  (inferred)\n" : "\n");
}

struct pp_error *diff_put_table(const struct diff_view *view, struct output *output)
{
	size_t image_width = strlen("Shared Object"), beyond_noise = 0;
	struct buffer *out = &output->text;

	vector_for_each(entry, &view->diff->entries) {
		beyond_noise += !diff_entry_is_noise(*entry);
		if (is_shown(view, *entry))
			image_width = MAX(image_width,
					  MIN(safe_text_width((*entry)->image), WIDEST_IMAGE));
	}
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		auto_buffer struct buffer text = { 0 };

		diff_put_side(&text, view, side);
		buffer_puts(out, "# ");
		buffer_put_safe(out, buffer_string(&text));
		buffer_putc(out, '\n');
		TRY(buffer_check(&text));
	}
	buffer_printf(
		out,
		"# %zu of %zu functions changed by more than sampling noise; ~ marks the others.\n#\n",
		beyond_noise, view->diff->entries.count);
	buffer_printf(out, "#%8s%9s%9s%9s  %-*s  Symbol\n", "A", "B", "Change", "Noise",
		      (int)image_width, "Shared Object");
	vector_for_each(entry, &view->diff->entries) {
		if (is_shown(view, *entry))
			put_row(out, view, *entry, (int)image_width);
		TRY(output_drain(output));
	}
	return NULL;
}

static void put_texts(struct json *json, const char *key, const string_vector *texts)
{
	json_begin_array(json, key);
	vector_for_each(text, texts)
		json_string(json, NULL, *text);
	json_end_array(json);
}

static void put_entry_json(struct json *json, const struct diff_entry *entry)
{
	json_begin_object(json, NULL);
	json_string(json, "symbol", entry->name);
	json_string(json, "dso", entry->image);
	json_number(json, "change", entry->change, 4);
	json_number(json, "noise", entry->noise, 4);
	json_bool(json, "within_noise", diff_entry_is_noise(entry));
	json_bool(json, "inferred", entry->is_inferred);
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct diff_part *part = &entry->parts[side];

		json_begin_object(json, side_keys[side]);
		json_number(json, "percent", part->percent, 4);
		json_uint(json, "samples", part->weight.samples);
		json_uint(json, "period", part->weight.period);
		put_texts(json, "symbols", &part->symbols);
		put_texts(json, "dsos", &part->images);
		json_end_object(json);
	}
	json_end_object(json);
}

struct pp_error *diff_put_json(const struct diff_view *view, struct output *output)
{
	struct json json = json_begin_document(&output->text, 2);

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct features *features = features_of(view, side);

		json_begin_object(&json, side_keys[side]);
		json_string(&json, "event", view->options->sides[side].event->name);
		json_uint(&json, "samples", view->diff->totals[side].samples);
		json_uint(&json, "period", view->diff->totals[side].period);
		json_string(&json, "host", features->hostname);
		json_string(&json, "release", features->release);
		json_string(&json, "arch", features->arch);
		json_end_object(&json);
	}
	json_bool(&json, "children", view->options->with_children);
	json_begin_array(&json, "functions");
	vector_for_each(entry, &view->diff->entries) {
		if (is_shown(view, *entry))
			put_entry_json(&json, *entry);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}
