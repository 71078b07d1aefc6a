/* What a listing of x86 code must know: thunks, and the many tables of patched places. */
#include "arch-x86/x86.h"
#include "formats/base/text.h"
#include "formats/target/listing_rules.h"

#define EBX 3

/* clang-format off */
#define OFFSETS { { 4, SITE_RELATIVE(0) } }
#define ALTERNATIVE(size) \
	{ size, SITE_RELATIVE(0), SITE_LENGTH((size) - 2), SITE_RELATIVE(4), SITE_LENGTH((size) - 1) }

static const struct site_table site_tables[] = {
	{ SITE_ALTERNATIVE, ".altinstructions", NULL, NULL, {
		ALTERNATIVE(12),
		{ 13, SITE_RELATIVE(0), SITE_LENGTH(10), SITE_RELATIVE(4), SITE_LENGTH(11) },
		ALTERNATIVE(14) } },
	{ SITE_PARAVIRT, ".parainstructions", NULL, NULL, {
		{ 8, SITE_POINTER(0, 4), SITE_LENGTH(5) },
		{ 16, SITE_POINTER(0, 8), SITE_LENGTH(9) } } },
	{ SITE_RETPOLINE, ".retpoline_sites", NULL, NULL, OFFSETS },
	{ SITE_RETURN_THUNK, ".return_sites", NULL, NULL, OFFSETS },
	{ SITE_SMP, ".smp_locks", NULL, NULL, OFFSETS },
	{ SITE_ENDBR, ".ibt_endbr_seal", NULL, NULL, OFFSETS },
	{ SITE_CONSTANT, "runtime_*", NULL, NULL, OFFSETS },
};
/* clang-format on */

static uint64_t end_of_instruction(const struct code *code, const struct insn *insn)
{
	return code->addr + insn->size;
}

static bool is_return_thunk(const char *name)
{
	return text_ends_with(name, "_return_thunk");
}

/* i386 has no PC-relative operand, so a stub is jmp *slot or jmp *slot(%ebx). */
static enum address_use follow_i386_stub(struct known_registers *registers, const struct code *code,
					 const struct insn *insn, uint64_t *addr)
{
	const uint8_t *bytes = code_ahead(code).data;

	if (insn->size != 6 || bytes[0] != 0xff)
		return ADDRESS_NONE;
	*addr = load_u32(bytes + 2, false);
	if (bytes[1] == 0x25)
		return ADDRESS_WHOLE;
	if (bytes[1] != 0xa3 || !register_is_known(registers, EBX))
		return ADDRESS_NONE;
	*addr = (uint32_t)(*addr + registers->value[EBX]);
	return ADDRESS_WHOLE;
}

const struct listing_rules x86_64_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.branch_origin = end_of_instruction,
	.is_return_thunk = is_return_thunk,
};

const struct listing_rules i386_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.branch_origin = end_of_instruction,
	.is_return_thunk = is_return_thunk,
	.follow_address = follow_i386_stub,
	.stub_base = { ".got.plt", 0, EBX },
};
