/*
 * The text of /proc/kallsyms, System.map, /proc/modules and /sys/module/NAME/sections, as people
 * save it: with any line ending, byte-order mark or spacing, and with prompts around it.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"

enum saved_format {
	FORMAT_KALLSYMS, /* ADDRESS TYPE NAME [MODULE] */
	FORMAT_MODULES, /* MODULE SIZE USES USERS STATE ADDRESS */
	FORMAT_SECTIONS, /* MODULE SECTION ADDRESS, or grep's PATH:ADDRESS */
};

struct saved_entry {
	uint64_t addr;
	const char *module; /* "" for the kernel's own */
	const char *name; /* of a symbol or section */
	uint64_t size; /* of a module */
	char type; /* of a symbol, as nm prints it */
};

/* A zeroed one is empty. */
struct saved_text {
	VECTOR(struct saved_entry) entries; /* by address, then in the file's order */
	size_t damaged_lines; /* that lie between entries, and are none */
	size_t first_damaged_line;
	struct buffer text;
};

/* Text with no entry, or with no address but 0, is an error. @out is to be freed either way. */
must_check struct pp_error *saved_text_parse(struct bytes bytes, enum saved_format format,
					     const char *file_name, struct saved_text *out);
void saved_text_deinit(struct saved_text *saved);

static inline bool saved_entry_is_code(const struct saved_entry *entry)
{
	return (entry->type | 0x20) == 't' || (entry->type | 0x20) == 'w';
}

/* The address of the kernel's own symbol @name. A linear search. */
bool saved_text_symbol(const struct saved_text *kallsyms, const char *name, uint64_t *addr);
