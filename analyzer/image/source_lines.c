#include "analyzer/image/source_lines.h"

#include "analyzer/image/debug_info.h"
#include "analyzer/image/go_program.h"
#include "analyzer/image/injected_lines.h"
#include "analyzer/image/jit_code.h"
#include "analyzer/image/source_text.h"
#include "formats/dwarf/die.h"
#include "formats/dwarf/line_program.h"

/* libdw keeps some 20 KB for each unit whose DIEs it has walked. */
#define UNITS_PER_HANDLE 512

/* The most that a compiler puts at the start of a function with no row: landing pad and no-ops. */
#define LONGEST_PREAMBLE 16

/* A function, or an inlined copy of one. */
struct scope {
	Dwarf_Die die;
	struct scope *caller; /* NULL unless inlined */
	size_t depth; /* frames from here outwards */
	bool is_described;
	struct source_frame names, call_site;
	const char *declared_in;
};

struct query {
	uint64_t link_addr, unit_offset;
	struct source_location *answer;
	struct scope *function, *innermost;
	uint32_t file, line, column;
	bool is_answered, has_row;
};

typedef VECTOR(struct query) query_vector;

/* The work on one unit. */
struct unit_search {
	struct query *queries; /* by address */
	size_t count;
	size_t homeless; /* queries whose function is not yet found */
	struct string_pool *pool;
	enum source_detail detail;
	struct line_program lines;
	const struct symtab *symbols; /* NULL if a row may run on into the next function */
	struct source_frame *files; /* by file number, as far as they were needed */
	bool is_damaged;
	const char *compile_dir;
	struct buffer scratch;
	struct arena arena;
};

static void unit_search_deinit(struct unit_search *search)
{
	line_program_deinit(&search->lines);
	buffer_deinit(&search->scratch);
	arena_deinit(&search->arena);
}

static size_t first_query_from(const struct unit_search *search, uint64_t link_addr)
{
	return link_addr ? count_at_most(search->queries, search->count, sizeof(struct query),
					 offsetof(struct query, link_addr), link_addr - 1) :
			   0;
}

/*
 * gcc gives the no-ops that start an arm64 kernel function no row. They belong to the function's
 * first row, @after, and not to the last of the function before.
 */
static const struct line_row *row_for(const struct unit_search *search, uint64_t link_addr,
				      const struct line_row *before, const struct line_row *after)
{
	const struct symbol *function =
		search->symbols ? symtab_function_at(search->symbols, link_addr) : NULL;

	if (!function || function->rank != SYMBOL_FUNCTION || before->addr >= function->addr)
		return before;
	return !after->ends_sequence && after->addr - function->addr <
						MIN(function->size, LONGEST_PREAMBLE + 1) ?
		       after :
		       NULL;
}

/* A row holds until the next one, so of several at one address the last counts. */
static void find_rows(struct unit_search *search)
{
	struct line_row row, before = { .ends_sequence = true };
	size_t next = 0, left = search->count;

	for (; left && line_program_next(&search->lines, &row); before = row) {
		if (before.ends_sequence || row.addr < before.addr) {
			next = first_query_from(search, row.addr);
			continue;
		}
		for (; next < search->count && search->queries[next].link_addr < row.addr; next++) {
			struct query *query = &search->queries[next];
			const struct line_row *found;

			if (query->is_answered)
				continue;
			found = row_for(search, query->link_addr, &before, &row);
			query->is_answered = true;
			if (found) {
				query->has_row = true;
				query->file = found->file;
				query->line = found->line;
				query->column = found->column;
			}
			left--;
		}
	}
}

static struct scope *new_scope(struct unit_search *search, Dwarf_Die *die, struct scope *caller)
{
	struct scope *scope = arena_new(&search->arena, struct scope);

	if (scope)
		*scope = (struct scope){ *die, caller, caller ? caller->depth + 1 : 1 };
	return scope;
}

/* The walk through one function. */
struct inline_walk {
	struct unit_search *search;
	const struct scope *function;
	const void *furthest;
};

/* @caller is the nearest scope around the children of @parent. */
static struct pp_error *find_inlines(struct inline_walk *walk, Dwarf_Die *parent,
				     struct scope *caller, int depth)
{
	struct unit_search *search = walk->search;

	if (depth > DIE_MOST_DEPTH)
		return NULL;
	for (Dwarf_Die child = { 0 }; die_next_unvisited(parent, &child, &walk->furthest);) {
		int tag = dwarf_tag(&child);
		struct scope *scope;

		if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
		    tag == DW_TAG_catch_block)
			TRY(find_inlines(walk, &child, caller, depth + 1));
		if (tag != DW_TAG_inlined_subroutine)
			continue;
		scope = new_scope(search, &child, caller);
		if (!scope)
			return error_no_memory();
		for (struct die_range range = { 0 }; die_next_range(&child, &range);) {
			for (size_t i = first_query_from(search, range.start);
			     i < search->count && search->queries[i].link_addr < range.end; i++) {
				if (search->queries[i].function == walk->function)
					search->queries[i].innermost = scope;
			}
		}
		TRY(find_inlines(walk, &child, scope, depth + 1));
	}
	return NULL;
}

static struct pp_error *try_function(struct unit_search *search, Dwarf_Die *die)
{
	struct scope *scope = NULL;

	for (struct die_range range = { 0 }; die_next_range(die, &range);) {
		for (size_t i = first_query_from(search, range.start);
		     i < search->count && search->queries[i].link_addr < range.end; i++) {
			struct query *query = &search->queries[i];

			if (query->function)
				continue;
			scope = scope ?: new_scope(search, die, NULL);
			if (!scope)
				return error_no_memory();
			query->function = query->innermost = scope;
			search->homeless--;
		}
	}
	return scope ? find_inlines(&(struct inline_walk){ search, scope }, die, scope, 0) : NULL;
}

/* Functions inside types or other functions are rare, and looked for only @everywhere. */
static struct pp_error *find_functions(struct unit_search *search, Dwarf_Die *parent,
				       bool everywhere, const void **furthest, int depth)
{
	if (depth > DIE_MOST_DEPTH)
		return NULL;
	for (Dwarf_Die child = { 0 }; die_next_unvisited(parent, &child, furthest);) {
		int tag = dwarf_tag(&child);

		if (!search->homeless)
			break;
		if (tag == DW_TAG_subprogram)
			TRY(try_function(search, &child));
		if (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module)
			TRY(find_functions(search, &child, everywhere, furthest, depth + 1));
	}
	return NULL;
}

static struct pp_error *keep_string(struct unit_search *search, const char *text, const char **out)
{
	*out = text ? string_pool_intern(search->pool, text, strlen(text)) : NULL;
	return text && !*out ? error_no_memory() : NULL;
}

static struct pp_error *describe_file(struct unit_search *search, uint64_t number,
				      struct source_frame *file)
{
	const uint8_t *md5 = search->lines.files.items[number].md5;

	file->compile_dir = search->compile_dir;
	TRY(keep_string(search, line_program_path(&search->lines, number, &search->scratch),
			&file->file));
	if (!file->file)
		return buffer_check(&search->scratch);
	if (md5 && !(file->md5 = arena_copy(&search->pool->arena, md5, LINE_FILE_MD5_SIZE)))
		return error_no_memory();
	search->scratch.size = 0;
	source_put_path(&search->scratch, file);
	TRY(keep_string(search, buffer_string(&search->scratch), &file->path));
	return buffer_check(&search->scratch);
}

static struct pp_error *set_position(struct unit_search *search, struct source_frame *frame,
				     uint64_t file, uint64_t line)
{
	if (file >= search->lines.files.count)
		return NULL;
	if (!search->files[file].file)
		TRY(describe_file(search, file, &search->files[file]));
	*frame = search->files[file];
	frame->line = (uint32_t)line;
	return NULL;
}

/* A file's number means something only in the unit that has the attribute. */
static struct pp_error *find_declaration(struct unit_search *search, struct scope *scope)
{
	struct source_frame place = { 0 };
	Dwarf_Attribute file;

	if (!dwarf_attr_integrate(&scope->die, DW_AT_decl_file, &file) || file.cu != scope->die.cu)
		return NULL;
	TRY(set_position(search, &place, die_number(&scope->die, DW_AT_decl_file, UINT64_MAX), 0));
	scope->declared_in = place.file;
	return NULL;
}

static struct pp_error *describe_scope(struct unit_search *search, struct scope *scope)
{
	Dwarf_Die *die = &scope->die;

	if (scope->is_described)
		return NULL;
	scope->is_described = true;
	scope->names.function_line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
	if (search->detail == SOURCE_FOR_TEXT)
		TRY(find_declaration(search, scope));
	TRY(keep_string(search, die_name(die), &scope->names.function));
	TRY(keep_string(search,
			die_string(die, DW_AT_linkage_name) ?:
				die_string(die, DW_AT_MIPS_linkage_name),
			&scope->names.linkage_name));
	return set_position(search, &scope->call_site, die_number(die, DW_AT_call_file, UINT64_MAX),
			    die_number(die, DW_AT_call_line, 0));
}

static struct pp_error *answer(struct unit_search *search, const struct query *query)
{
	size_t count = query->innermost ? query->innermost->depth : query->has_row;
	struct source_frame *frame, position = { 0 };

	if (!count)
		return NULL;
	frame = arena_array(&search->pool->arena, count, sizeof(*frame));
	if (!frame)
		return error_no_memory();
	*query->answer = (struct source_location){ frame, count };
	if (query->has_row)
		TRY(set_position(search, &position, query->file, query->line));
	position.column = query->column;
	*frame = position;
	for (struct scope *scope = query->innermost; scope; scope = scope->caller, frame++) {
		TRY(describe_scope(search, scope));
		*frame = position;
		frame->function = scope->names.function;
		frame->function_line = scope->names.function_line;
		frame->linkage_name = scope->names.linkage_name;
		if (search->detail == SOURCE_FOR_TEXT && frame->file != scope->declared_in)
			frame->function_line = 0;
		position = scope->call_site;
	}
	return NULL;
}

static struct pp_error *search_unit(struct unit_search *search, const struct dwarf_file *file,
				    Dwarf_Die *root)
{
	TRY(line_program_open(&search->lines, file, root));
	TRY(keep_string(search, search->lines.compile_dir, &search->compile_dir));
	search->files =
		arena_array(&search->arena, search->lines.files.count + 1, sizeof(*search->files));
	if (!search->files)
		return error_no_memory();
	/* One line of assembly, a macro's, can make several functions. */
	if (dwarf_srclang(root) == DW_LANG_Mips_Assembler)
		search->symbols = NULL;
	find_rows(search);
	search->is_damaged = search->lines.is_damaged || dwarf_tag(root) == DW_TAG_invalid;
	if (search->detail != SOURCE_LINE_ONLY &&
	    die_unit_has_hole(root, file->sections[DEBUG_INFO].size)) {
		search->is_damaged = true;
	} else if (search->detail != SOURCE_LINE_ONLY) {
		search->homeless = search->count;
		TRY(find_functions(search, root, false, &(const void *){ NULL }, 0));
		TRY(find_functions(search, root, true, &(const void *){ NULL }, 0));
	}
	for (size_t i = 0; i < search->count; i++)
		TRY(answer(search, &search->queries[i]));
	return NULL;
}

struct source_reader {
	struct dwarf_handle handle;
	size_t units; /* that were asked for */
	uint64_t furthest; /* of their offsets, since the handle was opened */
};

void source_reader_destroy(struct source_reader *reader)
{
	if (reader)
		dwarf_handle_close(&reader->handle);
	free(reader);
}

static struct pp_error *search_units(struct source_reader *reader, const struct image *image,
				     const struct dwarf_file *file, const query_vector *queries,
				     const struct source_request *request, struct string_pool *pool)
{
	bool is_damaged = false;

	for (size_t first = 0, end = 0; first < queries->count; first = end) {
		cleanup(unit_search_deinit) struct unit_search search = {
			.pool = pool, .detail = request->detail, .symbols = &image->symbols
		};
		uint64_t offset = queries->items[first].unit_offset;
		Dwarf_Die root;

		while (end < queries->count && queries->items[end].unit_offset == offset)
			end++;
		if (reader->units++ % UNITS_PER_HANDLE == 0) {
			dwarf_handle_close(&reader->handle);
			TRY(dwarf_handle_open(file, &reader->handle));
			reader->furthest = 0;
		}
		if (!dwarf_handle_unit(&reader->handle, offset, &root)) {
			is_damaged = true;
			continue;
		}
		dwarf_file_release_info(file, reader->furthest, offset);
		reader->furthest = MAX(reader->furthest, offset);
		search.queries = &queries->items[first];
		search.count = end - first;
		TRY(search_unit(&search, file, &root));
		is_damaged |= search.is_damaged;
	}
	if (is_damaged)
		warn(request->warnings,
		     "%s: its DWARF is damaged, so some lines or inlined functions are missing; copy the file again",
		     text_basename(file->elf->name));
	return NULL;
}

static int compare_queries(const void *left, const void *right)
{
	const struct query *a = left, *b = right;

	return COMPARE(a->unit_offset, b->unit_offset) ?: COMPARE(a->link_addr, b->link_addr);
}

struct pp_error *source_lines_find(struct image *image, const struct source_request *request,
				   struct string_pool *pool, struct source_location *out)
{
	auto_vector query_vector queries = { 0 };
	struct source_reader *own_reader = NULL, **reader = request->reader ?: &own_reader;
	struct debug_info *info;
	struct pp_error *error;
	bool lacks_unit = false;

	if (!request->count)
		return NULL;
	memset(out, 0, request->count * sizeof(*out));
	TRY(debug_info_get(image, &info));
	if (info->problem)
		warn(request->warnings, "no source lines from %s", info->problem);
	for (size_t i = 0; i < request->count; i++) {
		const struct unit_range *unit;

		TRY(debug_info_unit_at(info, request->link_addrs[i], &unit));
		lacks_unit |= unit && debug_info_lacks_unit(info, unit->unit_offset);
		if (unit)
			TRY(vector_push(&queries, (struct query){ request->link_addrs[i],
								  unit->unit_offset, &out[i] }));
		else if (image->go_table)
			TRY(go_source_at(image, request->link_addrs[i], request->detail, pool,
					 &out[i]));
		else if (image->jit)
			TRY(jit_code_source_at(image->jit, request->link_addrs[i], pool, &out[i]));
	}
	if (!queries.count && info->file && !info->listed_units.ranges.count &&
	    !info->other_units.ranges.count)
		return injected_lines_find(image, info->file, request, pool, out);
	if (lacks_unit && request->detail != SOURCE_LINE_ONLY)
		warn(request->warnings, "inlined functions are missing from %s", info->split_gap);
	vector_sort(&queries, compare_queries);
	*reader = *reader ?: calloc(1, sizeof(**reader));
	error = *reader ? search_units(*reader, image, info->file, &queries, request, pool) :
			  error_no_memory();
	source_reader_destroy(own_reader);
	return error;
}
