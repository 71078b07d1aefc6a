#include "formats/perf/attr.h"

#include "formats/base/cursor.h"

static uint64_t portable_flags(uint64_t word, bool big_endian)
{
	uint64_t flags = bit_field(word, ATTR_PRECISE_IP, 2, big_endian) << ATTR_PRECISE_IP;

	for (unsigned int bit = 0; bit < 64; bit++) {
		if (bit != ATTR_PRECISE_IP && bit != ATTR_PRECISE_IP + 1)
			flags |= bit_field(word, bit, 1, big_endian) << bit;
	}
	return flags;
}

bool attr_parse(struct bytes bytes, bool big_endian, struct perf_attr *out)
{
	struct cursor cursor = cursor_over(bytes, big_endian);

	out->type = cursor_u32(&cursor);
	out->size = cursor_u32(&cursor) ?: SMALLEST_ATTR;
	if (out->size < SMALLEST_ATTR || out->size > bytes.size)
		return false;
	/* Reading past the attribute's own size yields the zeros that are wanted. */
	cursor = cursor_over(bytes_slice(bytes, 8, out->size - 8), big_endian);
	out->config = cursor_u64(&cursor);
	out->period = cursor_u64(&cursor);
	out->sample_type = cursor_u64(&cursor);
	out->read_format = cursor_u64(&cursor);
	out->flags = portable_flags(cursor_u64(&cursor), big_endian);
	out->wakeup = cursor_u32(&cursor);
	out->breakpoint_type = cursor_u32(&cursor);
	out->config1 = cursor_u64(&cursor);
	out->config2 = cursor_u64(&cursor);
	out->branch_sample_type = cursor_u64(&cursor);
	out->user_regs_mask = cursor_u64(&cursor);
	out->user_stack_size = cursor_u32(&cursor);
	out->clock_id = cursor_u32(&cursor);
	out->intr_regs_mask = cursor_u64(&cursor);
	out->aux_watermark = cursor_u32(&cursor);
	out->max_stack = cursor_u16(&cursor);
	cursor_take(&cursor, 1, 2);
	out->aux_sample_size = cursor_u32(&cursor);
	cursor_take(&cursor, 1, 4 + 8); /* aux_action, sig_data */
	out->config3 = cursor_u64(&cursor);
	return true;
}
