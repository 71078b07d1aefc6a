/*
 * Runs a unit's line program, DWARF 2 to 5, giving rows in the order in which they are stored.
 * libdw would sort every row and keep them all, which costs many times as much.
 */
#pragma once

#include "formats/base/cursor.h"
#include "formats/base/text.h"
#include "formats/dwarf/dwarf_file.h"

#define LINE_FILE_MD5_SIZE 16

struct line_row {
	uint64_t addr;
	uint32_t file, line, column; /* line 0: the code belongs to no line */
	bool is_statement;
	bool ends_sequence; /* @addr is past the code, and the rest means nothing */
};

struct line_file {
	const char *name;
	uint64_t directory;
	const uint8_t *md5; /* of its contents, or NULL */
};

/* A zeroed program has no files and no rows. */
struct line_program {
	const char *compile_dir; /* or NULL */
	string_vector directories;
	VECTOR(struct line_file) files;
	struct cursor code;
	const uint8_t *operand_counts;
	uint8_t insn_size, line_range, opcode_base;
	int8_t line_base;
	uint8_t insns_of_opcode[256]; /* how far each special opcode advances */
	bool starts_as_statement, is_discarded;
	bool is_damaged; /* as far as it was read; no row comes after the damage */
	struct line_row state;
};

/* The program of the unit with this @root. One that is missing or damaged is empty. */
must_check struct pp_error *line_program_open(struct line_program *program,
					      const struct dwarf_file *file, Dwarf_Die *root);
void line_program_deinit(struct line_program *program);

/* The next row, leaving out those of discarded code. False at the end. */
bool line_program_next(struct line_program *program, struct line_row *row);

/*
 * The path of a file, absolute or relative to ->compile_dir, with no "." parts. It is composed in
 * @scratch. NULL if there is no such file or no memory.
 */
const char *line_program_path(const struct line_program *program, uint64_t file,
			      struct buffer *scratch);
