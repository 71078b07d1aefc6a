/*
 * An image's relocations by link address, and its pointers as they are once those are applied: a
 * module's own, or the dynamic ones of a vmlinux or a program. A packed (RELR) relocation needs no
 * applying, since its place already holds a link address. Any thread may ask.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/target/reloc.h"

struct relocation {
	uint64_t place;
	const struct reloc_howto *howto;
	const char *symbol; /* NULL for none, or for a section's own symbol */
	uint64_t symbol_addr; /* with no Thumb bit; 0 if undefined */
	int64_t addend; /* also for REL */
	bool is_undefined;
};

/* Sorted by place, and valid as long as the image. */
struct relocation_range {
	const struct relocation *items;
	size_t count;
};

/*
 * Those within @size bytes at @link_addr, in one section. Markers and unknown types are left out.
 * Each stands alone: a difference is one relative relocation, the low part of an address has the
 * symbol of its upper part, and a call of two instructions has a relocation on each.
 */
must_check struct pp_error *image_relocations(struct image *image, uint64_t link_addr,
					      uint64_t size, struct relocation_range *out);

struct image_pointer {
	bool is_known; /* false if the bytes are not stored, or it leads out of the image */
	uint64_t link_addr; /* 0 for a null pointer, also a relative one */
	const struct relocation *relocation; /* that made it, or NULL */
};

/* The word at @link_addr. */
must_check struct pp_error *image_read_pointer(struct image *image, uint64_t link_addr,
					       struct image_pointer *out);

/* Where the signed offset of @width bytes at @link_addr leads, counted from itself. */
must_check struct pp_error *image_read_relative(struct image *image, uint64_t link_addr,
						size_t width, struct image_pointer *out);

/* @addr as the image's word holds it, so that sums wrap as they do on the target. */
static inline uint64_t image_wrap(const struct image *image, uint64_t addr)
{
	return image->arch->word_size == 4 ? (uint32_t)addr : addr;
}
