/* -D of script and report: every record, as its bytes and then decoded. */
#pragma once

#include "analyzer/views/script/script_text.h"

/* Of @walk, the filter and the chains count. If @format has events, script's lines follow too. */
must_check struct pp_error *raw_dump_write(const struct script_format *format,
					   const struct walk *walk, bool in_file_order);

/* Each puts what follows a record's name, with the last newline. */
void raw_dump_put_sample(struct buffer *out, const struct arch *arch, const struct record *record,
			 const struct perf_sample *sample);
must_check struct pp_error *raw_dump_put_untimed(struct buffer *out, const struct record *record);
