/*
 * Trouble that does not stop the job. Each distinct text is kept once, and they are read back in
 * an order that does not depend on scheduling. Any thread may add.
 */
#pragma once

#include <pthread.h>

#include "formats/base/text.h"

enum severity {
	SEVERITY_WARNING, /* results are incomplete; fails --strict */
	SEVERITY_NOTE, /* worth knowing, but nothing is wrong */
	SEVERITY_DETAIL, /* shown with -v */
};

struct warning {
	enum severity severity;
	double percent; /* of the samples, that it affects; 0 if it does not say */
	const char *text; /* the file, the cause and the next step */
};

struct warnings {
	pthread_mutex_t lock;
	struct string_pool texts;
	VECTOR(struct warning) list;
};

#define WARNINGS_INIT                             \
	{                                         \
		.lock = PTHREAD_MUTEX_INITIALIZER \
	}

/*
 * The warning is dropped if @warnings is NULL, or if memory runs out, which soon fails the job
 * anyway.
 */
void warnings_add_share(struct warnings *warnings, enum severity severity, double percent,
			const char *format, ...) printf_like(4, 5);

#define warnings_add(warnings, severity, ...) \
	warnings_add_share((warnings), (severity), 0, __VA_ARGS__)
#define warn(warnings, ...) warnings_add((warnings), SEVERITY_WARNING, __VA_ARGS__)
#define note(warnings, ...) warnings_add((warnings), SEVERITY_NOTE, __VA_ARGS__)
#define detail(warnings, ...) warnings_add((warnings), SEVERITY_DETAIL, __VA_ARGS__)

/* These take the percentage of samples affected, before the format. The largest comes first. */
#define warn_share(warnings, ...) warnings_add_share((warnings), SEVERITY_WARNING, __VA_ARGS__)
#define note_share(warnings, ...) warnings_add_share((warnings), SEVERITY_NOTE, __VA_ARGS__)

/* Puts ->list in its final order. Needs sole access. */
void warnings_sort(struct warnings *warnings);
void warnings_deinit(struct warnings *warnings);
