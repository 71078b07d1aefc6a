/* Sums the samples into the rows of the comparison, and measures each row. */
#include <math.h>

#include "analyzer/diff/comparison.h"
#include "analyzer/profile/subject.h"

#define LEAST_WITNESS_SAMPLES 20

static bool is_image_key(const struct sort_key *key)
{
	return key->traits & KEY_IS_IMAGE;
}

static bool is_symbol_key(const struct sort_key *key)
{
	return key->traits & KEY_IS_SYMBOL;
}

static const char *column_of(struct comparison *comparison, const struct sort_key *key,
			     const struct visit *visit, const struct level *level)
{
	const struct scope_table *scopes = &comparison->runs[visit->run].scopes;
	struct subject subject = { visit->row->task, visit->row->values };
	auto_buffer struct buffer text = { 0 };
	const char *start;

	if (is_symbol_key(key))
		return level->routine->name;
	if (is_image_key(key))
		return level->routine->image;
	if (key_is_of_scope(key))
		subject.scope = &scopes->by_frame[level->frame->id].own;
	key_put_text(&text, key, &subject);
	start = buffer_string(&text);
	return text.failed ? NULL :
			     string_pool_intern(&comparison->diff->strings,
						start + strspn(start, " "), SIZE_MAX);
}

static bool has_same_columns(const void *item, const void *key)
{
	return !memcmp(((const struct row *)item)->keys, key, sizeof(((struct row *)0)->keys));
}

struct pp_error *row_at(struct comparison *comparison, const struct visit *visit, size_t index,
			struct row **out)
{
	const struct diff_options *options = comparison->options;
	const struct level *level = &visit->stack.items[index];
	struct arena *arena = &comparison->diff->strings.arena;
	const char *keys[DIFF_MOST_KEYS] = { 0 };
	uint64_t hash = 0;

	for (size_t i = 0; i < options->key_count; i++) {
		keys[i] = column_of(comparison, options->keys[i], visit, level);
		if (!keys[i])
			return error_no_memory();
		hash = hash_combine(hash, (uintptr_t)keys[i]);
	}
	*out = hash_table_find(&comparison->rows_by_key, hash, has_same_columns, keys);
	if (*out)
		return NULL;
	*out = arena_new(arena, struct row);
	if (!*out)
		return error_no_memory();
	memcpy((*out)->keys, keys, sizeof(keys));
	(*out)->routine = level->routine;
	(*out)->is_unchanged = true;
	(*out)->entry.mode = cpu_mode_letter(level->frame->mode);
	(*out)->amounts = arena_array(arena, comparison->run_count, sizeof(struct amount));
	if (!(*out)->amounts)
		return error_no_memory();
	TRY(vector_push(&comparison->diff->entries, &(*out)->entry));
	return hash_table_insert(&comparison->rows_by_key, hash, *out);
}

static struct pp_error *add_distinct(string_vector *texts, const char *text)
{
	vector_for_each(known, texts) {
		if (*known == text || text_equal(*known, text))
			return NULL;
	}
	return vector_push(texts, text);
}

static const char *symbol_of(const struct level *level)
{
	if (level->is_inlined || !level->frame->function)
		return level->routine->name;
	return level->frame->function->label;
}

static struct pp_error *add_visit(struct comparison *comparison, const struct visit *visit,
				  void *context)
{
	unsigned int traits = diff_key_traits(comparison->options);
	size_t depth = comparison->options->with_children ? visit->stack.count : 1;

	(void)context;
	for (size_t i = 0; i < depth; i++) {
		const struct level *level = &visit->stack.items[i];
		const struct program *program = level->routine->program;
		struct diff_part *part;
		struct row *row;

		TRY(row_at(comparison, visit, i, &row));
		part = &row->entry.parts[visit->side];
		row->is_unchanged &=
			!program->differs && program->images[0].count && program->images[1].count;
		row->entry.is_inferred |= level->frame->place.is_inferred;
		if (traits & KEY_IS_SYMBOL)
			TRY(add_distinct(&part->symbols, symbol_of(level)));
		if (traits & (KEY_IS_SYMBOL | KEY_IS_IMAGE))
			TRY(add_distinct(&part->images, frame_object_short_name(level->frame)));
		/* A recursive function counts once. */
		if (row->last_visit == visit->number)
			continue;
		row->last_visit = visit->number;
		weight_add(&part->weight, visit->row->weight);
		amount_add(&row->amounts[visit->run], amount_of(visit->row->weight));
	}
	return NULL;
}

/* The one text that both sides have, or else @otherwise. Leaves each side sorted. */
static const char *sole_text(string_vector *a, string_vector *b, const char *otherwise)
{
	vector_sort(a, compare_texts);
	vector_sort(b, compare_texts);
	if (a->count > 1 || b->count > 1 ||
	    (a->count && b->count && !text_equal(*a->items, *b->items)))
		return otherwise;
	return a->count ? *a->items : b->count ? *b->items : otherwise;
}

static struct pp_error *name_row(struct comparison *comparison, struct row *row)
{
	const struct diff_options *options = comparison->options;
	unsigned int traits = diff_key_traits(options);
	struct diff_entry *entry = &row->entry;
	struct diff_part *a = &entry->parts[0], *b = &entry->parts[1];
	auto_buffer struct buffer title = { 0 };
	bool is_by_image = (traits & KEY_IS_IMAGE) && *row->routine->image;

	if (traits & (KEY_IS_SYMBOL | KEY_IS_IMAGE))
		entry->image = sole_text(&a->images, &b->images,
					 is_by_image ? row->routine->image : "[several]");
	if (traits & KEY_IS_SYMBOL) {
		entry->name = sole_text(&a->symbols, &b->symbols, row->routine->name);
		vector_for_each(move, &row->routine->moves)
			TRY(vector_push(&entry->moves, *move));
	}
	for (size_t i = 0; i < options->key_count; i++) {
		const struct sort_key *key = options->keys[i];

		entry->columns[i] = is_symbol_key(key) ? entry->name :
				    is_image_key(key)  ? entry->image :
							 row->keys[i];
		if (!is_image_key(key) || !entry->name)
			buffer_printf(&title, "%s%s", title.size ? " " : "", entry->columns[i]);
	}
	entry->title = keep_text(comparison, &title);
	return entry->title ? NULL : error_no_memory();
}

/* Returns the noise that sampling alone would give. */
static double measure(const struct comparison *comparison, const struct amount *amounts,
		      double probability, double dispersion, struct diff_entry *entry)
{
	struct outcome outcome =
		noise_measure(&comparison->experiment, amounts, probability, dispersion);

	for (size_t i = 0; i < comparison->run_count; i++) {
		const struct run_basis *basis = &comparison->experiment.runs[i];
		size_t side = comparison->runs[i].side;
		double part = amounts[i].sum / (double)comparison->experiment.counts[side];

		entry->parts[side].cost += part / basis->work;
		entry->parts[side].percent += 100 * part / fmax(basis->whole.sum, 1);
	}
	entry->change = 100 * (outcome.means[1] - outcome.means[0]) / comparison->base;
	entry->noise = 100 * outcome.margin / comparison->base;
	return 100 * outcome.sampling_margin / comparison->base;
}

static double samples_of(const struct diff_entry *entry)
{
	return (double)(entry->parts[0].weight.samples + entry->parts[1].weight.samples);
}

/*
 * With one run a side there is no spread between runs to measure. But the functions of images that
 * did not change are witnesses: if most of them differ by more than sampling explains, so may any.
 */
static struct pp_error *find_dispersion(const struct comparison *comparison, double *out)
{
	auto_vector VECTOR(const struct amount *) witnesses = { 0 };
	auto_free double *scratch = NULL;

	*out = 1;
	if (comparison->run_count > DIFF_SIDES || comparison->options->with_children)
		return NULL;
	vector_for_each(entry, &comparison->diff->entries) {
		const struct row *row = (const struct row *)*entry;

		if (row->is_unchanged && samples_of(*entry) >= LEAST_WITNESS_SAMPLES)
			TRY(vector_push(&witnesses, row->amounts));
	}
	scratch = calloc(witnesses.count + 1, sizeof(*scratch));
	if (!scratch)
		return error_no_memory();
	*out = noise_dispersion(witnesses.items, witnesses.count, scratch);
	return NULL;
}

/*
 * Every row is one more chance of a false alarm, so they share the rate. The total takes half. The
 * rows divide the rest by their samples on both sides together, which say nothing of a change. So
 * a thousand small functions do not blunt the test of a large one.
 */
static struct pp_error *measure_rows(struct comparison *comparison)
{
	struct diff *diff = comparison->diff;
	double rate = DIFF_FALSE_ALARM_RATE / (diff->is_relative ? 1 : 2), samples = 0;
	auto_free struct amount *totals = calloc(comparison->run_count + 1, sizeof(*totals));
	double dispersion, dispersion_of_total;

	if (!totals)
		return error_no_memory();
	TRY(find_dispersion(comparison, &dispersion));
	dispersion_of_total = dispersion;
	vector_for_each(program, &comparison->programs)
		dispersion_of_total = (*program)->differs ? 1 : dispersion_of_total;
	for (size_t i = 0; i < comparison->run_count; i++)
		totals[i] = comparison->experiment.runs[i].total;
	for (size_t side = 0; side < DIFF_SIDES; side++)
		diff->total.parts[side].cost = diff->total.parts[side].percent = 0;
	comparison->sampling_noise =
		measure(comparison, totals, rate, dispersion_of_total, &diff->total);
	vector_for_each(entry, &diff->entries)
		samples += samples_of(*entry);
	vector_for_each(entry, &diff->entries) {
		struct row *row = (struct row *)*entry;

		row->sampling_noise =
			measure(comparison, row->amounts, rate * samples_of(*entry) / samples,
				row->is_unchanged ? dispersion : 1, *entry);
		TRY(name_row(comparison, row));
	}
	return NULL;
}

struct pp_error *build_rows(struct comparison *comparison)
{
	rows_deinit(comparison->diff);
	hash_table_clear(&comparison->rows_by_key);
	TRY(visit_rows(comparison, add_visit, NULL));
	return measure_rows(comparison);
}

void rows_deinit(struct diff *diff)
{
	vector_for_each(entry, &diff->entries) {
		for (size_t side = 0; side < DIFF_SIDES; side++) {
			vector_deinit(&(*entry)->parts[side].symbols);
			vector_deinit(&(*entry)->parts[side].images);
		}
		vector_deinit(&(*entry)->moves);
	}
	vector_deinit(&diff->entries);
}
