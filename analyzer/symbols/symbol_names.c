#include "analyzer/symbols/symbol_names.h"

#include <fnmatch.h>

#include "formats/base/text.h"

#define LONGEST_NAME 512

size_t symbol_base_length(const char *name)
{
	/* The entry points of 64-bit PowerPC's first ABI start with a dot. */
	return *name ? 1 + strcspn(name + 1, ".") : 0;
}

bool symbol_name_is_marker(const char *name)
{
	static const char *const whole[] = { "_text", "_stext", "_etext", "_sinittext",
					     "_einittext" };

	if (name[0] != '_' || symbol_name_is_padding(name))
		return false;
	for (size_t i = 0; name[1] != '_' && i < ARRAY_SIZE(whole); i++) {
		if (text_equal(name, whole[i]))
			return true;
	}
	return text_ends_with(name, "_start") || text_ends_with(name, "_end") ||
	       text_ends_with(name, "_begin") || text_starts_with(name, "__start_") ||
	       text_starts_with(name, "__end_") || text_starts_with(name, "__stop_");
}

bool symbol_name_is_internal(const char *name)
{
	/* arm64 links some objects twice under a prefix, which their mapping symbols get too. */
	if (name[0] == '_' && name[1] == '_') {
		if (name[2] == 'p' && text_starts_with(name, "__pi_"))
			name += strlen("__pi_");
		else if (name[2] == 'k' && text_starts_with(name, "__kvm_nvhe_"))
			name += strlen("__kvm_nvhe_");
	}
	return !name[0] || name[0] == '$' || (name[0] == '.' && name[1] == 'L') ||
	       (name[0] == 'L' && name[1] == '0' && name[2] == 1) ||
	       (name[0] == '_' && name[1] == '_' && name[2] == 'e' &&
		text_starts_with(name, "__efistub_"));
}

bool symbol_name_is_padding(const char *name)
{
	return text_starts_with(name, "__pfx_") || text_starts_with(name, "__cfi_");
}

static const struct suffix {
	const char *text;
	enum symbol_role role;
	bool changes_signature;
} suffixes[] = {
	{ ".isra", ROLE_ENTRY, true },	  { ".constprop", ROLE_ENTRY, true },
	{ ".argelim", ROLE_ENTRY, true }, { ".argprom", ROLE_ENTRY, true },
	{ ".clone", ROLE_ENTRY, true },	  { ".specialized", ROLE_ENTRY, true },
	{ ".lto_priv", ROLE_ENTRY },	  { ".llvm", ROLE_ENTRY },
	{ ".__uniq", ROLE_ENTRY },	  { ".localalias", ROLE_ENTRY },
	{ ".part", ROLE_PART, true },	  { ".cold", ROLE_NONE },
	{ ".__part", ROLE_NONE },
};

/* The length of the numbers, such as ".0.12", that start at @text. LLVM's may be hexadecimal. */
static size_t numbers_length(const char *text)
{
	size_t length = 0, digits;

	while (text[length] == '.' && (digits = strspn(text + length + 1, "0123456789ABCDEF")) &&
	       strchr(".", text[length + 1 + digits]))
		length += 1 + digits;
	return length;
}

static const struct suffix *suffix_at(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (text_starts_with(text, suffixes[i].text) &&
		    strchr(".", text[strlen(suffixes[i].text)]))
			return &suffixes[i];
	}
	return NULL;
}

size_t symbol_suffix_length(const char *text)
{
	const struct suffix *suffix = suffix_at(text);

	return suffix ? strlen(suffix->text) + numbers_length(text + strlen(suffix->text)) : 0;
}

size_t symbol_cold_owner_length(const char *name)
{
	const char *suffix = strstr(name, ".cold");

	return suffix && !suffix[symbol_suffix_length(suffix)] ? (size_t)(suffix - name) : 0;
}

bool symbol_name_has_own_signature(const char *name)
{
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		if (suffix_at(dot) && suffix_at(dot)->changes_signature)
			return true;
	}
	return false;
}

bool symbol_name_may_lose_result(const char *name)
{
	return strstr(name, ".isra") || strstr(name, ".part") || strstr(name, ".argelim") ||
	       strstr(name, ".retelim");
}

enum symbol_role symbol_role_of(const char *name)
{
	const char *rest = name + symbol_base_length(name);
	enum symbol_role role = symbol_name_is_padding(name) ? ROLE_NONE : ROLE_ENTRY;

	for (rest += numbers_length(rest); *rest; rest += symbol_suffix_length(rest)) {
		if (!suffix_at(rest))
			return ROLE_NONE;
		role = MAX(role, suffix_at(rest)->role);
	}
	return role;
}

bool symbol_name_matches(const char *name, const char *pattern)
{
	size_t literal = strcspn(pattern, "*?[\\"), length;
	char base[LONGEST_NAME];

	if (strncmp(name, pattern, literal) != 0)
		return false;
	if (fnmatch(pattern, name, 0) == 0)
		return true;
	length = symbol_base_length(name);
	if (!name[length] || length >= sizeof(base))
		return false;
	memcpy(base, name, length);
	base[length] = '\0';
	return fnmatch(pattern, base, 0) == 0;
}

/* The brackets in the name of an operator enclose nothing. */
static size_t operator_length(const char *text)
{
	size_t word = strlen("operator");

	return text_starts_with(text, "operator") ? word + strspn(text + word, "<>=-[]") : 0;
}

/* Steps over one character, the name of an operator, or brackets with all that they hold. */
static const char *after_piece(const char *text)
{
	size_t depth = 0;

	do {
		if (*text == '<' || *text == '[')
			depth++;
		else if (depth && (*text == ']' || (*text == '>' && text[-1] != '-')))
			depth--;
		text += operator_length(text) ?: 1;
	} while (depth && *text);
	return text;
}

void symbol_put_bare_name(struct buffer *out, const char *name)
{
	for (const char *end; *name; name = end) {
		end = after_piece(name);
		if (*name != '<' && *name != '[' && !(*name == ' ' && *end == '<'))
			buffer_put(out, name, (size_t)(end - name));
	}
}

const char *symbol_without_outer_scope(const char *name)
{
	for (; *name; name = after_piece(name)) {
		if (text_starts_with(name, "::"))
			return name + 2;
		if (*name != '.')
			continue;
		return suffix_at(name) || numbers_length(name) ? NULL : name + 1;
	}
	return NULL;
}
