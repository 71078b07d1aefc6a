/*
 * An image's DWARF, opened on first use and kept with the image. Any thread may call these, and
 * may read DIEs through a dwarf_handle of its own on ->file.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/dwarf/unit_index.h"

struct debug_info {
	struct dwarf_file *file; /* NULL if the image has no DWARF that can be used */
	const char *problem; /* why its DWARF cannot be used, with no host path; or NULL */
	pthread_mutex_t lock; /* for what follows */
	struct unit_index listed_units, other_units;
	bool has_other_units;
};

/* Missing or damaged DWARF is no error: ->file is then NULL. */
must_check struct pp_error *debug_info_get(struct image *image, struct debug_info **out);

/* The range around @link_addr of the unit that holds it; NULL if none does. */
must_check struct pp_error *debug_info_unit_at(struct debug_info *info, uint64_t link_addr,
					       const struct unit_range **out);
