/* Everything that goes to stderr: errors, warnings and the progress line. */
#pragma once

#include "formats/base/progress.h"
#include "formats/base/warnings.h"

/* "postperf: <label><text>" */
void message_print(const char *label, const char *text);

/* Prints those of at most @loudest severity. */
void message_print_warnings(struct warnings *warnings, enum severity loudest);

/* Draws a bar once the run has taken a second. Nobody listens unless stderr is a terminal. */
struct progress progress_line(void);
/* Wipes the bar for good, before anything else uses the terminal. */
void progress_line_end(void);
