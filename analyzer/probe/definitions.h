/* Lines for kprobe_events or uprobe_events, and the sites that get none. */
#pragma once

#include "analyzer/probe/arguments/arguments.h"

struct probe_definition {
	struct probe_point point; /* if it is refused, the rest is not set */
	const char *request; /* the specification that it comes from */
	const char *group, *event;
	const char *place; /* [MODULE:]SYMBOL+OFFSET, or PATH:OFFSET */
	const struct probe_argument *arguments; /* also those that cannot be had */
	size_t argument_count;
};

/* A zeroed one is empty. Its text belongs to the target. */
struct probe_definitions {
	VECTOR(struct probe_definition) taken, refused;
	struct hash_table event_names;
};

/* Whatever is left out is told to the target's warnings. A spec with no definition is an error. */
must_check struct pp_error *probe_define(struct probe_target *target,
					 const struct probe_spec *specs, size_t count,
					 struct probe_definitions *out);
void probe_definitions_deinit(struct probe_definitions *definitions);

/* Gives each taken point a file and a line, where DWARF has them. */
must_check struct pp_error *probe_definitions_add_lines(struct probe_target *target,
							struct probe_definitions *definitions);

/* Appends " NAME=FETCH" for each argument that can be had, with @separator for the blank. */
void probe_definition_put_arguments(struct buffer *out, const struct probe_definition *definition,
				    char separator);

/* Appends the whole definition, with no end of line. */
void probe_definition_put(struct buffer *out, const struct probe_definition *definition,
			  char separator);
