#include "analyzer/kernel/evidence/evidence.h"

#include "formats/base/arena.h"
#include "formats/base/hash_table.h"
#include "formats/base/keyed_sort.h"

/* Far more than any decision needs, and a bound on memory. */
#define MOST_KEPT (1U << 20)

struct gatherer {
	struct arena arena;
	struct hash_table chains; /* a set of their hashes */
	struct hash_table by_addr;
};

static struct pp_error *note_address(struct gatherer *gatherer, uint64_t addr,
				     struct seen_address **out)
{
	*out = hash_table_get(&gatherer->by_addr, addr);
	if (*out)
		return NULL;
	*out = arena_new(&gatherer->arena, struct seen_address);
	if (!*out)
		return error_no_memory();
	(*out)->addr = addr;
	return hash_table_put(&gatherer->by_addr, addr, *out);
}

static struct pp_error *note_chain(void *context, const struct kernel_chain *chain)
{
	struct gatherer *gatherer = context;
	uint64_t hash = hash_bytes(chain->addrs, chain->depth * sizeof(*chain->addrs), 0);
	struct seen_address *callee = NULL, *seen;

	if (gatherer->by_addr.count >= MOST_KEPT || hash_table_get(&gatherer->chains, hash))
		return NULL;
	if (gatherer->chains.count < MOST_KEPT)
		TRY(hash_table_put(&gatherer->chains, hash, gatherer));
	for (size_t i = 0; i < chain->depth; i++) {
		TRY(note_address(gatherer, chain->addrs[i], &seen));
		seen->was_sampled |= i == 0;
		if (callee && callee != seen && !callee->first_caller) {
			callee->first_caller = seen->addr;
			seen->is_witness = true;
		}
		callee = seen;
	}
	return NULL;
}

static void gatherer_deinit(struct gatherer *gatherer)
{
	hash_table_deinit(&gatherer->chains);
	hash_table_deinit(&gatherer->by_addr);
	arena_deinit(&gatherer->arena);
}

struct pp_error *evidence_gather(const struct kernel_chain_source *chains, struct evidence *out)
{
	cleanup(gatherer_deinit) struct gatherer gatherer = { 0 };
	struct seen_address *seen;

	if (chains->walk)
		TRY(chains->walk(chains->source, note_chain, &gatherer));
	hash_table_for_each(seen, &gatherer.by_addr)
		TRY(vector_push(&out->seen, *seen));
	return vector_sort_by(&out->seen, addr);
}

void evidence_deinit(struct evidence *evidence)
{
	vector_deinit(&evidence->seen);
}
