/*
 * The table that Go's runtime keeps for its own tracebacks, .gopclntab, from Go 1.18 on. Stripping
 * leaves it in. It is read in place, with every offset checked, by any number of threads.
 */
#pragma once

#include "formats/elf/elf_file.h"

#define GO_MOST_FRAMES 128 /* at one address */
#define GO_MOST_TEXT_PARTS 64

/* A linker cuts very large code into parts, and may put stubs between them. */
struct go_text_part {
	uint64_t offset, link_addr;
};

/* A zeroed table has no functions. It points into its file. */
struct go_table {
	bool big_endian;
	bool has_start_lines; /* Go 1.20 and later */
	uint8_t insn_size;
	size_t function_count;
	struct bytes names, units, files, values, functions;
	struct bytes function_data; /* holds the trees of inlined calls; empty if not found */
	struct go_text_part parts[GO_MOST_TEXT_PARTS];
	size_t part_count;
};

enum go_presence {
	GO_ABSENT, /* the file is not from Go, or is only a debug file */
	GO_FOUND,
	GO_UNREADABLE, /* too old, too new or damaged */
};

enum go_presence go_table_find(struct elf_file *file, struct go_table *out);

struct go_function {
	const char *name;
	uint64_t link_addr, size;
};

/* False if the entry is damaged. */
bool go_function_read(const struct go_table *table, size_t index, struct go_function *out);

struct go_frame {
	const char *function, *file; /* @file may be NULL */
	uint32_t line, function_line; /* 0 if unknown */
};

/* The functions at @link_addr, innermost first. Returns how many there are. */
size_t go_frames_at(const struct go_table *table, uint64_t link_addr,
		    struct go_frame out[GO_MOST_FRAMES]);

/* Whether the trees of inlined calls make sense when they are sought in ->function_data. */
bool go_inlines_make_sense(const struct go_table *table);
