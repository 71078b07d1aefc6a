#include "formats/profile/protobuf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2,
};

void protobuf_put_present(struct buffer *out, unsigned int field, uint64_t value)
{
	buffer_put_uleb128(out, field << 3 | WIRE_VARINT);
	buffer_put_uleb128(out, value);
}

void protobuf_put_number(struct buffer *out, unsigned int field, uint64_t value)
{
	if (value)
		protobuf_put_present(out, field, value);
}

void protobuf_put_bytes(struct buffer *out, unsigned int field, const void *data, size_t size)
{
	buffer_put_uleb128(out, field << 3 | WIRE_BYTES);
	buffer_put_uleb128(out, size);
	buffer_put(out, data, size);
}

void protobuf_put_nested(struct buffer *out, unsigned int field, struct buffer *nested)
{
	protobuf_put_bytes(out, field, nested->data, nested->size);
	out->failed |= nested->failed;
	nested->size = 0;
}
