#include "analyzer/engine/repeats.h"

#include "formats/base/pages.h"

#define MOST_SLOTS 32768
#define SAMPLES_PER_SLOT 16

struct pp_error *repeats_init(struct repeats *repeats, struct walk_totals *totals,
			      uint64_t expected_samples, bool by_thread)
{
	size_t count = 1;

	while (count < MOST_SLOTS && count * SAMPLES_PER_SLOT < expected_samples)
		count *= 2;
	*repeats = (struct repeats){ pages_alloc(count * sizeof(struct repeat)), count - 1,
				     by_thread, totals };
	return repeats->slots ? NULL : error_no_memory();
}

void repeats_deinit(struct repeats *repeats)
{
	if (repeats->slots)
		pages_free(repeats->slots, (repeats->mask + 1) * sizeof(struct repeat));
	repeats->slots = NULL;
}

static void settle(struct repeats *repeats, struct repeat *slot)
{
	if (slot->samples) {
		weight_add(slot->sum, (struct weight){ slot->samples, slot->period });
		slot->stack->samples += slot->samples;
		repeats->totals->samples += slot->samples;
		repeats->totals->rewinds[slot->was_exact ? PEBS_EXACT : PEBS_NOT_PRECISE] +=
			slot->samples;
	}
	*slot = (struct repeat){ 0 };
}

void repeats_remember(struct repeats *repeats, const struct sample *sample, struct weight *sum)
{
	struct cached_stack *stack = sample->parts[0] ?: sample->parts[1];
	const struct perf_sample *raw = sample->raw;
	struct repeat_key key = repeat_key_of(repeats, raw, sample->task, sample->space);
	struct repeat *slot = repeat_slot(repeats, &key, raw);

	/* Where a late sample belongs depends on its branch records. */
	if (sample->rewind != PEBS_NOT_PRECISE && sample->rewind != PEBS_EXACT)
		return;
	settle(repeats, slot);
	*slot = (struct repeat){
		.key = key,
		.stack = stack,
		.sum = sum,
		.event = (uint16_t)raw->event->index,
		.misc = raw->misc,
		.was_exact = sample->rewind == PEBS_EXACT,
		.holds_always = !stack->valid.from && stack->valid.until == UINT64_MAX,
	};
}

void repeats_drain(struct repeats *repeats)
{
	for (size_t i = 0; repeats->slots && i <= repeats->mask; i++)
		settle(repeats, &repeats->slots[i]);
}
