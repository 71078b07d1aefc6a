/* Random captures: their order against a plain sort, and one result from all of their forms. */
#include "formats/base/keyed_sort.h"
#include "tests/support/capture_builder.h"
#include "tests/support/listing.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define CPUS 4

static int compare_by_time(const void *left, const void *right)
{
	const struct keyed_index *a = left, *b = right;

	return COMPARE(a->key, b->key) ?: COMPARE(a->index, b->index);
}

/* A sample's period is its place in the file. Time drifts forward, and jumps by up to @disorder. */
static void check_order(const char *form, uint64_t seed, size_t count, unsigned int disorder)
{
	struct capture_builder *builder = capture_builder_create(form);
	auto_free struct keyed_index *samples = calloc(count, sizeof(*samples));
	auto_buffer struct buffer expected = { 0 };
	auto_free char *listing = NULL;

	capture_builder_add(builder, "event\ndefault pid=0");
	for (size_t i = 0; i < count; i++) {
		samples[i] =
			(struct keyed_index){ 1 + i / 3 + random_below(&seed, disorder), i + 1 };
		capture_builder_add(builder, "sample time=%zu period=%zu%s", (size_t)samples[i].key,
				    i + 1, random_below(&seed, 500) ? "" : "\nround");
	}
	qsort(samples, count, sizeof(*samples), compare_by_time);
	for (size_t i = 0; i < count; i++)
		buffer_printf(&expected, "swapper 0 %zu ?\n", samples[i].index);
	listing = list_built_samples(builder, 3);
	assert_int_equal(strlen(listing), expected.size);
	assert_true(strcmp(listing, buffer_string(&expected)) == 0);
}

TEST(order_is_that_of_a_stable_sort_whatever_the_rounds_say)
{
	for (uint64_t seed = 1; seed <= 20; seed++)
		check_order("", seed, (size_t)(seed * seed), (unsigned int)seed * 3);
}

TEST(order_holds_across_chunks)
{
	check_order("", 1, 40000, 50);
	check_order("compress=81", 2, 40000, 1000000);
}

TEST(order_holds_with_more_chunks_than_are_read_ahead)
{
	check_order("", 3, 150000, 5000);
}

static void add_random_record(struct capture_builder *builder, uint64_t *seed, unsigned int time,
			      unsigned int cpu)
{
	unsigned int kind = random_below(seed, 20), pid = 1 + random_below(seed, 5);
	unsigned int a = random_below(seed, 8), b = random_below(seed, 0x9000);

	capture_builder_add(builder, "default time=%u cpu=%u pid=%u event=%u", time, cpu, pid,
			    b % 2);
	if (kind < 3)
		capture_builder_add(builder, "mmap2 start=0x%u000 len=%u path=/lib%u", a, b + 1,
				    kind);
	else if (kind == 3)
		capture_builder_add(builder, "comm name=task%u exec=%d", a, a == 0);
	else if (kind == 4)
		capture_builder_add(builder, "fork ppid=%u", a);
	else if (b % 2)
		capture_builder_add(builder, "sample mode=user ip=%u", b);
	else
		capture_builder_add(builder, "sample chain=user,%u,0x%u010 period=%u", b, a, a + 1);
}

/* Each CPU's records rise in time, as the kernel's do, and no two have one time. */
static char *list_random_capture(const char *form, uint64_t seed, unsigned int threads)
{
	struct capture_builder *builder = capture_builder_create(form);
	unsigned int clocks[CPUS] = { 0 };

	capture_builder_add(builder, "event\nevent name=faults sample=identifier,ip,tid,time,addr");
	for (int i = 0; i < 400; i++) {
		unsigned int cpu = random_below(&seed, CPUS);

		clocks[cpu] += 1 + random_below(&seed, 9);
		add_random_record(builder, &seed, clocks[cpu] * CPUS + cpu, cpu);
	}
	return list_built_samples(builder, threads);
}

TEST(every_form_gives_one_result)
{
	static const char *const layouts[] = { "file", "pipe", "dir" };
	static const int compressions[] = { 0, 81, 83 };

	for (uint64_t seed = 1; seed <= 4; seed++) {
		auto_free char *expected = list_random_capture("", seed, 1);

		assert_contains(expected, "/lib1+");
		for (unsigned int n = 0; n < 3 * 3 * 2 * 2; n++) {
			auto_buffer struct buffer form = { 0 };
			auto_free char *listing = NULL;

			buffer_printf(&form, "layout=%s compress=%d endian=%u word=%d chunk=%u",
				      layouts[n % 3], compressions[n / 3 % 3], n / 9 % 2,
				      n / 18 ? 4 : 8, 7 + n * n);
			listing = list_random_capture(buffer_string(&form), seed, 1 + n % 4);
			if (strcmp(listing, expected))
				fail_msg("seed %d differs with %s", (int)seed, form.data);
		}
	}
}

RUN_TESTS(cmocka_unit_test(order_is_that_of_a_stable_sort_whatever_the_rounds_say),
	  cmocka_unit_test(order_holds_across_chunks),
	  cmocka_unit_test(order_holds_with_more_chunks_than_are_read_ahead),
	  cmocka_unit_test(every_form_gives_one_result))
