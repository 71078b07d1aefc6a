#include "analyzer/walk/resolver.h"

#include "analyzer/walk/chain_top.h"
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
	buffer_deinit(&resolver->corrected_chain);
	free(resolver->known_calls);
	user_stacks_destroy(resolver->user_stacks);
	pebs_destroy(resolver->pebs);
	arena_deinit(&resolver->moved_samples);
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
static size_t kernel_part_size(const struct perf_sample *raw)
{
	for (size_t at = 0; at < raw->chain.size; at += CHAIN_ENTRY_SIZE) {
		uint64_t entry = load_u64(raw->chain.data + at, raw->big_endian);

		if (chain_is_marker(entry) ? chain_marker_mode(entry) == MODE_USER :
					     !at && sample_mode(raw) == MODE_USER)
			return at;
	}
	return raw->chain.size;
}

static always_inlined void start_query(struct sample_work *work, size_t which, struct bytes chain,
				       enum cpu_mode mode)
{
	struct stack_query *query = &work->queries[which];

	query->context = (struct address_context){ which ? work->space : NULL,
						   work->sample.moment.clock, mode };
	query->chain = chain;
	if (chain.size)
		stack_query_start(&work->resolver->cache, query);
}

static void start_leaf_query(struct sample_work *work)
{
	enum cpu_mode mode = sample_mode(work->sample.raw);

	store_u64(work->stored_ip, work->sample.raw->big_endian,
		  MIN(work->sample.ip, CONTEXT_LOWEST - 1));
	work->queries[mode != MODE_USER].chain.size = 0;
	start_query(work, mode == MODE_USER,
		    (struct bytes){ work->stored_ip, sizeof(work->stored_ip) }, mode);
}

/* A kernel that cannot walk user stacks, such as Linux 6.1 on s390, records the marker alone. */
static bool is_only_its_leaf(const struct perf_sample *raw)
{
	return raw->chain.size == CHAIN_ENTRY_SIZE && sample_mode(raw) == MODE_USER &&
	       load_u64(raw->chain.data, raw->big_endian) == CONTEXT_USER &&
	       !raw->has_rare_fields && !attr_precise_ip(&raw->event->attr);
}

/* Most stacks are just as recorded, so the search for them starts before that is known. */
static struct pp_error *start_sample(struct resolver *resolver, struct sample_work *work)
{
	const struct perf_sample *raw = work->sample.raw;
	const struct cached_task *task;
	size_t kernel_size;

	TRY(resolve_task(resolver, raw, work->sample.moment, &task));
	work->resolver = resolver;
	work->sample.task = task->task;
	work->state = task->state;
	work->space = task->state.space;
	work->is_excluded = task->is_excluded;
	work->sample.ip = raw->ip;
	work->sample.rewind = PEBS_NOT_PRECISE;
	work->has_chain =
		resolver->wants_chains && event_has_chains(raw->event) && !is_only_its_leaf(raw);
	if (!work->has_chain) {
		start_leaf_query(work);
		return NULL;
	}

	kernel_size = kernel_part_size(raw);
	start_query(work, 0, (struct bytes){ raw->chain.data, kernel_size }, sample_mode(raw));
	start_query(work, 1, bytes_from(raw->chain, kernel_size), MODE_USER);
	return NULL;
}

static inline void advance_queries(struct sample_work *work)
{
	stack_query_advance(&work->resolver->cache, &work->queries[0]);
	stack_query_advance(&work->resolver->cache, &work->queries[1]);
}

static void restart_query(struct sample_work *work, size_t which, struct bytes chain)
{
	start_query(work, which, chain, work->queries[which].context.mode);
	stack_query_advance(&work->resolver->cache, &work->queries[which]);
}

/* Starts again the queries of a stack that unwinding or rewinding changes. */
static struct pp_error *correct_stack(struct sample_work *work)
{
	struct bytes chains[2] = { work->queries[0].chain, work->queries[1].chain };

	if (work->has_chain)
		TRY(user_stack_of(work, &chains[1]));
	if (unlikely(attr_precise_ip(&work->sample.raw->event->attr))) {
		const struct perf_sample *recorded = work->sample.raw;

		TRY(pebs_rewind(work, work->has_chain ?
					      &chains[sample_mode(work->sample.raw) == MODE_USER] :
					      NULL));
		if (work->sample.raw != recorded)
			chains[0].size = 0;
		if (!work->has_chain && work->sample.ip != work->sample.raw->ip) {
			start_leaf_query(work);
			advance_queries(work);
		}
	}
	if (work->has_chain && unlikely(!chain_top_is_sampled(&work->sample, chains))) {
		work->follows_from_chain = false;
		TRY(chain_top_correct(work, chains));
	}
	for (size_t i = 0; work->has_chain && i < ARRAY_SIZE(chains); i++) {
		const struct stack_query *query = &work->queries[i];

		if (chains[i].data != query->chain.data || chains[i].size != query->chain.size ||
		    (i && work->space != query->context.space))
			restart_query(work, i, chains[i]);
	}
	return NULL;
}

/* A quick test that most samples pass. */
static bool is_as_recorded(const struct sample_work *work)
{
	const struct bytes chains[2] = { work->queries[0].chain, work->queries[1].chain };

	return !attr_precise_ip(&work->sample.raw->event->attr) &&
	       (!work->has_chain || (user_stack_is_as_recorded(work, chains[1]) &&
				     chain_top_is_sampled(&work->sample, chains)));
}

static always_inlined struct pp_error *finish_query(struct sample_work *work, size_t which)
{
	struct stack_query *query = &work->queries[which];

	work->entries[which] = NULL;
	if (!query->chain.size)
		return NULL;
	TRY(stack_query_finish(&work->resolver->cache, query));
	if (query->entry->stack.depth)
		work->entries[which] = query->entry;
	return NULL;
}

static struct pp_error *find_parts(struct sample_work *work)
{
	work->follows_from_chain = true;
	if (unlikely(!is_as_recorded(work)))
		TRY(correct_stack(work));
	TRY(finish_query(work, 0) ?: finish_query(work, 1));
	if (likely(work->entries[0] || work->entries[1]))
		return NULL;
	start_leaf_query(work);
	advance_queries(work);
	return finish_query(work, 0) ?: finish_query(work, 1);
}

static struct pp_error *finish_sample(struct resolver *resolver, struct sample_work *work)
{
	enum cpu_mode mode = sample_mode(work->sample.raw);
	const struct cached_stack *inner = inner_entry(work);

	work->sample.leaf = inner->frames[0];
	if (unlikely(inner->top_addr != work->sample.ip || inner->top_mode != mode)) {
		const struct address_context context = { work->space, work->sample.moment.clock,
							 mode };

		work->follows_from_chain = false;
		TRY(resolve_address(resolver->analysis, &context, work->sample.ip,
				    &work->sample.leaf));
	}
	work->is_excluded = resolver->filter->selects_places &&
			    !filter_has_frame(resolver->filter, work->sample.leaf);
	if (work->is_excluded)
		return NULL;
	resolver->usage.totals.samples++;
	resolver->usage.totals.rewinds[work->sample.rewind]++;
	for (size_t i = 0; i < ARRAY_SIZE(work->entries); i++) {
		work->sample.parts[i] = work->entries[i] ? &work->entries[i]->stack : NULL;
		if (work->entries[i])
			work->entries[i]->samples++;
	}
	return NULL;
}

/* Each step starts fetching what the next will read. */
struct pp_error *resolve_samples(struct resolver *resolver, struct sample_work *samples,
				 size_t count)
{
	struct sample_work *end = samples + count;

	if (unlikely(resolver->has_moved_samples)) {
		arena_deinit(&resolver->moved_samples);
		resolver->has_moved_samples = false;
	}
	TRY(stack_cache_make_room(&resolver->cache));
	for (struct sample_work *work = samples; work < end; work++)
		TRY(start_sample(resolver, work));
	for (struct sample_work *work = samples; work < end; work++)
		advance_queries(work);
	for (struct sample_work *work = samples; work < end; work++) {
		if (work + 1 < end && work[1].sample.raw->has_rare_fields)
			user_stack_prefetch(work[1].sample.raw);
		if (!work->is_excluded)
			TRY(find_parts(work));
	}
	TRY(stack_cache_settle(&resolver->cache));
	for (struct sample_work *work = samples; work < end; work++) {
		if (!work->is_excluded)
			TRY(finish_sample(resolver, work));
	}
	return NULL;
}

static const struct sample_work *work_of(const struct sample *sample)
{
	return (const struct sample_work *)sample;
}

const struct mapping *sample_mapping_at(const struct sample *sample, uint64_t addr)
{
	return address_space_find(work_of(sample)->space, addr);
}

const char *sample_cgroup(const struct sample *sample)
{
	return capture_cgroup_of(work_of(sample)->resolver->analysis->capture, sample->raw);
}

/* A 32-bit kernel may start at 2 GB. */
bool sample_may_be_kernel(const struct sample *sample, uint64_t addr)
{
	const struct arch *arch = work_of(sample)->resolver->analysis->arch;

	if (address_space_find(work_of(sample)->space, addr))
		return false;
	if (arch && arch->word_size == 4)
		return addr >= BIT(31);
	return addr >= BIT(63) || (addr && sample_mode(sample->raw) == MODE_KERNEL &&
				   (!arch || arch->has_own_kernel_space));
}

struct pp_error *resolve_code_address(const struct sample *sample, uint64_t addr,
				      const struct frame **out)
{
	struct address_context context = { work_of(sample)->space, sample->moment.clock,
					   sample_mode(sample->raw) };

	if (context.mode <= MODE_USER)
		context.mode = sample_may_be_kernel(sample, addr) ? MODE_KERNEL : MODE_USER;
	return resolve_address(work_of(sample)->resolver->analysis, &context, addr, out);
}

/* Whether the code of @mapping's program is where it would be with @bias added to its addresses. */
static bool is_loaded_at(const struct sample *sample, const struct mapping *mapping,
			 const struct image *image, uint64_t bias)
{
	vector_for_each(segment, &image->file->segments) {
		uint64_t addr = segment->link_addr + bias, link_addr;
		const struct mapping *code;

		if (segment->type != PT_LOAD || !(segment->flags & PF_X))
			continue;
		code = sample_mapping_at(sample, addr);
		return code && code->object == mapping->object &&
		       image_link_addr_of(image, mapping_file_offset(code, addr), &link_addr) &&
		       link_addr == segment->link_addr;
	}
	return false;
}

/* A program's zeroed data is not in its file. It follows the last map of that, in anonymous memory.
 */
static struct pp_error *locate_zeroed_data(const struct sample *sample,
					   const struct mapping *mapping, uint64_t addr,
					   struct place *out)
{
	struct image *image;

	if (mapping->object->kind == OBJECT_MEMORY)
		mapping = sample_mapping_at(sample, mapping->start - 1);
	if (!mapping || mapping->object->kind != OBJECT_FILE ||
	    !mapping->object->recorded->map_count)
		return NULL;
	TRY(locator_image(work_of(sample)->resolver->analysis->locator, mapping->object, &image));
	if (!image || !image->file)
		return NULL;
	vector_for_each(segment, &image->file->segments) {
		uint64_t offset = mapping_file_offset(mapping, addr) - segment->file_offset;
		uint64_t link_addr = segment->link_addr + offset;

		if (segment->type == PT_LOAD && offset < segment->memory_size &&
		    is_loaded_at(sample, mapping, image, addr - link_addr))
			*out = (struct place){ mapping->object, UNNAMED_NO_SYMBOL, .image = image,
					       .link_addr = link_addr };
	}
	return NULL;
}

struct pp_error *resolve_data_address(const struct sample *sample, uint64_t addr, struct place *out)
{
	const struct mapping *mapping = address_space_find(work_of(sample)->space, addr);
	struct analysis *analysis = work_of(sample)->resolver->analysis;
	const struct symtab *data;

	*out = (struct place){ .reason = UNNAMED_UNMAPPED };
	if (sample_mode(sample->raw) > MODE_USER)
		return NULL;
	if (sample_may_be_kernel(sample, addr))
		return kernel_space_resolve_data(analysis->kernel, addr, sample->moment.clock, out);
	if (mapping)
		TRY(locate_in_mapping(analysis, mapping, mapping_file_offset(mapping, addr), out));
	if (mapping && !out->image)
		TRY(locate_zeroed_data(sample, mapping, addr, out));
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

struct pp_error *sample_put_stack(const struct sample *sample, size_t part,
				  const struct stack_printer *printer, struct buffer *out)
{
	struct cached_stack *entry = work_of(sample)->entries[part];
	struct stack_cache *cache = &work_of(sample)->resolver->cache;
	const struct stack_text *known = entry->memo;
	size_t start = out->size;

	if (!entry->is_kept || cache->keeping == KEEP_EVERY_STACK) /* whose memo is a sum */
		return printer->print(printer, &entry->stack, out);
	if (known && known->style == printer->style) {
		buffer_put(out, known->text, known->size);
		return NULL;
	}
	TRY(printer->print(printer, &entry->stack, out));
	TRY(buffer_check(out));
	return stack_cache_keep_text(cache, entry, printer->style,
				     bytes_from(buffer_bytes(out), start));
}
