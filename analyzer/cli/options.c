#include "analyzer/cli/options.h"

#include <limits.h>
#include <math.h>

#include "analyzer/cli/perf_options.h"

#define HELP_COLUMN 30
#define WORDS_WIDTH 53
#define LONGEST_NAME 63

struct parser {
	const struct option_table *tables;
	size_t table_count;
	char **next;
	struct arena *arena;
	option_uses *uses;
};

/* By @name, or if that is NULL by @letter. */
static struct option_use find(const struct parser *parser, const char *name, char letter)
{
	for (size_t i = 0; i < parser->table_count; i++) {
		char *settings = parser->tables[i].settings;

		for (const struct option_spec *spec = parser->tables[i].specs; spec->name; spec++) {
			if (name ? text_equal(spec->name, name) : spec->letter == letter)
				return (struct option_use){ spec, settings ?
									  settings + spec->offset :
									  NULL };
		}
	}
	return (struct option_use){ 0 };
}

/* --no-x negates --x, and --x negates --no-x. */
static struct option_use find_negated(const struct parser *parser, const char *name)
{
	char opposite[LONGEST_NAME + sizeof("no-")];
	struct option_use match;

	if (text_starts_with(name, "no-"))
		stpcpy(opposite, name + strlen("no-"));
	else
		stpcpy(stpcpy(opposite, "no-"), name);
	match = find(parser, opposite, 0);
	match.is_negated = true;
	return match.spec && !match.spec->value_name ? match : (struct option_use){ 0 };
}

static struct pp_error *unknown_option(const struct parser *parser, const char *name)
{
	const char *nearest = NULL;
	size_t best = 3;

	TRY(missing_option_error(name, NULL));
	for (size_t i = 0; i < parser->table_count; i++) {
		for (const struct option_spec *spec = parser->tables[i].specs; spec->name; spec++) {
			size_t distance = strlen(name) > 2 && text_starts_with(spec->name, name) ?
						  1 :
						  text_distance(name, spec->name, best);

			if (distance < best) {
				best = distance;
				nearest = spec->name;
			}
		}
	}
	if (nearest)
		return error_new(PP_EUSAGE, "unknown option --%s; did you mean --%s?", name,
				 nearest);
	return error_new(PP_EUSAGE, "unknown option --%s", name);
}

static struct pp_error *store_number(const struct option_use *match, const char *value)
{
	uint64_t number;

	if (match->spec->kind == OPTION_DOUBLE) {
		char *end;
		double real = strtod(value, &end);

		if (end != value && (!*end || text_equal(end, "%")) && isfinite(real) &&
		    real >= 0) {
			*(double *)match->field = real;
			return NULL;
		}
	} else if (text_to_u64(value, 0, &number)) {
		if (match->spec->kind == OPTION_U64) {
			*(struct optional_u64 *)match->field =
				(struct optional_u64){ true, number };
			return NULL;
		}
		if (number <= UINT_MAX) {
			*(unsigned int *)match->field = (unsigned int)number;
			return NULL;
		}
	}
	return error_new(PP_EUSAGE, "--%s takes a number that is not negative, not '%s'",
			 match->spec->name, value);
}

struct pp_error *option_use_apply(const struct option_use *use, struct arena *arena)
{
	switch (use->spec->kind) {
	case OPTION_FLAG:
		*(bool *)use->field = !use->is_negated;
		return NULL;
	case OPTION_TRISTATE:
		*(enum tristate *)use->field = use->is_negated ? TRISTATE_NO : TRISTATE_YES;
		return NULL;
	case OPTION_COUNT:
		*(unsigned int *)use->field = use->is_negated ? 0 : *(unsigned int *)use->field + 1;
		return NULL;
	case OPTION_TEXT:
	case OPTION_OPTIONAL_TEXT:
		*(const char **)use->field = use->value;
		return NULL;
	case OPTION_REPEATED:
		return vector_push((string_vector *)use->field, use->value);
	case OPTION_LIST:
		return text_split(use->value, ',', arena, use->field);
	case OPTION_IGNORED:
		return NULL;
	default:
		return store_number(use, use->value);
	}
}

bool option_use_rebind(struct option_use *use, const struct option_table *tables,
		       size_t table_count)
{
	struct option_use found = find(&(struct parser){ tables, table_count }, use->spec->name, 0);

	if (!found.spec || found.spec->kind != use->spec->kind)
		return false;
	use->field = found.field;
	return true;
}

void option_use_put(struct buffer *out, const struct option_use *use)
{
	const char *name = use->spec->name;

	if (use->is_negated && text_starts_with(name, "no-"))
		buffer_printf(out, " --%s", name + strlen("no-"));
	else
		buffer_printf(out, " --%s%s", use->is_negated ? "no-" : "", name);
	if (use->value)
		buffer_printf(out, " %s", use->value);
}

/* @value is what was attached to the option, or NULL. */
static struct pp_error *apply(struct parser *parser, struct option_use *use, const char *value)
{
	const struct option_spec *spec = use->spec;

	if (spec->kind == OPTION_UNSUPPORTED)
		return missing_option_error(spec->name, spec->help) ?:
			       error_new(PP_EUSAGE, "unknown option --%s", spec->name);
	if (value && !spec->value_name)
		return error_new(PP_EUSAGE, "--%s takes no value", spec->name);
	if (!value && spec->kind == OPTION_OPTIONAL_TEXT &&
	    (!*parser->next || **parser->next == '-'))
		value = "";
	if (!value && spec->value_name && !*parser->next)
		return error_new(PP_EUSAGE, "--%s needs a value: %s", spec->name, spec->value_name);
	use->value = spec->value_name ? value ?: *parser->next++ : NULL;
	if (parser->uses)
		TRY(vector_push(parser->uses, *use));
	return use->field ? option_use_apply(use, parser->arena) : NULL;
}

static struct pp_error *parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchrnul(word, '=');
	const char *name =
		arena_strndup(parser->arena, word, MIN((size_t)(equals - word), LONGEST_NAME));
	struct option_use match;

	if (!name)
		return error_no_memory();
	match = find(parser, name, 0);
	if (!match.spec)
		match = find_negated(parser, name);
	return match.spec ? apply(parser, &match, *equals ? equals + 1 : NULL) :
			    unknown_option(parser, name);
}

static struct pp_error *parse_letters(struct parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		struct option_use match = find(parser, NULL, *letters);

		if (!match.spec)
			return error_new(PP_EUSAGE, "unknown option -%c", *letters);
		if (match.spec->value_name)
			return apply(parser, &match, letters[1] ? letters + 1 : NULL);
		TRY(apply(parser, &match, NULL));
	}
	return NULL;
}

struct pp_error *options_parse(const struct option_table *tables, size_t table_count,
			       char **arguments, struct arena *arena, string_vector *operands,
			       option_uses *uses)
{
	struct parser parser = { tables, table_count, arguments, arena, uses };
	bool only_operands = false;

	while (*parser.next) {
		const char *word = *parser.next++;

		if (only_operands || word[0] != '-' || !word[1])
			TRY(vector_push(operands, word));
		else if (text_equal(word, "--"))
			only_operands = true;
		else
			TRY(word[1] == '-' ? parse_long(&parser, word + 2) :
					     parse_letters(&parser, word + 1));
	}
	return NULL;
}

void options_release(const struct option_table *tables, size_t table_count)
{
	for (size_t i = 0; i < table_count; i++) {
		for (const struct option_spec *spec = tables[i].specs; spec->name; spec++) {
			if (spec->kind == OPTION_REPEATED || spec->kind == OPTION_LIST)
				vector_deinit((string_vector *)((char *)tables[i].settings +
								spec->offset));
		}
	}
}

static void put_words(struct buffer *out, const struct option_spec *spec)
{
	size_t used = WORDS_WIDTH;
	const char *word;

	for (size_t i = 0; (word = spec->word_at(i)); i++) {
		buffer_puts(out, i ? "," : "");
		if (used + strlen(word) >= WORDS_WIDTH) {
			buffer_printf(out, "\n%*s", HELP_COLUMN, "");
			used = 0;
		}
		buffer_puts(out, word);
		used += strlen(word) + 1;
	}
}

static void put_option_help(struct buffer *out, const struct parser *parser,
			    const struct option_spec *spec)
{
	size_t start = out->size, used;

	if (spec->letter && find(parser, NULL, spec->letter).spec == spec)
		buffer_printf(out, "  -%c, ", spec->letter);
	else
		buffer_fill(out, ' ', 6);
	buffer_printf(out, "--%s%s", spec->kind == OPTION_TRISTATE ? "[no-]" : "", spec->name);
	if (spec->value_name)
		buffer_printf(out, spec->kind == OPTION_OPTIONAL_TEXT ? " [%s]" : " %s",
			      spec->value_name);
	used = out->size - start;
	if (used + 2 > HELP_COLUMN) {
		buffer_putc(out, '\n');
		used = 0;
	}
	buffer_fill(out, ' ', HELP_COLUMN - used);
	for (const char *c = spec->help; *c; c++) {
		buffer_putc(out, *c);
		buffer_fill(out, ' ', *c == '\n' ? HELP_COLUMN : 0);
	}
	if (spec->word_at)
		put_words(out, spec);
	buffer_putc(out, '\n');
}

void options_put_help(struct buffer *out, const struct option_table *tables, size_t table_count)
{
	struct parser parser = { .tables = tables, .table_count = table_count };

	for (size_t i = 0; i < table_count; i++) {
		if (tables[i].title && tables[i].specs->name)
			buffer_printf(out, "\n%s:\n", tables[i].title);
		for (const struct option_spec *spec = tables[i].specs; spec->name; spec++) {
			if (spec->help && spec->kind != OPTION_UNSUPPORTED &&
			    find(&parser, spec->name, 0).spec == spec)
				put_option_help(out, &parser, spec);
		}
	}
}
