/*
 * Libraries that run from inside a zip, as on Android. perf's maps have the zip's path and an
 * offset in it. simpleperf's have ZIP!/MEMBER, which is the name that both get here.
 */
#pragma once

#include "analyzer/locate/locator.h"

#define ZIP_SEPARATOR "!/"

struct search;

/* By its suffix, or since an archive of that name was given. Before the first search. */
bool locator_may_be_zip(struct locator *locator, const char *path);
bool path_has_zip_suffix(const char *path);

struct zip_map {
	struct code_map map;
	struct root_file *library; /* that it maps; NULL if none was found */
	const char *member; /* the library's name in the zip */
	uint64_t member_offset;
};

/* Finds the zip that best fits @maps, which are all those of @zip, and fills them in. */
must_check struct pp_error *locator_place_in_zip(struct locator *locator, struct object *zip,
						 struct zip_map *maps, size_t count);
/* Makes @library the first file of @object, to which a debug file may then be joined. */
must_check struct pp_error *locator_expect_library(struct locator *locator, struct object *object,
						   struct root_file *library);

/* For the locator: if @search is for ZIP!/MEMBER, makes that member its first file. */
must_check struct pp_error *zipped_library_offer(struct locator *locator, struct search *search);
