/* What the user asks for, in the grammar of perf-probe. */
#pragma once

#include "formats/base/text.h"

/* [GROUP:][EVENT=][MODULE:]FUNC[@FILE][+OFFSET|:LINE|%return|;PATTERN] [ARG…], or FILE:LINE. */
struct probe_spec {
	const char *text; /* of the point alone, for messages */
	const char *group, *event, *module, *function, *file, *pattern; /* each may be NULL */
	bool is_return, has_offset, has_lines;
	uint64_t offset; /* with neither function nor file, a link address */
	uint32_t first_line, last_line; /* counted from the function's own, if there is one */
	string_vector arguments;
};

/* Strings go to @arena. Errors are PP_EUSAGE. @out is to be freed either way. */
must_check struct pp_error *probe_spec_parse(const char *text, struct arena *arena,
					     struct probe_spec *out);

/* The same for FUNC[@FILE][:LINE[+COUNT|-LAST]] and FILE[:LINE[+COUNT|-LAST]]. */
must_check struct pp_error *probe_spec_parse_range(const char *text, struct arena *arena,
						   struct probe_spec *out);
void probe_spec_deinit(struct probe_spec *spec);

static inline bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[") != NULL;
}

/* Whether @path ends with the components of @wanted, which may be a glob, or the reverse. */
bool path_matches(const char *path, const char *wanted);
