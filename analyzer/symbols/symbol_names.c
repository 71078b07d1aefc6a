#include "analyzer/symbols/symbol_names.h"

#include <fnmatch.h>

#include "analyzer/symbols/symtab.h"
#include "formats/base/text.h"

#define LONGEST_NAME 512

size_t symbol_base_length(const char *name)
{
	/* The entry points of 64-bit PowerPC's first ABI start with a dot. */
	return *name ? 1 + strcspn(name + 1, ".") : 0;
}

static bool is_word(const char *word, size_t length, const char *wanted)
{
	return length == strlen(wanted) && text_starts_with(word, wanted);
}

static bool marks_clone(const char *word, size_t length)
{
	static const char *const marks[] = { "constprop",  "isra",    "lto_priv",
					     "llvm",	   "__uniq",  "specialized",
					     "localalias", "argelim", "argprom" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (is_word(word, length, marks[i]))
			return true;
	}
	return strspn(word, "0123456789ABCDEF") == length;
}

enum symbol_role symbol_role_of(const char *name)
{
	enum symbol_role role = ROLE_ENTRY;

	if (symbol_name_is_padding(name))
		return ROLE_NONE;
	for (const char *word = name + symbol_base_length(name); *word;) {
		size_t length = strcspn(++word, ".");

		if (is_word(word, length, "part"))
			role = ROLE_PART;
		else if (!marks_clone(word, length))
			return ROLE_NONE;
		word += length;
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
