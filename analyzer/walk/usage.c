#include "analyzer/walk/usage.h"

#include "formats/base/threads/lock.h"

/* The stack in which an object was last counted, and for which reasons. */
struct last_counted {
	uint64_t stack, reasons;
};

static struct pp_error *count_object(struct usage_counter *counter, const struct place *place,
				     uint64_t samples)
{
	struct object_usage *usage;
	struct last_counted *seen;

	while (unlikely(counter->objects.count <= place->object->index)) {
		TRY(vector_push(&counter->totals.objects, (struct object_usage){ 0 }));
		TRY(vector_push(&counter->objects, (struct last_counted){ 0 }));
	}
	usage = &counter->totals.objects.items[place->object->index];
	seen = &counter->objects.items[place->object->index];
	if (seen->stack != counter->stack_count) {
		*seen = (struct last_counted){ counter->stack_count, 0 };
		usage->with_frame += samples;
	}
	if (!(seen->reasons & BIT(place->reason))) {
		seen->reasons |= BIT(place->reason);
		usage->with_frame_lacking_image += place->reason == UNNAMED_NO_IMAGE ? samples : 0;
		usage->with_frame_lacking_symbol +=
			place->reason == UNNAMED_NO_SYMBOL ? samples : 0;
	}
	return NULL;
}

struct pp_error *usage_count(struct usage_counter *counter, const struct stack *stack,
			     uint64_t samples)
{
	bool unmapped_kernel = false, unmapped_user = false, guest = false, inferred = false;
	struct walk_totals *totals = &counter->totals;
	const struct place *callee = NULL;

	counter->stack_count++;
	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];
		const struct place *place = &frame->place;

		inferred |= place->is_inferred && place->symbol;
		if (!place->object) {
			guest |= place->reason == UNNAMED_GUEST;
			unmapped_kernel |=
				place->reason == UNNAMED_UNMAPPED && frame->mode == MODE_KERNEL;
			unmapped_user |= place->reason == UNNAMED_UNMAPPED &&
					 frame->mode != MODE_KERNEL && !frame_is_absent(frame);
		} else if (!callee || callee->object != place->object ||
			   callee->reason != place->reason) {
			TRY(count_object(counter, place, samples));
			callee = place;
		}
	}
	totals->with_unmapped_kernel_frame += unmapped_kernel ? samples : 0;
	totals->with_unmapped_user_frame += unmapped_user ? samples : 0;
	totals->with_guest_frame += guest ? samples : 0;
	totals->with_inferred_frame += inferred ? samples : 0;
	return NULL;
}

struct pp_error *usage_hand_in(const struct usage_counter *counter, struct analysis *analysis)
{
	const struct walk_totals *own = &counter->totals;
	struct walk_totals *all = &analysis->totals;
	hold_lock(&analysis->totals_lock);

	all->samples += own->samples;
	all->malformed += own->malformed;
	all->with_unmapped_kernel_frame += own->with_unmapped_kernel_frame;
	all->with_unmapped_user_frame += own->with_unmapped_user_frame;
	all->with_guest_frame += own->with_guest_frame;
	all->with_inferred_frame += own->with_inferred_frame;
	for (size_t i = 0; i < PEBS_OUTCOME_COUNT; i++)
		all->rewinds[i] += own->rewinds[i];
	for (size_t i = 0; i < UNWIND_STOP_COUNT; i++)
		all->unwind_stops[i] += own->unwind_stops[i];
	while (all->objects.count < own->objects.count)
		TRY(vector_push(&all->objects, (struct object_usage){ 0 }));
	for (size_t i = 0; i < own->objects.count; i++) {
		const struct object_usage *usage = &own->objects.items[i];
		struct object_usage *sum = &all->objects.items[i];

		sum->with_frame += usage->with_frame;
		sum->with_frame_lacking_image += usage->with_frame_lacking_image;
		sum->with_frame_lacking_symbol += usage->with_frame_lacking_symbol;
	}
	return NULL;
}

void usage_counter_deinit(struct usage_counter *counter)
{
	vector_deinit(&counter->totals.objects);
	vector_deinit(&counter->objects);
}
