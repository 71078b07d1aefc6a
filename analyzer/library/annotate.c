/* The public library's listings. */
#include "analyzer/annotate/annotator.h"
#include "analyzer/library/handles.h"

static struct postperf_instruction public_instruction(const struct listing *listing,
						      const struct listing_insn *insn)
{
	struct postperf_instruction instruction = {
		.address = insn->addr,
		.symbol = listing->parts.items[insn->part].name,
		.offset = insn->offset,
		.bytes = insn->bytes.data,
		.size = insn->bytes.size,
		.mnemonic = insn->mnemonic,
		.operands = insn->operands,
	};

	for (size_t event = 0; insn->counts && event < listing->event_count; event++)
		instruction.samples += insn->counts[event].samples;
	if (insn->target && insn->target->place.symbol) {
		instruction.target = insn->target->place.symbol;
		instruction.target_offset = insn->target->place.offset;
	}
	return instruction;
}

static struct pp_error *list_function(struct annotator *annotator,
				      const struct listed_function *function,
				      postperf_instruction_fn *visit, void *context)
{
	cleanup(listing_deinit) struct listing listing = { 0 };

	TRY(annotator_list(annotator, function, &listing));
	vector_for_each(insn, &listing.insns) {
		struct postperf_instruction instruction = public_instruction(&listing, insn);

		TRY(stop_if(visit(context, &instruction)));
	}
	return NULL;
}

static struct pp_error *annotate(struct postperf_capture *capture, const char *symbol,
				 postperf_instruction_fn *visit, void *context)
{
	static const struct profile_options totals = { .in_any_order = true };
	struct postperf_session *session = capture->session;
	const struct annotate_options options = { .no_demangle = session->inputs.no_demangle };
	auto_vector ranked_vector functions = { 0 };

	if (!capture->profile)
		TRY(profile_build(capture->analysis, &totals, &capture->profile));
	if (!capture->annotator)
		TRY(annotator_create(&options, capture->profile, &session->warnings,
				     &capture->annotator));
	TRY(annotator_find(capture->annotator, symbol, &functions));
	ranked_functions_sort(&functions);
	vector_for_each(ranked, &functions)
		TRY(list_function(capture->annotator, &ranked->function, visit, context));
	return NULL;
}

struct postperf_error *postperf_capture_annotate(struct postperf_capture *capture,
						 const char *symbol, postperf_instruction_fn *visit,
						 void *context)
{
	session_use(capture->session);
	return published(annotate(capture, symbol, visit, context));
}
