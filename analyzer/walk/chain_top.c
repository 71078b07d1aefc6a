#include "analyzer/walk/chain_top.h"

#include "analyzer/code/code_flow.h"

/* How many calls may be made between a sample and its interrupt. */
#define MOST_CALLS_SINCE 4
/* How far into a function that was called since then the interrupt may come. */
#define MOST_BYTES_SINCE 256
#define KNOWN_CALLS 4096

struct known_call {
	const struct function *caller, *callee;
	bool is_made;
};

/* The top of a recorded chain, with what is left of the chain from each frame on. */
struct top_frames {
	const struct frame *frames[MOST_CALLS_SINCE + 1];
	struct bytes from[MOST_CALLS_SINCE + 2];
	size_t count;
};

/* Unnamed code in one file may be one function, and a caller that is left out misleads less. */
static bool is_same_function(const struct frame *a, const struct frame *b)
{
	return a->function == b->function && a->place.object == b->place.object;
}

static struct pp_error *calls_directly(struct resolver *resolver, const struct frame *caller,
				       const struct frame *callee, bool *out)
{
	uint64_t hash =
		hash_combine(hash_u64((uintptr_t)caller->function), (uintptr_t)callee->function);
	const struct place *from = &caller->place, *to = &callee->place;
	struct known_call *known;

	*out = false;
	if (!caller->function || !callee->function || !from->image || !from->symbol || !to->symbol)
		return NULL;
	if (!resolver->known_calls)
		resolver->known_calls = calloc(KNOWN_CALLS, sizeof(*known));
	if (!resolver->known_calls)
		return error_no_memory();
	known = &resolver->known_calls[hash % KNOWN_CALLS];
	if (known->caller != caller->function || known->callee != callee->function) {
		TRY(function_calls(from->image, from->symbol, to->image, to->symbol, out));
		*known = (struct known_call){ caller->function, callee->function, *out };
	}
	*out = known->is_made;
	return NULL;
}

/*
 * @leaf has returned, and its caller may have called others since. That caller is the frame whose
 * code calls @leaf, or the outermost of several in a row. If no code shows it, every frame that may
 * be newer than the sample goes.
 */
static struct pp_error *count_newer_frames(struct resolver *resolver, const struct top_frames *top,
					   const struct frame *leaf, size_t *out)
{
	bool was_found = false, calls;

	for (size_t depth = 0; depth < top->count; depth++) {
		TRY(calls_directly(resolver, top->frames[depth], leaf, &calls));
		if (calls && top->frames[depth]->place.offset) {
			*out = depth;
			was_found = true;
		} else if (was_found) {
			break;
		}
	}
	if (was_found)
		return NULL;
	*out = 0;
	while (*out < MIN(top->count, MOST_CALLS_SINCE) && top->frames[*out]->function &&
	       top->frames[*out]->place.offset < MOST_BYTES_SINCE)
		++*out;
	return NULL;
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
	struct top_frames top = { .from[0] = *chain };
	const struct frame *leaf, *frame;
	size_t newer;

	TRY(resolve_address(analysis, &context, sample->ip, &leaf));
	for (size_t depth = 0; depth <= MOST_CALLS_SINCE && chain_next(&reader); depth++) {
		if (reader.mode != context.mode)
			break;
		TRY(resolve_address(analysis, &context, reader.addr - reader.is_caller, &frame));
		if (is_same_function(frame, leaf) && (!depth || leaf->function)) {
			*is_right = !depth && !is_precise;
			*chain = reader.rest;
			return NULL;
		}
		top.frames[top.count++] = frame;
		top.from[depth] = (struct bytes){ reader.rest.data - CHAIN_ENTRY_SIZE,
						  reader.rest.size + CHAIN_ENTRY_SIZE };
		top.from[depth + 1] = reader.rest;
	}
	TRY(count_newer_frames(work->resolver, &top, leaf, &newer));
	*chain = top.from[newer];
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
