/* What the engine makes of a capture, as text that a test can compare. */
#pragma once

#include "formats/base/buffer.h"

struct capture_builder;

/*
 * One line for each sample, in time order: "COMM TID PERIOD", then each frame as
 * " OBJECT+0xOFFSET", or " ?" if no map covers it. No images are given. The caller frees it.
 */
char *list_samples(const char *path, unsigned int threads);

/* The same for @builder's capture, which goes to a new place under $TMPDIR. Destroys @builder. */
char *list_built_samples(struct capture_builder *builder, unsigned int threads);
