#include "analyzer/code/kernel_tables.h"
#include "tests/support/elf_builder.h"
#include "tests/support/unit.h"

#define TEXT "section addr=0x1000 size=0x100\n"

static struct image *image_of(const char *recipe)
{
	struct blob contents = build_elf("%s", recipe);
	struct elf_file *file;
	struct image *image;

	assert_ok(elf_file_from_blob(&contents, "kernel", &file));
	assert_ok(image_from_files(file, NULL, &image));
	return image;
}

static struct kernel_sites sites_of(struct image *image, enum site_kind kind, size_t count)
{
	struct kernel_sites sites;

	assert_ok(image_kernel_sites(image, kind, &sites));
	assert_int_equal(sites.count, count);
	return sites;
}

TEST(dynamic_relocations_fill_a_table_of_zeros_between_symbols)
{
	struct image *image = image_of("elf machine=arm64 type=dyn\n" TEXT
				       "section name=.init.data addr=0x2000 size=32\n"
				       "symbol name=__start_mcount_loc value=0x2008 type=notype\n"
				       "symbol name=__stop_mcount_loc value=0x2020 type=notype\n"
				       "section name=.rela.dyn addr=0x3000 type=4 width=8 "
				       "words=0x2010,1027,0x1004,0x2008,1027,0x1040\n");
	struct kernel_sites sites = sites_of(image, SITE_FTRACE, 2);

	assert_int_equal(sites.items[0].addr, 0x1004);
	assert_int_equal(sites.items[1].addr, 0x1040);
	assert_int_equal(kernel_sites_within(sites, 0x1005, 0x3b).count, 0);
	assert_int_equal(kernel_sites_within(sites, 0x1004, 0x3d).count, 2);
	image_destroy(image);
}

TEST(entry_size_is_found_from_where_the_entries_lead)
{
	/* 24 bytes are two entries of 12 here, and would be three of 8. */
	struct image *image =
		image_of("elf machine=s390x\n" TEXT "section name=__ex_table addr=0x2000 "
			 "words=0x1010-0x2000,0x1080-0x2004,3,0x1020-0x200c,0x1090-0x2010,3\n");
	struct kernel_sites sites = sites_of(image, SITE_EXCEPTION, 2);

	assert_int_equal(sites.items[1].addr, 0x1020);
	assert_int_equal(sites.items[1].target, 0x1090);
	image_destroy(image);
}

TEST(exception_entries_with_handlers_are_not_read_in_pairs)
{
	struct image *image = image_of(
		"elf machine=x86_64\n" TEXT "section name=__ex_table addr=0x2000 "
		"words=0x1010-0x2000,0x1080-0x2004,0x1000-0x2008,0x1020-0x200c,0x1090-0x2010,0x1000-0x2014\n");

	assert_int_equal(sites_of(image, SITE_EXCEPTION, 2).items[1].target, 0x1090);
	image_destroy(image);
	image = image_of(
		"elf machine=x86_64\n" TEXT "section name=__ex_table addr=0x2000 "
		"words=0x1010-0x2000,0x1080-0x2004,0x1018-0x2008,0x1088-0x200c,0x1020-0x2010,0x1090-0x2014\n");
	assert_int_equal(sites_of(image, SITE_EXCEPTION, 3).items[1].target, 0x1088);
	image_destroy(image);
}

TEST(last_paravirt_entry_may_lack_its_padding)
{
	struct image *image = image_of("elf machine=x86_64\n" TEXT "section name=.parainstructions "
				       "addr=0x2000 words=0x1000,0,0x701,0,0x1007,0,0x601\n");

	assert_int_equal(sites_of(image, SITE_PARAVIRT, 2).items[1].size, 6);
	image_destroy(image);
}

TEST(table_that_leads_to_no_code_is_not_guessed_at)
{
	struct image *image = image_of("elf machine=x86_64\n" TEXT
				       "section name=__bug_table addr=0x2000 words=1,2,3,4,5,6\n");

	sites_of(image, SITE_BUG, 0);
	image_destroy(image);
}

TEST(alternative_has_its_length_and_replacement)
{
	struct image *image = image_of(
		"elf machine=x86_64\n" TEXT
		"section name=.altinstructions addr=0x2000 words=0x1010-0x2000,0x1080-0x2004,0 data=0503\n");
	const struct kernel_site *site = sites_of(image, SITE_ALTERNATIVE, 1).items;

	assert_int_equal(site->size, 5);
	assert_int_equal(site->target, 0x1080);
	assert_int_equal(site->target_size, 3);
	image_destroy(image);
}

TEST(module_pointer_takes_the_addend_stored_at_its_place)
{
	struct image *image = image_of("elf machine=arm type=rel\n"
				       "section size=0x100\n"
				       "section name=.data words=0x24,0,0x24\n"
				       "reloc offset=0 type=2 symbol=.text\n"
				       "reloc offset=4 type=2 symbol=elsewhere\n");
	uint64_t text = elf_section_by_name(image->file, ".text")->link_addr;
	uint64_t data = elf_section_by_name(image->file, ".data")->link_addr;
	struct image_pointer pointer;

	assert_ok(image_read_pointer(image, data, &pointer));
	assert_int_equal(pointer.link_addr, text + 0x24);
	assert_ok(image_read_pointer(image, data + 4, &pointer));
	assert_false(pointer.is_known);
	assert_string_equal(pointer.relocation->symbol, "elsewhere");
	assert_ok(image_read_pointer(image, data + 8, &pointer));
	assert_false(pointer.is_known);
	image_destroy(image);
}

RUN_TESTS(cmocka_unit_test(dynamic_relocations_fill_a_table_of_zeros_between_symbols),
	  cmocka_unit_test(entry_size_is_found_from_where_the_entries_lead),
	  cmocka_unit_test(exception_entries_with_handlers_are_not_read_in_pairs),
	  cmocka_unit_test(last_paravirt_entry_may_lack_its_padding),
	  cmocka_unit_test(table_that_leads_to_no_code_is_not_guessed_at),
	  cmocka_unit_test(alternative_has_its_length_and_replacement),
	  cmocka_unit_test(module_pointer_takes_the_addend_stored_at_its_place))
