/* The values of the sort keys that read each sample. Equal sets of them are one pointer. */
#pragma once

#include "analyzer/profile/sort_keys.h"

struct sample_values {
	struct bytes packed; /* all the items, to be hashed and compared */
	size_t count;
	struct {
		const struct sort_key *key;
		struct key_value value;
	} items[];
};

/* Shared by the threads of a walk. Zeroed, with its lock initialised, it is empty. */
struct value_store {
	pthread_mutex_t lock;
	struct hash_table sets;
	struct string_pool texts; /* its arena holds the sets too */
};

/* One for each thread, zeroed at first. */
struct value_reader {
	struct hash_table sets; /* those that it has met, which need no lock */
	struct buffer packed;
	const struct sample_values *last; /* neighbours are often alike */
};

/* Reads those of @keys that have an of_sample function. */
must_check struct pp_error *sample_values_read(struct value_store *store,
					       struct value_reader *reader,
					       const struct sort_key *const *keys, size_t key_count,
					       const struct sample *sample,
					       const struct sample_values **out);
void value_store_deinit(struct value_store *store);
void value_reader_deinit(struct value_reader *reader);

/* @key must be one of those that were read. */
struct key_value sample_value(const struct sample_values *values, const struct sort_key *key);

/* By content. */
int key_value_compare(const struct sort_key *key, struct key_value a, struct key_value b);
int sample_values_compare(const struct sample_values *a, const struct sample_values *b);
