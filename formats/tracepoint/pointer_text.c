#include "formats/tracepoint/pointer_text.h"

#define FAMILY_INET 2
#define FAMILY_INET6 10
#define MOST_HEX_BYTES 64

void text_to_upper(struct buffer *out, size_t start)
{
	for (size_t i = start; i < out->size; i++) {
		if (out->data[i] >= 'a' && out->data[i] <= 'z')
			out->data[i] = (char)(out->data[i] - 'a' + 'A');
	}
}

void put_hex_bytes(struct buffer *out, struct bytes bytes, char separator)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i && separator)
			buffer_putc(out, separator);
		buffer_put_hex(out, bytes.data[i], 2, '0');
	}
}

static void put_mac(struct buffer *out, const char *suffix, const uint8_t *address)
{
	uint8_t bytes[6];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = address[suffix[1] == 'R' ? 5 - i : i];
	put_hex_bytes(out, (struct bytes){ bytes, sizeof(bytes) },
		      (char)(suffix[0] == 'm' ? 0 :
			     suffix[1] == 'F' ? '-' :
						':'));
}

static void put_ip4(struct buffer *out, const uint8_t *address, bool is_reversed, bool is_padded)
{
	for (size_t i = 0; i < 4; i++) {
		buffer_puts(out, i ? "." : "");
		buffer_put_decimal(out, address[is_reversed ? 3 - i : i], is_padded ? 3 : 0, '0');
	}
}

/* As RFC 5952 has it: the first longest run of two or more zero groups is left out. */
static void put_short_ip6(struct buffer *out, const uint8_t *address)
{
	static const uint8_t mapped[12] = { [10] = 0xff, 0xff };
	bool ends_in_ip4 = !memcmp(address, mapped, sizeof(mapped)) ||
			   (load_u32(address + 8, true) | 0x02000000) == 0x02005efe;
	size_t groups = ends_in_ip4 ? 6 : 8, gap = groups, gap_length = 1, run = 0;
	bool needs_colon = false;

	for (size_t i = 0; i < groups; i++) {
		run = load_u16(address + 2 * i, true) ? 0 : run + 1;
		if (run > gap_length) {
			gap_length = run;
			gap = i + 1 - run;
		}
	}
	for (size_t i = 0; i < groups; i += i == gap ? gap_length : 1) {
		buffer_puts(out, i == gap ? "::" : needs_colon ? ":" : "");
		needs_colon = i != gap;
		if (i != gap)
			buffer_put_hex(out, load_u16(address + 2 * i, true), 0, '0');
	}
	if (ends_in_ip4) {
		buffer_puts(out, needs_colon ? ":" : "");
		put_ip4(out, address + 12, false, false);
	}
}

static void put_ip6(struct buffer *out, const char *suffix, const uint8_t *address)
{
	if (suffix[0] == 'I' && strchr(suffix, 'c')) {
		put_short_ip6(out, address);
		return;
	}
	for (size_t i = 0; i < 8; i++) {
		buffer_puts(out, i && suffix[0] == 'I' ? ":" : "");
		buffer_put_hex(out, load_u16(address + 2 * i, true), 4, '0');
	}
}

static bool ip4_is_reversed(const char *suffix, bool big_endian)
{
	return strchr(suffix, 'l') || (strchr(suffix, 'h') && !big_endian);
}

static bool put_socket_address(struct buffer *out, const char *suffix, struct bytes memory,
			       bool big_endian)
{
	bool has_port = strchr(suffix, 'p'), has_flow = strchr(suffix, 'f');
	bool has_scope = strchr(suffix, 's'), has_brackets = has_port || has_flow || has_scope;
	uint16_t family = memory.size >= 2 ? load_u16(memory.data, big_endian) : FAMILY_INET;

	if (family != FAMILY_INET && family != FAMILY_INET6) {
		buffer_puts(out, "(einval)");
		return true;
	}
	if (memory.size < (family == FAMILY_INET ? 8U : has_scope ? 28U : 24U))
		return false;
	if (family == FAMILY_INET) {
		put_ip4(out, memory.data + 4, ip4_is_reversed(suffix, big_endian),
			suffix[0] == 'i');
	} else {
		buffer_puts(out, has_brackets ? "[" : "");
		put_ip6(out, suffix, memory.data + 8);
		buffer_puts(out, has_brackets ? "]" : "");
	}
	if (has_port)
		buffer_printf(out, ":%u", load_u16(memory.data + 2, true));
	if (has_flow && family == FAMILY_INET6)
		buffer_printf(out, "/%u", load_u32(memory.data + 4, true) & 0x0fffffff);
	if (has_scope && family == FAMILY_INET6)
		buffer_printf(out, "%%%u", load_u32(memory.data + 24, big_endian));
	return true;
}

static bool put_ip(struct buffer *out, const char *suffix, struct bytes memory, bool big_endian)
{
	if (suffix[1] == '4' && memory.size >= 4)
		put_ip4(out, memory.data, ip4_is_reversed(suffix, big_endian), suffix[0] == 'i');
	else if (suffix[1] == '6' && memory.size >= 16)
		put_ip6(out, suffix, memory.data);
	else
		return suffix[1] == 'S' && put_socket_address(out, suffix, memory, big_endian);
	return true;
}

static void put_uuid(struct buffer *out, char style, const uint8_t *uuid)
{
	static const uint8_t little_endian[8] = { 3, 2, 1, 0, 5, 4, 7, 6 };
	size_t start = out->size;

	for (size_t i = 0; i < 16; i++) {
		if (i >= 4 && i <= 10 && i % 2 == 0)
			buffer_putc(out, '-');
		buffer_put_hex(out, uuid[i < 8 && (style | 0x20) == 'l' ? little_endian[i] : i], 2,
			       '0');
	}
	if (style == 'B' || style == 'L')
		text_to_upper(out, start);
}

bool bitmap_has(struct bytes bitmap, uint64_t bit, bool big_endian, uint8_t long_size)
{
	uint64_t byte = big_endian ? bit / 8 ^ (long_size - 1U) : bit / 8;

	return byte < bitmap.size && (bitmap.data[byte] >> bit % 8 & 1);
}

/* Groups of 32 bits, the highest first. */
static void put_bitmap(struct buffer *out, struct bytes bitmap, size_t bits,
		       const struct printf_kernel *kernel)
{
	while (bits) {
		size_t count = (bits - 1) % 32 + 1;
		uint64_t group = 0;

		for (size_t i = 0; i < count; i++)
			group = group << 1 |
				bitmap_has(bitmap, --bits, kernel->big_endian, kernel->long_size);
		buffer_put_hex(out, group, (count + 3) / 4, '0');
		buffer_puts(out, bits ? "," : "");
	}
}

static void put_bit_list(struct buffer *out, struct bytes bitmap, size_t bits,
			 const struct printf_kernel *kernel)
{
	size_t start = out->size;

	for (size_t first = 0, end; first < bits; first = end + 1) {
		for (end = first;
		     end < bits && bitmap_has(bitmap, end, kernel->big_endian, kernel->long_size);)
			end++;
		if (end > first)
			buffer_printf(out, "%s%zu", out->size > start ? "," : "", first);
		if (end > first + 1)
			buffer_printf(out, "-%zu", end - 1);
	}
}

/* Without flags, as nearly all formats use it. */
static void put_escaped(struct buffer *out, struct bytes text)
{
	static const char special[] = "\f\n\r\t\v\a\033", letters[] = "fnrtvae";

	for (size_t i = 0; i < text.size; i++) {
		uint8_t c = text.data[i];
		const char *known = c ? strchr(special, c) : NULL;

		if (known)
			buffer_printf(out, "\\%c", letters[known - special]);
		else if (c >= ' ' && c < 0x7f)
			buffer_putc(out, (char)c);
		else
			buffer_printf(out, c ? "\\%03o" : "\\%o", c);
	}
}

/* Those whose width says how much there is. */
static bool put_counted(struct buffer *out, const struct conversion *conversion,
			struct bytes memory, const struct printf_kernel *kernel)
{
	size_t count =
		conversion->width < 0 ? conversion->suffix[0] != 'b' : (size_t)conversion->width;
	char style = conversion->suffix[1];

	if (conversion->suffix[0] == 'b') {
		if (count > memory.size * 8)
			return false;
		(style == 'l' ? put_bit_list : put_bitmap)(out, memory, count, kernel);
		return true;
	}
	memory = bytes_slice(memory, 0,
			     conversion->suffix[0] == 'h' ? MIN(count, MOST_HEX_BYTES) : count);
	if (conversion->suffix[0] == 'h')
		put_hex_bytes(out, memory,
			      (char)(style == 'C' ? ':' :
				     style == 'D' ? '-' :
				     style == 'N' ? 0 :
						    ' '));
	else if (style)
		return false;
	else
		put_escaped(out, memory);
	return memory.data;
}

bool pointer_text_put(struct buffer *out, const struct conversion *conversion, struct bytes memory,
		      const struct printf_kernel *kernel)
{
	const char *suffix = conversion->suffix;

	switch (suffix[0]) {
	case 'M':
	case 'm':
		if (memory.size >= 6)
			put_mac(out, suffix, memory.data);
		return memory.size >= 6;
	case 'I':
	case 'i':
		return put_ip(out, suffix, memory, kernel->big_endian);
	case 'U':
		if (memory.size >= 16)
			put_uuid(out, suffix[1], memory.data);
		return memory.size >= 16;
	case 'a': /* a physical address */
	case 'N': /* a network device's features */
		if (memory.size != 4 && memory.size != 8)
			return false;
		buffer_puts(out, "0x");
		buffer_put_hex(out, load_uint(memory.data, memory.size, kernel->big_endian),
			       2 * memory.size, '0');
		return true;
	case 'h':
	case 'b':
	case 'E':
		return put_counted(out, conversion, memory, kernel);
	default:
		return false;
	}
}
