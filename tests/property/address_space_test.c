/* Every version of every address space, against an array with one cell for each address. */
#include "analyzer/timeline/address_space.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define ADDRESSES 200
#define STEPS 400
#define PROCESSES 4

struct version {
	const struct address_space *space;
	struct {
		const struct object *object;
		uint64_t file_offset;
	} cells[ADDRESSES];
};

static void check_version(const struct version *version)
{
	for (uint64_t addr = 0; addr < ADDRESSES; addr++) {
		const struct mapping *found = address_space_find(version->space, addr);

		assert_ptr_equal(found ? found->object : NULL, version->cells[addr].object);
		if (found)
			assert_int_equal(found->file_offset + addr - found->start,
					 version->cells[addr].file_offset);
	}
}

static struct mapping random_mapping(uint64_t *seed, struct object *object)
{
	unsigned int start = random_below(seed, ADDRESSES);
	unsigned int length = 1 + random_below(seed, random_below(seed, 8) ? 6 : ADDRESSES);

	return (struct mapping){ start, MIN(start + length, ADDRESSES), random_below(seed, 9999),
				 object };
}

static void check_history(uint64_t seed)
{
	static struct version history[STEPS];
	static struct object objects[STEPS];
	struct space_editor editors[PROCESSES] = { 0 };
	struct version latest[PROCESSES] = { 0 };
	struct arena arena = { 0 };

	for (size_t step = 0; step < STEPS; step++) {
		size_t who = random_below(&seed, PROCESSES), parent = (who + 1) % PROCESSES;
		struct mapping mapping = random_mapping(&seed, &objects[step]);

		if (!random_below(&seed, 25)) {
			editors[who] = space_editor_fork(&editors[parent]);
			latest[who] = latest[parent];
		}
		assert_ok(space_editor_map(&editors[who], &mapping, step + 1, &arena));
		for (uint64_t addr = mapping.start; addr < mapping.end; addr++) {
			latest[who].cells[addr].object = mapping.object;
			latest[who].cells[addr].file_offset =
				mapping.file_offset + addr - mapping.start;
		}
		latest[who].space = editors[who].latest;
		history[step] = latest[who];
	}
	for (size_t step = 0; step < STEPS; step++)
		check_version(&history[step]);
	arena_deinit(&arena);
}

TEST(old_versions_survive_later_maps_and_forks)
{
	for (uint64_t seed = 1; seed <= 30; seed++)
		check_history(seed);
}

RUN_TESTS(cmocka_unit_test(old_versions_survive_later_maps_and_forks))
