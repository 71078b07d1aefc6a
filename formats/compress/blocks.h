/*
 * The framing of lzop and of lz4's legacy format, which are expanded one whole block at a time.
 * Private to decompress.c.
 */
#pragma once

#include "formats/base/buffer.h"

#define LZ4_LEGACY_MAGIC "\x02\x21\x4c\x18"
#define LZOP_MAGIC "\x89LZO\0\r\n\x1a\n"

/* Zeroed at the start of a stream. */
struct block_stream {
	struct buffer held; /* as much of the next header or block as has come */
	struct buffer expanded; /* the last block */
	size_t handed_out; /* of @expanded */
	uint32_t flags; /* from lzop's header */
	bool has_header, has_ended;
	bool may_end; /* the format has no mark for its end, and it could be here */
};

/*
 * Sets @wanted to how many bytes ->held needs. If it has them, they are taken: a block is put into
 * ->expanded. False means damage.
 */
typedef bool block_reader(struct block_stream *stream, size_t *wanted);

block_reader lz4_legacy_read, lzop_read;

void block_stream_deinit(struct block_stream *stream);
