#include "formats/base/json.h"

#include <math.h>

#include "formats/base/text.h"

#define SCHEMA_VERSION 1

static void put_quoted(struct buffer *out, const char *text)
{
	size_t left = strlen(text);

	buffer_putc(out, '"');
	while (left) {
		uint8_t c = (uint8_t)*text;
		size_t length = c < 0x80 ? 1 : utf8_sequence_length(text, left);

		if (c == '"' || c == '\\') {
			buffer_putc(out, '\\');
			buffer_putc(out, *text);
		} else if (c < ' ' || c == 0x7f || c == '<') {
			buffer_puts(out, "\\u");
			buffer_put_hex(out, c, 4, '0');
		} else if (length > 1 && utf8_control(text, length)) {
			buffer_puts(out, "\\u");
			buffer_put_hex(out, utf8_control(text, length), 4, '0');
		} else if (length == 1) {
			buffer_putc(out, *text);
		} else if (length) {
			buffer_put(out, text, length);
		} else {
			buffer_puts(out, "\\ufffd");
			length = 1;
		}
		text += length;
		left -= length;
	}
	buffer_putc(out, '"');
}

static void break_line(struct json *json, unsigned int depth)
{
	buffer_putc(json->out, '\n');
	buffer_fill(json->out, ' ', (size_t)depth * 2);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		buffer_putc(json->out, ',');
	if (json->depth && json->depth <= json->break_depth)
		break_line(json, json->depth);
	else if (json->needs_comma && json->break_depth)
		buffer_putc(json->out, ' ');
	if (key) {
		put_quoted(json->out, key);
		buffer_puts(json->out, json->break_depth ? ": " : ":");
	}
	json->needs_comma = true;
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	buffer_putc(json->out, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void end_container(struct json *json, char bracket)
{
	if (json->needs_comma && json->depth <= json->break_depth)
		break_line(json, json->depth - 1);
	buffer_putc(json->out, bracket);
	json->needs_comma = --json->depth > 0;
	if (!json->depth)
		buffer_putc(json->out, '\n');
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_container(json, ']');
}

void json_string(struct json *json, const char *key, const char *value)
{
	begin_value(json, key);
	if (value)
		put_quoted(json->out, value);
	else
		buffer_puts(json->out, "null");
}

void json_safe_string(struct json *json, const char *key, const char *value)
{
	auto_buffer struct buffer safe = { 0 };

	buffer_put_safe(&safe, value ?: "");
	json_string(json, key, value ? buffer_string(&safe) : NULL);
	json->out->failed |= safe.failed;
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	buffer_put_decimal(json->out, value, 0, ' ');
}

void json_int(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	if (value < 0)
		buffer_putc(json->out, '-');
	buffer_put_decimal(json->out, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, ' ');
}

void json_number(struct json *json, const char *key, double value, int decimals)
{
	begin_value(json, key);
	if (isfinite(value))
		buffer_printf(json->out, "%.*f", decimals, value);
	else
		buffer_puts(json->out, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	buffer_puts(json->out, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
	json_string(json, key, NULL);
}

void json_address(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	buffer_puts(json->out, "\"0x");
	buffer_put_hex(json->out, value, 0, ' ');
	buffer_putc(json->out, '"');
}

struct json json_begin_document(struct buffer *out, unsigned int break_depth)
{
	struct json json = { .out = out, .break_depth = break_depth };

	json_begin_object(&json, NULL);
	json_uint(&json, "schema", SCHEMA_VERSION);
	return json;
}
