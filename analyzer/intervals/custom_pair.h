/* The user's own kind of interval, as the user wrote it. Zeroed means none. */
#pragma once

#include "formats/base/text.h"

struct custom_pair {
	const char *begin, *end;
	string_vector keys; /* each FIELD, or BEGIN_FIELD=END_FIELD */
};
