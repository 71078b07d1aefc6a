/* Takes the host's directories out of messages, so that a page which is passed on has none. */
#pragma once

#include "analyzer/session/analysis.h"
#include "formats/base/json.h"

/* Appends the paths that the user named for @analysis. */
must_check struct pp_error *host_paths_add(string_vector *paths, const struct analysis *analysis);

/* As json_safe_string(). Of each of @paths in @text, only the last name or what lies below stays.
 */
void json_hostless_string(struct json *json, const char *key, const char *text,
			  const string_vector *paths);
