/* report --tasks, --mmaps and -T. */
#pragma once

#include "analyzer/report/task_list.h"
#include "formats/base/json.h"
#include "formats/io/output.h"

must_check struct pp_error *put_tasks(struct output *output, bool as_json,
				      const struct analysis *analysis, bool with_maps);

must_check struct pp_error *put_thread_counts(struct buffer *out, const struct capture *capture,
					      const thread_counts *counts);
void put_thread_counts_json(struct json *json, const thread_counts *counts);
