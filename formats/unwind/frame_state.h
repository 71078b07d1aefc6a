/* What is known of one frame: some of its registers, and a copy of part of the stack. */
#pragma once

#include "formats/target/unwind_rules.h"

struct register_set {
	uint64_t known; /* a mask of slots */
	uint64_t values[SLOT_COUNT];
};

struct stack_dump {
	struct bytes bytes;
	uint64_t start; /* the address of its first byte */
	uint8_t word_size;
	bool big_endian;
};

static inline bool register_get(const struct register_set *registers, uint8_t slot, uint64_t *out)
{
	if (slot >= SLOT_COUNT || !(registers->known & BIT(slot)))
		return false;
	*out = registers->values[slot];
	return true;
}

static inline void register_put(struct register_set *registers, uint8_t slot, uint64_t value)
{
	if (slot < SLOT_COUNT) {
		registers->known |= BIT(slot);
		registers->values[slot] = value;
	}
}

/* Cuts @value to the program's word size. */
static inline uint64_t stack_word(const struct stack_dump *stack, uint64_t value)
{
	return stack->word_size == 8 ? value : (uint32_t)value;
}

static inline bool stack_read(const struct stack_dump *stack, uint64_t addr, size_t size,
			      uint64_t *out)
{
	uint64_t offset = addr - stack->start;

	if (!bytes_hold(stack->bytes, offset, size))
		return false;
	*out = size == 8 ? load_u64(stack->bytes.data + offset, stack->big_endian) :
			   load_uint(stack->bytes.data + offset, size, stack->big_endian);
	return true;
}

static inline bool stack_read_word(const struct stack_dump *stack, uint64_t addr, uint64_t *out)
{
	return stack_read(stack, addr, stack->word_size, out);
}
