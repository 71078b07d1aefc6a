#include "analyzer/image/source_lines.h"

#include "analyzer/image/debug_info.h"
#include "formats/dwarf/die.h"
#include "formats/dwarf/line_program.h"

/* libdw keeps some 20 KB for each unit whose DIEs it has walked. */
#define UNITS_PER_HANDLE 512
/* How much of a mapped .debug_info may stay in memory behind the unit being read. */
#define RESIDENT_INFO_BYTES (8 << 20)

/* A function, or an inlined copy of one. */
struct scope {
	Dwarf_Die die;
	struct scope *caller; /* NULL unless inlined */
	size_t depth; /* frames from here outwards */
	bool is_described;
	struct source_frame names, call_site;
};

struct query {
	uint64_t link_addr, unit_offset;
	struct source_location *answer;
	struct scope *function, *innermost;
	uint32_t file, line;
	bool has_row;
};

typedef VECTOR(struct query) query_vector;

/* The work on one unit. */
struct unit_search {
	struct query *queries; /* by address */
	size_t count;
	size_t homeless; /* queries whose function is not yet found */
	struct string_pool *pool;
	struct line_program lines;
	const char **paths; /* by file number, as far as they were needed */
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

			if (query->has_row)
				continue;
			query->has_row = true;
			query->file = before.file;
			query->line = before.line;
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

static struct pp_error *set_position(struct unit_search *search, struct source_frame *frame,
				     uint64_t file, uint64_t line)
{
	if (file >= search->lines.files.count)
		return NULL;
	if (!search->paths[file])
		TRY(keep_string(search, line_program_path(&search->lines, file, &search->scratch),
				&search->paths[file]));
	frame->file = search->paths[file];
	frame->compile_dir = search->compile_dir;
	frame->line = (uint32_t)line;
	return buffer_check(&search->scratch);
}

static struct pp_error *describe_scope(struct unit_search *search, struct scope *scope)
{
	Dwarf_Die *die = &scope->die;

	if (scope->is_described)
		return NULL;
	scope->is_described = true;
	scope->names.function_line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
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
	*frame = position;
	for (struct scope *scope = query->innermost; scope; scope = scope->caller, frame++) {
		TRY(describe_scope(search, scope));
		*frame = position;
		frame->function = scope->names.function;
		frame->function_line = scope->names.function_line;
		frame->linkage_name = scope->names.linkage_name;
		position = scope->call_site;
	}
	return NULL;
}

static struct pp_error *search_unit(struct unit_search *search, const struct dwarf_file *file,
				    Dwarf_Die *root, enum source_detail detail)
{
	TRY(line_program_open(&search->lines, file, root));
	TRY(keep_string(search, search->lines.compile_dir, &search->compile_dir));
	search->paths = arena_array(&search->arena, search->lines.files.count + 1, sizeof(char *));
	if (!search->paths)
		return error_no_memory();
	find_rows(search);
	if (detail == SOURCE_WITH_INLINES) {
		search->homeless = search->count;
		TRY(find_functions(search, root, false, &(const void *){ NULL }, 0));
		TRY(find_functions(search, root, true, &(const void *){ NULL }, 0));
	}
	for (size_t i = 0; i < search->count; i++)
		TRY(answer(search, &search->queries[i]));
	return NULL;
}

static struct pp_error *search_units(const struct dwarf_file *file, const query_vector *queries,
				     enum source_detail detail, struct string_pool *pool)
{
	auto_dwarf_handle struct dwarf_handle handle = { 0 };
	uint64_t released = 0;

	for (size_t first = 0, end = 0, units = 0; first < queries->count; first = end) {
		cleanup(unit_search_deinit) struct unit_search search = { .pool = pool };
		uint64_t offset = queries->items[first].unit_offset;
		Dwarf_Die root;

		while (end < queries->count && queries->items[end].unit_offset == offset)
			end++;
		if (units++ % UNITS_PER_HANDLE == 0) {
			dwarf_handle_close(&handle);
			TRY(dwarf_handle_open(file, &handle));
			released = 0;
		}
		if (!dwarf_handle_unit(&handle, offset, &root))
			continue;
		if (!file->rebuilt.bytes.size && offset - released > RESIDENT_INFO_BYTES) {
			blob_release(&file->elf->contents,
				     bytes_slice(file->sections[DEBUG_INFO], released,
						 offset - released));
			released = offset;
		}
		search.queries = &queries->items[first];
		search.count = end - first;
		TRY(search_unit(&search, file, &root, detail));
	}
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
	struct debug_info *info;

	if (!request->count)
		return NULL;
	memset(out, 0, request->count * sizeof(*out));
	TRY(debug_info_get(image, &info));
	if (info->problem)
		warn(request->warnings, "no source lines from %s", info->problem);
	for (size_t i = 0; i < request->count; i++) {
		const struct unit_range *unit;

		TRY(debug_info_unit_at(info, request->link_addrs[i], &unit));
		if (unit)
			TRY(vector_push(&queries, (struct query){ request->link_addrs[i],
								  unit->unit_offset, &out[i] }));
	}
	vector_sort(&queries, compare_queries);
	return search_units(info->file, &queries, request->detail, pool);
}
