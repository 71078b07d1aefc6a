/* A format, a NUL, then bytes: trace_printk()'s packed arguments, and what each pointer leads to.
 */
#include "formats/tracepoint/kernel_printf.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct printf_kernel kernel = { size & 1, size & 2 ? 4 : 8 };
	struct bytes format = { data, size ? strnlen((const char *)data, size) : 0 }, literal;
	struct bytes rest = bytes_from((struct bytes){ data, size }, format.size + 1);
	auto_buffer struct buffer text = { 0 };
	struct conversion conversion;

	printf_put_packed(&text, format, rest, &kernel, 0);
	while (printf_next(&format, kernel.long_size, &literal, &conversion)) {
		if (conversion.takes_width && rest.size >= 4)
			conversion_set_width(&conversion, (int32_t)load_u32(rest.data, false));
		printf_put(&text, &conversion, (struct operand){ 0, rest }, &kernel, 0);
	}
	if (strlen(buffer_string(&text)) != text.size)
		abort();
	return 0;
}
