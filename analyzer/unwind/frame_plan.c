#include "analyzer/unwind/frame_plan.h"

#include "analyzer/image/unwind_tables.h"
#include "analyzer/unwind/code_rules.h"
#include "formats/base/cursor.h"
#include "formats/base/text.h"

#define MAX_CACHE_BYTES (32U << 20)

/* A plan in the making. */
struct draft {
	struct frame_plan *plan;
	struct image *image;
	uint64_t inside; /* an address in the instruction that the frame is at */
	const struct symbol *function; /* or NULL */
	struct code code; /* at the frame's address */
	struct frame_rule rule;
};

static bool is_stub_section(const struct elf_section *section)
{
	return section &&
	       (text_starts_with(section->name, ".plt") || text_equal(section->name, ".iplt"));
}

static bool code_matches(const struct signal_code *expected, struct cursor actual)
{
	for (size_t i = 0; i < expected->count; i++) {
		if (cursor_uint(&actual, expected->unit) != expected->pieces[i])
			return false;
	}
	return expected->count && !actual.overrun;
}

static const struct signal_layout *trampoline_at(const struct image *image, uint64_t link_addr)
{
	const struct unwind_rules *rules = image->arch->unwind;
	struct cursor code = cursor_over(image_bytes(image, link_addr),
					 image->big_endian && !rules->code_is_little_endian);

	for (size_t i = 0; i < ARRAY_SIZE(rules->signals); i++) {
		for (size_t form = 0; form < ARRAY_SIZE(rules->signals[i].codes); form++) {
			if (code_matches(&rules->signals[i].codes[form], code))
				return &rules->signals[i];
		}
	}
	return NULL;
}

static void describe_arrival(struct draft *draft)
{
	const struct image *image = draft->image;
	struct frame_plan *plan = draft->plan;
	const struct symbol *callee;
	struct insn call;

	if (!draft->code.bytes.size || !image->arch->flow || !plan->address.is_caller)
		return;
	plan->arrival = ARRIVAL_NO_CALL;
	if (!image->arch->flow->call_before(&draft->code, &call))
		return;
	plan->arrival = ARRIVAL_AFTER_CALL;
	if (!call.has_target || is_stub_section(elf_section_at(image->file, call.target)))
		return;
	callee = symtab_function_at(&image->symbols, call.target);
	if (!callee || callee->rank == SYMBOL_FUNCTION)
		plan->callee = call.target;
}

static bool adopt_rule(struct draft *draft, enum trust trust)
{
	draft->plan->kind = PLAN_RULE;
	draft->plan->trust = trust;
	return true;
}

/* Only the header of a PLT, which is at its start, moves the stack. */
static void plan_stub(struct draft *draft)
{
	const struct arch *arch = draft->image->arch;
	struct code start = draft->code;

	start.addr = start.start;
	start.thumb = false;
	if (rule_from_prologue(arch, start, draft->code.addr, &draft->rule) != PROLOGUE_EXACT)
		rule_at_entry(arch->unwind, arch->word_size, &draft->rule);
	adopt_rule(draft, TRUST_DERIVED);
}

static enum prologue_fit read_prologue(struct draft *draft)
{
	const struct symbol *function = draft->function;
	struct code start = draft->code;

	/* A cold part is entered by a jump, with its parent's frame in place. */
	if (!function || function->rank != SYMBOL_FUNCTION || symbol_name_is_cold(function->name))
		return PROLOGUE_UNREADABLE;
	start.addr = function->addr;
	return rule_from_prologue(draft->image->arch, start, draft->code.addr, &draft->rule);
}

/* The innermost frame may have stopped inside its prologue or its epilogue. */
static bool plan_edge(struct draft *draft)
{
	const struct arch *arch = draft->image->arch;
	enum prologue_fit fit;

	if (!draft->function && arch->unwind->has_thumb_bit)
		return false;
	if (rule_from_epilogue(arch, draft->code, &draft->rule))
		return adopt_rule(draft, TRUST_DERIVED);
	fit = read_prologue(draft);
	if (fit == PROLOGUE_EXACT)
		return adopt_rule(draft, TRUST_DERIVED);
	return fit == PROLOGUE_NO_FRAME && adopt_rule(draft, TRUST_GUESSED);
}

static bool plan_exidx(struct draft *draft)
{
	struct frame_plan *plan = draft->plan;
	struct exidx_range range;

	if (!tables_find_exidx(draft->image, draft->inside, &draft->rule, &range))
		return false;
	if (!draft->function) {
		plan->function_start = range.start;
		plan->function_end = range.end;
	}
	return adopt_rule(draft, plan->address.is_caller ? TRUST_TABLE : TRUST_GUESSED);
}

static bool is_entry_point(const struct draft *draft)
{
	const struct symbol *symbol = symtab_at(&draft->image->symbols, draft->inside);

	return symbol &&
	       (text_equal(symbol->name, "_start") || text_equal(symbol->name, "_dl_start_user"));
}

static void plan_without_call_frames(struct draft *draft, const struct elf_section *section)
{
	bool is_caller = draft->plan->address.is_caller;
	enum prologue_fit fit;

	if (is_entry_point(draft)) {
		draft->plan->kind = PLAN_OUTERMOST;
		return;
	}
	if (is_stub_section(section) && !is_caller) {
		plan_stub(draft);
		return;
	}
	if ((!is_caller && plan_edge(draft)) || plan_exidx(draft))
		return;
	fit = read_prologue(draft);
	if (fit == PROLOGUE_FRAME_POINTER || fit == PROLOGUE_LIKELY)
		adopt_rule(draft, is_caller && fit == PROLOGUE_FRAME_POINTER ? TRUST_DERIVED :
									       TRUST_GUESSED);
}

static struct pp_error *plan_from_file(struct draft *draft)
{
	const struct elf_section *section = elf_section_at(draft->image->file, draft->inside);
	struct frame_plan *plan = draft->plan;
	bool found;

	/*
	 * This comes before the tables, since some kernels describe their trampolines wrongly or in
	 * part.
	 */
	plan->signal = trampoline_at(draft->image, plan->address.link_addr);
	if (plan->signal) {
		plan->kind = PLAN_TRAMPOLINE;
		return NULL;
	}
	if (!section || !elf_section_is_code(section)) {
		if (draft->image->file->sections.count)
			plan->arrival = ARRIVAL_NOT_CODE;
		return NULL;
	}
	if (image_code(draft->image, draft->inside, &draft->code)) {
		draft->code.addr = plan->address.link_addr;
		draft->code.thumb |= plan->address.is_thumb;
	}
	describe_arrival(draft);
	TRY(tables_find_call_frame(draft->image, draft->inside, &draft->rule, &found));
	if (!found)
		plan_without_call_frames(draft, section);
	else if (draft->rule.slots[SLOT_PC].kind == LOCATION_UNDEFINED)
		plan->kind = PLAN_OUTERMOST;
	else
		adopt_rule(draft, TRUST_TABLE);
	return NULL;
}

/* Copies only the registers that the rule restores, so that a step reads little memory. */
static struct frame_plan *pack_plan(struct arena *arena, const struct draft *draft)
{
	const struct frame_rule *rule = &draft->rule;
	struct saved_slot saved[SLOT_PC];
	struct frame_plan *plan;
	uint8_t count = 0;

	for (uint8_t slot = 0; slot < SLOT_PC && draft->plan->kind == PLAN_RULE; slot++) {
		if (rule->slots[slot].kind != LOCATION_UNSAID)
			saved[count++] = (struct saved_slot){ rule->slots[slot], slot };
	}
	plan = arena_alloc(arena, sizeof(*plan) + count * sizeof(*saved));
	if (!plan)
		return NULL;
	*plan = *draft->plan;
	plan->cfa = rule->cfa;
	plan->return_address = rule->slots[SLOT_PC];
	plan->is_signal = rule->is_signal;
	plan->saved_count = count;
	memcpy(plan->saved, saved, count * sizeof(*saved));
	return plan;
}

static struct pp_error *add_plan(struct plan_cache *cache, const struct frame_address *position,
				 uint64_t hash, const struct frame_plan **out)
{
	struct frame_plan head = { .address = *position }, *plan;
	struct draft draft = { .plan = &head,
			       .image = position->image,
			       .inside = position->link_addr - position->is_caller };

	/* The code is seldom in the CPU's cache, and can come while the symbols are searched. */
	prefetch(image_bytes(position->image, position->link_addr).data);
	draft.function = symtab_function_at(&position->image->symbols, draft.inside);
	if (draft.function) {
		head.function_start = draft.function->addr;
		head.function_end = draft.function->addr + draft.function->size;
	}
	if (position->image->file)
		TRY(plan_from_file(&draft));
	*out = plan = pack_plan(&cache->arena, &draft);
	return plan ? hash_table_insert(&cache->plans, hash, plan) : error_no_memory();
}

static bool is_plan_for(const void *item, const void *key)
{
	const struct frame_address *a = &((const struct frame_plan *)item)->address, *b = key;

	return a->link_addr == b->link_addr && a->image == b->image &&
	       a->is_caller == b->is_caller && a->is_thumb == b->is_thumb;
}

struct pp_error *plan_cache_get(struct plan_cache *cache, const struct frame_address *position,
				const struct frame_plan **out)
{
	uint64_t hash = hash_combine((uintptr_t)position->image, position->link_addr);

	*out = hash_table_find(&cache->plans, hash, is_plan_for, position);
	return likely(*out) ? NULL : add_plan(cache, position, hash, out);
}

void plan_cache_trim(struct plan_cache *cache)
{
	if (cache->arena.total > MAX_CACHE_BYTES)
		plan_cache_deinit(cache);
}

void plan_cache_deinit(struct plan_cache *cache)
{
	hash_table_deinit(&cache->plans);
	arena_deinit(&cache->arena);
}
