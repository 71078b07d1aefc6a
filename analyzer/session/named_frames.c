#include "analyzer/session/named_frames.h"

struct pp_error *named_frames_place(const struct capture *capture, struct object_table *objects,
				    named_places *out)
{
	auto_buffer struct buffer owner = { 0 };

	TRY(vector_reserve(out, capture->named_frames.count));
	vector_for_each(frame, &capture->named_frames) {
		struct named_place *named = &out->items[out->count];

		*named = (struct named_place){
			.place = { .is_only_named = true,
				   .lacks_offset = !frame->has_offset,
				   .link_addr = frame->addr,
				   .symbol = &out->items[frame->function].symbol,
				   .offset = frame->offset },
			.symbol = { .addr = FIRST_NAMED_FRAME + out->count, .name = frame->name }
		};
		out->count++;
		owner.size = 0;
		buffer_printf(&owner, "[%s]", frame->module[0] ? frame->module : "kernel.kallsyms");
		TRY(buffer_check(&owner));
		TRY(object_intern(objects, OBJECT_KSYMBOL, buffer_string(&owner), NULL,
				  &named->place.object));
	}
	return NULL;
}
