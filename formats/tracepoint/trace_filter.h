/* The kernel's filter syntax, as in: bytes_req > 4096 && comm ~ "dd*". */
#pragma once

#include "formats/base/vector.h"
#include "formats/tracepoint/trace_format.h"

enum filter_sign {
	SIGN_EQUAL,
	SIGN_UNEQUAL,
	SIGN_AT_MOST,
	SIGN_AT_LEAST,
	SIGN_LESS,
	SIGN_GREATER,
	SIGN_SHARES_BITS,
	SIGN_MATCHES,
};

/* FIELD SIGN VALUE */
struct comparison {
	const char *field;
	bool is_by_function; /* FIELD.function, whose value is the name of the function around it */
	enum filter_sign sign;
	const char *text; /* the value, without quotes */
	bool is_number, is_negative, is_hexadecimal;
	uint64_t number;
	const struct cpu_range {
		uint64_t first, last;
	} * cpus; /* of CPUS{1,4-7}, in order and apart; else NULL */
	size_t cpu_range_count;
};

/* A zeroed filter is empty. */
struct trace_filter {
	VECTOR(struct comparison) comparisons;
	VECTOR(uint32_t) steps; /* in postfix order */
	struct arena arena;
};

/* Adds @text to what must hold. A PP_EUSAGE error says what was expected where. */
must_check struct pp_error *trace_filter_add(struct trace_filter *filter, const char *text);
void trace_filter_deinit(struct trace_filter *filter);

/* In this order, "and" is the lesser and "or" the greater. */
enum truth {
	TRUTH_NO,
	TRUTH_UNKNOWN,
	TRUTH_YES
};

/* Whether the filter holds for certain. @judge is asked about each comparison, by its index. */
bool trace_filter_holds(const struct trace_filter *filter,
			enum truth (*judge)(void *context, size_t index), void *context);

/* Why @comparison makes no sense for @field, to follow its name; or NULL. */
const char *comparison_misfit(const struct comparison *comparison, const struct trace_field *field);

/* @value is from @field, of a kernel with that @long_size. Unknown if it is absent. */
enum truth comparison_judge(const struct comparison *comparison, const struct trace_field *field,
			    struct trace_value value, uint8_t long_size);
