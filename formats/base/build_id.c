#include "formats/base/build_id.h"

struct build_id build_id_from(struct bytes bytes)
{
	static const struct build_id none;
	struct build_id id = { .size = (uint8_t)MIN(bytes.size, BUILD_ID_MAX) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return build_id_equal(&id, &none) ? none : id;
}

struct build_id_text build_id_text(const struct build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return text;
}
