/* The files that were given with --images and turned out to fit nothing in the capture. */
#pragma once

#include "analyzer/locate/locator.h"

/*
 * After the samples are read: appends a sentence about them, or nothing if there are none. A file
 * of an image that no sample needed is not among them.
 */
void locator_put_unused_files(struct locator *locator, struct buffer *out);
