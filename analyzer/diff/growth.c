/* Where a row that failed has grown: along which call paths, and on which source lines. */
#include <inttypes.h>
#include <math.h>

#include "analyzer/diff/comparison.h"

#define LONGEST_PATH 8
#define LONGEST_SHIFT 40 /* lines */
#define MOST_SHIFTED_LINES 128

/* A path or a line of one row. */
struct spot {
	struct row *row;
	const char *function; /* of a line, with its file; NULL for a path */
	const char *text; /* as B has it, if B does */
	int64_t line; /* counted from the function's own, which survives edits above it */
	bool may_shift; /* the builds differ */
	double costs[DIFF_SIDES];
};

struct spots {
	struct hash_table by_key;
	VECTOR(struct spot *) all;
	struct buffer text;
};

static bool is_same_spot(const void *item, const void *key)
{
	const struct spot *a = item, *b = key;

	return a->row == b->row && a->function == b->function && a->line == b->line &&
	       (a->function || a->text == b->text);
}

static struct pp_error *add_spot(struct comparison *comparison, struct spots *spots,
				 const struct visit *visit, struct spot key)
{
	uint64_t hash = hash_combine(hash_combine((uintptr_t)key.row, (uint64_t)key.line),
				     (uintptr_t)(key.function ?: key.text));
	struct spot *spot = hash_table_find(&spots->by_key, hash, is_same_spot, &key);

	if (!key.text)
		return error_no_memory();
	if (!spot) {
		spot = arena_copy(&comparison->arena, &key, sizeof(key));
		if (!spot)
			return error_no_memory();
		TRY(vector_push(&spots->all, spot));
		TRY(hash_table_insert(&spots->by_key, hash, spot));
	}
	spot->text = key.text;
	spot->costs[visit->side] += (double)visit->row->weight.period * visit->scale;
	return NULL;
}

static struct pp_error *add_path(struct comparison *comparison, struct spots *spots,
				 const struct visit *visit, struct row *row)
{
	size_t depth = MIN(visit->stack.count, LONGEST_PATH);

	if (!event_has_chains(visit->row->event) && depth < 2)
		return NULL;
	buffer_puts(&spots->text, depth < visit->stack.count ? "... > " : "");
	while (depth--) {
		buffer_puts(&spots->text, visit->stack.items[depth].routine->name);
		buffer_puts(&spots->text, depth ? " > " : "");
	}
	return add_spot(comparison, spots, visit,
			(struct spot){ row, .text = keep_text(comparison, &spots->text) });
}

static struct pp_error *add_line(struct comparison *comparison, struct spots *spots,
				 const struct visit *visit, struct row *row,
				 const struct frame *frame)
{
	const struct source_frame *source = frame->source.count ? frame->source.frames : NULL;
	struct spot key = { row, .may_shift = row->routine->program->differs };

	if (!source || !source->path || !source->line)
		return NULL;
	buffer_printf(&spots->text, "%s %s", text_basename(source->path), source->function ?: "");
	key.function = keep_text(comparison, &spots->text);
	if (!key.function)
		return error_no_memory();
	key.line = (int64_t)source->line - source->function_line;
	buffer_printf(&spots->text, "%s:%" PRIu32, text_basename(source->path), source->line);
	if (frame->source.count > 1 && source->function)
		buffer_printf(&spots->text, " in %s", source->function);
	key.text = keep_text(comparison, &spots->text);
	return add_spot(comparison, spots, visit, key);
}

static struct pp_error *add_visit(struct comparison *comparison, const struct visit *visit,
				  void *spots)
{
	bool with_children = comparison->options->with_children;

	for (size_t i = 0; i < (with_children ? visit->stack.count : 1); i++) {
		struct row *row;

		TRY(row_at(comparison, visit, i, &row));
		if (!row->entry.has_failed || row->last_visit == visit->number)
			continue;
		row->last_visit = visit->number;
		TRY(add_path(comparison, spots, visit, row));
		TRY(add_line(comparison, spots, visit, row,
			     with_children ? visit->stack.items[i].frame : visit->row->leaf));
	}
	return NULL;
}

/* The index of @line among the sorted @lines, or @count. */
static size_t find_line(struct spot *const *lines, size_t count, int64_t line)
{
	size_t index = 0;

	while (index < count && lines[index]->line < line)
		index++;
	return index < count && lines[index]->line == line ? index : count;
}

/* The cost that both sides have in common, if A's lines from @first on have moved by @shift. */
static double overlap(struct spot *const *lines, size_t count, size_t first, int64_t shift)
{
	double sum = 0;

	for (size_t a = 0, b = 0; a < count; a++) {
		int64_t line = lines[a]->line + (a < first ? 0 : shift);

		while (b < count && lines[b]->line < line)
			b++;
		if (b < count && lines[b]->line == line && lines[a]->costs[0] > 0)
			sum += fmin(lines[a]->costs[0], lines[b++]->costs[1]);
	}
	return sum;
}

/*
 * An edit within a function moves the lines below it, which would all seem to be new. This finds
 * the one such edit that makes the sides agree best, and follows it if they then agree much better.
 */
static void follow_edit(struct spot *const *lines, size_t count)
{
	double moved[MOST_SHIFTED_LINES + 1] = { 0 }, best = overlap(lines, count, count, 0);
	size_t best_first = count;
	int64_t best_shift = 0;

	if (count > MOST_SHIFTED_LINES || !lines[0]->may_shift)
		return;
	for (size_t i = 0; i < count; i++)
		best += lines[i]->costs[0] / 10;
	for (size_t first = 0; first < count; first++) {
		for (int64_t shift = -LONGEST_SHIFT; shift <= LONGEST_SHIFT; shift++) {
			double sum = overlap(lines, count, first, shift);

			if (sum > best || (sum >= best && llabs(shift) < llabs(best_shift))) {
				best = sum;
				best_first = first;
				best_shift = shift;
			}
		}
	}
	for (size_t i = 0; i < count; i++)
		moved[find_line(lines, count,
				lines[i]->line + (i < best_first ? 0 : best_shift))] +=
			lines[i]->costs[0];
	for (size_t i = 0; i < count; i++)
		lines[i]->costs[0] = moved[i];
}

/* Only groups them, so the order of the pointers reaches no result. */
static int compare_by_line(const void *left, const void *right)
{
	const struct spot *a = *(struct spot *const *)left, *b = *(struct spot *const *)right;

	return COMPARE((uintptr_t)a->row, (uintptr_t)b->row)		       ?:
		       COMPARE((uintptr_t)a->function, (uintptr_t)b->function) ?:
		       COMPARE(a->line, b->line);
}

static int compare_by_growth(const void *left, const void *right)
{
	const struct spot *a = *(struct spot *const *)left, *b = *(struct spot *const *)right;

	return COMPARE(b->costs[1] - b->costs[0], a->costs[1] - a->costs[0]) ?:
		       strcmp(a->text, b->text)				     ?:
		       COMPARE(a->costs[1], b->costs[1]);
}

static struct diff_places *places_of(const struct spot *spot)
{
	return spot->function ? &spot->row->entry.lines : &spot->row->entry.paths;
}

static void choose_places(const struct comparison *comparison, struct spots *spots)
{
	struct spot **all = spots->all.items;

	vector_for_each(spot, &spots->all)
		places_of(*spot)->lacks_a = (*spot)->row->entry.parts[0].weight.samples;
	vector_for_each(spot, &spots->all)
		places_of(*spot)->lacks_a &= (*spot)->costs[0] <= 0;
	vector_sort(&spots->all, compare_by_line);
	for (size_t first = 0, end = 0; first < spots->all.count; first = end) {
		while (end < spots->all.count && all[end]->row == all[first]->row &&
		       all[end]->function == all[first]->function)
			end++;
		if (all[first]->function)
			follow_edit(all + first, end - first);
	}
	vector_sort(&spots->all, compare_by_growth);
	vector_for_each(item, &spots->all) {
		const struct spot *spot = *item;
		struct diff_places *places = places_of(spot);
		double change = 100 * (spot->costs[1] - spot->costs[0]) / comparison->base;

		if (places->count < DIFF_MOST_PLACES && change > 0 &&
		    (!places->count || change >= spot->row->entry.change / 10))
			places->items[places->count++] = (struct diff_place){
				spot->text, { spot->costs[0], spot->costs[1] }, change
			};
	}
}

static void spots_deinit(struct spots *spots)
{
	hash_table_deinit(&spots->by_key);
	vector_deinit(&spots->all);
	buffer_deinit(&spots->text);
}

struct pp_error *locate_growth(struct comparison *comparison)
{
	const struct diff *diff = comparison->diff;
	cleanup(spots_deinit) struct spots spots = { 0 };

	if (!diff->entries.count || !diff->entries.items[0]->has_failed)
		return NULL;
	TRY(find_sources(comparison));
	TRY(visit_rows(comparison, add_visit, &spots));
	choose_places(comparison, &spots);
	return NULL;
}
