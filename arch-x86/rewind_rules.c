/* Undoes the one instruction of skid that Intel's PEBS has. */
#include "formats/target/rewind_rules.h"
#include "arch-x86/flow.h"
#include "arch-x86/x86.h"

/* Straight-line code is seldom longer, so a farther target is more likely a stale record. */
#define LONGEST_WALK 4096

typedef void decode_fn(const struct code *code, struct insn *out);

static bool falls_through(const struct insn *insn)
{
	return !insn->is_invalid && (insn->flow == FLOW_NEXT || insn->is_conditional);
}

/* A conditional jump to the next instruction, as in an unrelocated module, leads nowhere new. */
static void ignore_empty_jump(const struct code *code, struct insn *insn)
{
	if (insn->is_conditional && insn->target == code->addr + insn->size)
		insn->has_target = false;
}

/* Drops the ranges that end by @addr, and returns the one around it, if any. */
static const struct patched_range *advance_to(struct patched_ranges *patched, uint64_t addr)
{
	for (; patched->count && patched->items->end <= addr; patched->count--)
		patched->items++;
	return patched->count && patched->items->start <= addr ? patched->items : NULL;
}

static bool walk(decode_fn *decode, struct code code, uint64_t addr, struct patched_ranges patched,
		 uint64_t *found)
{
	if (addr <= code.addr || addr - code.addr > LONGEST_WALK)
		return false;
	while (code.addr < addr) {
		const struct patched_range *range = advance_to(&patched, code.addr);
		struct insn insn;

		*found = code.addr;
		if (range) {
			/*
			 * No branch was recorded here, so a site that can be switched on was a no-
			 * op.
			 */
			if (range->end >= addr && !(range->is_switch && range->start == code.addr))
				return false;
			code.addr = range->end;
			continue;
		}
		decode(&code, &insn);
		/* Records of user branches alone show neither a system call nor its return. */
		if (!falls_through(&insn) && insn.flow != FLOW_SYSTEM)
			return false;
		if (insn.size > addr - code.addr)
			return false;
		code.addr += insn.size;
	}
	return code.addr == addr;
}

static bool falls_into(decode_fn *decode, struct code code, uint64_t end, uint64_t addr,
		       uint64_t *found)
{
	bool lands = false;

	while (code.addr < end) {
		struct insn insn;

		decode(&code, &insn);
		ignore_empty_jump(&code, &insn);
		if (insn.is_invalid || insn.size > end - code.addr ||
		    (insn.has_target && insn.target == addr))
			return false;
		if (code.addr + insn.size == addr && falls_through(&insn)) {
			lands = true;
			*found = code.addr;
		}
		code.addr += insn.size;
	}
	return lands;
}

static void survey_base_map(const struct x86_encoding *encoding, const struct insn *insn,
			    struct insn_leads *leads)
{
	switch (encoding->opcode) {
	case 0x90:
		leads->is_padding = !encoding->repeat && !encoding->rex;
		break;
	case 0x6c ... 0x6f: /* the string instructions */
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		leads->is_entry = encoding->repeat;
		break;
	case 0x8d: /* lea; i386 code is padded with one that changes nothing */
		leads->is_padding = !encoding->long_mode && encoding->base == encoding->reg &&
				    encoding->index == X86_NO_REGISTER && !encoding->displacement;
		leads->takes_address = insn->has_operand_addr;
		leads->address = insn->operand_addr;
		break;
	case 0x68: /* push or mov of a constant */
	case 0xb8 ... 0xbf:
	case 0xc7:
		leads->takes_address = insn->flow == FLOW_NEXT;
		leads->address = encoding->long_mode ? (uint64_t)encoding->immediate :
						       (uint32_t)encoding->immediate;
		break;
	case 0xff:
		leads->jumps_to_register = insn->flow == FLOW_JUMP && !encoding->has_memory;
		break;
	default:
		break;
	}
}

static void survey(const struct code *code, bool long_mode, struct insn *insn,
		   struct insn_leads *leads)
{
	struct x86_encoding encoding;

	x86_decode(code, long_mode, &encoding, insn);
	ignore_empty_jump(code, insn);
	*leads = (struct insn_leads){ 0 };
	if (insn->is_invalid || encoding.scheme != X86_LEGACY)
		return;
	if (encoding.map == X86_MAP_BASE) {
		survey_base_map(&encoding, insn, leads);
	} else if (encoding.map == X86_MAP_0F) {
		leads->is_padding = encoding.opcode == 0x1f;
		leads->is_entry =
			encoding.opcode == 0x1e && (encoding.modrm | 1) == 0xfb; /* endbr */
	}
}

static bool walk_64(const struct code *code, uint64_t addr, struct patched_ranges patched,
		    uint64_t *found)
{
	return walk(x86_64_flow.decode, *code, addr, patched, found);
}

static bool walk_32(const struct code *code, uint64_t addr, struct patched_ranges patched,
		    uint64_t *found)
{
	return walk(i386_flow.decode, *code, addr, patched, found);
}

static bool falls_into_64(const struct code *code, uint64_t end, uint64_t addr, uint64_t *found)
{
	return falls_into(x86_64_flow.decode, *code, end, addr, found);
}

static bool falls_into_32(const struct code *code, uint64_t end, uint64_t addr, uint64_t *found)
{
	return falls_into(i386_flow.decode, *code, end, addr, found);
}

static void survey_64(const struct code *code, struct insn *insn, struct insn_leads *leads)
{
	survey(code, true, insn, leads);
}

static void survey_32(const struct code *code, struct insn *insn, struct insn_leads *leads)
{
	survey(code, false, insn, leads);
}

const struct rewind_rules x86_64_rewind_rules = { true, walk_64, falls_into_64, survey_64 };
/* Position-independent i386 code counts from the GOT, through a register that we cannot know. */
const struct rewind_rules i386_rewind_rules = { false, walk_32, falls_into_32, survey_32 };
