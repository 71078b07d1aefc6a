/*
 * Where results go: standard output, or a file that appears whole or not at all. Every writer takes
 * one, so that a large result is never in memory at once.
 */
#pragma once

#include <sys/types.h>

#include "formats/base/buffer.h"

struct output {
	struct buffer text; /* compose here, and call output_drain() now and then */
	const char *path; /* NULL for stdout */
	char *volatile temp_path; /* of the file until it is committed */
	int fd;
	mode_t mode; /* that the file gets when it is committed; until then it is private */
	bool is_terminal;
	bool color; /* results may have colour */
	void (*clear_terminal)(void); /* optional: called before the terminal is written to */
	/*
	 * Optional. Sees the text before any is written, and may change @fd. The text gathers until
	 * this returns true, or until it is committed.
	 */
	bool (*redirect)(struct output *output);
};

/* @path may be NULL or "-". */
must_check struct pp_error *output_open(struct output *output, const char *path);

/* Lets nobody read the file who cannot read @input_path: a file, a capture's directory or "-". */
void output_keep_as_private_as(struct output *output, const char *input_path);

/* Writes ->text if much has gathered. PP_ESTOPPED means that the reader closed the pipe. */
must_check struct pp_error *output_drain(struct output *output);
/* Writes ->text, then @data. */
must_check struct pp_error *output_write(struct output *output, const void *data, size_t size);

/* Writes the rest and gives the file its name. */
must_check struct pp_error *output_commit(struct output *output);
/* Removes a file that was not committed. */
void output_deinit(struct output *output);

/* Removes the file being written. Safe in a signal handler. */
void output_abandon(const struct output *output);
