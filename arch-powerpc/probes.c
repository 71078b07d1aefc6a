/* Kprobes on 64-bit PowerPC. */
#include <elf.h>

#include "arch-powerpc/encoding.h"
#include "arch-powerpc/powerpc.h"
#include "formats/target/decoding.h"
#include "formats/target/probe_rules.h"

#define EXTENDED_MASK 0xfc0007fe
#define EXTENDED(primary, secondary) ((uint32_t)(primary) << 26 | (secondary) << 1)
#define ADDIS_R2_R12 0x3c4c
#define LIS_R2 0x3c40
#define LD_R2_BEFORE_R12 0xe84cfff8

static const struct atomic_pattern reservations[] = {
	{ EXTENDED_MASK, EXTENDED(31, 20), EXTENDED(31, 150), 16 }, /* lwarx, stwcx. */
	{ EXTENDED_MASK, EXTENDED(31, 84), EXTENDED(31, 214), 16 }, /* ldarx, stdcx. */
	{ EXTENDED_MASK, EXTENDED(31, 52), EXTENDED(31, 694), 16 }, /* lbarx, stbcx. */
	{ EXTENDED_MASK, EXTENDED(31, 116), EXTENDED(31, 726), 16 }, /* lharx, sthcx. */
};

static const char *why_not_extended(uint32_t word)
{
	switch (word & EXTENDED_MASK) {
	case EXTENDED(31, 4):
	case EXTENDED(31, 68):
		return "a trap";
	case EXTENDED(31, 146):
	case EXTENDED(31, 178):
		return "a write to the machine state (mtmsr)";
	case EXTENDED(19, 18):
	case EXTENDED(19, 38):
	case EXTENDED(19, 39):
	case EXTENDED(19, 50):
	case EXTENDED(19, 51):
	case EXTENDED(19, 82):
	case EXTENDED(19, 274):
	case EXTENDED(19, 306):
		return "a return from an interrupt";
	case EXTENDED(19, 370):
	case EXTENDED(19, 402):
	case EXTENDED(19, 434):
	case EXTENDED(19, 466):
	case EXTENDED(19, 498):
		return "a power-saving instruction";
	default:
		return NULL;
	}
}

static const char *why_not_steppable(const struct code *code)
{
	uint32_t word, before;

	if (!code_word_before(code, 0, code->big_endian, &word))
		return "no valid instruction";
	if (code_word_before(code, 1, code->big_endian, &before) &&
	    insn_bits(before, 26, 6) == PREFIX_OPCODE)
		return "the second word of a prefixed instruction";
	if (insn_bits(word, 26, 6) == 2 || insn_bits(word, 26, 6) == 3)
		return "a trap";
	if (insn_bits(word, 26, 6) == 17)
		return "a system call";
	for (size_t i = 0; i < ARRAY_SIZE(reservations); i++) {
		if (code_is_in_atomic(code, code->big_endian, &reservations[i]))
			return INSIDE_ATOMIC_SEQUENCE;
	}
	return why_not_extended(word);
}

/* A kallsyms has no st_other, but the two instructions that set r2 show the same. */
static uint64_t local_entry(uint8_t st_other, const struct code *code)
{
	uint64_t stated = (uint64_t)PPC64_LOCAL_ENTRY_OFFSET(st_other);
	uint32_t word;

	if (stated || !code_word_before(code, 0, code->big_endian, &word))
		return stated;
	return word >> 16 == ADDIS_R2_R12 || word >> 16 == LIS_R2 || word == LD_R2_BEFORE_R12 ? 8 :
												0;
}

/* Every kernel accepts these names. Only newer ones accept the short forms. */
static const char *const registers[] = { "%gpr0",  "%gpr1",  "%gpr2",  "%gpr3",	 "%gpr4",  "%gpr5",
					 "%gpr6",  "%gpr7",  "%gpr8",  "%gpr9",	 "%gpr10", "%gpr11",
					 "%gpr12", "%gpr13", "%gpr14", "%gpr15", "%gpr16", "%gpr17",
					 "%gpr18", "%gpr19", "%gpr20", "%gpr21", "%gpr22", "%gpr23",
					 "%gpr24", "%gpr25", "%gpr26", "%gpr27", "%gpr28", "%gpr29",
					 "%gpr30", "%gpr31" };

const struct probe_rules ppc64_probe_rules = {
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.other_registers = " r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 "
			   "r20 r21 r22 r23 r24 r25 r26 r27 r28 r29 r30 r31 "
			   "nip msr ctr link xer ccr softe trap dar dsisr ",
	.program_counter = "%nip",
	.stack_pointer = 1,
	.argument_registers = { 3, 4, 5, 6, 7, 8, 9, 10 },
	.argument_register_count = 8,
	.largest_returned_record = 16,
	.stack_arguments_at = 96, /* below lies room for the callee to save the registers in */
	.closed_areas = { { "_stext", "__head_end", "exception vector code" } },
	.takes_ftrace_site = true,
	.command_line_size = 2048,
	.why_not_steppable = why_not_steppable,
	.local_entry = local_entry,
};
