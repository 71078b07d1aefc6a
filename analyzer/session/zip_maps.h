/* Gives each library that was mapped from a zip an object of its own, in place of the zip's. */
#pragma once

#include "analyzer/locate/locator.h"
#include "analyzer/timeline/timeline.h"

/* Once every other object is expected, and before any sample is read. */
must_check struct pp_error *zip_maps_settle(struct timeline *timeline, struct object_table *objects,
					    struct locator *locator);
