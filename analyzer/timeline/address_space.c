/*
 * The tree is a treap. A mapping into free space is added in place and stamped with its serial,
 * which hides it from older versions; so a JIT's million maps cost one node each. Only an overlap
 * or a fork starts a new tree, which then copies the paths that it changes.
 */
#include "analyzer/timeline/address_space.h"

struct map_node {
	struct mapping mapping;
	uint64_t serial;
	const struct map_tree *owner;
	struct map_node *left, *right;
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
	bool failed;
};

/* From the serial, which a capture cannot choose, so the tree stays shallow. */
static uint64_t priority(const struct map_node *node)
{
	return hash_u64(hash_u64(node->serial));
}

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
		if (node->mapping.start < addr) {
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
		if (priority(low) > priority(high)) {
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
		if (node->mapping.start < addr) {
			found = node;
			node = node->right;
		} else {
			node = node->left;
		}
	}
	return found;
}

/* Replaces all that starts in its range. */
static void insert(struct edit *edit, const struct mapping *mapping, uint64_t serial)
{
	struct map_node *node = new_node(edit, &(struct map_node){ *mapping, serial });
	struct map_node *low, *covered, *high;

	split(edit, edit->tree->root, mapping->start, &low, &high);
	split(edit, high, mapping->end, &covered, &high);
	if (!edit->failed)
		edit->tree->root = join(join(low, node), high);
}

/* Cuts back the mappings that stick out on either side of @mapping. */
static void keep_remainders(struct edit *edit, const struct mapping *mapping, uint64_t serial)
{
	const struct map_node *before = last_starting_below(edit->tree->root, mapping->start);
	struct mapping right = last_starting_below(edit->tree->root, mapping->end)->mapping;

	if (before && before->mapping.end > mapping->start) {
		struct mapping left = before->mapping;

		left.end = mapping->start;
		insert(edit, &left, before->serial);
	}
	if (right.end > mapping->end) {
		right.file_offset += mapping->end - right.start;
		right.start = mapping->end;
		insert(edit, &right, serial);
	}
}

struct pp_error *space_editor_map(struct space_editor *editor, const struct mapping *mapping,
				  uint64_t serial, struct arena *arena)
{
	struct map_node *root = editor->latest ? editor->latest->tree->root : NULL;
	const struct map_node *last = last_starting_below(root, mapping->end);
	bool overlaps = last && last->mapping.end > mapping->start;
	struct address_space *version = arena_new(arena, struct address_space);
	struct edit edit = { .tree = editor->tree, .arena = arena };

	if (overlaps || !edit.tree)
		edit.tree = arena_copy(arena, &(struct map_tree){ root }, sizeof(struct map_tree));
	if (!version || !edit.tree)
		return error_no_memory();
	if (overlaps)
		keep_remainders(&edit, mapping, 2 * serial - 1);
	insert(&edit, mapping, 2 * serial);
	if (edit.failed)
		return error_no_memory();
	*version = (struct address_space){ edit.tree, 2 * serial };
	*editor = (struct space_editor){ version, edit.tree };
	return NULL;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t addr)
{
	const struct map_node *node = space && addr != UINT64_MAX ?
					      last_starting_below(space->tree->root, addr + 1) :
					      NULL;

	return node && addr < node->mapping.end && node->serial <= space->serial ? &node->mapping :
										   NULL;
}
