/* The distinct kernel addresses in a capture's samples, with which a placement can be tested. */
#pragma once

#include "formats/base/vector.h"

/* The kernel's part of one sample. */
struct kernel_chain {
	uint64_t time;
	int32_t tid;
	const uint64_t *addrs; /* the sampled address, then its callers */
	size_t depth;
};

typedef struct pp_error *kernel_chain_visitor(void *context, const struct kernel_chain *chain);

/* Reads the capture again, in file order and in the calling thread. */
struct kernel_chain_source {
	struct pp_error *(*walk)(void *source, kernel_chain_visitor *visit, void *context);
	void *source;
};

struct seen_address {
	uint64_t addr;
	uint64_t first_caller; /* 0 if it never had one */
	bool was_sampled; /* at the top of a stack, so it starts an instruction */
	/*
	 * The first caller of some address, so almost surely a return address. Taking one caller
	 * for each leaves out the many addresses at which a handler interrupted something.
	 */
	bool is_witness;
};

/* A zeroed one is empty. */
struct evidence {
	VECTOR(struct seen_address) seen; /* by address */
};

must_check struct pp_error *evidence_gather(const struct kernel_chain_source *chains,
					    struct evidence *out);
void evidence_deinit(struct evidence *evidence);

/* The index of the first address at or above @addr. */
static inline size_t evidence_first_from(const struct evidence *evidence, uint64_t addr)
{
	return addr ? vector_count_at_most(&evidence->seen, addr, addr - 1) : 0;
}
