#include "analyzer/profile/profile_order.h"

#include "analyzer/profile/profile.h"

static int compare_stacks(const struct stack *a, const struct stack *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);
	for (size_t i = 0; i < a->depth && i < b->depth; i++) {
		if (a->frames[i] != b->frames[i])
			return frame_compare(a->frames[i], b->frames[i]);
	}
	return COMPARE(a->depth, b->depth);
}

int compare_rows(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return COMPARE(a->event->index, b->event->index)	   ?:
		       task_compare(a->task, b->task)		   ?:
		       sample_values_compare(a->values, b->values) ?:
		       frame_compare(a->leaf, b->leaf)		   ?:
		       compare_stacks(a->parts[0], b->parts[0])	   ?:
		       compare_stacks(a->parts[1], b->parts[1]);
}

static int branch_flags(const struct branch_row *row)
{
	return row->mispredicted | row->predicted << 1 | row->in_transaction << 2 |
	       row->aborted << 3;
}

int compare_branches(const void *left, const void *right)
{
	const struct branch_row *a = left, *b = right;

	return COMPARE(a->event->index, b->event->index)	     ?:
		       task_compare(a->task, b->task)		     ?:
		       sample_values_compare(a->values, b->values)   ?:
		       frame_compare(a->from, b->from)		     ?:
		       frame_compare(a->to, b->to)		     ?:
		       frame_compare(a->block_start, b->block_start) ?:
		       COMPARE(a->cycles, b->cycles)		     ?:
		       COMPARE(branch_flags(a), branch_flags(b));
}
