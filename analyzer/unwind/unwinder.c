/* Finds each frame's caller. The less certain the method, the more checks the caller must pass. */
#include "analyzer/unwind/unwinder.h"

#include "analyzer/unwind/steps.h"

/* A step returns this when it found the next frame, and otherwise the reason that it stopped. */
#define GO_ON UNWIND_STOP_COUNT

/* The most words that are searched for a return address that a frame pointer would skip. */
#define MAX_GAP_WORDS 1024
#define MAX_FRAME_SIZE (1U << 20)

struct unwinder {
	struct plan_cache cache;
};

struct position {
	uint64_t runtime_addr;
	bool is_caller, is_mapped;
	const struct frame_plan *plan; /* one that says nothing, if there is no image */
};

struct frame {
	struct position position;
	struct register_set registers;
	uint64_t floor; /* SP is at least this, even where it is not known */
	bool shares_sp; /* with its callee, which is a caller too */
};

struct walk {
	struct stepper stepper;
	const struct arch *arch;
	const struct user_code *code;
	struct plan_cache *cache;
	struct pp_error *error; /* sticky */
};

struct pp_error *unwinder_create(struct unwinder **out)
{
	*out = calloc(1, sizeof(**out));
	return *out ? NULL : error_no_memory();
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (unwinder)
		plan_cache_deinit(&unwinder->cache);
	free(unwinder);
}

static always_inlined struct position locate_position(struct walk *walk, uint64_t raw,
						      bool is_caller)
{
	static const struct frame_plan no_plan = { .kind = PLAN_NONE };
	const struct unwind_rules *rules = walk->stepper.rules;
	const struct user_code *code = walk->code;
	bool is_thumb = rules->has_thumb_bit && raw & 1;
	struct position position = { raw - is_thumb, is_caller, false, &no_plan };
	struct frame_address key = { .is_caller = is_caller, .is_thumb = is_thumb };
	const uint8_t *bits = rules->address_bits;
	const struct frame_plan *plan;

	/*
	 * Strip arm64's pointer signature. The capture does not say how wide addresses are, so try
	 * each width.
	 */
	while (!code->locate(code->context, position.runtime_addr, &key.image, &key.link_addr)) {
		while (*bits && !(position.runtime_addr >> *bits))
			bits++;
		if (!*bits || !is_caller)
			return position;
		position.runtime_addr &= BIT(*bits) - 1;
	}
	position.is_mapped = true;
	if (key.image && (key.image->arch == walk->arch || !key.image->file) && !walk->error) {
		walk->error = plan_cache_get(walk->cache, &key, &plan);
		if (!walk->error)
			position.plan = plan;
	}
	return position;
}

static enum object_kind kind_of(const struct walk *walk, const struct position *position)
{
	const struct user_code *code = walk->code;

	return code->kind_at ? code->kind_at(code->context, position->runtime_addr) : OBJECT_FILE;
}

static bool is_code(const struct walk *walk, const struct position *position)
{
	return position->is_mapped && position->plan->arrival != ARRIVAL_NOT_CODE &&
	       (position->plan->address.image || kind_of(walk, position) != OBJECT_MEMORY);
}

static bool may_be_return(const struct walk *walk, const struct position *position)
{
	return is_code(walk, position) && position->plan->arrival != ARRIVAL_NO_CALL;
}

static bool is_believable(const struct walk *walk, const struct position *callee,
			  const struct position *caller, enum trust trust)
{
	const struct frame_plan *inner = callee->plan, *outer = caller->plan;

	if (trust == TRUST_TABLE)
		return is_code(walk, caller);
	if (!may_be_return(walk, caller))
		return false;
	/* A link register that was used for a call points back into the function itself. */
	if (trust == TRUST_GUESSED && !callee->is_caller && !outer->callee &&
	    frame_plan_covers(inner, outer->address.image, outer->address.link_addr - 1))
		return false;
	return trust == TRUST_DERIVED || !outer->callee ||
	       inner->function_start == inner->function_end ||
	       frame_plan_covers(inner, outer->address.image, outer->callee);
}

static enum unwind_stop stop_for(enum evaluation result)
{
	return result == EVALUATION_OUTSIDE_DUMP ? UNWIND_DUMP_TOO_SHORT : UNWIND_BAD_FRAME;
}

/* Decides whether the registers that a step worked out can really be the caller's. */
static enum unwind_stop arrive(struct walk *walk, const struct frame *from, struct frame *to,
			       enum trust trust, bool was_interrupted)
{
	uint64_t pc = to->registers.values[SLOT_PC], sp = from->floor;

	/*
	 * SP must grow from frame to frame, with three exceptions. A signal handler may run on its
	 * own stack. A leaf need not move SP. Nor need the caller of powerpc's vdso, but two such
	 * frames in a row would be a loop.
	 */
	if (register_get(&to->registers, walk->stepper.rules->sp, &sp) && !was_interrupted &&
	    (sp < from->floor || (sp == from->floor && from->position.is_caller &&
				  (from->shares_sp || pc == from->registers.values[SLOT_PC]))))
		return pc ? UNWIND_BAD_FRAME : UNWIND_COMPLETE;
	if (!pc)
		return trust == TRUST_TABLE ? UNWIND_COMPLETE : UNWIND_BAD_FRAME;
	to->shares_sp = from->position.is_caller && sp == from->floor &&
			to->registers.known & BIT(walk->stepper.rules->sp);
	to->floor = sp;
	to->position = locate_position(walk, pc, !was_interrupted);
	if (!to->position.is_mapped)
		return UNWIND_UNMAPPED;
	return is_believable(walk, &from->position, &to->position, trust) ? GO_ON :
									    UNWIND_BAD_FRAME;
}

static enum unwind_stop follow_rule(struct walk *walk, struct frame *from, struct frame *to)
{
	const struct frame_plan *plan = from->position.plan;
	enum trust trust = plan->trust;
	enum evaluation result;

	if (!(from->registers.known & BIT(walk->stepper.rules->sp)) &&
	    recover_stack_pointer(&walk->stepper, plan, &from->registers))
		trust = MAX(trust, TRUST_DERIVED);
	result = step_by_rule(&walk->stepper, plan, &from->registers, &to->registers);
	if (result != EVALUATED)
		return stop_for(result);
	return arrive(walk, from, to, trust, plan->is_signal);
}

static enum unwind_stop follow_signal(struct walk *walk, const struct signal_layout *layout,
				      struct frame *from, struct frame *to)
{
	enum evaluation result =
		step_by_signal(&walk->stepper, layout, &from->registers, &to->registers);

	from->position.is_caller = false; /* the kernel made this return address up */
	return result == EVALUATED ? arrive(walk, from, to, TRUST_TABLE, true) : stop_for(result);
}

static bool may_hold_return(struct walk *walk, uint64_t start, uint64_t end)
{
	const struct stack_dump *stack = &walk->stepper.stack;
	uint64_t word;

	if (end - start > (uint64_t)MAX_GAP_WORDS * stack->word_size)
		return true;
	for (; start < end && stack_read_word(stack, start, &word); start += stack->word_size) {
		struct position position = locate_position(walk, word, true);

		if (may_be_return(walk, &position))
			return true;
	}
	return false;
}

/*
 * Whether the frame pointer is this function's own. If it were an outer function's, the return
 * address that it skips would lie below it.
 */
static bool owns_frame_pointer(struct walk *walk, const struct frame *from, const struct frame *to,
			       const struct chain_link *link)
{
	enum object_kind kind = kind_of(walk, &from->position);
	uint64_t word_size = walk->stepper.stack.word_size, end = link->return_place;

	if (to->position.plan->arrival == ARRIVAL_UNKNOWN && link->next - end > MAX_FRAME_SIZE)
		return false;
	/* JIT code and the vdso keep frame pointers, except inside a prologue or an epilogue. */
	if (kind == OBJECT_JIT || kind == OBJECT_VDSO)
		end = from->position.is_caller ? from->floor :
						 MIN(end, from->floor + 2 * word_size);
	return !may_hold_return(walk, from->floor, end);
}

static enum unwind_stop follow_chain(struct walk *walk, const struct frame *from, struct frame *to)
{
	const struct frame_chain *chain = &walk->stepper.rules->chain;
	struct chain_link link;
	enum evaluation result =
		step_by_chain(&walk->stepper, &from->registers, &to->registers, &link);
	enum unwind_stop stop;

	if (result != EVALUATED)
		return stop_for(result);
	if (link.return_place < from->floor)
		return UNWIND_BAD_FRAME;
	stop = arrive(walk, from, to, from->position.is_caller ? TRUST_DERIVED : TRUST_GUESSED,
		      false);
	if (stop != GO_ON)
		return stop;
	if (!(to->registers.known & BIT(walk->stepper.rules->sp)))
		to->floor = link.return_place + walk->stepper.stack.word_size;
	return chain->is_dependable || owns_frame_pointer(walk, from, to, &link) ? GO_ON :
										   UNWIND_BAD_FRAME;
}

/* Whether @other is known to lie outside @position's function. */
static bool is_elsewhere(const struct walk *walk, const struct position *position,
			 const struct position *other)
{
	const struct frame_plan *plan = position->plan;

	return plan->function_start != plan->function_end ||
	       plan->address.image != other->plan->address.image ||
	       kind_of(walk, position) != kind_of(walk, other);
}

/*
 * A guess at the top of a stack may skip the caller, if the function has saved nothing yet. The
 * link register then points outside the function, and is the caller itself.
 */
static enum unwind_stop consult_link(struct walk *walk, const struct frame *from, struct frame *to,
				     enum unwind_stop guess, bool by_chain)
{
	const struct unwind_rules *rules = walk->stepper.rules;
	const struct frame_address *place;
	struct position link;
	uint64_t raw;

	if (from->position.is_caller || !register_get(&from->registers, rules->link, &raw))
		return guess;
	link = locate_position(walk, raw, true);
	place = &link.plan->address;
	if (!may_be_return(walk, &link) ||
	    (guess == GO_ON && link.runtime_addr == to->position.runtime_addr) ||
	    frame_plan_covers(from->position.plan, place->image, place->link_addr - 1))
		return guess;
	if (rules->returns_bypass_link)
		return by_chain ? UNWIND_BAD_FRAME : guess;
	if (!is_elsewhere(walk, &from->position, &link))
		return UNWIND_BAD_FRAME;
	*to = *from;
	to->position = link;
	to->registers.known &= BIT(rules->chain.slot) & ~BIT(rules->sp);
	register_put(&to->registers, SLOT_PC, link.runtime_addr);
	return GO_ON;
}

static enum unwind_stop step_without_rule(struct walk *walk, struct frame *from, struct frame *to)
{
	const struct image *image = from->position.plan->address.image;
	const struct signal_layout *layout = NULL;

	if (!from->position.is_mapped)
		return UNWIND_UNMAPPED;
	if (from->position.plan->arrival == ARRIVAL_UNKNOWN &&
	    kind_of(walk, &from->position) == OBJECT_VDSO && from->position.is_caller)
		layout = signal_layout_on_stack(&walk->stepper, &from->registers);
	if (layout)
		return follow_signal(walk, layout, from, to);
	if (consult_link(walk, from, to, follow_chain(walk, from, to), true) == GO_ON)
		return GO_ON;
	return image && image->file ? UNWIND_NO_RULE : UNWIND_NO_IMAGE;
}

/*
 * Whether to try the frame chain after a rule failed. That is worthwhile if the rule was only a
 * guess, or needed a register that was not recorded, such as SVE's vector length.
 */
static bool needs_chain(const struct walk *walk, const struct frame *frame)
{
	const struct frame_plan *plan = frame->position.plan;
	uint64_t base;

	return frame->position.is_caller && walk->stepper.rules->chain.is_dependable &&
	       (plan->trust != TRUST_TABLE || plan->cfa.kind != LOCATION_REGISTER ||
		!register_get(&frame->registers, plan->cfa.base, &base));
}

static enum unwind_stop step(struct walk *walk, struct frame *from, struct frame *to)
{
	const struct frame_plan *plan = from->position.plan;
	enum unwind_stop stop;

	if (plan->kind == PLAN_OUTERMOST)
		return UNWIND_COMPLETE;
	if (plan->kind == PLAN_TRAMPOLINE)
		return follow_signal(walk, plan->signal, from, to);
	if (plan->kind == PLAN_NONE)
		return step_without_rule(walk, from, to);
	stop = follow_rule(walk, from, to);
	if (plan->trust == TRUST_GUESSED)
		stop = consult_link(walk, from, to, stop, false);
	if (stop == GO_ON || stop == UNWIND_DUMP_TOO_SHORT)
		return stop;
	if (needs_chain(walk, from) && follow_chain(walk, from, to) == GO_ON)
		return GO_ON;
	return plan->trust == TRUST_TABLE ? stop : UNWIND_NO_RULE;
}

static void load_registers(const struct stepper *stepper, const struct user_snapshot *snapshot,
			   struct register_set *out)
{
	const uint8_t *next = snapshot->registers;

	for (uint64_t mask = next ? snapshot->register_mask : 0; mask;
	     mask &= mask - 1, next += 8) {
		int number = __builtin_ctzll(mask);

		if (number < stepper->rules->perf_count)
			register_put(
				out, stepper->rules->perf_slots[number],
				stack_word(&stepper->stack, load_u64(next, snapshot->big_endian)));
	}
}

static enum unwind_stop walk_stack(struct walk *walk, const struct user_snapshot *snapshot,
				   struct unwound_stack *out)
{
	struct frame frames[2] = { 0 };
	enum unwind_stop stop = GO_ON;
	uint64_t pc;

	load_registers(&walk->stepper, snapshot, &frames[0].registers);
	if (!register_get(&frames[0].registers, SLOT_PC, &pc) ||
	    !register_get(&frames[0].registers, walk->stepper.rules->sp, &frames[0].floor))
		return UNWIND_NO_REGISTERS;
	walk->stepper.stack.start = frames[0].floor;
	frames[0].position = locate_position(walk, pc, false);
	while (stop == GO_ON) {
		struct frame *frame = &frames[out->depth & 1];

		if (out->depth == out->capacity)
			return UNWIND_TOO_DEEP;
		stop = step(walk, frame, &frames[~out->depth & 1]);
		out->frames[out->depth++] = (struct unwound_frame){ frame->position.runtime_addr,
								    frame->position.is_caller };
	}
	return stop;
}

static struct walk start_walk(struct unwinder *unwinder, const struct user_snapshot *snapshot,
			      const struct user_code *code)
{
	const struct arch *arch = snapshot->arch;

	plan_cache_trim(&unwinder->cache);
	return (struct walk){
		.stepper = { arch->unwind,
			     { snapshot->stack, 0, arch->word_size, snapshot->big_endian } },
		.arch = arch,
		.code = code,
		.cache = &unwinder->cache,
	};
}

struct pp_error *unwind_user_stack(struct unwinder *unwinder, const struct user_snapshot *snapshot,
				   const struct user_code *code, struct unwound_stack *out)
{
	struct walk walk;

	out->depth = 0;
	out->stop = UNWIND_UNSUPPORTED_ARCH;
	if (!snapshot->arch || !snapshot->arch->unwind)
		return NULL;
	walk = start_walk(unwinder, snapshot, code);
	out->stop = walk_stack(&walk, snapshot, out);
	return walk.error;
}

bool unwind_can_mend(const struct arch *arch, bool has_registers)
{
	const struct frame_chain *chain = arch && arch->unwind ? &arch->unwind->chain : NULL;

	return chain && (chain->kernel_adds_link || (has_registers && chain->is_dependable &&
						     chain->slot != arch->unwind->sp));
}

static bool returns_through_link(const struct walk *walk, const struct frame_plan *plan)
{
	return plan->kind == PLAN_RULE && plan->return_address.kind == LOCATION_REGISTER &&
	       plan->return_address.base == walk->stepper.rules->link &&
	       plan->trust != TRUST_GUESSED;
}

static bool link_is_caller(struct walk *walk, const struct position *top,
			   const struct position *link)
{
	const struct frame_address *place = &link->plan->address;

	if (returns_through_link(walk, top->plan))
		return is_code(walk, link);
	return top->is_mapped && may_be_return(walk, link) && is_elsewhere(walk, top, link) &&
	       !frame_plan_covers(top->plan, place->image, place->link_addr - 1);
}

static void drop_entry(struct chain_top *top, size_t index)
{
	if (index < top->count)
		memmove(top->entries + index, top->entries + index + 1,
			(top->count-- - index) * sizeof(*top->entries));
}

/*
 * Drops whichever of the second and third entries is stale. The third comes from the frame above
 * SP's, which is the running function's own frame if it has made one.
 */
static void choose_candidate(struct walk *walk, const struct position *position,
			     struct chain_top *top)
{
	const struct unwind_rules *rules = walk->stepper.rules;
	const struct frame_plan *plan = position->plan;
	bool has_frame = plan->cfa.base != rules->sp || plan->cfa.offset;
	struct position link;

	if (plan->kind != PLAN_RULE)
		return;
	if (has_frame && plan->return_address.kind != LOCATION_REGISTER) {
		/* Where the chain ends here, the link register may still be right. */
		if (top->count > 2) {
			drop_entry(top, 1);
			return;
		}
	} else if (has_frame && plan->trust != TRUST_GUESSED) {
		drop_entry(top, 2);
	}
	link = locate_position(walk, top->entries[1], true);
	if (!link_is_caller(walk, position, &link))
		drop_entry(top, 1);
}

static void insert_link(struct walk *walk, const struct position *position, uint64_t raw,
			struct chain_top *top)
{
	struct position link = locate_position(walk, raw, true);

	if (link.runtime_addr == top->entries[1] || !link_is_caller(walk, position, &link))
		return;
	memmove(top->entries + 2, top->entries + 1, (top->count++ - 1) * sizeof(*top->entries));
	top->entries[1] = link.runtime_addr;
}

struct pp_error *unwind_mend_chain(struct unwinder *unwinder, const struct user_snapshot *snapshot,
				   const struct user_code *code, struct chain_top *top)
{
	struct walk walk = start_walk(unwinder, snapshot, code);
	struct position position = locate_position(&walk, top->entries[0], false);
	struct register_set registers;
	uint64_t link;

	registers.known = 0;
	load_registers(&walk.stepper, snapshot, &registers);
	if (walk.stepper.rules->chain.kernel_adds_link)
		choose_candidate(&walk, &position, top);
	else if (register_get(&registers, walk.stepper.rules->link, &link))
		insert_link(&walk, &position, link, top);
	return walk.error;
}

const char *unwind_stop_text(enum unwind_stop stop)
{
	static const char *const texts[UNWIND_STOP_COUNT] = {
		[UNWIND_COMPLETE] = "reached the outermost frame",
		[UNWIND_NO_REGISTERS] = "had no user registers, as with a kernel thread",
		[UNWIND_UNSUPPORTED_ARCH] =
			"are of an architecture that cannot be unwound; record with --call-graph fp",
		[UNWIND_UNMAPPED] =
			"led to an address that no recorded map covers; if records were lost, record with a larger -m",
		[UNWIND_NO_IMAGE] =
			"stopped in code whose file is missing; supply it with --images, --symfs or --buildid-dir",
		[UNWIND_NO_RULE] =
			"stopped in code with no unwind tables; supply its debug file, or build with -fasynchronous-unwind-tables",
		[UNWIND_DUMP_TOO_SHORT] =
			"ran past the recorded part of the stack; record with --call-graph dwarf,65528",
		[UNWIND_BAD_FRAME] =
			"stopped at a frame whose rule is wrong or needs a lost register, as in hand-written assembly",
		[UNWIND_TOO_DEEP] = "were cut at the depth limit; raise --max-stack",
	};

	return texts[stop];
}
