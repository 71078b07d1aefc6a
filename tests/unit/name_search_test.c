#include "formats/dwarf/name_search.h"
#include "tests/support/unit.h"

#define UNIT_SIZE 70000
#define PIECE_END (4 + 65536) /* the first piece of a unit's contents that is read */
#define NAME_OFFSET 0x010203

TEST(name_is_found_at_the_edges_of_pieces_and_units)
{
	static const size_t places[] = { 4,	    PIECE_END - 4, PIECE_END - 3, PIECE_END - 1,
					 PIECE_END, UNIT_SIZE - 4 };
	const size_t units = 2 * ARRAY_SIZE(places), strings_size = NAME_OFFSET + sizeof("wanted");
	auto_free uint8_t *info = calloc(units, UNIT_SIZE);
	auto_free uint8_t *strings = calloc(1, strings_size);
	struct elf_file elf = { .type = ET_EXEC };
	struct dwarf_file file = { &elf };
	auto_vector unit_offsets found = { 0 };

	assert_true(info && strings);
	memcpy(strings + NAME_OFFSET, "wanted", sizeof("wanted"));
	for (size_t i = 0; i < units; i++)
		store_uint(info + i * UNIT_SIZE, 4, false, UNIT_SIZE - 4);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		store_uint(info + (2 * i + 1) * UNIT_SIZE + places[i], 4, false, NAME_OFFSET);
	file.sections[DEBUG_INFO] = (struct bytes){ info, units * UNIT_SIZE };
	file.sections[DEBUG_STR] = (struct bytes){ strings, strings_size };
	assert_ok(dwarf_units_naming(&file, "wanted", 2, &found));
	assert_int_equal(found.count, ARRAY_SIZE(places));
	for (size_t i = 0; i < found.count; i++)
		assert_int_equal(found.items[i], (2 * i + 1) * UNIT_SIZE);
}

RUN_TESTS(cmocka_unit_test(name_is_found_at_the_edges_of_pieces_and_units))
