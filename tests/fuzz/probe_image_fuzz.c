/* A vmlinux or module as probes see it: copies, lines, types, locations and site tables. */
#include "analyzer/probe/definitions.h"
#include "analyzer/probe/target/target.h"
#include "formats/kernel/kprobe_syntax.h"
#include "tests/fuzz/fuzz.h"

static void define_probes(struct probe_target *target)
{
	static const char *const texts[] = {
		"* $vars",
		"slab_alloc item->state item->owner->name first_owner.id",
		"demo.h:32 amount",
		"wide%return $retval",
		"helper%return",
		"use_item+12 item->grid[1]",
		"submit ((struct request *)number)->state theirs->path:string",
	};
	struct probe_definitions definitions = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		cleanup(probe_spec_deinit) struct probe_spec spec = { 0 };

		error_free(probe_spec_parse(texts[i], &target->arena, &spec) ?:
				   probe_define(target, &spec, 1, &definitions));
	}
	probe_definitions_deinit(&definitions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct probe_options options = { .inlines = true };
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	struct probe_target target = { &options, .features = KPROBE_USUAL_FEATURES,
				       .lists_data = true };
	struct elf_file *file;
	struct image *image;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	target.rules = image->arch->probes;
	if (succeeded(probe_image_create(&target, image, file->type == ET_REL ? "demo" : NULL,
					 &target.kernel)))
		define_probes(&target);
	probe_image_destroy(target.kernel);
	arena_deinit(&target.arena);
	image_destroy(image);
	return 0;
}
