/* Every row of the opcode tables, and samples of ordinary code, against what objdump printed. */
#include "tests/support/objdump_listing.h"
#include "tests/support/opcode_rows.h"
#include "tests/support/unit.h"

/* Sets the flag in @reached of each row that spelt a line. Returns the number of lines. */
static size_t compare(const char *machine, const char *name, const struct opcode_rows *rows,
		      bool *reached)
{
	struct objdump_listing listing;
	size_t lines = 0;
	char path[128];

	snprintf(path, sizeof(path), "testdata/decoders/%s.txt", name);
	objdump_listing_open(&listing, machine, fopen(path, "r"));
	for (; objdump_listing_next(&listing); lines++) {
		if (!listing.agrees)
			fail_msg("%s: %s is '%s', not '%s'", path, listing.bytes, listing.theirs,
				 listing.ours);
		if (reached)
			reached[opcode_rows_find(rows, &listing.code)] = true;
	}
	objdump_listing_close(&listing);
	return lines;
}

static void check_every_row(const char *machine, const char *other_file)
{
	struct opcode_rows rows;
	bool *reached;

	opcode_rows_open(&rows, machine);
	reached = calloc(rows.count + 1, sizeof(*reached));
	assert_non_null(reached);
	compare(machine, machine, &rows, reached);
	if (other_file)
		compare(machine, other_file, &rows, reached);
	for (size_t row = 0; row < rows.count; row++) {
		if (!reached[row])
			fail_msg("no sample of '%s': run make testdata-decoders",
				 opcode_rows_name(&rows, row));
	}
	free(reached);
	opcode_rows_close(&rows);
}

TEST(every_x86_row_agrees_with_objdump)
{
	check_every_row("x86_64", NULL);
}

TEST(every_s390x_row_agrees_with_objdump)
{
	check_every_row("s390x", NULL);
}

TEST(every_ppc64_row_agrees_with_objdump)
{
	check_every_row("ppc64le", NULL);
}

TEST(every_arm64_row_agrees_with_objdump)
{
	check_every_row("arm64", NULL);
}

TEST(every_arm_row_agrees_with_objdump)
{
	check_every_row("arm", "thumb");
}

/* The second file has what objdump 2.40 does not know, and the third the two-byte forms. */
TEST(every_riscv64_row_agrees_with_objdump)
{
	check_every_row("riscv64", "riscv64-newer");
	assert_true(compare("riscv64", "spelling/riscv64", NULL, NULL) >= 60);
}

TEST(what_capstone_decodes_is_spelt_as_objdump_does)
{
	static const char *const machines[] = { "x86_64", "i386", "s390x", "ppc64le",
						"arm64",  "arm",  "thumb" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		char name[32];

		snprintf(name, sizeof(name), "spelling/%s", machines[i]);
		assert_true(compare(machines[i], name, NULL, NULL) >= 8);
	}
}

RUN_TESTS(cmocka_unit_test(every_x86_row_agrees_with_objdump),
	  cmocka_unit_test(every_s390x_row_agrees_with_objdump),
	  cmocka_unit_test(every_ppc64_row_agrees_with_objdump),
	  cmocka_unit_test(every_arm64_row_agrees_with_objdump),
	  cmocka_unit_test(every_arm_row_agrees_with_objdump),
	  cmocka_unit_test(every_riscv64_row_agrees_with_objdump),
	  cmocka_unit_test(what_capstone_decodes_is_spelt_as_objdump_does))
