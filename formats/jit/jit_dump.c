#include "formats/jit/jit_dump.h"

#include "formats/base/cursor.h"
#include "formats/base/text.h"

#define MAGIC 0x4a695444
#define VERSION 1
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define LOAD_SIZE (RECORD_HEADER_SIZE + 40) /* up to the name */
#define FLAG_COUNTS_CYCLES 1
#define V8_PADDING 0xdeadbeef

enum record_kind {
	CODE_LOAD,
	CODE_MOVE,
	CODE_LINES,
};

struct reader {
	struct jit_dump *dump;
	struct hash_table by_index; /* 1 + the position in ->pieces */
	struct hash_table waiting_lines; /* struct bytes, by the address of code that is to come */
	struct arena arena;
};

static void reader_deinit(struct reader *reader)
{
	hash_table_deinit(&reader->by_index);
	hash_table_deinit(&reader->waiting_lines);
	arena_deinit(&reader->arena);
}

bool is_jit_dump(struct bytes contents)
{
	return bytes_start_with(contents, "JiTD", 4) || bytes_start_with(contents, "DTiJ", 4);
}

static struct pp_error *read_load(struct reader *reader, struct cursor *body, uint64_t time)
{
	struct jit_piece piece = { .time = time };
	struct bytes *lines;
	size_t *position;
	uint64_t index;

	cursor_take(body, 2, 8); /* the task, and an address that runtimes fill in various ways */
	piece.addr = piece.first_addr = cursor_u64(body);
	piece.size = cursor_u64(body);
	index = cursor_u64(body);
	piece.name = cursor_string(body);
	if (body->overrun)
		return NULL;
	/* Any padding comes between the name and the code, except in V8's, where it follows. */
	piece.code =
		bytes_slice(cursor_rest(body),
			    reader->dump->is_from_v8 ? 0 : body->left - piece.size, piece.size);
	lines = hash_table_get(&reader->waiting_lines, piece.addr);
	if (lines) {
		piece.lines = *lines;
		*lines = (struct bytes){ 0 };
	}
	position = arena_copy(&reader->arena, &reader->dump->pieces.count, sizeof(*position));
	if (!position)
		return error_no_memory();
	TRY(hash_table_put(&reader->by_index, index, position));
	return vector_push(&reader->dump->pieces, piece);
}

static struct pp_error *read_move(struct reader *reader, struct cursor *body, uint64_t time)
{
	struct jit_piece piece;
	const size_t *position;
	uint64_t new_addr;

	cursor_take(body, 3, 8);
	new_addr = cursor_u64(body);
	cursor_u64(body);
	position = hash_table_get(&reader->by_index, cursor_u64(body));
	if (body->overrun || !position)
		return NULL;
	piece = reader->dump->pieces.items[*position];
	piece.addr = new_addr;
	piece.time = time;
	return vector_push(&reader->dump->pieces, piece);
}

static struct pp_error *read_lines(struct reader *reader, struct cursor *body)
{
	uint64_t addr = cursor_u64(body);
	struct bytes rest = cursor_rest(body), *kept;

	if (body->overrun)
		return NULL;
	kept = arena_copy(&reader->arena, &rest, sizeof(rest));
	return kept ? hash_table_put(&reader->waiting_lines, addr, kept) : error_no_memory();
}

static struct pp_error *read_records(struct jit_dump *dump, struct bytes rest)
{
	cleanup(reader_deinit) struct reader reader = { dump };

	while ((dump->unread_bytes = rest.size)) {
		struct cursor head = cursor_over(rest, dump->big_endian), body;
		uint32_t kind = cursor_u32(&head), size = cursor_u32(&head);
		uint64_t time = cursor_u64(&head);

		if (head.overrun || size < RECORD_HEADER_SIZE || size > rest.size)
			break;
		body = cursor_over(cursor_bytes(&head, size - RECORD_HEADER_SIZE),
				   dump->big_endian);
		if (kind == CODE_LOAD)
			TRY(read_load(&reader, &body, time));
		else if (kind == CODE_MOVE)
			TRY(read_move(&reader, &body, time));
		else if (kind == CODE_LINES)
			TRY(read_lines(&reader, &body));
		if (body.overrun)
			break;
		rest = cursor_rest(&head);
	}
	return NULL;
}

struct pp_error *jit_dump_parse(struct bytes contents, struct jit_dump *out)
{
	struct cursor cursor;
	uint32_t version, size;

	*out = (struct jit_dump){ .big_endian = bytes_start_with(contents, "JiTD", 4) };
	if (!is_jit_dump(contents))
		return error_new(PP_ECORRUPT, "it does not start as a jitdump does; copy it again");
	cursor = cursor_over(bytes_from(contents, 4), out->big_endian);
	version = cursor_u32(&cursor);
	size = cursor_u32(&cursor);
	out->elf_machine = cursor_u32(&cursor);
	out->is_from_v8 = cursor_u32(&cursor) == V8_PADDING;
	cursor_take(&cursor, 3, 4); /* the pid and a time */
	out->counts_cycles = cursor_u64(&cursor) & FLAG_COUNTS_CYCLES;
	if (cursor.overrun || size < HEADER_SIZE || size > contents.size)
		return error_new(PP_ECORRUPT, "its header is cut short; copy it again");
	/* The specification says 2, though runtimes write 1. */
	if (version > VERSION + 1)
		return error_new(PP_EUNSUPPORTED,
				 "it is a jitdump of version %u; try 'perf inject --jit'", version);
	return read_records(out, bytes_from(contents, size));
}

void jit_dump_deinit(struct jit_dump *dump)
{
	vector_deinit(&dump->pieces);
}

static bool is_plain_text(const char *text)
{
	for (size_t left = strlen(text), length; left; text += length, left -= length) {
		length = utf8_sequence_length(text, left);
		if (!length || (uint8_t)*text < ' ')
			return false;
	}
	return true;
}

/*
 * With a @script, each file's name is taken to be that many bytes of rubbish, and those that equal
 * the first stand for it.
 */
static bool search_lines(const struct jit_dump *dump, const struct jit_piece *piece,
			 uint64_t offset, const struct jit_line *script, struct jit_line *out)
{
	uint64_t start = piece->first_addr + (dump->is_from_v8 ? V8_LINE_SHIFT : 0), nearest = 0;
	struct cursor cursor = cursor_over(piece->lines, dump->big_endian);
	const uint8_t *first_rubbish = NULL;
	struct jit_line entry = { 0 };

	*out = entry;
	for (uint64_t count = cursor_u64(&cursor); count; count--) {
		uint64_t at = cursor_u64(&cursor) - start;
		const uint8_t *rubbish = NULL;
		const char *file = "\xff"; /* stands for the one before */

		entry.line = cursor_u32(&cursor);
		cursor_u32(&cursor);
		if (script)
			rubbish = cursor_take(&cursor, script->file_length + 1, 1);
		else
			file = cursor_string(&cursor);
		if (cursor.overrun || at > piece->size)
			return false;
		if (rubbish) {
			first_rubbish = first_rubbish ?: rubbish;
			entry.file = script->file;
			entry.file_length = memcmp(rubbish, first_rubbish, script->file_length) ?
						    0 :
						    script->file_length;
		} else if (!text_equal(file, "\xff")) {
			if (!is_plain_text(file))
				return false;
			entry = (struct jit_line){ file, strlen(file), entry.line };
		}
		if (at <= offset && at >= nearest) {
			nearest = at;
			*out = entry;
		}
	}
	return cursor.left < sizeof(uint64_t) || !dump->is_from_v8;
}

/* From a name such as "JS:*f /srv/app.js:3:14". */
static bool find_script(const char *name, struct jit_line *out)
{
	const char *start = strstr(name, " /") ?: strrchr(name, ' '), *end = name + strlen(name);

	for (int i = 0; i < 2 && start && end; i++)
		end = memrchr(start, ':', (size_t)(end - start));
	if (!start || !end)
		return false;
	*out = (struct jit_line){ start + 1, (size_t)(end - start - 1) };
	return true;
}

bool jit_dump_line_at(const struct jit_dump *dump, const struct jit_piece *piece, uint64_t offset,
		      struct jit_line *out)
{
	struct jit_line script;

	/* The V8 of Node.js 20 writes other memory in place of a script's name. */
	if (!search_lines(dump, piece, offset, NULL, out) &&
	    !(dump->is_from_v8 && find_script(piece->name, &script) &&
	      search_lines(dump, piece, offset, &script, out)))
		return false;
	return out->file_length && out->line;
}

void jit_dump_put_names(const struct jit_dump *dump, struct buffer *out)
{
	const uint32_t header[] = { MAGIC, VERSION, HEADER_SIZE, dump->elf_machine, 0, 0, 0, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(header); i++)
		buffer_put_uint(out, 4, dump->big_endian, header[i]);
	buffer_put_uint(out, 8, dump->big_endian, dump->counts_cycles);
	vector_for_each(piece, &dump->pieces) {
		const uint64_t fields[] = {
			piece->time, 0, piece->addr, piece->addr, piece->size, 0
		};
		size_t name_size = strlen(piece->name) + 1;

		buffer_put_uint(out, 4, dump->big_endian, CODE_LOAD);
		buffer_put_uint(out, 4, dump->big_endian, LOAD_SIZE + name_size);
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			buffer_put_uint(out, 8, dump->big_endian, fields[i]);
		buffer_put(out, piece->name, name_size);
	}
}
