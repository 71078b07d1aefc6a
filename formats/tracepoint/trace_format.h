/*
 * The text of one tracepoint's format. libtraceevent trusts what it is given, so a format is read
 * here first, and the library sees only a rewritten copy of one that is well formed.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"

/* No record is longer. */
#define TRACE_RECORD_MAX 65535

struct trace_field {
	struct bytes type, name;
	uint32_t offset, size;
	uint32_t length; /* of an array; 0 unless it is given as a number */
	bool is_array, is_signed;
	bool is_dynamic; /* holds the length and place of its data */
	bool is_relative; /* that place counts from the field's end */
};

struct trace_format {
	VECTOR(struct trace_field) fields;
	struct bytes print; /* the quoted text and its arguments; empty if there is none */
};

static inline bool trace_text_is(struct bytes text, const char *word)
{
	return text.size == strlen(word) && bytes_start_with(text, word, text.size);
}

static inline bool trace_is_word_char(uint8_t c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Takes a line from @text, and trims it. */
struct bytes trace_next_line(struct bytes *text);

bool trace_field_parse(struct bytes line, struct trace_field *out);
bool trace_format_identify(struct bytes text, struct bytes *name, uint64_t *id);

/* Leaves out any field that is malformed. */
must_check struct pp_error *trace_format_parse(struct bytes text, struct trace_format *out);
void trace_format_deinit(struct trace_format *format);

/* Writes @format for libtraceevent. False if its print line is not fit for that. */
bool trace_format_rewrite(const struct trace_format *format, uint16_t id, uint8_t long_size,
			  struct buffer *out);

/* Where @field's contents are in the record @raw. False if they are not all inside it. */
bool trace_field_contents(const struct trace_field *field, struct bytes raw, bool big_endian,
			  struct bytes *out);

/* Appends NAME=VALUE for each field that is not common to all events. */
void trace_format_put_fields(const struct trace_format *format, struct bytes raw, bool big_endian,
			     struct buffer *out);
