#include "analyzer/session/program_check.h"

#include "analyzer/image/program_layout.h"
#include "analyzer/session/program_evidence.h"
#include "formats/perf/chain.h"

/* Samples to read, spread over the capture. Build ids leave little to find out, so few will do. */
#define SAMPLES_WITH_IDS 512
#define SAMPLES_WITHOUT_IDS 65536

static struct pp_error *add_address(struct program_check *check, const struct address_space *space,
				    uint64_t addr, bool is_caller)
{
	const struct mapping *mapping = address_space_find(space, addr);
	struct program_evidence *evidence;

	if (!mapping || !mapping->object->recorded)
		return NULL;
	evidence = &check->evidence[mapping->object->index];
	return offset_set_add(is_caller ? &evidence->returns : &evidence->sampled,
			      mapping_file_offset(mapping, addr));
}

static struct pp_error *add_sample(void *check, const struct perf_sample *sample,
				   const struct address_space *space)
{
	struct chain_reader reader = { sample->chain, sample->big_endian, sample_mode(sample) };

	if (sample_mode(sample) == MODE_USER)
		TRY(add_address(check, space, sample->ip, false));
	for (size_t frames = 0; frames < MOST_EVIDENCE_FRAMES && chain_next(&reader);) {
		if (reader.mode != MODE_USER || !reader.is_caller)
			continue;
		TRY(add_address(check, space, reader.addr, true));
		frames++;
	}
	return NULL;
}

static struct pp_error *gather(struct program_check *check)
{
	check->evidence = calloc(check->object_count, sizeof(*check->evidence));
	if (!check->evidence)
		return error_no_memory();
	return visit_some_samples(check->capture, check->timeline,
				  check->trusts_ids ? SAMPLES_WITH_IDS : SAMPLES_WITHOUT_IDS,
				  add_sample, check);
}

/* A build id is strong evidence, though perf read it only when it finished. */
static bool contradicts(struct tally tally, bool has_id)
{
	return has_id ? tally.misfits >= 12 && tally.misfits * 2 > tally.judged :
			tally.misfits >= 3 && tally.misfits * 4 > tally.judged;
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
	if (has_id && tally_bits(returns, BITS_OF_A_RETURN) >= BITS_TO_CONFIRM)
		return NULL;
	TRY(judge_sampled(image, &check->evidence[object->index].sampled, &sampled));
	image->is_confirmed =
		tally_bits(returns, BITS_OF_A_RETURN) + tally_bits(sampled, 1) >= BITS_TO_CONFIRM;
	if (contradicts(returns, has_id) &&
	    !(has_id && tally_bits(sampled, 1) >= BITS_TO_CONFIRM / 2))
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
	for (size_t i = 0; check->evidence && i < check->object_count; i++)
		program_evidence_deinit(&check->evidence[i]);
	free(check->evidence);
}
