/* Which samples count, as the user wrote it. Zeroed means all. */
#pragma once

#include "formats/base/text.h"

struct filter_options {
	string_vector comms, pids, tids, cpus, dsos, symbols, events;
	const char *time;
};
