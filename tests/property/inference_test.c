/*
 * Slides a kernel and places modules at random, samples them, and hands the addresses over with no
 * map and no build id. Every name must be right or absent. The truth is objdump's, in sites.txt.
 */
#include <stdio.h>

#include "analyzer/architectures.h"
#include "analyzer/kernel/space/kernel_space.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define WORLDS 40
#define MOST_SITES 40
#define MOST_FRAMES 48

enum {
	VMLINUX,
	ALPHA,
	BETA,
	GAMMA,
	TWIN1,
	TWIN2,
	IMAGE_COUNT
};

static const char *const image_names[] = { "vmlinux", "alpha", "beta", "gamma", "twin1", "twin2" };

static const struct machine {
	const char *name;
	uint64_t slide_step, module_area, page;
} machines[] = {
	{ "s390x", 0x4000, 0x3ff80000000, 0x1000 },
	{ "x86_64", 0x200000, 0xffffffffc0000000, 0x1000 },
	{ "arm64", 0x200000, 0xffff800003000000, 0x1000 },
	{ "arm", 0, 0xbf000000, 0x1000 },
	{ "ppc64le", 0x10000, 0xc008000000000000, 0x10000 },
	{ "riscv64", 0x200000, 0xffffffff40000000, 0x1000 },
};

struct function {
	int image;
	char name[32];
	uint64_t starts[MOST_SITES], returns[MOST_SITES];
	char targets[MOST_SITES][32];
	unsigned int start_count, call_count;
};

struct sample {
	uint64_t time, addrs[MOST_FRAMES];
	const struct function *functions[MOST_FRAMES];
	size_t depth;
};

struct world {
	const struct machine *machine;
	VECTOR(struct function) functions;
	uint64_t seed, base[IMAGE_COUNT];
	bool is_offered[IMAGE_COUNT];
	bool gamma_replaces_alpha; /* at the same address, halfway through */
	VECTOR(struct sample) samples;
};

static void read_site(struct function *function, char *word)
{
	char *colon = strchr(word, ':');

	assert_true(function->start_count < MOST_SITES && function->call_count < MOST_SITES);
	if (!colon) {
		function->starts[function->start_count++] = strtoull(word, NULL, 16);
		return;
	}
	snprintf(function->targets[function->call_count], sizeof(*function->targets), "%s",
		 colon + 1);
	function->returns[function->call_count++] = strtoull(word, NULL, 16);
}

static void read_functions(struct world *world)
{
	char line[1024], *rest, *word;
	FILE *file;

	snprintf(line, sizeof(line), "testdata/inference/%s/sites.txt", world->machine->name);
	file = fopen(line, "r");
	assert_non_null(file);
	while (fgets(line, sizeof(line), file)) {
		const char *image = strtok_r(line, " \n", &rest);
		struct function function = { 0 };

		if (!text_equal(strtok_r(NULL, " \n", &rest), ".text"))
			continue;
		while (function.image < TWIN2 && !text_equal(image_names[function.image], image))
			function.image++;
		snprintf(function.name, sizeof(function.name), "%s", strtok_r(NULL, " \n", &rest));
		while ((word = strtok_r(NULL, " \n", &rest)))
			read_site(&function, word);
		assert_ok(vector_push(&world->functions, function));
	}
	fclose(file);
}

static const struct function *find_function(const struct world *world, const char *name)
{
	vector_for_each(function, &world->functions) {
		if (text_equal(function->name, name))
			return function;
	}
	return NULL;
}

static const struct function *any_function(struct world *world, int image)
{
	for (;;) {
		const struct function *function = &world->functions.items[random_below(
			&world->seed, (unsigned int)world->functions.count)];

		if (function->image == image)
			return function;
	}
}

/* Frames are added from the outermost on. */
static void add_frame(const struct world *world, struct sample *sample,
		      const struct function *function, uint64_t addr)
{
	memmove(sample->addrs + 1, sample->addrs, sample->depth * sizeof(*sample->addrs));
	for (size_t i = sample->depth++; i; i--)
		sample->functions[i] = sample->functions[i - 1];
	sample->addrs[0] = world->base[function->image] + addr;
	sample->functions[0] = function;
}

/* Follows calls for a while, now and then losing a frame as a tail call does. */
static void descend(struct world *world, struct sample *sample, const struct function *function)
{
	for (int step = 0; step < 12 && function->call_count && random_below(&world->seed, 4);
	     step++) {
		unsigned int call = random_below(&world->seed, function->call_count);
		const struct function *callee = find_function(world, function->targets[call]);

		if (!callee)
			break;
		if (random_below(&world->seed, 16))
			add_frame(world, sample, function, function->returns[call]);
		function = callee;
	}
	add_frame(world, sample, function,
		  function->starts[random_below(&world->seed, function->start_count)]);
}

static void add_sample(struct world *world, bool is_late)
{
	static const int busy[] = { VMLINUX, VMLINUX, ALPHA, ALPHA, BETA, GAMMA, TWIN1 };
	const struct function *dispatch = find_function(world, "dispatch");
	int image = busy[random_below(&world->seed, ARRAY_SIZE(busy))];
	struct sample sample = { .time = 1000 * (world->samples.count + 1) };

	if (world->gamma_replaces_alpha && (image == ALPHA || image == GAMMA))
		image = is_late ? GAMMA : ALPHA;
	add_frame(world, &sample, dispatch, dispatch->returns[0]);
	descend(world, &sample, any_function(world, image));
	if (!random_below(&world->seed, 16)) {
		const struct function *handler = find_function(world, "do_one_initcall");

		add_frame(world, &sample, handler, handler->starts[0]);
	}
	assert_ok(vector_push(&world->samples, sample));
}

static void make_world(struct world *world, unsigned int sample_count)
{
	const struct machine *machine = world->machine;
	uint64_t next = machine->module_area;

	world->base[VMLINUX] = machine->slide_step * random_below(&world->seed, 200);
	world->is_offered[VMLINUX] = random_below(&world->seed, 8);
	for (int image = ALPHA; image < IMAGE_COUNT; image++) {
		next += machine->page * (2 + random_below(&world->seed, 40));
		world->base[image] = next;
		world->is_offered[image] = random_below(&world->seed, 4);
	}
	world->is_offered[TWIN2] = world->is_offered[TWIN1];
	world->gamma_replaces_alpha = !random_below(&world->seed, 3);
	if (world->gamma_replaces_alpha)
		world->base[GAMMA] = world->base[ALPHA];
	world->samples.count = 0;
	for (unsigned int i = 0; i < sample_count; i++)
		add_sample(world, i >= sample_count / 2);
}

static struct pp_error *walk(void *source, kernel_chain_visitor *visit, void *context)
{
	const struct world *world = source;

	vector_for_each(sample, &world->samples)
		TRY(visit(context,
			  &(struct kernel_chain){ sample->time, 1, sample->addrs, sample->depth }));
	return NULL;
}

struct tally {
	size_t nameable, named;
};

static void check_names(const struct world *world, struct kernel_space *space, struct tally *tally)
{
	vector_for_each(sample, &world->samples) {
		for (size_t i = 0; i < sample->depth; i++) {
			const struct function *function = sample->functions[i];
			struct time_span valid = ALL_TIME;
			struct place place;

			assert_ok(kernel_space_resolve(space, sample->addrs[i], sample->time, i > 0,
						       &place, &valid));
			assert_true(time_span_holds(valid, sample->time));
			if (place.symbol)
				assert_string_equal(place.symbol->name, function->name);
			if (function->image == VMLINUX || function->image >= TWIN1 ||
			    world->gamma_replaces_alpha || !world->is_offered[VMLINUX] ||
			    !world->is_offered[function->image])
				continue;
			tally->nameable++;
			tally->named += place.symbol && place.is_inferred;
		}
	}
}

static void analyse(struct world *world, struct tally *tally)
{
	struct inputs inputs = { 0 };
	struct object_table objects;
	struct arena arena = { 0 };
	struct kernel_context context = { &inputs,
					  { arch_by_name(world->machine->name) },
					  .objects = &objects,
					  .chains = { walk, world } };
	struct kernel_space *space;

	inputs.vmlinux = arena_printf(&arena, "testdata/inference/%s/%s", world->machine->name,
				      world->is_offered[VMLINUX] ? "vmlinux" : "other-build");
	for (int image = ALPHA; image < IMAGE_COUNT; image++) {
		if (world->is_offered[image])
			assert_ok(vector_push(&inputs.images,
					      arena_printf(&arena, "testdata/inference/%s/%s.ko",
							   world->machine->name,
							   image_names[image])));
	}
	object_table_init(&objects);
	assert_ok(locator_create(&inputs, NULL, &context.locator));
	locator_set_target(context.locator, &context.target);
	assert_ok(kernel_space_create(&context, &space));
	assert_ok(kernel_space_freeze(space));
	check_names(world, space, tally);
	kernel_space_destroy(space);
	locator_destroy(context.locator);
	object_table_deinit(&objects);
	vector_deinit(&inputs.images);
	arena_deinit(&arena);
}

/* Returns the least percentage, over the machines, of nameable module frames that were named. */
static size_t try_worlds(unsigned int fewest_samples, unsigned int most_samples)
{
	size_t least = 100;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct world world = { &machines[i], .seed = most_samples + i };
		struct tally tally = { 0 };

		read_functions(&world);
		for (int round = 0; round < WORLDS; round++) {
			make_world(&world,
				   fewest_samples + random_below(&world.seed,
								 most_samples - fewest_samples));
			analyse(&world, &tally);
		}
		least = MIN(least, 100 * tally.named / MAX(tally.nameable, 1));
		vector_deinit(&world.functions);
		vector_deinit(&world.samples);
	}
	return least;
}

TEST(few_samples_give_right_names_or_none)
{
	assert_in_range(try_worlds(5, 40), 1, 99);
}

TEST(many_samples_name_most_frames_and_none_wrongly)
{
	assert_in_range(try_worlds(200, 400), 90, 100);
}

RUN_TESTS(cmocka_unit_test(few_samples_give_right_names_or_none),
	  cmocka_unit_test(many_samples_name_most_frames_and_none_wrongly))
