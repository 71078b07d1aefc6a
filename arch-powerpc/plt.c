#include "arch-powerpc/encoding.h"
#include "arch-powerpc/powerpc.h"
#include "formats/base/cursor.h"
#include "formats/target/plt_rules.h"

#define TOC_BIAS 0x8000
#define SAVE_TOC 0xf8410018
#define ADDIS_R12_R2 0x3d82
#define LD_R12_R2 0xe982
#define LD_R12_R12 0xe98c
#define MTCTR_R12 0x7d8903a6

/* std r2,24(r1); [addis r12,r2,high]; ld r12,low(r12 or r2); mtctr r12; bctr */
static bool entry_at(const struct code *code, uint64_t got, struct plt_entry *out)
{
	struct cursor cursor = cursor_over(code_ahead(code), code->big_endian);
	uint32_t word, load = LD_R12_R2;

	if (cursor_u32(&cursor) != SAVE_TOC)
		return false;
	out->slot = got + TOC_BIAS;
	word = cursor_u32(&cursor);
	if (word >> 16 == ADDIS_R12_R2) {
		out->slot += (uint64_t)sign_extend(word, 16) << 16;
		load = LD_R12_R12;
		word = cursor_u32(&cursor);
	}
	out->slot += (uint64_t)sign_extend(word, 16);
	if (word >> 16 != load || cursor_u32(&cursor) != MTCTR_R12 || cursor_u32(&cursor) != BCTR)
		return false;
	out->size = (uint8_t)(code_ahead(code).size - cursor.left);
	return true;
}

const struct plt_rules ppc64_plt_rules = { 4, entry_at, .lies_among_code = true };
