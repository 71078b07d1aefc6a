/* What to say of an option that a command lacks, though perf or another command has it. */
#pragma once

#include "formats/base/error.h"

/* Names the nearest equivalent, which is @advice if that is not NULL. NULL for an unheard-of name.
 */
must_check struct pp_error *missing_option_error(const char *name, const char *advice);
