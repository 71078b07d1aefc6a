#include "formats/profile/call_tree.h"

static int compare_content(const struct call_label *a, const struct call_label *b)
{
	return strcmp(a->name, b->name)		  ?:
		       strcmp(a->image, b->image) ?:
		       COMPARE(a->kind, b->kind)  ?:
						    COMPARE(a->is_inlined, b->is_inlined);
}

static bool is_same_label(const void *item, const void *key)
{
	return compare_content(item, key) == 0;
}

struct pp_error *call_tree_label(struct call_tree *tree, struct call_label wanted,
				 struct call_label **out)
{
	uint64_t hash = hash_combine(hash_string(wanted.name), hash_string(wanted.image));

	*out = hash_table_find(&tree->labels_by_content, hash, is_same_label, &wanted);
	if (*out) {
		(*out)->is_inferred |= wanted.is_inferred;
		return NULL;
	}
	wanted.name = string_pool_intern(&tree->strings, wanted.name, SIZE_MAX);
	wanted.image = string_pool_intern(&tree->strings, wanted.image, SIZE_MAX);
	wanted.index = (uint32_t)tree->labels.count;
	*out = arena_copy(&tree->strings.arena, &wanted, sizeof(wanted));
	if (!*out || !wanted.name || !wanted.image)
		return error_no_memory();
	TRY(vector_push(&tree->labels, *out));
	return hash_table_insert(&tree->labels_by_content, hash, *out);
}

struct pp_error *call_tree_descend(struct call_tree *tree, struct call_label *label,
				   struct call_node **node)
{
	uint64_t key = (uint64_t)(*node)->id << 32 | label->index;
	struct call_node *child = hash_table_get(&tree->children, key);

	if (!child) {
		child = arena_new(&tree->strings.arena, struct call_node);
		if (!child)
			return error_no_memory();
		*child = (struct call_node){ .label = label,
					     .parent = *node,
					     .next_sibling = label->nodes,
					     .id = (uint32_t)tree->children.count + 1,
					     .depth = (*node)->depth + 1 };
		label->nodes = child;
		TRY(hash_table_put(&tree->children, key, child));
	}
	*node = child;
	return NULL;
}

static int compare_labels(const void *left, const void *right)
{
	return compare_content(*(struct call_label *const *)left,
			       *(struct call_label *const *)right);
}

static struct call_node *first_leaf(struct call_node *node)
{
	while (node->first_child)
		node = node->first_child;
	return node;
}

/* Children before parents, without recursion: a stack may be thousands of frames deep. */
static void sum_totals(struct call_tree *tree)
{
	for (struct call_node *node = first_leaf(&tree->root); node;
	     node = node->next_sibling ? first_leaf(node->next_sibling) : node->parent) {
		for (size_t i = 0; i < CALL_WEIGHTS; i++) {
			node->total[i] += node->self[i];
			if (node->parent)
				node->parent->total[i] += node->total[i];
		}
	}
}

void call_tree_finish(struct call_tree *tree)
{
	vector_sort(&tree->labels, compare_labels);
	/* Prepending the nodes of the last label first leaves every list of children sorted. */
	for (size_t i = tree->labels.count; i--;) {
		struct call_label *label = tree->labels.items[i];

		label->index = (uint32_t)i;
		while (label->nodes) {
			struct call_node *node = label->nodes;

			label->nodes = node->next_sibling;
			node->next_sibling = node->parent->first_child;
			node->parent->first_child = node;
		}
	}
	hash_table_deinit(&tree->children);
	sum_totals(tree);
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_deinit(&tree->labels);
	hash_table_deinit(&tree->labels_by_content);
	hash_table_deinit(&tree->children);
	string_pool_deinit(&tree->strings);
}
