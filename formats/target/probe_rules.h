/* Where an architecture's kernel takes a kprobe, and what it calls the registers. */
#pragma once

#include "formats/target/decoding.h"

#define MOST_ARGUMENT_REGISTERS 8

/* Code of vmlinux that lies between two symbols, and takes no probe. */
struct closed_area {
	const char *start_symbol, *end_symbol;
	const char *name;
};

#define TEXT_AREA(stem, name)                                        \
	{                                                            \
		"__" stem "_text_start", "__" stem "_text_end", name \
	}

struct probe_rules {
	const char *const *registers; /* as operands, by DWARF number */
	uint8_t register_count;
	const char *other_registers; /* more that may follow a %, each with a space on both sides */
	const char *program_counter; /* as an operand; NULL if it has no name */
	uint8_t stack_pointer;
	uint8_t argument_registers[MOST_ARGUMENT_REGISTERS], argument_register_count;
	int entry_cfa; /* the CFA less the stack pointer, as a function starts */
	int stack_arguments_at; /* from the CFA: the first argument that has no register */
	bool fetches_stack_arguments; /* elsewhere $argN records 0 for those */
	bool aligns_pairs; /* a two-word argument starts at an even register or stack slot */
	bool widens_small_records; /* as integers, even in big-endian order */
	bool has_stack_linkage; /* asmlinkage and variadic functions use no argument registers */
	bool has_result_register; /* the address for a large result takes no argument register */
	uint8_t largest_returned_record; /* in bytes; a larger one goes to such an address */

	/* Beyond those of every kernel, up to one with no name. */
	struct closed_area closed_areas[5];
	bool takes_ftrace_site; /* unless the kernel is seen to lack the means */
	const char *ftrace_site_takers[2]; /* or else only a kernel with one of these functions */
	uint8_t ftrace_site_size; /* if the kernel rewrites more than one instruction there */
	bool refuses_exception_sites;
	bool has_literal_pools; /* the compiler puts constants among the code */
	bool has_variable_length; /* so boot-time patching may move the boundaries */
	unsigned int most_probes; /* in vmlinux and not on ftrace sites; 0 if there is no limit */
	unsigned int command_line_size;

	/*
	 * Why the instruction at the position cannot be probed, completing "it is …"; or NULL. The
	 * bytes start at the symbol before it.
	 */
	const char *(*why_not_steppable)(const struct code *code);

	/* The rest are optional. The same for a uprobe, if that differs. */
	const char *(*why_no_uprobe)(const struct code *code);
	const struct probe_rules *for_programs; /* if they pass their arguments in another way */
	/* How far into a function its direct callers enter. */
	uint64_t (*local_entry)(uint8_t st_other, const struct code *code);
	/* How far the kernel itself moves a probe at the start of a function. */
	uint64_t (*landing_pad)(const struct code *code);
	/* The call that ftrace makes of the site that the image lists, if that is another place. */
	uint64_t (*ftrace_call)(const struct code *listed, uint64_t next_symbol_addr);
	/* The function without which a kernel refuses this instruction, or NULL. */
	const char *(*simulator)(const struct code *code);
	/* Whether the function, which is all of the bytes, seems to have an ftrace site. */
	bool (*shows_ftrace_site)(const struct code *function);
	/* Whether a probe there fires only if the instruction's condition holds. */
	bool (*is_predicated)(const struct code *code);
};

/* For fixed 4-byte instructions: the word @steps before the position. False if there is none. */
static inline bool code_word_before(const struct code *code, size_t steps, bool big_endian,
				    uint32_t *word)
{
	const uint8_t *at = code_behind(code, 4 * steps, 4);

	*word = at ? load_u32(at, big_endian) : 0;
	return at != NULL;
}

/* A trap between a reserving load and its store makes the store fail, for ever. */
struct atomic_pattern {
	uint32_t mask, load, store;
	size_t reach; /* in instructions */
};

#define INSIDE_ATOMIC_SEQUENCE "inside an atomic sequence"

static inline bool code_is_in_atomic(const struct code *code, bool big_endian,
				     const struct atomic_pattern *pattern)
{
	uint32_t word;

	for (size_t i = 1; i <= pattern->reach && code_word_before(code, i, big_endian, &word);
	     i++) {
		if ((word & pattern->mask) == pattern->load)
			return true;
		if ((word & pattern->mask) == pattern->store)
			break;
	}
	return false;
}
