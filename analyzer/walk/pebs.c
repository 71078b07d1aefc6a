#include "analyzer/walk/pebs.h"

#include "analyzer/rewind/rewind.h"
#include "analyzer/session/saved_kcore.h"
#include "formats/perf/chain.h"

#define LONGEST_INSN 15

/* One thread's state, made when its first precise sample comes. */
struct pebs {
	struct rewinder *rewinder;
	const struct arch *arch;
	const struct perf_event *last_event;
	bool last_is_late;
	bool has_read_kcore;
	struct kcore kcore;
	struct buffer chain;
};

void pebs_destroy(struct pebs *pebs)
{
	if (!pebs)
		return;
	rewinder_destroy(pebs->rewinder);
	kcore_deinit(&pebs->kcore);
	buffer_deinit(&pebs->chain);
	free(pebs);
}

static struct pp_error *start_rewinding(struct resolver *resolver)
{
	auto_free struct pebs *pebs = calloc(1, sizeof(*pebs));

	if (!pebs)
		return error_no_memory();
	TRY(analysis_arch(resolver->analysis, &pebs->arch));
	TRY(rewinder_create(&pebs->rewinder));
	resolver->pebs = take(pebs);
	return NULL;
}

static struct pp_error *find_running_code(struct resolver *resolver, struct rewind_point *point)
{
	struct pebs *pebs = resolver->pebs;
	size_t below;

	if (!pebs->has_read_kcore)
		TRY(analysis_read_kcore(resolver->analysis, &pebs->kcore));
	pebs->has_read_kcore = true;
	below = vector_count_at_most(&pebs->kcore.ranges, addr, point->addr);
	if (below) {
		const struct kcore_range *range = &pebs->kcore.ranges.items[below - 1];

		point->running = (struct code){ range->bytes, range->addr, point->addr };
	}
	return NULL;
}

static struct pp_error *find_point(const struct sample_work *work, uint64_t addr,
				   struct rewind_point *out)
{
	const struct frame *frame;

	TRY(resolve_code_address(&work->sample, addr, &frame));
	*out = (struct rewind_point){ addr, frame->mode == MODE_KERNEL, frame->place.image,
				      frame->place.link_addr };
	return out->in_kernel ? find_running_code(work->resolver, out) : NULL;
}

static struct pp_error *make_request(const struct sample_work *work, struct rewind_request *request)
{
	struct branch_entry newest;

	TRY(find_point(work, work->sample.ip, &request->sample));
	request->counts_kernel = !attr_has(&work->sample.raw->event->attr, ATTR_EXCLUDE_KERNEL);
	request->has_branch = event_records_every_branch(work->sample.raw->event) &&
			      sample_branch(work->sample.raw, 0, &newest) && !newest.aborted &&
			      newest.to;
	if (!request->has_branch) {
		request->was_branched_to =
			sample_branch(work->sample.raw, 0, &newest) && newest.to == work->sample.ip;
		return NULL;
	}
	TRY(find_point(work, newest.from, &request->from));
	return find_point(work, newest.to, &request->to);
}

/*
 * Frame pointers miss the newest return address at a function's first byte. After a recursive call
 * they show an older one that looks the same, and that is a caller to keep.
 */
static bool shows_older_call(const struct sample_work *work, const struct rewind_request *request)
{
	const struct rewind_point *from = &request->from, *to = &request->sample;
	const struct symbol *caller;

	if (to->in_kernel || (work->sample.raw->event->attr.sample_type & SAMPLE_STACK_USER) ||
	    !from->image || from->image != to->image)
		return false;
	caller = symtab_function_at(&from->image->symbols, from->link_addr);
	return caller && caller->addr == to->link_addr;
}

/*
 * Back across a return, the recorded address becomes the caller. Back across a call, the call's
 * return address goes, if the chain has it.
 */
static struct pp_error *mend_chain(const struct sample_work *work, enum flow crossed,
				   struct bytes *chain)
{
	struct chain_reader top = { *chain, work->sample.raw->big_endian }, caller;
	struct buffer *mended = &work->resolver->pebs->chain;
	struct bytes rest;

	if (!chain_next(&top) || top.addr != work->sample.raw->ip)
		return NULL;
	mended->size = 0;
	buffer_put(mended, chain->data, chain->size - top.rest.size - CHAIN_ENTRY_SIZE);
	rest = bytes_from(*chain, mended->size + (crossed == FLOW_RETURN ? 0 : CHAIN_ENTRY_SIZE));
	caller = top;
	if (crossed == FLOW_CALL && chain_next(&caller) && caller.is_caller &&
	    caller.addr - work->sample.ip - 1 < LONGEST_INSN)
		rest = caller.rest;
	chain_put(mended, work->sample.raw->big_endian, work->sample.ip);
	buffer_put(mended, rest.data, rest.size);
	*chain = buffer_bytes(mended);
	return buffer_check(mended);
}

/* The user's chain is right as it is, and whatever the kernel's has came later. */
static struct pp_error *move_into_kernel(struct sample_work *work)
{
	struct perf_sample *moved =
		arena_copy(&work->resolver->moved_samples, work->sample.raw, sizeof(*moved));

	if (!moved)
		return error_no_memory();
	moved->misc = (uint16_t)((moved->misc & ~MISC_MODE_MASK) | MODE_KERNEL);
	work->resolver->has_moved_samples = true;
	work->sample.raw = moved;
	work->queries[0].context.mode = MODE_KERNEL;
	return NULL;
}

struct pp_error *pebs_rewind(struct sample_work *work, struct bytes *chain)
{
	const struct perf_sample *raw = work->sample.raw;
	struct resolver *resolver = work->resolver;
	struct rewind_request request = { 0 };
	struct rewound rewound;
	struct pebs *pebs;

	if (resolver->analysis->inputs->no_rewind)
		return NULL;
	if (!resolver->pebs)
		TRY(start_rewinding(resolver));
	pebs = resolver->pebs;
	if (pebs->last_event != raw->event) {
		pebs->last_event = raw->event;
		pebs->last_is_late = event_needs_rewind(raw->event, pebs->arch,
							&resolver->analysis->capture->features);
	}
	if (!pebs->last_is_late)
		return NULL;
	work->sample.rewind = raw->misc & MISC_EXACT_IP ? PEBS_EXACT : PEBS_LEFT_ALONE;
	if (work->sample.rewind == PEBS_EXACT ||
	    (sample_mode(raw) != MODE_KERNEL && sample_mode(raw) != MODE_USER))
		return NULL;
	TRY(make_request(work, &request));
	TRY(rewind_sample(pebs->rewinder, &request, &rewound));
	if (rewound.method == REWIND_NONE)
		return NULL;
	work->sample.rewind = rewound.method == REWIND_BY_BRANCH ? PEBS_BY_BRANCH : PEBS_BY_PROOF;
	work->sample.ip = rewound.addr;
	if (rewound.crossed == FLOW_SYSTEM)
		return move_into_kernel(work);
	if (rewound.crossed == FLOW_CALL && shows_older_call(work, &request))
		rewound.crossed = FLOW_JUMP;
	return chain ? mend_chain(work, rewound.crossed, chain) : NULL;
}
