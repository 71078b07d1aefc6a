#include "analyzer/probe/target/spec.h"

#include <fnmatch.h>

#include "formats/kernel/kprobe_syntax.h"

#define DIGITS "0123456789"
#define BLANKS " \t\n"

static struct pp_error *bad(const struct probe_spec *spec, const char *why)
{
	return error_new(PP_EUSAGE, "'%s': %s", spec->text, why);
}

/* Ends @text at the first @separator, and returns what followed it; or NULL. "::" is in a name. */
static char *split_at(char *text, char separator)
{
	char *found = strchr(text, separator);

	while (found && text_starts_with(found, "::"))
		found = strchr(found + 2, separator);
	if (!found)
		return NULL;
	*found = '\0';
	return found + 1;
}

/* A dot does not tell: f.isra.0 is a function. */
static bool is_file_name(const char *name)
{
	static const char *const endings[] = { ".c",   ".h",   ".S",  ".s",   ".rs", ".cc",
					       ".cpp", ".cxx", ".hh", ".hpp", ".go" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (text_ends_with(name, endings[i]))
			return true;
	}
	return strchr(name, '/') != NULL;
}

static bool parse_line_number(const char *text, uint32_t *out)
{
	uint64_t number;

	if (!text_to_u64(text, 10, &number) || number > INT32_MAX)
		return false;
	*out = (uint32_t)number;
	return true;
}

static struct pp_error *parse_lines(struct probe_spec *spec, char *text, bool is_range)
{
	char *count = is_range ? split_at(text, '+') : NULL;
	char *last = is_range && !count ? split_at(text, '-') : NULL;

	spec->has_lines = true;
	if (!parse_line_number(text, &spec->first_line) ||
	    ((count || last) && !parse_line_number(count ?: last, &spec->last_line)))
		return bad(spec, "a line number must follow the colon");
	if (count && spec->last_line)
		spec->last_line += spec->first_line - 1;
	else if (count || (last && spec->last_line < spec->first_line))
		return bad(spec, "the range of lines is empty");
	else if (!last)
		spec->last_line = is_range ? INT32_MAX : spec->first_line;
	return NULL;
}

static struct pp_error *parse_name(struct probe_spec *spec, char *text)
{
	spec->file = split_at(text, '@');
	if (!*text || (spec->file && !*spec->file))
		return bad(spec, "the name of a function or a file is missing");
	if (!spec->file && is_file_name(text)) {
		spec->file = text;
	} else if (strchr(DIGITS, *text)) {
		if (spec->file || spec->has_offset || spec->has_lines || spec->pattern ||
		    !text_to_u64(text, 0, &spec->offset))
			return bad(spec, "an address is a number such as 0xc0301000, on its own");
		spec->has_offset = true;
	} else {
		spec->function = text;
	}
	return NULL;
}

/* Steps *@text over "MODULE:", which is told from "FUNC:LINE" and "FILE:LINE". */
static struct pp_error *parse_module(struct probe_spec *spec, char **text)
{
	char *rest = split_at(*text, ':');

	if (!rest)
		return NULL;
	if (!*rest || strchr(DIGITS "-", *rest) || strchr(*text, '@') || is_file_name(*text)) {
		rest[-1] = ':';
		return NULL;
	}
	if (strchr(*text, '.'))
		return bad(spec, "a module's name goes before the colon; give its file with -m");
	spec->module = *text;
	*text = rest;
	return NULL;
}

static struct pp_error *parse_point(struct probe_spec *spec, char *text, bool is_range)
{
	char *suffix, *lines, *offset, *file = NULL;

	spec->pattern = split_at(text, ';');
	TRY(parse_module(spec, &text));
	suffix = split_at(text, '%');
	lines = split_at(text, ':');
	offset = split_at(text, '+');
	/* perf also takes the file last. */
	if (suffix || lines || offset)
		file = split_at(suffix ?: lines ?: offset, '@');
	spec->is_return = suffix != NULL;
	spec->has_offset = offset != NULL;
	if (suffix && !text_equal(suffix, "return"))
		return bad(spec, "only \"return\" may follow %");
	if (!!suffix + !!lines + !!offset + !!spec->pattern > 1)
		return bad(spec, "give only one of +OFFSET, :LINE, %return and ;PATTERN");
	if (offset && !text_to_u64(offset, 0, &spec->offset))
		return bad(spec, "a number must follow the +");
	if (lines)
		TRY(parse_lines(spec, lines, is_range));
	TRY(parse_name(spec, text));
	spec->file = spec->file ?: file;
	return NULL;
}

static struct pp_error *parse_event(struct probe_spec *spec, char **text)
{
	size_t length = strcspn(*text, "=;");
	char *names = *text, *event;

	if (names[length] != '=')
		return NULL;
	*text = split_at(names, '=');
	event = split_at(names, ':');
	spec->group = event ? names : NULL;
	spec->event = event ?: names;
	if (!kprobe_name_is_legal(spec->event, KPROBE_MOST_EVENT_NAME, false) ||
	    (event && !kprobe_name_is_legal(spec->group, KPROBE_MOST_EVENT_NAME, true)))
		return bad(spec, "the name of a group or event is up to 63 letters, digits and _, "
				 "with no digit first");
	return NULL;
}

/* A quoted string may have blanks in it, and so may the parentheses of an argument. */
static char *next_word(char **rest, bool is_argument)
{
	char *word = *rest + strspn(*rest, BLANKS), *end = word;
	ptrdiff_t depth = 0;

	for (bool is_quoted = false; *end && (is_quoted || depth > 0 || !strchr(BLANKS, *end));
	     end++) {
		is_quoted ^= *end == '"';
		if (is_argument && !is_quoted)
			depth += (*end == '(') - (*end == ')');
	}
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

struct pp_error *probe_spec_parse(const char *text, struct arena *arena, struct probe_spec *out)
{
	char *rest = arena_strdup(arena, text), *point = rest ? next_word(&rest, false) : NULL;

	*out = (struct probe_spec){ .text = point ? arena_strdup(arena, point) : NULL };
	if (!out->text)
		return error_no_memory();
	for (char *word; *(word = next_word(&rest, true));)
		TRY(vector_push(&out->arguments, word));
	TRY(parse_event(out, &point));
	TRY(parse_point(out, point, false));
	if (out->file && !out->function && !out->has_lines && !out->pattern)
		return bad(out, "a file needs :LINE or ;PATTERN");
	return NULL;
}

struct pp_error *probe_spec_parse_range(const char *text, struct arena *arena,
					struct probe_spec *out)
{
	char *copy = arena_strdup(arena, text);

	*out = (struct probe_spec){ .text = text, .last_line = INT32_MAX };
	if (!copy)
		return error_no_memory();
	TRY(parse_point(out, copy, true));
	if (out->is_return || out->has_offset || out->pattern)
		return bad(out, "lines are given as FUNC, FUNC:FIRST-LAST or FILE:FIRST+COUNT");
	out->has_lines = true;
	return NULL;
}

void probe_spec_deinit(struct probe_spec *spec)
{
	vector_deinit(&spec->arguments);
}

bool path_matches(const char *path, const char *wanted)
{
	size_t length = strlen(path), wanted_length = strlen(wanted);

	if (wanted_length > length && text_ends_with(wanted, path) &&
	    wanted[wanted_length - length - 1] == '/')
		return true;
	for (const char *tail = path; tail; tail = strchr(tail, '/')) {
		if (fnmatch(wanted, tail, 0) == 0)
			return true;
		tail += *tail == '/';
		if (fnmatch(wanted, tail, 0) == 0)
			return true;
	}
	return false;
}
