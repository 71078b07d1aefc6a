/* The idioms of an architecture that a listing must know beyond decoding. Any may be absent. */
#pragma once

#include "formats/target/insn.h"
#include "formats/target/site_table.h"

/* The parts of addresses that a straight run of instructions has put into registers. */
struct known_registers {
	uint64_t value[32];
	uint32_t known; /* a bit for each */
};

static inline bool register_is_known(const struct known_registers *registers, unsigned int number)
{
	return registers->known >> number & 1;
}

static inline void register_set(struct known_registers *registers, unsigned int number,
				uint64_t value)
{
	registers->value[number] = value;
	registers->known |= UINT32_C(1) << number;
}

static inline void register_forget(struct known_registers *registers, unsigned int number)
{
	registers->known &= ~(UINT32_C(1) << number);
}

enum address_use {
	ADDRESS_NONE, /* nothing beyond the instruction's own PC-relative operand */
	ADDRESS_PART, /* starts an address, which names nothing yet */
	ADDRESS_WHOLE, /* completes one */
	ADDRESS_GUESS, /* completes a number that may not be an address at all */
};

/* Data that an instruction shows to lie among the code. */
struct inline_data {
	uint64_t addr, size;
	uint8_t item_size;
};

struct listing_rules {
	const struct site_format *site_tables; /* beyond those that every kernel has */
	size_t site_table_count;
	const char *word_directive; /* for four bytes of data; ".long" by default */
	bool has_unaligned_words; /* among the code, where they spell instructions */
	uint8_t ftrace_site_size; /* if that is more than one instruction */

	/* How many of the last bytes of the direct branch at @code are only its displacement. */
	uint8_t (*target_field_size)(const struct code *code);
	/* The address that the branch at @code counts from; the instruction's own by default. */
	uint64_t (*branch_origin)(const struct code *code, const struct insn *insn);
	/* Whether a jump to the function of this name stands for a return. */
	bool (*is_return_thunk)(const char *name);
	/* For files that have no $d symbols to say where the data is. */
	bool (*find_inline_data)(const struct code *code, const struct insn *insn,
				 struct inline_data *out);
	bool (*is_data_word)(const struct code *code); /* by its value alone; optional */

	/* Steps @registers over one instruction, forgetting all that it might overwrite. */
	enum address_use (*follow_address)(struct known_registers *registers,
					   const struct code *code, const struct insn *insn,
					   uint64_t *addr);
	uint32_t kept_by_calls; /* registers, a bit for each */
	uint32_t kept_always; /* also where paths join */
	const char *address_pool; /* a section that holds addresses for code, as .got does */
};
