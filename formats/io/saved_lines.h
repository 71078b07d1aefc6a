/*
 * The lines of a text as people save it: with any line ending or byte-order mark, in UTF-16, and
 * with a terminal's escape codes and a pager's prompts.
 */
#pragma once

#include "formats/base/buffer.h"

enum saved_alphabet {
	ASCII_ONLY, /* so any other byte can only be a kind of space */
	MOSTLY_ASCII, /* with names in UTF-8 */
	ANY_BYTES, /* so an escape code is taken out only where it starts a line */
};

struct saved_line {
	char *text; /* what a terminal would show, with no spaces at its end */
	bool has_nul;
	char ending; /* '\n', '\r' alone, or 0 at the end of the text */
};

/* NULL for text with one byte to a character. */
const char *saved_wide_encoding(struct bytes bytes);

/* Puts @bytes into the empty @out, as UTF-8. */
must_check struct pp_error *saved_lines_decode(struct buffer *out, struct bytes bytes,
					       const char *file_name);

/* Cleans the line at @at in place, and returns the next. There is a terminator at @end. */
char *saved_line_take(char *at, const char *end, enum saved_alphabet alphabet,
		      struct saved_line *line);
