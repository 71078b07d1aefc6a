#include "analyzer/session/program_evidence.h"

#include "analyzer/code/boundaries.h"
#include "analyzer/image/unwind_tables.h"

struct pp_error *offset_set_add(struct offset_set *set, uint64_t offset)
{
	size_t slot = hash_u64(offset) % OFFSET_SLOTS;

	if (!offset || set->count == MOST_OFFSETS_IN_SET)
		return NULL;
	set->slots = set->slots ?: calloc(OFFSET_SLOTS, sizeof(*set->slots));
	if (!set->slots)
		return error_no_memory();
	while (set->slots[slot] && set->slots[slot] != offset)
		slot = (slot + 1) % OFFSET_SLOTS;
	set->count += !set->slots[slot];
	set->slots[slot] = offset;
	return NULL;
}

void program_evidence_deinit(struct program_evidence *evidence)
{
	free(evidence->sampled.slots);
	free(evidence->returns.slots);
}

struct pp_error *visit_some_samples(const struct capture *capture, const struct timeline *timeline,
				    size_t budget, evidence_visitor *visit, void *context)
{
	/* Each visit to a chunk costs page faults, so it had better give several samples. */
	size_t step = capture->chunks.count / (budget / 32) + 1;
	size_t share = budget * step / MAX(capture->chunks.count, 1);

	for (size_t i = 0; i < capture->chunks.count; i += step) {
		auto_chunk struct chunk held = { 0 };
		struct perf_sample sample;
		struct record record;
		struct moment moment;
		struct bytes rest;

		TRY(capture_hold(capture, &capture->chunks.items[i], &held));
		rest = held.records;
		for (size_t left = share;
		     left && record_next(&rest, capture->big_endian, &record);) {
			if (record.type != RECORD_SAMPLE ||
			    !sample_decode_any(&capture->events, &record, &sample))
				continue;
			moment = capture_moment(capture, sample.time,
						chunk_position_of(&held, &record));
			TRY(visit(
				context, &sample,
				timeline_task_at(timeline, sample.pid, sample.tid, moment).space));
			left--;
		}
	}
	return NULL;
}

/* Where instructions have one size, every address starts one, and that proves nothing. */
struct pp_error *judge_sampled(const struct image *image, const struct offset_set *sampled,
			       struct tally *out)
{
	cleanup(boundaries_deinit) struct boundaries boundaries = { image->arch, image->file,
								    &image->symbols };
	bool sizes_vary = image->arch->flow && image->arch->flow->insn_alignment < 4 &&
			  !image->arch->has_mode_bit;

	for (size_t i = 0; sampled->slots && i < OFFSET_SLOTS; i++) {
		const struct elf_section *section = NULL;
		const struct symbol *function;
		struct boundary boundary;
		uint64_t addr;

		if (!sampled->slots[i])
			continue;
		if (image_link_addr_of(image, sampled->slots[i], &addr))
			section = elf_section_at(image->file, addr);
		if (!section || !elf_section_is_code(section)) {
			out->judged++;
			out->misfits++;
			continue;
		}
		function = symtab_function_at(&image->symbols, addr);
		/* Stubs are alike in every build. */
		if (!sizes_vary || !function || function->rank != SYMBOL_FUNCTION ||
		    strstr(section->name, "plt"))
			continue;
		TRY(boundaries_at(&boundaries, addr, false, &boundary));
		out->judged += boundary.kind != AT_UNKNOWN;
		out->misfits +=
			boundary.kind == AT_NO_INSTRUCTION || boundary.kind == AT_INSIDE_CALL;
	}
	return NULL;
}

/* Without frame pointers a chain takes up stray pointers to data and to functions. They pass. */
struct pp_error *judge_returns(struct image *image, const struct offset_set *returns,
			       struct tally *out)
{
	for (size_t i = 0; returns->slots && i < OFFSET_SLOTS; i++) {
		uint64_t offset = returns->slots[i];
		bool thumb = image->arch->has_mode_bit && (offset & 1);
		const struct symbol *symbol;
		uint64_t addr, next_start;
		struct code code;
		struct insn call;

		if (!offset || !image->arch->flow ||
		    !image_link_addr_of(image, offset - thumb, &addr) ||
		    !image_code(image, addr - 1, &code) ||
		    !elf_section_is_code(elf_section_at(image->file, addr - 1)))
			continue;
		code.addr = addr;
		code.thumb = thumb;
		if (image->arch->flow->call_before(&code, &call)) {
			out->judged++;
			continue;
		}
		symbol = symtab_at(&image->symbols, addr);
		TRY(tables_next_function(image, addr - 1, &next_start));
		if (next_start != addr && !(symbol && symbol->addr == addr)) {
			out->judged++;
			out->misfits++;
		}
	}
	return NULL;
}
