/*
 * Lets the reader of another format hand over its events as ordinary records, in any order. They go
 * to a spool and become chunks, so memory does not follow their number, and no later step can tell.
 */
#pragma once

#include "formats/io/spool.h"
#include "formats/perf/capture.h"

/* Zeroed, with the first two members set. The capture's byte order must be settled by then. */
struct capture_writer {
	struct capture *capture;
	const struct capture_options *options;
	struct buffer pending;
	struct spool spool;
};

/*
 * Every event's samples have an address, task, time, CPU and period. The sample_type of @attr may
 * add SAMPLE_CALLCHAIN and SAMPLE_RAW.
 */
must_check struct pp_error *capture_writer_add_event(struct capture_writer *writer,
						     struct perf_attr attr, const char *name,
						     const struct perf_event **out);

/* PP_ELIMIT if a record would pass 64 KiB. Raw data is padded with zeros, as by the kernel. */
must_check struct pp_error *capture_writer_put_sample(struct capture_writer *writer,
						      const struct perf_sample *sample);
/* Any other record, such as a task's name. @id gives its event, misc field, task, time and CPU. */
must_check struct pp_error *capture_writer_put_record(struct capture_writer *writer,
						      enum record_type type, struct bytes body,
						      const struct perf_sample *id);

/* Adds all that was put to the capture. */
must_check struct pp_error *capture_writer_finish(struct capture_writer *writer);
void capture_writer_deinit(struct capture_writer *writer);
