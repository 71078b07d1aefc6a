/* What the two halves of the Perfetto writer share: its field numbers, and the packet in hand. */
#pragma once

#include "formats/profile/perfetto.h"
#include "formats/profile/protobuf.h"

/* clang-format off */
enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_TRACK_EVENT, PACKET_INTERNED, PACKET_FLAGS,
       PACKET_DEFAULTS = 59, PACKET_TRACK, PACKET_SAMPLE = 66 };
enum { SEQUENCE_STARTS = 1, SEQUENCE_NEEDS_STATE };
/* clang-format on */

#define SPAN_SEQUENCE 1
#define FIRST_SAMPLE_SEQUENCE 2 /* one for each event, which the viewer then keeps apart */

struct packet_writer {
	const struct stack_set *set;
	struct output *output;
	struct buffer packet, message, inner; /* each is nested in the one before */
	struct buffer text;
};

/* As a terminal would show it, and so valid UTF-8. */
void packet_put_text(struct packet_writer *writer, struct buffer *out, unsigned int field,
		     const char *text);
must_check struct pp_error *packet_end(struct packet_writer *writer, uint32_t sequence,
				       unsigned int flags);

must_check struct pp_error *perfetto_put_tracks(struct packet_writer *writer);
