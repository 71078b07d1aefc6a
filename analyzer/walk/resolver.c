#include "analyzer/walk/resolver.h"

#include "analyzer/session/chain.h"
#include "analyzer/walk/pebs.h"
#include "analyzer/walk/user_stacks.h"

void resolver_init(struct resolver *resolver, struct analysis *analysis,
		   const struct filter *filter, bool wants_chains)
{
	resolver->analysis = resolver->cache.finder.analysis = analysis;
	resolver->cache.usage = &resolver->usage;
	resolver->filter = filter;
	resolver->wants_chains = wants_chains;
}

struct pp_error *resolver_finish(struct resolver *resolver)
{
	TRY(stack_cache_finish(&resolver->cache));
	return usage_hand_in(&resolver->usage, resolver->analysis);
}

void resolver_deinit(struct resolver *resolver)
{
	stack_cache_deinit(&resolver->cache);
	usage_counter_deinit(&resolver->usage);
	buffer_deinit(&resolver->chain);
	user_stacks_destroy(resolver->user_stacks);
	pebs_destroy(resolver->pebs);
}

struct pp_error *refresh_task(struct resolver *resolver, const struct perf_sample *raw,
			      struct moment moment, struct cached_task *slot)
{
	struct analysis *analysis = resolver->analysis;
	bool is_same_thread = slot->task && slot->tid == raw->tid && slot->pid == raw->pid;
	const char *old_comm = slot->state.comm;

	slot->state = timeline_task_at(&analysis->timeline, raw->pid, raw->tid, moment);
	if (is_same_thread && slot->state.comm == old_comm)
		return NULL;
	TRY(task_intern(&analysis->frames, raw->pid, raw->tid, slot->state.comm, &slot->task));
	slot->pid = raw->pid;
	slot->tid = raw->tid;
	slot->is_excluded = !filter_has_task(resolver->filter, slot->task);
	return NULL;
}

/* Where the user's part of a chain starts. */
static size_t kernel_part_size(const struct perf_sample *raw, struct bytes chain)
{
	enum cpu_mode mode = sample_mode(raw);
	size_t at = 0;

	for (; at < chain.size; at += CHAIN_ENTRY_SIZE) {
		uint64_t entry = load_u64(chain.data + at, raw->big_endian);

		if (chain_is_marker(entry))
			mode = chain_marker_mode(entry);
		if (mode == MODE_USER)
			break;
	}
	return at;
}

static void start_query(struct sample *sample, size_t which, struct bytes chain, enum cpu_mode mode)
{
	struct stack_query *query = &sample->queries[which];

	query->context = (struct address_context){ which ? sample->space : NULL,
						   sample->moment.clock, mode };
	query->chain = chain;
	if (chain.size)
		stack_query_start(&sample->resolver->cache, query);
}

static void start_leaf_query(struct sample *sample)
{
	enum cpu_mode mode = sample_mode(sample->raw);

	store_u64(sample->stored_ip, sample->raw->big_endian, MIN(sample->ip, CONTEXT_LOWEST - 1));
	sample->queries[mode != MODE_USER].chain.size = 0;
	start_query(sample, mode == MODE_USER,
		    (struct bytes){ sample->stored_ip, sizeof(sample->stored_ip) }, mode);
}

/* Most stacks are just as recorded, so the search for them starts before that is known. */
static struct pp_error *start_sample(struct resolver *resolver, struct sample *sample)
{
	const struct perf_sample *raw = sample->raw;
	const struct cached_task *task;
	size_t kernel_size;

	TRY(resolve_task(resolver, raw, sample->moment, &task));
	sample->resolver = resolver;
	sample->task = task->task;
	sample->state = task->state;
	sample->space = task->state.space;
	sample->is_excluded = task->is_excluded;
	sample->ip = raw->ip;
	sample->rewind = PEBS_NOT_PRECISE;
	sample->has_chain = resolver->wants_chains && event_has_chains(raw->event);
	if (!sample->has_chain) {
		start_leaf_query(sample);
		return NULL;
	}

	kernel_size = kernel_part_size(raw, raw->chain);
	start_query(sample, 0, (struct bytes){ raw->chain.data, kernel_size }, sample_mode(raw));
	start_query(sample, 1, bytes_from(raw->chain, kernel_size), MODE_USER);
	return NULL;
}

static inline void advance_queries(struct sample *sample)
{
	for (size_t i = 0; i < ARRAY_SIZE(sample->queries); i++) {
		if (sample->queries[i].chain.size)
			stack_query_advance(&sample->resolver->cache, &sample->queries[i]);
	}
}

static void restart_query(struct sample *sample, size_t which, struct bytes chain)
{
	start_query(sample, which, chain, sample->queries[which].context.mode);
	if (chain.size)
		stack_query_advance(&sample->resolver->cache, &sample->queries[which]);
}

/* Starts again the queries of a stack that unwinding or rewinding changes. */
static struct pp_error *correct_stack(struct sample *sample)
{
	struct bytes chains[2] = { sample->queries[0].chain, sample->queries[1].chain };

	if (sample->has_chain)
		TRY(user_stack_of(sample, &sample->state, &chains[1]));
	if (unlikely(attr_precise_ip(&sample->raw->event->attr))) {
		TRY(pebs_rewind(sample, sample->has_chain ?
						&chains[sample_mode(sample->raw) == MODE_USER] :
						NULL));
		if (!sample->has_chain && sample->ip != sample->raw->ip) {
			start_leaf_query(sample);
			advance_queries(sample);
		}
	}
	for (size_t i = 0; sample->has_chain && i < ARRAY_SIZE(chains); i++) {
		const struct stack_query *query = &sample->queries[i];

		if (chains[i].data != query->chain.data || chains[i].size != query->chain.size ||
		    (i && sample->space != query->context.space))
			restart_query(sample, i, chains[i]);
	}
	return NULL;
}

static inline struct pp_error *finish_queries(struct sample *sample)
{
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		struct stack_query *query = &sample->queries[i];

		sample->parts[i] = NULL;
		if (!query->chain.size)
			continue;
		TRY(stack_query_finish(&sample->resolver->cache, query));
		if (query->entry->stack.depth)
			sample->parts[i] = query->entry;
	}
	return NULL;
}

static struct pp_error *find_parts(struct sample *sample)
{
	TRY(correct_stack(sample));
	TRY(finish_queries(sample));
	if (likely(sample->parts[0] || sample->parts[1]))
		return NULL;
	start_leaf_query(sample);
	advance_queries(sample);
	return finish_queries(sample);
}

static struct pp_error *finish_sample(struct resolver *resolver, struct sample *sample)
{
	const struct address_context context = { sample->space, sample->moment.clock,
						 sample_mode(sample->raw) };
	const struct cached_stack *inner = sample_inner_part(sample);

	sample->leaf = inner->frames[0];
	if (unlikely(inner->top_addr != sample->ip || inner->top_mode != context.mode))
		TRY(frame_finder_find(&resolver->cache.finder, &context, sample->ip,
				      &sample->leaf));
	sample->is_excluded = resolver->filter->selects_places &&
			      !filter_has_frame(resolver->filter, sample->leaf);
	if (sample->is_excluded)
		return NULL;
	resolver->usage.totals.samples++;
	resolver->usage.totals.rewinds[sample->rewind]++;
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		if (sample->parts[i])
			sample->parts[i]->samples++;
	}
	return NULL;
}

/* Each step starts fetching what the next will read. */
struct pp_error *resolve_samples(struct resolver *resolver, struct sample *samples, size_t count)
{
	struct sample *end = samples + count;

	TRY(stack_cache_make_room(&resolver->cache));
	for (struct sample *sample = samples; sample < end; sample++)
		TRY(start_sample(resolver, sample));
	for (struct sample *sample = samples; sample < end; sample++)
		advance_queries(sample);
	for (struct sample *sample = samples; sample < end; sample++) {
		if (!sample->is_excluded)
			TRY(find_parts(sample));
	}
	TRY(stack_cache_settle(&resolver->cache));
	for (struct sample *sample = samples; sample < end; sample++) {
		if (!sample->is_excluded)
			TRY(finish_sample(resolver, sample));
	}
	return NULL;
}

/* s390 has an address space for each mode, and a 32-bit kernel may start at 2 GB. */
static bool could_be_kernel(const struct sample *sample, uint64_t addr)
{
	const struct arch *arch = sample->resolver->analysis->arch;

	if (address_space_find(sample->space, addr))
		return false;
	if (arch && arch->word_size == 4)
		return addr >= BIT(31);
	return addr >= BIT(63) || (addr && sample_mode(sample->raw) == MODE_KERNEL &&
				   (!arch || arch->elf_machine == EM_S390));
}

struct pp_error *resolve_code_address(const struct sample *sample, uint64_t addr,
				      const struct frame **out)
{
	struct address_context context = { sample->space, sample->moment.clock,
					   sample_mode(sample->raw) };

	if (context.mode <= MODE_USER)
		context.mode = could_be_kernel(sample, addr) ? MODE_KERNEL : MODE_USER;
	return frame_finder_find(&sample->resolver->cache.finder, &context, addr, out);
}

struct pp_error *resolve_data_address(const struct sample *sample, uint64_t addr, struct place *out)
{
	const struct mapping *mapping = address_space_find(sample->space, addr);
	struct analysis *analysis = sample->resolver->analysis;
	const struct symtab *data;

	*out = (struct place){ .reason = UNNAMED_UNMAPPED };
	if (sample_mode(sample->raw) > MODE_USER)
		return NULL;
	if (could_be_kernel(sample, addr))
		return kernel_space_resolve_data(analysis->kernel, addr, sample->moment.clock, out);
	if (mapping)
		TRY(locate_in_mapping(analysis, mapping, mapping_file_offset(mapping, addr), out));
	if (!out->image)
		return NULL;
	TRY(image_data_symbols(out->image, &data));
	out->symbol =
		symtab_at(&out->image->symbols, out->link_addr) ?: symtab_at(data, out->link_addr);
	if (out->symbol) {
		out->offset = out->link_addr - out->symbol->addr;
		out->reason = UNNAMED_NOT;
	}
	return NULL;
}
