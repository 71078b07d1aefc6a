/* Writes the fields of protocol buffers. */
#pragma once

#include "formats/base/buffer.h"

/* Also a zero, for a field whose absence means something else. */
void protobuf_put_present(struct buffer *out, unsigned int field, uint64_t value);
/* Puts nothing for a zero. */
void protobuf_put_number(struct buffer *out, unsigned int field, uint64_t value);
void protobuf_put_bytes(struct buffer *out, unsigned int field, const void *data, size_t size);
/* Empties @nested. */
void protobuf_put_nested(struct buffer *out, unsigned int field, struct buffer *nested);
