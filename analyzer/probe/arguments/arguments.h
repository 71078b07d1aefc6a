/* The arguments of a probe at one point. */
#pragma once

#include "analyzer/probe/arguments/variables.h"

struct probe_argument {
	const char *request; /* as the user wrote it, or the name of one of $params or $vars */
	const char *name;
	const char *fetch; /* OPERAND:TYPE; NULL if it cannot be had here */
	const char *problem; /* why not, completing "REQUEST …" */
	bool is_mistake; /* no such variable or member, or a type that does not fit */
	bool is_implied; /* by $params or $vars */
};

typedef VECTOR(struct probe_argument) argument_vector;

/* Fills @out for [NAME=]EXPRESSION[:TYPE][@user], $params and $vars. Names are made distinct. */
must_check struct pp_error *arguments_resolve(struct probe_point *point,
					      const string_vector *requests, argument_vector *out);

/* Sets ->fetch or ->problem for @variable as a whole. */
must_check struct pp_error *argument_of_variable(struct probe_point *point,
						 struct variable *variable,
						 struct probe_argument *out);
