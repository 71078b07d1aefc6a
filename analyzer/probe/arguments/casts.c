#include "analyzer/probe/arguments/casts.h"

#include "analyzer/probe/arguments/raw_argument.h"
#include "analyzer/probe/target/probe_types.h"
#include "analyzer/probe/target/target.h"

#define MOST_PARENTHESES 32
#define BLANKS " \t\n"
#define SHAPE "a cast is written ((struct NAME *)VARIABLE)->MEMBER, or (TYPE)VARIABLE"

static const char *trimmed(struct probe_target *target, const char *start, const char *end)
{
	while (start < end && strchr(BLANKS, *start))
		start++;
	while (start < end && strchr(BLANKS, end[-1]))
		end--;
	return probe_text(target, "%.*s", (int)(end - start), start);
}

/* The parenthesis that closes the one at @open; or NULL. */
static const char *closing(const char *open)
{
	for (size_t depth = 0; *open; open++) {
		depth += *open == '(';
		if (*open == ')' && !--depth)
			return open;
	}
	return NULL;
}

static bool is_path(const char *text)
{
	return !*text || *text == '.' || *text == '[' || text_starts_with(text, "->");
}

static bool flatten(struct probe_target *target, const char *text, struct flat_expression *out,
		    int depth)
{
	const char *close, *inside, *rest;

	if (*text != '(') {
		bool is_whole = argument_is_raw(text) && !text_starts_with(text, "$retval");
		size_t length = is_whole ? strlen(text) : strcspn(text, ".-[");

		*out = (struct flat_expression){ trimmed(target, text, text + length),
						 text + length };
		return is_whole || (!strpbrk(text, "()") && (length || !depth));
	}
	close = closing(text);
	if (!close || depth == MOST_PARENTHESES)
		return false;
	inside = trimmed(target, text + 1, close);
	rest = trimmed(target, close + 1, strchr(close, '\0'));
	if (strpbrk(is_path(rest) ? rest : inside, "()") ||
	    !flatten(target, is_path(rest) ? inside : rest, out, depth + 1))
		return false;
	out->path = is_path(rest) ? probe_text(target, "%s%s", out->path, rest) :
				    probe_text(target, "%s(%s)", out->path, inside);
	return !strpbrk(out->start, BLANKS "*&");
}

struct pp_error *cast_flatten(struct probe_target *target, const char *text,
			      struct flat_expression *out)
{
	return flatten(target, text, out, 0) ? NULL : error_new(PP_EUSAGE, "'%s': " SHAPE, text);
}

/* The words of a type, without its stars and qualifiers. */
struct spelling {
	enum type_form form;
	const char *name; /* NULL for one of C's own types */
	size_t stars, longs;
	uint64_t size; /* that a word such as char gave; or 0 */
	bool is_void, is_unsigned, is_signed, has_int, is_user, is_malformed;
};

static void take_word(struct spelling *out, const char *word)
{
	if (text_equal(word, "const") || text_equal(word, "volatile") || text_equal(word, "__rcu"))
		return;
	out->is_malformed |= out->stars > 0;
	if (text_equal(word, "__user"))
		out->is_user = true;
	else if (text_equal(word, "struct") || text_equal(word, "union") ||
		 text_equal(word, "enum"))
		out->form = *word == 's' ? FORM_STRUCT : *word == 'u' ? FORM_UNION : FORM_ENUM;
	else if (text_equal(word, "void"))
		out->is_void = true;
	else if (text_equal(word, "unsigned"))
		out->is_unsigned = true;
	else if (text_equal(word, "signed"))
		out->is_signed = true;
	else if (text_equal(word, "int"))
		out->has_int = true;
	else if (text_equal(word, "long"))
		out->longs++;
	else if (text_equal(word, "char") || text_equal(word, "short"))
		out->size = *word == 'c' ? 1 : 2;
	else if (out->name)
		out->is_malformed = true;
	else
		out->name = word;
}

static struct spelling read_spelling(struct probe_target *target, const char *text)
{
	struct spelling out = { FORM_TYPEDEF };
	bool is_integer;

	while (*(text += strspn(text, BLANKS))) {
		size_t length = strcspn(text, BLANKS "*");

		if (length)
			take_word(&out, probe_text(target, "%.*s", (int)length, text));
		else
			out.stars++;
		text += MAX(length, 1);
	}
	is_integer = out.is_unsigned || out.is_signed || out.has_int || out.longs || out.size;
	out.is_malformed |= is_integer + out.is_void + !!out.name != 1 ||
			    (out.form != FORM_TYPEDEF && !out.name) || out.stars > MOST_PARENTHESES;
	return out;
}

static struct c_type built_in_type(const struct spelling *words, uint64_t word_size)
{
	struct c_type type = { TYPE_INTEGER, FORM_INTEGER, .size = words->size,
			       .is_signed = !words->is_unsigned, .is_character = words->size == 1 };

	if (!type.size)
		type.size = words->longs > 1 ? 8 : words->longs ? word_size : 4;
	/* Whether a plain char has a sign depends on the build, so its bits are shown. */
	if (type.is_character)
		type.is_signed = words->is_signed;
	return words->is_void ? (struct c_type){ 0 } : type;
}

static struct pp_error *find_near(struct probe_point *point, enum type_form form, const char *name,
				  struct catalog_match *out)
{
	Dwarf_Die unit;

	TRY(instance_unit(point->image, &point->instance, &unit));
	return probe_find_type(point->image, &unit, form, name, out);
}

static struct pp_error *find_named_type(struct probe_point *point, const struct spelling *words,
					struct c_type *out)
{
	struct catalog_match match, tagged = { MATCH_NONE };
	struct type_catalog *catalog;

	TRY(find_near(point, words->form, words->name, &match));
	*out = match.type;
	if (match.count == MATCH_ONE)
		return NULL;
	if (match.count == MATCH_SEVERAL)
		return error_new(PP_ENOTFOUND,
				 "several different types are called %s; give the offset, as +N(…)",
				 words->name);
	if (words->form == FORM_TYPEDEF)
		TRY(find_near(point, FORM_STRUCT, words->name, &tagged));
	if (tagged.count != MATCH_NONE)
		return error_new(PP_ENOTFOUND, "%s is no typedef; write struct %s", words->name,
				 words->name);
	TRY(probe_image_catalog(point->image, &catalog));
	if (catalog_btf_problem(catalog))
		return error_new(PP_ENOTFOUND, "the type %s is not known: the BTF of %s %s",
				 words->name, probe_image_name(point->image),
				 catalog_btf_problem(catalog));
	return error_new(PP_ENOTFOUND, "no DWARF or BTF defines the type %s; %s", words->name,
			 point->image->dwarf || catalog_has_btf(catalog) ?
				 "if it belongs to a module, give that with -m" :
				 "supply the debug file");
}

struct pp_error *cast_find_type(struct probe_point *point, const char *text, struct c_type *out)
{
	struct probe_target *target = point->image->target;
	struct spelling words = read_spelling(target, text);
	uint64_t word_size = point->image->image->arch->word_size;

	if (words.is_malformed)
		return error_new(PP_ENOTFOUND, "'%s' is no type; " SHAPE, text);
	if (words.name)
		TRY(find_named_type(point, &words, out));
	else
		*out = built_in_type(&words, word_size);
	for (size_t i = 0; i < words.stars; i++) {
		const struct c_type *pointed_to = arena_copy(&target->arena, out, sizeof(*out));

		if (!pointed_to)
			return error_no_memory();
		*out = (struct c_type){ TYPE_POINTER, FORM_POINTER, .size = word_size,
					.points_to_user = words.is_user && !i,
					.target = pointed_to };
	}
	if (!c_type_is_scalar(out))
		return error_new(PP_ENOTFOUND,
				 "a cast is to an integer or a pointer, such as (%s *)", text);
	return NULL;
}

struct pp_error *cast_complete_type(struct probe_point *point, struct c_type *type)
{
	struct catalog_match match;

	if (type->kind != TYPE_INCOMPLETE || !type->name)
		return NULL;
	TRY(find_near(point, type->form, type->name, &match));
	if (match.count == MATCH_ONE && (!type->size || type->size == match.type.size))
		*type = match.type;
	return NULL;
}
