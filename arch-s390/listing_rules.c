/* What a listing of s390x code must know: expolines, and the tables of patched places. */
#include "formats/target/listing_rules.h"
#include "arch-s390/s390.h"
#include "formats/base/text.h"

/* clang-format off */
static const struct site_format site_tables[] = {
	{ SITE_ALTERNATIVE, ".altinstructions", NULL, NULL, {
		{ 11, SITE_RELATIVE(0), SITE_LENGTH(10), SITE_RELATIVE(4), SITE_LENGTH(10) },
		{ 12, SITE_RELATIVE(0), SITE_LENGTH(10), SITE_RELATIVE(4), SITE_LENGTH(11) },
		{ 13, SITE_RELATIVE(0), SITE_LENGTH(12), SITE_RELATIVE(4), SITE_LENGTH(12) } } },
	{ SITE_RETPOLINE, ".s390_indirect*", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
	{ SITE_RETPOLINE, ".nospec_call_table", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
	{ SITE_RETURN_THUNK, ".s390_return*", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
	{ SITE_RETURN_THUNK, ".nospec_return_table", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
};
/* clang-format on */

static bool is_return_thunk(const char *name)
{
	return text_equal(name, "__s390_indirect_jump_r14");
}

const struct listing_rules s390x_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.is_return_thunk = is_return_thunk,
};
