#include "formats/tracepoint/kernel_printf.h"

#include "formats/base/cursor.h"
#include "formats/base/text.h"
#include "formats/base/vector.h"
#include "formats/tracepoint/pointer_text.h"
#include "formats/tracepoint/trace_format.h"

#define LAST_ERRNO 4095

static bool take_char(struct bytes *text, char c)
{
	if (!text->size || text->data[0] != (uint8_t)c)
		return false;
	*text = bytes_from(*text, 1);
	return true;
}

static int take_count(struct bytes *text, int otherwise)
{
	int count = -1;

	for (; text->size && is_digit(text->data[0]); *text = bytes_from(*text, 1))
		count = MIN(MAX(count, 0) * 10 + text->data[0] - '0', PRINTF_MOST_WIDTH);
	return count < 0 ? otherwise : count;
}

static void take_flags(struct bytes *text, struct conversion *out)
{
	for (;;) {
		if (take_char(text, '-'))
			out->is_left = true;
		else if (take_char(text, '0'))
			out->is_zero_padded = true;
		else if (take_char(text, '#'))
			out->is_alternate = true;
		else if (take_char(text, '+'))
			out->plus = '+';
		else if (take_char(text, ' '))
			out->plus = out->plus ? '+' : ' ';
		else
			return;
	}
}

static uint8_t take_size(struct bytes *text, uint8_t long_size)
{
	if (take_char(text, 'h'))
		return take_char(text, 'h') ? 1 : 2;
	if (take_char(text, 'l'))
		return take_char(text, 'l') ? 8 : long_size;
	if (take_char(text, 'z') || take_char(text, 'Z') || take_char(text, 't'))
		return long_size;
	return take_char(text, 'L') ? 8 : 4;
}

bool printf_next(struct bytes *format, uint8_t long_size, struct bytes *literal,
		 struct conversion *out)
{
	const uint8_t *percent = format->size ? memchr(format->data, '%', format->size) : NULL;

	*literal = (struct bytes){ format->data,
				   percent ? (size_t)(percent - format->data) : format->size };
	*format = bytes_from(*format, literal->size);
	*out = (struct conversion){ .precision = -1 };
	if (!take_char(format, '%'))
		return false;
	take_flags(format, out);
	out->takes_width = take_char(format, '*');
	out->width = take_count(format, -1);
	if (take_char(format, '.')) {
		out->takes_precision = take_char(format, '*');
		out->precision = take_count(format, -1);
	}
	out->size = take_size(format, long_size);
	if (!format->size || !format->data[0] || !strchr("%csdiuoxXp", format->data[0]))
		return true;
	out->letter = (char)format->data[0];
	*format = bytes_from(*format, 1);
	for (size_t i = 0; out->letter == 'p' && format->size && format->data[0] != '_' &&
			   is_word_char(format->data[0]);
	     i++, *format = bytes_from(*format, 1)) {
		if (i + 1 < sizeof(out->suffix))
			out->suffix[i] = (char)format->data[0];
	}
	return true;
}

void conversion_set_width(struct conversion *conversion, int32_t width)
{
	/* A bitmap's width is its number of bits, which the record bounds. */
	int64_t most = conversion->suffix[0] == 'b' ? INT32_MAX : PRINTF_MOST_WIDTH;

	conversion->is_left |= width < 0;
	conversion->width = (int)MIN(llabs(width), most);
}

void conversion_set_precision(struct conversion *conversion, int32_t precision)
{
	conversion->precision = MIN(MAX(precision, 0), PRINTF_MOST_WIDTH);
}

static void pad_from(struct buffer *out, size_t start, const struct conversion *conversion)
{
	size_t length = out->size - start, missing;

	if (conversion->width <= 0 || length >= (size_t)conversion->width)
		return;
	missing = (size_t)conversion->width - length;
	buffer_fill(out, ' ', missing);
	if (conversion->is_left || out->failed)
		return;
	memmove(out->data + start + missing, out->data + start, length);
	memset(out->data + start, ' ', missing);
}

void printf_fit_text(struct buffer *out, size_t start, const struct conversion *conversion)
{
	if (conversion->precision >= 0)
		out->size = MIN(out->size, start + (size_t)conversion->precision);
	pad_from(out, start, conversion);
}

static void put_digits(struct buffer *out, uint64_t number, char letter, size_t least)
{
	size_t start = out->size;
	char octal[22], *first = octal + sizeof(octal);

	if (letter == 'o') {
		do
			*--first = (char)('0' + (number & 7));
		while (number >>= 3);
		number = (uint64_t)(octal + sizeof(octal) - first);
		buffer_fill(out, '0', least > number ? least - (size_t)number : 0);
		buffer_put(out, first, (size_t)number);
	} else if (letter == 'x' || letter == 'X') {
		buffer_put_hex(out, number, least, '0');
	} else {
		buffer_put_decimal(out, number, least, '0');
	}
	if (letter == 'X')
		text_to_upper(out, start);
}

/* Unlike C's, it prints 0x before a zero, and pads with zeros even if there is a precision. */
static void put_integer(struct buffer *out, const struct conversion *conversion, uint64_t number)
{
	char letter = conversion->letter;
	unsigned int bits = 8U * conversion->size;
	int least = MAX(conversion->precision, 0);
	size_t start = out->size;

	if (letter == 'd' || letter == 'i') {
		number = (uint64_t)sign_extend(number, bits);
		if ((int64_t)number < 0) {
			buffer_putc(out, '-');
			number = -number;
		} else if (conversion->plus) {
			buffer_putc(out, conversion->plus);
		}
	} else {
		number &= UINT64_MAX >> (64 - bits);
		if (conversion->is_alternate && letter != 'u')
			buffer_puts(out, letter == 'x' ? "0x" :
					 letter == 'X' ? "0X" :
					 number	       ? "0" :
							 "");
	}
	if (conversion->is_zero_padded && !conversion->is_left)
		least = MAX(least, conversion->width - (int)(out->size - start));
	put_digits(out, number, letter, (size_t)least);
	pad_from(out, start, conversion);
}

static struct bytes bytes_of(const char *text)
{
	return (struct bytes){ (const uint8_t *)text, text ? strlen(text) : 0 };
}

static bool is_error_pointer(const struct printf_kernel *kernel, uint64_t addr)
{
	return (uint64_t)sign_extend(addr, 8U * kernel->long_size) >= (uint64_t)-LAST_ERRNO;
}

struct bytes printf_string(const struct printf_kernel *kernel, struct operand operand,
			   uint64_t time)
{
	const struct trace_target *target = &kernel->target;
	size_t count;

	if (operand.memory.data)
		return (struct bytes){ operand.memory.data,
				       strnlen((const char *)operand.memory.data,
					       operand.memory.size) };
	count = count_at_most(kernel->strings, kernel->string_count, sizeof(*kernel->strings),
			      offsetof(struct kernel_string, addr), operand.number);
	if (count && kernel->strings[count - 1].addr == operand.number)
		return bytes_of(kernel->strings[count - 1].text);
	if (!operand.number)
		return bytes_of("(null)");
	if (operand.number < 4096 || is_error_pointer(kernel, operand.number))
		return bytes_of("(efault)");
	return bytes_of(target->string ? target->string(target->context, operand.number, time) :
					 NULL);
}

static bool put_symbol_before(struct buffer *out, const struct printf_kernel *kernel,
			      uint64_t runtime_addr, uint64_t back, uint64_t time, bool with_offset)
{
	const struct trace_target *target = &kernel->target;
	uint64_t offset = 0;
	const char *name =
		target->symbol && runtime_addr ?
			target->symbol(target->context, runtime_addr - back, time, &offset) :
			NULL;

	if (!name)
		return false;
	buffer_puts(out, name);
	if (with_offset) {
		buffer_puts(out, "+0x");
		buffer_put_hex(out, offset + back, 0, '0');
	}
	return true;
}

bool printf_put_symbol(struct buffer *out, const struct printf_kernel *kernel,
		       uint64_t runtime_addr, uint64_t time, bool with_offset)
{
	return put_symbol_before(out, kernel, runtime_addr, 0, time, with_offset);
}

/* Only the first errors have the same number on every architecture. */
static void put_error(struct buffer *out, uint64_t number)
{
	static const char *const names[] = {
		"PERM",	 "NOENT",  "SRCH",  "INTR",  "IO",    "NXIO",	"2BIG",	 "NOEXEC", "BADF",
		"CHILD", "AGAIN",  "NOMEM", "ACCES", "FAULT", "NOTBLK", "BUSY",	 "EXIST",  "XDEV",
		"NODEV", "NOTDIR", "ISDIR", "INVAL", "NFILE", "MFILE",	"NOTTY", "TXTBSY", "FBIG",
		"NOSPC", "SPIPE",  "ROFS",  "MLINK", "PIPE",  "DOM",	"RANGE",
	};

	if (number <= ARRAY_SIZE(names))
		buffer_printf(out, "-E%s", names[number - 1]);
	else
		buffer_printf(out, "-%u", (unsigned int)number);
}

/* Whether it prints the pointer itself, and not what that points to. */
static bool prints_address(const struct conversion *conversion)
{
	return !conversion->suffix[0] || strchr("SsFfBxKe", conversion->suffix[0]);
}

static void put_address(struct buffer *out, char kind, uint64_t addr,
			const struct printf_kernel *kernel, uint64_t time)
{
	bool is_symbol = kind && strchr("SsFfB", kind);

	if (is_symbol && put_symbol_before(out, kernel, addr, kind == 'B', time, kind < 'a'))
		return;
	if (kind == 'e' && is_error_pointer(kernel, addr)) {
		put_error(out, -addr & LAST_ERRNO);
	} else if (addr || is_symbol) {
		buffer_puts(out, "0x");
		buffer_put_hex(out, addr, 0, '0');
	} else {
		buffer_puts(out, "(nil)");
	}
}

static bool put_pointer(struct buffer *out, const struct conversion *conversion,
			struct operand operand, const struct printf_kernel *kernel, uint64_t time)
{
	size_t start = out->size;

	if (prints_address(conversion)) {
		/* Where the record itself lay is not known. */
		if (operand.memory.data)
			return false;
		put_address(out, conversion->suffix[0],
			    operand.number & UINT64_MAX >> (64 - 8 * kernel->long_size), kernel,
			    time);
	} else if (!operand.memory.data && !operand.number) {
		buffer_puts(out, "(null)");
	} else if (!operand.memory.data ||
		   !pointer_text_put(out, conversion, operand.memory, kernel)) {
		out->size = start;
		return false;
	}
	/* For these, the width is the length of the data. */
	if (!conversion->suffix[0] || !strchr("hbE", conversion->suffix[0]))
		pad_from(out, start, conversion);
	return true;
}

bool printf_put(struct buffer *out, const struct conversion *conversion, struct operand operand,
		const struct printf_kernel *kernel, uint64_t time)
{
	size_t start = out->size;
	struct bytes text;

	switch (conversion->letter) {
	case 0:
		return false;
	case 'p':
		return put_pointer(out, conversion, operand, kernel, time);
	case 's':
		text = printf_string(kernel, operand, time);
		if (!text.data)
			return false;
		buffer_put(out, text.data, text.size);
		printf_fit_text(out, start, conversion);
		return true;
	case 'c':
		if ((char)operand.number)
			buffer_putc(out, (char)operand.number);
		pad_from(out, start, conversion);
		return !operand.memory.data;
	default:
		if (!operand.memory.data)
			put_integer(out, conversion, operand.number);
		return !operand.memory.data;
	}
}

/* A packed number is aligned to its size, or to 4 if it is longer. */
static uint64_t unpack_number(struct cursor *cursor, struct bytes all, size_t size)
{
	size_t used = all.size - cursor->left;

	cursor_take(cursor, align_up(used, MIN(size, 4)) - used, 1);
	return cursor_uint(cursor, size);
}

static bool put_unpacked(struct buffer *out, struct conversion *conversion, struct cursor *cursor,
			 struct bytes all, const struct printf_kernel *kernel, uint64_t time)
{
	struct operand operand = { 0 };

	if (conversion->takes_width)
		conversion_set_width(conversion, (int32_t)unpack_number(cursor, all, 4));
	if (conversion->takes_precision)
		conversion_set_precision(conversion, (int32_t)unpack_number(cursor, all, 4));
	/* What a pointer leads to may be gone later, so the kernel packs its finished text. */
	if (conversion->letter == 'p' &&
	    (!prints_address(conversion) || conversion->suffix[0] == 'B'))
		*conversion = (struct conversion){ 's', .width = -1, .precision = -1 };
	if (conversion->letter == 's')
		operand.memory = bytes_of(cursor_string(cursor));
	else
		operand.number = unpack_number(cursor, all,
					       conversion->letter == 'p' ? kernel->long_size :
					       conversion->letter == 'c' ? 1 :
									   conversion->size);
	return !cursor->overrun && printf_put(out, conversion, operand, kernel, time);
}

void printf_put_packed(struct buffer *out, struct bytes format, struct bytes arguments,
		       const struct printf_kernel *kernel, uint64_t time)
{
	struct cursor cursor = cursor_over(arguments, kernel->big_endian);
	struct conversion conversion;
	struct bytes literal;

	while (printf_next(&format, kernel->long_size, &literal, &conversion)) {
		buffer_put(out, literal.data, literal.size);
		cursor.overrun |= !conversion.letter;
		if (conversion.letter == '%')
			buffer_putc(out, '%');
		else if (!put_unpacked(out, &conversion, &cursor, arguments, kernel, time))
			buffer_putc(out, '?');
	}
	buffer_put(out, literal.data, literal.size);
}
