/*
 * The tree is a treap of ranges that do not overlap. Each range keeps the few mappings that have
 * covered it, stamped with serials, so most changes are made in place and stay hidden from older
 * versions: a JIT's million maps cost a node or two each. Only a fork, a wide overlap or a long
 * history starts a new tree, which then copies the paths that it changes.
 */
#include "analyzer/timeline/address_space.h"

#include "analyzer/timeline/provisional_maps.h"

#define WIDEST_IN_PLACE 8 /* ranges under one new mapping */
#define LONGEST_HISTORY 32
#define MOST_RANGES_LOOKED_AT 1024

struct layer {
	struct mapping mapping; /* whole, as it was recorded */
	uint64_t serial;
	const struct layer *older;
	size_t count; /* with the older ones */
};

struct range {
	uint64_t start, end;
	const struct layer *newest;
};

struct map_node {
	struct range range;
	struct map_node *left, *right;
	const struct map_tree *owner;
	uint64_t priority;
};

struct map_tree {
	struct map_node *root;
};

struct address_space {
	const struct map_tree *tree;
	uint64_t serial;
};

struct edit {
	struct map_tree *tree;
	struct arena *arena;
	const struct mapping *mapping;
	uint64_t serial;
	bool failed;
};

static struct map_node *new_node(struct edit *edit, const struct map_node *model)
{
	struct map_node *node = arena_copy(edit->arena, model, sizeof(*model));

	if (node)
		node->owner = edit->tree;
	edit->failed |= !node;
	return node;
}

static struct map_node *writable(struct edit *edit, struct map_node *node)
{
	return node->owner == edit->tree ? node : new_node(edit, node);
}

/* Those that start below @addr go to @low, and the rest to @high. */
static void split(struct edit *edit, struct map_node *node, uint64_t addr, struct map_node **low,
		  struct map_node **high)
{
	while (node && (node = writable(edit, node))) {
		if (node->range.start < addr) {
			*low = node;
			low = &node->right;
			node = node->right;
		} else {
			*high = node;
			high = &node->left;
			node = node->left;
		}
	}
	*low = *high = NULL;
}

/* Their facing edges are writable, as split() leaves them. */
static struct map_node *join(struct map_node *low, struct map_node *high)
{
	struct map_node *root, **link = &root;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = low;
			link = &low->right;
			low = low->right;
		} else {
			*link = high;
			link = &high->left;
			high = high->left;
		}
	}
	*link = low ?: high;
	return root;
}

static const struct map_node *last_starting_below(const struct map_node *node, uint64_t addr)
{
	const struct map_node *found = NULL;

	while (node) {
		if (node->range.start < addr) {
			found = node;
			node = node->right;
		} else {
			node = node->left;
		}
	}
	return found;
}

/* @range overlaps no other. */
static void insert(struct edit *edit, struct range range)
{
	/* The serial keeps a capture from choosing addresses that make the tree deep. */
	uint64_t priority = hash_u64(hash_u64(edit->serial) ^ hash_u64(hash_u64(range.start)));
	struct map_node *node =
		new_node(edit, &(struct map_node){ .range = range, .priority = priority });
	struct map_node **link = &edit->tree->root, *parent;

	while (*link && (*link)->priority > priority && (parent = writable(edit, *link))) {
		*link = parent;
		link = range.start < parent->range.start ? &parent->left : &parent->right;
	}
	if (edit->failed)
		return;
	split(edit, *link, range.start, &node->left, &node->right);
	*link = node;
}

/* Changes the range that has @range's start. */
static void replace(struct edit *edit, struct range range)
{
	struct map_node **link = &edit->tree->root, *node;

	while (*link && (node = writable(edit, *link))) {
		*link = node;
		if (node->range.start == range.start) {
			node->range = range;
			return;
		}
		link = range.start < node->range.start ? &node->left : &node->right;
	}
}

/* Removes all that starts under the new mapping. */
static void clear(struct edit *edit)
{
	struct map_node *low, *covered, *high;

	split(edit, edit->tree->root, edit->mapping->start, &low, &high);
	split(edit, high, edit->mapping->end, &covered, &high);
	if (!edit->failed)
		edit->tree->root = join(low, high);
}

static const struct layer *new_layer(struct edit *edit, const struct layer *model)
{
	struct layer *layer = arena_copy(edit->arena, model, sizeof(*model));
	struct provisional_map *provisional = model->mapping.provisional;
	struct mapping_copy *copy;

	if (!layer || !provisional)
		return layer;
	copy = arena_new(edit->arena, struct mapping_copy);
	if (!copy)
		return NULL;
	*copy = (struct mapping_copy){ &layer->mapping, provisional->copies };
	provisional->copies = copy;
	return layer;
}

/* Lays the new mapping over @range, which is one of the tree's or, with no layer, a gap. */
static void cover(struct edit *edit, struct range range)
{
	const struct layer layer = { *edit->mapping, edit->serial, range.newest,
				     range.newest ? range.newest->count + 1 : 1 };

	if (range.start >= range.end)
		return;
	range.newest = new_layer(edit, &layer);
	if (!range.newest)
		edit->failed = true;
	else if (layer.older)
		replace(edit, range);
	else
		insert(edit, range);
}

/* The ranges under @mapping, the highest first. False if they are too many or too old to keep. */
static bool find_overlaps(const struct map_node *root, const struct mapping *mapping,
			  struct range *found, size_t *count)
{
	const struct map_node *node;

	*count = 0;
	for (uint64_t below = mapping->end;
	     (node = last_starting_below(root, below)) && node->range.end > mapping->start;
	     below = node->range.start) {
		if (*count == WIDEST_IN_PLACE || node->range.newest->count == LONGEST_HISTORY)
			return false;
		found[(*count)++] = node->range;
	}
	return true;
}

/* Makes @addr a boundary between ranges. That changes no version. */
static void cut_at(struct edit *edit, uint64_t addr)
{
	const struct map_node *node = last_starting_below(edit->tree->root, addr);
	struct range whole;

	if (!node || node->range.end <= addr)
		return;
	whole = node->range;
	replace(edit, (struct range){ whole.start, addr, whole.newest });
	insert(edit, (struct range){ addr, whole.end, whole.newest });
}

struct pp_error *space_editor_map(struct space_editor *editor, const struct mapping *mapping,
				  uint64_t serial, struct arena *arena)
{
	struct map_node *root = editor->latest ? editor->latest->tree->root : NULL;
	struct address_space *version = arena_new(arena, struct address_space);
	struct edit edit = { editor->tree, arena, mapping, serial, false };
	struct range under[WIDEST_IN_PLACE];
	uint64_t uncovered_end = mapping->end;
	size_t count;
	bool keeps_history = find_overlaps(root, mapping, under, &count);

	if (!keeps_history) {
		edit.tree = NULL;
		count = 0;
	}
	if (!edit.tree)
		edit.tree = arena_copy(arena, &(struct map_tree){ root }, sizeof(struct map_tree));
	if (!version || !edit.tree)
		return error_no_memory();
	if (count || !keeps_history) {
		cut_at(&edit, mapping->start);
		cut_at(&edit, mapping->end);
	}
	if (!keeps_history)
		clear(&edit);
	for (size_t i = 0; i < count; i++) {
		struct range part = { MAX(under[i].start, mapping->start),
				      MIN(under[i].end, mapping->end), under[i].newest };

		cover(&edit, (struct range){ part.end, uncovered_end, NULL });
		cover(&edit, part);
		uncovered_end = part.start;
	}
	cover(&edit, (struct range){ mapping->start, uncovered_end, NULL });
	if (edit.failed)
		return error_no_memory();
	*version = (struct address_space){ edit.tree, serial };
	*editor = (struct space_editor){ version, edit.tree };
	return NULL;
}

static always_inlined struct visible_mapping find_around(const struct address_space *space,
							 uint64_t addr)
{
	const struct map_node *node = space ? space->tree->root : NULL;
	const struct layer *layer;

	while (node && addr - node->range.start >= node->range.end - node->range.start)
		node = addr < node->range.start ? node->left : node->right;
	layer = node ? node->range.newest : NULL;
	while (layer && layer->serial > space->serial)
		layer = layer->older;
	return layer ? (struct visible_mapping){ &layer->mapping, node->range.start,
						 node->range.end } :
		       (struct visible_mapping){ 0 };
}

struct visible_mapping address_space_around(const struct address_space *space, uint64_t addr)
{
	return find_around(space, addr);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t addr)
{
	return find_around(space, addr).mapping;
}

const struct mapping *address_space_highest(const struct address_space *space)
{
	const struct mapping *mapping = NULL;
	const struct map_node *node;

	for (uint64_t below = UINT64_MAX;
	     !mapping && space && (node = last_starting_below(space->tree->root, below));
	     below = node->range.start)
		mapping = address_space_find(space, node->range.start);
	return mapping;
}

static const struct map_node *first_starting_from(const struct map_node *node, uint64_t addr)
{
	const struct map_node *found = NULL;

	while (node) {
		found = node->range.start >= addr ? node : found;
		node = node->range.start >= addr ? node->left : node->right;
	}
	return found;
}

bool address_space_next(const struct address_space *space, uint64_t from,
			struct visible_mapping *out)
{
	const struct map_node *node;

	*out = (struct visible_mapping){ 0 };
	for (; space && (node = first_starting_from(space->tree->root, from));
	     from = node->range.end) {
		const struct mapping *mapping = address_space_find(space, node->range.start);

		/* Each of the ranges under one mapping has its own copy of it. */
		if (out->mapping &&
		    (!mapping || node->range.start != out->end ||
		     mapping->start != out->mapping->start || mapping->end != out->mapping->end ||
		     mapping->object != out->mapping->object))
			break;
		if (!out->mapping)
			*out = (struct visible_mapping){ mapping, node->range.start };
		out->end = node->range.end;
	}
	return out->mapping;
}

enum cover address_space_cover(const struct address_space *latest, const struct mapping *mapping)
{
	const struct map_node *root = latest ? latest->tree->root : NULL, *node;
	uint64_t below = mapping->end;
	bool has_gaps = false;

	for (size_t count = 0;
	     below > mapping->start && (node = last_starting_below(root, below)) &&
	     node->range.end > mapping->start;
	     below = node->range.start) {
		const struct mapping *there = &node->range.newest->mapping;

		if (there->object != mapping->object || there->provisional ||
		    there->shared_origin || ++count > MOST_RANGES_LOOKED_AT ||
		    mapping_file_offset(there, mapping->start) != mapping->file_offset)
			return COVERED_BY_OTHERS;
		has_gaps |= node->range.end < below;
	}
	return has_gaps || below > mapping->start ? COVERED_WITH_GAPS : COVERED_ALIKE;
}
