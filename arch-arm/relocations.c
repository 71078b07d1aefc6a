/* The relocation types of arm64 and ARM. */
#include <elf.h>

#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "formats/target/reloc.h"

static const struct reloc_howto arm64_howtos[] = {
	{ R_AARCH64_ABS32, RELOC_ABSOLUTE, 4 },
	{ R_AARCH64_ABS64, RELOC_ABSOLUTE, 8 },
	{ R_AARCH64_RELATIVE, RELOC_LOAD_BASE, 8 },
	{ R_AARCH64_IRELATIVE, RELOC_LOAD_BASE, 8 },
	{ R_AARCH64_CALL26, RELOC_BRANCH, 4 },
	{ R_AARCH64_JUMP26, RELOC_BRANCH, 4 },
	{ R_AARCH64_CONDBR19, RELOC_BRANCH, 4 },
	{ R_AARCH64_TSTBR14, RELOC_BRANCH, 4 },
	{ R_AARCH64_ADR_PREL_PG_HI21, RELOC_ADDRESS, 4 },
	{ R_AARCH64_ADD_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LDST8_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LDST16_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LDST32_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LDST64_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LDST128_ABS_LO12_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_ADR_PREL_PG_HI21_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_ADR_PREL_LO21, RELOC_ADDRESS, 4 },
	{ R_AARCH64_LD_PREL_LO19, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G0, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G0_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G1, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G1_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G2, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G2_NC, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_UABS_G3, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_SABS_G0, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_SABS_G1, RELOC_ADDRESS, 4 },
	{ R_AARCH64_MOVW_SABS_G2, RELOC_ADDRESS, 4 },
	{ R_AARCH64_PREL32, RELOC_RELATIVE, 4 },
	{ R_AARCH64_PREL64, RELOC_RELATIVE, 8 },
	{ R_AARCH64_PREL16, RELOC_RELATIVE, 2 },
	{ R_AARCH64_ABS16, RELOC_ABSOLUTE, 2 },
	{ R_AARCH64_ADR_GOT_PAGE, RELOC_GOT, 4 },
	{ R_AARCH64_LD64_GOT_LO12_NC, RELOC_GOT, 4 },
	{ R_AARCH64_GOT_LD_PREL19, RELOC_GOT, 4 },
	{ R_AARCH64_GLOB_DAT, RELOC_SLOT, 8 },
	{ R_AARCH64_JUMP_SLOT, RELOC_SLOT, 8 },
	{ R_AARCH64_NONE, RELOC_MARKER, 0 },
	{ R_AARCH64_TLS_DTPREL, RELOC_MARKER, 0 },
};

const struct reloc_table arm64_relocs = { arm64_howtos, ARRAY_SIZE(arm64_howtos) };

/* Instructions are little-endian, also in a big-endian (BE8) module. */
static int64_t branch_addend(const uint8_t *place)
{
	return sign_extend((uint64_t)load_u32(place, false) << 2, 26);
}

static int64_t move_addend(const uint8_t *place)
{
	return sign_extend(arm_move_half(load_u32(place, false)), 16);
}

/* An offset of 12 bits, with its sign in the U bit. */
static int64_t load_addend(const uint8_t *place)
{
	uint32_t word = load_u32(place, false);
	int64_t offset = word & 0xfff;

	return word & BIT(23) ? offset : -offset;
}

static int64_t thumb_branch_addend(const uint8_t *place)
{
	return thumb_far_offset(thumb_load_wide(place));
}

static int64_t thumb_conditional_addend(const uint8_t *place)
{
	return thumb_conditional_offset(thumb_load_wide(place));
}

static int64_t thumb_jump11_addend(const uint8_t *place)
{
	return sign_extend((uint64_t)load_u16(place, false) << 1, 12);
}

static int64_t thumb_jump8_addend(const uint8_t *place)
{
	return sign_extend((uint64_t)load_u16(place, false) << 1, 9);
}

static int64_t thumb_move_addend(const uint8_t *place)
{
	return sign_extend(thumb_move_half(thumb_load_wide(place)), 16);
}

/* elf.h keeps old names: THM_PC22 is THM_CALL, THM_PC11 THM_JUMP11, and THM_PC9 THM_JUMP8. */
static const struct reloc_howto arm_howtos[] = {
	{ R_ARM_ABS32, RELOC_ABSOLUTE, 4 },
	{ R_ARM_TARGET1, RELOC_ABSOLUTE, 4 },
	{ R_ARM_CALL, RELOC_BRANCH, 4, branch_addend },
	{ R_ARM_JUMP24, RELOC_BRANCH, 4, branch_addend },
	{ R_ARM_PC24, RELOC_BRANCH, 4, branch_addend },
	{ R_ARM_PLT32, RELOC_BRANCH, 4, branch_addend },
	{ R_ARM_MOVW_ABS_NC, RELOC_ADDRESS, 4, move_addend },
	{ R_ARM_MOVT_ABS, RELOC_ADDRESS, 4, move_addend },
	{ R_ARM_REL32, RELOC_RELATIVE, 4 },
	{ R_ARM_RELATIVE, RELOC_LOAD_BASE, 4 },
	{ R_ARM_IRELATIVE, RELOC_LOAD_BASE, 4 },
	{ R_ARM_THM_PC22, RELOC_BRANCH, 4, thumb_branch_addend },
	{ R_ARM_THM_JUMP24, RELOC_BRANCH, 4, thumb_branch_addend },
	{ R_ARM_THM_JUMP19, RELOC_BRANCH, 4, thumb_conditional_addend },
	{ R_ARM_THM_PC11, RELOC_BRANCH, 2, thumb_jump11_addend },
	{ R_ARM_THM_PC9, RELOC_BRANCH, 2, thumb_jump8_addend },
	{ R_ARM_THM_MOVW_ABS_NC, RELOC_ADDRESS, 4, thumb_move_addend },
	{ R_ARM_THM_MOVT_ABS, RELOC_ADDRESS, 4, thumb_move_addend },
	{ R_ARM_PC13, RELOC_BRANCH, 4, load_addend },
	{ R_ARM_ABS16, RELOC_ABSOLUTE, 2 },
	{ R_ARM_ABS8, RELOC_ABSOLUTE, 1 },
	{ R_ARM_GOT32, RELOC_GOT, 4 },
	{ R_ARM_GOT_PREL, RELOC_GOT, 4 },
	{ R_ARM_GLOB_DAT, RELOC_SLOT, 4 },
	{ R_ARM_JUMP_SLOT, RELOC_SLOT, 4 },
	{ R_ARM_NONE, RELOC_MARKER, 0 },
	{ R_ARM_TLS_LDO32, RELOC_MARKER, 0 },
	{ R_ARM_V4BX, RELOC_MARKER, 0 },
};

const struct reloc_table arm_relocs = { arm_howtos, ARRAY_SIZE(arm_howtos) };
