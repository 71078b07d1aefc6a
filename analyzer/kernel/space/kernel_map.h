/* Where the kernel and its modules were, and how each address is known: for maps and doctor. */
#pragma once

#include "analyzer/kernel/loader/module_layout.h"
#include "analyzer/kernel/space/kernel_space.h"

/* One word each, for tables and JSON. */
const char *address_source_name(enum address_source source);
const char *verification_name(enum verification verification);

/* vmlinux or a module. */
struct kernel_region {
	const char *name; /* "kernel", or the kernel's name for the module */
	struct object *object;
	struct image *image; /* NULL if none fits */
	bool is_named_by_kallsyms;
	uint64_t start, end;
	enum address_source source; /* ADDRESS_UNKNOWN: it has no range */
	enum verification verification;
	const char *evidence; /* what the samples showed, if they were asked; else NULL */
	struct time_span time; /* over which the range holds */
	struct time_span init_time; /* the same for inferred init code */
	const struct module_layout *layout; /* of a module with an image; else NULL */
};

/* The recorded one, else that of its image; or NULL. */
static inline const struct build_id *kernel_region_build_id(const struct kernel_region *region)
{
	if (region->object->build_id.size)
		return &region->object->build_id;
	return region->image && region->image->build_id.size ? &region->image->build_id : NULL;
}

/* Borrows from the space. A zeroed one is empty. */
struct kernel_map {
	bool is_restricted; /* the capture has no address for the kernel, as under kptr_restrict */
	bool has_slide;
	uint64_t slide;
	const char *kallsyms_name; /* of the saved kallsyms or System.map in use, or NULL */
	struct kernel_region kernel;
	VECTOR(struct kernel_region) modules; /* by address */
};

/* Opens every module and infers what is missing. Free @out either way. */
must_check struct pp_error *kernel_space_describe(struct kernel_space *space,
						  struct kernel_map *out);
void kernel_map_deinit(struct kernel_map *map);

/* A line of the rebuilt kallsyms. */
struct kernel_symbol {
	uint64_t addr;
	const char *name;
	const char *module; /* NULL for vmlinux */
	char type; /* as nm prints it */
	bool is_inferred;
};

typedef VECTOR(struct kernel_symbol) kernel_symbols;

/* Every symbol of placed code, by address, and the markers that perf needs. */
must_check struct pp_error *kernel_space_symbols(struct kernel_space *space, kernel_symbols *out);
