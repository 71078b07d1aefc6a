/* Where a program's bytes lay in the file that ran, which need not be the file at hand. */
#pragma once

#include "analyzer/image/object.h"

/*
 * Whether a loader could have made @recorded's maps from @image. patchelf moves code in the file
 * and keeps its addresses, so if @may_move, an image that fits at another offset is set to it.
 */
bool program_fit_maps(struct image *image, const struct recorded_file *recorded, bool may_move);
