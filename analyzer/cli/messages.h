/* Everything that goes to stderr: errors, warnings and the progress line. */
#pragma once

#include "formats/base/progress.h"
#include "formats/base/warnings.h"

/* "postperf: <label><text>" */
void message_print(const char *label, const char *text);

/* Prints those of at most @loudest severity. */
void message_print_warnings(struct warnings *warnings, enum severity loudest);

/*
 * Call it once. If stderr is a terminal, a line is drawn there once the run has taken a second,
 * with a bar while the work says how far it is. Otherwise nobody listens.
 */
struct progress progress_line(void);
/* Wipes the line for good, before anything else uses the terminal. */
void progress_line_end(void);
