/* The counts of perf stat record, as text and as JSON. */
#pragma once

#include "analyzer/counts/counts.h"
#include "formats/io/output.h"

/* As perf stat report prints them. With a @separator, as its -x does. */
must_check struct pp_error *put_counts_text(struct output *output, const struct capture *capture,
					    const struct count_options *options,
					    const char *separator);
must_check struct pp_error *put_counts_json(struct output *output, const struct capture *capture,
					    const struct count_options *options);
/* Each counter's readings, as perf script prints them. */
must_check struct pp_error *put_count_readings(struct output *output, const struct capture *capture,
					       struct warnings *warnings);
