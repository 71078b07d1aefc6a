#include "arch-x86/flow.h"

#include "arch-x86/x86.h"
#include "formats/target/decoding.h"

#define DIRECT_CALL_SIZE 5
#define LONGEST_INDIRECT_CALL 7 /* without prefixes, which change nothing about its end */

static void classify_base_map(const struct x86_encoding *encoding, uint64_t target,
			      struct insn *out)
{
	unsigned int extension = x86_opcode_extension(encoding);

	switch (encoding->opcode) {
	case 0xc7: /* xbegin */
		if (encoding->modrm != 0xf8)
			break;
		__attribute__((fallthrough));
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3: /* loop, jrcxz */
		insn_set_branch(out, FLOW_JUMP, target);
		out->is_conditional = true;
		break;
	case 0xe8:
		insn_set_branch(out, FLOW_CALL, target);
		break;
	case 0xe9:
	case 0xeb:
		insn_set_branch(out, FLOW_JUMP, target);
		break;
	case 0x9a:
		out->flow = FLOW_CALL;
		break;
	case 0xea:
		out->flow = FLOW_JUMP;
		break;
	case 0xc2 ... 0xc3:
	case 0xca ... 0xcb:
	case 0xcf: /* iret */
		out->flow = FLOW_RETURN;
		break;
	case 0xcc: /* int3 */
	case 0xf1: /* int1 */
		out->flow = FLOW_TRAP;
		break;
	case 0xcd ... 0xce: /* int, into */
		out->flow = FLOW_SYSTEM;
		break;
	case 0xff:
		if (extension >= 2 && extension <= 5)
			out->flow = extension < 4 ? FLOW_CALL : FLOW_JUMP;
		break;
	default:
		break;
	}
}

static void classify_map_0f(const struct x86_encoding *encoding, uint64_t target, struct insn *out)
{
	switch (encoding->opcode) {
	case 0x80 ... 0x8f:
		insn_set_branch(out, FLOW_JUMP, target);
		out->is_conditional = true;
		break;
	case 0x01: /* erets, eretu; uiret */
		if (encoding->repeat && (encoding->modrm == 0xca || encoding->modrm == 0xec))
			out->flow = FLOW_RETURN;
		break;
	case 0x05: /* syscall */
	case 0x34: /* sysenter */
		out->flow = FLOW_SYSTEM;
		break;
	case 0x07: /* sysret */
	case 0x35: /* sysexit */
		out->flow = FLOW_RETURN;
		break;
	case 0x0b: /* ud2 */
	case 0xb9: /* ud1 */
	case 0xff: /* ud0 */
		out->flow = FLOW_TRAP;
		break;
	default:
		break;
	}
}

void x86_decode(const struct code *code, bool long_mode, struct x86_encoding *encoding,
		struct insn *out)
{
	uint64_t address_mask = long_mode ? UINT64_MAX : UINT32_MAX;
	uint64_t next, target;

	if (!x86_split(code_ahead(code), long_mode, encoding)) {
		*out = (struct insn){ .size = 1, .is_invalid = true };
		return;
	}
	*out = (struct insn){ .size = encoding->size };
	next = code->addr + encoding->size;
	target = (next + (uint64_t)encoding->immediate) & address_mask;
	if (encoding->is_rip_relative)
		insn_set_operand(out, next + (uint64_t)encoding->displacement);
	if (encoding->scheme != X86_LEGACY)
		return;
	if (encoding->map == X86_MAP_BASE)
		classify_base_map(encoding, target, out);
	else if (encoding->map == X86_MAP_0F)
		classify_map_0f(encoding, target, out);
}

static void decode_64(const struct code *code, struct insn *out)
{
	struct x86_encoding encoding;

	x86_decode(code, true, &encoding, out);
}

static void decode_32(const struct code *code, struct insn *out)
{
	struct x86_encoding encoding;

	x86_decode(code, false, &encoding, out);
}

static bool call_before(void (*decode)(const struct code *, struct insn *), const struct code *code,
			struct insn *call)
{
	if (call_of_size_before(decode, code, DIRECT_CALL_SIZE, call))
		return true;
	for (uint8_t size = 2; size <= LONGEST_INDIRECT_CALL; size++) {
		const uint8_t *opcode = code_behind(code, size, 1);

		if (opcode && *opcode == 0xff && call_of_size_before(decode, code, size, call))
			return true;
	}
	return false;
}

static bool call_before_64(const struct code *code, struct insn *call)
{
	return call_before(decode_64, code, call);
}

static bool call_before_32(const struct code *code, struct insn *call)
{
	return call_before(decode_32, code, call);
}

const struct flow_rules x86_64_flow = { 1, decode_64, call_before_64 };
const struct flow_rules i386_flow = { 1, decode_32, call_before_32 };
