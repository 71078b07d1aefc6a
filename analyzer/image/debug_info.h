/*
 * An image's DWARF, opened on first use and kept with the image. Any thread may call these, and
 * may read DIEs through a dwarf_handle of its own on ->file.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/dwarf/split_join.h"
#include "formats/dwarf/unit_index.h"

struct split_parts {
	VECTOR(struct elf_file *) used; /* the .dwo and .dwp files that gave units */
	const char *misfit; /* the first file that had the right name and gave none; or NULL */
};

/* Offers @join the files that may have its units. It is called with no image locked. */
struct split_finder {
	struct pp_error *(*find)(const struct split_finder *finder, struct split_join *join,
				 struct split_parts *out);
};

struct debug_info {
	struct dwarf_file *file; /* NULL if the image has no DWARF that can be used */
	const char *problem; /* why its DWARF cannot be used, with no host path; or NULL */
	struct split_join split;
	struct split_parts parts;
	const char *split_gap; /* which split units are missing, and what to do; or NULL */
	pthread_mutex_t lock; /* for what follows */
	bool is_open;
	struct arena texts;
	struct unit_index listed_units, other_units;
	bool has_other_units;
};

/* Missing or damaged DWARF is no error: ->file is then NULL. */
must_check struct pp_error *debug_info_get(struct image *image, struct debug_info **out);

/* The range around @link_addr of the unit that holds it; NULL if none does. */
must_check struct pp_error *debug_info_unit_at(struct debug_info *info, uint64_t link_addr,
					       const struct unit_range **out);

/* Whether the unit is a skeleton whose other part was not found. */
bool debug_info_lacks_unit(const struct debug_info *info, uint64_t unit_offset);
