/* The user's pager, which is the only program that postperf starts. */
#pragma once

#include "formats/io/output.h"

/* If @output is a terminal and PAGER is set, results that outgrow the screen go to the pager. */
void pager_offer(struct output *output);

/* Waits until the user leaves the pager. Fails if the results went to one that did not work. */
must_check struct pp_error *pager_finish(void);

/* The same for a run that the signal @number ends. Safe in a signal handler. */
void pager_abandon(int number);
