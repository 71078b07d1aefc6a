#include "analyzer/report/hot_blocks.h"

static int compare_places(const void *left, const void *right)
{
	const struct hot_block *a = left, *b = right;

	return frame_compare(a->first->frame, b->first->frame) ?:
		       frame_compare(a->last->frame, b->last->frame);
}

static int compare_costs(const void *left, const void *right)
{
	const struct hot_block *a = left, *b = right;

	return COMPARE(b->cycles, a->cycles) ?: compare_places(a, b);
}

/* An interrupt between two records makes a run seem to cross functions. */
static bool is_straight_run(const struct branch_row *branch)
{
	return branch->block_start && branch->block_start->function == branch->from->function &&
	       branch->block_start->place.object == branch->from->place.object;
}

struct pp_error *hot_blocks_find(const struct profile *profile, const struct report *report,
				 const struct report_table *table, struct block_table *out)
{
	const struct frame_scopes *scopes = report->scopes.by_frame;
	size_t kept = 0;

	vector_for_each(branch, &profile->branches) {
		if (branch->event->index - table->events[0]->index >= table->event_count)
			continue;
		out->all_cycles += branch->cycles * branch->count;
		if (branch->cycles && is_straight_run(branch))
			TRY(vector_push(&out->blocks,
					(struct hot_block){ &scopes[branch->block_start->id].own,
							    &scopes[branch->from->id].own,
							    branch->cycles * branch->count,
							    branch->count }));
	}
	vector_sort(&out->blocks, compare_places);
	vector_for_each(block, &out->blocks) {
		if (!kept || compare_places(block, &out->blocks.items[kept - 1])) {
			out->blocks.items[kept++] = *block;
			continue;
		}
		out->blocks.items[kept - 1].cycles += block->cycles;
		out->blocks.items[kept - 1].runs += block->runs;
	}
	out->blocks.count = kept;
	vector_for_each(block, &out->blocks)
		out->sum_of_means += block->cycles / block->runs;
	vector_sort(&out->blocks, compare_costs);
	return NULL;
}
