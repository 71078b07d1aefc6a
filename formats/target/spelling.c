#include "formats/target/spelling.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "formats/base/text.h"

static void copy_text(char *to, size_t capacity, const char *from, size_t length)
{
	length = MIN(length, capacity - 1);
	memmove(to, from, length);
	to[length] = '\0';
}

static size_t operand_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++) {
		char c = text[length];

		depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
	}
	return length;
}

void spelling_set(struct spelling *spelling, const char *mnemonic, const char *operands)
{
	copy_text(spelling->mnemonic, MNEMONIC_CAPACITY, mnemonic, strlen(mnemonic));
	spelling->is_relative = false;
	for (spelling->count = 0; spelling->count < MOST_OPERANDS; spelling->count++) {
		size_t length;

		operands += strspn(operands, ", ");
		length = operand_length(operands);
		if (!length)
			break;
		copy_text(spelling->operands[spelling->count], OPERAND_CAPACITY, operands, length);
		operands += length;
	}
}

/* Formats first and stores after, since the arguments may be the text that is replaced. */
#define FORMAT_INTO(text, format)                                 \
	do {                                                      \
		va_list arguments;                                \
		va_start(arguments, format);                      \
		vsnprintf(text, sizeof(text), format, arguments); \
		va_end(arguments);                                \
	} while (0)

void spelling_rename(struct spelling *spelling, const char *format, ...)
{
	char text[MNEMONIC_CAPACITY];

	FORMAT_INTO(text, format);
	memcpy(spelling->mnemonic, text, strlen(text) + 1);
}

static void insert(struct spelling *spelling, size_t index, const char *text)
{
	if (spelling->count == MOST_OPERANDS)
		return;
	index = MIN(index, spelling->count);
	memmove(spelling->operands + index + 1, spelling->operands + index,
		(spelling->count++ - index) * OPERAND_CAPACITY);
	memcpy(spelling->operands[index], text, strlen(text) + 1);
}

void spelling_replace(struct spelling *spelling, size_t index, const char *format, ...)
{
	char text[OPERAND_CAPACITY];

	FORMAT_INTO(text, format);
	spelling_remove(spelling, index);
	insert(spelling, index, text);
}

void spelling_insert(struct spelling *spelling, size_t index, const char *format, ...)
{
	char text[OPERAND_CAPACITY];

	FORMAT_INTO(text, format);
	insert(spelling, index, text);
}

void spelling_remove(struct spelling *spelling, size_t index)
{
	if (index < spelling->count)
		memmove(spelling->operands + index, spelling->operands + index + 1,
			(--spelling->count - index) * OPERAND_CAPACITY);
}

bool spelling_number(const struct spelling *spelling, size_t index, char sign, uint64_t *out)
{
	const char *text = spelling->operands[index];
	char *end;

	if (index >= spelling->count || *text != sign)
		return false;
	*out = strtoull(text + 1, &end, strchr(text, 'x') ? 16 : 10);
	return !*end;
}

bool word_in(const char *word, const char *words)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++) {
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	}
	return false;
}

static bool continues_word(char c)
{
	return is_digit(c) || (c >= 'a' && c <= 'z') || c == '.' || c == '_' || c == '+';
}

void spelling_use_decimal(struct spelling *spelling, size_t index)
{
	const char *from = spelling->operands[index];
	char text[OPERAND_CAPACITY + 24];
	size_t used = 0;

	if (index >= spelling->count)
		return;
	while (*from && used < OPERAND_CAPACITY) {
		char *end = NULL;
		uint64_t value = 0;

		if (is_digit(*from) && (!used || !continues_word(text[used - 1])))
			value = strtoull(from, &end, from[1] == 'x' ? 16 : 10);
		if (!end || continues_word(*end)) {
			text[used++] = *from++;
			continue;
		}
		used += (size_t)snprintf(text + used, sizeof(text) - used, "%" PRId64,
					 (int64_t)value);
		from = end;
	}
	copy_text(spelling->operands[index], OPERAND_CAPACITY, text, used);
}
