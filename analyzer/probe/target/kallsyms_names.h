/* Names an address so that the target's kallsyms finds it, wherever the kernel was loaded. */
#pragma once

#include "analyzer/probe/target/probe_image.h"

struct kernel_place {
	const char *symbol;
	uint64_t offset;
	bool is_anchored; /* counted from a symbol other than the one that holds the address */
	const char *refusal; /* completes "it is …"; if set, nothing else is */
};

/* @preferred is the symbol that was asked for, and is used if it holds the address; or NULL. */
must_check struct pp_error *place_of_code(struct probe_image *image, uint64_t link_addr,
					  const struct symbol *preferred, struct kernel_place *out);

/* For an operand. A module's variable is named without its module. */
struct kernel_place place_of_data(struct probe_image *image, uint64_t link_addr);
