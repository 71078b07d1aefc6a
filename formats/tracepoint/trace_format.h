/* One tracepoint's format: its fields, and their typed values in a record. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/buffer.h"
#include "formats/base/text.h"

/* No record is longer. */
#define TRACE_RECORD_MAX 65535

enum trace_kind {
	TRACE_ABSENT, /* the record does not hold it */
	TRACE_UNSIGNED,
	TRACE_SIGNED,
	TRACE_ADDRESS,
	TRACE_TEXT,
	TRACE_ARRAY,
};

struct trace_field {
	const char *name, *type;
	uint32_t offset, size;
	enum trace_kind kind;
	uint8_t element_size; /* of a text or an array; 0 if its type does not tell */
	bool is_signed, big_endian;
	bool is_dynamic; /* holds the length and place of its data */
	bool is_relative; /* that place counts from the field's end */
	/*
	 * Declared as "field:__word NAME; offset:N; size:0;", for an event that was saved as text.
	 * Its value follows NAME= in the text at that offset, and is a number if it looks like one.
	 */
	bool is_word;
};

struct trace_format {
	const struct trace_field *fields;
	size_t field_count;
	struct bytes print; /* the quoted text and its arguments; empty if there is none */
};

struct trace_value {
	enum trace_kind kind;
	uint64_t number; /* extended by its sign */
	struct bytes bytes; /* a text without its terminator, an array, or a word as it was spelt */
};

static inline bool trace_is_number(enum trace_kind kind)
{
	return kind == TRACE_UNSIGNED || kind == TRACE_SIGNED || kind == TRACE_ADDRESS;
}

static inline bool trace_text_is(struct bytes text, const char *word)
{
	return text.size == strlen(word) && bytes_start_with(text, word, text.size);
}

/* An integer of 1 to 8 bytes, extended by its sign. */
static inline uint64_t trace_load(const uint8_t *at, size_t size, bool big_endian, bool is_signed)
{
	uint64_t value = size == 8 ? load_u64(at, big_endian) :
			 size == 4 ? load_u32(at, big_endian) :
				     load_uint(at, size, big_endian);

	return is_signed ? (uint64_t)sign_extend(value, 8 * (unsigned int)size) : value;
}

/* Takes a line from @text, and trims it. */
struct bytes trace_next_line(struct bytes *text);

bool trace_format_identify(struct bytes text, struct bytes *name, uint64_t *id);

/* Also reads a ring buffer's header_page. Leaves out any field that is malformed. */
must_check struct pp_error *trace_format_parse(struct bytes text, bool big_endian,
					       uint8_t long_size, struct arena *arena,
					       struct trace_format *out);

/* The size of one of the kernel's integer types, by name; 0 if the name does not tell. */
uint8_t trace_type_size(struct bytes type, uint8_t long_size, bool *is_signed);

/* NULL if there is none. */
const struct trace_field *trace_field_find(const struct trace_format *format, const char *name);

/* Whether it is the event's own, and not one that all events have or that holds a saved text. */
bool trace_field_is_own(const struct trace_field *field);

/* Whether it is a char *. */
bool trace_field_points_to_text(const struct trace_field *field);

/* Where @field's contents are in the record @raw. False if they are not all inside it. */
bool trace_field_contents(const struct trace_field *field, struct bytes raw, struct bytes *out);

/* Absent if @field is NULL. Any thread may call it. */
struct trace_value trace_field_read(const struct trace_field *field, struct bytes raw);

/* The elements of @array, which was read from @field. Those of an unknown type are its bytes. */
size_t trace_field_length(const struct trace_field *field, struct bytes array);
uint64_t trace_field_element(const struct trace_field *field, struct bytes array, size_t index);

void trace_put_decimal(struct buffer *out, uint64_t number, bool is_signed);

/* A value as plain text: a decimal, 0x and an address, the text itself, {1,2}, or ?. */
void trace_value_put(struct buffer *out, const struct trace_field *field, struct trace_value value);

/* Appends NAME=VALUE for each of the event's own fields. */
void trace_format_put_fields(const struct trace_format *format, struct bytes raw,
			     struct buffer *out);
