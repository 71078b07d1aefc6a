/*
 * Weighs the guess that a module file was at some address against the unexplained addresses.
 * Weights are in tenths of a bit: how much likelier the addresses are if the guess is right.
 */
#pragma once

#include "analyzer/code/boundaries.h"
#include "analyzer/kernel/infer/sightings.h"
#include "analyzer/kernel/loader/module_layout.h"

enum module_part {
	PART_RESIDENT,
	PART_INIT,
	PART_COUNT
};

static inline enum section_group group_of_part(enum module_part part)
{
	return part == PART_INIT ? GROUP_INIT_CODE : GROUP_CODE;
}

struct guessed_part {
	uint64_t base; /* 0: the guess leaves this part out */
	uint64_t size;
	uint64_t code_offset; /* where the variant starts the file's code */
	struct time_span time; /* that the evidence covers */
};

struct module_guess {
	unsigned int variant;
	int32_t loader; /* the thread that ran the init code */
	struct guessed_part parts[PART_COUNT];
	int64_t weight;
	unsigned int returns, matched_targets, starts, misfits; /* distinct addresses */
};

/* One module file being tried. Set the first three members and zero the rest. */
struct module_matcher {
	const sighting_vector *sightings;
	const struct arch *arch;
	struct elf_file *file;
	struct module_layout layouts[MOST_LOADER_VARIANTS];
	struct image *image; /* made when a guess first needs symbols; borrows @file */
	struct boundaries boundaries;
	VECTOR(struct judged_sighting) judged;
};

void module_matcher_deinit(struct module_matcher *matcher);

/* Whether a call can end @offset bytes into a group of @layout. Needs no symbols. */
bool matcher_call_ends_at(const struct module_matcher *matcher, const struct module_layout *layout,
			  enum section_group group, uint64_t offset);

/* A quick bound on the weight that the resident code can have at @base. */
int64_t matcher_most_weight(const struct module_matcher *matcher, unsigned int variant,
			    uint64_t base);

/* Fills in all but the variant, the loader and the bases. A hopeless guess weighs 0 or less. */
must_check struct pp_error *matcher_weigh(struct module_matcher *matcher,
					  struct module_guess *guess);
