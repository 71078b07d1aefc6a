#include "analyzer/annotate/hot_code.h"

#define CALLEE_DISCOUNT 10

struct frame_state {
	struct hot_function *function; /* NULL if it has none */
	const struct profile_row *last_row;
};

static bool is_same_function(const void *item, const void *key)
{
	const struct listed_function *a = &((const struct hot_function *)item)->function, *b = key;

	return a->symbol == b->symbol && a->object == b->object;
}

static struct hot_function *find(const struct hot_code *code,
				 const struct listed_function *function)
{
	return hash_table_find(&code->by_symbol, hash_u64((uintptr_t)function->symbol),
			       is_same_function, function);
}

const struct hot_function *hot_code_find(const struct hot_code *code,
					 const struct listed_function *function)
{
	return find(code, function);
}

static struct pp_error *meet_frame(struct hot_code *code, const struct frame *frame,
				   struct hot_function **out)
{
	struct hot_function key = { 0 };

	if (!frame->function)
		return NULL;
	TRY(annotator_function_at(&frame->place, &key.function));
	if (!key.function.symbol)
		return NULL;
	*out = find(code, &key.function);
	if (!*out) {
		*out = arena_copy(&code->arena, &key, sizeof(key));
		if (!*out)
			return error_no_memory();
		TRY(vector_push(&code->functions, *out));
		TRY(hash_table_insert(&code->by_symbol, hash_u64((uintptr_t)key.function.symbol),
				      *out));
	}
	return vector_push(&(*out)->frames, frame);
}

/* A frame or function that recurs in one stack counts once. */
static struct pp_error *add_row(struct hot_code *code, struct frame_state *states,
				const struct profile_row *row, double share)
{
	for (size_t i = 0; i < row->depth; i++) {
		const struct frame *frame = row_frame(row, i);
		struct frame_state *state = &states[frame->id];

		if (state->last_row == row)
			continue;
		if (!state->last_row)
			TRY(meet_frame(code, frame, &state->function));
		state->last_row = row;
		if (state->function && state->function->last_row != row) {
			state->function->last_row = row;
			state->function->rank += i ? share / CALLEE_DISCOUNT : share;
		}
	}
	return NULL;
}

static int compare_functions(const void *left, const void *right)
{
	const struct hot_function *a = *(struct hot_function *const *)left,
				  *b = *(struct hot_function *const *)right;

	return COMPARE(b->rank, a->rank) ?: frame_compare(*a->frames.items, *b->frames.items);
}

static struct pp_error *rank(struct hot_code *code, const struct profile *profile,
			     const struct hot_code_options *options)
{
	size_t frame_count = profile->analysis->frames.frames.count + 1;
	auto_free struct frame_state *states = calloc(frame_count, sizeof(*states));

	if (!states)
		return error_no_memory();
	for (size_t i = 0; i < options->event_count; i++) {
		uint64_t total = MAX(profile->events[options->events[i]->index].kept.period, 1);

		vector_for_each(row, &profile->rows) {
			if (row->event == options->events[i])
				TRY(add_row(code, states, row,
					    (double)row->weight.period / (double)total));
		}
	}
	vector_sort(&code->functions, compare_functions);
	return NULL;
}

static struct pp_error *list(struct hot_code *code, struct annotator *annotator,
			     struct hot_function *function, size_t *room)
{
	struct listing *listing = &code->listings.items[code->listings.count];
	struct pp_error *error = annotator_list(annotator, &function->function, listing);

	if (!error && listing->insns.count && listing->insns.count <= *room) {
		*room -= listing->insns.count;
		function->listing = listing;
		code->listings.count++;
		return NULL;
	}
	listing_deinit(listing);
	if (error && error->code != PP_ENOTFOUND && error->code != PP_EUNSUPPORTED)
		return error;
	function->refusal = error;
	return NULL;
}

struct pp_error *hot_code_build(const struct profile *profile, struct annotator *annotator,
				const struct hot_code_options *options, struct hot_code *out)
{
	size_t room = options->most_instructions, count;

	TRY(rank(out, profile, options));
	count = MIN(out->functions.count, options->most_functions);
	/* Once, so that listings never move. */
	TRY(vector_reserve(&out->listings, count));
	for (size_t i = 0; i < count; i++)
		TRY(list(out, annotator, out->functions.items[i], &room));
	if (!options->with_source || !out->listings.count)
		return NULL;
	return annotator_add_source(annotator, out->listings.items, out->listings.count);
}

void hot_code_deinit(struct hot_code *code)
{
	vector_for_each(function, &code->functions) {
		vector_deinit(&(*function)->frames);
		error_free((*function)->refusal);
	}
	vector_for_each(listing, &code->listings)
		listing_deinit(listing);
	vector_deinit(&code->functions);
	vector_deinit(&code->listings);
	hash_table_deinit(&code->by_symbol);
	arena_deinit(&code->arena);
}
