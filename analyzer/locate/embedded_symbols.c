#include "analyzer/locate/embedded_symbols.h"

#include "analyzer/architectures.h"

/* A file's last symbol may be said to reach the end of the address space. */
#define LARGEST_SYMBOL (1U << 30)
#define UNSIZED_REACH 4096

static struct pp_error *add_symbols(struct image *image, const struct embedded_file *file,
				    uint64_t bias)
{
	vector_for_each(entry, &file->symbols) {
		bool is_sized = entry->size < LARGEST_SYMBOL;
		struct symbol symbol = { .addr = entry->addr - bias,
					 .size = is_sized ? entry->size : UNSIZED_REACH,
					 .name = entry->name,
					 .rank = is_sized ? SYMBOL_FUNCTION : SYMBOL_LABEL,
					 .binding = STB_GLOBAL };

		if (symbol.size && symbol.name[0] && symbol.size <= UINT64_MAX - symbol.addr)
			TRY(symtab_add(&image->symbols, &symbol));
	}
	return NULL;
}

static struct pp_error *create_image(const struct arch *arch, struct image **out)
{
	return image_create_empty(arch ?: arch_by_elf(EM_NONE, 8), out);
}

static struct pp_error *offer_file(const struct embedded_file *file, const struct arch *arch,
				   struct object *object, struct locator *locator)
{
	struct pp_error *error;
	struct image *image;

	TRY(create_image(arch, &image));
	image->offset_bias = file->bias;
	error = add_symbols(image, file, 0) ?: symtab_finish(&image->symbols);
	if (!error)
		return locator_offer_symbols(locator, object, image);
	image_destroy(image);
	return error;
}

static bool has_path(const void *item, const void *path)
{
	return text_equal(((const struct embedded_file *)item)->path, path);
}

struct pp_error *embedded_symbols_offer(const struct simpleperf *simpleperf,
					const struct object_table *objects, const struct arch *arch,
					struct locator *locator)
{
	cleanup(hash_table_deinit) struct hash_table by_path = { 0 };

	if (simpleperf->kallsyms.size)
		TRY(locator_add_saved_file(locator, SAVED_KALLSYMS, "the capture's kallsyms",
					   simpleperf->kallsyms));
	vector_for_each(file, &simpleperf->files) {
		if (!(*file)->in_kernel)
			TRY(hash_table_insert(&by_path, hash_string((*file)->path), *file));
	}
	for (size_t i = 0; by_path.count && i < objects->all.count; i++) {
		struct object *object = objects->all.items[i];
		const char *path = object->kind == OBJECT_JIT  ? text_basename(object->path) :
				   object->kind == OBJECT_VDSO ? "[vdso]" :
								 object->path;
		const struct embedded_file *file =
			hash_table_find(&by_path, hash_string(path), has_path, path);

		if (file && !object_in_kernel(object))
			TRY(offer_file(file, arch, object, locator));
	}
	return NULL;
}

static struct pp_error *add_kernel_symbols(const struct simpleperf *simpleperf,
					   const struct arch *arch, struct image **image)
{
	vector_for_each(file, &simpleperf->files) {
		if (!(*file)->in_kernel)
			continue;
		if (!*image)
			TRY(create_image(arch, image));
		TRY(add_symbols(*image, *file, (*file)->bias));
	}
	return *image ? symtab_finish(&(*image)->symbols) : NULL;
}

struct pp_error *embedded_kernel_symbols(const struct simpleperf *simpleperf,
					 const struct arch *arch, struct image **out)
{
	struct pp_error *error;

	*out = NULL;
	error = add_kernel_symbols(simpleperf, arch, out);
	if (error)
		image_destroy(take(*out));
	return error;
}
