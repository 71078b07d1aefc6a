/* What one instruction does to the flow of control, in terms that fit every architecture. */
#pragma once

#include "formats/base/bytes.h"

/* Machine code, and a position in it. Bytes on both sides of @addr may be looked at. */
struct code {
	struct bytes bytes;
	uint64_t start; /* the address of bytes.data[0] */
	uint64_t addr;
	bool big_endian; /* of the image's data; the architecture knows the order of its code */
	bool thumb;
};

/* From the position to the end; empty if the position is outside. */
static inline struct bytes code_ahead(const struct code *code)
{
	return bytes_from(code->bytes, code->addr - code->start);
}

enum flow {
	FLOW_NEXT, /* goes on to the next instruction; so do no-ops that look like branches */
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_SYSTEM, /* a system call or software interrupt, which comes back */
	FLOW_TRAP, /* an instruction that exists to fault */
};

struct insn {
	uint8_t size; /* at least 1, even for bytes that mean nothing, so a walk stays in step */
	enum flow flow;
	bool is_invalid; /* certainly no instruction, or cut off by the end of the code */
	bool is_conditional; /* may also go on to the next instruction */
	bool has_target; /* a direct jump or call */
	bool ends_pair; /* the instruction before it gave part of the target, so its text has none
			 */
	bool has_operand_addr; /* a PC-relative operand that is not a branch target */
	uint64_t target; /* absolute, with no Thumb bit */
	uint64_t operand_addr;
};
