#include "analyzer/probe/name_filter.h"

#include <fnmatch.h>
#include <string.h>

#define LONGEST_RULE 1024 /* which also bounds the recursion */

struct reader {
	const char *at, *name;
	bool is_malformed;
};

static bool takes(struct reader *reader, char sign)
{
	reader->at += strspn(reader->at, " \t");
	if (*reader->at != sign)
		return false;
	reader->at += 1 + (strchr("&|", sign) && reader->at[1] == sign);
	return true;
}

static bool read_either(struct reader *reader);

static bool read_term(struct reader *reader)
{
	char glob[LONGEST_RULE + 1];
	size_t length = 0;
	bool fits;

	if (takes(reader, '!'))
		return !read_term(reader);
	if (takes(reader, '(')) {
		fits = read_either(reader);
		reader->is_malformed |= !takes(reader, ')');
		return fits;
	}
	for (; *reader->at && (!strchr(" \t&|!()", *reader->at) ||
			       (*reader->at == '!' && length && glob[length - 1] == '['));
	     reader->at++)
		glob[length++] = *reader->at;
	glob[length] = '\0';
	reader->is_malformed |= !length;
	return !fnmatch(glob, reader->name, 0);
}

static bool read_both(struct reader *reader)
{
	bool fits = read_term(reader);

	while (takes(reader, '&'))
		fits &= read_term(reader);
	return fits;
}

static bool read_either(struct reader *reader)
{
	bool fits = read_both(reader);

	while (takes(reader, '|'))
		fits |= read_both(reader);
	return fits;
}

struct pp_error *name_filter_check(const char *rule)
{
	struct reader reader = { rule, "" };

	if (strlen(rule) > LONGEST_RULE)
		return error_new(PP_EUSAGE, "--filter takes at most %d characters", LONGEST_RULE);
	read_either(&reader);
	if (reader.is_malformed || *reader.at)
		return error_new(
			PP_EUSAGE,
			"--filter takes globs joined by !, & and |, as in 'tcp_* & !*_init'; not '%s'",
			rule);
	return NULL;
}

bool name_filter_takes(const char *rule, const char *name)
{
	return !rule || read_either(&(struct reader){ rule, name });
}
