/* An archive or a bundle given as the capture, and then searched as images. */
#include "analyzer/locate/capture_archive.h"
#include "tests/fuzz/fuzz.h"

static struct pp_error *ignore_module(void *context, const char *name, struct elf_file *file)
{
	(void)context, (void)name, (void)file;
	return NULL;
}

static struct pp_error *search(struct locator *locator, struct object_table *objects)
{
	static const struct {
		enum object_kind kind;
		const char *path;
	} wanted[] = {
		{ OBJECT_KERNEL, "[kernel.kallsyms]" }, { OBJECT_MODULE, "[demo_fs]" },
		{ OBJECT_FILE, "/usr/bin/reader" },	{ OBJECT_VDSO, "[vdso]" },
		{ OBJECT_JIT, "/tmp/perf-1.map" },
	};
	struct saved_contents kallsyms;

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		struct object *object;
		struct image *image;

		TRY(object_intern(objects, wanted[i].kind, wanted[i].path, NULL, &object));
		TRY(locator_image(locator, object, &image));
	}
	TRY(locator_saved_file(locator, SAVED_KALLSYMS, 1, &kallsyms));
	return locator_each_module(locator, ignore_module, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob archive = { .bytes = { data, size }, .is_borrowed = true };
	struct inputs inputs = { .threads = 1 };
	struct capture_files files = { 0 };
	struct object_table objects;
	struct locator *locator;

	if (!succeeded(locator_create(&inputs, NULL, &locator)))
		return 0;
	object_table_init(&objects);
	error_free(capture_files_add(&files, "data", &archive));
	error_free(capture_archive_open(locator, "archive", &inputs, &files));
	error_free(search(locator, &objects));
	capture_files_deinit(&files);
	locator_destroy(locator);
	object_table_deinit(&objects);
	return 0;
}
