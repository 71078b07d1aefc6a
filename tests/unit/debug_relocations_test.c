/* What relocations leave in a module's debug section. The values were worked out by hand. */
#include <stdio.h>

#include "analyzer/architectures.h"
#include "formats/dwarf/debug_section.h"
#include "tests/support/elf_builder.h"
#include "tests/support/unit.h"

#define LABELS                                                                  \
	"section name=.text size=0x200\nsymbol name=a value=0x7f type=notype\n" \
	"symbol name=b value=0x1ff type=notype\n"

/* @section is the data of .debug_line, and then its relocations. */
static struct pp_error *relocate(const char *machine, const char *section, uint8_t *out)
{
	struct blob contents = build_elf("elf machine=%s type=rel\n" LABELS
					 "section name=.debug_line flags=0 data=%s",
					 machine, section);
	struct elf_file *file;
	struct pp_error *error;

	assert_ok(elf_file_from_blob(&contents, "m.ko", &file));
	error = debug_section_copy(file, debug_section_find(file, ".debug_line"),
				   arch_by_name(machine)->relocs, out);
	elf_file_close(file);
	return error;
}

TEST(riscv_pairs_leave_the_distance_between_labels)
{
	uint8_t out[7];

	assert_ok(relocate(
		"riscv64",
		"0100"
		"7f"
		"808000"
		"ff\n"
		"reloc offset=0 type=34 symbol=b\nreloc offset=0 type=38 symbol=a\n"
		"reloc offset=2 type=53 symbol=a addend=0x25\nreloc offset=2 type=52 symbol=a\n"
		"reloc offset=3 type=60 symbol=b\nreloc offset=3 type=61 symbol=a\n"
		"reloc offset=6 type=54 symbol=a addend=0x90\nreloc offset=6 type=37 symbol=a\n",
		out));
	assert_memory_equal(out, "\x81\x01\x65\x80\x83\x00\x90", sizeof(out));
}

TEST(a_number_with_no_end_is_damage)
{
	uint8_t out[2];

	assert_error(relocate("riscv64", "8080\nreloc offset=0 type=60 symbol=b\n", out),
		     PP_ECORRUPT, "damaged");
}

TEST(an_unknown_type_is_refused_and_a_thread_local_offset_is_not)
{
	static const struct {
		const char *machine;
		unsigned int thread_local_offset;
	} all[] = { { "x86_64", 21 }, { "i386", 32 },	 { "arm64", 1029 }, { "arm", 106 },
		    { "s390x", 53 },  { "ppc64le", 78 }, { "riscv64", 9 } };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		char section[64];
		uint8_t out[8];

		assert_error(relocate(all[i].machine,
				      "0000000000000000\nreloc offset=0 type=200 symbol=a\n", out),
			     PP_EUNSUPPORTED, ".debug_line has a relocation of type 200");
		snprintf(section, sizeof(section),
			 "0000000000000000\nreloc offset=0 type=%u symbol=a\n",
			 all[i].thread_local_offset);
		assert_ok(relocate(all[i].machine, section, out));
	}
}

RUN_TESTS(cmocka_unit_test(riscv_pairs_leave_the_distance_between_labels),
	  cmocka_unit_test(a_number_with_no_end_is_damage),
	  cmocka_unit_test(an_unknown_type_is_refused_and_a_thread_local_offset_is_not))
