/* What the exported views call a frame, and what makes two captures' functions the same. */
#pragma once

#include "analyzer/session/frames.h"
#include "formats/profile/code_kind.h"

enum code_kind frame_code_kind(const struct frame *frame);

/* The inlined functions at @frame and the one with the symbol: at least 1. */
static inline size_t frame_level_count(const struct frame *frame)
{
	return frame->function ? MAX(frame->source.count, 1) : 1;
}

/* The function at @level, 0 being the innermost. Unnamed code goes by its image: "[libc.so.6]". */
void frame_put_label(struct buffer *out, const struct frame *frame, size_t level, bool demangles);

/*
 * The same without what changes from build to build: a clone's suffix, the file that tells
 * namesakes apart, and the architecture in a system call's name.
 */
void frame_put_portable_name(struct buffer *out, const struct frame *frame, size_t level,
			     bool demangles);
/* The image's name without its version. The kernel and its modules are one image. */
void frame_put_portable_image(struct buffer *out, const struct frame *frame);
