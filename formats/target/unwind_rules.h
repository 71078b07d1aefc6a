/* What an architecture's ABI and kernel say about user stacks. */
#pragma once

#include "formats/target/insn.h"

/* The registers that unwinding tracks are called slots. Below 32, a slot is a DWARF number. */
enum {
	SLOT_HIGH_LINK = 32, /* a link register whose DWARF number is higher */
	SLOT_PC,
	SLOT_COUNT,
	SLOT_NONE = 0xff,
};

/* For tables: eight slots in a row. */
#define EIGHT_SLOTS(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

/* Slots @first to @last, as a mask. */
#define SLOT_RANGE(first, last) (BIT((last) + 1) - BIT(first))

/* What one instruction does to the stack. All zero if nothing. */
struct stack_effect {
	enum {
		STACK_PLAIN,
		STACK_SAVES, /* stores @slots at SP + @offset, lowest first */
		STACK_RESTORES, /* loads them from there */
		STACK_SETS_FRAME, /* @other = SP + @offset */
		STACK_SETS_LINK, /* the link register = @other */
		STACK_OPAQUE, /* changes SP in a way that is not described */
	} kind;
	bool starts_from_other; /* SP = @other before anything else */
	uint8_t other;
	uint64_t slots;
	int64_t offset;
	int64_t sp_change; /* applied last */
};

/* Frames that point to each other, for code that has no tables. */
struct frame_chain {
	/* Points to the link to the next frame. If it is SP, this is a back chain. */
	uint8_t slot;
	uint8_t link_below; /* if not 0, it is the CFA instead, and the link lies this far below */
	/* The return address: from that link, or in the frame that a back chain leads to. */
	uint8_t return_at;
	uint8_t self_at; /* if not 0, where that frame must hold its own address */
	bool is_dependable; /* a function that calls others cannot be missing from the chain */
	bool kernel_adds_link; /* its chains have the link register second, whatever that holds */
	bool is_at_frame_top; /* the caller's SP is just above the return address */
};

/* How the kernel saves an interrupted frame. Offsets are from SP at the trampoline. */
struct signal_layout {
	/* The trampoline's instructions in each of its forms, as @unit-byte pieces. */
	struct signal_code {
		uint8_t unit, count;
		uint32_t pieces[9];
	} codes[3];
	uint16_t registers_at;
	uint8_t register_count;
	const uint8_t *slots; /* of each saved word; NULL if they are in perf's order */
	uint16_t pc_at;
	/* Tells the frame by its contents, for a trampoline in a vdso that is not at hand. */
	struct signal_witness {
		enum {
			WITNESS_NONE,
			WITNESS_MAGIC, /* the 32 bits at @at are @value */
			WITNESS_POINTER, /* the word at @at is SP + @value */
			WITNESS_COPY, /* the word at @at is that at @value */
		} kind;
		uint16_t at;
		uint32_t value;
	} witness;
};

struct unwind_rules {
	const uint8_t *perf_slots; /* by perf's register number */
	uint8_t perf_count;
	uint8_t sp;
	uint8_t link; /* SLOT_NONE if a call pushes the return address */
	uint8_t dwarf_pc, dwarf_high_link; /* 0 if there is none */
	uint64_t callee_saved; /* a mask of slots */
	int cfa_to_sp; /* the caller's SP is the CFA plus this */
	bool saves_below_sp; /* otherwise a register whose place is below SP was popped already */
	bool has_thumb_bit;
	bool returns_bypass_link; /* so the link register may be left over from deeper calls */
	bool code_is_little_endian; /* whatever the order of data */
	/* For signed return addresses: the widths that an address may have, widest first. */
	uint8_t address_bits[6];
	struct frame_chain chain;
	struct signal_layout signals[2];
	/* @bytes is exactly one instruction, that at code->addr. */
	struct stack_effect (*stack_effect)(const struct code *code, struct bytes bytes);
};

static inline uint8_t slot_of_dwarf_register(const struct unwind_rules *rules, uint64_t number)
{
	if (number && number == rules->dwarf_pc)
		return SLOT_PC;
	if (number < SLOT_HIGH_LINK)
		return (uint8_t)number;
	return number == rules->dwarf_high_link ? SLOT_HIGH_LINK : SLOT_NONE;
}

/* Builders for ->stack_effect. */
static inline struct stack_effect stack_moves(int64_t sp_change)
{
	return (struct stack_effect){ .sp_change = sp_change };
}

static inline struct stack_effect stack_transfers(bool restores, uint64_t slots, int64_t offset,
						  int64_t sp_change)
{
	return (struct stack_effect){ .kind = restores ? STACK_RESTORES : STACK_SAVES,
				      .slots = slots,
				      .offset = offset,
				      .sp_change = sp_change };
}

static inline struct stack_effect stack_sets_frame(uint8_t slot, int64_t offset)
{
	return (struct stack_effect){ .kind = STACK_SETS_FRAME, .other = slot, .offset = offset };
}

static inline struct stack_effect stack_resets(uint8_t slot, int64_t offset)
{
	return (struct stack_effect){ .starts_from_other = true,
				      .other = slot,
				      .sp_change = offset };
}
