/* The tokens of the C in a format's print line. */
#pragma once

#include "formats/tracepoint/trace_format.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_CHARACTER,
	TOKEN_SIGN
};

/* A copy remembers a place. */
struct c_tokens {
	enum token_kind kind; /* of the current token */
	struct bytes text; /* of it, without any quotes */
	struct bytes rest; /* what follows it */
};

/* At the first token of @text. */
struct c_tokens tokens_over(struct bytes text);
void tokens_advance(struct c_tokens *tokens);

/* Whether the current token is the name or the sign @text. */
bool token_is(const struct c_tokens *tokens, const char *text);
/* The same, and if so passes it. */
bool tokens_take(struct c_tokens *tokens, const char *text);

/* Goes on to the next comma or closing bracket that is in no brackets. */
void tokens_skip_item(struct c_tokens *tokens);
/* Passes an opening bracket, and all up to its partner. False if it has none. */
bool tokens_skip_brackets(struct c_tokens *tokens);

/* Appends the characters that the @text of a string or of a character stands for. */
void token_put_unescaped(struct buffer *out, struct bytes text);
