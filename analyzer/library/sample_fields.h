/* A tracepoint's text and fields, as the public library gives them. */
#pragma once

#include "analyzer/library/handles.h"

/* Holds what one sample's members point to. Zeroed at first. */
struct field_store {
	struct arena arena;
	struct buffer text;
};

/* Fills in those members of @out. They last until the next call. */
must_check struct pp_error *sample_fields_publish(struct field_store *store,
						  const struct analysis *analysis,
						  const struct sample *sample,
						  struct postperf_sample *out);
void field_store_deinit(struct field_store *store);
