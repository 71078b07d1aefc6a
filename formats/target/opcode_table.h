/*
 * Instructions as an architecture manual gives them: a value, and a syntax whose <fields> say which
 * bits vary. Every other bit must match. The first row that matches wins, so aliases come first.
 */
#pragma once

#include "formats/target/spelling.h"

#define MOST_BIT_RUNS 5
#define FIELD_TEXT_CAPACITY 64

/* A text that stands for a value which the row does not cover. */
#define REFUSED "?"

struct bit_run {
	uint8_t low, width;
};

struct opcode_field {
	const char *name;
	struct bit_run runs[MOST_BIT_RUNS]; /* joined into one value, the most significant first */
	/*
	 * With a '|', the texts of the values from 0 on; a value past the last is refused. Else one
	 * text, in which '*' is the number in decimal and '^' the same in hexadecimal.
	 */
	const char *format;
	const char *if_zero, *if_full; /* texts for no bit set and for all, where they differ */
	bool is_signed;
	bool is_relative; /* to the instruction's address */
	uint8_t shift;
	int8_t bias;
	/* In place of all the above. It fills FIELD_TEXT_CAPACITY bytes at most, or refuses. */
	bool (*write)(uint64_t value, char *text);
};

/* For a field's ->write: @name, or a refusal if that is NULL. */
bool opcode_write_name(const char *name, char *text);
/* Likewise: the text for @value among @choices, which are as in a format with a '|'. */
bool opcode_write_choice(const char *choices, uint64_t value, char *text);

struct opcode_row {
	uint64_t value;
	const char *syntax;
};

struct opcode_group {
	const struct opcode_row *rows;
	size_t count;
};

#define OPCODE_GROUP(rows)               \
	{                                \
		(rows), ARRAY_SIZE(rows) \
	}

struct opcode_table {
	const struct opcode_field *fields; /* up to one with no name */
	const struct opcode_group *const *groups; /* up to a NULL */
};

/* A table with the mask of each row worked out. */
struct opcode_index {
	const struct opcode_field *fields;
	size_t count;
	struct opcode_pattern {
		uint64_t mask, value;
		const char *syntax;
	} patterns[];
};

/* To be freed with free(). NULL when memory runs out. */
struct opcode_index *opcode_index_create(const struct opcode_table *table);

/* The row that spelt @word, or NULL. */
const struct opcode_pattern *opcode_index_spell(const struct opcode_index *index, uint64_t word,
						uint64_t addr, struct spelling *out);
