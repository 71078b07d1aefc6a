#include "formats/simpleperf/simpleperf_files.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/dwarf/dwarf_numbers.h"
#include "formats/perf/reading.h"

enum file_type {
	FILE_KERNEL,
	FILE_MODULE,
	FILE_ELF,
	FILE_DEX,
	FILE_SYMBOL_MAP
};

/* In a map's protection: its file has the symbols of JIT code, by their run-time addresses. */
#define PROT_JIT_SYMBOLS 0x4000
#define MMAP_PGOFF_AT 24
#define MMAP_PATH_AT 32

struct listed_file {
	struct embedded_file file;
	uint64_t type;
	uint64_t code_addr; /* the lowest address of its code, as linked */
	uint64_t code_offset; /* where that is in the file, or for a module in its memory */
	struct moment program_start; /* of the process that a symbol map describes */
	bool has_code_offset, is_placed, is_kept;
};

static bool has_path(const void *item, const void *path)
{
	return text_equal(((const struct listed_file *)item)->file.path, path);
}

static struct listed_file *find_file(const struct file_table *table, const char *path)
{
	return hash_table_find(&table->by_path, hash_string(path), has_path, path);
}

static struct pp_error *new_file(struct file_table *table, struct listed_file **out)
{
	*out = arena_new(table->arena, struct listed_file);
	return *out ? vector_push(&table->all, *out) : error_no_memory();
}

/* A file that is not whole is never found, so none of its symbols is used. */
static struct pp_error *finish_file(struct file_table *table, struct listed_file *file,
				    bool is_whole)
{
	if (!is_whole || !file->file.path) {
		table->is_damaged = true;
		return NULL;
	}
	if (find_file(table, file->file.path))
		return NULL;
	return hash_table_insert(&table->by_path, hash_string(file->file.path), file);
}

static struct pp_error *read_packed_file(struct cursor *entry, struct listed_file *out)
{
	out->file.path = cursor_string(entry);
	out->type = cursor_u32(entry);
	out->code_addr = cursor_u64(entry);
	for (uint32_t left = cursor_u32(entry); left && !entry->overrun; left--) {
		struct embedded_symbol symbol = { .addr = cursor_u64(entry) };

		symbol.size = cursor_u32(entry);
		symbol.name = cursor_string(entry);
		TRY(vector_push(&out->file.symbols, symbol));
	}
	out->has_code_offset = (out->type == FILE_ELF || out->type == FILE_MODULE) && entry->left;
	if (out->has_code_offset)
		out->code_offset = cursor_u64(entry);
	return NULL;
}

/* One field of a protocol buffer. */
struct field {
	uint64_t number, value;
	struct bytes contents;
};

static bool next_field(struct cursor *message, struct field *out)
{
	enum {
		VARINT,
		FIXED64,
		DELIMITED,
		FIXED32 = 5
	};
	uint64_t key;

	if (!message->left)
		return false;
	key = cursor_uleb128(message);
	*out = (struct field){ .number = key >> 3 };
	if ((key & 7) == VARINT)
		out->value = cursor_uleb128(message);
	else if ((key & 7) == DELIMITED)
		out->contents = cursor_bytes(message, cursor_uleb128(message));
	else if ((key & 7) == FIXED64 || (key & 7) == FIXED32)
		cursor_bytes(message, (key & 7) == FIXED64 ? 8 : 4);
	else
		message->overrun = true;
	return !message->overrun;
}

static const char *field_text(struct arena *arena, const struct field *field)
{
	return field->contents.size ? arena_strndup(arena, (const char *)field->contents.data,
						    field->contents.size) :
				      "";
}

static struct pp_error *read_symbol_message(struct arena *arena, struct cursor *message,
					    struct listed_file *out)
{
	enum {
		ADDR = 1,
		SIZE,
		NAME
	};
	struct embedded_symbol symbol = { .name = "" };
	struct field field;

	while (symbol.name && next_field(message, &field)) {
		if (field.number == ADDR)
			symbol.addr = field.value;
		else if (field.number == SIZE)
			symbol.size = field.value;
		else if (field.number == NAME)
			symbol.name = field_text(arena, &field);
	}
	return symbol.name ? vector_push(&out->file.symbols, symbol) : error_no_memory();
}

static struct pp_error *read_file_message(struct arena *arena, struct cursor *message,
					  struct listed_file *out)
{
	enum {
		PATH = 1,
		TYPE,
		CODE_ADDR,
		SYMBOL,
		DEX,
		ELF,
		MODULE
	};
	struct field field;

	while (next_field(message, &field)) {
		struct cursor inner = cursor_over(field.contents, false);

		if (field.number == PATH) {
			out->file.path = field_text(arena, &field);
			if (!out->file.path)
				return error_no_memory();
		} else if (field.number == TYPE) {
			out->type = field.value;
		} else if (field.number == CODE_ADDR) {
			out->code_addr = field.value;
		} else if (field.number == SYMBOL) {
			TRY(read_symbol_message(arena, &inner, out));
		} else if (field.number == ELF || field.number == MODULE) {
			out->has_code_offset = true;
			while (next_field(&inner, &field))
				out->code_offset =
					field.number == 1 ? field.value : out->code_offset;
		}
		message->overrun |= inner.overrun;
	}
	return NULL;
}

struct pp_error *file_table_read_feature(struct file_table *table, struct bytes feature,
					 bool is_second_version, bool big_endian)
{
	struct cursor rest = cursor_over(feature, big_endian);

	while (rest.left) {
		struct cursor entry =
			cursor_over(cursor_bytes(&rest, cursor_u32(&rest)), big_endian);
		struct listed_file *file;

		if (!entry.left) {
			table->is_damaged = true;
			break;
		}
		TRY(new_file(table, &file));
		TRY(is_second_version ? read_file_message(table->arena, &entry, file) :
					read_packed_file(&entry, file));
		TRY(finish_file(table, file, !entry.overrun));
	}
	return NULL;
}

struct pp_error *file_table_read_file_record(struct file_table *table, struct cursor *body)
{
	struct listed_file *file;

	TRY(new_file(table, &file));
	file->type = cursor_u64(body);
	TRY(hash_table_put(&table->by_id, cursor_u64(body), file));
	file->code_addr = cursor_u64(body);
	file->file.path = cursor_string(body);
	return finish_file(table, file, !body->overrun);
}

struct pp_error *file_table_read_symbol_record(struct file_table *table, struct cursor *body)
{
	struct embedded_symbol symbol = { .addr = cursor_u64(body) };
	struct listed_file *file;

	symbol.size = cursor_u64(body);
	file = hash_table_get(&table->by_id, cursor_u64(body));
	symbol.name = cursor_string(body);
	table->is_damaged |= !file;
	return file && !body->overrun ? vector_push(&file->file.symbols, symbol) : NULL;
}

static void place_file(struct listed_file *file, const struct mmap_body *map)
{
	const struct embedded_symbol *first = file->file.symbols.items;

	file->is_placed = true;
	if (map->prot & PROT_JIT_SYMBOLS)
		return;
	if (file->type == FILE_ELF)
		file->file.bias =
			file->code_addr - (file->has_code_offset ? file->code_offset : map->pgoff);
	/* A module's symbols came from its file, or else from kallsyms with the slide in them. */
	else if (file->type == FILE_MODULE && first && first->addr - map->start >= map->length)
		file->file.bias = file->code_addr - file->code_offset - map->start;
}

static void visit_map(struct file_table *table, const struct record *record)
{
	struct listed_file *file;
	struct mmap_body map;

	if ((record->type != RECORD_MMAP && record->type != RECORD_MMAP2) ||
	    !decode_mmap(record, &map))
		return;
	file = find_file(table, map.path);
	/* The record is the capture's own copy. One such file is mapped at many addresses. */
	if (map.prot & PROT_JIT_SYMBOLS)
		store_uint((uint8_t *)record->body.data + MMAP_PGOFF_AT, 8, record->big_endian,
			   map.start);
	if (file && !file->is_placed &&
	    (map.is_executable || file->has_code_offset || map.prot & PROT_JIT_SYMBOLS))
		place_file(file, &map);
}

static void visit_task(struct file_table *table, const struct sideband *entry)
{
	char name[sizeof("perf-4294967295.map")];
	struct cursor body = record_cursor(&entry->record);
	struct listed_file *file;

	snprintf(name, sizeof(name), "perf-%" PRIu32 ".map", cursor_u32(&body));
	file = find_file(table, name);
	if (file)
		file->program_start = entry->moment;
}

/* A perf-PID.map comes with no record of the code's memory, so each symbol is given one. */
static struct pp_error *add_jit_maps(struct capture *capture, const struct listed_file *file)
{
	uint64_t pid = strtoul(file->file.path + strlen("perf-"), NULL, 10);
	struct sideband entry = { file->program_start, { RECORD_MMAP, MODE_USER, false } };
	size_t size = MMAP_PATH_AT + sizeof("//anon");

	entry.moment.position++;
	vector_for_each(symbol, &file->file.symbols) {
		uint8_t *body = arena_alloc(&capture->arena, size);

		if (!body)
			return error_no_memory();
		store_uint(body, 8, false, pid << 32 | pid);
		store_uint(body + 8, 8, false, symbol->addr);
		store_uint(body + 16, 8, false, symbol->size);
		memcpy(body + MMAP_PATH_AT, "//anon", sizeof("//anon"));
		entry.record.body = (struct bytes){ body, size };
		TRY(vector_push(&capture->sideband, entry));
	}
	return NULL;
}

static bool starts_program(const struct record *record)
{
	struct task_body task;

	if (record->type == RECORD_FORK)
		return decode_task(record, &task) && task.pid == task.tid;
	return record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC;
}

struct pp_error *file_table_place(struct file_table *table, struct capture *capture,
				  struct simpleperf *out)
{
	if (!table->all.count)
		return NULL;
	vector_for_each(entry, &capture->sideband) {
		visit_map(table, &entry->record);
		if (starts_program(&entry->record))
			visit_task(table, entry);
	}
	vector_for_each(item, &table->all) {
		struct listed_file *file = *item;
		bool needs_map = file->type == FILE_ELF || file->type == FILE_MODULE;

		if (!file->file.symbols.count || !file->file.path || file->type > FILE_SYMBOL_MAP ||
		    (needs_map && !file->is_placed) || find_file(table, file->file.path) != file)
			continue;
		file->file.in_kernel = file->type <= FILE_MODULE;
		TRY(vector_push(&out->files, &file->file));
		file->is_kept = true;
		if (file->type == FILE_SYMBOL_MAP && text_starts_with(file->file.path, "perf-"))
			TRY(add_jit_maps(capture, file));
	}
	index_finish(capture);
	return NULL;
}

void file_table_deinit(struct file_table *table)
{
	vector_for_each(file, &table->all) {
		if (!(*file)->is_kept)
			vector_deinit(&(*file)->file.symbols);
	}
	vector_deinit(&table->all);
	hash_table_deinit(&table->by_path);
	hash_table_deinit(&table->by_id);
}
