/*
 * Stacks merged from their first frame on, as a flame graph draws them. Each node has two weights,
 * whose meaning is the builder's: samples and period, or one capture and another.
 * A zeroed tree is empty. It is filled, then finished, then read.
 */
#pragma once

#include "formats/base/text.h"
#include "formats/profile/code_kind.h"

#define CALL_WEIGHTS 2

struct call_label {
	const char *name;
	const char *image; /* "" for none */
	enum code_kind kind;
	bool is_inlined;
	/* The rest does not tell labels apart. */
	bool is_inferred; /* at any of its frames */
	uint32_t index; /* in ->labels */
	struct call_node *nodes; /* until the tree is finished */
};

struct call_node {
	const struct call_label *label; /* NULL at the root */
	struct call_node *parent, *first_child, *next_sibling;
	uint64_t self[CALL_WEIGHTS], total[CALL_WEIGHTS];
	uint32_t id, depth;
};

struct call_tree {
	struct call_node root;
	VECTOR(struct call_label *) labels; /* once finished, in order of content */
	struct hash_table labels_by_content, children;
	struct string_pool strings;
};

/* The tree's own copy of @wanted. */
must_check struct pp_error *call_tree_label(struct call_tree *tree, struct call_label wanted,
					    struct call_label **out);
/* Moves *@node to its child with @label, which is made if need be. */
must_check struct pp_error *call_tree_descend(struct call_tree *tree, struct call_label *label,
					      struct call_node **node);
/* Sums the totals from each node's ->self, and orders siblings by their labels' content. */
void call_tree_finish(struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);

#define auto_call_tree cleanup(call_tree_deinit)

/* The node after all of @node's descendants, parents first; NULL at the end. */
static inline const struct call_node *call_node_skip(const struct call_node *node)
{
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

static inline const struct call_node *call_node_next(const struct call_node *node)
{
	return node->first_child ?: call_node_skip(node);
}
