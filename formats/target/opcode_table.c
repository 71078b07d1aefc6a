#include "formats/target/opcode_table.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "formats/base/text.h"
#include "formats/target/decoding.h"

#define LINE_CAPACITY 256

/* *@syntax is at a '<', and is left after the '>'. */
static const struct opcode_field *take_field(const struct opcode_field *field, const char **syntax)
{
	const char *name = *syntax + 1;
	size_t length = strcspn(name, ">");

	while (field->name && (*field->name != *name || strncmp(field->name, name, length) != 0 ||
			       field->name[length]))
		field++;
	assert(field->name);
	*syntax = name + length + 1;
	return field;
}

static uint64_t variable_bits(const struct opcode_field *fields, const char *syntax)
{
	uint64_t bits = 0;

	while ((syntax = strchr(syntax, '<'))) {
		const struct opcode_field *field = take_field(fields, &syntax);

		for (size_t i = 0; i < MOST_BIT_RUNS; i++)
			bits |= (BIT(field->runs[i].width) - 1) << field->runs[i].low;
	}
	return bits;
}

struct opcode_index *opcode_index_create(const struct opcode_table *table)
{
	const struct opcode_group *const *group;
	struct opcode_index *index;
	size_t count = 0;

	for (group = table->groups; *group; group++)
		count += (*group)->count;
	index = calloc(1, sizeof(*index) + count * sizeof(index->patterns[0]));
	if (!index)
		return NULL;
	index->fields = table->fields;
	for (group = table->groups; *group; group++) {
		for (size_t i = 0; i < (*group)->count; i++) {
			const struct opcode_row *row = &(*group)->rows[i];

			index->patterns[index->count++] =
				(struct opcode_pattern){ ~variable_bits(table->fields, row->syntax),
							 row->value, row->syntax };
		}
	}
	return index;
}

bool opcode_write_name(const char *name, char *text)
{
	return name && snprintf(text, FIELD_TEXT_CAPACITY, "%s", name) > 0;
}

bool opcode_write_choice(const char *choices, uint64_t value, char *text)
{
	for (; value; value--) {
		choices = strchr(choices, '|');
		if (!choices)
			return false;
		choices++;
	}
	snprintf(text, FIELD_TEXT_CAPACITY, "%.*s", (int)strcspn(choices, "|"), choices);
	return true;
}

static void write_number(const char *format, uint64_t number, char *text)
{
	int before = (int)strcspn(format, "*^");

	if (format[before] == '*')
		snprintf(text, FIELD_TEXT_CAPACITY, "%.*s%" PRId64 "%s", before, format,
			 (int64_t)number, format + before + 1);
	else if (format[before] == '^')
		snprintf(text, FIELD_TEXT_CAPACITY, "%.*s%" PRIx64 "%s", before, format, number,
			 format + before + 1);
	else
		snprintf(text, FIELD_TEXT_CAPACITY, "%s", format);
}

static bool write_field(const struct opcode_field *field, uint64_t word, uint64_t addr, char *text)
{
	const char *format = field->format;
	unsigned int width = 0;
	uint64_t value = 0;

	for (const struct bit_run *run = field->runs; run < field->runs + MOST_BIT_RUNS; run++) {
		value = value << run->width | (word >> run->low & (BIT(run->width) - 1));
		width += run->width;
	}
	if (field->write)
		return field->write(value, text);
	if (strchr(format, '|'))
		return opcode_write_choice(format, value, text) && !text_equal(text, REFUSED);
	if (value == 0 && field->if_zero)
		format = field->if_zero;
	if (value == BIT(width) - 1 && field->if_full)
		format = field->if_full;
	if (field->is_signed)
		value = displace(0, value, width);
	value = (value << field->shift) + (uint64_t)field->bias + (field->is_relative ? addr : 0);
	write_number(format, value, text);
	return !text_equal(text, REFUSED);
}

static bool spell_row(const struct opcode_field *fields, const char *syntax, uint64_t word,
		      uint64_t addr, struct spelling *out)
{
	char line[LINE_CAPACITY + FIELD_TEXT_CAPACITY];
	char *end = line, *space;
	bool is_relative = false;

	while (*syntax && end < line + LINE_CAPACITY) {
		const struct opcode_field *field;

		if (*syntax != '<') {
			*end++ = *syntax++;
			continue;
		}
		field = take_field(fields, &syntax);
		if (!write_field(field, word, addr, end))
			return false;
		end += strlen(end);
		is_relative |= field->is_relative;
	}
	*end = '\0';
	space = strchr(line, ' ');
	if (space)
		*space = '\0';
	spelling_set(out, line, space ? space + 1 : "");
	out->is_relative = is_relative;
	return true;
}

const struct opcode_pattern *opcode_index_spell(const struct opcode_index *index, uint64_t word,
						uint64_t addr, struct spelling *out)
{
	for (size_t i = 0; i < index->count; i++) {
		const struct opcode_pattern *pattern = &index->patterns[i];

		if ((word & pattern->mask) == pattern->value &&
		    spell_row(index->fields, pattern->syntax, word, addr, out))
			return pattern;
	}
	return NULL;
}
