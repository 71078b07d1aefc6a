/* doctor --fetch-script: a shell script that gets the missing images from debuginfod servers. */
#pragma once

#include "analyzer/doctor/diagnosis.h"

void put_fetch_script(struct buffer *out, const struct diagnosis *diagnosis);
