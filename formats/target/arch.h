/*
 * All that the analyzer knows about an instruction set. Each facet has its own header beside this
 * one, and any facet may be NULL: an architecture with none still gets symbols, maps and reports.
 */
#pragma once

#include "formats/target/insn.h"

/* Lengths and branches, from the bits alone. Pure functions, safe in any thread. */
struct flow_rules {
	uint8_t insn_alignment; /* the least, over all modes */
	void (*decode)(const struct code *code, struct insn *out);
	/*
	 * Whether a call could end at code->addr, making that a return address. If so it is
	 * described in @call, a direct one being preferred where the bytes read both ways.
	 */
	bool (*call_before)(const struct code *code, struct insn *call);
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size;
	uint16_t line_size; /* of its caches, for a capture that does not say; 0 for 64 bytes */
	bool has_mode_bit; /* an odd code address selects another instruction set, as for Thumb */
	bool has_exidx; /* its unwind tables may be ARM's .ARM.exidx */
	bool has_own_kernel_space; /* kernel and user addresses overlap, so only the mode tells */
	bool pads_modules; /* with no kernel rules: its loader adds code that has no section */
	const char *sampled_registers; /* their names by perf's numbers, with a space after each */
	const struct flow_rules *flow;
	const struct reloc_table *relocs; /* reloc.h */
	const struct disassembler_rules *disassembler; /* disassembler_rules.h */
	const struct listing_rules *listing; /* listing_rules.h */
	const struct kernel_rules *kernel; /* kernel_rules.h */
	const struct probe_rules *probes; /* probe_rules.h */
	const struct unwind_rules *unwind; /* unwind_rules.h */
	const struct rewind_rules *rewind; /* rewind_rules.h */
	const struct plt_rules *plt; /* plt_rules.h */
};
