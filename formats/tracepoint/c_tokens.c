#include "formats/tracepoint/c_tokens.h"

#include "formats/base/text.h"

static size_t sign_length(struct bytes text)
{
	static const char pairs[] = "->"
				    "<<"
				    ">>"
				    "<="
				    ">="
				    "=="
				    "!="
				    "&&"
				    "||";

	for (const char *pair = pairs; *pair; pair += 2) {
		if (bytes_start_with(text, pair, 2))
			return 2;
	}
	return 1;
}

/* A quote that is never closed is only a sign. */
static bool take_quoted(struct c_tokens *tokens, struct bytes text)
{
	for (size_t end = 1; end < text.size; end += text.data[end] == '\\' ? 2 : 1) {
		if (text.data[end] == text.data[0]) {
			tokens->kind = text.data[0] == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
			tokens->text = bytes_slice(text, 1, end - 1);
			tokens->rest = bytes_from(text, end + 1);
			return true;
		}
	}
	return false;
}

void tokens_advance(struct c_tokens *tokens)
{
	struct bytes text = tokens->rest;
	size_t length = 0;

	while (text.size && text.data[0] <= ' ')
		text = bytes_from(text, 1);
	if (!text.size) {
		*tokens = (struct c_tokens){ TOKEN_END, text, text };
		return;
	}
	if ((text.data[0] == '"' || text.data[0] == '\'') && take_quoted(tokens, text))
		return;
	while (length < text.size && is_word_char(text.data[length]))
		length++;
	tokens->kind = !length ? TOKEN_SIGN : text.data[0] <= '9' ? TOKEN_NUMBER : TOKEN_NAME;
	tokens->text = bytes_slice(text, 0, length ?: sign_length(text));
	tokens->rest = bytes_from(text, tokens->text.size);
}

struct c_tokens tokens_over(struct bytes text)
{
	struct c_tokens tokens = { .rest = text };

	tokens_advance(&tokens);
	return tokens;
}

bool token_is(const struct c_tokens *tokens, const char *text)
{
	return (tokens->kind == TOKEN_NAME || tokens->kind == TOKEN_SIGN) &&
	       tokens->text.data[0] == (uint8_t)text[0] && trace_text_is(tokens->text, text);
}

bool tokens_take(struct c_tokens *tokens, const char *text)
{
	if (!token_is(tokens, text))
		return false;
	tokens_advance(tokens);
	return true;
}

static bool is_sign_among(const struct c_tokens *tokens, const char *signs)
{
	return tokens->kind == TOKEN_SIGN && strchr(signs, tokens->text.data[0]);
}

bool tokens_skip_brackets(struct c_tokens *tokens)
{
	size_t depth = 0;

	do {
		if (tokens->kind == TOKEN_END)
			return false;
		depth += is_sign_among(tokens, "([{");
		depth -= is_sign_among(tokens, ")]}");
		tokens_advance(tokens);
	} while (depth);
	return true;
}

void tokens_skip_item(struct c_tokens *tokens)
{
	while (tokens->kind != TOKEN_END && !is_sign_among(tokens, ",)]}"))
		tokens_skip_brackets(tokens);
}

void token_put_unescaped(struct buffer *out, struct bytes text)
{
	static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";

	for (size_t at = 0; at < text.size;) {
		unsigned int c = text.data[at++], base;
		const char *letter;

		if (c == '\\' && at < text.size) {
			c = text.data[at];
			letter = c ? strchr(letters, (int)c) : NULL;
			base = c == 'x' ? 16 : digit_value((uint8_t)c) < 8 ? 8 : 0;
			at += base != 8;
			c = letter ? (uint8_t)meanings[letter - letters] : base ? 0 : c;
			for (size_t left = base == 8 ? 3 : 2;
			     left && at < text.size && digit_value(text.data[at]) < base; left--)
				c = c * base + digit_value(text.data[at++]);
		}
		buffer_putc(out, (char)c);
	}
}
