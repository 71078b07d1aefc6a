/* What stands behind the public library's handles. */
#pragma once

#include "analyzer/library/postperf.h"
#include "analyzer/profile/profile.h"

struct postperf_session {
	struct inputs inputs;
	struct warnings warnings;
	bool is_in_use; /* so its inputs may no longer change */
	bool warnings_are_sorted;
	struct arena arena;
};

struct postperf_capture {
	struct postperf_session *session;
	struct analysis *analysis;
	struct filter_options filters; /* its vectors are in @arena */
	bool wants_sources;
	struct arena arena;
	struct postperf_frame last_named;
	struct profile *profile; /* made for the first listing */
	struct annotator *annotator;
};

/* Starts a call that reads the inputs and may add warnings. */
static inline void session_use(struct postperf_session *session)
{
	session->is_in_use = true;
	session->warnings_are_sorted = false;
}

/* What a callback's answer means inside. */
static inline struct pp_error *stop_if(int answer)
{
	return answer ? error_new(PP_ESTOPPED, "the caller wants no more") : NULL;
}

/* The public error is the inner one under another name. A stop is no error. */
static inline struct postperf_error *published(struct pp_error *error)
{
	if (error && error->code == PP_ESTOPPED) {
		error_free(error);
		return NULL;
	}
	return (struct postperf_error *)error;
}
