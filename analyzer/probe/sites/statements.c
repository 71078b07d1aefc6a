#include "analyzer/probe/sites/statements.h"

#include <fnmatch.h>

#include "analyzer/probe/target/target.h"

/* How many earlier ranges of a function's copies may lie inside the one that has an address. */
#define MOST_NESTED_RANGES 8

/* A range of one copy. The function that owns a line is the last one declared at or above it. */
struct extent {
	uint64_t function_key; /* the file's key, and below it the line of the declaration */
	uint64_t start, end;
	struct instance *instance;
};

struct unit_statements {
	struct probe_image *image;
	const struct probe_spec *spec;
	struct line_program lines;
	instance_vector instances;
	struct buffer scratch;
	string_vector paths; /* of the files that matter; a file's key is 1 + its index here */
	uint32_t *keys; /* by file number; 0 if it does not matter */
	VECTOR(struct extent) extents;
};

static void unit_statements_deinit(struct unit_statements *unit)
{
	line_program_deinit(&unit->lines);
	vector_deinit(&unit->instances);
	buffer_deinit(&unit->scratch);
	vector_deinit(&unit->paths);
	vector_deinit(&unit->extents);
	free(unit->keys);
}

/* A declaration in another unit, as after dwz, may give the whole path of the same file. */
static const char *within_unit(const struct unit_statements *unit, const char *path)
{
	return source_path_within(path, unit->lines.compile_dir);
}

static uint32_t key_of_path(const struct unit_statements *unit, const char *path)
{
	for (size_t i = 0; path && i < unit->paths.count; i++) {
		if (text_equal(unit->paths.items[i], within_unit(unit, path)))
			return (uint32_t)i + 1;
	}
	return 0;
}

static struct pp_error *add_path(struct unit_statements *unit, const char *path)
{
	if (!path || key_of_path(unit, path))
		return NULL;
	return vector_push(&unit->paths,
			   probe_text(unit->image->target, "%s", within_unit(unit, path)));
}

static bool is_wanted_function(const struct probe_spec *spec, const struct instance *instance)
{
	return !spec->function || fnmatch(spec->function, instance->name, 0) == 0;
}

static struct pp_error *choose_files_by_name(struct unit_statements *unit)
{
	for (size_t i = 0; i < unit->lines.files.count; i++) {
		const char *name = unit->lines.files.items[i].name, *path;

		/* Most are ruled out before their path is put together. */
		if (!name || fnmatch(text_basename(unit->spec->file), text_basename(name), 0) != 0)
			continue;
		path = line_program_path(&unit->lines, i, &unit->scratch);
		if (path && path_matches(path, unit->spec->file))
			TRY(add_path(unit, path));
	}
	return NULL;
}

static struct pp_error *choose_files_by_function(struct unit_statements *unit)
{
	vector_for_each(instance, &unit->instances) {
		bool is_wanted = is_wanted_function(unit->spec, instance);
		const char *path;

		if (is_wanted && unit->spec->file)
			TRY(instance_is_in_file(unit->image, instance, unit->spec->file,
						&is_wanted));
		if (is_wanted) {
			TRY(probe_image_file_of(unit->image, &instance->die, &unit->scratch,
						&path));
			TRY(add_path(unit, path));
		}
	}
	return NULL;
}

static int compare_extents(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return COMPARE(a->function_key, b->function_key) ?:
		       COMPARE(a->start, b->start)	 ?:
		       COMPARE(a->end, b->end)		 ?:
							   COMPARE(a->instance, b->instance);
}

static struct pp_error *list_extents(struct unit_statements *unit)
{
	vector_for_each(instance, &unit->instances) {
		struct extent extent = { 0, instance->entry, instance->entry, instance };
		const char *path;

		TRY(probe_image_file_of(unit->image, &instance->die, &unit->scratch, &path));
		extent.function_key = (uint64_t)key_of_path(unit, path) << 32;
		if (!extent.function_key)
			continue;
		extent.function_key |= (uint32_t)die_number(&instance->die, DW_AT_decl_line, 0);
		TRY(vector_push(&unit->extents, extent));
		for (struct die_range range = { 0 }; die_next_range(&instance->die, &range);)
			TRY(vector_push(&unit->extents,
					(struct extent){ extent.function_key, range.start,
							 range.end, instance }));
	}
	vector_sort(&unit->extents, compare_extents);
	return NULL;
}

/*
 * Among the ranges of one function's copies, that which has @addr. A statement that left no
 * instruction of its own begins outside them all, and goes to the nearest.
 */
static const struct extent *choose_extent(const struct extent *extents, size_t count, uint64_t addr)
{
	size_t below = count_at_most(extents, count, sizeof(*extents),
				     offsetof(struct extent, start), addr);
	const struct extent *before = below ? &extents[below - 1] : NULL;
	const struct extent *after = below < count ? &extents[below] : NULL;

	for (size_t i = 1; i <= MIN(below, MOST_NESTED_RANGES); i++) {
		if (addr < extents[below - i].end)
			return &extents[below - i];
	}
	if (before && !die_covers(&before->instance->function, addr))
		before = NULL;
	if (after && !die_covers(&after->instance->function, addr))
		after = NULL;
	return before && (!after || addr - before->end <= after->start - addr) ? before : after;
}

static const struct extent *extent_of_row(const struct unit_statements *unit,
					  const struct line_row *row)
{
	uint64_t file_key = row->file < unit->lines.files.count ? unit->keys[row->file] : 0;
	size_t first, end = vector_count_at_most(&unit->extents, function_key,
						 file_key << 32 | row->line);

	if (!end || unit->extents.items[end - 1].function_key >> 32 != file_key)
		return NULL;
	first = vector_count_at_most(&unit->extents, function_key,
				     unit->extents.items[end - 1].function_key - 1);
	return choose_extent(unit->extents.items + first, end - first, row->addr);
}

/* A run of rows for one line, with only inlined callees between them, is one visit to the line. */
static struct pp_error *read_rows(struct unit_statements *unit, statement_vector *out)
{
	auto_free uint32_t *last_lines = calloc(unit->instances.count + 1, sizeof(*last_lines));
	struct line_row row;

	if (!last_lines)
		return error_no_memory();
	while (line_program_next(&unit->lines, &row)) {
		const struct extent *extent =
			row.is_statement && !row.ends_sequence ? extent_of_row(unit, &row) : NULL;
		uint32_t *last_line;

		if (!extent || !is_wanted_function(unit->spec, extent->instance) ||
		    !instance_is_asked_for(unit->image, extent->instance))
			continue;
		last_line = &last_lines[extent->instance - unit->instances.items];
		if (*last_line == row.line)
			continue;
		*last_line = row.line;
		TRY(vector_push(out,
				(struct statement){
					.file = unit->paths.items[(extent->function_key >> 32) - 1],
					.compile_dir = unit->lines.compile_dir,
					.line = row.line,
					.column = row.column,
					.function_line = (uint32_t)extent->function_key,
					.addr = row.addr,
					.instance = *extent->instance,
				}));
	}
	return NULL;
}

static struct pp_error *search_unit(struct probe_image *image, const struct probe_spec *spec,
				    Dwarf_Die *root, statement_vector *out)
{
	cleanup(unit_statements_deinit) struct unit_statements unit = { image, spec };

	TRY(line_program_open(&unit.lines, image->dwarf, root));
	if (!spec->function) {
		TRY(choose_files_by_name(&unit));
		if (!unit.paths.count)
			return NULL;
	}
	TRY(instances_in_unit(image, root, NULL, &unit.instances));
	if (spec->function)
		TRY(choose_files_by_function(&unit));
	unit.keys = calloc(unit.lines.files.count + 1, sizeof(*unit.keys));
	if (!unit.keys)
		return error_no_memory();
	for (size_t i = 0; i < unit.lines.files.count; i++)
		unit.keys[i] = key_of_path(&unit, line_program_path(&unit.lines, i, &unit.scratch));
	TRY(list_extents(&unit));
	return read_rows(&unit, out);
}

static int compare_lines(const struct statement *a, const struct statement *b)
{
	return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_copies(const struct statement *a, const struct statement *b)
{
	return compare_lines(a, b) ?:
		       COMPARE((uintptr_t)a->instance.die.addr, (uintptr_t)b->instance.die.addr);
}

static int by_copy_and_column(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	return compare_copies(a, b) ?: COMPARE(a->column, b->column) ?: COMPARE(a->addr, b->addr);
}

static int by_line_and_address(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	return compare_lines(a, b) ?: COMPARE(a->addr, b->addr) ?: compare_copies(a, b);
}

struct pp_error *statements_find(struct probe_image *image, const struct probe_spec *spec,
				 statement_vector *out)
{
	auto_vector unit_offsets units = { 0 };
	size_t kept = 0;
	Dwarf_Die root;

	out->count = 0;
	TRY(instances_units(image, spec->function, &units));
	vector_for_each(offset, &units) {
		if (dwarf_handle_unit(&image->handle, *offset, &root))
			TRY(search_unit(image, spec, &root, out));
	}
	vector_sort(out, by_copy_and_column);
	vector_for_each(statement, out) {
		const struct statement *last = kept ? &out->items[kept - 1] : NULL;

		if (!last || compare_copies(last, statement) || last->column == statement->column)
			out->items[kept++] = *statement;
	}
	out->count = kept;
	vector_sort(out, by_line_and_address);
	return NULL;
}

struct pp_error *statements_check_source(struct probe_target *target,
					 const statement_vector *statements)
{
	auto_vector VECTOR(struct source_frame) frames = { 0 };

	vector_for_each(statement, statements)
		TRY(vector_push(&frames, (struct source_frame){
						 .function = statement->instance.name,
						 .file = statement->file,
						 .compile_dir = statement->compile_dir,
						 .line = statement->line,
						 .column = statement->column,
						 .function_line = statement->function_line }));
	return source_tree_check(&target->sources, frames.items, frames.count, target->warnings);
}
