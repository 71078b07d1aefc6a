/* A module file, laid out by each loader and weighed as a guess. */
#include "analyzer/architectures.h"
#include "analyzer/kernel/infer/module_match.h"
#include "tests/fuzz/fuzz.h"

#define BASE 0x10000000

static struct pp_error *weigh(struct elf_file *file)
{
	auto_vector sighting_vector sightings = { 0 };
	cleanup(module_matcher_deinit) struct module_matcher matcher = {
		&sightings, arch_by_elf(file->machine, file->word_size), file
	};
	const struct kernel_rules *rules = kernel_rules_of(matcher.arch);
	struct module_guess guess = { .parts = { { BASE }, { BASE } } };
	cleanup(module_layout_deinit) struct module_layout merged = { 0 };
	struct group_spacing spacing;

	TRY(module_layouts_plan(file, (struct loader){ rules, all_variants(rules) },
				matcher.layouts));
	TRY(module_layouts_merge(matcher.layouts, all_variants(rules), &merged));
	if (module_layout_fits_length(matcher.layouts, file, rules, 0x4000, &spacing))
		module_layout_place_data(matcher.layouts, BASE, spacing, ADDRESS_REPLAYED);
	if (!matcher.arch->flow)
		return NULL;
	/* One address at a time, since a guess is given up after a few misfits. */
	TRY(vector_push(&sightings, (struct sighting){ .callee = BASE + 8, .time = { 1, 2 } }));
	for (uint64_t offset = 0; offset < 300; offset++) {
		sightings.items->addr = BASE + offset;
		sightings.items->role = offset % 3 ? SEEN_CALLING : SEEN_RUNNING;
		matcher_most_weight(&matcher, 0, BASE);
		TRY(matcher_weigh(&matcher, &guess));
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_buffer struct buffer copy = { 0 };
	struct elf_file *file;
	struct blob blob;

	buffer_put(&copy, data, size);
	if (!succeeded(blob_from_buffer(&copy, &blob) ?:
							elf_file_from_blob(&blob, "module", &file)))
		return 0;
	if (file->type == ET_REL)
		error_free(weigh(file));
	elf_file_close(file);
	return 0;
}
