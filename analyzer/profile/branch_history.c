#include "analyzer/profile/branch_history.h"

#define MOST_BRANCHES 128
#define LONGEST_CALL 8 /* bytes from a call to its return address */

struct taken_branch {
	struct branch_entry entry;
	uint64_t iterations;
};

static bool are_alike(const struct taken_branch *a, const struct taken_branch *b, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (a[i].entry.from != b[i].entry.from || a[i].entry.to != b[i].entry.to)
			return false;
	}
	return true;
}

/* Keeps the newest turn of each loop, so that samples at different turns share a path. */
static size_t fold_loops(struct taken_branch *branches, size_t count)
{
	for (size_t first = 0; first < count; first++) {
		for (size_t length = 1; first + 2 * length <= count; length++) {
			struct taken_branch *turn = branches + first, *earlier = turn + length;

			while (first + 2 * length <= count && are_alike(turn, earlier, length)) {
				turn->iterations = MAX(turn->iterations, 1) + 1;
				count -= length;
				memmove(earlier, earlier + length,
					(count - first - length) * sizeof(*branches));
			}
		}
	}
	return count;
}

static struct pp_error *add_frame(struct branch_history *history, const struct frame *frame,
				  struct branch_sum sum)
{
	TRY(vector_push(&history->frames, frame));
	return vector_push(&history->sums, sum);
}

static bool returns_from(const struct frame *caller, const struct frame *source)
{
	return caller->place.object == source->place.object &&
	       caller->addr - source->addr - 1 < LONGEST_CALL;
}

/* The nearest callers made calls that are among the branches, and are not shown again. */
static struct pp_error *add_callers(struct branch_history *history, const struct sample *sample)
{
	const size_t recorded = history->frames.count;
	bool is_leaf = recorded;
	size_t source = 1;

	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		for (size_t i = 0; sample->parts[part] && i < sample->parts[part]->depth; i++) {
			const struct frame *frame = sample->parts[part]->frames[i];

			while (!is_leaf && source < recorded &&
			       !returns_from(frame, history->frames.items[source]))
				source += 2;
			if (!is_leaf && source >= recorded)
				TRY(add_frame(history, frame, (struct branch_sum){ 0 }));
			source += is_leaf ? 0 : 2;
			is_leaf = false;
		}
	}
	return NULL;
}

struct pp_error *branch_history_read(struct branch_history *history, const struct sample *sample)
{
	struct taken_branch branches[MOST_BRANCHES];
	struct branch_entry entry;
	size_t count = 0;

	history->frames.count = history->sums.count = 0;
	for (size_t i = 0; count < MOST_BRANCHES && sample_branch(sample->raw, i, &entry); i++) {
		if (entry.from || entry.to)
			branches[count++] = (struct taken_branch){ entry };
	}
	count = fold_loops(branches, count);
	for (const struct taken_branch *taken = branches; taken < branches + count; taken++) {
		const struct frame *from, *to;

		TRY(resolve_code_address(sample, taken->entry.from, &from));
		TRY(resolve_code_address(sample, taken->entry.to, &to));
		TRY(add_frame(history, to, (struct branch_sum){ 0 }));
		TRY(add_frame(history, from,
			      (struct branch_sum){ 1, taken->entry.mispredicted,
						   taken->entry.aborted, taken->entry.cycles,
						   taken->iterations }));
	}
	return add_callers(history, sample);
}
