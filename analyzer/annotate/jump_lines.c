#include "analyzer/annotate/jump_lines.h"

#include "formats/base/keyed_sort.h"

struct jump_line {
	uint64_t order; /* by where it ends, then the shorter first */
	uint32_t first, last, target;
};

typedef VECTOR(struct jump_line) line_vector;

/* Each target's line is given room at the target's own index, until they are packed. */
static struct pp_error *find_lines(const struct listing *listing, line_vector *lines)
{
	TRY(vector_reserve(lines, listing->insns.count));
	for (uint32_t i = 0; i < listing->insns.count; i++)
		lines->items[i] = (struct jump_line){ 0, i, i, i };
	for (uint32_t i = 0; i < listing->insns.count; i++) {
		const struct listing_insn *insn = &listing->insns.items[i];
		struct jump_line *line;

		if (!listing_is_local_jump(insn))
			continue;
		line = &lines->items[insn->target->insn];
		line->first = MIN(line->first, i);
		line->last = MAX(line->last, i);
	}
	for (uint32_t i = 0; i < listing->insns.count; i++) {
		struct jump_line line = lines->items[i];

		line.order = (uint64_t)line.last << 32 | (line.last - line.first);
		if (line.first < line.last)
			lines->items[lines->count++] = line;
	}
	return vector_sort_by(lines, order);
}

static void draw_line(struct jump_lines *lines, const struct jump_line *line, uint8_t lane_bit)
{
	for (uint32_t i = line->first; i < line->last; i++) {
		lines->cells[i].below |= lane_bit;
		lines->cells[i + 1].above |= lane_bit;
	}
	lines->cells[line->target].joins |= lane_bit;
	lines->cells[line->target].is_target = true;
}

struct pp_error *jump_lines_init(struct jump_lines *lines, const struct listing *listing)
{
	auto_free uint8_t *lane_bit_to = calloc(listing->insns.count + 1, 1);
	auto_vector line_vector found = { 0 };
	uint32_t free_from[MOST_LANES] = { 0 };

	*lines = (struct jump_lines){ calloc(listing->insns.count + 1, sizeof(*lines->cells)) };
	if (!lines->cells || !lane_bit_to)
		return error_no_memory();
	TRY(find_lines(listing, &found));
	vector_for_each(line, &found) {
		unsigned int lane = 0;

		while (lane < MOST_LANES && free_from[lane] > line->first)
			lane++;
		if (lane == MOST_LANES)
			continue;
		free_from[lane] = line->last + 1;
		lines->lane_count = MAX(lines->lane_count, lane + 1);
		lane_bit_to[line->target] = (uint8_t)(1U << lane);
		draw_line(lines, line, lane_bit_to[line->target]);
	}
	vector_for_each(insn, &listing->insns) {
		if (listing_is_local_jump(insn))
			lines->cells[insn - listing->insns.items].joins |=
				lane_bit_to[insn->target->insn];
	}
	return NULL;
}

void jump_lines_deinit(struct jump_lines *lines)
{
	free(take(lines->cells));
}

struct margin_cell single_jump_cell(uint32_t from, uint32_t to, uint32_t index)
{
	uint32_t first = MIN(from, to), last = MAX(from, to);

	return (struct margin_cell){
		.above = index > first && index <= last,
		.below = index >= first && index < last,
		.joins = index == from || index == to,
		.is_target = index == to,
	};
}
