#include "formats/base/text.h"

#define LONGEST_COMPARED 255

int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool text_to_u64(const char *text, int base, uint64_t *out)
{
	uint64_t value = 0;

	if (base != 10 && text[0] == '0' && (text[1] | 0x20) == 'x') {
		text += 2;
		base = 16;
	} else if (!base) {
		base = 10;
	}
	do {
		uint64_t digit = digit_value(*text);

		if (digit >= (uint64_t)base ||
		    __builtin_mul_overflow(value, (uint64_t)base, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return false;
	} while (*++text);
	*out = value;
	return true;
}

size_t utf8_sequence_length(const char *text, size_t left)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint8_t lead = (uint8_t)text[0];
	size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	uint32_t point = lead & (0x7fU >> length);

	if (lead < 0x80)
		return 1;
	if (lead < 0xc0 || lead > 0xf4 || length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if (((uint8_t)text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | ((uint8_t)text[i] & 0x3fU);
	}
	if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
		return 0;
	return length;
}

uint32_t utf8_control(const char *text, size_t length)
{
	uint32_t point = (uint8_t)text[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++)
		point = point << 6 | ((uint8_t)text[i] & 0x3fU);
	return (point >= 0x80 && point < 0xa0) || point == 0x61c || point == 0x200e ||
			       point == 0x200f || (point >= 0x2028 && point <= 0x202e) ||
			       (point >= 0x2066 && point <= 0x2069) ?
		       point :
		       0;
}

size_t text_distance(const char *a, const char *b, size_t limit)
{
	size_t rows[3][LONGEST_COMPARED + 1];
	size_t a_length = strlen(a), b_length = strlen(b);

	if (b_length > LONGEST_COMPARED ||
	    MAX(a_length, b_length) - MIN(a_length, b_length) > limit)
		return limit + 1;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i - 1) % 3],
		       *two_above = rows[(i + 1) % 3];
		size_t least = i;

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t cost = MIN(above[j], row[j - 1]) + 1;

			cost = MIN(cost, above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost = MIN(cost, two_above[j - 2] + 1);
			row[j] = cost;
			least = MIN(least, cost);
		}
		if (least > limit)
			return limit + 1;
	}
	return MIN(rows[a_length % 3][b_length], limit + 1);
}

struct pp_error *text_split(const char *list, char separator, struct arena *arena,
			    string_vector *parts)
{
	while (*list) {
		size_t length = (size_t)(strchrnul(list, separator) - list);

		if (length) {
			const char *part = arena_strndup(arena, list, length);

			if (!part)
				return error_no_memory();
			TRY(vector_push(parts, part));
		}
		list += length + (list[length] != 0);
	}
	return NULL;
}

struct counted_text {
	const char *text;
	size_t length;
};

static bool is_counted_text(const void *item, const void *key)
{
	const struct counted_text *wanted = key;

	return strncmp(item, wanted->text, wanted->length) == 0 &&
	       !((const char *)item)[wanted->length];
}

const char *string_pool_intern(struct string_pool *pool, const char *text, size_t max_length)
{
	struct counted_text key = { max_length ? text : "",
				    max_length ? strnlen(text, max_length) : 0 };
	uint64_t hash = hash_bytes(key.text, key.length, 0);
	char *copy = hash_table_find(&pool->table, hash, is_counted_text, &key);

	if (copy)
		return copy;
	copy = arena_strndup(&pool->arena, key.text, key.length);
	return copy && succeeded(hash_table_insert(&pool->table, hash, copy)) ? copy : NULL;
}

struct pp_error *string_pool_take(struct string_pool *pool, struct buffer *text, const char **out)
{
	*out = string_pool_intern(pool, buffer_string(text), SIZE_MAX);
	text->size = 0;
	return *out ? buffer_check(text) : error_no_memory();
}

void string_pool_deinit(struct string_pool *pool)
{
	hash_table_deinit(&pool->table);
	arena_deinit(&pool->arena);
}
