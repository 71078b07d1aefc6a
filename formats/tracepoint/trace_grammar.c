#include "formats/tracepoint/trace_grammar.h"

#define MAX_PRINT_SIZE (256U << 10)
#define MAX_NESTING 48
/* The library recurses once for each operator. */
#define MAX_OPERATORS 2048

struct checker {
	const struct trace_format *format;
	struct bytes rest;
	char *copy;
	uint8_t long_size;
	unsigned int nesting, operators;
	bool in_table; /* where the library wants constants */
	bool is_after_colon; /* of a ?: with no parenthesis between */
};

/*
 * The arguments of each helper: e is an expression, s a string, d a dynamic field's name, a that
 * of one that is not relative, and t the rest, a table of { VALUE, "NAME" }.
 */
static const struct helper {
	const char *name, *arguments;
} helpers[] = {
	{ "__print_flags", "est" },
	{ "__print_symbolic", "et" },
	{ "__print_hex", "ee" },
	{ "__print_hex_str", "ee" },
	{ "__print_array", "eee" },
	{ "__get_str", "d" },
	{ "__get_rel_str", "d" },
	{ "__get_bitmask", "d" },
	{ "__get_rel_bitmask", "d" },
	{ "__get_cpumask", "d" },
	{ "__get_rel_cpumask", "d" },
	{ "__get_dynamic_array", "d" },
	{ "__get_rel_dynamic_array", "d" },
	{ "__get_dynamic_array_len", "a" },
	{ "__builtin_expect", "ee" },
};

static bool expression(struct checker *checker);

static bool enclosed_expression(struct checker *checker, bool is_after_colon)
{
	bool outer = checker->is_after_colon, is_sound;

	checker->is_after_colon = is_after_colon;
	is_sound = expression(checker);
	checker->is_after_colon = outer;
	return is_sound;
}

static bool is_one_of(uint8_t c, const char *set)
{
	return c && strchr(set, c);
}

static uint8_t peek(struct checker *checker)
{
	while (checker->rest.size && is_one_of(checker->rest.data[0], " \t"))
		checker->rest = bytes_from(checker->rest, 1);
	return checker->rest.size ? checker->rest.data[0] : 0;
}

static bool accept(struct checker *checker, const char *token)
{
	if (!peek(checker) || !bytes_start_with(checker->rest, token, strlen(token)))
		return false;
	checker->rest = bytes_from(checker->rest, strlen(token));
	return true;
}

static struct bytes take_word(struct checker *checker)
{
	struct bytes word = { 0 };

	if (peek(checker))
		word.data = checker->rest.data;
	while (word.size < checker->rest.size && word.data &&
	       trace_is_word_char(word.data[word.size]))
		word.size++;
	checker->rest = bytes_from(checker->rest, word.size);
	return word;
}

/* One or more literals in a row; @out runs from the first's opening quote to the last's closing. */
static bool take_string(struct checker *checker, struct bytes *out)
{
	if (peek(checker) != '"')
		return false;
	out->data = checker->rest.data;
	while (accept(checker, "\"")) {
		struct bytes text = checker->rest;
		size_t end = 0;

		for (; end < text.size && text.data[end] && text.data[end] != '"'; end++)
			end += text.data[end] == '\\' && end + 1 < text.size && text.data[end + 1];
		if (end >= text.size || !text.data[end])
			return false;
		checker->rest = bytes_from(text, end + 1);
		out->size = (size_t)(checker->rest.data - out->data);
	}
	return true;
}

static const struct trace_field *take_field(struct checker *checker)
{
	struct bytes name = take_word(checker);

	vector_for_each(field, &checker->format->fields) {
		if (name.size == field->name.size &&
		    !memcmp(name.data, field->name.data, name.size))
			return field;
	}
	return NULL;
}

static bool table(struct checker *checker)
{
	struct bytes name;

	checker->in_table = true;
	do {
		if (!accept(checker, "{") || !expression(checker) || !accept(checker, ",") ||
		    !(take_string(checker, &name) || expression(checker)) || !accept(checker, "}"))
			return false;
	} while (accept(checker, ","));
	checker->in_table = false;
	return true;
}

static bool helper_argument(struct checker *checker, char kind)
{
	const struct trace_field *field;
	struct bytes text;

	if (kind == 'd' || kind == 'a')
		return (field = take_field(checker)) && field->is_dynamic &&
		       (kind == 'd' || !field->is_relative);
	if (kind == 's')
		return take_string(checker, &text);
	return kind == 't' ? table(checker) : expression(checker);
}

static char *place_in_copy(const struct checker *checker, const uint8_t *original)
{
	return checker->copy + (original - checker->format->print.data);
}

static bool helper_call(struct checker *checker, struct bytes name)
{
	const uint8_t *cpumask = name.size ? memmem(name.data, name.size, "cpumask", 7) : NULL;

	/* The library's list of CPUs can loop for ever, so the mask is printed as one. */
	if (cpumask)
		memcpy(place_in_copy(checker, cpumask), "bit", 3);
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		if (!trace_text_is(name, helpers[i].name))
			continue;
		for (const char *kind = helpers[i].arguments; *kind; kind++) {
			if (!helper_argument(checker, *kind) ||
			    !accept(checker, kind[1] ? "," : ")"))
				return false;
		}
		return true;
	}
	return false;
}

/* After a parenthesis: steps over words, stars and the closing one, if that is what comes. */
static bool take_type(struct checker *checker)
{
	struct checker ahead = *checker;
	struct bytes word = take_word(&ahead);

	if (!word.size || word.data[0] <= '9')
		return false;
	for (; word.size; word = take_word(&ahead)) {
		if (trace_text_is(word, "REC"))
			return false;
	}
	while (accept(&ahead, "*"))
		continue;
	if (!accept(&ahead, ")"))
		return false;
	*checker = ahead;
	return true;
}

static bool starts_operand(uint8_t c)
{
	return trace_is_word_char(c) || is_one_of(c, "(~\"");
}

/* Steps over casts and unary operators. True if a name in parentheses was the whole operand. */
static bool skip_prefixes(struct checker *checker)
{
	for (; checker->operators < MAX_OPERATORS; checker->operators++) {
		struct checker ahead = *checker;

		if (accept(&ahead, "(") && take_type(&ahead)) {
			*checker = ahead;
			if (!starts_operand(peek(checker)))
				return true;
		} else if (is_one_of(peek(checker), "-+!~")) {
			checker->rest = bytes_from(checker->rest, 1);
		} else {
			break;
		}
	}
	return false;
}

static unsigned int size_of_type(const struct checker *checker, struct bytes type)
{
	static const struct {
		const char *ending;
		unsigned int size; /* 0: that of a long */
	} known[] = { { "*)", 0 },    { "long long)", 8 }, { "long)", 0 }, { " int)", 4 },
		      { "(int)", 4 }, { "short)", 2 },	   { "char)", 1 }, { "u8)", 1 },
		      { "u16)", 2 },  { "u32)", 4 },	   { "u64)", 8 } };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (trace_text_is(bytes_from(type, type.size - strlen(known[i].ending)),
				  known[i].ending))
			return known[i].size ?: checker->long_size;
	}
	return 0;
}

/* The library uses freed memory on a sizeof, so it is given the number. */
static bool replace_sizeof(struct checker *checker, struct bytes whole)
{
	unsigned int size;

	if (!accept(checker, "(") || !take_type(checker))
		return false;
	whole.size = (size_t)(checker->rest.data - whole.data);
	size = size_of_type(checker, whole);
	memset(place_in_copy(checker, whole.data), ' ', whole.size);
	*place_in_copy(checker, whole.data) = (char)('0' + size);
	return size;
}

/* Only a field may be indexed, and only by a number. The library misreads x ? y : z[1]. */
static bool field_reference(struct checker *checker)
{
	const struct trace_field *field = take_field(checker);
	struct bytes index;

	if (!field || !accept(checker, "["))
		return field;
	index = take_word(checker);
	return !checker->is_after_colon && index.size && index.data[0] <= '9' &&
	       accept(checker, "]");
}

static bool operand(struct checker *checker)
{
	struct bytes word;

	if (skip_prefixes(checker))
		return true;
	if (accept(checker, "REC->") || accept(checker, "(REC)->"))
		return !checker->in_table && field_reference(checker);
	if (accept(checker, "("))
		return enclosed_expression(checker, false) && accept(checker, ")");
	if (peek(checker) == '"')
		return take_string(checker, &word);
	if (accept(checker, "'")) {
		word = checker->rest;
		checker->rest = bytes_from(word, 2);
		return word.size > 1 && word.data[0] >= ' ' && !is_one_of(word.data[0], "'\\") &&
		       word.data[1] == '\'';
	}
	word = take_word(checker);
	if (trace_text_is(word, "sizeof"))
		return replace_sizeof(checker, word);
	if (accept(checker, "("))
		return !checker->in_table && helper_call(checker, word);
	return word.size && !trace_text_is(word, "REC");
}

static bool take_nonzero_number(struct checker *checker)
{
	size_t parentheses = 0;
	struct bytes word;

	while (accept(checker, "("))
		parentheses++;
	word = take_word(checker);
	if (trace_text_is(word, "sizeof"))
		return !parentheses && accept(checker, "(") && take_type(checker);
	while (parentheses && accept(checker, ")"))
		parentheses--;
	return !parentheses && word.size && word.data[0] >= '1' && word.data[0] <= '9';
}

/*
 * The library divides constants as it parses, and does not look for zero. It also groups operators
 * of one rank from the right, so that the divisor in x / 2 / 4 is 2 / 4.
 */
static bool is_safe_divisor(struct checker ahead)
{
	return take_nonzero_number(&ahead) && !is_one_of(peek(&ahead), "*/%");
}

static bool binary_operator(struct checker *checker)
{
	static const char *const operators[] = { "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
						 "<",  ">",  "&",  "|",	 "^",  "+",  "-",  "*" };
	struct checker ahead = *checker;

	if ((accept(&ahead, "/") || accept(&ahead, "%")) && is_safe_divisor(ahead)) {
		*checker = ahead;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (accept(checker, operators[i]))
			return true;
	}
	return false;
}

static bool expression(struct checker *checker)
{
	if (++checker->nesting > MAX_NESTING)
		return false;
	do {
		if (++checker->operators > MAX_OPERATORS || !operand(checker))
			return false;
	} while (binary_operator(checker));
	if (!checker->in_table && accept(checker, "?") &&
	    !(expression(checker) && accept(checker, ":") && enclosed_expression(checker, true)))
		return false;
	checker->nesting--;
	return true;
}

static size_t skip_up_to(size_t most, const char *set, struct bytes *text)
{
	size_t count = 0;

	for (; count < most && text->size && is_one_of(text->data[0], set); count++)
		*text = bytes_from(*text, 1);
	return count;
}

/* How many arguments the conversion after a % takes; -1 if data could set its width, or it is odd.
 */
static int conversion_arguments(struct bytes *text)
{
	static const char digits[] = "0123456789";
	bool has_precision_argument;

	if (skip_up_to(1, "%", text))
		return 0;
	skip_up_to(3, "-+ #0", text);
	skip_up_to(2, digits, text);
	has_precision_argument = bytes_start_with(*text, ".*s", 3);
	if (skip_up_to(1, ".", text))
		skip_up_to(2, has_precision_argument ? "*" : digits, text);
	if (skip_up_to(2, "l", text) || skip_up_to(2, "h", text) || skip_up_to(1, "LzZ", text))
		return skip_up_to(1, "diouxX", text) ? 1 : -1;
	/* %ph prints as many bytes as it is told, wherever the field ends. */
	if (bytes_start_with(*text, "ph", 2) || !skip_up_to(1, "diouxXcsp", text))
		return -1;
	return 1 + has_precision_argument;
}

bool trace_print_vet(const struct trace_format *format, uint8_t long_size, char *copy)
{
	struct checker checker = {
		.format = format, .rest = format->print, .copy = copy, .long_size = long_size
	};
	struct bytes text;

	if (format->print.size > MAX_PRINT_SIZE || !take_string(&checker, &text))
		return false;
	while (text.size) {
		uint8_t c = text.data[0];
		int wanted;

		/* The library takes the character after a backslash as it is, even a %. */
		text = bytes_from(text, c == '\\' ? 2 : 1);
		wanted = c == '%' ? conversion_arguments(&text) : 0;
		if (wanted < 0)
			return false;
		while (wanted--) {
			checker.operators = 0;
			if (!accept(&checker, ",") || !expression(&checker))
				return false;
		}
	}
	return !peek(&checker) && !checker.rest.size;
}
