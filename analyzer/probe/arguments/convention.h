/* Where the calling convention has each parameter of a prototype as the function starts. */
#pragma once

#include "analyzer/probe/arguments/location.h"
#include "formats/ctype/types.h"

#define MOST_PARAMETER_PIECES 2

/* Deals out the registers and stack slots of one call. */
struct convention {
	const struct probe_image *image;
	size_t registers_used;
	uint64_t stack_used;
	const char *doubt; /* why no further parameter can be placed, completing "it …"; or NULL */
};

/* For the function that @symbol starts, if it is built to the convention. */
struct convention convention_start(const struct probe_image *image, const struct symbol *symbol,
				   const struct c_type *result, bool is_variadic);

/* Why it may not be, though its prototype does not show it, completing "it …"; or NULL. */
const char *convention_doubt(const struct probe_image *image, const struct symbol *symbol);

/* Takes the parameters in order, and counts the pieces. One that is in doubt is missing. */
size_t convention_place(struct convention *convention, const struct c_parameter *parameter,
			struct piece out[MOST_PARAMETER_PIECES]);

/* Why the function may not return its result as declared, completing "it …"; or NULL. */
const char *convention_result_doubt(const struct probe_image *image, const struct symbol *symbol);

/* False for ppc64's first ABI, whose frames differ from those that the rules describe. */
bool convention_knows_frames(const struct probe_image *image);
