/* Rewinds the samples of precise events, and mends the tops of their call chains. */
#pragma once

#include "analyzer/walk/resolver.h"

/* Sets the sample's ip and rewind. @chain is the part that starts at the ip, or NULL. */
must_check struct pp_error *pebs_rewind(struct sample_work *work, struct bytes *chain);

void pebs_destroy(struct pebs *pebs);
