/* Reads one CPU's entries from the pages of the kernel's ring buffer, as a trace.dat keeps them. */
#pragma once

#include "formats/ftrace/dat_layout.h"
#include "formats/ftrace/event_sink.h"

/* What the readers of one file share. */
struct ring_source {
	const struct dat_layout *layout;
	const struct blob *file;
	struct event_sink *sink; /* is told of damage */
	uint8_t long_size; /* the kernel's */
	size_t largest_chunk; /* once expanded */
	uint64_t expanded_size; /* of all chunks so far */
};

struct ring_reader {
	struct ring_source *source;
	const struct cpu_buffer *buffer;
	struct bytes unread; /* of the file */
	uint32_t chunks_left;
	uint64_t offset; /* in the file, of the chunk or the piece that is being read */
	struct buffer room;
	struct bytes pages; /* that follow the current one */
	struct bytes page; /* what is left of its entries */
	bool page_is_cut;
	/* The present entry. Its data is NULL after the last. */
	struct bytes entry;
	uint64_t time;
	/* What came before it. The caller clears these. */
	bool follows_gap, follows_uncounted_loss;
	uint64_t lost;
};

void ring_reader_init(struct ring_reader *reader, struct ring_source *source,
		      const struct cpu_buffer *buffer);
void ring_reader_deinit(struct ring_reader *reader);

/* Moves to the first or the next entry. Damage costs the rest of its page or chunk. */
must_check struct pp_error *ring_reader_next(struct ring_reader *reader);
/* Counts the present entry as damaged, and perhaps gives up the rest of its page. */
void ring_reader_reject(struct ring_reader *reader, bool with_page);

/* Expands the next chunk, or reads the next piece, into ->pages. Leaves that empty at the end. */
must_check struct pp_error *ring_reader_load(struct ring_reader *reader);

/* The size of @buffer, of which only the start is known. It ends by the offset @end. */
uint64_t ring_measure(const struct dat_layout *layout, const struct cpu_buffer *buffer,
		      uint64_t end);
