/* A profile's samples and branches, arranged by image and address. Private to this folder. */
#pragma once

#include "analyzer/annotate/listing.h"

struct address_hits {
	uint64_t link_addr;
	uint32_t column;
	struct weight weight;
};

typedef VECTOR(struct address_hits) hit_vector;

struct address_branches {
	uint64_t link_addr; /* of the branch */
	uint64_t block_start;
	bool has_block;
	const struct branch_row *row;
};

struct image_counts {
	struct object *object;
	struct image *image;
	bool is_inferred; /* for any of its samples */
	hit_vector hits; /* by address; one may have several */
	hit_vector beneath; /* likewise, for the calls and interrupted instructions in stacks */
	VECTOR(struct address_branches) branches; /* likewise */
};

/* Zeroed, it counts nothing. */
struct code_counts {
	VECTOR(struct listing_event) events; /* those that have samples */
	VECTOR(struct image_counts *) images; /* by object */
	struct hash_table by_image;
	struct arena arena;
};

must_check struct pp_error *code_counts_init(struct code_counts *counts,
					     const struct profile *profile);
void code_counts_deinit(struct code_counts *counts);

/* Gives the instructions of @listing their samples, branch counts and blocks. */
must_check struct pp_error *code_counts_apply(const struct code_counts *counts,
					      struct listing *listing);
