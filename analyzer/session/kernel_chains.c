#include "analyzer/session/kernel_chains.h"

#include "formats/perf/chain.h"

#define LONGEST_CHAIN (UINT16_MAX / CHAIN_ENTRY_SIZE + 1)

/* A marker in mid-chain starts a chain of its own: an interrupted address and its callers. */
static struct pp_error *visit_sample(const struct perf_sample *sample, uint64_t clock,
				     uint64_t *addrs, kernel_chain_visitor *visit, void *context)
{
	struct chain_reader reader = { sample->chain, sample->big_endian, sample_mode(sample) };
	struct kernel_chain chain = { clock, sample->tid, addrs, 0 };

	while (chain_next(&reader) && reader.mode == MODE_KERNEL) {
		if (chain.depth && !reader.is_caller) {
			TRY(visit(context, &chain));
			chain.depth = 0;
		}
		addrs[chain.depth++] = reader.addr;
	}
	if (!chain.depth && sample_mode(sample) == MODE_KERNEL && sample->ip)
		addrs[chain.depth++] = sample->ip;
	return chain.depth ? visit(context, &chain) : NULL;
}

struct chain_walk {
	const struct capture *capture;
	uint64_t *addrs;
	kernel_chain_visitor *visit;
	void *context;
};

static struct pp_error *visit_record(void *context, const struct record *record, uint64_t position)
{
	const struct chain_walk *walk = context;
	struct perf_sample sample;

	if (!sample_decode_any(&walk->capture->events, record, &sample))
		return NULL;
	return visit_sample(&sample, capture_moment(walk->capture, sample.time, position).clock,
			    walk->addrs, walk->visit, walk->context);
}

static struct pp_error *walk_kernel_chains(void *source, kernel_chain_visitor *visit, void *context)
{
	auto_free uint64_t *addrs = calloc(LONGEST_CHAIN, sizeof(*addrs));
	const struct capture *capture = source;

	if (!addrs)
		return error_no_memory();
	/* Such chains are no evidence of where anything was. */
	if (capture->named_frames.count)
		return NULL;
	return capture_each_record(capture, BIT(RECORD_SAMPLE), visit_record,
				   &(struct chain_walk){ capture, addrs, visit, context });
}

struct kernel_chain_source kernel_chains_of(struct capture *capture)
{
	return (struct kernel_chain_source){ walk_kernel_chains, capture };
}
