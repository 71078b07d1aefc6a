/* A capture that comes inside an archive, or in a bundle. */
#pragma once

#include "analyzer/locate/locator.h"
#include "formats/perf/capture_files.h"

/*
 * If @files is one archive, called @name, replaces it by the capture inside; the other members
 * become images of @locator. Any other @files is left alone. The options that a bundle was made
 * with are added to @inputs, which is what @locator was created with.
 *
 * Comes straight after locator_create(). The locator has to outlive the new @files and @inputs.
 */
must_check struct pp_error *capture_archive_open(struct locator *locator, const char *name,
						 struct inputs *inputs,
						 struct capture_files *files);
