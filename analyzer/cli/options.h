/* Options as tables, from which parsing, help, the manual page and completion all follow. */
#pragma once

#include "analyzer/inputs.h"
#include "formats/base/buffer.h"

/* What the field at an option's offset is. */
enum option_kind {
	OPTION_FLAG, /* bool; --no-NAME clears it */
	OPTION_TRISTATE, /* enum tristate; --no-NAME works too */
	OPTION_COUNT, /* unsigned int, one more each time */
	OPTION_TEXT, /* const char * */
	OPTION_OPTIONAL_TEXT, /* const char *; "" if no value follows */
	OPTION_REPEATED, /* string_vector, one item each time */
	OPTION_LIST, /* string_vector, split at commas */
	OPTION_UINT, /* unsigned int */
	OPTION_U64, /* struct optional_u64 */
	OPTION_DOUBLE, /* double, not negative */
	OPTION_IGNORED, /* none: accepted for perf's sake */
	OPTION_UNSUPPORTED, /* none: perf has it and we do not; @help says what to do instead */
};

enum tristate {
	TRISTATE_DEFAULT,
	TRISTATE_NO,
	TRISTATE_YES,
};

/* A table ends with a NULL @name. */
struct option_spec {
	const char *name;
	char letter; /* or 0 */
	enum option_kind kind;
	size_t offset;
	const char *value_name; /* NULL if it takes no value */
	const char *help; /* NULL hides it */
	const char *(*word_at)(size_t index); /* optional: words to list after @help, until NULL */
};

struct option_table {
	const char *title;
	const struct option_spec *specs;
	void *settings; /* NULL if its options are only to be listed */
};

/* An option as it was written. */
struct option_use {
	const struct option_spec *spec;
	void *field;
	bool is_negated;
	const char *value; /* NULL if it takes none */
};

typedef VECTOR(struct option_use) option_uses;

/* Where two tables have one spelling, the earlier wins. @uses may be NULL. Errors are PP_EUSAGE. */
must_check struct pp_error *options_parse(const struct option_table *tables, size_t table_count,
					  char **arguments, struct arena *arena,
					  string_vector *operands, option_uses *uses);

/* Points @use at the option of its name in other tables. False if they have none. */
bool option_use_rebind(struct option_use *use, const struct option_table *tables,
		       size_t table_count);
must_check struct pp_error *option_use_apply(const struct option_use *use, struct arena *arena);
/* " --NAME VALUE" */
void option_use_put(struct buffer *out, const struct option_use *use);

/* Frees the vectors that parsing filled. */
void options_release(const struct option_table *tables, size_t table_count);
void options_put_help(struct buffer *out, const struct option_table *tables, size_t table_count);
