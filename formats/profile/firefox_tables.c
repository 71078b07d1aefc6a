#include "formats/profile/firefox_tables.h"

#define RESOURCE_LIBRARY 1
#define LARGEST_EXACT_NUMBER BIT(53)

/* Cells that are no number. */
#define CELL_NULL INT64_MIN
#define CELL_FALSE (INT64_MIN + 1)

#define MOST_COLUMNS 9

/* Keys are pairs: a stack is its prefix and frame, and a frame its location and line. */
static uint64_t pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

struct pp_error *firefox_tables_add(struct firefox_tables *tables, uint32_t path, uint32_t *out)
{
	const struct stack_set *set = tables->shared->set;
	const struct stack_path *wanted = &set->paths.items[path];
	uint32_t number, frame;

	TRY(numbering_add(&tables->paths, path, &number));
	if (number < tables->stack_of_path.count) {
		*out = tables->stack_of_path.items[number];
		return NULL;
	}
	*out = NO_INDEX;
	for (size_t i = wanted->depth; i--;) {
		uint32_t location = wanted->locations[i];

		for (size_t line = set->locations.items[location].line_count; line--;) {
			TRY(numbering_add(&tables->frames, pair(location, (uint32_t)line), &frame));
			TRY(numbering_add(&tables->stacks, pair(*out, frame), out));
		}
	}
	return vector_push(&tables->stack_of_path, *out);
}

/* Fills in the cells of the row with @key, and numbers what they refer to in later tables. */
typedef struct pp_error *row_fn(struct firefox_tables *tables, uint64_t key, int64_t *cells);

static struct pp_error *number_into(struct numbering *numbering, uint64_t key, int64_t *cell)
{
	uint32_t number;

	TRY(numbering_add(numbering, key, &number));
	*cell = number;
	return NULL;
}

static struct pp_error *string_into(struct firefox_tables *tables, const char *text, int64_t *cell)
{
	uint32_t number;

	TRY(string_numbering_add(&tables->shared->strings, text, &number));
	*cell = number;
	return NULL;
}

static const char *const stack_columns[] = { "prefix", "frame", NULL };

static struct pp_error *stack_row(struct firefox_tables *tables, uint64_t key, int64_t *cells)
{
	(void)tables;
	if (key >> 32 != NO_INDEX)
		cells[0] = (int64_t)(key >> 32);
	cells[1] = (uint32_t)key;
	return NULL;
}

static const char *const frame_columns[] = {
	"address",	"inlineDepth",	 "category", "subcategory", "func",
	"nativeSymbol", "innerWindowID", "line",     "column",	    NULL
};

static struct pp_error *frame_row(struct firefox_tables *tables, uint64_t key, int64_t *cells)
{
	const struct stack_location *location = &tables->shared->set->locations.items[key >> 32];
	const struct stack_line *line = &location->lines[(uint32_t)key];
	uint32_t function = location->lines[location->line_count - 1].function;

	cells[0] = location->offset < LARGEST_EXACT_NUMBER ? (int64_t)location->offset : -1;
	cells[1] = (int64_t)(location->line_count - 1 - (uint32_t)key);
	cells[2] = location->kind;
	cells[3] = cells[6] = 0;
	TRY(number_into(&tables->functions, line->function, &cells[4]));
	if (line->line)
		cells[7] = line->line;
	if (location->symbol_offset >= LARGEST_EXACT_NUMBER)
		return NULL;
	TRY(number_into(&tables->symbols, function, &cells[5]));
	return (size_t)cells[5] < tables->location_of_symbol.count ?
		       NULL :
		       vector_push(&tables->location_of_symbol, (uint32_t)(key >> 32));
}

static const char *const function_columns[] = { "name",	  "isJS",	"relevantForJS", "resource",
						"source", "lineNumber", "columnNumber",	 NULL };

static struct pp_error *function_row(struct firefox_tables *tables, uint64_t key, int64_t *cells)
{
	const struct stack_function *function = &tables->shared->set->functions.items[key];

	cells[1] = cells[2] = CELL_FALSE;
	cells[3] = -1;
	if (function->image != NO_INDEX)
		TRY(number_into(&tables->resources, function->image, &cells[3]));
	if (function->file) {
		TRY(string_into(tables, function->file, &cells[4]));
		TRY(number_into(&tables->shared->sources, (uint64_t)cells[4], &cells[4]));
	}
	return string_into(tables, function->name, &cells[0]);
}

static const char *const resource_columns[] = { "lib", "name", "host", "type", NULL };

static struct pp_error *resource_row(struct firefox_tables *tables, uint64_t key, int64_t *cells)
{
	cells[0] = (int64_t)key;
	cells[3] = RESOURCE_LIBRARY;
	return string_into(tables, tables->shared->set->images.items[key].short_name, &cells[1]);
}

static const char *const symbol_columns[] = { "libIndex", "address", "name", "functionSize", NULL };

static struct pp_error *symbol_row(struct firefox_tables *tables, uint64_t key, int64_t *cells)
{
	const struct stack_set *set = tables->shared->set;
	const struct stack_location *location;
	uint32_t number;

	TRY(numbering_add(&tables->symbols, key, &number));
	location = &set->locations.items[tables->location_of_symbol.items[number]];
	cells[0] = location->image;
	cells[1] = (int64_t)location->symbol_offset;
	if (location->symbol_size && location->symbol_size < LARGEST_EXACT_NUMBER)
		cells[3] = (int64_t)location->symbol_size;
	return string_into(tables, set->functions.items[key].name, &cells[2]);
}

/* The format stores a table column by column. */
static struct pp_error *put_table(struct firefox_tables *tables, struct json *json,
				  const char *name, const struct numbering *rows,
				  const char *const *columns, row_fn *fill_row)
{
	json_begin_object(json, name);
	for (size_t column = 0; columns[column]; column++) {
		json_begin_array(json, columns[column]);
		vector_for_each(key, &rows->keys) {
			int64_t cells[MOST_COLUMNS];

			cells[column] = CELL_NULL;
			TRY(fill_row(tables, *key, cells));
			if (cells[column] == CELL_NULL)
				json_null(json, NULL);
			else if (cells[column] == CELL_FALSE)
				json_bool(json, NULL, false);
			else
				json_int(json, NULL, cells[column]);
		}
		json_end_array(json);
	}
	json_uint(json, "length", rows->keys.count);
	json_end_object(json);
	return NULL;
}

struct pp_error *firefox_tables_put(struct firefox_tables *tables, struct json *json)
{
	TRY(put_table(tables, json, "stackTable", &tables->stacks, stack_columns, stack_row));
	TRY(put_table(tables, json, "frameTable", &tables->frames, frame_columns, frame_row));
	TRY(put_table(tables, json, "funcTable", &tables->functions, function_columns,
		      function_row));
	TRY(put_table(tables, json, "resourceTable", &tables->resources, resource_columns,
		      resource_row));
	return put_table(tables, json, "nativeSymbols", &tables->symbols, symbol_columns,
			 symbol_row);
}

void firefox_tables_deinit(struct firefox_tables *tables)
{
	struct numbering *all[] = { &tables->paths,	&tables->stacks,    &tables->frames,
				    &tables->functions, &tables->resources, &tables->symbols };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		numbering_deinit(all[i]);
	vector_deinit(&tables->stack_of_path);
	vector_deinit(&tables->location_of_symbol);
}
