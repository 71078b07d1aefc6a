/*
 * The one reader of the target's text files: /proc/kallsyms, System.map, /proc/modules,
 * /sys/module/NAME/sections and perf-PID.map. It takes them as people save them: with any line
 * ending, byte-order mark or spacing, and with a terminal's prompts and escape codes.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/warnings.h"

enum saved_format {
	FORMAT_KALLSYMS, /* ADDRESS TYPE NAME [MODULE] */
	FORMAT_MODULES, /* MODULE SIZE USES USERS STATE ADDRESS */
	FORMAT_SECTIONS, /* MODULE SECTION ADDRESS, or grep's PATH:ADDRESS */
	FORMAT_JIT_MAP, /* ADDRESS SIZE NAME, where the name may hold anything */
};

struct saved_entry {
	uint64_t addr;
	const char *module; /* "" for the kernel's own */
	const char *name; /* of a symbol or section */
	uint64_t size; /* of a module, or of JIT code */
	char type; /* of a symbol, as nm prints it */
	bool has_unknown_end; /* the symbol that comes next in memory may be lost */
};

/* A zeroed one is empty. */
struct saved_text {
	VECTOR(struct saved_entry) entries; /* by address, then in the file's order */
	size_t damaged_lines, first_damaged_line; /* prompts around the entries do not count */
	bool ends_inside_line;
	const char *lost_marker; /* such as _etext, in a kallsyms that has only _stext; or NULL */
	const char *last_module; /* of a kallsyms, if a cut may have left holes in it; or NULL */
	bool is_cut_among_modules;
	struct buffer text;
};

/*
 * Text with no entry, or with no address but 0, is an error, unless it is a JIT map. @out is to be
 * freed either way.
 */
must_check struct pp_error *saved_text_parse(struct bytes bytes, enum saved_format format,
					     const char *file_name, struct saved_text *out);
void saved_text_deinit(struct saved_text *saved);

/* Tells of the lines that are lost, if any. */
void saved_text_warn(const struct saved_text *saved, const char *file_name,
		     struct warnings *warnings);

/* Text that parses to the same entries, with the same ones in doubt, and holds nothing else. */
void saved_text_put(const struct saved_text *saved, enum saved_format format, struct buffer *out);

static inline bool saved_entry_is_code(const struct saved_entry *entry)
{
	return (entry->type | 0x20) == 't' || (entry->type | 0x20) == 'w';
}

/* The address of the kernel's own symbol @name. A linear search. */
bool saved_text_symbol(const struct saved_text *kallsyms, const char *name, uint64_t *addr);

/* Takes a kallsyms to be cut short, so that no symbol of its last module has a known end. */
void saved_text_doubt_last_module(struct saved_text *kallsyms);
void saved_text_warn_of_last_module(const struct saved_text *kallsyms, const char *file_name,
				    struct warnings *warnings);
