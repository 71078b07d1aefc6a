/* What the probe command prints. */
#pragma once

#include "analyzer/probe/definitions.h"
#include "analyzer/probe/survey.h"
#include "analyzer/probe/target/target.h"

struct probe_format {
	const char *name;
	struct pp_error *(*put)(struct buffer *out, struct probe_target *target,
				const struct probe_definitions *definitions);
	bool is_for_boot;
};

/* PP_EUSAGE if there is none of that name. */
must_check struct pp_error *probe_format_find(const char *name, const struct probe_format **out);

must_check struct pp_error *put_probe_definitions_json(struct buffer *out,
						       struct probe_target *target,
						       struct probe_definitions *definitions);

/* Returns how many functions it left out because they cannot be probed. */
size_t put_probe_functions(struct buffer *out, bool as_json, const function_survey *functions,
			   bool with_refused);
void put_probe_lines(struct buffer *out, bool as_json, const line_survey *lines);
void put_probe_variables(struct buffer *out, bool as_json, const struct probe_spec *spec,
			 const struct variable_survey *survey);
