#include "formats/tracepoint/trace_words.h"

#include "formats/base/text.h"

/* The length of the NAME of a NAME= that starts at @at, or 0. */
static size_t name_length(struct bytes text, size_t at)
{
	size_t end = at;

	if (at && !strchr(" \t([{,", text.data[at - 1]))
		return 0;
	while (end < text.size && is_word_char(text.data[end]))
		end++;
	return end < text.size && text.data[end] == '=' && text.data[at] > '9' ? end - at : 0;
}

static size_t quoted_length(struct bytes text)
{
	for (size_t end = 1; text.size && text.data[0] == '"' && end < text.size; end++) {
		if (text.data[end] == '"' && (end + 1 == text.size || text.data[end + 1] == ' '))
			return end + 1;
	}
	return 0;
}

/* A task's name may hold spaces, so it runs to the next field. */
static size_t task_name_length(struct bytes text)
{
	for (size_t end = 0; end + 1 < text.size && end < 16; end++) {
		if (text.data[end] == ' ' && name_length(text, end + 1))
			return end - (end && text.data[end - 1] == ',');
	}
	return 0;
}

/* Up to a space, or to the comma or bracket that ends it. */
static size_t plain_length(struct bytes text)
{
	size_t end = 0, depth = 0;

	for (; end < text.size && text.data[end] > ' '; end++) {
		uint8_t c = text.data[end];

		if (c == '(' || c == '[' || c == '{')
			depth++;
		else if ((c == ')' || c == ']' || c == '}') && !depth--)
			break;
		if ((c == ',' || c == ';') && !depth &&
		    (end + 1 == text.size || text.data[end + 1] == ' ' ||
		     name_length(text, end + 1)))
			break;
	}
	return end;
}

bool trace_next_word(struct bytes *text, struct bytes *name, struct bytes *value)
{
	for (size_t at = 0; at < text->size; at++) {
		size_t length = name_length(*text, at);

		if (!length)
			continue;
		*name = bytes_slice(*text, at, length);
		*value = bytes_from(*text, at + length + 1);
		length = quoted_length(*value);
		if (!length && name->size >= 4 && !memcmp(name->data + name->size - 4, "comm", 4))
			length = task_name_length(*value);
		length = length ?: plain_length(*value);
		*text = bytes_from(*value, length);
		value->size = length;
		return true;
	}
	return false;
}

static struct trace_value typed(struct bytes word)
{
	struct trace_value value = { TRACE_TEXT, 0, word };
	bool is_negative = word.size && word.data[0] == '-';
	char digits[24] = "";

	if (word.size >= 2 && quoted_length(word) == word.size)
		return (struct trace_value){ TRACE_TEXT, 0, bytes_slice(word, 1, word.size - 2) };
	if (!word.size || word.size >= sizeof(digits))
		return value;
	/* The kernel prints a pointer in hexadecimal with no 0x, and it may have no letter. */
	if ((word.size == 8 || word.size == 16) && word.data[0] == '0' && word.data[1] != 'x')
		return value;
	memcpy(digits, word.data + is_negative, word.size - is_negative);
	if (!text_to_u64(digits, 0, &value.number) || (is_negative && value.number > BIT(63)))
		return (struct trace_value){ TRACE_TEXT, 0, word };
	value.kind = is_negative ? TRACE_SIGNED : TRACE_UNSIGNED;
	value.number = is_negative ? -value.number : value.number;
	return value;
}

struct trace_value trace_word_find(struct bytes text, const char *name)
{
	struct bytes found, value;

	while (trace_next_word(&text, &found, &value)) {
		if (trace_text_is(found, name))
			return typed(value);
	}
	return (struct trace_value){ TRACE_ABSENT };
}
