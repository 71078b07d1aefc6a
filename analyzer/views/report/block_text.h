/* The tables of report --total-cycles. */
#pragma once

#include "analyzer/views/report/report_text.h"

must_check struct pp_error *put_blocks(struct buffer *out, const struct report *report,
				       const struct report_table *table,
				       const struct report_style *style);
must_check struct pp_error *put_blocks_json(struct json *json, const struct report *report,
					    const struct report_table *table,
					    const struct report_style *style);
