/* The kernel's printf, one conversion at a time. Pointers and symbols are spelt as perf does. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/tracepoint/trace_target.h"

/* No conversion is padded further. */
#define PRINTF_MOST_WIDTH 8192

struct conversion {
	char letter; /* '%' for a percent sign; 0 if the kernel has no such conversion */
	char suffix[8]; /* what follows the p of %pI4 */
	uint8_t size; /* of an integer */
	bool is_left, is_zero_padded, is_alternate;
	char plus; /* what stands before a positive number, or 0 */
	bool takes_width, takes_precision; /* from the arguments */
	int width, precision; /* -1 if there is none */
};

/* A number, or a pointer. */
struct operand {
	uint64_t number;
	struct bytes memory; /* what it points to, if that is in the record or in the format */
};

struct kernel_string {
	uint64_t addr;
	const char *text;
};

/* The kernel whose printf this is. */
struct printf_kernel {
	bool big_endian;
	uint8_t long_size;
	unsigned int hz; /* 0 if unknown */
	struct trace_target target;
	const struct kernel_string *strings; /* those that the capture lists, by address */
	size_t string_count;
};

/* Takes the text before the next conversion from @format. False if none follows it. */
bool printf_next(struct bytes *format, uint8_t long_size, struct bytes *literal,
		 struct conversion *out);

/* These take the argument that a * stands for. */
void conversion_set_width(struct conversion *conversion, int32_t width);
void conversion_set_precision(struct conversion *conversion, int32_t precision);

/* False, with nothing put, if the text cannot be known. */
bool printf_put(struct buffer *out, const struct conversion *conversion, struct operand operand,
		const struct printf_kernel *kernel, uint64_t time);

/* Cuts and pads all of @out from @start on, as %s would. */
void printf_fit_text(struct buffer *out, size_t start, const struct conversion *conversion);

/* The string that @operand points to. NULL data if that is unknown. */
struct bytes printf_string(const struct printf_kernel *kernel, struct operand operand,
			   uint64_t time);

/* False, with nothing put, if @runtime_addr has no name. */
bool printf_put_symbol(struct buffer *out, const struct printf_kernel *kernel,
		       uint64_t runtime_addr, uint64_t time, bool with_offset);

/* @format with the @arguments that trace_printk() packed for it. */
void printf_put_packed(struct buffer *out, struct bytes format, struct bytes arguments,
		       const struct printf_kernel *kernel, uint64_t time);
