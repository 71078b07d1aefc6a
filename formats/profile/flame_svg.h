/* A flame graph as SVG. It is complete without its script, which adds zoom and search. */
#pragma once

#include "formats/io/output.h"
#include "formats/profile/call_tree.h"

struct flame_svg_options {
	const char *title, *subtitle;
	const char *unit; /* of the weights */
	const char *script; /* trusted; has no "]]>" */
	double least_percent; /* narrower frames are left out; negative for the default */
	bool hangs_down;
	/*
	 * The weights are of two captures. A frame is as wide as the mean of its two shares, so
	 * that what only one capture has is drawn too, and is coloured by the change in its share.
	 */
	bool is_differential;
	double growth; /* if so, of the whole: with 0.5 the second shares count half as much again
			*/
};

must_check struct pp_error *flame_svg_write(const struct call_tree *tree,
					    const struct flame_svg_options *options,
					    struct output *output);
