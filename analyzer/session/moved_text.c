#include "analyzer/session/moved_text.h"

#include "analyzer/session/program_evidence.h"
#include "analyzer/timeline/provisional_maps.h"
#include "formats/perf/chain.h"

#define MOST_SAMPLES 65536
#define MOST_CALLS 32
/* A program is never unloaded, so three addresses that fit it will do. */
#define BITS_OF_A_PROGRAM (BITS_TO_CONFIRM - 3)

/* Two neighbouring frames in one program, of which at least one is in the moved part. */
struct call {
	uint64_t inside, returns_to; /* file offsets */
	bool callee_moved, caller_moved;
};

/* One part of one program, in all the processes that moved it. */
struct moved_text {
	const struct provisional_map *first;
	struct program_evidence addresses;
	struct call calls[MOST_CALLS];
	size_t call_count;
	bool is_confirmed;
	uint64_t shift; /* to add to its file offsets */
};

struct moved_texts {
	struct hash_table by_part;
	VECTOR(struct moved_text *) all;
	struct arena arena;
};

struct site {
	const struct object *program;
	struct moved_text *moved;
	uint64_t file_offset;
};

static void moved_texts_deinit(struct moved_texts *self)
{
	vector_for_each(text, &self->all)
		program_evidence_deinit(&(*text)->addresses);
	vector_deinit(&self->all);
	hash_table_deinit(&self->by_part);
	arena_deinit(&self->arena);
}

static uint64_t size_of(const struct provisional_map *map)
{
	return map->recorded.end - map->recorded.start;
}

static bool is_same_part(const void *item, const void *key)
{
	const struct provisional_map *a = ((const struct moved_text *)item)->first, *b = key;

	return a->program == b->program && a->file_offset == b->file_offset &&
	       size_of(a) == size_of(b);
}

static struct pp_error *add_map(struct moved_texts *self, struct provisional_map *map)
{
	uint64_t hash =
		hash_combine(hash_combine((uintptr_t)map->program, map->file_offset), size_of(map));

	map->evidence = hash_table_find(&self->by_part, hash, is_same_part, map);
	if (map->evidence)
		return NULL;
	map->evidence = arena_new(&self->arena, struct moved_text);
	if (!map->evidence)
		return error_no_memory();
	map->evidence->first = map;
	TRY(vector_push(&self->all, map->evidence));
	return hash_table_insert(&self->by_part, hash, map->evidence);
}

static struct site site_of(const struct address_space *space, uint64_t addr)
{
	const struct mapping *mapping = address_space_find(space, addr);
	const struct provisional_map *map = mapping ? mapping->provisional : NULL;

	if (map && map->program)
		return (struct site){ map->program, map->evidence,
				      addr - mapping->start + map->file_offset };
	return mapping ?
		       (struct site){ mapping->object, NULL, mapping_file_offset(mapping, addr) } :
		       (struct site){ 0 };
}

static void add_call(struct moved_text *text, struct site callee, struct site caller)
{
	if (!text || text->call_count == MOST_CALLS || callee.program != caller.program)
		return;
	for (size_t i = 0; i < text->call_count; i++) {
		if (text->calls[i].returns_to == caller.file_offset)
			return;
	}
	text->calls[text->call_count++] =
		(struct call){ callee.file_offset, caller.file_offset, callee.moved, caller.moved };
}

static struct pp_error *add_sample(void *context, const struct perf_sample *sample,
				   const struct address_space *space)
{
	struct chain_reader reader = { sample->chain, sample->big_endian, sample_mode(sample) };
	struct site callee = { 0 }, site = site_of(space, sample->ip);

	(void)context;
	if (sample_mode(sample) == MODE_USER && site.moved)
		TRY(offset_set_add(&site.moved->addresses.sampled, site.file_offset));
	for (size_t frames = 0; frames < MOST_EVIDENCE_FRAMES && chain_next(&reader);
	     callee = site) {
		site = reader.mode == MODE_USER ? site_of(space, reader.addr) : (struct site){ 0 };
		if (reader.mode != MODE_USER || !reader.is_caller)
			continue;
		if (site.moved)
			TRY(offset_set_add(&site.moved->addresses.returns, site.file_offset));
		add_call(callee.moved, callee, site);
		add_call(site.moved, callee, site);
		frames++;
	}
	return NULL;
}

/* Whether the call before the return address leads straight to the function of the next frame. */
static bool call_fits(const struct image *image, const struct call *call, uint64_t shift)
{
	const struct symbol *function;
	uint64_t inside, returns_to;
	struct code code;
	struct insn insn;

	if (!image->arch->flow ||
	    !image_link_addr_of(image, call->inside + (call->callee_moved ? shift : 0), &inside) ||
	    !image_link_addr_of(image, call->returns_to + (call->caller_moved ? shift : 0),
				&returns_to))
		return false;
	returns_to &= ~(uint64_t)image->arch->has_mode_bit;
	function = symtab_function_at(&image->symbols, inside);
	if (!function || !image_code(image, returns_to - 1, &code))
		return false;
	code.addr = returns_to;
	return image->arch->flow->call_before(&code, &insn) && insn.has_target &&
	       symtab_function_at(&image->symbols, insn.target) == function;
}

static bool is_program(const struct elf_file *file)
{
	vector_for_each(segment, &file->segments) {
		if (segment->type == PT_INTERP)
			return true;
	}
	return file->type == ET_EXEC;
}

static struct pp_error *add_shifted(struct offset_set *to, const struct offset_set *from,
				    uint64_t shift)
{
	for (size_t i = 0; from->slots && i < OFFSET_SLOTS; i++) {
		if (from->slots[i])
			TRY(offset_set_add(to, from->slots[i] + shift));
	}
	return NULL;
}

static struct pp_error *judge(struct moved_text *text, struct image *image, bool *is_contradicted)
{
	cleanup(program_evidence_deinit) struct program_evidence shifted = { 0 };
	struct tally sampled = { 0 }, returns = { 0 };
	size_t bits;

	TRY(add_shifted(&shifted.sampled, &text->addresses.sampled, text->shift));
	TRY(add_shifted(&shifted.returns, &text->addresses.returns, text->shift));
	TRY(judge_sampled(image, &shifted.sampled, &sampled));
	TRY(judge_returns(image, &shifted.returns, &returns));
	*is_contradicted =
		(sampled.misfits + returns.misfits) * 16 > sampled.judged + returns.judged;
	bits = tally_bits(returns, BITS_OF_A_RETURN);
	/* Where instructions have one size, an address in the code is all that can be seen. */
	bits += is_program(image->file) ? BITS_OF_A_PROGRAM + shifted.sampled.count :
					  tally_bits(sampled, 1);
	for (size_t i = 0; i < text->call_count; i++)
		bits += call_fits(image, &text->calls[i], text->shift) ? BITS_TO_CONFIRM : 0;
	text->is_confirmed = !*is_contradicted && bits >= BITS_TO_CONFIRM;
	return NULL;
}

/* The map that it touches may be of data, whose offsets some linkers set apart from the code's. */
static uint64_t shift_from_data(const struct provisional_map *map, const struct image *image)
{
	uint64_t anchor;

	if (map->program->recorded->map_count || !image_link_addr_of(image, map->anchor, &anchor))
		return 0;
	vector_for_each(segment, &image->file->segments) {
		if (segment->type == PT_LOAD && (segment->flags & PF_X))
			return (anchor - map->anchor) - (segment->link_addr - segment->file_offset);
	}
	return 0;
}

static struct pp_error *decide(struct analysis *analysis, struct moved_text *text)
{
	struct object *program = text->first->program;
	bool is_contradicted = false;
	struct image *image;

	if (!text->addresses.sampled.count && !text->addresses.returns.count)
		return NULL;
	TRY(locator_image(analysis->locator, program, &image));
	if (image && image->file) {
		text->shift = shift_from_data(text->first, image);
		TRY(judge(text, image, &is_contradicted));
	}
	if (text->is_confirmed)
		note(analysis->warnings,
		     "%s: the samples show that its text was moved to anonymous or huge pages, so names there are inferred from its file; --no-infer turns this off",
		     program->name);
	else if (!is_contradicted && (image || program->recorded->map_count))
		warn(analysis->warnings,
		     "%s: anonymous code lies where its text would be, as after a move to huge pages, but %s",
		     program->name,
		     image ? "too few samples bear that out; record for longer, or with -g" :
			     "its file is missing; give it with --symfs or --images");
	return NULL;
}

struct pp_error *moved_text_settle(struct analysis *analysis)
{
	cleanup(moved_texts_deinit) struct moved_texts self = { 0 };

	vector_for_each(map, &analysis->timeline.provisional) {
		if ((*map)->program && !analysis->inputs->no_infer)
			TRY(add_map(&self, *map));
	}
	if (!self.all.count)
		return NULL;
	TRY(visit_some_samples(analysis->capture, &analysis->timeline, MOST_SAMPLES, add_sample,
			       NULL));
	vector_for_each(text, &self.all)
		TRY(decide(analysis, *text));
	vector_for_each(map, &analysis->timeline.provisional) {
		const struct moved_text *text = take((*map)->evidence);

		if (text && text->is_confirmed)
			provisional_map_settle(*map, (*map)->program,
					       (*map)->file_offset + text->shift);
	}
	return NULL;
}
