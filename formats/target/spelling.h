/* An instruction's text while it is put together. What does not fit is cut off. */
#pragma once

#include "formats/target/disassembler.h"

#define MOST_OPERANDS 8
#define OPERAND_CAPACITY 128

struct spelling {
	char mnemonic[MNEMONIC_CAPACITY];
	bool is_relative; /* an operand was worked out from the instruction's own address */
	size_t count;
	char operands[MOST_OPERANDS][OPERAND_CAPACITY];
};

/* Operands are split at the commas that no bracket encloses. */
void spelling_set(struct spelling *spelling, const char *mnemonic, const char *operands);

/* The arguments of these may point into @spelling. An @index past the end appends. */
void spelling_rename(struct spelling *spelling, const char *format, ...) printf_like(2, 3);
void spelling_replace(struct spelling *spelling, size_t index, const char *format, ...)
	printf_like(3, 4);
void spelling_insert(struct spelling *spelling, size_t index, const char *format, ...)
	printf_like(3, 4);
void spelling_remove(struct spelling *spelling, size_t index);

/* The value of an operand that is @sign, '#' or '$', and an integer. A negative one wraps. */
bool spelling_number(const struct spelling *spelling, size_t index, char sign, uint64_t *out);

/* Whether @word is one of the space-separated @words. */
bool word_in(const char *word, const char *words);

/* Rewrites the integers in an operand as signed decimals. Names keep their digits. */
void spelling_use_decimal(struct spelling *spelling, size_t index);
