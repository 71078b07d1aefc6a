#include "analyzer/cli/shell_words.h"

#include "formats/base/buffer.h"

#define BLANKS " \t\r\n"

/* The shell that set the variable left a tilde alone, since it stood inside quotes. */
static bool is_home(const char *text, const struct buffer *word)
{
	return text[0] == '~' && strchr("/" BLANKS, text[1]) && getenv("HOME") &&
	       (!word->size || word->data[word->size - 1] == '=');
}

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(const char *text, struct buffer *word)
{
	char quote = 0;

	for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
		if (quote ? *text == quote : *text == '\'' || *text == '"')
			quote = (char)(quote ? 0 : *text);
		else if (*text == '\\' && text[1] &&
			 (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
			buffer_putc(word, *++text);
		else if (!quote && is_home(text, word))
			buffer_puts(word, getenv("HOME"));
		else
			buffer_putc(word, *text);
	}
	return quote ? NULL : text;
}

struct pp_error *shell_words_of(const char *name, struct arena *arena, string_vector *out)
{
	const char *text = getenv(name) ?: "";

	while (*(text += strspn(text, BLANKS))) {
		auto_buffer struct buffer word = { 0 };
		const char *kept;

		if (!(text = read_word(text, &word)))
			return error_new(PP_EUSAGE, "%s: a quote is not closed", name);
		TRY(buffer_check(&word));
		kept = arena_strdup(arena, buffer_string(&word));
		TRY(kept ? vector_push(out, kept) : error_no_memory());
	}
	return vector_push(out, NULL);
}
