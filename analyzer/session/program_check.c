#include "analyzer/session/program_check.h"

#include "analyzer/code/boundaries.h"
#include "analyzer/image/program_layout.h"
#include "analyzer/image/unwind_tables.h"
#include "formats/perf/chain.h"

/* Samples to read, spread over the capture. Build ids leave little to find out, so few will do. */
#define SAMPLES_WITH_IDS 512
#define SAMPLES_WITHOUT_IDS 65536
#define MOST_FRAMES 8 /* of one chain */
#define MOST_ADDRESSES 128 /* of each kind, in one program */
#define SLOTS ((size_t)2 * MOST_ADDRESSES)

/* In another build, about one return address in 8 fits by chance, and one sampled address in 2. */
#define BITS_OF_A_RETURN 3
#define BITS_TO_CONFIRM 40

/* Distinct file offsets, in a table that is at most half full. 0 is a free slot. */
struct offset_set {
	uint64_t *slots;
	size_t count;
};

struct program_evidence {
	struct offset_set sampled, returns;
};

struct tally {
	size_t judged, misfits;
};

static struct pp_error *add_offset(struct offset_set *set, uint64_t offset)
{
	size_t slot = hash_u64(offset) % SLOTS;

	if (!offset || set->count == MOST_ADDRESSES)
		return NULL;
	set->slots = set->slots ?: calloc(SLOTS, sizeof(*set->slots));
	if (!set->slots)
		return error_no_memory();
	while (set->slots[slot] && set->slots[slot] != offset)
		slot = (slot + 1) % SLOTS;
	set->count += !set->slots[slot];
	set->slots[slot] = offset;
	return NULL;
}

static struct pp_error *add_address(struct program_check *check, const struct address_space *space,
				    uint64_t addr, bool is_caller)
{
	const struct mapping *mapping = address_space_find(space, addr);
	struct program_evidence *evidence;

	if (!mapping || !mapping->object->recorded)
		return NULL;
	evidence = &check->evidence[mapping->object->index];
	return add_offset(is_caller ? &evidence->returns : &evidence->sampled,
			  mapping_file_offset(mapping, addr));
}

static struct pp_error *add_sample(struct program_check *check, const struct perf_sample *sample,
				   uint64_t position)
{
	struct chain_reader reader = { sample->chain, sample->big_endian, sample_mode(sample) };
	const struct address_space *space =
		timeline_task_at(check->timeline, sample->pid, sample->tid,
				 capture_moment(check->capture, sample->time, position))
			.space;

	if (sample_mode(sample) == MODE_USER)
		TRY(add_address(check, space, sample->ip, false));
	for (size_t frames = 0; frames < MOST_FRAMES && chain_next(&reader);) {
		if (reader.mode != MODE_USER || !reader.is_caller)
			continue;
		TRY(add_address(check, space, reader.addr, true));
		frames++;
	}
	return NULL;
}

static struct pp_error *gather(struct program_check *check)
{
	const struct capture *capture = check->capture;
	size_t budget = check->trusts_ids ? SAMPLES_WITH_IDS : SAMPLES_WITHOUT_IDS;
	/* Each visit to a chunk costs page faults, so it had better give several samples. */
	size_t step = capture->chunks.count / (budget / 32) + 1;
	size_t share = budget * step / MAX(capture->chunks.count, 1);

	check->evidence = calloc(check->object_count, sizeof(*check->evidence));
	if (!check->evidence)
		return error_no_memory();
	for (size_t i = 0; i < capture->chunks.count; i += step) {
		const struct chunk *chunk = &capture->chunks.items[i];
		struct bytes rest = chunk->records;
		struct perf_sample sample;
		struct record record;

		for (size_t left = share;
		     left && record_next(&rest, capture->big_endian, &record);) {
			if (record.type != RECORD_SAMPLE ||
			    !sample_decode_any(&capture->events, &record, &sample))
				continue;
			TRY(add_sample(check, &sample, chunk_position_of(chunk, &record)));
			left--;
		}
		capture_release(capture, chunk);
	}
	return NULL;
}

/* Where instructions have one size, every address starts one, and that proves nothing. */
static struct pp_error *judge_sampled(const struct image *image, const struct offset_set *sampled,
				      struct tally *out)
{
	cleanup(boundaries_deinit) struct boundaries boundaries = { image->arch, image->file,
								    &image->symbols };
	bool sizes_vary = image->arch->flow && image->arch->flow->insn_alignment < 4 &&
			  !image->arch->has_mode_bit;

	for (size_t i = 0; sampled->slots && i < SLOTS; i++) {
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
static struct pp_error *judge_returns(struct image *image, const struct offset_set *returns,
				      struct tally *out)
{
	for (size_t i = 0; returns->slots && i < SLOTS; i++) {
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

/* A build id is strong evidence, though perf read it only when it finished. */
static bool contradicts(struct tally tally, bool has_id)
{
	return has_id ? tally.misfits >= 12 && tally.misfits * 2 > tally.judged :
			tally.misfits >= 3 && tally.misfits * 4 > tally.judged;
}

static size_t bits_for(struct tally tally, size_t bits_each)
{
	return tally.misfits * 16 > tally.judged ? 0 : (tally.judged - tally.misfits) * bits_each;
}

struct pp_error *program_check_run(void *context, const struct object *object, struct image *image,
				   struct buffer *why)
{
	const struct recorded_file *recorded = object->recorded;
	struct tally sampled = { 0 }, returns = { 0 };
	struct program_check *check = context;
	bool has_id = object->build_id.size, fits_maps;

	if (!recorded || !image->file->sections.count)
		return NULL;
	fits_maps = program_fit_maps(image, recorded, has_id || recorded->is_in_doubt);
	if (recorded->has_own_id)
		return NULL;
	if (!check->evidence)
		TRY(gather(check));
	TRY(judge_returns(image, &check->evidence[object->index].returns, &returns));
	/* Decoding functions is the costly part. */
	if (has_id && bits_for(returns, BITS_OF_A_RETURN) >= BITS_TO_CONFIRM)
		return NULL;
	TRY(judge_sampled(image, &check->evidence[object->index].sampled, &sampled));
	image->is_confirmed =
		bits_for(returns, BITS_OF_A_RETURN) + bits_for(sampled, 1) >= BITS_TO_CONFIRM;
	if (contradicts(returns, has_id) &&
	    !(has_id && bits_for(sampled, 1) >= BITS_TO_CONFIRM / 2))
		buffer_printf(why,
			      "is another build: %zu of %zu return addresses follow no call in it",
			      returns.misfits, returns.judged);
	else if (contradicts(sampled, has_id))
		buffer_printf(
			why,
			"is another build: %zu of %zu sampled addresses start no instruction in it",
			sampled.misfits, sampled.judged);
	else if (has_id || image->is_confirmed)
		return NULL;
	else if (!fits_maps)
		buffer_puts(why, "is another build: its code does not fit the recorded map");
	else if (recorded->is_in_doubt)
		buffer_puts(
			why,
			"may be another build: several files ran from that path, and too few samples show which this is (record with --buildid-mmap)");
	return buffer_check(why);
}

void program_check_deinit(struct program_check *check)
{
	for (size_t i = 0; check->evidence && i < check->object_count; i++) {
		free(check->evidence[i].sampled.slots);
		free(check->evidence[i].returns.slots);
	}
	free(check->evidence);
}
