/* Tries each module among the images at each address where it could explain a sighting. */
#pragma once

#include "analyzer/kernel/infer/module_match.h"

/* In tenths of a bit: what a guess needs to be believed, and by how much it must beat a rival. */
#define SURE_WEIGHT 90
#define RIVAL_MARGIN 80

struct named_guess {
	struct module_guess guess; /* its weight is less what so many tries would give by chance */
	const char *name;
	struct build_id build_id;
};

typedef VECTOR(struct named_guess) guess_vector;

/* The guesses that are sure or could rival one that is, in a fixed order. */
must_check struct pp_error *search_modules(struct kernel_space *space,
					   const sighting_vector *sightings, guess_vector *out);
