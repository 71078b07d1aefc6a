#include "analyzer/unwind/code_rules.h"

#define MAX_PROLOGUE 512
#define MAX_EPILOGUE 24

/* Decodes the instruction at the position, and steps over it. */
static bool next_effect(const struct arch *arch, struct code *code, struct insn *insn,
			struct stack_effect *effect)
{
	struct bytes ahead = code_ahead(code);

	if (!ahead.size || !arch->flow)
		return false;
	arch->flow->decode(code, insn);
	if (insn->is_invalid || insn->size > ahead.size)
		return false;
	*effect = arch->unwind->stack_effect(code, bytes_slice(ahead, 0, insn->size));
	code->addr += insn->size;
	return true;
}

void rule_at_entry(const struct unwind_rules *rules, unsigned int word_size, struct frame_rule *out)
{
	int64_t pushed = rules->link == SLOT_NONE ? word_size : 0;

	*out = (struct frame_rule){ .cfa = location_in_register(rules->sp,
								pushed - rules->cfa_to_sp) };
	out->slots[SLOT_PC] =
		pushed ? location_at_cfa(-pushed) : location_in_register(rules->link, 0);
}

/* Records the stack address at which @effect saves or restores each of the @wanted registers. */
static void note_places(const struct arch *arch, const struct stack_effect *effect, int64_t sp,
			uint64_t wanted, struct frame_rule *rule)
{
	int64_t place = sp + effect->offset;

	for (unsigned int slot = 0; slot < SLOT_COUNT; slot++) {
		if (!(effect->slots & BIT(slot)))
			continue;
		if (wanted & BIT(slot))
			rule->slots[slot] = location_at_cfa(place);
		place += arch->word_size;
	}
}

/*
 * Until the return is reached, rule->cfa tracks SP, and saved registers are relative to its base.
 */
static bool follow_epilogue(const struct arch *arch, const struct stack_effect *effect,
			    uint64_t *restored, struct frame_rule *rule)
{
	if (effect->starts_from_other)
		rule->cfa = location_in_register(effect->other, 0);
	if (effect->kind == STACK_RESTORES) {
		note_places(arch, effect, rule->cfa.offset, ~BIT(arch->unwind->sp), rule);
		*restored |= effect->slots;
	} else if (effect->kind == STACK_SETS_LINK) {
		rule->slots[arch->unwind->link] = *restored & BIT(effect->other) ?
							  rule->slots[effect->other] :
							  location_in_register(effect->other, 0);
	} else if (effect->kind != STACK_PLAIN) {
		return false;
	}
	rule->cfa.offset += effect->sp_change;
	return effect->sp_change >= 0 || effect->starts_from_other;
}

bool rule_from_epilogue(const struct arch *arch, struct code code, struct frame_rule *out)
{
	struct stack_effect effect;
	uint64_t restored = 0;
	struct insn insn;

	*out = (struct frame_rule){ .cfa = location_in_register(arch->unwind->sp, 0) };
	for (int count = 0; count < MAX_EPILOGUE; count++) {
		/* An earlier instruction may have changed the register that SP is reset from. */
		if (!next_effect(arch, &code, &insn, &effect) || insn.is_conditional ||
		    (count && effect.starts_from_other) ||
		    !follow_epilogue(arch, &effect, &restored, out))
			return false;
		if (insn.flow == FLOW_RETURN) {
			out->cfa.offset -= arch->unwind->cfa_to_sp;
			frame_rule_shift(out, -out->cfa.offset);
			frame_rule_return_through(out, arch->unwind->link);
			return out->slots[SLOT_PC].kind != LOCATION_UNSAID;
		}
		if (insn.flow != FLOW_NEXT && insn.flow != FLOW_SYSTEM)
			return false;
	}
	return false;
}

struct prologue {
	const struct arch *arch;
	struct frame_rule *rule;
	int64_t sp; /* from the CFA */
	uint64_t unsaved; /* the slots that matter to the caller and are still in their registers */
	bool has_frame, has_frame_pointer, has_branched, has_called;
	enum {
		READING,
		FINISHED,
		LOST
	} state;
};

/* Where a frame pointer is the CFA, any other value is an ordinary pointer to a local. */
static bool sets_frame_pointer(const struct prologue *scan, const struct stack_effect *effect)
{
	return effect->kind == STACK_SETS_FRAME && !scan->has_frame_pointer &&
	       !scan->has_branched &&
	       (!scan->arch->unwind->chain.link_below || scan->sp + effect->offset == 0);
}

static void follow_prologue(struct prologue *scan, const struct stack_effect *effect)
{
	bool is_opaque = effect->kind == STACK_OPAQUE || effect->starts_from_other;

	/* Code that shrinks the stack is part of an epilogue, so the prologue is over. */
	if (effect->sp_change > 0 && !is_opaque) {
		scan->state = FINISHED;
	} else if (is_opaque || (effect->sp_change && scan->has_called)) {
		scan->state = scan->has_frame_pointer ? FINISHED : LOST;
	} else if (effect->kind == STACK_SAVES) {
		note_places(scan->arch, effect, scan->sp, scan->unsaved, scan->rule);
		scan->has_frame |= (scan->unsaved & effect->slots) != 0;
		scan->unsaved &= ~effect->slots;
	} else if (sets_frame_pointer(scan, effect)) {
		scan->rule->cfa = location_in_register(effect->other, -(scan->sp + effect->offset));
		scan->has_frame_pointer = true;
	}
	if (scan->state == READING && effect->sp_change) {
		scan->sp += effect->sp_change;
		scan->has_frame = true;
	}
}

enum prologue_fit rule_from_prologue(const struct arch *arch, struct code code, uint64_t link_addr,
				     struct frame_rule *out)
{
	const struct unwind_rules *rules = arch->unwind;
	struct prologue scan = { .arch = arch, .rule = out, .unsaved = rules->callee_saved };
	bool is_straight = true;
	struct stack_effect effect;
	struct insn insn;

	rule_at_entry(rules, arch->word_size, out);
	scan.sp = -out->cfa.offset;
	if (rules->link != SLOT_NONE) {
		out->slots[SLOT_PC].kind = LOCATION_UNSAID;
		scan.unsaved |= BIT(rules->link);
	}
	for (int count = 0; code.addr < link_addr && scan.state == READING; count++) {
		if (count == MAX_PROLOGUE || !next_effect(arch, &code, &insn, &effect)) {
			scan.state = scan.has_frame ? FINISHED : LOST;
			break;
		}
		follow_prologue(&scan, &effect);
		is_straight &= insn.flow == FLOW_NEXT || insn.flow == FLOW_SYSTEM;
		scan.has_branched |= scan.has_frame && insn.flow != FLOW_NEXT;
		scan.has_called |= insn.flow == FLOW_CALL;
	}
	if (!scan.has_frame_pointer)
		out->cfa.offset = -scan.sp;
	frame_rule_return_through(out, rules->link);
	if (scan.state == LOST)
		return PROLOGUE_UNREADABLE;
	if (scan.state == READING && is_straight)
		return PROLOGUE_EXACT;
	if (!scan.has_frame)
		return scan.state == READING ? PROLOGUE_NO_FRAME : PROLOGUE_UNREADABLE;
	return scan.has_frame_pointer ? PROLOGUE_FRAME_POINTER : PROLOGUE_LIKELY;
}
