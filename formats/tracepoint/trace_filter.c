#include "formats/tracepoint/trace_filter.h"

#include <fnmatch.h>

#include "formats/base/text.h"
#include "formats/tracepoint/pointer_text.h"

#define MOST_COMPARISONS 1024
#define MOST_NESTING 64
#define MOST_CPUS 65536

/* Any lower step is the index of a comparison. */
enum {
	STEP_NOT = MOST_COMPARISONS,
	STEP_AND,
	STEP_OR
};

struct filter_parser {
	struct trace_filter *filter;
	const char *at;
	unsigned int depth;
};

static bool take_sign(struct filter_parser *parser, const char *sign)
{
	parser->at += strspn(parser->at, " \t\r\n");
	if (!text_starts_with(parser->at, sign))
		return false;
	parser->at += strlen(sign);
	return true;
}

static struct pp_error *expected(const struct filter_parser *parser, const char *what)
{
	if (!*parser->at)
		return error_new(PP_EUSAGE, "expected %s at the end", what);
	return error_new(PP_EUSAGE, "expected %s at '%.40s'", what, parser->at);
}

static struct pp_error *take_text(struct filter_parser *parser, size_t length, char **out)
{
	*out = arena_strndup(&parser->filter->arena, parser->at, length);
	parser->at += length;
	return *out ? NULL : error_no_memory();
}

static bool cut_suffix(char *text, const char *suffix)
{
	if (!text_ends_with(text, suffix))
		return false;
	text[strlen(text) - strlen(suffix)] = 0;
	return true;
}

static struct pp_error *parse_field(struct filter_parser *parser, struct comparison *out)
{
	size_t length = 0;
	char *name;

	while (is_word_char((uint8_t)parser->at[length]) || parser->at[length] == '.' ||
	       parser->at[length] == ':')
		length++;
	if (!length)
		return expected(parser, "a field");
	TRY(take_text(parser, length, &name));
	out->is_by_function = cut_suffix(name, ".function");
	cut_suffix(name, ".ustring");
	out->field = name;
	return NULL;
}

static int compare_ranges(const void *left, const void *right)
{
	return COMPARE(((const struct cpu_range *)left)->first,
		       ((const struct cpu_range *)right)->first);
}

static bool take_cpu(struct filter_parser *parser, uint64_t *out)
{
	char *end;

	take_sign(parser, "");
	if (!is_digit(*parser->at))
		return false;
	*out = strtoull(parser->at, &end, 10);
	parser->at = end;
	return *out < MOST_CPUS;
}

static struct pp_error *parse_cpus(struct filter_parser *parser, struct comparison *out)
{
	auto_vector VECTOR(struct cpu_range) ranges = { 0 };
	struct cpu_range range;
	size_t kept = 0;

	do {
		if (!take_cpu(parser, &range.first))
			return expected(parser, "a CPU");
		range.last = range.first;
		if (take_sign(parser, "-") &&
		    (!take_cpu(parser, &range.last) || range.last < range.first))
			return expected(parser, "a range of CPUs, as in 4-7,");
		TRY(vector_push(&ranges, range));
	} while (take_sign(parser, ","));
	if (!take_sign(parser, "}"))
		return expected(parser, "}");
	vector_sort(&ranges, compare_ranges);
	vector_for_each(next, &ranges) {
		if (kept && next->first <= ranges.items[kept - 1].last)
			ranges.items[kept - 1].last = MAX(ranges.items[kept - 1].last, next->last);
		else
			ranges.items[kept++] = *next;
	}
	out->cpus = arena_copy(&parser->filter->arena, ranges.items, kept * sizeof(range));
	out->cpu_range_count = kept;
	return out->cpus ? NULL : error_no_memory();
}

/* As in C, a leading 0 means octal. */
static void read_number(struct comparison *out)
{
	const char *digits = out->text + (out->text[0] == '-');

	out->is_hexadecimal = digits[0] == '0' && (digits[1] | 0x20) == 'x';
	out->is_number = text_to_u64(digits, digits[0] == '0' ? 8 : 10, &out->number);
	out->is_negative = digits != out->text && out->number;
	if (out->is_negative) {
		out->is_number &= out->number <= BIT(63);
		out->number = -out->number;
	}
}

static struct pp_error *parse_value(struct filter_parser *parser, struct comparison *out)
{
	const char *end;
	char *text;

	out->text = "";
	if (take_sign(parser, "CPUS{"))
		return parse_cpus(parser, out);
	if (*parser->at == '"' || *parser->at == '\'') {
		end = strchr(parser->at + 1, *parser->at);
		if (!end)
			return expected(parser, "a closing quote for the text");
		parser->at++;
		TRY(take_text(parser, (size_t)(end - parser->at), &text));
		parser->at++;
		out->text = text;
		return NULL;
	}
	if (!*parser->at || strchr("()&|=<>!~", *parser->at))
		return expected(parser, "a value");
	TRY(take_text(parser, strcspn(parser->at, " \t\r\n()&|"), &text));
	out->text = text;
	read_number(out);
	return NULL;
}

static struct pp_error *parse_comparison(struct filter_parser *parser)
{
	static const char *const signs[] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };
	struct trace_filter *filter = parser->filter;
	struct comparison comparison = { 0 };

	if (filter->comparisons.count == MOST_COMPARISONS)
		return error_new(PP_EUSAGE, "has more than %d comparisons", MOST_COMPARISONS);
	TRY(parse_field(parser, &comparison));
	while (comparison.sign < ARRAY_SIZE(signs) && !take_sign(parser, signs[comparison.sign]))
		comparison.sign++;
	if (comparison.sign == ARRAY_SIZE(signs))
		return expected(parser, "==, !=, <, <=, >, >=, & or ~");
	TRY(parse_value(parser, &comparison));
	TRY(vector_push(&filter->steps, (uint32_t)filter->comparisons.count));
	return vector_push(&filter->comparisons, comparison);
}

static struct pp_error *parse_alternatives(struct filter_parser *parser);

static struct pp_error *parse_term(struct filter_parser *parser)
{
	bool is_negated = false;

	while (take_sign(parser, "!"))
		is_negated = !is_negated;
	if (!take_sign(parser, "(")) {
		TRY(parse_comparison(parser));
	} else {
		if (++parser->depth > MOST_NESTING)
			return error_new(PP_EUSAGE, "has brackets more than %d deep", MOST_NESTING);
		TRY(parse_alternatives(parser));
		if (!take_sign(parser, ")"))
			return expected(parser, "&&, || or )");
		parser->depth--;
	}
	return is_negated ? vector_push(&parser->filter->steps, STEP_NOT) : NULL;
}

static struct pp_error *parse_terms(struct filter_parser *parser)
{
	TRY(parse_term(parser));
	while (take_sign(parser, "&&"))
		TRY(parse_term(parser) ?: vector_push(&parser->filter->steps, STEP_AND));
	return NULL;
}

static struct pp_error *parse_alternatives(struct filter_parser *parser)
{
	TRY(parse_terms(parser));
	while (take_sign(parser, "||"))
		TRY(parse_terms(parser) ?: vector_push(&parser->filter->steps, STEP_OR));
	return NULL;
}

struct pp_error *trace_filter_add(struct trace_filter *filter, const char *text)
{
	struct filter_parser parser = { filter, text };
	bool has_earlier = filter->steps.count;

	TRY(parse_alternatives(&parser));
	if (*parser.at)
		return expected(&parser, "&& or ||");
	return has_earlier ? vector_push(&filter->steps, STEP_AND) : NULL;
}

void trace_filter_deinit(struct trace_filter *filter)
{
	vector_deinit(&filter->comparisons);
	vector_deinit(&filter->steps);
	arena_deinit(&filter->arena);
}

bool trace_filter_holds(const struct trace_filter *filter,
			enum truth (*judge)(void *context, size_t index), void *context)
{
	/* Each level of brackets keeps at most the left sides of an || and of an && waiting. */
	uint8_t waiting[2 * MOST_NESTING + 8] = { 0 }, top = TRUTH_YES;
	size_t count = 0;

	vector_for_each(step, &filter->steps) {
		if (*step < STEP_NOT) {
			waiting[count++] = top;
			top = (uint8_t)judge(context, *step);
		} else if (*step == STEP_NOT) {
			top = (uint8_t)(TRUTH_YES - top);
		} else if (count) {
			uint8_t left = waiting[--count];

			top = *step == STEP_AND ? MIN(left, top) : MAX(left, top);
		}
	}
	return top == TRUTH_YES;
}

static bool is_equality(const struct comparison *comparison)
{
	return comparison->sign == SIGN_EQUAL || comparison->sign == SIGN_UNEQUAL;
}

const char *comparison_misfit(const struct comparison *comparison, const struct trace_field *field)
{
	bool suits_text =
		!comparison->cpus && (is_equality(comparison) || comparison->sign == SIGN_MATCHES);
	bool suits_number =
		comparison->cpus ? is_equality(comparison) || comparison->sign == SIGN_SHARES_BITS :
				   comparison->is_number && comparison->sign != SIGN_MATCHES;

	if (comparison->is_by_function)
		return suits_text && (trace_is_number(field->kind) || field->is_word) ?
			       NULL :
			       "takes .function only if it is an address, with ==, != or ~";
	if (field->is_word || trace_field_points_to_text(field))
		return suits_text || suits_number ? NULL : "needs a number for that comparison";
	if (trace_is_number(field->kind))
		return suits_number ?
			       NULL :
			       "is a number, so compare it with one by ==, !=, <, <=, >, >= or &";
	if (field->kind == TRACE_ARRAY && comparison->cpus && suits_number)
		return NULL;
	if (field->kind == TRACE_ARRAY && !strstr(field->type, "char"))
		return "is an array, which can be compared only with CPUS{...}";
	return suits_text ? NULL : "is a text, so compare it by ==, != or ~";
}

static enum truth truth_of(bool holds)
{
	return holds ? TRUTH_YES : TRUTH_NO;
}

static enum truth judge_text(const struct comparison *comparison, struct bytes text)
{
	const char *pattern = comparison->text;
	auto_free char *copy = NULL;

	text.size = strnlen((const char *)text.data, text.size);
	if (is_equality(comparison))
		return truth_of(trace_text_is(text, pattern) == (comparison->sign == SIGN_EQUAL));
	if (comparison->sign != SIGN_MATCHES ||
	    !(copy = strndup((const char *)text.data, text.size)))
		return TRUTH_UNKNOWN;
	return truth_of(!fnmatch(pattern + (*pattern == '!'), copy, 0) != (*pattern == '!'));
}

static enum truth judge_cpus(const struct comparison *comparison, const struct trace_field *field,
			     struct trace_value value, uint8_t long_size)
{
	bool is_mask = value.kind == TRACE_ARRAY;
	uint64_t listed = 0, shared = 0, held = !is_mask;

	for (size_t i = 0; is_mask && i < value.bytes.size; i++)
		held += (uint64_t)__builtin_popcount(value.bytes.data[i]);
	for (size_t i = 0; i < comparison->cpu_range_count; i++) {
		const struct cpu_range *range = &comparison->cpus[i];

		listed += range->last - range->first + 1;
		shared += !is_mask && value.number >= range->first && value.number <= range->last;
		for (uint64_t cpu = range->first; is_mask && cpu <= range->last; cpu++)
			shared += bitmap_has(value.bytes, cpu, field->big_endian, long_size);
	}
	if (comparison->sign == SIGN_SHARES_BITS)
		return truth_of(shared);
	return truth_of((shared == listed && shared == held) == (comparison->sign == SIGN_EQUAL));
}

/* By value, except that -1 or 0xffffffff may stand for the bits of a field of the other sign. */
static int order_of(const struct comparison *comparison, const struct trace_field *field,
		    struct trace_value value)
{
	unsigned int bits = field->is_word ? 64 : 8 * field->size;
	bool is_signed = value.kind == TRACE_SIGNED, is_negative = comparison->is_negative;
	uint64_t wanted = comparison->number, mask = UINT64_MAX >> (64 - bits);

	if (is_signed && comparison->is_hexadecimal && wanted <= mask) {
		wanted = (uint64_t)sign_extend(wanted, bits);
		is_negative = (int64_t)wanted < 0;
	} else if (!is_signed && !field->is_word && is_negative && ~wanted <= mask) {
		wanted &= mask;
		is_negative = false;
	}
	return COMPARE(is_negative, is_signed && (int64_t)value.number < 0) ?:
		       COMPARE(value.number, wanted);
}

enum truth comparison_judge(const struct comparison *comparison, const struct trace_field *field,
			    struct trace_value value, uint8_t long_size)
{
	int order;

	if (value.kind == TRACE_ABSENT || (comparison->cpus && value.kind == TRACE_TEXT))
		return TRUTH_UNKNOWN;
	if (comparison->cpus)
		return judge_cpus(comparison, field, value, long_size);
	if (!trace_is_number(value.kind) || !comparison->is_number ||
	    comparison->sign == SIGN_MATCHES)
		return value.bytes.data ? judge_text(comparison, value.bytes) : TRUTH_UNKNOWN;
	order = order_of(comparison, field, value);
	switch (comparison->sign) {
	case SIGN_EQUAL:
		return truth_of(order == 0);
	case SIGN_UNEQUAL:
		return truth_of(order != 0);
	case SIGN_AT_MOST:
		return truth_of(order <= 0);
	case SIGN_AT_LEAST:
		return truth_of(order >= 0);
	case SIGN_LESS:
		return truth_of(order < 0);
	case SIGN_GREATER:
		return truth_of(order > 0);
	default:
		return truth_of(value.number & comparison->number);
	}
}
