#include "analyzer/walk/user_stacks.h"

#include "analyzer/architectures.h"
#include "formats/base/threads/lock.h"

#define DEEPEST_UNWIND 4096
#define KNOWN_FILES 4 /* most stacks pass through no more */

/* A stretch of a process's code, in one segment of an image. */
struct known_code {
	const struct address_space *space;
	uint64_t start, size;
	uint64_t bias; /* a link address less its run-time address */
	struct image *image;
};

/* One thread's state, made when its first user stack comes. */
struct user_stacks {
	struct unwinder *unwinder;
	const struct arch *arch;
	struct known_code known[KNOWN_FILES];
	size_t next_known;
	struct unwound_frame frames[DEEPEST_UNWIND];
};

struct lookup {
	const struct resolver *resolver;
	const struct address_space *space;
	const struct address_space *fallback; /* tried for the first address only */
	struct pp_error *error;
};

void user_stacks_destroy(struct user_stacks *stacks)
{
	if (stacks)
		unwinder_destroy(stacks->unwinder);
	free(stacks);
}

static struct object *object_at(struct object_table *objects, size_t index)
{
	hold_lock(&objects->lock);

	return index < objects->all.count ? objects->all.items[index] : NULL;
}

/* A killed recorder leaves no architecture, and user stacks need no vmlinux to tell it. */
static struct pp_error *arch_of_first_program(struct analysis *analysis, const struct arch **out)
{
	struct image *image = NULL;
	struct object *object;

	for (size_t i = 0; !*out && (object = object_at(&analysis->objects, i)); i++) {
		if (object->kind == OBJECT_FILE)
			TRY(locator_image(analysis->locator, object, &image));
		*out = image && image->file ? image->arch : NULL;
	}
	return NULL;
}

static struct pp_error *start_unwinding(struct resolver *resolver)
{
	auto_free struct user_stacks *stacks = calloc(1, sizeof(*stacks));

	if (!stacks)
		return error_no_memory();
	TRY(analysis_arch(resolver->analysis, &stacks->arch));
	if (capture_any_event_has(resolver->analysis->capture, SAMPLE_STACK_USER))
		TRY(arch_of_first_program(resolver->analysis, &stacks->arch));
	resolver->mends_only_with_registers = !unwind_can_mend(stacks->arch, false);
	TRY(unwinder_create(&stacks->unwinder));
	resolver->user_stacks = take(stacks);
	return NULL;
}

static struct visible_mapping find_mapping(struct lookup *lookup, uint64_t runtime_addr)
{
	struct visible_mapping found = address_space_around(lookup->space, runtime_addr);

	if (!found.mapping &&
	    (found = address_space_around(lookup->fallback, runtime_addr)).mapping)
		lookup->space = lookup->fallback;
	lookup->fallback = NULL;
	return found;
}

/* Only the visible part counts, since a later map may hide the rest. */
static void remember_code(const struct lookup *lookup, struct visible_mapping found,
			  uint64_t runtime_addr, struct image *image)
{
	struct user_stacks *stacks = lookup->resolver->user_stacks;
	uint64_t offset = mapping_file_offset(found.mapping, runtime_addr);
	struct link_span span = image_link_span_at(image, offset);
	uint64_t before = MIN(offset - span.offset, runtime_addr - found.start);
	uint64_t after = MIN(span.size - (offset - span.offset), found.end - runtime_addr);

	stacks->known[stacks->next_known++ % KNOWN_FILES] =
		(struct known_code){ lookup->space, runtime_addr - before, before + after,
				     offset + span.bias - runtime_addr, image };
}

static bool locate(void *context, uint64_t runtime_addr, struct image **image, uint64_t *link_addr)
{
	struct lookup *lookup = context;
	const struct user_stacks *stacks = lookup->resolver->user_stacks;
	struct visible_mapping found;
	struct place place;

	for (const struct known_code *known = stacks->known; known < stacks->known + KNOWN_FILES;
	     known++) {
		if (runtime_addr - known->start < known->size && known->space == lookup->space) {
			lookup->fallback = NULL;
			*image = known->image;
			*link_addr = runtime_addr + known->bias;
			return true;
		}
	}
	found = find_mapping(lookup, runtime_addr);
	if (!found.mapping || lookup->error ||
	    (lookup->error =
		     locate_in_mapping(lookup->resolver->analysis, found.mapping,
				       mapping_file_offset(found.mapping, runtime_addr), &place)))
		return false;
	if (place.image && place.image->file)
		remember_code(lookup, found, runtime_addr, place.image);
	*image = place.image;
	*link_addr = place.link_addr;
	return true;
}

static enum object_kind kind_at(void *context, uint64_t runtime_addr)
{
	const struct mapping *mapping = find_mapping(context, runtime_addr).mapping;

	return mapping ? mapping->object->kind : OBJECT_MEMORY;
}

static struct pp_error *take_snapshot(const struct sample_work *work, struct user_snapshot *out)
{
	const struct rare_sample_fields *fields = sample_rare_fields(work->sample.raw);
	struct resolver *resolver = work->resolver;

	if (!resolver->user_stacks)
		TRY(start_unwinding(resolver));
	*out = (struct user_snapshot){
		.arch = resolver->user_stacks->arch,
		.big_endian = work->sample.raw->big_endian,
		.register_mask = work->sample.raw->event->attr.user_regs_mask,
		.registers = fields->user_regs.values,
		.stack = fields->user_stack,
	};
	if (out->arch && fields->user_regs.abi & REGS_32_BIT)
		out->arch = arch_compat(out->arch);
	return NULL;
}

static void put_entry(const struct sample_work *work, uint64_t entry)
{
	chain_put(&work->resolver->chain, work->sample.raw->big_endian, entry);
}

/* Puts nothing if @recorded is right as it is. */
static struct pp_error *put_mended(const struct sample_work *work, struct bytes recorded)
{
	struct resolver *resolver = work->resolver;
	struct lookup lookup = { resolver, work->state.space, old_program(work), NULL };
	struct chain_reader reader = { recorded, work->sample.raw->big_endian, MODE_USER };
	struct user_snapshot snapshot;
	struct chain_top top = { 0 };
	size_t count;

	TRY(take_snapshot(work, &snapshot));
	if (!unwind_can_mend(snapshot.arch, snapshot.registers))
		return NULL;
	while (top.count < CHAIN_TOP_DEPTH && chain_next(&reader)) {
		/* A marker this early is that of a signal frame, and the entries are then other
		 * ones. */
		if (reader.mode != MODE_USER || reader.is_caller != (top.count > 0))
			return NULL;
		top.entries[top.count++] = reader.addr;
	}
	count = top.count;
	if (count)
		TRY(unwind_mend_chain(resolver->user_stacks->unwinder, &snapshot,
				      &(struct user_code){ locate, &lookup, kind_at }, &top));
	if (top.count == count)
		return lookup.error;
	put_entry(work, CONTEXT_USER);
	for (size_t i = 0; i < top.count; i++)
		put_entry(work, top.entries[i]);
	buffer_put(&resolver->chain, reader.rest.data, reader.rest.size);
	return lookup.error;
}

static struct pp_error *put_unwound(struct sample_work *work)
{
	struct resolver *resolver = work->resolver;
	struct lookup lookup = { resolver, work->state.space, old_program(work), NULL };
	struct unwound_stack stack = { .capacity = DEEPEST_UNWIND };
	struct user_snapshot snapshot;

	TRY(take_snapshot(work, &snapshot));
	stack.frames = resolver->user_stacks->frames;
	TRY(unwind_user_stack(resolver->user_stacks->unwinder, &snapshot,
			      &(struct user_code){ locate, &lookup, kind_at }, &stack));
	TRY(lookup.error);
	resolver->usage.totals.unwind_stops[stack.stop]++;
	work->space = lookup.space;
	for (size_t i = 0; i < stack.depth; i++) {
		if (!stack.frames[i].is_caller)
			put_entry(work, CONTEXT_USER);
		put_entry(work, stack.frames[i].runtime_addr);
	}
	return NULL;
}

/* In call-stack mode each record is a call that has not returned. Its source is in the caller. */
static void put_branch_stack(const struct sample_work *work, struct bytes recorded)
{
	struct chain_reader reader = { recorded, work->sample.raw->big_endian, MODE_USER };
	struct branch_entry branch;

	put_entry(work, CONTEXT_USER);
	if (chain_next(&reader))
		put_entry(work, reader.addr);
	else if (sample_mode(work->sample.raw) == MODE_USER)
		put_entry(work, work->sample.raw->ip);
	for (size_t i = 0; sample_branch(work->sample.raw, i, &branch) && branch.from; i++) {
		put_entry(work, CONTEXT_USER);
		put_entry(work, branch.from);
	}
}

/* simpleperf unwinds on the device, with files that we may lack, and can keep the dump too. */
static bool is_unwound_already(const struct perf_sample *raw, struct bytes chain)
{
	struct chain_reader reader = { chain, raw->big_endian, MODE_USER };

	/* Otherwise the chain is the kernel's walk of frame pointers, which the dump betters. */
	if (!attr_has(&raw->event->attr, ATTR_EXCLUDE_CALLCHAIN_USER))
		return false;
	while (chain_next(&reader)) {
		if (reader.is_caller)
			return true;
	}
	return false;
}

struct pp_error *user_stack_of(struct sample_work *work, struct bytes *chain)
{
	const struct perf_sample *raw = work->sample.raw;
	const struct rare_sample_fields *fields = sample_rare_fields(raw);
	struct buffer *made = &work->resolver->chain;
	struct chain_reader top;

	if (chain->size && load_u64(chain->data, raw->big_endian) == CONTEXT_USER_DEFERRED) {
		struct cursor cookie =
			cursor_over(bytes_from(*chain, CHAIN_ENTRY_SIZE), raw->big_endian);

		work->follows_from_chain = false;
		*chain = capture_deferred_chain(work->resolver->analysis->capture, raw->tid,
						cursor_u64(&cookie));
	}
	made->size = 0;
	/* A dump is empty if SP was in a page not yet touched; the registers still say something.
	 */
	if (fields->user_regs.values && raw->event->attr.sample_type & SAMPLE_STACK_USER &&
	    !is_unwound_already(raw, *chain))
		TRY(put_unwound(work));
	else if (fields->branches.size && event_has_call_stack_branches(raw->event))
		put_branch_stack(work, *chain);
	else if (chain->size && may_need_mending(work))
		TRY(put_mended(work, *chain));
	TRY(buffer_check(made));
	if (made->size)
		*chain = buffer_bytes(made);
	top = (struct chain_reader){ *chain, raw->big_endian, MODE_USER };
	if (old_program(work) && chain_next(&top) &&
	    !address_space_find(work->state.space, top.addr))
		work->space = work->state.space_before_exec;
	return NULL;
}
