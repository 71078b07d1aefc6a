/* The jit-PID.dump that a runtime writes: each piece of code with its name, time, bytes and lines.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"

struct jit_piece {
	uint64_t addr, size;
	uint64_t time; /* from which it was at @addr */
	const char *name;
	struct bytes code; /* empty if the dump leaves it out */
	struct bytes lines; /* for jit_dump_line_at() */
	uint64_t first_addr; /* where it was before any move, which its lines count from */
};

/* It points into the file's contents. */
struct jit_dump {
	bool big_endian;
	bool counts_cycles; /* its times are a CPU's counter, and not CLOCK_MONOTONIC */
	bool is_from_v8;
	uint32_t elf_machine;
	size_t unread_bytes; /* after the last whole record */
	VECTOR(struct jit_piece) pieces; /* in the file's order; a move makes another */
};

bool is_jit_dump(struct bytes contents);

/* Call jit_dump_deinit() also on failure. Messages complete "FILE: …". */
must_check struct pp_error *jit_dump_parse(struct bytes contents, struct jit_dump *out);
void jit_dump_deinit(struct jit_dump *dump);

/* V8 adds this to the addresses of its lines, for the ELF header that early perf put before code.
 */
#define V8_LINE_SHIFT 0x40

struct jit_line {
	const char *file; /* has no terminator */
	size_t file_length;
	uint32_t line;
};

/* False if the dump gives the byte at @offset in @piece no line, or the piece's lines are damaged.
 */
bool jit_dump_line_at(const struct jit_dump *dump, const struct jit_piece *piece, uint64_t offset,
		      struct jit_line *out);

/* Appends a dump with the same names, places and times, but no code and no lines. */
void jit_dump_put_names(const struct jit_dump *dump, struct buffer *out);
