/*
 * The places that a vmlinux or a module lists as patched at run time, or as able to fault. Each
 * kind is read once, when first asked for. Any thread may ask. For other tables, such as the
 * kprobe blacklist, use image_find_table() with relocation_table.h.
 */
#pragma once

#include "analyzer/image/relocation_table.h"
#include "formats/target/site_table.h"

/*
 * Addresses are as listed. With patchable function entries (arm64) an ftrace site is the first
 * no-op, which lies before the function if the kernel keeps a pointer there.
 */
struct kernel_site {
	uint64_t addr;
	uint64_t target; /* see enum site_kind; 0 if there is none */
	uint32_t size; /* 0 if the table does not say: the instruction around @addr */
	uint32_t target_size; /* of a replacement */
};

/* Sorted by address, and valid as long as the image. */
struct kernel_sites {
	const struct kernel_site *items;
	size_t count;
};

/* All of one kind. None if the image has no such table, or one in an unknown layout. */
must_check struct pp_error *image_kernel_sites(struct image *image, enum site_kind kind,
					       struct kernel_sites *out);

/* Those of @sites that start within @size bytes at @addr. */
struct kernel_sites kernel_sites_within(struct kernel_sites sites, uint64_t addr, uint64_t size);

/* "ftrace", "jump label" and so on. */
const char *site_kind_name(enum site_kind kind);

struct table_extent {
	uint64_t link_addr, size;
};

/* The section of that name, or else what lies between the symbols. Size 0 if it is not stored. */
must_check struct pp_error *image_find_table(struct image *image, const char *section,
					     const char *start_symbol, const char *stop_symbol,
					     struct table_extent *out);
