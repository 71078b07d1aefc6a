/* Looking around before a probe is written: functions, lines and variables. */
#pragma once

#include "analyzer/probe/arguments/arguments.h"

struct surveyed_function {
	struct probe_image *image;
	const struct symbol *symbol;
	const char *refusal; /* completes "it is …"; NULL if it can be probed */
};

typedef VECTOR(struct surveyed_function) function_survey;

/* The entries of the functions that @spec's glob and @filter match, by image and name. */
must_check struct pp_error *survey_functions(struct probe_target *target,
					     const struct probe_spec *spec, const char *filter,
					     function_survey *out);

struct surveyed_line {
	const char *file;
	const char *function; /* NULL if the lines are counted from the top of the file */
	uint32_t origin; /* the line that is numbered 0 */
	uint32_t line;
	const char *text; /* or NULL */
	const char *site; /* the first that can be probed, as FUNCTION+OFFSET; or NULL */
	size_t site_count; /* that can be probed */
};

typedef VECTOR(struct surveyed_line) line_survey;

/* The lines of @spec's range that have code, and with a source directory those between as well. */
must_check struct pp_error *survey_lines(struct probe_target *target, const struct probe_spec *spec,
					 line_survey *out);

struct surveyed_variable {
	size_t point; /* an index in the survey's */
	const char *type;
	struct variable variable;
	struct probe_argument argument;
	size_t first_range, range_count; /* in the survey's */
};

/* Where a variable has a location, as offsets in the symbol that holds the point. */
struct offset_range {
	uint64_t start, end;
};

struct variable_survey {
	const char *filter; /* set by the caller: a rule of name_filter.h, or NULL */
	bool with_ranges; /* likewise */
	VECTOR(struct offset_range) ranges;
	point_vector points;
	VECTOR(struct surveyed_variable) variables; /* by point */
};

must_check struct pp_error *survey_variables(struct probe_target *target,
					     const struct probe_spec *spec, bool with_globals,
					     struct variable_survey *out);
void variable_survey_deinit(struct variable_survey *survey);
