/* What the engine makes of a capture, as text that a test can compare. */
#pragma once

#include "formats/base/buffer.h"

struct capture_builder;

/*
 * One line for each sample, in time order: "COMM TID PERIOD", then each frame as
 * " OBJECT+0xOFFSET", or " ?" if no map covers it. No images are given. The caller frees it.
 * The capture goes to a new place under $TMPDIR, and @builder is destroyed.
 */
char *list_built_samples(struct capture_builder *builder, unsigned int threads);
