/* The first walk finds the lines that moved, so that the second keeps the accesses of no others. */
#include "analyzer/memory/contention.h"

#include "analyzer/walk/walk.h"

#define LEAST_SHARE_SHOWN 1000 /* one in so many */

struct builder {
	struct contention *out;
	struct hash_table lines, sites;
	struct hash_table physical; /* a set of pairs of a tally and an address, by their hash */
};

static bool is_line(const void *item, const void *key)
{
	const struct line_identity *a = &((const struct contended_line *)item)->identity, *b = key;

	return a->owner == b->owner && a->pid == b->pid && a->position == b->position;
}

static struct pp_error *find_line(struct builder *builder, const struct sample *sample,
				  bool may_add, struct contended_line **out)
{
	struct contention *contention = builder->out;
	struct line_identity identity = data_line_of(sample, contention->line_size);
	uint64_t hash = hash_combine(hash_u64(identity.position), (uint32_t)identity.pid);

	*out = hash_table_find(&builder->lines, hash, is_line, &identity);
	if (*out || !may_add)
		return NULL;
	*out = arena_new(&contention->arena, struct contended_line);
	if (!*out)
		return error_no_memory();
	(*out)->identity = identity;
	(*out)->addr = align_down(sample->raw->addr, contention->line_size);
	TRY(vector_push(&contention->lines, *out));
	return hash_table_insert(&builder->lines, hash, *out);
}

static bool touches_line(const struct sample *sample, access_kinds kinds)
{
	return sample->raw->addr && !(kinds & BIT(COUNT_NEITHER));
}

static struct pp_error *count_sample(void *context, void *worker, const struct sample *sample)
{
	access_kinds kinds = access_kinds_of(sample->raw);
	struct builder *builder = context;
	struct contended_line *line;
	struct place data = { 0 };

	(void)worker;
	if (touches_line(sample, kinds)) {
		if (!sample_mapping_at(sample, sample->raw->addr))
			TRY(resolve_data_address(sample, sample->raw->addr, &data));
		if (data.reason == UNNAMED_UNMAPPED || !sample->leaf->place.object)
			kinds |= BIT(COUNT_UNMAPPED);
		if (builder->out->options.keeps_all || (kinds & (KINDS_OF_HITM | KINDS_OF_PEER)))
			TRY(find_line(builder, sample, true, &line));
	}
	access_add(&builder->out->all, kinds);
	return NULL;
}

/* A site by pid alone has any thread of the process, so it is the keys that say what to compare. */
static int compare_keys(const struct access_site *a, const struct access_site *b, unsigned int keys)
{
	int order = COMPARE(a->offset, b->offset);

	if (!order && (keys & SITE_BY_PID))
		order = COMPARE(a->task->pid, b->task->pid);
	if (!order && (keys & SITE_BY_TID))
		order = COMPARE(a->task->tid, b->task->tid);
	if (!order && a->frame != b->frame)
		order = COMPARE(a->ip, b->ip) ?: frame_compare(a->frame, b->frame);
	return order ?: COMPARE(a->ip, b->ip) ?: object_compare(a->object, b->object);
}

struct site_search {
	struct access_site site;
	unsigned int keys;
};

static bool is_site(const void *item, const void *key)
{
	const struct site_search *search = key;
	const struct access_site *site = item;

	return site->line == search->site.line && !compare_keys(site, &search->site, search->keys);
}

static struct pp_error *find_site(struct builder *builder, const struct sample *sample,
				  struct contended_line *line, struct access_site **out)
{
	struct contention *contention = builder->out;
	unsigned int keys = contention->options.site_keys;
	struct site_search search = { .keys = keys };
	struct access_site *site = &search.site;
	uint64_t hash;

	site->line = line;
	site->offset = sample->raw->addr % contention->line_size;
	site->ip = keys & SITE_BY_CODE ? sample->ip : 0;
	site->frame = keys & SITE_BY_CODE ? sample->leaf : NULL;
	site->object = keys & (SITE_BY_CODE | SITE_BY_IMAGE) ? sample->leaf->place.object : NULL;
	site->task = keys & (SITE_BY_PID | SITE_BY_TID) ? sample->task : NULL;
	hash = hash_combine(hash_combine((uintptr_t)line + site->offset, site->ip),
			    keys & SITE_BY_TID ? (uint32_t)sample->task->tid :
			    keys & SITE_BY_PID ? (uint32_t)sample->task->pid :
						 0);
	*out = hash_table_find(&builder->sites, hash, is_site, &search);
	if (*out)
		return NULL;
	TRY(data_name_at(&contention->namer, sample, sample->raw->addr, &site->tally.name));
	*out = arena_copy(&contention->arena, site, sizeof(*site));
	TRY(*out ? vector_push(&line->sites, *out) : error_no_memory());
	return hash_table_insert(&builder->sites, hash, *out);
}

static int compare_nodes(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static struct pp_error *add_physical(struct builder *builder, struct access_tally *tally,
				     uint64_t physical_addr)
{
	uint64_t pair = hash_u64((uintptr_t)tally) ^ physical_addr;
	uint32_t node;

	if (!physical_addr || hash_table_get(&builder->physical, pair))
		return NULL;
	TRY(hash_table_put(&builder->physical, pair, tally));
	tally->physical_count++;
	node = topology_node_of_memory(&builder->out->namer.topology, physical_addr);
	vector_for_each(known, &tally->memory_nodes) {
		if (*known == node)
			return NULL;
	}
	if (node != NO_NODE)
		TRY(vector_push(&tally->memory_nodes, node));
	vector_sort(&tally->memory_nodes, compare_nodes);
	return NULL;
}

static struct pp_error *add_cpu(const struct contention *contention, struct access_site *site,
				uint32_t cpu, access_kinds kinds)
{
	size_t at = 0;

	while (at < site->cpus.count && site->cpus.items[at].cpu != cpu)
		at++;
	if (at == site->cpus.count)
		TRY(vector_push(
			&site->cpus,
			(struct cpu_use){ topology_node_of_cpu(&contention->namer.topology, cpu),
					  cpu }));
	site->cpus.items[at].transfers += (kinds & contention->measured) != 0;
	site->cpus.items[at].stores += (kinds & BIT(COUNT_STORES)) != 0;
	return NULL;
}

static struct pp_error *add_sample(void *context, void *worker, const struct sample *sample)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample->raw);
	access_kinds kinds = access_kinds_of(sample->raw);
	struct builder *builder = context;
	struct contention *contention = builder->out;
	struct contended_line *line = NULL;
	struct latency_sum *latency;
	struct access_site *site;

	(void)worker;
	if (touches_line(sample, kinds))
		TRY(find_line(builder, sample, false, &line));
	if (!line)
		return NULL;
	TRY(find_site(builder, sample, line, &site));
	access_add(&line->tally.counts, kinds);
	access_add(&site->tally.counts, kinds);
	latency = kinds & contention->remote ? &site->remote :
		  kinds & contention->local  ? &site->local :
					       &site->other;
	if (kinds & BIT(COUNT_LOADS)) {
		latency->loads++;
		latency->cycles += rare->weight;
	}
	TRY(add_physical(builder, &line->tally, rare->phys_addr));
	TRY(add_physical(builder, &site->tally, rare->phys_addr));
	return sample->raw->cpu == NO_CPU ? NULL :
					    add_cpu(contention, site, sample->raw->cpu, kinds);
}

static void settle_measure(struct contention *contention)
{
	static const access_kinds kinds[] = { KINDS_OF_HITM, BIT(COUNT_LOCAL_HITM),
					      BIT(COUNT_REMOTE_HITM), KINDS_OF_PEER };
	enum contention_measure *measure = &contention->options.measure;

	if (*measure == BY_WHAT_WAS_SEEN)
		*measure = access_sum(&contention->all, KINDS_OF_PEER) &&
					   !access_sum(&contention->all, KINDS_OF_HITM) ?
				   BY_PEER_SNOOPS :
				   BY_ALL_HITMS;
	contention->measured = kinds[*measure];
	contention->local = BIT(*measure == BY_PEER_SNOOPS ? COUNT_LOCAL_PEER : COUNT_LOCAL_HITM);
	contention->remote =
		BIT(*measure == BY_PEER_SNOOPS ? COUNT_REMOTE_PEER : COUNT_REMOTE_HITM);
}

static int compare_heat(const struct contention *contention, const struct access_tally *a,
			const struct access_tally *b)
{
	const access_kinds ranks[] = { contention->measured, contention->remote,
				       contention->local };
	int order = 0;

	for (size_t i = 0; !order && i < ARRAY_SIZE(ranks); i++)
		order = COMPARE(access_sum(&b->counts, ranks[i]), access_sum(&a->counts, ranks[i]));
	return order;
}

static int compare_sites(const void *left, const void *right, void *context)
{
	const struct access_site *a = *(struct access_site *const *)left,
				 *b = *(struct access_site *const *)right;
	const struct contention *contention = context;

	return COMPARE(a->offset, b->offset)			      ?:
		       compare_heat(contention, &a->tally, &b->tally) ?:
		       compare_keys(a, b, contention->options.site_keys);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct contended_line *a = *(struct contended_line *const *)left,
				    *b = *(struct contended_line *const *)right;

	return compare_heat(context, &a->tally, &b->tally)	     ?:
		       COMPARE(a->addr, b->addr)		     ?:
		       COMPARE(a->identity.owner, b->identity.owner) ?:
		       COMPARE(a->identity.pid, b->identity.pid)     ?:
		       COMPARE(a->identity.position, b->identity.position);
}

static int compare_cpus(const void *left, const void *right)
{
	const struct cpu_use *a = left, *b = right;

	return COMPARE(a->node, b->node) ?: COMPARE(a->cpu, b->cpu);
}

static void finish_line(struct contention *contention, struct contended_line *line)
{
	const struct access_counts *counts = &line->tally.counts;
	uint64_t transfers = access_sum(counts, contention->measured);
	const struct access_site *hottest = NULL;

	if (line->sites.count)
		qsort_r(line->sites.items, line->sites.count, sizeof(struct access_site *),
			compare_sites, contention);
	vector_for_each(site, &line->sites) {
		vector_sort(&(*site)->cpus, compare_cpus);
		if ((*site)->tally.name.variable &&
		    (!hottest || compare_heat(contention, &(*site)->tally, &hottest->tally) < 0))
			hottest = *site;
	}
	if (hottest)
		line->tally.name = hottest->tally.name;
	contention->shown_count +=
		contention->options.keeps_all ||
		(transfers && transfers * LEAST_SHARE_SHOWN >=
				      access_sum(&contention->all, contention->measured));
	if (!access_sum(counts, KINDS_OF_HITM | KINDS_OF_PEER))
		return;
	contention->shared_line_count++;
	for (size_t i = 0; i < ACCESS_COUNTS; i++)
		contention->shared.of[i] += counts->of[i];
}

static struct pp_error *build(struct analysis *analysis, struct builder *builder)
{
	struct contention *contention = builder->out;
	const struct contention_options *options = &contention->options;
	const struct walk walk = { .filter = options->filter, .context = builder };
	bool with_sources = options->with_sources && (options->site_keys & SITE_BY_CODE);

	TRY(data_namer_init(&contention->namer, analysis));
	contention->line_size = contention->namer.line_size << options->pairs_lines;
	TRY(walk_in_time_order(analysis, &walk, count_sample));
	settle_measure(contention);
	if (!contention->lines.count)
		return NULL;
	TRY(walk_in_time_order(analysis, &walk, add_sample));
	TRY(frames_tell_apart(&analysis->frames));
	if (with_sources)
		TRY(frames_find_sources(&analysis->frames, SOURCE_LINE_ONLY, analysis->warnings));
	TRY(scope_table_init(&contention->scopes, &analysis->frames,
			     &(struct scope_options){ with_sources }));
	vector_for_each(line, &contention->lines)
		finish_line(contention, *line);
	qsort_r(contention->lines.items, contention->lines.count, sizeof(struct contended_line *),
		compare_lines, contention);
	return NULL;
}

struct pp_error *contention_build(struct analysis *analysis,
				  const struct contention_options *options, struct contention *out)
{
	struct builder builder = { out };
	struct pp_error *error;

	out->options = *options;
	error = build(analysis, &builder);
	hash_table_deinit(&builder.lines);
	hash_table_deinit(&builder.sites);
	hash_table_deinit(&builder.physical);
	return error;
}

void contention_deinit(struct contention *contention)
{
	vector_for_each(line, &contention->lines) {
		vector_for_each(site, &(*line)->sites) {
			vector_deinit(&(*site)->cpus);
			vector_deinit(&(*site)->tally.memory_nodes);
		}
		vector_deinit(&(*line)->sites);
		vector_deinit(&(*line)->tally.memory_nodes);
	}
	vector_deinit(&contention->lines);
	data_namer_deinit(&contention->namer);
	scope_table_deinit(&contention->scopes);
	arena_deinit(&contention->arena);
}
