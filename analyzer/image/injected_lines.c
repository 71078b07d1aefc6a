#include "analyzer/image/injected_lines.h"

#include "formats/base/keyed_sort.h"
#include "formats/dwarf/line_program.h"
#include "formats/jit/jit_dump.h"

typedef VECTOR(struct line_row) row_vector;

/* Later versions of perf add the header's size themselves, so that V8's lines have it twice. */
static uint64_t shift_of_lines(const struct symbol *function)
{
	static const char *const v8_prefixes[] = { "JS:", "LazyCompile:", "Function:", "Script:",
						   "Eval:" };

	for (size_t i = 0; i < ARRAY_SIZE(v8_prefixes) && function->addr > V8_LINE_SHIFT; i++) {
		if (text_starts_with(function->name, v8_prefixes[i]))
			return V8_LINE_SHIFT;
	}
	return 0;
}

/* perf ends the sequence at the last row's own address, so the end says nothing. */
static struct pp_error *read_rows(struct line_program *lines, const struct symbol *function,
				  struct warnings *warnings, row_vector *out)
{
	uint64_t shift = shift_of_lines(function);

	for (struct line_row row; line_program_next(lines, &row);) {
		row.addr -= shift;
		if (row.addr - function->addr > function->size) {
			warn(warnings,
			     "some files of 'perf inject --jit' have lines outside their code, which are not used; give the jit-PID.dump with the first capture instead");
			out->count = 0;
			return NULL;
		}
		if (!row.ends_sequence)
			TRY(vector_push(out, row));
	}
	return vector_sort_by(out, addr);
}

static struct pp_error *describe(const struct line_program *lines, const struct line_row *row,
				 struct string_pool *pool, struct source_location *out)
{
	auto_buffer struct buffer scratch = { 0 };
	const char *path = line_program_path(lines, row->file, &scratch);
	struct source_frame *frame;

	if (!path)
		return buffer_check(&scratch);
	frame = arena_new(&pool->arena, struct source_frame);
	if (!frame)
		return error_no_memory();
	frame->file = frame->path = string_pool_intern(pool, path, SIZE_MAX);
	frame->line = row->line;
	*out = (struct source_location){ frame, 1 };
	return frame->file ? NULL : error_no_memory();
}

struct pp_error *injected_lines_find(const struct image *image, const struct dwarf_file *file,
				     const struct source_request *request, struct string_pool *pool,
				     struct source_location *out)
{
	const struct symbol *function = image->symbols.symbols.items;
	cleanup(line_program_deinit) struct line_program lines = { 0 };
	auto_dwarf_handle struct dwarf_handle handle = { 0 };
	auto_vector row_vector rows = { 0 };
	Dwarf_Die root;

	if (image->symbols.symbols.count != 1)
		return NULL;
	TRY(dwarf_handle_open(file, &handle));
	if (!dwarf_handle_unit(&handle, 0, &root))
		return NULL;
	TRY(line_program_open(&lines, file, &root));
	TRY(read_rows(&lines, function, request->warnings, &rows));
	for (size_t i = 0; i < request->count; i++) {
		size_t below = vector_count_at_most(&rows, addr, request->link_addrs[i]);

		if (below && request->link_addrs[i] - function->addr < function->size)
			TRY(describe(&lines, &rows.items[below - 1], pool, &out[i]));
	}
	return NULL;
}
