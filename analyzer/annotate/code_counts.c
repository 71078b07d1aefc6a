#include "analyzer/annotate/code_counts.h"

#include "formats/base/keyed_sort.h"

static uint64_t hash_owner(const struct image_counts *key)
{
	return hash_combine((uintptr_t)key->object, (uintptr_t)key->image);
}

static bool has_same_owner(const void *item, const void *key)
{
	const struct image_counts *a = item, *b = key;

	return a->object == b->object && a->image == b->image;
}

static struct image_counts *find_image(const struct code_counts *counts, struct object *object,
				       struct image *image)
{
	struct image_counts key = { object, image };

	return hash_table_find(&counts->by_image, hash_owner(&key), has_same_owner, &key);
}

static struct pp_error *counts_at(struct code_counts *counts, const struct place *place,
				  struct image_counts **out)
{
	struct image_counts key = { place->object, place->image };

	if ((*out = find_image(counts, place->object, place->image)))
		return NULL;
	*out = arena_copy(&counts->arena, &key, sizeof(key));
	if (!*out)
		return error_no_memory();
	TRY(vector_push(&counts->images, *out));
	return hash_table_insert(&counts->by_image, hash_owner(&key), *out);
}

/* @columns gets each event's column. With no samples at all there is still one. */
static struct pp_error *choose_events(struct code_counts *counts, const struct profile *profile,
				      uint32_t *columns)
{
	const struct event_list *events = &profile->analysis->capture->events;

	vector_for_each(event, &events->all) {
		const struct event_weight *weight = &profile->events[(*event)->index];

		columns[(*event)->index] = (uint32_t)counts->events.count;
		if (weight->kept.samples)
			TRY(vector_push(&counts->events,
					(struct listing_event){ *event, weight->all }));
	}
	if (!counts->events.count && events->all.count)
		TRY(vector_push(&counts->events, (struct listing_event){ events->all.items[0] }));
	return NULL;
}

static struct pp_error *add_branch(struct code_counts *counts, const struct branch_row *row)
{
	const struct place *from = &row->from->place;
	struct address_branches branch = { from->link_addr, .row = row };
	struct image_counts *owner;

	if (!from->image)
		return NULL;
	if (row->block_start && row->block_start->place.image == from->image) {
		branch.block_start = row->block_start->place.link_addr;
		branch.has_block = branch.block_start <= from->link_addr;
	}
	TRY(counts_at(counts, from, &owner));
	return vector_push(&owner->branches, branch);
}

/* A frame that recurs in one stack counts once. */
static struct pp_error *add_callers(struct code_counts *counts, const struct profile *profile,
				    const uint32_t *columns)
{
	const struct frame_table *table = &profile->analysis->frames;
	size_t width = counts->events.count;
	auto_free struct weight *sums = calloc(table->frames.count * width + 1, sizeof(*sums));
	auto_free const void **last_rows = calloc(table->frames.count + 1, sizeof(*last_rows));

	if (!sums || !last_rows)
		return error_no_memory();
	vector_for_each(row, &profile->rows) {
		for (size_t i = 1; i < row->depth; i++) {
			uint32_t id = row_frame(row, i)->id;

			if (last_rows[id] != row)
				weight_add(&sums[id * width + columns[row->event->index]],
					   row->weight);
			last_rows[id] = row;
		}
	}
	for (size_t i = 0; i < table->frames.count * width; i++) {
		const struct place *place = &table->frames.items[i / width]->place;
		struct image_counts *owner;

		if (!sums[i].samples || !place->image)
			continue;
		TRY(counts_at(counts, place, &owner));
		TRY(vector_push(&owner->beneath,
				(struct address_hits){ place->link_addr - place->is_return,
						       (uint32_t)(i % width), sums[i] }));
	}
	return NULL;
}

static int compare_owners(const void *left, const void *right)
{
	const struct image_counts *const *a = left, *const *b = right;

	return object_compare((*a)->object, (*b)->object) ?:
		       COMPARE(!(*a)->image->file, !(*b)->image->file);
}

struct pp_error *code_counts_init(struct code_counts *counts, const struct profile *profile)
{
	auto_free uint32_t *columns =
		calloc(profile->analysis->capture->events.all.count + 1, sizeof(*columns));

	if (!columns)
		return error_no_memory();
	TRY(choose_events(counts, profile, columns));
	vector_for_each(row, &profile->rows) {
		const struct place *place = &row->leaf->place;
		struct image_counts *owner;

		if (!place->image)
			continue;
		TRY(counts_at(counts, place, &owner));
		owner->is_inferred |= place->is_inferred;
		TRY(vector_push(&owner->hits,
				(struct address_hits){ place->link_addr, columns[row->event->index],
						       row->weight }));
	}
	vector_for_each(row, &profile->branches)
		TRY(add_branch(counts, row));
	TRY(add_callers(counts, profile, columns));
	vector_for_each(owner, &counts->images) {
		TRY(vector_sort_by(&(*owner)->hits, link_addr));
		TRY(vector_sort_by(&(*owner)->beneath, link_addr));
		TRY(vector_sort_by(&(*owner)->branches, link_addr));
	}
	vector_sort(&counts->images, compare_owners);
	return NULL;
}

void code_counts_deinit(struct code_counts *counts)
{
	vector_for_each(owner, &counts->images) {
		vector_deinit(&(*owner)->hits);
		vector_deinit(&(*owner)->beneath);
		vector_deinit(&(*owner)->branches);
	}
	vector_deinit(&counts->images);
	vector_deinit(&counts->events);
	hash_table_deinit(&counts->by_image);
	arena_deinit(&counts->arena);
}

static struct pp_error *apply_hits(const hit_vector *all, bool is_beneath, struct listing *listing,
				   const struct listing_part *part)
{
	uint64_t start = part->symbol->addr;

	for (size_t i = start ? vector_count_at_most(all, link_addr, start - 1) : 0;
	     i < all->count && all->items[i].link_addr - start < part->size; i++) {
		const struct address_hits *hits = &all->items[i];
		struct listing_insn *insn =
			&listing->insns.items[listing_find(listing, hits->link_addr)];
		struct weight **sums = is_beneath ? &insn->beneath : &insn->counts;

		if (!*sums)
			*sums = arena_array(&listing->arena, listing->event_count, sizeof(**sums));
		if (!*sums)
			return error_no_memory();
		weight_add(&(*sums)[hits->column], hits->weight);
		if (!is_beneath)
			weight_add(&listing->totals[hits->column], hits->weight);
	}
	return NULL;
}

static struct listing_branch *branch_of(struct listing *listing, struct listing_insn *insn)
{
	if (!insn->branch)
		insn->branch = arena_new(&listing->arena, struct listing_branch);
	listing->has_branches = true;
	return insn->branch;
}

typedef VECTOR(struct listing_block) block_vector;

static struct pp_error *apply_branches(const struct image_counts *owner, struct listing *listing,
				       const struct listing_part *part, block_vector *blocks)
{
	uint64_t start = part->symbol->addr;

	for (size_t i = start ? vector_count_at_most(&owner->branches, link_addr, start - 1) : 0;
	     i < owner->branches.count && owner->branches.items[i].link_addr - start < part->size;
	     i++) {
		const struct address_branches *seen = &owner->branches.items[i];
		const struct branch_row *row = seen->row;
		uint32_t last = listing_find(listing, seen->link_addr);
		struct listing_branch *branch = branch_of(listing, &listing->insns.items[last]);
		uint32_t first = seen->has_block && seen->block_start >= start ?
					 listing_find(listing, seen->block_start) :
					 NO_INSN;

		if (!branch)
			return error_no_memory();
		branch->taken += row->count;
		branch->mispredicted += row->mispredicted ? row->count : 0;
		branch->predicted += row->predicted && !row->mispredicted ? row->count : 0;
		if (first <= last)
			TRY(vector_push(blocks,
					(struct listing_block){ first, last, row->count,
								row->cycles ? row->count : 0,
								row->cycles * row->count }));
	}
	return NULL;
}

static int compare_extents(const void *left, const void *right)
{
	const struct listing_block *a = left, *b = right;

	return COMPARE(a->last, b->last) ?: COMPARE(a->first, b->first);
}

static int compare_frequency(const void *left, const void *right)
{
	const struct listing_block *a = left, *b = right;

	return COMPARE(a->last, b->last)	   ?:
		       COMPARE(b->count, a->count) ?:
						     COMPARE(a->first, b->first);
}

static void merge_blocks(block_vector *blocks)
{
	size_t kept = 0;

	vector_sort(blocks, compare_extents);
	vector_for_each(block, blocks) {
		struct listing_block *previous = kept ? &blocks->items[kept - 1] : NULL;

		if (previous && compare_extents(previous, block) == 0) {
			previous->count += block->count;
			previous->timed += block->timed;
			previous->cycles += block->cycles;
		} else {
			blocks->items[kept++] = *block;
		}
	}
	blocks->count = kept;
	vector_sort(blocks, compare_frequency);
}

/* A branch inside a block was reached and not taken. */
static struct pp_error *apply_blocks(struct listing *listing, const block_vector *blocks)
{
	struct listing_block *kept =
		arena_copy(&listing->arena, blocks->items, blocks->count * sizeof(*kept));
	auto_free uint64_t *entering = calloc(listing->insns.count, sizeof(*entering));
	uint64_t running = 0;

	if (!kept || !entering)
		return error_no_memory();
	for (const struct listing_block *block = kept; block < kept + blocks->count; block++) {
		struct listing_branch *branch = listing->insns.items[block->last].branch;

		entering[block->first] += block->count;
		branch->left += block->count;
		if (!branch->block_count++)
			branch->blocks = block;
	}
	vector_for_each(insn, &listing->insns) {
		running += entering[insn - listing->insns.items];
		if (running && insn->is_conditional && !branch_of(listing, insn))
			return error_no_memory();
		if (insn->branch) {
			insn->branch->reached = running;
			running -= insn->branch->left;
		}
	}
	return NULL;
}

struct pp_error *code_counts_apply(const struct code_counts *counts, struct listing *listing)
{
	const struct image_counts *owner =
		find_image(counts, listing->function.object, listing->function.image);
	auto_vector block_vector blocks = { 0 };

	listing->events = counts->events.items;
	listing->event_count = counts->events.count;
	listing->totals =
		arena_array(&listing->arena, listing->event_count + 1, sizeof(*listing->totals));
	if (!listing->totals)
		return error_no_memory();
	if (!owner)
		return NULL;
	listing->is_inferred = owner->is_inferred;
	vector_for_each(part, &listing->parts) {
		TRY(apply_hits(&owner->hits, false, listing, part));
		TRY(apply_hits(&owner->beneath, true, listing, part));
		TRY(apply_branches(owner, listing, part, &blocks));
	}
	merge_blocks(&blocks);
	return blocks.count ? apply_blocks(listing, &blocks) : NULL;
}
