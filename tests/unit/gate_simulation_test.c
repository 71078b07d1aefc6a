/* How often the gate is wrong, over many simulated recordings. The seeds are fixed. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/diff/diff.h"
#include "tests/support/capture_builder.h"
#include "tests/support/elf_builder.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define FUNCTIONS 40
#define MOST_RUNS 5
#define PAIRS 1000
#define PERIOD 100000

/* Function N costs 1/N of what the first does, which makes that one 23% of the total. */
struct scenario {
	double limit;
	double samples; /* in a run of A */
	size_t runs; /* a side */
	double coarseness; /* how many times longer B's period is */
	double machine_spread, function_spread; /* between runs, as relative standard deviations */
	double growth; /* of one function in B, as a fraction of the total */
	size_t grown;
};

static struct warnings warnings = WARNINGS_INIT;
static struct inputs inputs = { .threads = 1 };
static struct diff_run runs[DIFF_SIDES * MOST_RUNS];
static struct diff_options options = { .key_count = 1 };
static char capture_path[4096], image_path[4096];

static void write_files(void)
{
	struct capture_builder *capture = capture_builder_create("");
	auto_buffer struct buffer recipe = { 0 };
	auto_blob struct blob elf = { 0 };
	int fd;

	buffer_puts(&recipe, "elf machine=x86_64 type=exec\nbuild_id id=a1a2a3a4a5a6a7a8\n"
			     "section addr=0x401000 offset=0x1000 size=0x1000 fill=0x90");
	capture_builder_add(capture, "header arch=x86_64\nevent period=1000\ncomm name=app\n"
				     "mmap2 start=0x401000 len=0x1000 pgoff=0x1000 path=/app "
				     "build_id=a1a2a3a4a5a6a7a8");
	for (int i = 0; i < FUNCTIONS; i++) {
		buffer_printf(&recipe, "\nsymbol name=f%d value=%d size=16", i, 0x401000 + 16 * i);
		capture_builder_add(capture, "sample chain=user,%d", 0x401000 + 16 * i);
	}
	snprintf(capture_path, sizeof(capture_path), "%s/XXXXXX", getenv("TMPDIR") ?: "/tmp");
	memcpy(image_path, capture_path, sizeof(image_path));
	close(mkstemp(capture_path));
	capture_builder_write(capture, capture_path);
	capture_builder_destroy(capture);
	elf = build_elf("%s", buffer_string(&recipe));
	fd = mkstemp(image_path);
	assert_int_equal(write(fd, elf.bytes.data, elf.bytes.size), elf.bytes.size);
	close(fd);
}

/* Each run has one row for each function, whose weight the simulation then replaces. */
static int open_runs(void **state)
{
	(void)state;
	write_files();
	assert_ok(vector_push(&inputs.images, image_path));
	assert_ok(sort_key_find("symbol", &options.keys[0]));
	for (struct diff_run *run = runs; run < runs + ARRAY_SIZE(runs); run++) {
		struct profile_options wanted;

		*run = (struct diff_run){ 0 };
		wanted = diff_profile_options(&options, run);
		assert_ok(analysis_open(capture_path, &inputs, &warnings, &run->analysis));
		assert_ok(profile_build(run->analysis, &wanted, &run->profile));
		assert_int_equal(run->profile->rows.count, FUNCTIONS);
	}
	return 0;
}

static int close_runs(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		diff_run_deinit(&runs[i]);
	vector_deinit(&inputs.images);
	warnings_deinit(&warnings);
	warnings = (struct warnings)WARNINGS_INIT;
	unlink(capture_path);
	unlink(image_path);
	return 0;
}

static double uniform(uint64_t *seed)
{
	return ((double)(random_u64(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

static uint64_t poisson(uint64_t *seed, double mean)
{
	uint64_t count = 0;

	if (mean > 100)
		return (uint64_t)(mean + sqrt(mean) * normal(seed) + 0.5);
	while ((mean += log(uniform(seed))) > 0)
		count++;
	return count;
}

static void record(struct profile *profile, const struct scenario *scenario, size_t side,
		   uint64_t *seed)
{
	double coarseness = side && scenario->coarseness > 0 ? scenario->coarseness : 1;
	double machine = exp(scenario->machine_spread * normal(seed)), harmonic = 0;
	struct weight total = { 0 };

	for (size_t i = 0; i < FUNCTIONS; i++)
		harmonic += 1 / (double)(i + 1);
	for (size_t i = 0; i < FUNCTIONS; i++) {
		double share = 1 / ((double)(i + 1) * harmonic) +
			       (side && i == scenario->grown ? scenario->growth : 0);
		double speed = machine * exp(scenario->function_spread * normal(seed));
		uint64_t samples = poisson(seed, scenario->samples * share * speed / coarseness);

		profile->rows.items[i].weight =
			(struct weight){ samples, samples * (uint64_t)(PERIOD * coarseness) };
		weight_add(&total, profile->rows.items[i].weight);
	}
	profile->events[0] = (struct event_weight){ total, total };
}

/* Of PAIRS comparisons, how many fail; and if a function grew, name it first. */
static unsigned int count_failures(struct scenario scenario)
{
	unsigned int failures = 0;
	uint64_t seed = 1;
	char name[16];

	snprintf(name, sizeof(name), "f%zu", scenario.grown);
	options.limit = scenario.limit;
	for (int pair = 0; pair < PAIRS; pair++) {
		auto_diff struct diff diff = { 0 };

		for (size_t side = 0; side < DIFF_SIDES; side++) {
			options.sides[side] =
				(struct diff_side){ runs + side * MOST_RUNS, scenario.runs };
			for (size_t i = 0; i < scenario.runs; i++)
				record(options.sides[side].runs[i].profile, &scenario, side, &seed);
		}
		assert_ok(diff_build(&options, &warnings, &diff));
		assert_int_not_equal(diff.verdict.outcome, DIFF_CANNOT_JUDGE);
		failures += scenario.growth > 0 ?
				    diff.entries.items[0]->has_failed &&
					    text_equal(diff.entries.items[0]->name, name) :
				    diff.verdict.outcome == DIFF_FAILED;
	}
	print_message("# %u of %d failed\n", failures, PAIRS);
	return failures;
}

/* A limit of 0 is the hardest case: any pair that fails with a higher one fails with it too. */
TEST(one_steady_load_fails_at_most_once_in_a_hundred)
{
	assert_in_range(count_failures((struct scenario){ 0, 20000, 1 }), 1, PAIRS / 100);
	assert_in_range(count_failures((struct scenario){ 0, 2000, 1, .coarseness = 10 }), 0,
			PAIRS / 100);
}

TEST(twice_the_limit_is_caught_and_named)
{
	assert_in_range(count_failures((struct scenario){ 2, 20000, 1, .growth = 0.04 }),
			PAIRS - PAIRS / 100, PAIRS);
	assert_in_range(
		count_failures((struct scenario){ 2, 20000, 1, .growth = 0.04, .grown = 30 }),
		PAIRS - PAIRS / 100, PAIRS);
}

TEST(several_runs_allow_for_a_machine_whose_speed_varies)
{
	struct scenario busy = { 2, 20000, 1, .machine_spread = 0.05, .function_spread = 0.02 };

	assert_in_range(count_failures(busy), PAIRS / 5, PAIRS / 2);
	busy.runs = 3;
	assert_in_range(count_failures(busy), 0, PAIRS / 100);
	busy.runs = MOST_RUNS;
	assert_in_range(count_failures(busy), 0, PAIRS / 100);
	busy.growth = 0.047; /* a fifth of the first function */
	assert_in_range(count_failures(busy), PAIRS - PAIRS / 20, PAIRS);
}

#define WITH_RUNS(test) cmocka_unit_test_setup_teardown(test, open_runs, close_runs)

RUN_TESTS(WITH_RUNS(one_steady_load_fails_at_most_once_in_a_hundred),
	  WITH_RUNS(twice_the_limit_is_caught_and_named),
	  WITH_RUNS(several_runs_allow_for_a_machine_whose_speed_varies))
