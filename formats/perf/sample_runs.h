/*
 * The first pass needs only the count and the times of consecutive samples. Several threads scout
 * for such runs beforehand, each from a guess at where records start. A run is used only if the
 * pass arrives exactly at its start, so a wrong guess costs time and nothing else.
 */
#pragma once

#include "formats/perf/capture.h"

struct sample_run {
	const uint8_t *start;
	size_t size;
	uint64_t count, first_time, last_time;
};

/* Zeroed, it has none. */
struct scouted_runs {
	VECTOR(struct sample_run) runs; /* by start */
	size_t next;
};

must_check struct pp_error *scout_sample_runs(const struct capture *capture,
					      const struct blob *source, struct bytes stream,
					      unsigned int threads, struct scouted_runs *out);

/* The samples at the start of @stream, up to about @room bytes. Calls come in file order. */
struct sample_run sample_run_at(const struct capture *capture, struct scouted_runs *scouted,
				struct bytes stream, size_t room);
