#include "analyzer/walk/chain_top.h"

/* How many calls may be made between a sample and its interrupt. */
#define MOST_CALLS_SINCE 4

/* Unnamed code in one file may be one function, and a caller that is left out misleads less. */
static bool is_same_function(const struct frame *a, const struct frame *b)
{
	return a->function == b->function && a->place.object == b->place.object;
}

/* Cuts @chain down to the sampled function's callers. Sets @is_right if it can stay as it was. */
static struct pp_error *find_callers(struct sample_work *work, struct bytes *chain, bool *is_right)
{
	const struct sample *sample = &work->sample;
	const struct address_context context = { work->space, sample->moment.clock,
						 sample_mode(sample->raw) };
	struct chain_reader reader = { *chain, sample->raw->big_endian, context.mode };
	bool is_precise =
		attr_precise_ip(&sample->raw->event->attr) || sample->raw->misc & MISC_EXACT_IP;
	struct analysis *analysis = work->resolver->analysis;
	const struct frame *leaf, *frame;

	TRY(resolve_address(analysis, &context, sample->ip, &leaf));
	for (size_t depth = 0; depth <= MOST_CALLS_SINCE && chain_next(&reader); depth++) {
		if (reader.mode != context.mode)
			break;
		TRY(resolve_address(analysis, &context, reader.addr - reader.is_caller, &frame));
		if (is_same_function(frame, leaf) && (!depth || leaf->function)) {
			*is_right = !depth && !is_precise;
			*chain = reader.rest;
			break;
		}
		/* The sampled function has returned, though not to one that is only just starting.
		 */
		if (!depth && frame->function && !frame->place.offset)
			*chain = reader.rest;
		else if (!depth)
			*chain = (struct bytes){ reader.rest.data - CHAIN_ENTRY_SIZE,
						 reader.rest.size + CHAIN_ENTRY_SIZE };
	}
	return NULL;
}

struct pp_error *chain_top_correct(struct sample_work *work, struct bytes chains[2])
{
	const struct sample *sample = &work->sample;
	struct buffer *made = &work->resolver->corrected_chain;
	bool big_endian = sample->raw->big_endian, is_right = false;
	enum cpu_mode mode = sample_mode(sample->raw);
	struct bytes callers = chains[mode == MODE_USER];

	if ((mode != MODE_KERNEL && mode != MODE_USER) || !sample->ip ||
	    chain_is_marker(sample->ip) || (!chains[0].size && !chains[1].size))
		return NULL;
	if (mode == MODE_USER)
		chains[0].size = 0; /* the kernel was entered after the sample */
	TRY(find_callers(work, &callers, &is_right));
	if (is_right)
		return NULL;
	made->size = 0;
	chain_put(made, big_endian, mode == MODE_USER ? CONTEXT_USER : CONTEXT_KERNEL);
	chain_put(made, big_endian, sample->ip);
	buffer_put(made, callers.data, callers.size);
	chains[mode == MODE_USER] = buffer_bytes(made);
	return buffer_check(made);
}
