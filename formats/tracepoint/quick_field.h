/* trace_field_read() with no call for the commonest fields: words of 4 or 8 bytes in a fixed place.
 */
#pragma once

#include "formats/tracepoint/trace_format.h"

static always_inlined struct trace_value trace_field_read_quickly(const struct trace_field *field,
								  struct bytes raw)
{
	uint64_t number;

	if (!field)
		return (struct trace_value){ TRACE_ABSENT };
	if (!trace_is_number(field->kind) || field->is_dynamic ||
	    (field->size != 4 && field->size != 8) || !bytes_hold(raw, field->offset, field->size))
		return trace_field_read(field, raw);
	if (field->size == 8)
		number = load_u64(raw.data + field->offset, field->big_endian);
	else if (field->kind == TRACE_SIGNED)
		number = (uint64_t)(int32_t)load_u32(raw.data + field->offset, field->big_endian);
	else
		number = load_u32(raw.data + field->offset, field->big_endian);
	return (struct trace_value){ field->kind, number };
}
