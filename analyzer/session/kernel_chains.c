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

static struct pp_error *walk_kernel_chains(void *source, kernel_chain_visitor *visit, void *context)
{
	auto_free uint64_t *addrs = calloc(LONGEST_CHAIN, sizeof(*addrs));
	const struct capture *capture = source;

	if (!addrs)
		return error_no_memory();
	/* Such chains are no evidence of where anything was. */
	if (capture->named_frames.count)
		return NULL;
	vector_for_each(chunk, &capture->chunks) {
		auto_chunk struct chunk held = { 0 };
		struct perf_sample sample;
		struct record record;

		TRY(capture_hold(capture, chunk, &held));
		for (struct bytes rest = held.records;
		     record_next(&rest, capture->big_endian, &record);) {
			if (record.type == RECORD_SAMPLE &&
			    sample_decode_any(&capture->events, &record, &sample))
				TRY(visit_sample(&sample,
						 capture_moment(capture, sample.time,
								chunk_position_of(&held, &record))
							 .clock,
						 addrs, visit, context));
		}
	}
	return NULL;
}

struct kernel_chain_source kernel_chains_of(struct capture *capture)
{
	return (struct kernel_chain_source){ walk_kernel_chains, capture };
}
