/* The sort keys of each kind's table. */
#pragma once

#include "analyzer/latency/latency.h"

/* Fills in the keys of @table, whose kind is set. Errors are PP_EUSAGE. */
must_check struct pp_error *latency_choose_keys(struct latency *latency, const string_vector *names,
						struct latency_table *table);

/* Whether @table needs the names of code, and whether those of callers too. */
bool latency_table_names_code(const struct latency_table *table);
bool latency_table_needs_chains(const struct latency_table *table);
