#include "analyzer/memory/per_cpu.h"

#include "analyzer/walk/walk.h"
#include "formats/base/threads/lock.h"
#include "formats/target/kernel_rules.h"

#define AREA_ALIGNMENT 0x1000

struct search {
	pthread_mutex_t lock;
	struct variable_namer *namer;
	struct per_cpu_areas *areas;
	struct hash_table by_start;
	struct arena arena;
};

static struct pp_error *add_sighting(struct search *search, const struct sample *sample,
				     uint64_t link_addr)
{
	struct per_cpu_areas *areas = search->areas;
	hold_lock(&search->lock);
	struct per_cpu_area *area;
	uint64_t offset, start;

	if (!areas->kernel) {
		areas->object = sample->leaf->place.object;
		areas->kernel = sample->leaf->place.image;
		TRY(per_cpu_section_of(search->namer, areas->kernel, &areas->section));
	}
	offset = link_addr - areas->section.link_addr;
	start = sample->raw->addr - offset;
	if (offset >= areas->section.size || start % AREA_ALIGNMENT || start < BIT(63))
		return NULL;
	area = hash_table_get(&search->by_start, start);
	if (!area) {
		area = arena_new(&search->arena, struct per_cpu_area);
		TRY(area ? hash_table_put(&search->by_start, start, area) : error_no_memory());
		*area = (struct per_cpu_area){ start, sample->raw->cpu, .first_offset = offset };
	}
	if (area->cpu != sample->raw->cpu)
		area->cpu = NO_CPU;
	area->samples++;
	area->is_certain |= offset != area->first_offset || (sample->raw->misc & MISC_EXACT_IP) ||
			    sample->rewind == PEBS_BY_BRANCH || sample->rewind == PEBS_BY_PROOF;
	return NULL;
}

static struct pp_error *look_at(void *context, void *worker, const struct sample *sample)
{
	const struct place *place = &sample->leaf->place;
	const struct kernel_rules *rules = place->image ? place->image->arch->kernel : NULL;
	uint64_t link_addr;
	struct code code;

	(void)worker;
	if (!rules || !rules->per_cpu_operand || place->object->kind != OBJECT_KERNEL ||
	    !image_code(place->image, place->link_addr, &code) ||
	    !rules->per_cpu_operand(&code, &link_addr))
		return NULL;
	return add_sighting(context, sample, link_addr);
}

static int compare_starts(const void *left, const void *right)
{
	const struct per_cpu_area *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

static bool is_outdone(const struct per_cpu_areas *areas, const struct per_cpu_area *area,
		       const struct per_cpu_area *other)
{
	uint64_t distance = MAX(area->start, other->start) - MIN(area->start, other->start);

	return distance < areas->section.size && other->samples >= area->samples;
}

/* Areas cannot overlap, so of two that do, at most the one with more samples is real. */
static struct pp_error *settle(struct search *search)
{
	auto_vector VECTOR(struct per_cpu_area) found = { 0 };
	struct per_cpu_areas *areas = search->areas;
	const struct per_cpu_area *area;

	hash_table_for_each(area, &search->by_start) {
		if (area->is_certain)
			TRY(vector_push(&found, *area));
	}
	vector_sort(&found, compare_starts);
	for (size_t i = 0; i < found.count; i++) {
		area = &found.items[i];
		if (!(i && is_outdone(areas, area, area - 1)) &&
		    !(i + 1 < found.count && is_outdone(areas, area, area + 1)))
			TRY(vector_push(&areas->all, *area));
	}
	return NULL;
}

struct pp_error *per_cpu_areas_infer(struct analysis *analysis, struct variable_namer *namer,
				     struct per_cpu_areas *out)
{
	struct search search = { PTHREAD_MUTEX_INITIALIZER, namer, out };
	const struct arch *arch;
	struct pp_error *error;

	TRY(analysis_arch(analysis, &arch));
	if (analysis->inputs->no_infer || !arch || !arch->kernel || !arch->kernel->per_cpu_operand)
		return NULL;
	error = walk_in_any_order(analysis, &(struct walk){ .context = &search }, look_at) ?:
			settle(&search);
	hash_table_deinit(&search.by_start);
	arena_deinit(&search.arena);
	return error;
}

const struct per_cpu_area *per_cpu_area_at(const struct per_cpu_areas *areas, uint64_t runtime_addr)
{
	size_t below = vector_count_at_most(&areas->all, start, runtime_addr);

	if (!below || runtime_addr - areas->all.items[below - 1].start >= areas->section.size)
		return NULL;
	return &areas->all.items[below - 1];
}
