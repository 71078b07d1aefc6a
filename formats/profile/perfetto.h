/* Perfetto's own trace format: a track for each task and CPU, with its spans and its samples. */
#pragma once

#include "formats/io/output.h"
#include "formats/profile/stack_set.h"

/* @set must keep each sample. */
must_check struct pp_error *perfetto_write(const struct stack_set *set, struct output *output);
