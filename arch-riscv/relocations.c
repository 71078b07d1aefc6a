/*
 * The relocation types of RISC-V. Its linker may shorten code, so the assembler leaves even the
 * distance between two labels to a pair of relocations: one adds, and the next subtracts.
 */
#include "arch-riscv/relocations.h"

#include "arch-riscv/riscv.h"
#include "formats/target/reloc.h"

/* The commonest come first. */
static const struct reloc_howto howtos[] = {
	{ R_RISCV_32, RELOC_ABSOLUTE, 4 },
	{ R_RISCV_ADD16, RELOC_ADD, 2 },
	{ R_RISCV_SUB16, RELOC_SUBTRACT, 2 },
	{ R_RISCV_64, RELOC_ABSOLUTE, 8 },
	{ R_RISCV_ADD64, RELOC_ADD, 8 },
	{ R_RISCV_SUB64, RELOC_SUBTRACT, 8 },
	{ R_RISCV_ADD32, RELOC_ADD, 4 },
	{ R_RISCV_SUB32, RELOC_SUBTRACT, 4 },
	{ RISCV_SET_ULEB128, RELOC_ABSOLUTE, 1, .form = PLACE_ULEB128 },
	{ RISCV_SUB_ULEB128, RELOC_SUBTRACT, 1, .form = PLACE_ULEB128 },
	{ R_RISCV_SET6, RELOC_ABSOLUTE, 1, .form = PLACE_SIX_BITS },
	{ R_RISCV_SUB6, RELOC_SUBTRACT, 1, .form = PLACE_SIX_BITS },
	{ R_RISCV_SET8, RELOC_ABSOLUTE, 1 },
	{ R_RISCV_ADD8, RELOC_ADD, 1 },
	{ R_RISCV_SUB8, RELOC_SUBTRACT, 1 },
	{ R_RISCV_SET16, RELOC_ABSOLUTE, 2 },
	{ R_RISCV_SET32, RELOC_ABSOLUTE, 4 },
	{ R_RISCV_CALL_PLT, RELOC_BRANCH, 4, .form = PLACE_TWO_INSNS },
	{ R_RISCV_CALL, RELOC_BRANCH, 4, .form = PLACE_TWO_INSNS },
	{ R_RISCV_PCREL_HI20, RELOC_ADDRESS, 4 },
	{ R_RISCV_GOT_HI20, RELOC_GOT, 4 },
	{ R_RISCV_PCREL_LO12_I, RELOC_LOW_PART, 4 },
	{ R_RISCV_PCREL_LO12_S, RELOC_LOW_PART, 4 },
	{ R_RISCV_BRANCH, RELOC_BRANCH, 4 },
	{ R_RISCV_JAL, RELOC_BRANCH, 4 },
	{ R_RISCV_RVC_BRANCH, RELOC_BRANCH, 2 },
	{ R_RISCV_RVC_JUMP, RELOC_BRANCH, 2 },
	{ R_RISCV_HI20, RELOC_ADDRESS, 4 },
	{ R_RISCV_LO12_I, RELOC_ADDRESS, 4 },
	{ R_RISCV_LO12_S, RELOC_ADDRESS, 4 },
	{ R_RISCV_32_PCREL, RELOC_RELATIVE, 4 },
	{ RISCV_PLT32, RELOC_RELATIVE, 4 },
	{ R_RISCV_RELATIVE, RELOC_LOAD_BASE, 8 },
	{ RISCV_IRELATIVE, RELOC_LOAD_BASE, 8 },
	{ R_RISCV_JUMP_SLOT, RELOC_SLOT, 8 },
	{ R_RISCV_NONE, RELOC_MARKER, 0 },
	{ R_RISCV_RELAX, RELOC_MARKER, 0 },
	{ R_RISCV_ALIGN, RELOC_MARKER, 0 },
	{ R_RISCV_TLS_DTPREL32, RELOC_MARKER, 0 },
	{ R_RISCV_TLS_DTPREL64, RELOC_MARKER, 0 },
};

const struct reloc_table riscv64_relocs = { howtos, ARRAY_SIZE(howtos) };
