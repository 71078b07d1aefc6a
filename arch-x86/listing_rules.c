/* What a listing of x86 code must know: thunks, and the many tables of patched places. */
#include "formats/target/listing_rules.h"
#include "arch-x86/encoding.h"
#include "arch-x86/x86.h"
#include "formats/base/text.h"

/* clang-format off */
#define OFFSETS { { 4, SITE_RELATIVE(0) } }
#define ALTERNATIVE(size) \
	{ size, SITE_RELATIVE(0), SITE_LENGTH((size) - 2), SITE_RELATIVE(4), SITE_LENGTH((size) - 1) }

static const struct site_format site_tables[] = {
	{ SITE_ALTERNATIVE, ".altinstructions", NULL, NULL, {
		ALTERNATIVE(12),
		{ 13, SITE_RELATIVE(0), SITE_LENGTH(10), SITE_RELATIVE(4), SITE_LENGTH(11) },
		ALTERNATIVE(14) } },
	{ SITE_PARAVIRT, ".parainstructions", NULL, NULL, {
		{ 8, SITE_POINTER(0, 4), SITE_LENGTH(5), .least_size = 6 },
		{ 16, SITE_POINTER(0, 8), SITE_LENGTH(9), .least_size = 10 } } },
	{ SITE_RETPOLINE, ".retpoline_sites", NULL, NULL, OFFSETS },
	{ SITE_RETURN_THUNK, ".return_sites", NULL, NULL, OFFSETS },
	{ SITE_SMP, ".smp_locks", NULL, NULL, OFFSETS },
	{ SITE_ENDBR, ".ibt_endbr_seal", NULL, NULL, OFFSETS },
	{ SITE_CONSTANT, "runtime_*", NULL, NULL, OFFSETS },
};
/* clang-format on */

static uint8_t target_field_size(const struct code *code, bool long_mode)
{
	struct x86_encoding encoding;

	return x86_split(code_ahead(code), long_mode, &encoding) ? encoding.immediate_size : 0;
}

static uint8_t target_field_size_64(const struct code *code)
{
	return target_field_size(code, true);
}

static uint8_t target_field_size_32(const struct code *code)
{
	return target_field_size(code, false);
}

static uint64_t end_of_instruction(const struct code *code, const struct insn *insn)
{
	return code->addr + insn->size;
}

static bool is_return_thunk(const char *name)
{
	return text_ends_with(name, "_return_thunk");
}

const struct listing_rules x86_64_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.target_field_size = target_field_size_64,
	.branch_origin = end_of_instruction,
	.is_return_thunk = is_return_thunk,
};

const struct listing_rules i386_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.target_field_size = target_field_size_32,
	.branch_origin = end_of_instruction,
	.is_return_thunk = is_return_thunk,
};
