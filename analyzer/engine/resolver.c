#include "analyzer/engine/resolver.h"

#include "analyzer/engine/chain.h"
#include "analyzer/engine/user_stacks.h"
#include "formats/base/lock.h"

void resolver_init(struct resolver *resolver, struct analysis *analysis,
		   const struct filter *filter, bool wants_chains)
{
	resolver->analysis = resolver->cache.analysis = analysis;
	resolver->filter = filter;
	resolver->wants_chains = wants_chains;
}

struct pp_error *resolver_finish(struct resolver *resolver)
{
	struct walk_totals *totals = &resolver->analysis->totals;

	TRY(stack_cache_flush(&resolver->cache));
	hold_lock(&resolver->analysis->totals_lock);
	totals->samples += resolver->totals.samples;
	totals->malformed += resolver->totals.malformed;
	for (size_t i = 0; i < PEBS_OUTCOME_COUNT; i++)
		totals->rewinds[i] += resolver->totals.rewinds[i];
	for (size_t i = 0; i < UNWIND_STOP_COUNT; i++)
		totals->unwind_stops[i] += resolver->totals.unwind_stops[i];
	return NULL;
}

void resolver_deinit(struct resolver *resolver)
{
	stack_cache_deinit(&resolver->cache);
	buffer_deinit(&resolver->chain);
	user_stacks_destroy(resolver->user_stacks);
}

struct pp_error *resolve_task(struct resolver *resolver, const struct perf_sample *raw,
			      struct moment moment, const struct cached_task **out)
{
	struct cached_task *slot = &resolver->tasks[(uint32_t)raw->tid % TASK_CACHE_SIZE];
	struct analysis *analysis = resolver->analysis;
	bool is_same_thread =
		slot->task && slot->task->tid == raw->tid && slot->task->pid == raw->pid;
	const char *old_comm = slot->state.comm;

	*out = slot;
	if (likely(is_same_thread && !moment_before(moment, slot->state.from) &&
		   moment_before(moment, slot->state.until)))
		return NULL;
	slot->state = timeline_task_at(&analysis->timeline, raw->pid, raw->tid, moment);
	if (is_same_thread && slot->state.comm == old_comm)
		return NULL;
	TRY(task_intern(&analysis->frames, raw->pid, raw->tid, slot->state.comm, &slot->task));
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

static struct pp_error *resolve_part(struct sample *sample, size_t which, struct bytes chain,
				     enum cpu_mode mode)
{
	const struct address_context context = { which ? sample->space : NULL, sample->moment.clock,
						 mode };
	struct cached_stack *part = NULL;

	if (chain.size)
		TRY(stack_cache_chain(&sample->resolver->cache, &context, chain, &part));
	sample->parts[which] = part && part->stack.depth ? part : NULL;
	return NULL;
}

static struct pp_error *resolve_leaf_alone(struct sample *sample)
{
	enum cpu_mode mode = sample_mode(sample->raw);
	uint8_t entry[CHAIN_ENTRY_SIZE];
	uint64_t stored = MIN(sample->ip, CONTEXT_LOWEST - 1);

	stored = sample->raw->big_endian != HOST_BIG_ENDIAN ? __builtin_bswap64(stored) : stored;
	memcpy(entry, &stored, sizeof(entry));
	TRY(resolve_part(sample, mode == MODE_USER, (struct bytes){ entry, sizeof(entry) }, mode));
	sample->leaf = sample->parts[mode == MODE_USER]->stack.frames[0];
	return NULL;
}

static struct pp_error *resolve_with_chain(struct sample *sample, const struct task_state *task)
{
	const struct perf_sample *raw = sample->raw;
	struct address_context context = { task->space, sample->moment.clock, sample_mode(raw) };
	size_t kernel_size = kernel_part_size(raw, raw->chain);
	struct bytes kernel = { raw->chain.data, kernel_size },
		     user = bytes_from(raw->chain, kernel_size);
	struct chain_reader top;

	TRY(user_stack_of(sample, task, &user));
	TRY(resolve_part(sample, 0, kernel, context.mode));
	TRY(resolve_part(sample, 1, user, MODE_USER));
	if (!sample->parts[0] && !sample->parts[1])
		return resolve_leaf_alone(sample);
	top = (struct chain_reader){ sample->parts[0] ? kernel : user, raw->big_endian,
				     context.mode };
	sample->leaf = (sample->parts[0] ?: sample->parts[1])->stack.frames[0];
	if (chain_next(&top) && top.addr == sample->ip && sample->leaf->mode == context.mode)
		return NULL;
	return stack_cache_frame(&sample->resolver->cache, &context, sample->ip, &sample->leaf);
}

struct pp_error *resolve_sample(struct resolver *resolver, struct sample *sample)
{
	const struct cached_task *task;

	if (unlikely(stack_cache_is_full(&resolver->cache)))
		TRY(stack_cache_flush(&resolver->cache));
	TRY(resolve_task(resolver, sample->raw, sample->moment, &task));
	sample->resolver = resolver;
	sample->task = task->task;
	sample->space = task->state.space;
	sample->ip = sample->raw->ip;
	sample->rewind = PEBS_NOT_PRECISE;
	sample->parts[0] = sample->parts[1] = NULL;
	sample->is_excluded = task->is_excluded;
	if (sample->is_excluded)
		return NULL;
	if (resolver->wants_chains && event_has_chains(sample->raw->event))
		TRY(resolve_with_chain(sample, &task->state));
	else
		TRY(resolve_leaf_alone(sample));
	sample->is_excluded = resolver->filter->selects_places &&
			      !filter_has_frame(resolver->filter, sample->leaf);
	if (sample->is_excluded)
		return NULL;
	resolver->totals.samples++;
	resolver->totals.rewinds[sample->rewind]++;
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		if (sample->parts[i])
			sample->parts[i]->samples++;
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
	return stack_cache_frame(&sample->resolver->cache, &context, addr, out);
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
		TRY(locate_user_address(analysis, mapping, addr, out));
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
