/* The conversions of the kernel's printf that print what a pointer leads to, such as %pI4. */
#pragma once

#include "formats/tracepoint/kernel_printf.h"

/* False if @memory is too short, or the text needs more than it holds. Some may be put by then. */
bool pointer_text_put(struct buffer *out, const struct conversion *conversion, struct bytes memory,
		      const struct printf_kernel *kernel);

/* Two digits for each byte. @separator may be 0. */
void put_hex_bytes(struct buffer *out, struct bytes bytes, char separator);

/* Whether a bit is set in an array of longs. One past its end is not. */
bool bitmap_has(struct bytes bitmap, uint64_t bit, bool big_endian, uint8_t long_size);

/* Changes all of @out from @start on. */
void text_to_upper(struct buffer *out, size_t start);
