/* The order of a table's lines, flat or nested. */
#pragma once

#include "analyzer/report/report.h"

/* Sorts table->entries, and fills table->outline if the report is a hierarchy. */
must_check struct pp_error *table_put_in_order(struct report *report, struct report_table *table);
