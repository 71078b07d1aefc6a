#include "analyzer/annotate/hot_lines.h"

static int compare_places(const void *left, const void *right)
{
	const struct source_frame *a = ((const struct hot_line *)left)->frame;
	const struct source_frame *b = ((const struct hot_line *)right)->frame;

	return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_heat(const void *left, const void *right)
{
	const struct hot_line *a = left, *b = right;

	return COMPARE(b->percent, a->percent) ?: compare_places(a, b);
}

struct pp_error *hot_lines_init(struct hot_lines *hot, const struct listing *listing)
{
	size_t kept = 0;

	vector_for_each(insn, &listing->insns) {
		struct hot_line line = { insn->source.frames };

		if (!insn->counts || !insn->source.count || !line.frame->file)
			continue;
		line.counts = arena_copy(&hot->arena, insn->counts,
					 listing->event_count * sizeof(*line.counts));
		TRY(line.counts ? vector_push(&hot->lines, line) : error_no_memory());
	}
	vector_sort(&hot->lines, compare_places);
	vector_for_each(line, &hot->lines) {
		if (!kept || compare_places(&hot->lines.items[kept - 1], line)) {
			hot->lines.items[kept++] = *line;
			continue;
		}
		for (size_t i = 0; i < listing->event_count; i++)
			weight_add(&hot->lines.items[kept - 1].counts[i], line->counts[i]);
	}
	hot->lines.count = kept;
	vector_for_each(line, &hot->lines)
		line->percent = listing_heat(listing, line->counts);
	vector_sort(&hot->lines, compare_heat);
	return NULL;
}

void hot_lines_deinit(struct hot_lines *hot)
{
	vector_deinit(&hot->lines);
	arena_deinit(&hot->arena);
}
