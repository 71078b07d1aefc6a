/* The kernel's code as it really ran: the capture's kcore, and the TEXT_POKE records over it. */
#pragma once

#include "analyzer/session/analysis.h"
#include "formats/kernel/kcore.h"

struct placed_poke {
	uint64_t addr;
	const struct text_poke_record *record; /* later ones lie later in their array */
};

typedef VECTOR(struct placed_poke) poke_vector;

struct running_kernel {
	struct kernel_space *space;
	uint64_t time; /* at which the addresses in its code are named */
	struct kcore kcore;
	const struct arch *arch; /* of the kcore */
	poke_vector pokes; /* by address, then by time */
};

/* @kernel needs running_kernel_deinit(), also on failure.  */
must_check struct pp_error *running_kernel_init(struct running_kernel *kernel,
						struct analysis *analysis);
void running_kernel_deinit(struct running_kernel *kernel);

/* The pokes that touch @size bytes at @addr, in time order. */
must_check struct pp_error *running_kernel_pokes(const struct running_kernel *kernel, uint64_t addr,
						 uint64_t size, poke_vector *out);

/* Writes what of @bytes at @bytes_addr falls into @code, which has @size bytes at @addr. */
void overlay_bytes(uint8_t *code, uint64_t addr, uint64_t size, uint64_t bytes_addr,
		   struct bytes bytes);
