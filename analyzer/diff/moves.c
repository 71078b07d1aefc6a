/*
 * Cost that only moved: a function that was inlined, outlined or renamed. The evidence is taken in
 * the order of its strength: DWARF, the symbols that came and went, the stacks, and the code's own
 * calls. A move never drops a sample. It puts both sides' cost in one row, which is judged as
 * usual.
 */
#include <math.h>

#include "analyzer/code/instructions.h"
#include "analyzer/diff/comparison.h"

#define LEAST_SAMPLES 10 /* fewer may be missing from the other side by chance */
#define MOST_CANDIDATES 1000 /* on each side; they are tried in pairs */

typedef VECTOR(struct routine *) routine_vector;

/* What moved costs may differ by: three standard deviations, or a quarter. */
static double slack(double variance, double cost)
{
	return fmax(3 * sqrt(variance), cost / 4);
}

/* How much more @side has than the other. */
static double surplus(double change, size_t side)
{
	return side ? change : -change;
}

/* @side has @function on its own, and the other side has it within @host. */
static struct pp_error *note_move(struct routine *host, const struct routine *function, size_t side,
				  bool is_inferred)
{
	return vector_push(&host->moves, (struct diff_move){ side ? MOVE_OUTLINED : MOVE_INLINED,
							     function->name, is_inferred });
}

static struct pp_error *count_inlined(struct comparison *comparison, const struct visit *visit,
				      void *context)
{
	struct routine *const *routines;
	size_t count;

	(void)context;
	TRY(routines_at(comparison, visit->run, visit->row->leaf, &routines, &count));
	tally_add(&routines[count - 1]->self, visit);
	routines[count - 1]->last_visit = visit->number;
	for (size_t i = 0; i + 1 < count; i++) {
		if (routines[i]->last_visit != visit->number)
			tally_add(&routines[i]->inlined, visit);
		routines[i]->last_visit = visit->number;
	}
	return NULL;
}

static bool is_clearly_more(const struct tally *tally, size_t side)
{
	double more = surplus(tally_change(tally), side);

	return more > 0 && (!tally->samples[!side] || more > 3 * sqrt(tally->variance));
}

/* A function that one side calls where the other has it inlined counts as itself in both. */
static struct pp_error *follow_dwarf(struct comparison *comparison)
{
	TRY(visit_rows(comparison, count_inlined, NULL));
	vector_for_each(item, &comparison->routines) {
		struct routine *routine = *item;
		size_t side = tally_change(&routine->self) > 0;
		double gap =
			fabs(tally_change(&routine->inlined)) - fabs(tally_change(&routine->self));

		if (!routine->program->differs || !is_clearly_more(&routine->self, side) ||
		    !is_clearly_more(&routine->inlined, !side))
			continue;
		/* Without DWARF, the calling side may have had inlined copies that cannot be seen.
		 */
		if (!routine->program->has_dwarf[side] &&
		    gap > 3 * sqrt(routine->self.variance + routine->inlined.variance))
			continue;
		routine->is_promoted = true;
		TRY(note_move(routine, routine, side, false));
	}
	return NULL;
}

static struct pp_error *count_costs(struct comparison *comparison, const struct visit *visit,
				    void *context)
{
	(void)comparison, (void)context;
	tally_add(&visit->stack.items->routine->self, visit);
	vector_for_each(level, &visit->stack) {
		if (level->routine->last_visit != visit->number)
			tally_add(&level->routine->total, visit);
		level->routine->last_visit = visit->number;
	}
	return NULL;
}

static double weight_of(const struct call *call)
{
	return call->tally.costs[0] + call->tally.costs[1];
}

static struct pp_error *count_call(struct comparison *comparison, const struct visit *visit,
				   void *context)
{
	size_t index = shared_caller_of(visit, 0);
	struct call key = { visit->stack.items->routine }, *call;

	(void)context;
	if (index == visit->stack.count)
		return NULL;
	key.caller = visit->stack.items[index].routine;
	for (size_t i = 1; i < index; i++)
		visit->stack.items[i].routine->wraps_for = key.caller;
	call = call_between(comparison, key.callee, key.caller);
	if (!call) {
		call = arena_copy(&comparison->arena, &key, sizeof(key));
		if (!call)
			return error_no_memory();
		TRY(vector_push(&comparison->calls, call));
		TRY(hash_table_insert(&comparison->calls_by_ends, call_hash(key.callee, key.caller),
				      call));
	}
	tally_add(&call->tally, visit);
	if (!key.callee->main_call || weight_of(call) > weight_of(key.callee->main_call))
		key.callee->main_call = call;
	return NULL;
}

/* Counts afresh, with the moves that are known so far. */
static struct pp_error *take_census(struct comparison *comparison)
{
	comparison->calls.count = 0;
	hash_table_clear(&comparison->calls_by_ends);
	vector_for_each(routine, &comparison->routines) {
		(*routine)->self = (*routine)->total = (struct tally){ 0 };
		(*routine)->main_call = NULL;
	}
	TRY(visit_rows(comparison, count_costs, NULL));
	vector_for_each(routine, &comparison->routines)
		(*routine)->unexplained = tally_change(&(*routine)->self);
	return visit_rows(comparison, count_call, NULL);
}

static uint64_t hash_base_name(const char *name)
{
	return hash_bytes(name, symbol_base_length(name), 0);
}

static struct pp_error *list_symbols(struct program *program, size_t side)
{
	vector_for_each(image, &program->images[side]) {
		vector_for_each(symbol, &(*image)->symbols.symbols)
			TRY(hash_table_put(&program->symbols[side], hash_base_name(symbol->name),
					   symbol));
	}
	return NULL;
}

/* Marks the functions whose symbol the other side's build does not have at all. */
static struct pp_error *find_lone_symbols(struct comparison *comparison)
{
	vector_for_each(item, &comparison->routines) {
		struct routine *routine = *item;
		struct program *program = routine->program;
		size_t side = routine->total.samples[1] > 0;

		if (routine->is_unnamed || routine_is_shared(routine) || !program->differs ||
		    !routine->frames[side] || !program->images[!side].count)
			continue;
		if (!program->symbols[!side].count)
			TRY(list_symbols(program, !side));
		routine->is_lone = !hash_table_get(
			&program->symbols[!side],
			hash_base_name(routine->frames[side]->function->symbol->name));
	}
	return NULL;
}

static int compare_by_change(const void *left, const void *right)
{
	const struct routine *a = *(struct routine *const *)left,
			     *b = *(struct routine *const *)right;

	return COMPARE(fabs(b->unexplained), fabs(a->unexplained)) ?:
		       strcmp(a->name, b->name)			   ?:
								     strcmp(a->image, b->image);
}

/* The lone functions of @side that no move accounts for yet, the costliest first. */
static struct pp_error *list_lone(const struct comparison *comparison, size_t side,
				  routine_vector *out)
{
	vector_for_each(item, &comparison->routines) {
		const struct routine *routine = *item;

		if (routine->is_lone && !routine->into && !routine_is_shared(routine) &&
		    routine->self.samples[side] >= LEAST_SAMPLES &&
		    surplus(routine->unexplained, side) > routine->self.costs[side] / 2)
			TRY(vector_push(out, *item));
	}
	vector_sort(out, compare_by_change);
	out->count = MIN(out->count, MOST_CANDIDATES);
	return NULL;
}

/* How unlike a renaming the pair is; INFINITY if it is none. */
static double rename_distance(const struct comparison *comparison, const struct routine *gone,
			      const struct routine *come)
{
	double distance = fabs(come->self.costs[1] - gone->self.costs[0]) /
			  slack(gone->self.variance + come->self.variance, gone->self.costs[0]);

	if (come->is_taken || gone->program != come->program || distance > 1 ||
	    (gone->main_call && come->main_call &&
	     !call_between(comparison, come, gone->main_call->caller)))
		return INFINITY;
	return distance +
	       (gone->frames[0]->function->symbol->size != come->frames[1]->function->symbol->size);
}

static struct pp_error *follow_renames(struct comparison *comparison)
{
	auto_vector routine_vector gone = { 0 }, come = { 0 };

	TRY(list_lone(comparison, 0, &gone));
	TRY(list_lone(comparison, 1, &come));
	vector_for_each(old, &gone) {
		struct routine *best = NULL;
		double least = INFINITY;

		vector_for_each(new, &come) {
			double distance = rename_distance(comparison, *old, *new);

			if (distance < least) {
				least = distance;
				best = *new;
			}
		}
		if (!best)
			continue;
		(*old)->into = best;
		best->is_taken = true;
		TRY(vector_push(&best->moves,
				(struct diff_move){ MOVE_RENAMED, (*old)->name, true }));
	}
	return NULL;
}

/* Whether @host changed as it would if @cost, which @side has in a callee, were otherwise its own.
 */
static bool has_room_for(const struct routine *host, size_t side, double cost, double variance)
{
	double room = surplus(host->unexplained, !side);
	double noise = 3 * sqrt(host->self.variance + variance);

	/* Inlining may make code far cheaper. A new callee that dwarfs the saving is new work. */
	return room > 0 && (room >= cost - noise ||
			    (room > 3 * sqrt(host->self.variance) && (!side || room > cost / 4)));
}

static size_t side_of(const struct call *call)
{
	return tally_change(&call->tally) > 0;
}

static bool in_kernel(const struct routine *routine)
{
	const struct frame *frame = routine->frames[0] ?: routine->frames[1];

	return frame && frame->mode == MODE_KERNEL;
}

/* Whether one side makes the call and the other has all but stopped, while the callee followed. */
static bool is_one_sided(const struct call *call)
{
	const struct routine *callee = call->callee, *caller = call->caller;
	size_t side = side_of(call);
	double cost = call->tally.costs[side];

	return !callee->is_unnamed && !caller->is_unnamed && !callee->is_promoted &&
	       caller->program->differs && in_kernel(callee) == in_kernel(caller) &&
	       call->tally.costs[!side] <= cost / 10 &&
	       (callee->is_lone || call->tally.samples[side] >= LEAST_SAMPLES) &&
	       surplus(tally_change(&callee->self), side) >=
		       cost - slack(callee->self.variance, cost);
}

static struct pp_error *fold(struct call *call, bool is_inferred)
{
	call->is_folded = true;
	call->caller->unexplained += tally_change(&call->tally);
	call->callee->unexplained -= tally_change(&call->tally);
	return note_move(call->caller, call->callee, side_of(call), is_inferred);
}

/* @calls have one caller. Where symbols both came and went under it, they are weighed together. */
static struct pp_error *fold_into_caller(struct call **calls, size_t count)
{
	const struct routine *caller = calls[0]->caller;
	double costs[DIFF_SIDES] = { 0 }, variance = caller->self.variance;
	bool is_reshuffled;

	for (size_t i = 0; i < count; i++) {
		if (calls[i]->callee->is_lone) {
			costs[side_of(calls[i])] += fabs(tally_change(&calls[i]->tally));
			variance += calls[i]->tally.variance;
		}
	}
	is_reshuffled = costs[0] > costs[1] / 4 && costs[1] > 0 &&
			caller->unexplained + costs[1] - costs[0] <= slack(variance, costs[1]);
	for (size_t i = 0; is_reshuffled && i < count; i++) {
		if (calls[i]->callee->is_lone)
			TRY(fold(calls[i], true));
	}
	for (size_t i = 0; i < count; i++) {
		const struct tally *tally = &calls[i]->tally;

		if (!calls[i]->is_folded &&
		    has_room_for(caller, side_of(calls[i]), fabs(tally_change(tally)),
				 tally->variance))
			TRY(fold(calls[i], false));
	}
	return NULL;
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;

	return strcmp(a->caller->name, b->caller->name)		  ?:
		       strcmp(a->caller->image, b->caller->image) ?:
		       COMPARE(weight_of(b), weight_of(a))	  ?:
		       strcmp(a->callee->name, b->callee->name)	  ?:
		       strcmp(a->callee->image, b->callee->image);
}

static struct pp_error *follow_stacks(struct comparison *comparison)
{
	auto_vector VECTOR(struct call *) calls = { 0 };

	vector_for_each(call, &comparison->calls) {
		if (is_one_sided(*call))
			TRY(vector_push(&calls, *call));
	}
	vector_sort(&calls, compare_calls);
	for (size_t first = 0, end = 0; first < calls.count; first = end) {
		while (end < calls.count && calls.items[end]->caller == calls.items[first]->caller)
			end++;
		TRY(fold_into_caller(calls.items + first, end - first));
	}
	return NULL;
}

/* What a function's code says that it calls or jumps to. */
struct callees {
	struct hash_table names;
	bool is_known; /* the code is there, and has a branch or a return as any function must */
};

static struct pp_error *read_callees(const struct frame *frame, struct callees *out)
{
	struct image *image = frame ? frame->place.image : NULL;
	const struct symbol *symbol = frame ? frame->function->symbol : NULL;
	struct instructions walk = { 0 };

	if (!image || !image->arch->flow || !image_code(image, symbol->addr, &walk.code))
		return NULL;
	walk.arch = image->arch;
	walk.left = symbol->size;
	while (instructions_next(&walk)) {
		const struct insn *insn = &walk.insn;
		const struct symbol *target =
			insn->has_target ? symtab_function_at(&image->symbols, insn->target) : NULL;

		out->is_known |= !insn->is_invalid && insn->flow != FLOW_NEXT;
		if (target)
			TRY(hash_table_put(&out->names, hash_base_name(target->name),
					   (void *)target));
	}
	return NULL;
}

static void callees_deinit(struct callees *callees)
{
	hash_table_deinit(&callees->names);
}

static struct pp_error *merge(struct routine *host, struct routine *guest, size_t side,
			      bool is_inferred)
{
	guest->into = host;
	host->unexplained += guest->unexplained;
	return note_move(host, guest, side, is_inferred);
}

static struct pp_error *merge_callees(struct routine *host, const routine_vector *guests,
				      size_t side, const struct callees *callees)
{
	vector_for_each(item, guests) {
		struct routine *guest = *item, *other = guest->into;
		const char *name = guest->frames[side]->function->symbol->name;

		if (guest->program != host->program ||
		    !hash_table_get(&callees->names, hash_base_name(name)))
			continue;
		if (!other &&
		    has_room_for(host, side, fabs(guest->unexplained), guest->self.variance))
			TRY(merge(host, guest, side, false));
		/* Nothing divides a callee between two callers, so they have to share a row. */
		if (other && other != host && !other->into &&
		    surplus(other->unexplained, side) > surplus(host->unexplained, !side) / 2) {
			host->into = other;
			other->unexplained += host->unexplained;
			break;
		}
	}
	return NULL;
}

/* With nothing else to go by, the costs that came or went must add up to the host's change. */
static struct pp_error *merge_by_cost(struct routine *host, const routine_vector *guests,
				      size_t side)
{
	double wanted = surplus(host->unexplained, !side), left = wanted;
	double variance = host->self.variance;
	auto_vector routine_vector chosen = { 0 };

	vector_for_each(item, guests) {
		const struct routine *guest = *item;
		double cost = fabs(guest->unexplained);

		if (guest->into || guest->main_call || guest->program != host->program ||
		    cost > left + 3 * sqrt(variance + guest->self.variance) || left <= 0)
			continue;
		TRY(vector_push(&chosen, *item));
		left -= cost;
		variance += guest->self.variance;
	}
	if (fabs(left) > 3 * sqrt(variance))
		return NULL;
	vector_for_each(guest, &chosen)
		TRY(merge(host, *guest, side, true));
	return NULL;
}

/* Stacks lack the caller of a function that sets up no frame, and some captures have no stacks. */
static struct pp_error *follow_symbols(struct comparison *comparison, size_t side)
{
	auto_vector routine_vector guests = { 0 }, hosts = { 0 };

	TRY(list_lone(comparison, side, &guests));
	vector_for_each(item, &comparison->routines) {
		const struct routine *routine = *item;

		if (guests.count && !routine->is_unnamed && !routine->into && !routine->is_lone &&
		    surplus(routine->unexplained, !side) > 2 * sqrt(routine->self.variance))
			TRY(vector_push(&hosts, *item));
	}
	vector_sort(&hosts, compare_by_change);
	for (size_t i = 0; i < MIN(hosts.count, MOST_CANDIDATES); i++) {
		cleanup(callees_deinit) struct callees callees = { 0 };
		struct routine *host = hosts.items[i];

		TRY(read_callees(host->frames[side], &callees));
		if (callees.is_known)
			TRY(merge_callees(host, &guests, side, &callees));
		else if (!host->program->has_dwarf[!side])
			TRY(merge_by_cost(host, &guests, side));
	}
	return NULL;
}

/* With its callees counted, a new function may be large and yet only stand between old ones. */
static struct pp_error *merge_wrappers(struct comparison *comparison)
{
	vector_for_each(item, &comparison->routines) {
		struct routine *routine = *item, *caller = routine->wraps_for;
		size_t side = routine->total.samples[1] > 0;

		if (routine->is_lone && !routine->into && !routine_is_shared(routine) && caller &&
		    !caller->is_unnamed &&
		    surplus(tally_change(&caller->total), side) < routine->total.costs[side] / 2)
			TRY(merge(caller, routine, side, false));
	}
	return NULL;
}

struct pp_error *find_moves(struct comparison *comparison)
{
	TRY(follow_dwarf(comparison));
	TRY(take_census(comparison));
	TRY(find_lone_symbols(comparison));
	TRY(follow_renames(comparison));
	TRY(take_census(comparison));
	TRY(follow_stacks(comparison));
	for (size_t side = 0; side < DIFF_SIDES; side++)
		TRY(follow_symbols(comparison, side));
	return comparison->options->with_children ? merge_wrappers(comparison) : NULL;
}
