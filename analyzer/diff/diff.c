#include "analyzer/diff/diff.h"

#include <math.h>

#include "analyzer/profile/frame_labels.h"
#include "analyzer/profile/stack_tree.h"

static bool has_same_key(const void *item, const void *key)
{
	const struct diff_entry *a = item, *b = key;

	return a->key_name == b->key_name && a->key_image == b->key_image;
}

static struct pp_error *find_entry(struct diff *diff, const struct diff_options *options,
				   const struct frame *frame, struct diff_entry **out)
{
	auto_buffer struct buffer name = { 0 }, image = { 0 };
	struct diff_entry key = { 0 };
	uint64_t hash;

	frame_put_portable_name(&name, frame);
	if (!options->ignores_images)
		frame_put_portable_image(&image, frame);
	key.key_name = string_pool_intern(&diff->strings, buffer_string(&name), SIZE_MAX);
	key.key_image = string_pool_intern(&diff->strings, buffer_string(&image), SIZE_MAX);
	if (!key.key_name || !key.key_image || name.failed || image.failed)
		return error_no_memory();
	hash = hash_combine((uintptr_t)key.key_name, (uintptr_t)key.key_image);
	*out = hash_table_find(&diff->by_key, hash, has_same_key, &key);
	if (*out)
		return NULL;
	*out = arena_copy(&diff->strings.arena, &key, sizeof(key));
	if (!*out)
		return error_no_memory();
	TRY(vector_push(&diff->entries, *out));
	return hash_table_insert(&diff->by_key, hash, *out);
}

static struct pp_error *match_frame(struct diff *diff, const struct diff_options *options,
				    size_t side, const struct frame *frame, struct diff_entry **out)
{
	TRY(find_entry(diff, options, frame, out));
	(*out)->is_inferred |= frame->place.is_inferred;
	TRY(vector_push(&(*out)->parts[side].symbols,
			frame->function ? frame->function->label : frame_name(frame)));
	return vector_push(&(*out)->parts[side].images, frame_object_short_name(frame));
}

/* Takes the periods of samples that were summed to be equal. */
static double squares_of(struct weight weight)
{
	return (double)weight.period * (double)weight.period / (double)MAX(weight.samples, 1);
}

/* Gives the side's sum of squared periods in @all_squares. */
static struct pp_error *add_side(struct diff *diff, const struct diff_options *options, size_t side,
				 double *all_squares)
{
	const struct profile *profile = options->sides[side].profile;
	const struct event_weight *event = &profile->events[options->sides[side].event->index];
	auto_free struct diff_entry **by_frame =
		calloc(profile->analysis->frames.frames.count + 1, sizeof(struct diff_entry *));
	struct weight total = options->is_relative ? event->kept : event->all;

	if (!by_frame)
		return error_no_memory();
	diff->totals[side] = total;
	*all_squares = squares_of((struct weight){ total.samples - event->kept.samples,
						   total.period - event->kept.period });
	vector_for_each(row, &profile->rows) {
		if (row->event != options->sides[side].event)
			continue;
		*all_squares += squares_of(row->weight);
		for (size_t i = 0; i <= (options->with_children ? row->depth : 0); i++) {
			const struct frame *frame = i ? row_frame(row, i - 1) : row->leaf;
			struct diff_entry **entry = &by_frame[frame->id];

			if (!*entry)
				TRY(match_frame(diff, options, side, frame, entry));
			/* A recursive function counts once. */
			if ((*entry)->last_row == row)
				continue;
			(*entry)->last_row = row;
			weight_add(&(*entry)->parts[side].weight, row->weight);
			(*entry)->parts[side].squares += squares_of(row->weight);
		}
	}
	return NULL;
}

/* The number of standard deviations that chance exceeds, either way, with @probability. */
static double deviations_for(double probability)
{
	double low = 0, high = 40;

	while (high - low > 1e-6) {
		double middle = (low + high) / 2;

		if (erfc(middle / M_SQRT2) > probability)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/*
 * A two-proportion test, corrected for continuity. Where periods differ, a few long ones decide a
 * share, so the number of samples is the effective one (Kish's). The pooled variance is too small
 * for a function with few samples in the smaller capture; the sides' own variances cover that.
 */
static void measure(struct diff_entry *entry, const struct diff *diff, const double *all_squares,
		    double deviations)
{
	double pooled = 0, all_samples = 0, spread = 0, own_variance = 0;

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		struct diff_part *part = &entry->parts[side];
		double total = (double)MAX(diff->totals[side].period, 1);
		double share = (double)part->weight.period / total;
		double samples = total * total / fmax(all_squares[side], 1);

		part->percent = 100 * share;
		pooled += share * samples;
		all_samples += samples;
		spread += 1 / samples;
		own_variance += (part->squares * (1 - share) * (1 - share) +
				 (all_squares[side] - part->squares) * share * share) /
				(total * total);
	}
	pooled /= all_samples;
	entry->change = entry->parts[1].percent - entry->parts[0].percent;
	entry->noise =
		100 *
		(deviations * sqrt(fmax(fmax(pooled * (1 - pooled) * spread, own_variance), 0)) +
		 spread / 2);
}

static void keep_distinct(string_vector *texts)
{
	size_t kept = 0;

	vector_sort(texts, compare_texts);
	vector_for_each(text, texts) {
		if (!kept || !text_equal(*text, texts->items[kept - 1]))
			texts->items[kept++] = *text;
	}
	texts->count = kept;
}

/* The one text that both sides have, or else @otherwise. Leaves each side sorted. */
static const char *sole_text(string_vector *a, string_vector *b, const char *otherwise)
{
	keep_distinct(a);
	keep_distinct(b);
	if (a->count > 1 || b->count > 1 ||
	    (a->count && b->count && !text_equal(*a->items, *b->items)))
		return otherwise;
	return a->count ? *a->items : b->count ? *b->items : otherwise;
}

static int compare_entries(const void *left, const void *right)
{
	const struct diff_entry *a = *(struct diff_entry *const *)left,
				*b = *(struct diff_entry *const *)right;

	return COMPARE(diff_entry_is_noise(a), diff_entry_is_noise(b))		     ?:
		       COMPARE(fabs(b->change), fabs(a->change))		     ?:
		       COMPARE(b->parts[1].weight.period, a->parts[1].weight.period) ?:
		       strcmp(a->key_name, b->key_name)				     ?:
		       strcmp(a->key_image, b->key_image);
}

struct pp_error *diff_build(const struct diff_options *options, struct diff *out)
{
	double squares[DIFF_SIDES], deviations;

	for (size_t side = 0; side < DIFF_SIDES; side++)
		TRY(add_side(out, options, side, &squares[side]));
	/* Every function is one more chance of a false alarm. */
	deviations = deviations_for(DIFF_FALSE_ALARM_RATE / (double)MAX(out->entries.count, 1));
	vector_for_each(item, &out->entries) {
		struct diff_entry *entry = *item;
		struct diff_part *a = &entry->parts[0], *b = &entry->parts[1];

		measure(entry, out, squares, deviations);
		entry->name = sole_text(&a->symbols, &b->symbols, entry->key_name);
		entry->image = sole_text(&a->images, &b->images,
					 *entry->key_image ? entry->key_image : "[several]");
	}
	vector_sort(&out->entries, compare_entries);
	return NULL;
}

void diff_pair_events(struct diff_side *sides, struct warnings *warnings)
{
	for (size_t side = 0; side < DIFF_SIDES; side++)
		sides[side].event = profile_next_event(sides[side].profile, NULL);
	if (profile_next_event(sides[0].profile, sides[0].event) ||
	    profile_next_event(sides[1].profile, sides[1].event))
		note(warnings, "there are several events, and one was compared; choose it with -e");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct perf_event *event = NULL;

		while ((event = profile_next_event(sides[!side].profile, event))) {
			if (text_equal(event->name, sides[side].event->name)) {
				sides[!side].event = event;
				return;
			}
		}
	}
	note(warnings, "A has %s and B has %s: their shares compare only if they measure alike",
	     sides[0].event->name, sides[1].event->name);
}

struct pp_error *diff_check_growth(const struct diff *diff, double limit)
{
	const struct diff_entry *worst = NULL;
	size_t count = 0;

	vector_for_each(entry, &diff->entries) {
		if ((*entry)->change > limit && !diff_entry_is_noise(*entry) && !count++)
			worst = *entry;
	}
	if (!worst)
		return NULL;
	return error_new(
		PP_ECHECK,
		"%zu function%s grew by more than --fail-above %g; the most: %s, from %.2f%% to %.2f%%",
		count, count == 1 ? "" : "s", limit, worst->name, worst->parts[0].percent,
		worst->parts[1].percent);
}

void diff_deinit(struct diff *diff)
{
	vector_for_each(entry, &diff->entries) {
		for (size_t side = 0; side < DIFF_SIDES; side++) {
			vector_deinit(&(*entry)->parts[side].symbols);
			vector_deinit(&(*entry)->parts[side].images);
		}
	}
	vector_deinit(&diff->entries);
	hash_table_deinit(&diff->by_key);
	string_pool_deinit(&diff->strings);
}
