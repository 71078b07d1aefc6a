#include "analyzer/rewind/rewind.h"

#include "analyzer/code/entry_map.h"
#include "analyzer/code/kernel_tables.h"
#include "analyzer/code/patched_ranges.h"
#include "formats/target/listing_rules.h"

#define CACHE_SLOTS 32768

/* What an answer depends on. Link addresses make it good for every process. */
struct question {
	const struct image *image;
	const uint8_t *running;
	uint64_t link_addr;
	int64_t distance; /* from the newest branch's target; 0 if that is of no use */
};

struct answer {
	enum rewind_method method;
	uint8_t distance; /* back to the instruction */
};

struct rewinder {
	struct remembered {
		struct question question;
		struct answer answer;
	} slots[CACHE_SLOTS];
};

static bool is_core_pmu(uint32_t type, const struct features *features)
{
	if (type == EVENT_HARDWARE || type == EVENT_HW_CACHE || type == EVENT_RAW)
		return true;
	vector_for_each(pmu, &features->pmus) {
		if (pmu->type == type)
			return text_equal(pmu->name, "cpu") || text_starts_with(pmu->name, "cpu_");
	}
	return false;
}

/* AMD serves a precise core event with IBS, which is not late. */
static bool may_be_intel(const struct features *features)
{
	vector_for_each(pmu, &features->pmus) {
		if (text_starts_with(pmu->name, "ibs_"))
			return false;
	}
	if (features->cpu_id && *features->cpu_id)
		return text_starts_with(features->cpu_id, "GenuineIntel");
	return !features->cpu_description || !strstr(features->cpu_description, "AMD");
}

bool event_needs_rewind(const struct perf_event *event, const struct arch *arch,
			const struct features *features)
{
	return arch && arch->rewind && attr_precise_ip(&event->attr) &&
	       is_core_pmu(event->attr.type, features) && may_be_intel(features);
}

bool event_records_every_branch(const struct perf_event *event)
{
	return (event->attr.sample_type & SAMPLE_BRANCH_STACK) &&
	       (event->attr.branch_sample_type & (BRANCH_ANY | BRANCH_CALL_STACK)) == BRANCH_ANY;
}

struct pp_error *rewinder_create(struct rewinder **out)
{
	*out = calloc(1, sizeof(**out));
	return *out ? NULL : error_no_memory();
}

void rewinder_destroy(struct rewinder *rewinder)
{
	free(rewinder);
}

static bool is_rewindable(const struct rewind_point *point)
{
	return point->image && point->image->arch->rewind;
}

/* The byte at the point in the kcore, or NULL. */
static const uint8_t *running_byte(const struct rewind_point *point)
{
	return bytes_slice(point->running.bytes, point->addr - point->running.start, 1).data;
}

/* The best bytes that there are for the point, by link address. */
static bool code_at(const struct rewind_point *point, struct code *out)
{
	if (!running_byte(point))
		return image_code(point->image, point->link_addr, out);
	*out = point->running;
	out->start += point->link_addr - point->addr;
	out->addr = point->link_addr;
	return true;
}

/* A kcore has the patched bytes themselves, and only a kernel patches itself. */
static struct pp_error *unknown_ranges(const struct rewind_point *point, uint64_t link_addr,
				       struct patched_ranges *out)
{
	*out = (struct patched_ranges){ 0 };
	if (!point->in_kernel || running_byte(point))
		return NULL;
	return image_patched_ranges(point->image, link_addr, out);
}

/*
 * Without a kcore the file stands in for the branch: a patched call is still a call, though it may
 * have moved within its site. A jump to the return thunk that went elsewhere has become a return.
 */
static struct pp_error *find_crossed(const struct rewind_request *request, enum flow *out)
{
	const struct rewind_point *from = &request->from;
	struct patched_ranges patched;
	struct kernel_sites thunks;
	struct code code;
	struct insn insn;

	*out = FLOW_JUMP;
	if (!is_rewindable(from) || !code_at(from, &code))
		return NULL;
	TRY(unknown_ranges(from, from->link_addr, &patched));
	if (patched.count && patched.items->start < code.addr)
		code.addr = patched.items->start;
	from->image->arch->flow->decode(&code, &insn);
	if (insn.flow == FLOW_CALL || insn.flow == FLOW_RETURN)
		*out = insn.flow;
	if (insn.flow != FLOW_JUMP || !from->in_kernel || running_byte(from))
		return NULL;
	TRY(image_kernel_sites(from->image, SITE_RETURN_THUNK, &thunks));
	if (kernel_sites_within(thunks, from->link_addr, 1).count) {
		const struct symbol *reached = request->sample.image ?
						       symtab_at(&request->sample.image->symbols,
								 request->sample.link_addr) :
						       NULL;

		if (!reached || !from->image->arch->listing->is_return_thunk(reached->name))
			*out = FLOW_RETURN;
	}
	return NULL;
}

static struct pp_error *walk(const struct rewind_point *sample, uint64_t target, struct answer *out)
{
	struct patched_ranges patched;
	struct code code;
	uint64_t found;

	if (!code_at(sample, &code))
		return NULL;
	code.addr = target;
	TRY(unknown_ranges(sample, target, &patched));
	if (sample->image->arch->rewind->walk(&code, sample->link_addr, patched, &found))
		*out = (struct answer){ REWIND_BY_BRANCH, (uint8_t)(sample->link_addr - found) };
	return NULL;
}

static struct pp_error *prove(const struct rewind_point *sample, struct answer *out)
{
	uint64_t addr = sample->link_addr, end = addr, found;
	struct patched_ranges patched = { 0 };
	const struct entry_map *entries;
	struct code code;

	/* Without the file, nothing tells of jump tables and fixups. */
	if (!sample->image->file || !code_at(sample, &code))
		return NULL;
	TRY(image_entry_map(sample->image, &entries));
	if (!entry_map_is_closed(entries, addr) ||
	    !entry_map_insn_around(entries, addr - 1, &code.addr))
		return NULL;
	if (sample->in_kernel)
		TRY(image_patched_ranges(sample->image, addr - 1, &patched));
	if (patched.count && patched.items->start < addr) {
		if (!patched.items->is_switch && !running_byte(sample))
			return NULL;
		code.addr = patched.items->start;
		end = patched.items->end;
	}
	if (sample->image->arch->rewind->falls_into(&code, end, addr, &found))
		*out = (struct answer){ REWIND_BY_PROOF, (uint8_t)(addr - found) };
	return NULL;
}

static int64_t usable_distance(const struct rewind_request *request)
{
	const struct rewind_point *sample = &request->sample, *to = &request->to;
	uint64_t distance = sample->addr - to->addr;

	if (!request->has_branch || to->image != sample->image ||
	    to->in_kernel != sample->in_kernel || sample->link_addr - to->link_addr != distance)
		return 0;
	return (int64_t)distance;
}

static struct pp_error *find_answer(struct rewinder *rewinder, const struct rewind_request *request,
				    struct answer *out)
{
	const struct rewind_point *sample = &request->sample;
	struct question question = { sample->image, running_byte(sample), sample->link_addr,
				     usable_distance(request) };
	uint64_t hash = hash_combine(hash_u64(question.link_addr), (uint64_t)question.distance);
	struct remembered *slot = &rewinder->slots[hash % CACHE_SLOTS];

	if (memcmp(&slot->question, &question, sizeof(question)) != 0) {
		struct answer answer = { REWIND_NONE };

		if (question.distance)
			TRY(walk(sample, sample->link_addr - (uint64_t)question.distance, &answer));
		if (answer.method == REWIND_NONE)
			TRY(prove(sample, &answer));
		*slot = (struct remembered){ question, answer };
	}
	*out = slot->answer;
	return NULL;
}

struct pp_error *rewind_sample(struct rewinder *rewinder, const struct rewind_request *request,
			       struct rewound *out)
{
	const struct rewind_point *sample = &request->sample;
	struct answer answer;

	*out = (struct rewound){ REWIND_NONE, sample->addr, FLOW_NEXT };
	if (request->has_branch && request->to.addr == sample->addr) {
		/* A source of 0 is one that the kernel hid. That of an interrupt has not run. */
		if (!request->from.addr || (sample->in_kernel && !request->from.in_kernel))
			return NULL;
		if (request->from.in_kernel != sample->in_kernel) {
			if (request->counts_kernel)
				*out = (struct rewound){ REWIND_BY_BRANCH, request->from.addr,
							 FLOW_SYSTEM };
			return NULL;
		}
		*out = (struct rewound){ REWIND_BY_BRANCH, request->from.addr };
		return find_crossed(request, &out->crossed);
	}
	if (!is_rewindable(sample) || request->was_branched_to)
		return NULL;
	TRY(find_answer(rewinder, request, &answer));
	out->method = answer.method;
	out->addr -= answer.distance;
	return NULL;
}
