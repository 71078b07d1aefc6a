/* Takes the terminal over, and gives it back however the process ends. One at a time. */
#pragma once

#include "formats/base/error.h"

struct terminal_traits {
	bool is_utf8, has_color;
};

must_check struct pp_error *terminal_open(bool wants_color, struct terminal_traits *out);
/* Does nothing if it is not open. */
void terminal_close(void);
