/* What the decoders of all architectures have in common. */
#pragma once

#include "formats/target/insn.h"

/* @width bits of @word, the lowest of them bit @low. @width is less than 32. */
static inline uint32_t insn_bits(uint64_t word, unsigned int low, unsigned int width)
{
	return (uint32_t)(word >> low) & ((UINT32_C(1) << width) - 1);
}

/* @from plus the signed number in the low @width bits of @offset. */
static inline uint64_t displace(uint64_t from, uint64_t offset, unsigned int width)
{
	return from + (uint64_t)sign_extend(offset, width);
}

/* Starts @insn as @size bytes that do nothing. NULL, and an invalid @insn, if they are cut off. */
static inline const uint8_t *insn_begin(struct insn *insn, const struct code *code, uint8_t size)
{
	struct bytes ahead = code_ahead(code);

	if (ahead.size < size) {
		*insn = (struct insn){ .size = (uint8_t)MAX(ahead.size, 1), .is_invalid = true };
		return NULL;
	}
	*insn = (struct insn){ .size = size };
	return ahead.data;
}

static inline void insn_set_branch(struct insn *insn, enum flow flow, uint64_t target)
{
	insn->flow = flow;
	insn->has_target = true;
	insn->target = target;
}

static inline void insn_set_operand(struct insn *insn, uint64_t addr)
{
	insn->has_operand_addr = true;
	insn->operand_addr = addr;
}

/* The @size bytes that start @distance before the position, or NULL. */
static inline const uint8_t *code_behind(const struct code *code, size_t distance, size_t size)
{
	return bytes_slice(code->bytes, code->addr - code->start - distance, size).data;
}

/* Whether the @size bytes before the position read as one call. */
static inline bool call_of_size_before(void (*decode)(const struct code *, struct insn *),
				       const struct code *code, uint8_t size, struct insn *call)
{
	struct code before = *code;

	before.addr -= size;
	decode(&before, call);
	return call->flow == FLOW_CALL && call->size == size;
}
