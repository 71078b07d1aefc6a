/* Takes in the records. Maps are in map_records.c, and the answers in resolve.c. */
#include "analyzer/kernel/space/space.h"

#include "formats/base/keyed_sort.h"
#include "formats/base/threads/lock.h"

/* How far past its start a module may reach, and how far its GOT and PLT may lie before it. */
#define LARGEST_MODULE (UINT64_C(64) << 20)
#define LARGEST_LEADING_AREA (UINT64_C(256) << 10)

struct pp_error *kernel_space_create(const struct kernel_context *context,
				     struct kernel_space **out)
{
	struct kernel_space *space = calloc(1, sizeof(*space));

	if (!space)
		return error_no_memory();
	space->context = *context;
	space->rules = kernel_rules_of(context->target.arch);
	pthread_mutex_init(&space->lock, NULL);
	*out = space;
	return NULL;
}

void kernel_space_destroy(struct kernel_space *space)
{
	if (!space)
		return;
	vector_for_each(module, &space->modules)
		module_deinit(*module);
	vector_deinit(&space->modules);
	hash_table_deinit(&space->modules_by_name);
	name_index_deinit(&space->core.globals);
	vector_deinit(&space->build_ids);
	vector_deinit(&space->maps);
	hash_table_deinit(&space->id_owners);
	vector_deinit(&space->aliases);
	vector_deinit(&space->pokes);
	range_history_deinit(&space->ksymbols);
	range_history_deinit(&space->recorded);
	range_history_deinit(&space->inferred);
	saved_deinit(&space->saved);
	evidence_deinit(&space->evidence);
	arena_deinit(&space->arena);
	pthread_mutex_destroy(&space->lock);
	free(space);
}

struct pp_error *kernel_space_add_ksymbol(struct kernel_space *space,
					  const struct ksymbol_record *ksymbol)
{
	struct symbol *symbol;

	if (ksymbol->is_removal)
		return range_history_add(&space->ksymbols, ksymbol->start, 0, ksymbol->time, NULL);
	symbol = arena_new(&space->arena, struct symbol);
	if (!symbol)
		return error_no_memory();
	*symbol = (struct symbol){
		.addr = ksymbol->start,
		.size = MIN(ksymbol->length, UINT64_MAX - ksymbol->start),
		.name = arena_strdup(&space->arena, ksymbol->name),
		.rank = SYMBOL_FUNCTION,
	};
	if (!symbol->name)
		return error_no_memory();
	return range_history_add(&space->ksymbols, symbol->addr, symbol->addr + symbol->size,
				 ksymbol->time, symbol);
}

static bool keep_bytes(struct arena *arena, struct bytes *bytes)
{
	return !bytes->size || (bytes->data = arena_copy(arena, bytes->data, bytes->size));
}

struct pp_error *kernel_space_add_text_poke(struct kernel_space *space,
					    const struct text_poke_record *poke)
{
	struct text_poke_record kept = *poke;

	if (!keep_bytes(&space->arena, &kept.old_bytes) ||
	    !keep_bytes(&space->arena, &kept.new_bytes))
		return error_no_memory();
	return vector_push(&space->pokes, kept);
}

const struct text_poke_record *kernel_space_text_pokes(const struct kernel_space *space,
						       size_t *count)
{
	*count = space->pokes.count;
	return space->pokes.items;
}

struct claim {
	uint64_t start;
	struct module *module;
};

/*
 * A recorded length may be too short as well as too long, so each module is entered with all the
 * room between its neighbours. Its image then says how much of that is its own.
 */
struct pp_error *space_index_modules(struct kernel_space *space, size_t first,
				     struct range_history *history)
{
	uint64_t lead = space->rules->has_leading_areas ? LARGEST_LEADING_AREA : 0, below = 0;
	auto_vector VECTOR(struct claim) claims = { 0 };

	for (size_t i = first; i < space->modules.count; i++)
		TRY(vector_push(&claims, (struct claim){ space->modules.items[i]->start,
							 space->modules.items[i] }));
	TRY(vector_sort_by(&claims, start));
	for (size_t i = 0; i < claims.count; i++) {
		struct module *module = claims.items[i].module;
		size_t next = vector_count_at_most(&claims, start, module->start);
		uint64_t room = (next < claims.count ? claims.items[next].start : UINT64_MAX) -
				module->start;

		if (i && claims.items[i - 1].start < module->start)
			below = claims.items[i - 1].start + 1;
		if (module->time.from)
			room = MAX(room, MIN(module->length, UINT64_MAX - module->start));
		TRY(range_history_add(history, module->start - MIN(lead, module->start - below),
				      module->start + MIN(room, LARGEST_MODULE), module->time.from,
				      module));
	}
	return range_history_finish(history);
}

struct pp_error *space_evidence(struct kernel_space *space, const struct evidence **out)
{
	*out = &space->evidence;
	if (space->has_evidence)
		return NULL;
	space->has_evidence = true;
	return evidence_gather(&space->context.chains, &space->evidence);
}

bool space_has_function(const struct kernel_space *space, const char *name)
{
	uint64_t addr;

	if (space->core.image && space->core.image->symbols.symbols.count)
		return symtab_find(&space->core.image->symbols, name, NULL);
	return space->saved.kallsyms && saved_text_symbol(space->saved.kallsyms, name, &addr);
}

bool space_may_be_module(const struct kernel_space *space, uint64_t runtime_addr)
{
	const struct kernel_rules *rules = space->rules;
	const struct core *core = &space->core;

	if (runtime_addr - core->start < core->end - core->start)
		return false;
	return rules->may_hold_modules(runtime_addr, core->start ?: core->anchor_addr) ||
	       (rules->may_hold_overflow && (space->has_overflowed || !space->has_module_maps) &&
		rules->may_hold_overflow(runtime_addr));
}

/* Whether the samples have several addresses that could be a module's, and that no record claims.
 */
static struct pp_error *has_unclaimed_code(struct kernel_space *space, bool *out)
{
	cleanup(range_history_deinit) struct range_history claims = { 0 };
	const struct evidence *evidence;
	size_t unclaimed = 0;

	TRY(range_history_add(&claims, space->core.anchor_addr,
			      space->core.anchor_addr + LARGEST_MODULE, 0, space));
	vector_for_each(module, &space->modules)
		TRY(range_history_add(&claims, (*module)->start & ~(SMALLEST_PAGE - 1),
				      (*module)->start + (*module)->length, 0, *module));
	vector_for_each(range, &space->ksymbols.ranges) {
		if (range->value)
			TRY(range_history_add(&claims, range->start, range->end, 0, range->value));
	}
	TRY(range_history_finish(&claims));
	TRY(space_evidence(space, &evidence));
	vector_for_each(seen, &evidence->seen) {
		struct time_span valid = ALL_TIME;
		void *hits[MOST_RANGE_HITS];

		unclaimed += space_may_be_module(space, seen->addr) &&
			     !range_history_find(&claims, seen->addr, 0, &valid, hits);
	}
	*out = unclaimed >= FEWEST_TELLING_ADDRESSES;
	return NULL;
}

/* An archive is read once, so it must be told beforehand if modules with no map will be wanted. */
static struct pp_error *expect_unmapped_modules(struct kernel_space *space)
{
	const struct inputs *inputs = space->context.inputs;
	bool is_likely = !space->core.anchor_addr || inputs->proc_modules || inputs->proc_sections;
	bool may_unpack = false;

	/* Finding out takes a pass over the samples. */
	if (!is_likely)
		TRY(locator_may_unpack(space->context.locator, &may_unpack));
	if (may_unpack)
		TRY(has_unclaimed_code(space, &is_likely));
	if (is_likely)
		locator_expect_any_module(space->context.locator);
	return NULL;
}

struct pp_error *kernel_space_read_named_files(struct kernel_space *space)
{
	const struct inputs *inputs = space->context.inputs;
	const char *named[] = { [SAVED_KALLSYMS] = inputs->kallsyms,
				[SAVED_MODULES] = inputs->proc_modules,
				[SAVED_SECTIONS] = inputs->proc_sections };
	struct saved_candidate_text *candidate;

	for (enum saved_file which = 0; which < ARRAY_SIZE(named); which++) {
		if (named[which])
			TRY(saved_candidate(space, which, 0, &candidate));
	}
	return NULL;
}

struct pp_error *kernel_space_freeze(struct kernel_space *space)
{
	const struct kernel_context *context = &space->context;
	hold_lock(&space->lock);

	TRY(space_take_maps(space));
	TRY(locator_expect(context->locator, space->core.object));
	vector_for_each(module, &space->modules)
		TRY(locator_expect(context->locator, (*module)->object));
	TRY(expect_unmapped_modules(space));
	return range_history_finish(&space->ksymbols);
}

void kernel_space_warn_unmapped(struct kernel_space *space, double percent)
{
	const char *cause = "no recorded map covers them, as happens to a module loaded during the "
			    "recording and to code made at run time";
	const char *remedy = "pass the target's /proc/modules with --proc-modules or its "
			     "/proc/kallsyms with --kallsyms, saved in the same boot";
	hold_lock(&space->lock);

	if (!space->core.anchor)
		cause = "the capture has no kernel or module map (kptr_restrict hid them), and the "
			"samples do not settle where they belong";
	if (!space->core.anchor && space->context.inputs->no_infer)
		cause = "the capture has no kernel or module map (kptr_restrict hid them), and "
			"--no-infer is set";
	if (!space->core.anchor && !space->core.image && !space->saved.kallsyms) {
		cause = "the capture has no kernel or module map (kptr_restrict hid them)";
		remedy = "supply vmlinux and the modules with --symfs or --images, so that their "
			 "addresses can be inferred, or that boot's /proc/kallsyms with --kallsyms";
	}
	warn_share(space->context.warnings, percent,
		   "%.2f%% of samples have unnamed kernel frames: %s; %s", percent, cause, remedy);
}
