#include "tests/support/recipe.h"

#include <stdio.h>

#include "formats/io/blob.h"

void must(struct pp_error *error)
{
	if (error) {
		fprintf(stderr, "%s\n", error->message);
		abort();
	}
}

void *must_have(void *allocation)
{
	if (!allocation)
		must(error_no_memory());
	return allocation;
}

void write_file(const char *path, struct bytes contents)
{
	FILE *file = text_equal(path, "-") ? stdout : fopen(path, "wb");

	if (!file || (contents.size && fwrite(contents.data, contents.size, 1, file) != 1) ||
	    (file == stdout ? fflush(file) : fclose(file))) {
		perror(path);
		abort();
	}
}

void recipe_fail(const struct recipe *recipe, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fprintf(stderr, ", in the recipe line: %s\n", recipe->line.text ?: "");
	abort();
}

void pack(struct packer *packer, size_t width, uint64_t value)
{
	uint8_t bytes[8];

	store_uint(bytes, width, packer->big_endian, value);
	buffer_put(&packer->out, bytes, width);
}

void pack_at(struct packer *packer, size_t offset, size_t width, uint64_t value)
{
	must(buffer_check(&packer->out));
	store_uint((uint8_t *)packer->out.data + offset, width, packer->big_endian, value);
}

void pack_bytes(struct packer *packer, struct bytes bytes)
{
	buffer_put(&packer->out, bytes.data, bytes.size);
}

void pack_padding(struct packer *packer, size_t start, size_t alignment)
{
	size_t size = packer->out.size - start;

	buffer_fill(&packer->out, 0, (size_t)align_up(size, alignment) - size);
}

void recipe_define(struct recipe *recipe, const char *name, uint64_t value)
{
	must(hash_table_put(&recipe->variables, hash_bytes(name, strlen(name), 0),
			    must_have(arena_copy(&recipe->arena, &value, sizeof(value)))));
}

static uint64_t evaluate_term(struct recipe *recipe, const char *term, size_t length)
{
	const uint64_t *variable;
	uint64_t value;
	char *end;

	if (*term >= '0' && *term <= '9') {
		value = strtoull(term, &end, term[1] == 'x' ? 16 : 10);
		if (end != term + length)
			recipe_fail(recipe, "'%.*s' is not a number", (int)length, term);
		return value;
	}
	variable = hash_table_get(&recipe->variables, hash_bytes(term, length, 0));
	if (!variable)
		recipe_fail(recipe, "'%.*s' is not defined", (int)length, term);
	return *variable;
}

/* Stops at a comma. */
uint64_t recipe_evaluate(struct recipe *recipe, const char *expression)
{
	uint64_t sum = 0;

	while (*expression && *expression != ',') {
		bool is_negative = *expression == '-';
		uint64_t term;
		size_t length;

		expression += is_negative || *expression == '+';
		length = strcspn(expression, "+-,");
		term = evaluate_term(recipe, expression, length);
		sum += is_negative ? -term : term;
		expression += length;
	}
	return sum;
}

bool recipe_is(const struct recipe *recipe, const char *keyword)
{
	return text_equal(recipe->line.keyword, keyword);
}

static struct recipe_field *find_field(struct recipe_line *line, const char *key)
{
	for (size_t i = 0; i < line->count; i++) {
		if (line->fields[i].key[0] == key[0] && text_equal(line->fields[i].key, key))
			return &line->fields[i];
	}
	return NULL;
}

const char *recipe_text(struct recipe *recipe, const char *key, const char *fallback)
{
	struct recipe_field *field =
		find_field(&recipe->line, key) ?: find_field(&recipe->defaults, key);

	if (!field)
		return fallback;
	field->is_used = true;
	return field->value;
}

uint64_t recipe_number(struct recipe *recipe, const char *key, uint64_t fallback)
{
	const char *text = recipe_text(recipe, key, NULL);

	return text ? recipe_evaluate(recipe, text) : fallback;
}

static const char *next_item(const char *list)
{
	list += strcspn(list, ",");
	return list + (*list == ',');
}

struct numbers recipe_numbers(struct recipe *recipe, const char *key)
{
	const char *list = recipe_text(recipe, key, "");
	struct numbers numbers = { 0 };
	size_t most = 1;

	for (const char *item = list; *item; item = next_item(item))
		most++;
	numbers.items = must_have(arena_array(&recipe->scratch, most, sizeof(uint64_t)));
	for (; *list; list = next_item(list))
		numbers.items[numbers.count++] = recipe_evaluate(recipe, list);
	return numbers;
}

uint64_t recipe_names(struct recipe *recipe, const char *key, const struct named_value *names,
		      const char *fallback)
{
	uint64_t all = 0;

	for (const char *list = recipe_text(recipe, key, fallback); *list; list = next_item(list)) {
		const struct named_value *named = names;
		size_t length = strcspn(list, ",");

		while (named->name && (strncmp(named->name, list, length) || named->name[length]))
			named++;
		all |= named->name ? named->value : recipe_evaluate(recipe, list);
	}
	return all;
}

static uint8_t hex_byte(const struct recipe *recipe, const char *digits)
{
	uint64_t value;

	if (!digits[0] || !digits[1] ||
	    !text_to_u64((char[]){ digits[0], digits[1], 0 }, 16, &value))
		recipe_fail(recipe, "expected two hexadecimal digits at '%s'", digits);
	return (uint8_t)value;
}

static struct bytes read_file(struct arena *arena, const char *path)
{
	auto_blob struct blob file = { 0 };
	uint8_t *copy;

	must(blob_map_path(path, &file));
	copy = must_have(arena_alloc(arena, file.bytes.size + 1));
	if (file.bytes.size)
		memcpy(copy, file.bytes.data, file.bytes.size);
	return (struct bytes){ copy, file.bytes.size };
}

struct bytes recipe_bytes(struct recipe *recipe, const char *key)
{
	const char *text = recipe_text(recipe, key, "");
	size_t size = 0;
	uint8_t *data;

	if (*text == '@')
		return read_file(&recipe->scratch, text + 1);
	data = must_have(arena_alloc(&recipe->scratch, strlen(text) + 1));
	for (; *(text += strspn(text, " ,")); text += 2)
		data[size++] = hex_byte(recipe, text);
	return (struct bytes){ data, size };
}

/* Cuts the next word off @rest, in place. Quotes keep spaces, and \xNN is a byte. */
static char *cut_word(const struct recipe *recipe, char **rest)
{
	char *from = *rest + strspn(*rest, " \t"), *word = from, *to = from;
	bool is_quoted = false;

	if (!*from || *from == '#')
		return NULL;
	for (; *from && (is_quoted || (*from != ' ' && *from != '\t')); from++) {
		if (*from == '"') {
			is_quoted = !is_quoted;
		} else if (from[0] == '\\' && from[1] == 'x') {
			*to++ = (char)hex_byte(recipe, from + 2);
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*rest = from + (*from != 0);
	*to = 0;
	return word;
}

static struct recipe_field *add_field(struct recipe *recipe, struct recipe_line *line)
{
	if (line->count == RECIPE_MOST_FIELDS)
		recipe_fail(recipe, "too many fields");
	return &line->fields[line->count++];
}

static void split_line(struct recipe *recipe, const char *text, size_t length)
{
	char *rest = must_have(arena_strndup(&recipe->scratch, text, length)), *word;

	recipe->line.text = must_have(arena_strdup(&recipe->scratch, rest));
	recipe->line.count = 0;
	recipe->line.keyword = cut_word(recipe, &rest);
	while (recipe->line.keyword && (word = cut_word(recipe, &rest))) {
		char *equals = strchr(word, '=');

		if (equals)
			*equals = 0;
		*add_field(recipe, &recipe->line) =
			(struct recipe_field){ .key = word, .value = equals ? equals + 1 : "1" };
	}
}

static void set_default(struct recipe *recipe, const struct recipe_field *given)
{
	struct recipe_field *field =
		find_field(&recipe->defaults, given->key) ?: add_field(recipe, &recipe->defaults);

	field->key = must_have(arena_strdup(&recipe->arena, given->key));
	field->value = must_have(arena_strdup(&recipe->arena, given->value));
}

static void run_line(struct recipe *recipe)
{
	struct recipe_line *line = &recipe->line;

	if (recipe_is(recipe, "include") && line->count == 1) {
		recipe_run_file(recipe, line->fields[0].key);
	} else if (recipe_is(recipe, "let")) {
		for (size_t i = 0; i < line->count; i++)
			recipe_define(recipe, line->fields[i].key,
				      recipe_evaluate(recipe, line->fields[i].value));
	} else if (recipe_is(recipe, "default")) {
		for (size_t i = 0; i < line->count; i++)
			set_default(recipe, &line->fields[i]);
	} else {
		for (uint64_t left = recipe_number(recipe, "repeat", 1); left; left--)
			recipe->handle(recipe);
		for (size_t i = 0; i < line->count; i++) {
			if (!line->fields[i].is_used)
				recipe_fail(recipe, "'%s' has no place here", line->fields[i].key);
		}
	}
}

void recipe_run(struct recipe *recipe, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\n");

		split_line(recipe, text, length);
		if (recipe->line.keyword)
			run_line(recipe);
		recipe->line.text = NULL;
		if (recipe->scratch.total > 1 << 20)
			arena_deinit(&recipe->scratch);
		text += length + (text[length] == '\n');
	}
}

void recipe_run_formatted(struct recipe *recipe, const char *format, va_list arguments)
{
	auto_free char *text = NULL;

	if (vasprintf(&text, format, arguments) < 0)
		must(error_no_memory());
	recipe_run(recipe, text);
}

void recipe_run_file(struct recipe *recipe, const char *path)
{
	FILE *file = text_equal(path, "-") ? stdin : fopen(path, "r");
	auto_free char *line = NULL;
	size_t capacity = 0;

	if (!file)
		recipe_fail(recipe, "cannot read %s", path);
	while (getline(&line, &capacity, file) >= 0)
		recipe_run(recipe, line);
	if (file != stdin)
		fclose(file);
}

void recipe_deinit(struct recipe *recipe)
{
	hash_table_deinit(&recipe->variables);
	arena_deinit(&recipe->arena);
	arena_deinit(&recipe->scratch);
}
