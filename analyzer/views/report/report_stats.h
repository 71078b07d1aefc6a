/* report --stats: how many records of each type, and how many samples of each event. */
#pragma once

#include "analyzer/session/analysis.h"

must_check struct pp_error *put_report_stats(struct buffer *out, bool as_json,
					     struct analysis *analysis);
