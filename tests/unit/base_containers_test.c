/* Arenas, vectors, hash tables, sorting and the list of warnings. */
#include "analyzer/latency/distribution.h"
#include "formats/base/keyed_sort.h"
#include "formats/base/threads/shared_table.h"
#include "formats/base/warnings.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

TEST(arena_memory_is_zeroed_aligned_and_apart)
{
	struct arena arena = { 0 };
	uint8_t *blocks[200];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = arena_alloc(&arena, i * i + 1);
		assert_int_equal((uintptr_t)blocks[i] % 8, 0);
		assert_int_equal(blocks[i][0] | blocks[i][i * i], 0);
		memset(blocks[i], (int)i, i * i + 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		assert_int_equal(blocks[i][0], i);
		assert_int_equal(blocks[i][i * i], i);
	}
	arena_deinit(&arena);
}

TEST(cleared_arena_gives_zeroed_memory_and_does_not_grow)
{
	cleanup(arena_deinit) struct arena arena = { 0 };
	static const char zeros[333];

	for (int round = 0; round < 50; round++) {
		for (int i = 0; i < 100; i++) {
			char *memory = arena_alloc(&arena, sizeof(zeros));

			assert_memory_equal(memory, zeros, sizeof(zeros));
			memset(memory, 1, sizeof(zeros));
		}
		assert_in_range(arena.total, 100 * sizeof(zeros), 400 * sizeof(zeros));
		arena_clear(&arena);
	}
}

#define SHARED_ITEMS 20000

struct shared_numbers {
	struct shared_table table;
	uint64_t numbers[SHARED_ITEMS];
};

/* Waits for each item in turn. NULL if all were whole when they appeared. */
static void *read_as_added(void *argument)
{
	const struct shared_numbers *shared = argument;

	for (uint64_t i = 0; i < SHARED_ITEMS; i++) {
		uint64_t *item;

		while (!(item = shared_table_find(&shared->table, hash_u64(i), NULL, NULL)))
			sched_yield();
		if (*item != i + 1)
			return item;
	}
	return NULL;
}

TEST(shared_table_is_read_while_it_grows)
{
	auto_free struct shared_numbers *shared = calloc(1, sizeof(*shared));
	pthread_t reader;
	void *wrong;

	assert_int_equal(pthread_create(&reader, NULL, read_as_added, shared), 0);
	for (uint64_t i = 0; i < SHARED_ITEMS; i++) {
		shared->numbers[i] = i + 1;
		assert_ok(shared_table_insert(&shared->table, hash_u64(i), &shared->numbers[i]));
	}
	pthread_join(reader, &wrong);
	assert_null(wrong);
	assert_null(shared_table_find(&shared->table, hash_u64(SHARED_ITEMS), NULL, NULL));
	shared_table_deinit(&shared->table);
}

TEST(sizes_that_wrap_are_refused)
{
	auto_vector VECTOR(uint64_t) vector = { 0 };
	volatile size_t huge = SIZE_MAX / 8 + 2;
	struct arena arena = { 0 };

	assert_null(arena_alloc(&arena, SIZE_MAX - 3));
	assert_null(arena_array(&arena, huge, 8));
	assert_error(vector_reserve(&vector, huge), PP_ENOMEM, "out of memory");
	assert_int_equal(vector.capacity, 0);
}

TEST(arena_strings_are_terminated_copies)
{
	struct arena arena = { 0 };

	assert_string_equal(arena_strndup(&arena, "abcdef", 3), "abc");
	assert_string_equal(arena_strndup(&arena, "ab", 9), "ab");
	assert_string_equal(arena_strndup(&arena, NULL, 0), "");
	assert_string_equal(arena_printf(&arena, "%s+%#x", "f", 16), "f+0x10");
	arena_deinit(&arena);
}

TEST(vector_can_push_its_own_item_while_it_grows)
{
	auto_vector VECTOR(int) vector = { 0 };

	assert_ok(vector_push(&vector, 0));
	for (int i = 1; i < 1000; i++)
		assert_ok(vector_push(&vector, *vector_last(&vector) + 1));
	assert_int_equal(vector.count, 1000);
	assert_int_equal(*vector_last(&vector), 999);
}

TEST(search_counts_keys_up_to_and_including_the_one_wanted)
{
	static const uint64_t keys[] = { 10, 20, 20, 20, 30 };
	static const struct {
		uint64_t key, count;
	} cases[] = { { 9, 0 }, { 10, 1 }, { 19, 1 }, { 20, 4 }, { 30, 5 }, { UINT64_MAX, 5 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(count_at_most(keys, 5, 8, 0, cases[i].key), cases[i].count);
	assert_int_equal(count_at_most(NULL, 0, 8, 0, 1), 0);
}

TEST(hash_table_keeps_the_last_item_of_each_key)
{
	static char items[5001];
	struct hash_table table = { 0 };
	size_t seen = 0;
	char *item;

	assert_null(hash_table_get(&table, 0));
	for (uint64_t i = 0; i < 5000; i++) {
		assert_ok(hash_table_put(&table, i << 32, &items[5000]));
		assert_ok(hash_table_put(&table, i << 32, &items[i]));
	}
	for (uint64_t i = 0; i < 5000; i++)
		assert_ptr_equal(hash_table_get(&table, i << 32), &items[i]);
	assert_null(hash_table_get(&table, 1));
	hash_table_for_each(item, &table)
		seen++;
	assert_int_equal(seen, 5000);
	hash_table_deinit(&table);
}

/* Few hashes, near the table's end, so that runs of items collide and wrap round. */
TEST(hash_table_still_finds_the_rest_after_a_removal)
{
	static const char items[] = "abcdefg";
	struct hash_table table = { 0 };

	for (size_t gone = 0; gone < 7; gone++) {
		for (size_t i = 0; i < 7; i++)
			assert_ok(
				hash_table_insert(&table, 13 + i % 3 + 16 * i, (void *)&items[i]));
		hash_table_remove(&table, 13 + gone % 3 + 16 * gone, &items[gone]);
		assert_int_equal(table.count, 6);
		for (size_t i = 0; i < 7; i++)
			assert_ptr_equal(hash_table_find(&table, 13 + i % 3 + 16 * i, NULL, NULL),
					 i == gone ? NULL : &items[i]);
		hash_table_deinit(&table);
	}
}

TEST(many_durations_keep_exact_sums_and_close_percentiles)
{
	struct distribution few = { 0 }, many = { 0 };
	struct duration_summary summary;

	for (uint64_t i = 1; i <= 300000; i++)
		assert_ok(distribution_add(i % 1000 ? &many : &few, i * 1000));
	distribution_summarize(&few, &summary);
	assert_false(summary.is_rounded);
	assert_int_equal(summary.median, 150000000);
	assert_int_equal(summary.p99, 297000000);
	assert_ok(distribution_merge(&few, &many));
	distribution_summarize(&few, &summary);
	assert_true(summary.is_rounded);
	assert_int_equal(summary.mean, 150000500);
	assert_int_equal(summary.least, 1000);
	assert_int_equal(summary.most, 300000000);
	assert_in_range(summary.median, 150000000 - 600000, 150000000 + 600000);
	assert_in_range(summary.p99, 297000000 - 1188000, 297000000 + 1188000);
	assert_int_equal(summary.by_power[20], 1048 - 524);
	distribution_deinit(&few);
	distribution_deinit(&many);
}

static bool is_same_text(const void *item, const void *key)
{
	return text_equal(item, key);
}

TEST(items_with_one_hash_are_told_apart)
{
	struct hash_table table = { 0 };

	assert_ok(hash_table_insert(&table, 7, "a"));
	assert_ok(hash_table_insert(&table, 7, "b"));
	assert_string_equal(hash_table_find(&table, 7, is_same_text, "b"), "b");
	assert_null(hash_table_find(&table, 7, is_same_text, "c"));
	hash_table_deinit(&table);
}

static int compare_key_then_index(const void *left, const void *right)
{
	const struct keyed_index *a = left, *b = right;

	return COMPARE(a->key, b->key) ?: COMPARE(a->index, b->index);
}

TEST(both_linear_sorts_are_stable)
{
	static const uint64_t masks[] = { 0, 0xf, 0xff00, 0x8000000000010003, UINT64_MAX };
	static const size_t counts[] = { 1, 2, 50, 3000 };
	static struct keyed_index sorted[3000], by_key[3000], expected[3000];
	uint64_t seed = 1;

	for (size_t n = 0; n < ARRAY_SIZE(masks) * ARRAY_SIZE(counts); n++) {
		size_t count = counts[n % ARRAY_SIZE(counts)];

		for (size_t i = 0; i < count; i++) {
			sorted[i].key = random_u64(&seed) & masks[n / ARRAY_SIZE(counts)];
			sorted[i].index = i;
		}
		memcpy(by_key, sorted, sizeof(sorted));
		memcpy(expected, sorted, sizeof(sorted));
		qsort(expected, count, sizeof(*expected), compare_key_then_index);
		assert_ok(sort_by_key(by_key, count, sizeof(*by_key),
				      offsetof(struct keyed_index, key)));
		assert_memory_equal(by_key, expected, count * sizeof(*by_key));
		assert_ok(radix_sort(sorted, count));
		assert_memory_equal(sorted, expected, count * sizeof(*sorted));
	}
}

TEST(pool_has_one_pointer_for_each_text)
{
	struct string_pool pool = { 0 };
	const char *kept = string_pool_intern(&pool, "readers", 6);

	assert_string_equal(kept, "reader");
	assert_ptr_equal(string_pool_intern(&pool, "reader", 99), kept);
	assert_string_equal(string_pool_intern(&pool, "reader", 4), "read");
	string_pool_deinit(&pool);
}

TEST(warnings_are_kept_once_and_sorted_by_severity_then_text)
{
	struct warnings warnings = WARNINGS_INIT;

	note(&warnings, "a");
	warn(&warnings, "c %d", 1);
	warn(&warnings, "b");
	warn(&warnings, "c 1");
	warnings_sort(&warnings);
	assert_int_equal(warnings.list.count, 3);
	assert_string_equal(warnings.list.items[0].text, "b");
	assert_string_equal(warnings.list.items[1].text, "c 1");
	assert_string_equal(warnings.list.items[2].text, "a");
	warnings_deinit(&warnings);
}

RUN_TESTS(cmocka_unit_test(arena_memory_is_zeroed_aligned_and_apart),
	  cmocka_unit_test(cleared_arena_gives_zeroed_memory_and_does_not_grow),
	  cmocka_unit_test(shared_table_is_read_while_it_grows),
	  cmocka_unit_test(sizes_that_wrap_are_refused),
	  cmocka_unit_test(arena_strings_are_terminated_copies),
	  cmocka_unit_test(vector_can_push_its_own_item_while_it_grows),
	  cmocka_unit_test(search_counts_keys_up_to_and_including_the_one_wanted),
	  cmocka_unit_test(hash_table_keeps_the_last_item_of_each_key),
	  cmocka_unit_test(hash_table_still_finds_the_rest_after_a_removal),
	  cmocka_unit_test(many_durations_keep_exact_sums_and_close_percentiles),
	  cmocka_unit_test(items_with_one_hash_are_told_apart),
	  cmocka_unit_test(both_linear_sorts_are_stable),
	  cmocka_unit_test(pool_has_one_pointer_for_each_text),
	  cmocka_unit_test(warnings_are_kept_once_and_sorted_by_severity_then_text))
