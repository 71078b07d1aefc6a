/* The idioms of an architecture that a listing must know beyond decoding. Any hook may be NULL. */
#pragma once

#include "formats/target/insn.h"
#include "formats/target/site_table.h"

struct listing_rules {
	const struct site_table *site_tables; /* beyond those that every kernel has */
	size_t site_table_count;
};
