/* A profile narrowed to one command or thread, without reading the capture again. */
#pragma once

#include "analyzer/profile/profile.h"

struct task_zoom {
	const struct task *task;
	bool whole_command; /* every thread of that name */
};

/* @out borrows from @whole, which was built by thread. Free it with profile_destroy(). */
must_check struct pp_error *profile_zoom(const struct profile *whole, struct task_zoom zoom,
					 struct profile **out);

struct thread_share {
	const struct task *task;
	uint64_t samples;
};

typedef VECTOR(struct thread_share) thread_share_vector;

/* The threads called @comm, or all if that is NULL. The busiest comes first. */
must_check struct pp_error *profile_threads(const struct profile *profile, const char *comm,
					    thread_share_vector *out);
